//! What all the compilations of one engine share.

use tiderace_lowering::{Target, slow_path_thunk};
use tiderace_runtime::Vm;

use super::arena::{Arena, CodeMemory};
use super::compile::address_of;
use super::job::with_stack;

pub(super) struct Backend {
    pub target: Target,
    pub arena: Arena,
    pub slow_path_thunk: CodeMemory,
}

impl Backend {
    pub fn new(vm: &Vm) -> Result<Backend, String> {
        let target = Target::host()?;
        let thunk = with_stack(|| target.assemble(slow_path_thunk(address_of(vm), &target)))?;
        let arena = Arena::default();
        let mut slow_path_thunk = arena.install(&thunk)?;
        slow_path_thunk.add_to_index(vm, None, Box::default());
        Ok(Backend {
            slow_path_thunk,
            target,
            arena,
        })
    }
}
