//! Typed arrays and data views, while no buffer has been detached.

use tiderace_runtime::Value;
use tiderace_runtime::heap::CellKind;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::DataView;
use tiderace_runtime::object::ElementType;

use crate::build::Assembler;
use crate::ir::*;

impl Assembler<'_> {
    pub(super) fn typed_array_length(&mut self, array: Node) -> Node {
        self.check_type(array, Type::OBJECT);
        let kind = self.load(Field::CellKind, array);
        let is_typed = self.compare_int(kind, Comparison::Equal, CellKind::TypedArray as i32);
        self.check(is_typed, ExitReason::WrongType);
        let length = self.load(Field::TypedLength, array);
        self.emit(Op::CheckedTypedLength, &[length])
    }

    pub(super) fn read_view(
        &mut self,
        element: ElementType,
        view: Node,
        arguments: &[Node],
    ) -> Node {
        let [data, offset] = self.place_in_view(element, view, arguments[0]);
        let is_little_endian = self.is_little_endian(arguments.get(1));
        let loaded = self.emit(Op::LoadBytes(element), &[data, offset, is_little_endian]);
        self.number_of_element(element, loaded)
    }

    pub(super) fn write_view(
        &mut self,
        element: ElementType,
        view: Node,
        arguments: &[Node],
    ) -> Node {
        let [data, offset] = self.place_in_view(element, view, arguments[0]);
        let (number, is_little_endian) = (
            self.element_of_number(element, arguments[1]),
            self.is_little_endian(arguments.get(2)),
        );
        self.emit(
            Op::StoreBytes(element),
            &[data, offset, is_little_endian, number],
        );
        self.constant(Value::UNDEFINED)
    }

    fn place_in_view(&mut self, element: ElementType, view: Node, offset: Node) -> [Node; 2] {
        let window = match self
            .graph
            .as_constant(view)
            .and_then(Value::as_instance::<DataView>)
        {
            Some(view) => self.constant(view.data().window),
            None => {
                let shape = DataView::original_shape(self.vm);
                self.check_shape(view, &[shape]);
                self.emit(Op::Generic(Helper::ViewWindow), &[view])
            }
        };
        let first = self.emit(Op::CheckedToInt32, &[offset]);
        let last = self.int_op(IntOp::Add, first, element.size() as i32 - 1);
        self.check_not_negative(first, ExitReason::OutOfBounds);
        [self.typed_data(window, last), first]
    }

    fn is_little_endian(&mut self, argument: Option<&Node>) -> Node {
        match argument {
            Some(&argument) => self.pure(Op::Truthy, &[argument]),
            None => self.graph.boolean(false),
        }
    }
}
