//! New objects, arrays, contexts and closures.
//!
//! Each cell is one `Allocate` node that lists the first value of every field. So a load from it
//! can be folded, escape analysis can take it apart, and no half-made cell is ever seen.
//!
//! ```text
//! function f(a) { return { x: a }; }
//!
//! n11 = Allocate[CellKind, Shape, Slots, Elements, .x at 0](7i, {x}, <internal>, <internal>, n5)
//! ```
//!
//! A field that is not listed is zero. The cells must come out as the runtime's constructors make
//! them. What is too large for a store for each value is left to a helper.

use tiderace_frontend::tree::{FunctionId, FunctionKind, FunctionTree};
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::{CellKind, ElementKind, Managed, Values};
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{Array, Object, Shape, ShapeId};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::tuning::building::{EMPTY_ARRAY_CAPACITY, MAX_INLINE_VALUES};
use tiderace_runtime::tuning::speculation::MAX_ARRAY_LITERAL_FAILURES;
use tiderace_runtime::{Value, context};

use super::{Assembler, Builder};
use crate::ir::{Comparison, ExitReason, Field, Layout, Node, Nodes, Op, Type};

/// Fields of a new cell, each with its first value.
type Fields = Vec<(Field, Node)>;

impl Builder<'_, '_> {
    /// An array literal. Its elements get the kind that they have had so far, behind guards.
    pub(super) fn create_array(&mut self, values: &[Node], seen: Option<ElementKind>) -> Node {
        let kind = match seen {
            Some(kind) if self.asm.failures() < MAX_ARRAY_LITERAL_FAILURES => kind,
            _ => ElementKind::Generic,
        };
        self.asm.new_array(kind, values)
    }

    pub(super) fn create_context(&mut self, parent: Node, size: u32) -> Node {
        if size as usize > MAX_INLINE_VALUES {
            let size = self.asm.graph.int32(size as i32);
            return self.generic(Helper::CreateContext, &[parent, size]);
        }
        self.asm
            .new_context(size, vec![(Field::ContextParent, parent)])
    }

    pub(super) fn clone_context(&mut self, context: Node, size: u32) -> Node {
        if size as usize > MAX_INLINE_VALUES {
            return self.generic(Helper::CloneContext, &[context]);
        }
        let parent = self.asm.load(Field::ContextParent, context);
        let mut fields = vec![(Field::ContextParent, parent)];
        for slot in (0..size).map(Field::ContextSlot) {
            fields.push((slot, self.asm.load(slot, context)));
        }
        self.asm.new_context(size, fields)
    }

    pub(super) fn create_closure(&mut self, literal: FunctionId, context: Node) -> Node {
        let function = self.invocation.function.inner(self.asm.vm, literal);
        let function_node = self.asm.constant(function);
        // Code may assume that a function has only one closure. The helper counts them, and fires
        // that watch at the second.
        if !function.has_many_closures() {
            return self.generic(Helper::CreateClosure, &[function_node, context]);
        }

        let shape = CommonShape::of_closure(function.tree.flavor);
        let shape = self.asm.vm.common_shape(shape);
        let mut fields = self.asm.object_fields(shape, None);
        let flags = Closure::initial_flags(&function);
        fields.extend([
            (Field::Flags, self.asm.graph.int32(flags.into())),
            (Field::ClosureData, function_node),
            (Field::ClosureContext, context),
        ]);
        self.asm
            .allocate(CellKind::Closure, size_of::<Closure>(), fields)
    }
}

