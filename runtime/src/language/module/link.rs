//! Linking: giving each import the cell of the variable that it names.

use rustc_hash::FxHashSet;
use tiderace_frontend::module::{Export, Import};
use tiderace_frontend::text::Text;

use super::Module;
use crate::heap::{Gc, Values};
use crate::{JsResult, Value, Vm, context};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Cell(Gc<Values>),
    Missing,
    Ambiguous,
}

/// The exports that a search has asked for. Asking again finds nothing, which ends cycles.
// Untraced: the module that is asked first keeps its dependencies alive.
type Asked = FxHashSet<(Module, Text)>;

/// [Link](https://tc39.es/ecma262/#sec-moduledeclarationlinking). No code runs unless every name
/// resolves.
pub(super) fn link(vm: &mut Vm, graph: &[Module]) -> JsResult<()> {
    for &module in graph {
        for (_, export) in &module.links.exports {
            if let Export::Indirect(import) = export {
                module.require(vm, import)?;
            }
        }
        for (slot, import) in &module.links.imports {
            let cell = module.require(vm, import)?;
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
    fn require(self, vm: &mut Vm, import: &Import) -> JsResult<Gc<Values>> {
        let problem = match self.resolve_import(vm, import, &mut Asked::default())? {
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

    fn resolve_import(
        self,
        vm: &mut Vm,
        import: &Import,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        let exporter = self.dependency(import.request);
        match &import.name {
            Some(name) => exporter.resolve_export(vm, name, asked),
            None => Ok(Resolution::Cell(exporter.namespace_cell(vm))),
        }
    }

    /// [ResolveExport](https://tc39.es/ecma262/#sec-resolveexport)
    pub(super) fn resolve_export(
        self,
        vm: &mut Vm,
        name: &Text,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        vm.check_stack()?;
        vm.poll()?;
        if !asked.insert((self, name.clone())) {
            return Ok(Resolution::Missing);
        }
        match self.links.export(name) {
            Some(&Export::Local { slot }) => return Ok(Resolution::Cell(self.cell_at(slot))),
            Some(Export::Indirect(import)) => return self.resolve_import(vm, import, asked),
            None if *name == "default".into() => return Ok(Resolution::Missing),
            None => {}
        }
        let mut found = Resolution::Missing;
        for &request in &self.links.star_exports {
            match self.dependency(request).resolve_export(vm, name, asked)? {
                Resolution::Missing => {}
                cell @ Resolution::Cell(_) if found == Resolution::Missing || found == cell => {
                    found = cell
                }
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found)
    }

    /// The names of [GetExportedNames](https://tc39.es/ecma262/#sec-getexportednames) in the order
    /// of their code units, and perhaps a `default` that does not resolve.
    pub(super) fn exported_names(self) -> Vec<Text> {
        let mut names = Vec::new();
        // Untraced: nothing is allocated here.
        let mut pending: Vec<Module> = vec![self];
        // Untraced: likewise.
        let mut seen: FxHashSet<Module> = FxHashSet::from_iter([self]);
        while let Some(module) = pending.pop() {
            names.extend(module.links.exports.iter().map(|(name, _)| name.clone()));
            let starred = module
                .links
                .star_exports
                .iter()
                .map(|&request| module.dependency(request));
            pending.extend(starred.filter(|&starred| seen.insert(starred)));
        }
        names.sort_by_cached_key(|name| name.units());
        names.dedup();
        names
    }
}
