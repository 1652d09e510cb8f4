//! Objects, arrays, contexts and closures, as `Allocate` nodes that list every field, so that
//! passes see into them.

use tiderace_frontend::tree::{FunctionId, FunctionKind, FunctionTree, Reg};
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::{CellKind, ElementKind, Gc, Managed, Values};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{Array, Attributes, Object, Property, Shape, ShapeId};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::tuning::building::{EMPTY_ARRAY_CAPACITY, MAX_INLINE_VALUES};
use tiderace_runtime::{Value, context};

use super::{Assembler, Builder};
use crate::ir::*;

impl Assembler<'_> {
    fn allocate(&mut self, kind: CellKind, size: usize, mut fields: Vec<(Field, Node)>) -> Node {
        fields.insert(0, (Field::CellKind, self.graph.int32(kind as i32)));
        let (fields, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let layout = self.graph.tables.add(Layout {
            size,
            ty: Type::of_cell(kind),
            fields,
        });
        self.emit(Op::Allocate(layout), &values)
    }

    fn new_storage(
        &mut self,
        kind: ElementKind,
        capacity: usize,
        values: impl Iterator<Item = (Field, Node)>,
    ) -> Node {
        let header = [
            (Field::Capacity, capacity as i32),
            (Field::ElementKind, kind as i32),
        ];
        let fields = header
            .map(|(field, value)| (field, self.graph.int32(value)))
            .into_iter()
            .chain(values)
            .collect();
        self.allocate(
            CellKind::Values,
            size_of::<Values>() + capacity * size_of::<Value>(),
            fields,
        )
    }

    /// `stored` are as the kind wants them.
    fn new_elements(&mut self, kind: ElementKind, stored: &[Node]) -> Option<Node> {
        let fields = (0..).map(Field::Element).zip(stored.iter().copied());
        (!stored.is_empty()).then(|| self.new_storage(kind, stored.len(), fields))
    }

    fn object_fields(
        &mut self,
        shape: Managed<Shape>,
        elements: Option<Node>,
    ) -> Vec<(Field, Node)> {
        let (shape, empty) = (
            self.shape_constant(shape.id),
            self.constant(self.vm.empty_values()),
        );
        vec![
            (Field::Shape, shape),
            (Field::Slots, empty),
            (Field::Elements, elements.unwrap_or(empty)),
        ]
    }

    /// An object with one value for each property of `shape`, which holds them all inline.
    pub fn new_object(
        &mut self,
        shape: Managed<Shape>,
        values: &[Node],
        elements: Option<Node>,
    ) -> Node {
        let mut fields = self.object_fields(shape, elements);
        for (index, &value) in values.iter().enumerate() {
            let (key, _, location) = shape.property_at(index);
            fields.push((self.property_field(key, location), value));
        }
        self.allocate(
            CellKind::Object,
            size_of::<Object>() + shape.inline_capacity() * size_of::<Value>(),
            fields,
        )
    }

    pub fn new_array(&mut self, kind: ElementKind, values: &[Node]) -> Node {
        if values.len() > MAX_INLINE_VALUES {
            return self.emit(Op::Generic(Helper::CreateArray), values);
        }
        let stored: Nodes = values
            .iter()
            .map(|&value| self.encode(value, kind))
            .collect();
        let room = |asm: &mut Self| {
            asm.new_storage(ElementKind::Int32, EMPTY_ARRAY_CAPACITY, std::iter::empty())
        };
        let elements = self
            .new_elements(kind, &stored)
            .unwrap_or_else(|| room(self));
        let shape = self.vm.common_shape(CommonShape::Array);
        let mut fields = self.object_fields(shape, Some(elements));
        fields.push((Field::ArrayLength, self.graph.int32(values.len() as i32)));
        self.allocate(CellKind::Array, size_of::<Array>(), fields)
    }

    /// The `this` that a constructor starts with.
    pub fn new_receiver(&mut self, constructor: &FunctionTree, new_target: Node) -> Node {
        if constructor.kind == FunctionKind::DerivedConstructor {
            return self.constant(Value::HOLE);
        }
        let constant = self
            .graph
            .as_constant(new_target)
            .and_then(Value::cast::<Closure>);
        let is_settled =
            |closure: &Gc<Closure>| self.constant_prototype_property(closure.object()).is_some();
        if let Some(shape) = constant
            .filter(is_settled)
            .and_then(|closure| closure.known_instance_shape(self.vm))
        {
            shape.finish_tracking();
            return self.new_object(shape, &[], None);
        }
        self.check_type(new_target, Type::CLOSURE);
        let shape = self.load(Field::InstanceShape, new_target);
        let is_unknown = self.compare_int(shape, Comparison::Equal, ShapeId::NONE.0 as i32);
        let is_known = self.not(is_unknown);
        self.check(is_known, ExitReason::WrongTarget);
        self.emit(Op::Generic(Helper::CreateReceiver), &[shape])
    }

    /// The values of an array or an arguments object that was made here and that only `reader` can
    /// have looked at. The caller must know that `reader` changes nothing in the list, and hands it
    /// to nobody.
    pub fn untouched_elements(&self, list: Node, reader: Node) -> Option<Nodes> {
        let graph = &self.graph;
        let only_looks = |user: Node| match graph[user].op {
            Op::FrameState(_) | Op::Is(_) => true,
            Op::Load(Field::Elements) => graph
                .users(user, Edge::Value)
                .all(|user| matches!(graph[user].op, Op::Load(_) | Op::LoadElement)),
            op => matches!(op, Op::Load(_)) || user == reader,
        };
        let elements = graph.initial_value(list, Field::Elements)?;
        let is_list = graph.initial_value(list, Field::ArrayLength).is_some()
            || self.argument_objects.contains(&list);
        let values: Nodes = (0..)
            .map_while(|index| graph.initial_value(elements, Field::Element(index)))
            .collect();
        let is_plain =
            |&value: &Node| graph[value].op != Op::EncodeDouble && graph[value].ty != Type::HOLE;
        (is_list && values.iter().all(is_plain) && graph.users(list, Edge::Value).all(only_looks))
            .then_some(values)
    }
}

