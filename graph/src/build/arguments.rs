//! `arguments` and rest parameters, and getting the values back out of such a list.
//!
//! In the function that is being compiled the number of arguments is unknown, so a helper makes the
//! list. In an inlined body the arguments are nodes, and the list is an `Allocate`. If it is only
//! passed on, as in `g(...rest)` or `g.apply(this, arguments)`, the inliner passes its values
//! instead, and escape analysis then removes it.

use tiderace_frontend::tree::Reg;
use tiderace_runtime::Value;
use tiderace_runtime::heap::ElementKind;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{Attributes, Property};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::tuning::building::MAX_INLINE_VALUES;

use super::{Assembler, Builder};
use crate::ir::{CallForm, Edge, Field, Node, Nodes, Op, Parameter, Type};
use tiderace_runtime::library::Builtin;

/// What `arguments.callee` is.
#[derive(Clone, Copy)]
pub(super) enum CalleeProperty {
    Closure,
    /// An accessor that throws, as in strict code.
    Poisoned,
}

impl Builder<'_, '_> {
    pub(super) fn create_arguments(&mut self, callee: CalleeProperty) -> Node {
        let mut values = self.actual_arguments();
        if self.can_allocate_list(&values) {
            return self.allocate_arguments(callee, &values);
        }
        let callee = match callee {
            CalleeProperty::Closure => self.get(Reg::CALLEE),
            CalleeProperty::Poisoned => self.asm.constant(Value::HOLE),
        };
        values.insert(0, callee);
        self.generic(Helper::CreateArguments, &values)
    }

    fn allocate_arguments(&mut self, callee: CalleeProperty, values: &[Node]) -> Node {
        let (shape, callee) = match callee {
            CalleeProperty::Closure => (CommonShape::Arguments, self.get(Reg::CALLEE)),
            CalleeProperty::Poisoned => {
                let thrower = self.asm.vm.intrinsic(Intrinsic::ThrowTypeError).into();
                let accessor = Property::accessor(self.asm.vm, thrower, thrower, Attributes::NONE);
                let accessor_pair = self.asm.constant(accessor.value);
                (CommonShape::PoisonedArguments, accessor_pair)
            }
        };
        let shape = self.asm.vm.common_shape(shape);
        let array_values = self.asm.vm.intrinsic(Intrinsic::ArrayValues);

        let length = self.asm.constant(values.len());
        let iterator = self.asm.constant(array_values);
        let elements = match values {
            [] => None,
            _ => Some(self.asm.new_elements(ElementKind::Generic, values)),
        };
        let properties = [length, callee, iterator];
        let object = self.asm.new_object(shape, &properties, elements);
        self.asm.argument_objects.insert(object);
        object
    }

    pub(super) fn create_rest(&mut self) -> Node {
        let mut values = self.actual_arguments();
        let named_count = self.tree.parameter_count;
        if self.can_allocate_list(&values) {
            let rest = values.get(named_count.into()..).unwrap_or_default();
            return self.asm.new_array(ElementKind::Generic, rest);
        }
        values.insert(0, self.asm.graph.int32(named_count.into()));
        self.generic(Helper::CreateRest, &values)
    }

    /// All the arguments that were passed: their nodes in an inlined body, and otherwise the one
    /// node that stands for them in a helper's list.
    fn actual_arguments(&mut self) -> Nodes {
        // A frame that the deoptimizer rebuilds has only its registers, so the interpreter could
        // not repeat this operation. Counting it as a write drops the checkpoint from before it.
        self.asm.has_written = true;
        if self.is_inlined() {
            Nodes::from_slice(&self.invocation.arguments)
        } else {
            Nodes::from_slice(&[self.asm.parameter(Parameter::AllArguments)])
        }
    }

    fn can_allocate_list(&self, values: &[Node]) -> bool {
        self.is_inlined() && values.len() <= MAX_INLINE_VALUES
    }
}

impl Assembler<'_> {
    /// The values of `list`, if it is an array or an `arguments` object that was allocated in this
    /// graph, and that nothing but `reader` could change.
    ///
    /// The caller must know that `reader` does not change it either, and passes it to nobody.
    pub fn unmodified_elements(&self, list: Node, reader: Node) -> Option<Nodes> {
        let graph = &self.graph;
        let elements = graph.initial_value(list, Field::Elements)?;
        let is_array = graph.initial_value(list, Field::ArrayLength).is_some();
        if !is_array && !self.argument_objects.contains(&list) {
            return None;
        }

        let values: Nodes = (0..)
            .map_while(|index| graph.initial_value(elements, Field::Element(index)))
            .collect();
        for &value in &values {
            // Neither can be an argument as it is stored.
            if graph[value].op == Op::EncodeDouble || graph[value].ty == Type::HOLE {
                return None;
            }
        }

        for user in graph.users(list, Edge::Value) {
            if user != reader && !self.only_reads_list(user, list) {
                return None;
            }
        }
        Some(values)
    }

    /// Whether `user` is `f.apply(this, list)`, which passes on only the values of the list.
    pub fn only_applies(&self, user: Node, list: Node) -> bool {
        let Op::JSCall(parameters) = self.graph[user].op else {
            return false;
        };
        let &[target, function, this, _list] = self.graph[user].values() else {
            return false;
        };
        let builtin = self.graph.as_constant(target).and_then(Builtin::of);
        parameters.form == CallForm::Plain
            && builtin == Some(Builtin::FunctionApply)
            && function != list
            && this != list
    }

    /// Whether this use of a list can neither change it nor let it escape.
    fn only_reads_list(&self, user: Node, list: Node) -> bool {
        let graph = &self.graph;
        match graph[user].op {
            Op::Load(Field::Elements) => graph
                .users(user, Edge::Value)
                .all(|next| matches!(graph[next].op, Op::Load(_) | Op::LoadElement)),
            Op::Load(_) | Op::Is(_) | Op::FrameState(_) => true,
            Op::JSCall(_) => self.only_applies(user, list),
            _ => false,
        }
    }
}
