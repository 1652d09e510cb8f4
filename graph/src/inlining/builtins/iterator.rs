//! The `next` of the iterators of arrays, maps, sets and strings.
//!
//! A helper takes the step, and returns the bare item. The `{ value, done }` around it is allocated
//! in the graph, so that escape analysis can remove it from a loop.

use tiderace_runtime::iterator::NativeIterator;
use tiderace_runtime::native::Helper;
use tiderace_runtime::realm::CommonShape;

use crate::build::Assembler;
use crate::ir::{ExitReason, Node, Op, Rep, Type};

impl Assembler<'_> {
    pub(super) fn iterator_next(&mut self, kind: NativeIterator, iterator: Node) -> Node {
        // The step is a write, so the guard cannot come after it. A first helper tells whether this
        // is an iterator of that kind, whose step will neither throw nor run JavaScript.
        let is_plain = self.emit(Op::Generic(Helper::StepsPlainly(kind)), &[iterator]);
        self.check_same(is_plain, true.into(), ExitReason::WrongType);

        // The hole stands for the end.
        let item = self.emit(Op::Generic(Helper::StepPlainly(kind)), &[iterator]);
        let undefined = self.undefined();
        let is_done = self.is(item, Type::HOLE);
        let value = self.pure(Op::Select(Rep::Tagged), &[is_done, undefined, item]);
        let done = self.graph.tag(is_done);

        let shape = self.vm.common_shape(CommonShape::IteratorResult);
        self.new_object(shape, &[value, done], None)
    }
}