impl Assembler<'_> {
    /// An object with one value for each property of `shape`, which must hold them all inline.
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
        let size = size_of::<Object>() + shape.inline_capacity() * size_of::<Value>();
        self.allocate(CellKind::Object, size, fields)
    }

    /// An array of `values`, after guards that elements of this kind can hold them.
    pub fn new_array(&mut self, kind: ElementKind, values: &[Node]) -> Node {
        if values.len() > MAX_INLINE_VALUES {
            return self.emit(Op::Generic(Helper::CreateArray), values);
        }

        let elements = if values.is_empty() {
            self.new_storage(ElementKind::Int32, EMPTY_ARRAY_CAPACITY, Fields::new())
        } else {
            let encoded: Nodes = values
                .iter()
                .map(|&value| self.encode_element(value, kind))
                .collect();
            self.new_elements(kind, &encoded)
        };

        let shape = self.vm.common_shape(CommonShape::Array);
        let mut fields = self.object_fields(shape, Some(elements));
        fields.push((Field::ArrayLength, self.graph.int32(values.len() as i32)));
        self.allocate(CellKind::Array, size_of::<Array>(), fields)
    }

    /// The `this` that a constructor starts with. A derived one has the hole until `super()`.
    pub fn new_receiver(&mut self, constructor: &FunctionTree, new_target: Node) -> Node {
        if constructor.kind == FunctionKind::DerivedConstructor {
            return self.constant(Value::HOLE);
        }
        if let Some(shape) = self.assume_instance_shape(new_target) {
            // The code has the size of the object in it, so the shape may not shrink after this.
            shape.finish_tracking();
            return self.new_object(shape, &[], None);
        }

        // A closure caches the shape of its instances, once the interpreter has made one.
        self.check_type(new_target, Type::CLOSURE);
        let shape = self.load(Field::InstanceShape, new_target);
        let is_unknown = self.compare_int(shape, Comparison::Equal, ShapeId::NONE.0 as i32);
        self.check_not(is_unknown, ExitReason::WrongTarget);
        self.emit(Op::Generic(Helper::CreateReceiver), &[shape])
    }

    /// The shape of the instances of a constant closure. It holds while `prototype` is unchanged.
    fn assume_instance_shape(&mut self, new_target: Node) -> Option<Managed<Shape>> {
        let closure = self.graph.as_constant(new_target)?.cast::<Closure>()?;
        self.assume_prototype_property(closure.object())?;
        closure.known_instance_shape(self.vm)
    }

    /// The fields that every object begins with.
    fn object_fields(&mut self, shape: Managed<Shape>, elements: Option<Node>) -> Fields {
        let shape = self.shape_constant(shape.id);
        let empty = self.constant(self.vm.empty_values());
        vec![
            (Field::Shape, shape),
            (Field::Slots, empty),
            (Field::Elements, elements.unwrap_or(empty)),
        ]
    }

    /// Storage for exactly these elements, which are already encoded for `kind`.
    pub(super) fn new_elements(&mut self, kind: ElementKind, encoded: &[Node]) -> Node {
        let fields = (0..).map(Field::Element).zip(encoded.iter().copied());
        self.new_storage(kind, encoded.len(), fields.collect())
    }

    /// A context with `size` variables. Those that `fields` does not list start as the hole.
    fn new_context(&mut self, size: u32, fields: Fields) -> Node {
        self.new_storage(ElementKind::Generic, context::capacity_for(size), fields)
    }

    /// A `Values` cell, which holds the elements of an object or the variables of a context.
    fn new_storage(&mut self, kind: ElementKind, capacity: usize, contents: Fields) -> Node {
        let mut fields = vec![
            (Field::Capacity, self.graph.int32(capacity as i32)),
            (Field::ElementKind, self.graph.int32(kind as i32)),
        ];
        fields.extend(contents);
        let size = size_of::<Values>() + capacity * size_of::<Value>();
        self.allocate(CellKind::Values, size, fields)
    }

    fn allocate(&mut self, kind: CellKind, size: usize, mut fields: Fields) -> Node {
        fields.insert(0, (Field::CellKind, self.graph.int32(kind as i32)));
        let (fields, values): (Vec<Field>, Vec<Node>) = fields.into_iter().unzip();
        let layout = self.graph.tables.add(Layout {
            size,
            ty: Type::of_cell(kind),
            fields,
        });
        self.emit(Op::Allocate(layout), &values)
    }
}
