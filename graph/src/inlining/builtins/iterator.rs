//! The `next` of native iterators. Its result is made in the graph, where a loop then does without
//! it.

use tiderace_runtime::Value;
use tiderace_runtime::iterator::NativeIterator;
use tiderace_runtime::native::Helper;
use tiderace_runtime::realm::CommonShape;

use crate::build::Assembler;
use crate::ir::*;

impl Assembler<'_> {
    pub(super) fn next_of(&mut self, kind: NativeIterator, iterator: Node) -> Node {
        let is_plain = self.emit(Op::Generic(Helper::StepsPlainly(kind)), &[iterator]);
        self.check_same(is_plain, true.into(), ExitReason::WrongType);
        let (item, undefined) = (
            self.emit(Op::Generic(Helper::StepPlainly(kind)), &[iterator]),
            self.constant(Value::UNDEFINED),
        );
        let is_done = self.is(item, Type::HOLE);
        let fields = [
            self.pure(Op::Select(Rep::Tagged), &[is_done, undefined, item]),
            self.graph.tag(is_done),
        ];
        let shape = self.vm.common_shape(CommonShape::IteratorResult);
        self.new_object(shape, &fields, None)
    }
}
