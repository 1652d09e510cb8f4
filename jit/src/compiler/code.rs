//! Executable memory, and what the deoptimizer needs to know about the code in it.
//!
//! A `NativeCode` cell owns both, so the collector frees them when no function and no frame refers
//! to the code.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::fs::OpenOptions;
use std::io::Write;

use cranelift_codegen::ir::Signature;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, ModuleError, default_libcall_names};
use tiderace_frontend::tree::NodeId;
use tiderace_graph::ir::Tables;
use tiderace_lowering::exit::Exits;
use tiderace_lowering::{MachineCode, Target};
use tiderace_runtime::function::Entry;
use tiderace_runtime::tiering::NativeCode;

/// What a `NativeCode` holds as its machine code.
pub(super) struct InstalledCode {
    pub memory: CodeMemory,
    pub exits: Exits,
    pub tables: Tables,
    /// Its place among the engine's compilations.
    pub number: usize,
    pub loop_header: Option<NodeId>,
    /// How often it has left for code that had never run.
    pub cold_exits: Cell<u32>,
}

impl InstalledCode {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        NativeCode::OVERHEAD_BYTES
            + self.memory.size
            + self.exits.bytes()
            + size_of_val(&self.tables.places[..])
    }

    pub fn of(code: &NativeCode) -> &InstalledCode {
        code.machine_code
            .get()
            .and_then(|code| code.downcast_ref())
            .expect("only installed code runs")
    }
}

/// One function in a module of its own, since cranelift-jit frees only whole modules.
pub(super) struct CodeMemory {
    /// An `Option` so that `drop` can take it.
    module: Option<JITModule>,
    address: usize,
    pub size: usize,
}

impl CodeMemory {
    /// Under `perf record`, cranelift-jit announces `name` itself.
    pub fn new(target: &Target, code: &MachineCode, name: &str) -> Result<CodeMemory, String> {
        let builder = JITBuilder::with_isa(target.isa.clone(), default_libcall_names());
        // The module has its owner before anything can fail, so that it is freed then too.
        let mut memory = CodeMemory {
            module: None,
            address: 0,
            size: code.bytes.len(),
        };
        let module = memory.module.insert(JITModule::new(builder));

        // Nothing is linked against the function, so its declared signature does not matter.
        let signature = Signature::new(target.isa.default_call_conv());
        let describe = |error: ModuleError| error.to_string();
        let id = module
            .declare_function(name, Linkage::Local, &signature)
            .map_err(describe)?;
        module
            .define_function_bytes(id, code.alignment, &code.bytes, &[])
            .map_err(describe)?;
        module.finalize_definitions().map_err(describe)?;
        memory.address = module.get_finalized_function(id) as usize;
        Ok(memory)
    }

    pub fn address(&self) -> usize {
        self.address
    }

    /// Only for code that was lowered from a graph.
    pub fn entry(&self) -> Entry {
        // SAFETY: the lowering gives every graph this signature.
        unsafe { std::mem::transmute::<usize, Entry>(self.address) }
    }

    /// Adds the code to the file in which Linux perf looks for the names of generated code. A
    /// failure costs the profile only a name, and is ignored.
    pub fn announce_to_perf(&self, name: &str) {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let name = name.replace('\n', " ");
        let line = format!("{:x} {:x} {name}\n", self.address, self.size);
        if let Ok(mut map) = OpenOptions::new().create(true).append(true).open(path) {
            _ = map.write_all(line.as_bytes());
        }
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the owner is a `NativeCode` that no function or frame points to any more, or
            // the engine is gone.
            unsafe { module.free_memory() };
        }
    }
}
