//! The machines that code is generated for, Cranelift's settings, and the step from Cranelift IR to
//! machine code.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::SourceLoc;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, CompiledCode, Context, ir, verify_function};
use target_lexicon::{Aarch64Architecture, Architecture, PointerWidth, Triple};
use tiderace_runtime::tuning::passes::MAX_OPTIMIZED_INSTRUCTIONS;

use crate::emit::WORD;
use crate::exit::Exits;
use crate::quick::{self, Listing, QuickCode, SideExits};
use crate::{Lowered, adapter};

/// Each function begins at a cache line.
const CODE_ALIGNMENT: u64 = 64;
/// There is much quick code, and little of it is hot.
pub(crate) const QUICK_CODE_ALIGNMENT: u64 = 16;

#[derive(Clone)]
pub struct Target {
    /// Without Cranelift's optimizer.
    pub isa: OwnedTargetIsa,
    optimizing_isa: OwnedTargetIsa,
}

pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    /// How much of the stack one run of it takes, without its callees.
    pub frame_bytes: usize,
    pub entries: Entries,
    /// By ascending offset, where the instructions of a node begin, and its number if any.
    /// Unless the code is diagnosed, only the nodes that make a call are listed.
    pub locations: Vec<(u32, SourceLoc)>,
}

/// Where code is entered, as offsets into its bytes.
#[derive(Clone, Copy, Default)]
pub struct Entries {
    pub with_list: usize,
    pub direct: Option<usize>,
}

impl Target {
    pub const SUPPORTED: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];

    /// This machine, with all its features.
    pub fn host() -> Result<Target, String> {
        let mut builder = cranelift_native::builder()?;
        if cfg!(target_arch = "aarch64") {
            // The runtime looks return addresses up, so they must be stored as they are.
            let unsigned = builder.set("sign_return_address", "false");
            unsigned.map_err(|error| error.to_string())?;
        }
        Target::from_builder(&builder)
    }

    /// Any machine of a triple, or of an architecture alone.
    pub fn named(name: &str) -> Result<Target, String> {
        let unsupported = || {
            let supported = Target::SUPPORTED.join(" and ");
            format!("unsupported target '{name}': the targets are {supported}")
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
        Target::from_builder(&builder)
    }

    fn from_builder(builder: &isa::Builder) -> Result<Target, String> {
        Ok(Target {
            isa: configure(builder, "none")?,
            optimizing_isa: configure(builder, "speed")?,
        })
    }

    /// Cranelift's optimizer pays only in tight loops, so only small functions get it.
    pub(crate) fn isa_for(&self, function: &ir::Function) -> &dyn TargetIsa {
        if function.dfg.num_insts() <= MAX_OPTIMIZED_INSTRUCTIONS {
            &*self.optimizing_isa
        } else {
            &*self.isa
        }
    }

    /// None if the quick back end does not know the calling convention or the processor.
    pub(crate) fn quick_architecture(&self) -> Option<quick::Architecture> {
        match (self.isa.triple().architecture, self.isa.default_call_conv()) {
            (Architecture::X86_64, CallConv::SystemV) if self.isa.has_round() => {
                Some(quick::Architecture::X64)
            }
            (Architecture::Aarch64(_), CallConv::SystemV | CallConv::AppleAarch64) => {
                Some(quick::Architecture::Aarch64)
            }
            _ => None,
        }
    }

    pub fn has_quick_back_end(&self) -> bool {
        self.quick_architecture().is_some()
    }

    /// Runs the back end that the graph was lowered for.
    pub fn compile(&self, lowered: Lowered) -> Result<(MachineCode, Exits), String> {
        let direct_arguments = lowered.direct_arguments;
        let (mut code, exits) = self.compile_body(lowered)?;
        if let Some(count) = direct_arguments {
            let architecture = self.quick_architecture().expect("the lowering has asked");
            adapter::prepend(&mut code, architecture, count);
        }
        Ok((code, exits))
    }

    fn compile_body(&self, lowered: Lowered) -> Result<(MachineCode, Exits), String> {
        let Lowered {
            function,
            mut exits,
            side_exits,
            locates_all,
            ..
        } = lowered;
        let Some(side_exits) = side_exits else {
            return Ok((self.assemble_with_locations(function, locates_all)?, exits));
        };
        let code =
            self.assemble_quickly(&function, &side_exits, Listing::without_text(locates_all))?;
        exits.locate(&code.saved, code.frame_bytes / WORD);
        let code = MachineCode {
            entries: Entries::default(),
            bytes: code.bytes,
            locations: code.locations,
            alignment: QUICK_CODE_ALIGNMENT,
            frame_bytes: code.frame_bytes,
        };
        Ok((code, exits))
    }

    pub(crate) fn assemble_quickly(
        &self,
        function: &ir::Function,
        side_exits: &SideExits,
        listing: Listing,
    ) -> Result<QuickCode, String> {
        let architecture = self
            .quick_architecture()
            .ok_or("the target has no quick back end")?;
        if cfg!(debug_assertions) {
            verify_function(function, &*self.isa).map_err(|errors| errors.to_string())?;
        }
        quick::assemble(function, side_exits, architecture, listing)
    }

    /// Compiles with Cranelift.
    pub fn assemble(&self, function: ir::Function) -> Result<MachineCode, String> {
        self.assemble_with_locations(function, false)
    }

    fn assemble_with_locations(
        &self,
        function: ir::Function,
        locates_all: bool,
    ) -> Result<MachineCode, String> {
        let isa = self.isa_for(&function);
        let mut context = Context::for_function(function);
        let code = context
            .compile(isa, &mut ControlPlane::default())
            .map_err(|error| describe(error.inner))?;

        // The lowering makes no relocation, so one is Cranelift's own call of a library function.
        if !code.buffer.relocs().is_empty() {
            return Err("the processor lacks an instruction that the code needs".to_owned());
        }
        let frame = code
            .buffer
            .frame_layout()
            .expect("Cranelift describes the frame of every function");
        Ok(MachineCode {
            locations: locations_in(code, locates_all),
            entries: Entries::default(),
            bytes: code.code_buffer().to_vec(),
            alignment: CODE_ALIGNMENT,
            frame_bytes: frame.frame_to_fp_offset as usize,
        })
    }
}

fn locations_in(code: &CompiledCode, locates_all: bool) -> Vec<(u32, SourceLoc)> {
    let mut returns = code
        .buffer
        .call_sites()
        .map(|call| call.ret_addr)
        .peekable();
    let mut locations = Vec::new();
    for range in code.buffer.get_srclocs_sorted() {
        let mut has_call = false;
        while returns.next_if(|&offset| offset <= range.end).is_some() {
            has_call = true;
        }
        if has_call || locates_all {
            locations.push((range.start, range.loc));
        }
    }
    locations
}

fn configure(builder: &isa::Builder, opt_level: &str) -> Result<OwnedTargetIsa, String> {
    let verifies = cfg!(debug_assertions).to_string();
    let chosen = [
        ("opt_level", opt_level),
        ("enable_verifier", &verifies),
        ("unwind_info", "false"),
        ("preserve_frame_pointers", "true"),
        // The graph has had its loads eliminated, with better knowledge of what aliases.
        ("enable_alias_analysis", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];

    let mut flags = settings::builder();
    for (name, value) in chosen {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    builder
        .finish(settings::Flags::new(flags))
        .map_err(|error| error.to_string())
}

pub(crate) fn describe(error: CodegenError) -> String {
    format!("{error:?}")
}
