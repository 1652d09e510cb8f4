//! What all the compilations of one engine share.

use tiderace_lowering::{Target, slow_path_thunk};

use super::arena::{Arena, CodeMemory};
use super::job::with_stack;

pub(super) struct Backend {
    pub target: Target,
    pub arena: Arena,
    pub slow_path_thunk: CodeMemory,
}

impl Backend {
    /// `vm` is the address of the engine's `Vm`.
    pub fn new(vm: usize) -> Result<Backend, String> {
        let target = Target::host()?;
        let thunk = with_stack(|| target.assemble(slow_path_thunk(vm, &target)))?;
        let arena = Arena::default();
        Ok(Backend {
            slow_path_thunk: arena.install(&thunk)?,
            target,
            arena,
        })
    }
}
