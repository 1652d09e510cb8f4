//! What takes the place of a call of a JavaScript function: its body, or a cheaper form of the
//! call.
//!
//! `splice.rs` has put the cursor before the call, and connects the [`Outcome`] afterwards. For the
//! calls of native functions, see `builtins/`.

use tiderace_frontend::tree::FunctionTree;
use tiderace_runtime::feedback::Profile;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::stack::FrameKind;

use super::SiteKind;
use super::splice::ReplacedCall;
use crate::CallFrequency;
use crate::build::{Assembler, Invocation, Outcome};
use crate::ir::{CallForm, CallParameters, Node, Op, Rep, Type};

impl Assembler<'_> {
    /// Builds the body of `function`, with the call's values in its registers.
    pub(super) fn build_callee(
        &mut self,
        call: &ReplacedCall,
        function: Managed<FunctionData>,
        profile: Profile,
        frequency: CallFrequency,
    ) -> Outcome {
        // If the interpreter has to finish the frame, its kind says what becomes of the result.
        let kind = match self.graph.tables[call.parameters.site].kind {
            SiteKind::Call | SiteKind::Getter => FrameKind::Call,
            SiteKind::Setter => FrameKind::Setter,
            SiteKind::Construct => FrameKind::Construct,
        };
        let mut this = call.receiver;
        let mut new_target = self.undefined();
        if kind == FrameKind::Construct {
            new_target = call.new_target();
            this = self.new_receiver(&function.tree, new_target);
        }

        let mut outcome = self.build_inlined(Invocation {
            function,
            profile,
            frequency,
            kind,
            callee: call.target,
            this,
            new_target,
            arguments: call.arguments.to_vec(),
            caller: Some(call.caller),
        });
        self.graph.origin = call.caller.origin;

        // `new` gives `this` unless the constructor returns an object. A derived constructor, whose
        // `this` starts as the hole, has that rule in its own tree.
        if kind == FrameKind::Construct && self.graph[this].ty != Type::HOLE {
            for arm in &mut outcome.returns {
                let is_object = self.is(arm.value, Type::OBJECT);
                arm.value = self.pure(Op::Select(Rep::Tagged), &[is_object, arm.value, this]);
            }
        }
        outcome
    }

    /// Allocates the receiver of a `new`, and calls the constructor with it.
    pub(super) fn construct_with_receiver(
        &mut self,
        call: &ReplacedCall,
        constructor: &FunctionTree,
    ) -> Outcome {
        let mut values = call.values();
        values.push(self.new_receiver(constructor, call.new_target()));
        let parameters = CallParameters {
            form: CallForm::WithReceiver,
            ..call.parameters
        };

        let mut outcome = Outcome::default();
        self.emit_call_for(call, parameters, &values, &mut outcome);
        outcome
    }

    /// Turns `g(...list)` into `g(a, b)` if the values of the list are known, and returns the new
    /// call. Only that form can be inlined.
    pub(super) fn expand_spread(&mut self, node: Node) -> Option<Node> {
        let spread = self.graph.call(node);
        let (CallForm::Spread, &[list]) = (spread.parameters.form, spread.arguments()) else {
            return None;
        };
        // A callee that is given the list itself could change it before this call runs again.
        if list == spread.target() || list == spread.receiver() {
            return None;
        }
        let arguments = self.unmodified_elements(list, node)?;

        let mut call = self.begin_replacement(node);
        call.arguments = arguments;
        let values = call.values();
        let parameters = CallParameters {
            arity: values.len() as u16,
            form: CallForm::Plain,
            ..call.parameters
        };

        let mut outcome = Outcome::default();
        let plain = self.emit_call_for(&call, parameters, &values, &mut outcome);
        self.finish_replacement(node, &outcome);
        Some(plain)
    }
}
