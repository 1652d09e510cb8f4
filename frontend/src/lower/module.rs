//! The top level of a module, and the tables of its imports and exports.

use oxc_ast::ast::*;
use oxc_span::Span;
use rustc_hash::FxHashMap;

use super::function::Name;
use super::{Lowerer, Unit};
use crate::module::{Export, Import, ModuleLinks, ModuleRequest, ModuleTree};
use crate::parse::SyntaxError;
use crate::scope::hidden;
use crate::syntax::{local_exports, string_value};
use crate::text::Text;
use crate::tree::{Flavor, footprint};

impl<'a> Unit<'a> {
    pub fn module(&'a self, program: &'a Program<'a>) -> Result<ModuleTree, SyntaxError> {
        let top = self.scopes.top;
        let whole = Span::sized(0, self.source.text.len() as u32);

        let mut instantiate = Lowerer::new(self, top, Flavor::Plain, 0, 0);
        instantiate.enter_function();
        instantiate.instantiate_functions();
        instantiate.return_undefined(0);

        let flavor = if self.scopes[top].suspensions.is_empty() {
            Flavor::Plain
        } else {
            Flavor::Async
        };
        let mut evaluate = Lowerer::new(self, top, flavor, 0, 0);
        evaluate.begin_coroutine();
        evaluate.with_exit(whole.end, |this| this.statements(&program.body));

        let links = self.links(program);
        self.share(footprint::of_links(&links));
        self.checked(ModuleTree {
            instantiate: instantiate.finish(Name::display_only("<module>"), whole, 0),
            evaluate: evaluate.finish(Name::display_only("<module>"), whole, 0),
            context_size: self.scopes[top].context_size,
            record_slot: self.module_slot(hidden::MODULE),
            links,
        })
    }

    fn module_slot(&self, name: &str) -> u32 {
        let slot = self
            .scopes
            .own(self.scopes.top, name)
            .and_then(|variable| self.scopes[variable].slot);
        slot.unwrap_or_else(|| {
            self.fail(format!("Export '{name}' is not defined"), Span::default());
            0
        })
    }

    fn links(&self, program: &Program<'a>) -> ModuleLinks {
        let mut links = ModuleLinks::default();
        let declarations = || {
            program
                .body
                .iter()
                .filter_map(Statement::as_module_declaration)
        };
        for declaration in declarations() {
            match declaration {
                ModuleDeclaration::ImportDeclaration(import) => {
                    let request =
                        add_request(&mut links, &import.source, import.with_clause.as_deref());
                    for specifier in import.specifiers.iter().flatten() {
                        let name = match specifier {
                            ImportDeclarationSpecifier::ImportSpecifier(it) => {
                                Some(export_name(&it.imported))
                            }
                            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                                Some("default".into())
                            }
                            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                        };
                        links.imports.push((
                            self.module_slot(&specifier.local().name),
                            Import { request, name },
                        ));
                    }
                }
                ModuleDeclaration::ExportFromDeclaration(export) => {
                    let request =
                        add_request(&mut links, &export.source, export.with_clause.as_deref());
                    for specifier in &export.specifiers {
                        let import = Import {
                            request,
                            name: Some(export_name(&specifier.local)),
                        };
                        links
                            .exports
                            .push((export_name(&specifier.exported), Export::Indirect(import)));
                    }
                }
                ModuleDeclaration::ExportAllDeclaration(export) => {
                    let request =
                        add_request(&mut links, &export.source, export.with_clause.as_deref());
                    match &export.exported {
                        Some(name) => links.exports.push((
                            export_name(name),
                            Export::Indirect(Import {
                                request,
                                name: None,
                            }),
                        )),
                        None => links.star_exports.push(request),
                    }
                }
                _ => {}
            }
        }
        let imports: FxHashMap<_, _> = links.imports.iter().cloned().collect();
        for declaration in declarations() {
            local_exports(declaration, &mut |local, exported| {
                let slot = self.module_slot(local);
                links.exports.push((
                    exported,
                    imports
                        .get(&slot)
                        .cloned()
                        .map_or(Export::Local { slot }, Export::Indirect),
                ));
            });
        }
        links.exports.sort_by(|(one, _), (other, _)| one.cmp(other));
        links
    }
}

fn add_request(
    links: &mut ModuleLinks,
    specifier: &StringLiteral,
    clause: Option<&WithClause>,
) -> usize {
    let entries = clause.iter().flat_map(|clause| &clause.with_entries);
    let attributes = entries
        .map(|entry| {
            (
                entry.key.as_arena_str().as_str().into(),
                string_value(&entry.value),
            )
        })
        .collect();
    links.requests.push(ModuleRequest {
        specifier: string_value(specifier),
        attributes,
    });
    links.requests.len() - 1
}

fn export_name(name: &ModuleExportName) -> Text {
    name.name().as_str().into()
}
