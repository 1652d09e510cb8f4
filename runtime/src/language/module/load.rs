//! Getting modules from the host, each once.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_frontend::module::ModuleRequest;
use tiderace_frontend::source::{Position, Source};
use tiderace_frontend::{LedgerEntry, compile_module};

use super::Module;
use crate::heap::{List, trace_fields};
use crate::string::JsString;
use crate::{JsResult, Vm};

/// Where modules come from. An error is the reason, and becomes part of a `TypeError`'s message.
pub trait ModuleLoader {
    /// The one name of the module that `specifier` means in the source named `referrer`.
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String>;

    /// The text of a module that `resolve` has named.
    fn load(&mut self, name: &str) -> Result<String, String>;
}

/// The modules by their names and whether they are JSON. A script may choose the names, so they are
/// charged for.
#[derive(Default)]
struct Registry(FxHashMap<(String, bool), Registered>);

trace_fields!(Registry { 0 });

struct Registered {
    module: Module,
    _charge: LedgerEntry,
}

trace_fields!(Registered { module } no_cells { _charge });

pub(super) fn register(vm: &mut Vm, module: Module) {
    /// An entry of the table, which may be half empty, and the lists that a record owns.
    const ENTRY_BYTES: usize = 256;
    // The record has a copy of the name too.
    let bytes = ENTRY_BYTES + 2 * module.name.len();
    let charge = vm.parse_options.ledger.charge(bytes);
    vm.heap.note_external_bytes(bytes);
    let key = (module.name.clone(), module.code.is_none());
    let entry = Registered {
        module,
        _charge: charge,
    };
    vm.state_mut::<Registry>().0.insert(key, entry);
}

/// [LoadRequestedModules](https://tc39.es/ecma262/#sec-LoadRequestedModules). Gives the modules
/// that are not linked yet.
pub(super) fn load_graph(vm: &mut Vm, root: Module) -> JsResult<List<Module>> {
    let mut graph = List::new();
    // Untraced: `root` keeps its dependencies alive.
    let mut seen: FxHashSet<Module> = FxHashSet::from_iter([root]);
    if !root.is_linked.get() {
        graph.push(vm, root);
    }
    let mut next = 0;
    while let Some(&module) = graph.get(next) {
        next += 1;
        for (index, request) in module.links.requests.iter().enumerate() {
            vm.poll()?;
            if index == module.requested.borrow().len() {
                let loaded = load(vm, request, &module.name)?;
                module.requested.borrow_mut(vm, module).push(loaded);
            }
            let dependency = module.dependency(index);
            if !dependency.is_linked.get() && seen.insert(dependency) {
                graph.push(vm, dependency);
            }
        }
    }
    Ok(graph)
}

/// [HostLoadImportedModule](https://tc39.es/ecma262/#sec-HostLoadImportedModule)
pub(super) fn load(vm: &mut Vm, request: &ModuleRequest, referrer: &str) -> JsResult<Module> {
    let (specifier, is_json) = (request.specifier.to_string(), asks_for_json(vm, request)?);
    let ask = |vm: &mut Vm, question: &dyn Fn(&mut dyn ModuleLoader) -> Result<String, String>| {
        let loader = vm
            .module_loader
            .as_deref_mut()
            .ok_or_else(|| "there is no module loader".to_owned());
        let answer = loader.and_then(|loader| question(loader));
        answer.map_err(|reason| {
            vm.type_error(format!(
                "Cannot import '{specifier}' from {referrer}: {reason}"
            ))
        })
    };
    let key = (
        ask(vm, &|loader| loader.resolve(&specifier, referrer))?,
        is_json,
    );
    if let Some(known) = vm.state::<Registry>().borrow().0.get(&key) {
        return Ok(known.module);
    }
    let (name, _) = key;
    let text = ask(vm, &|loader| loader.load(&name))?;
    let module = if is_json {
        vm.check_string_length(text.len())?;
        // The string may need two bytes for each of these.
        vm.check_allocation(3 * text.len())?;
        let text = JsString::new(vm, &text);
        let value = (vm.library.parse_json)(vm, text)?;
        Module::of_value(vm, name, value)
    } else {
        let source = Arc::new(Source::new(name, text));
        let compiled = vm.compile(|options| compile_module(source.clone(), options))?;
        let tree = compiled.map_err(|error| {
            let location = source.location(Position(error.span.start));
            vm.syntax_error(format!(
                "{error} ({}:{}:{})",
                source.name, location.line, location.column
            ))
        })?;
        Module::of_code(vm, tree)
    };
    register(vm, module);
    Ok(module)
}

/// `type: "json"` is the only attribute.
fn asks_for_json(vm: &mut Vm, request: &ModuleRequest) -> JsResult<bool> {
    for (key, value) in &request.attributes {
        if *key != "type".into() {
            return Err(vm.syntax_error(format!("Unknown import attribute '{key}'")));
        }
        if *value != "json".into() {
            return Err(vm.type_error(format!("Unknown module type '{value}'")));
        }
    }
    Ok(!request.attributes.is_empty())
}