impl Builder<'_, '_> {
    pub(super) fn create_array(&mut self, values: &[Node], seen: Option<ElementKind>) -> Node {
        let kind = seen
            .filter(|_| self.asm.failures() < 3)
            .unwrap_or(ElementKind::Generic);
        self.asm.new_array(kind, values)
    }

    pub(super) fn create_context(&mut self, parent: Node, size: u32) -> Node {
        if size as usize > MAX_INLINE_VALUES {
            let size = self.asm.graph.int32(size as i32);
            return self.generic(Helper::CreateContext, &[parent, size]);
        }
        self.asm.new_storage(
            ElementKind::Generic,
            context::capacity_for(size),
            [(Field::ContextParent, parent)].into_iter(),
        )
    }

    pub(super) fn clone_context(&mut self, context: Node, size: u32) -> Node {
        if size as usize > MAX_INLINE_VALUES {
            return self.generic(Helper::CloneContext, &[context]);
        }
        let fields = std::iter::once(Field::ContextParent).chain((0..size).map(Field::ContextSlot));
        let copies: Vec<_> = fields
            .map(|field| (field, self.asm.load(field, context)))
            .collect();
        self.asm
            .new_storage(ElementKind::Generic, copies.len(), copies.into_iter())
    }

    pub(super) fn create_closure(&mut self, literal: FunctionId, context: Node) -> Node {
        let data = self.invocation.function.inner(self.asm.vm, literal);
        let data_node = self.asm.constant(data);
        if !data.has_many_closures() {
            return self.generic(Helper::CreateClosure, &[data_node, context]);
        }
        let shape = self
            .asm
            .vm
            .common_shape(CommonShape::of_closure(data.tree.flavor));
        let mut fields = self.asm.object_fields(shape, None);
        let flags = self.asm.graph.int32(Closure::initial_flags(&data).into());
        fields.extend([
            (Field::Flags, flags),
            (Field::ClosureData, data_node),
            (Field::ClosureContext, context),
        ]);
        self.asm
            .allocate(CellKind::Closure, size_of::<Closure>(), fields)
    }

    /// A rebuilt frame has no arguments, so no state from before the operations that read them may
    /// be used after.
    fn actual_arguments(&mut self) -> Nodes {
        self.asm.has_written = true;
        match self.invocation.caller {
            Some(_) => self.invocation.arguments.as_slice().into(),
            None => Nodes::from_slice(&[self.asm.parameter(Parameter::AllArguments)]),
        }
    }

    fn fits_inline(&self, values: &[Node]) -> bool {
        self.invocation.caller.is_some() && values.len() <= MAX_INLINE_VALUES
    }

    pub(super) fn create_arguments(&mut self, is_poisoned: bool) -> Node {
        let mut values = self.actual_arguments();
        if !self.fits_inline(&values) {
            values.insert(
                0,
                if is_poisoned {
                    self.asm.constant(Value::HOLE)
                } else {
                    self.get(Reg::CALLEE)
                },
            );
            return self.generic(Helper::CreateArguments, &values);
        }
        let (shape, callee) = if is_poisoned {
            let thrower = self.asm.vm.intrinsic(Intrinsic::ThrowTypeError).into();
            let accessor = Property::accessor(self.asm.vm, thrower, thrower, Attributes::NONE);
            (
                CommonShape::PoisonedArguments,
                self.asm.constant(accessor.value),
            )
        } else {
            (CommonShape::Arguments, self.get(Reg::CALLEE))
        };
        let (shape, iterator) = (
            self.asm.vm.common_shape(shape),
            self.asm.vm.intrinsic(Intrinsic::ArrayValues),
        );
        let properties = [
            self.asm.constant(values.len()),
            callee,
            self.asm.constant(iterator),
        ];
        let elements = self.asm.new_elements(ElementKind::Generic, &values);
        let arguments = self.asm.new_object(shape, &properties, elements);
        self.asm.argument_objects.insert(arguments);
        arguments
    }

    pub(super) fn create_rest(&mut self) -> Node {
        let (mut values, skipped) = (self.actual_arguments(), self.tree.parameter_count);
        if self.fits_inline(&values) {
            return self.asm.new_array(
                ElementKind::Generic,
                values.get(skipped.into()..).unwrap_or_default(),
            );
        }
        values.insert(0, self.asm.graph.int32(skipped.into()));
        self.generic(Helper::CreateRest, &values)
    }
}
