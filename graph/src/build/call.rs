//! `JSCall` and `JSConstruct`, each with its frequency, and calls of runtime functions.

use tiderace_frontend::tree::{CallSlot, RuntimeFunction};
use tiderace_runtime::Value;
use tiderace_runtime::native::Helper;

use super::Builder;
use crate::CallFrequency;
use crate::inlining::SiteKind;
use crate::ir::*;

/// `Op::JSCall` or `Op::JSConstruct`.
type Operator = fn(CallParameters) -> Op;

impl Builder<'_, '_> {
    /// `fixed` is the target, and the receiver or `new.target`.
    pub(super) fn call(
        &mut self,
        operator: Operator,
        slot: CallSlot,
        fixed: [Node; 2],
        arguments: &[Node],
    ) -> Node {
        self.call_at_slot(
            operator,
            slot,
            CallForm::Plain,
            &[&fixed, arguments].concat(),
        )
    }

    pub(super) fn call_spread(
        &mut self,
        operator: Operator,
        slot: CallSlot,
        fixed: [Node; 2],
        list: Node,
    ) -> Node {
        self.call_at_slot(
            operator,
            slot,
            CallForm::Spread,
            &[fixed[0], fixed[1], list],
        )
    }

    fn call_at_slot(
        &mut self,
        operator: Operator,
        slot: CallSlot,
        form: CallForm,
        values: &[Node],
    ) -> Node {
        let counts = self.invocation.profile.counts;
        let (calls, invocations) = (
            counts.calls[slot.index()].count(),
            counts.invocation_count.get(),
        );
        let frequency = self.invocation.frequency.at_site(calls, invocations);
        let kind =
            SiteKind::of(self.tree.node(self.operation)).map_or(SiteKind::Call, |(kind, _)| kind);
        let site = self.site(kind, Some(slot));
        self.emit_site(
            operator(CallParameters {
                arity: values.len() as u16,
                form,
                frequency,
                site,
            }),
            values,
        )
    }

    /// An accessor has no slot, so its frequency is unknown.
    pub(super) fn call_accessor(
        &mut self,
        kind: SiteKind,
        accessor: Value,
        operands: &[Node],
    ) -> Node {
        let values = [&[self.asm.constant(accessor)], operands].concat();
        let (arity, site) = (values.len() as u16, self.site(kind, None));
        let call = CallParameters {
            arity,
            form: CallForm::Plain,
            frequency: CallFrequency::UNKNOWN,
            site,
        };
        self.emit_site(Op::JSCall(call), &values)
    }

    fn site(&mut self, kind: SiteKind, slot: Option<CallSlot>) -> SiteId {
        self.asm.graph.tables.add(Site {
            place: self.place(),
            kind,
            slot,
            is_forwarded: false,
        })
    }

    fn emit_site(&mut self, op: Op, values: &[Node]) -> Node {
        let call = self.emit_call(op, values);
        *self.asm.new_calls.push_mut(call)
    }

    /// The conversions with which the built-ins written in JavaScript begin seldom have anything to
    /// do.
    pub(super) fn call_runtime(&mut self, function: RuntimeFunction, arguments: &[Node]) -> Node {
        match (function, arguments) {
            (RuntimeFunction::ToObject, &[value]) if self.asm.failures() == 0 => {
                self.asm.check_type(value, Type::OBJECT);
                value
            }
            (RuntimeFunction::ToLength, &[value]) if self.asm.failures() == 0 => {
                let length = self.asm.emit(Op::CheckedToInt32, &[value]);
                self.asm.check_not_negative(length, ExitReason::Overflow);
                length
            }
            _ => self.generic(Helper::Runtime(function), arguments),
        }
    }
}
