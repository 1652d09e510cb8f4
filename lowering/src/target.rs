//! The machines that code is generated for, and Cranelift's settings.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, Context, ir};
use target_lexicon::{Aarch64Architecture, Architecture, PointerWidth, Triple};
use tiderace_runtime::tuning::passes::MAX_OPTIMIZED_INSTRUCTIONS;

#[derive(Clone)]
pub struct Target {
    pub isa: OwnedTargetIsa,
    optimizing_isa: OwnedTargetIsa,
}

pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    /// How much of the stack one run of it takes, without its callees.
    pub frame_bytes: usize,
}

impl Target {
    pub const SUPPORTED: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];

    /// This machine, with all its features.
    pub fn host() -> Result<Target, String> {
        Target::finish(cranelift_native::builder()?)
    }

    /// Any machine of a triple, or of an architecture alone.
    pub fn named(name: &str) -> Result<Target, String> {
        let unsupported = || {
            format!(
                "unsupported target '{name}': the targets are {}",
                Target::SUPPORTED.join(" and ")
            )
        };
        let triple: Triple = name.parse().map_err(|_| unsupported())?;
        let is_x86 = triple.architecture == Architecture::X86_64;
        let is_arm = triple.architecture == Architecture::Aarch64(Aarch64Architecture::Aarch64);
        // Cranelift panics on some relatives of the two: big-endian ones, and those with 32-bit
        // pointers.
        if !(is_x86 || is_arm) || triple.pointer_width() != Ok(PointerWidth::U64) {
            return Err(unsupported());
        }
        let mut builder = isa::lookup(triple).map_err(|_| unsupported())?;
        if is_x86 {
            // Rounding would otherwise be a library call.
            builder
                .enable("x86-64-v2")
                .map_err(|error| error.to_string())?;
        }
        Target::finish(builder)
    }

    fn finish(builder: isa::Builder) -> Result<Target, String> {
        Ok(Target {
            isa: Target::configure(&builder, "none")?,
            optimizing_isa: Target::configure(&builder, "speed")?,
        })
    }

    fn configure(builder: &isa::Builder, opt_level: &str) -> Result<OwnedTargetIsa, String> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", opt_level),
            (
                "enable_verifier",
                if cfg!(debug_assertions) {
                    "true"
                } else {
                    "false"
                },
            ),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
            // The graph has had its loads eliminated, with better knowledge of what aliases.
            ("enable_alias_analysis", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        builder
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())
    }

    fn isa_for(&self, function: &ir::Function) -> &dyn TargetIsa {
        if function.dfg.num_insts() <= MAX_OPTIMIZED_INSTRUCTIONS {
            &*self.optimizing_isa
        } else {
            &*self.isa
        }
    }

    pub fn assemble(&self, function: ir::Function) -> Result<MachineCode, String> {
        let (isa, mut context) = (self.isa_for(&function), Context::for_function(function));
        let code = context
            .compile(isa, &mut ControlPlane::default())
            .map_err(|error| describe(error.inner))?;
        if !code.buffer.relocs().is_empty() {
            return Err("the processor lacks an instruction that the code needs".to_owned());
        }
        let frame = code
            .buffer
            .frame_layout()
            .expect("Cranelift describes the frame of every function");
        Ok(MachineCode {
            bytes: code.code_buffer().to_vec(),
            alignment: 64,
            frame_bytes: frame.frame_to_fp_offset as usize,
        })
    }

    /// The same code as lines of assembly, each with the source location of the instruction that it
    /// came from.
    pub fn listing(&self, function: ir::Function) -> Result<Vec<Line>, String> {
        let (isa, mut context) = (self.isa_for(&function), Context::for_function(function));
        context
            .optimize(isa, &mut ControlPlane::default())
            .map_err(describe)?;
        let layout = &context.func.layout;
        let instructions: Vec<_> = layout
            .blocks()
            .flat_map(|block| layout.block_insts(block))
            .collect();
        let branches: Vec<_> = layout
            .blocks()
            .filter_map(|block| layout.last_inst(block))
            .collect();
        // Cranelift's text shows debug tags but no locations. Its verifier allows few tags, so they
        // come after it.
        instructions
            .into_iter()
            .for_each(|instruction| tag(&mut context.func, instruction, instruction));
        let mut lines = tagged_lines(isa, &context)?;

        // A branch loses its tag. A marker before it keeps one but may change the code, so it goes
        // in a second listing.
        context.func.debug_tags.clear();
        for branch in branches {
            let marker = FuncCursor::new(&mut context.func)
                .at_inst(branch)
                .ins()
                .sequence_point();
            tag(&mut context.func, marker, branch);
        }
        let (marked, is_one_block) = (tagged_lines(isa, &context)?, |_: &Line, next: &Line| {
            next.0.starts_with(' ')
        });
        for (block, marked) in lines
            .chunk_by_mut(is_one_block)
            .zip(marked.chunk_by(is_one_block))
        {
            let tail = block
                .iter_mut()
                .skip(1)
                .rev()
                .take_while(|(_, location)| location.is_none());
            let branch = marked.iter().find_map(|&(_, location)| location);
            tail.for_each(|(_, location)| *location = branch);
        }
        Ok(lines)
    }
}

type Line = (String, Option<u32>);

fn tagged_lines(
    isa: &dyn TargetIsa,
    Context { func, domtree, .. }: &Context,
) -> Result<Vec<Line>, String> {
    let code = isa.compile_function(
        func,
        domtree,
        &mut Default::default(),
        true,
        &mut Default::default(),
    );
    let mut lines: Vec<Line> = Vec::new();
    for line in code.map_err(describe)?.vcode.unwrap_or_default().lines() {
        match line.split_once("[User(").zip(lines.last_mut()) {
            Some(((_, tag), (_, location))) => *location = tag.trim_end_matches(")]").parse().ok(),
            None => lines.push((line.to_owned(), None)),
        }
    }
    Ok(lines)
}

fn tag(function: &mut ir::Function, instruction: ir::Inst, located: ir::Inst) {
    let location = Some(function.srcloc(located)).filter(|location| !location.is_default());
    function.debug_tags.set(
        instruction,
        location.map(|location| ir::DebugTag::User(location.bits())),
    );
}

fn describe(error: CodegenError) -> String {
    format!("{error:?}")
}
