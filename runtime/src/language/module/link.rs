//! Linking: giving each import the cell of the variable that it names.

use tiderace_frontend::module::{Export, Import};
use tiderace_frontend::text::Text;

use super::Module;
use super::resolve::{Resolution, Resolver};
use crate::heap::{Gc, Values};
use crate::{JsResult, Value, Vm, context};

/// [Link](https://tc39.es/ecma262/#sec-moduledeclarationlinking). No code runs unless every name
/// resolves.
pub(super) fn link(vm: &mut Vm, graph: &[Module]) -> JsResult<()> {
    let mut resolver = Resolver::default();
    for &module in graph {
        for (_, export) in &module.links.exports {
            if let Export::Indirect(import) = export {
                module.require(vm, import, &mut resolver)?;
            }
        }
        for (slot, import) in &module.links.imports {
            let cell = module.require(vm, import, &mut resolver)?;
            module
                .context
                .set(vm, context::index_of(*slot), cell.into());
        }
    }
    for (instantiate, _) in graph.iter().filter_map(|module| module.code) {
        vm.call(instantiate.into(), Value::UNDEFINED, &[])?;
    }
    graph.iter().for_each(|module| module.is_linked.set(true));
    Ok(())
}

impl Module {
    fn require(
        self,
        vm: &mut Vm,
        import: &Import,
        resolver: &mut Resolver,
    ) -> JsResult<Gc<Values>> {
        let problem = match resolver.import(vm, self, import)? {
            Resolution::Cell(cell) => return Ok(cell),
            Resolution::Missing => "has no export",
            Resolution::Ambiguous => "has conflicting star exports",
        };
        let specifier = &self.links.requests[import.request].specifier;
        let name = import
            .name
            .as_ref()
            .map(Text::to_string)
            .unwrap_or_default();
        Err(vm.syntax_error(format!(
            "The module '{specifier}', imported by {}, {problem} named '{name}'",
            self.name
        )))
    }
}
