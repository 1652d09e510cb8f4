//! The machines that code is generated for, and Cranelift's settings.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use target_lexicon::{Architecture, Triple};

#[derive(Clone)]
pub struct Target {
    pub isa: OwnedTargetIsa,
}

pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    pub assembly: Option<String>,
}

impl Target {
    pub const SUPPORTED: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];

    /// This machine, with all its features.
    pub fn host() -> Result<Target, String> {
        Target::finish(cranelift_native::builder()?)
    }

    /// Any machine of a triple, or of an architecture alone.
    pub fn named(name: &str) -> Result<Target, String> {
        let unsupported =
            || format!("unsupported target '{name}': the targets are {}", Target::SUPPORTED.join(" and "));
        let triple: Triple = name.parse().map_err(|_| unsupported())?;
        let mut builder = isa::lookup(triple.clone()).map_err(|_| unsupported())?;
        match triple.architecture {
            // Rounding would otherwise be a library call.
            Architecture::X86_64 => builder.enable("x86-64-v2").map_err(|error| error.to_string())?,
            Architecture::Aarch64(_) => {}
            _ => return Err(unsupported()),
        }
        Target::finish(builder)
    }

    fn finish(builder: isa::Builder) -> Result<Target, String> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
            // The graph has had its loads eliminated, with better knowledge of what aliases.
            ("enable_alias_analysis", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        builder.finish(settings::Flags::new(flags)).map(|isa| Target { isa }).map_err(|error| error.to_string())
    }

    pub fn assemble(&self, function: ir::Function, wants_assembly: bool) -> Result<MachineCode, String> {
        let mut context = Context::for_function(function);
        context.set_disasm(wants_assembly);
        let code =
            context.compile(&*self.isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
        if !code.buffer.relocs().is_empty() {
            return Err("the processor lacks an instruction that the code needs".to_owned());
        }
        Ok(MachineCode { bytes: code.code_buffer().to_vec(), alignment: 64, assembly: code.vcode.clone() })
    }
}
