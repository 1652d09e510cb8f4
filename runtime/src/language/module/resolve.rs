//! [ResolveExport](https://tc39.es/ecma262/#sec-resolveexport): finding the cell that a module
//! exports under a name.
//!
//! A search follows re-exports until it has found every variable that the name can lead to. One is
//! the answer, and two are ambiguous. Through `export *` it would have to ask each starred module
//! for each name, so a module that is asked often gets a [`StarTable`], which knows whom to ask.

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_frontend::module::{Export, Import};
use tiderace_frontend::text::Text;

use super::Module;
use crate::heap::{Gc, Values};
use crate::{JsResult, Vm};

/// A module gets its table when it has been asked for so many names that it does not export itself.
const SEARCHES_BEFORE_TABLE: u32 = 8;
/// The tables are dropped when they have more names, so that many large ones do not add up.
const MAX_NAMES_IN_TABLES: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Cell(Gc<Values>),
    Missing,
    Ambiguous,
}

/// What a series of searches has learned. It is for modules whose dependencies are all loaded.
#[derive(Default)]
pub(super) struct Resolver {
    // Untraced: the modules that are asked first keep their dependencies alive.
    search_counts: FxHashMap<Module, u32>,
    // Untraced: likewise.
    tables: FxHashMap<Module, StarTable>,
    names_in_tables: usize,
}

/// A module that is to be asked for a name.
struct Question {
    module: Module,
    name: Text,
    /// Whether it comes from an `export *`.
    is_passed_on: bool,
}

impl Resolver {
    pub fn import(&mut self, vm: &mut Vm, module: Module, import: &Import) -> JsResult<Resolution> {
        let exporter = module.dependency(import.request);
        match &import.name {
            Some(name) => self.export(vm, exporter, name),
            None => Ok(Resolution::Cell(exporter.namespace_cell(vm))),
        }
    }

    pub fn export(&mut self, vm: &mut Vm, module: Module, name: &Text) -> JsResult<Resolution> {
        let mut pending = vec![Question::first(module, name)];
        // Asking twice finds nothing new, which ends cycles.
        // Untraced: `module` keeps its dependencies alive.
        let mut asked: FxHashSet<(Module, Text)> = FxHashSet::default();
        let mut found = None;
        while let Some(question) = pending.pop() {
            vm.poll()?;
            if asked.insert((question.module, question.name.clone()))
                && let Some(cell) = self.ask(vm, question, &mut pending)
                && *found.get_or_insert(cell) != cell
            {
                return Ok(Resolution::Ambiguous);
            }
        }
        Ok(found.map_or(Resolution::Missing, Resolution::Cell))
    }

    /// Gives the cell if the module has it, and otherwise adds the questions that may lead to one.
    fn ask(
        &mut self,
        vm: &mut Vm,
        question: Question,
        pending: &mut Vec<Question>,
    ) -> Option<Gc<Values>> {
        let module = question.module;
        match module.links.export(&question.name) {
            Some(&Export::Local { slot }) => return Some(module.cell_at(slot)),
            Some(Export::Indirect(import)) => {
                let exporter = module.dependency(import.request);
                match &import.name {
                    Some(name) => pending.push(Question::first(exporter, name)),
                    None => return Some(exporter.namespace_cell(vm)),
                }
            }
            None if question.name == "default".into() => {}
            None => self.pass_on(question, pending),
        }
        None
    }

    fn pass_on(&mut self, question: Question, pending: &mut Vec<Question>) {
        let passed_to = |module| Question {
            module,
            name: question.name.clone(),
            is_passed_on: true,
        };
        if !question.is_passed_on {
            self.count_search(question.module);
        }
        let table = self.tables.get(&question.module);
        match table.and_then(|table| table.exporters_of(&question.name)) {
            Some(exporters) => pending.extend(exporters.into_iter().map(passed_to)),
            None => pending.extend(question.module.starred().map(passed_to)),
        }
    }

    fn count_search(&mut self, module: Module) {
        let count = self.search_counts.entry(module).or_default();
        *count += 1;
        if *count != SEARCHES_BEFORE_TABLE {
            return;
        }
        if self.names_in_tables > MAX_NAMES_IN_TABLES {
            *self = Resolver::default();
        }
        let table = StarTable::of(module);
        self.names_in_tables += table.exporters.len() + table.visits.len();
        self.tables.insert(module, table);
    }
}

impl Question {
    fn first(module: Module, name: &Text) -> Question {
        Question {
            module,
            name: name.clone(),
            is_passed_on: false,
        }
    }
}

/// The modules that one module reaches through `export *`, and the names that they export.
struct StarTable {
    /// In the order of a depth-first walk.
    visits: Vec<Visit>,
    /// For each name, the indices of the visits to the modules that export it, in ascending order.
    exporters: FxHashMap<Text, Vec<usize>>,
    /// Whether there is just one way to each module.
    is_tree: bool,
}

struct Visit {
    module: Module,
    /// The visits from here up to this one came through the module.
    end: usize,
}

impl StarTable {
    fn of(root: Module) -> StarTable {
        enum Step {
            Enter(Module),
            Leave(usize),
        }
        let mut table = StarTable {
            visits: Vec::new(),
            exporters: FxHashMap::default(),
            is_tree: true,
        };
        // Untraced: nothing is allocated here.
        let mut seen: FxHashSet<Module> = FxHashSet::default();
        let mut steps = vec![Step::Enter(root)];
        while let Some(step) = steps.pop() {
            let index = table.visits.len();
            match step {
                Step::Leave(entered) => table.visits[entered].end = index,
                Step::Enter(module) if !seen.insert(module) => table.is_tree = false,
                Step::Enter(module) => {
                    table.visits.push(Visit { module, end: index });
                    for (name, _) in &module.links.exports {
                        table.exporters.entry(name.clone()).or_default().push(index);
                    }
                    steps.push(Step::Leave(index));
                    steps.extend(module.starred().map(Step::Enter));
                }
            }
        }
        table
    }

    /// The modules whose export of `name` comes through. One hides those that lie behind it, unless
    /// there is another way to them, and this gives `None` if there may be.
    // Untraced: the root keeps its dependencies alive.
    fn exporters_of(&self, name: &Text) -> Option<Vec<Module>> {
        let mut visible = Vec::new();
        let mut hidden_until = 0;
        for &index in self.exporters.get(name).into_iter().flatten() {
            if index >= hidden_until {
                visible.push(self.visits[index].module);
                hidden_until = self.visits[index].end;
            } else if !self.is_tree {
                return None;
            }
        }
        Some(visible)
    }
}

impl Module {
    /// The modules of its `export *`s.
    fn starred(&self) -> impl Iterator<Item = Module> {
        let requests = self.links.star_exports.iter();
        requests.map(|&request| self.dependency(request))
    }

    /// The names of [GetExportedNames](https://tc39.es/ecma262/#sec-getexportednames) in the order
    /// of their code units, and perhaps a `default` that does not resolve.
    pub(super) fn exported_names(self) -> Vec<Text> {
        let mut names: Vec<Text> = StarTable::of(self).exporters.into_keys().collect();
        names.sort_by_cached_key(|name| name.units());
        names
    }
}
