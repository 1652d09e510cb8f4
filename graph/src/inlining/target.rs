//! What a call node may call: from the graph where it tells, and otherwise from feedback.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::{CallSlot, CallTarget};
use tiderace_runtime::function::{Closure, FunctionData, display_name};
use tiderace_runtime::heap::Managed;
use tiderace_runtime::native::Helper;

use crate::build::Assembler;
use crate::ir::*;

const MAX_TARGETS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callee {
    Exactly(Value),
    AnyClosureOf(Managed<FunctionData>),
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub callee: Callee,
    pub count: Option<u32>,
}

pub(super) struct Targets {
    /// In the order in which they were first seen.
    pub list: Vec<Target>,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    /// The graph shows that nothing else is called.
    Certain,
    /// Nothing else has been called so far.
    AllSeen,
    /// This many calls went to others.
    Partial(u32),
}

impl Callee {
    pub fn function(self) -> Option<Managed<FunctionData>> {
        match self {
            Callee::Exactly(value) => value.cast::<Closure>().map(|closure| closure.data),
            Callee::AnyClosureOf(function) => Some(function),
        }
    }

    pub fn name(self) -> Option<String> {
        match self {
            Callee::Exactly(value) => display_name(value).or_else(|| value.is_callable().then(|| "<anonymous>".into())),
            Callee::AnyClosureOf(function) => Some(function.tree.display_name.clone()),
        }
    }
}

impl From<CallTarget> for Target {
    fn from(seen: CallTarget) -> Target {
        Target {
            callee: seen.literal.map_or(Callee::Exactly(seen.callee), Callee::AnyClosureOf),
            count: Some(seen.count),
        }
    }
}

impl Assembler<'_> {
    /// `slot` gives the counts. With `is_forwarded`, its targets are those of another call.
    pub(super) fn targets(&self, target: Node, slot: Option<&CallSlot>, is_forwarded: bool) -> Targets {
        let count = slot.map(CallSlot::count);
        if let Some(callee) = self.evident_callee(target) {
            return Targets { list: vec![Target { callee, count }], coverage: Coverage::Certain };
        }
        let total = count.unwrap_or(0);
        let seen = slot.filter(|_| !is_forwarded);
        if let Some(slot) = seen.filter(|slot| !slot.is_megamorphic()) {
            return Targets { list: slot.targets().map(Target::from).collect(), coverage: Coverage::AllSeen };
        }
        if let Some(callees) = self.merged_callees(target) {
            let count = count.map(|count| count.div_ceil(callees.len() as u32));
            let list = callees.into_iter().map(|callee| Target { callee, count }).collect();
            return Targets { list, coverage: Coverage::Certain };
        }
        let dominant = seen.and_then(|slot| slot.targets().find(|target| target.count > total / 2));
        let others = total - dominant.map_or(0, |target| target.count);
        Targets { list: dominant.into_iter().map(Target::from).collect(), coverage: Coverage::Partial(others) }
    }

    fn evident_callee(&self, target: Node) -> Option<Callee> {
        let graph = &self.graph;
        let literal = match graph[target].op {
            Op::Constant(value, _) => return Some(Callee::Exactly(value)),
            Op::Generic(Helper::CreateClosure) => graph[target].operand(),
            _ => graph.initial_value(target, Field::ClosureData)?,
        };
        graph.as_constant(literal)?.cast().map(Callee::AnyClosureOf)
    }

    /// The methods that a load by the receiver's shape has found.
    fn merged_callees(&self, target: Node) -> Option<Vec<Callee>> {
        let (phi, mut callees) = (&self.graph[target], Vec::new());
        for &value in Some(phi.values()).filter(|_| phi.op == Op::Phi(Rep::Tagged))? {
            let callee = self.evident_callee(value)?;
            callees.extend((!callees.contains(&callee)).then_some(callee));
        }
        (callees.len() <= MAX_TARGETS).then_some(callees)
    }

    pub(super) fn is_callee(&mut self, target: Node, callee: Callee) -> Node {
        let (test, expected) = match callee {
            Callee::Exactly(value) => (Op::SameBits, self.constant(value)),
            Callee::AnyClosureOf(function) => (Op::IsClosureOf, self.constant(function)),
        };
        self.pure(test, &[target, expected])
    }
}
