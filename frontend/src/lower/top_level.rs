//! The top level of a script or an `eval`.

use std::sync::Arc;

use oxc_ast::ast::Program;
use oxc_span::Span;

use super::function::Name;
use super::{Lowerer, Unit};
use crate::parse::SyntaxError;
use crate::scope::ScopeKind;
use crate::text::Text;
use crate::tree::{Descriptor, Flavor, FunctionTree, Globals, RuntimeFunction};

impl<'a> Unit<'a> {
    pub fn script(&'a self, program: &'a Program<'a>) -> Result<Arc<FunctionTree>, SyntaxError> {
        let top = self.scopes.top;
        let is_eval = self.scopes[top].kind == ScopeKind::Eval;
        let mut lowerer = Lowerer::new(self, top, Flavor::Plain, 0, 0);
        let completion = lowerer.code.temporary();
        lowerer.completion = Some(completion);
        lowerer.place_implicit_variables();
        lowerer.allocate_registers(top);
        lowerer.enter_function();
        lowerer.with_temporaries(|this| this.declare_escaping(is_eval));
        lowerer.instantiate_functions();
        // The directive that makes an `eval` as strict as its caller has no place in the source.
        if let Some(directive) = program
            .directives
            .iter()
            .rfind(|directive| !directive.span.is_empty())
        {
            let value = lowerer
                .code
                .string(crate::syntax::string_value(&directive.expression));
            lowerer.code.load(completion, value);
        }
        lowerer.statements(&program.body);
        lowerer.code.return_value(completion);
        let name = Name::display_only(if is_eval { "<eval>" } else { "<script>" });
        self.checked(lowerer.finish(name, Span::sized(0, self.source.text.len() as u32), 0))
    }
}

impl Lowerer<'_> {
    fn declare_escaping(&mut self, is_eval: bool) {
        let names = &self.scopes.escaping;
        let mut vars = names
            .block_functions
            .iter()
            .chain(&names.functions)
            .chain(&names.variables)
            .peekable();
        if vars.peek().is_none() && names.lets.is_empty() && names.constants.is_empty() {
            return;
        }
        let Some(owner) = self.scopes.var_scope(self.scope) else {
            let texts = |names: &[&str]| names.iter().map(|&name| Text::from(name)).collect();
            let globals = self.code.descriptor(Descriptor::Globals(Globals {
                variables: texts(&names.variables),
                functions: texts(&names.functions),
                block_functions: texts(&names.block_functions),
                lets: texts(&names.lets),
                constants: texts(&names.constants),
                is_eval,
            }));
            return self
                .code
                .run(RuntimeFunction::DeclareGlobals, &[globals.into()]);
        };
        let Some(holder) = self.scopes[owner].holder else {
            return;
        };
        let object = self.value_of(holder);
        for &name in vars {
            if self.declared_var(owner, name).is_none() {
                let name = self.code.string(name);
                self.code.run(
                    RuntimeFunction::DeclareEvalVariable,
                    &[object.into(), name.into()],
                );
            }
        }
    }
}
