//! The parameters of `JSCall` and `JSConstruct`, and a view that names their inputs.

use super::{Graph, Node, SiteId};
use crate::CallFrequency;

/// What a `JSCall` or a `JSConstruct` carries beside its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallParameters {
    /// The arguments, the target, and the receiver or `new.target`.
    pub arity: u16,
    pub form: CallForm,
    pub frequency: CallFrequency,
    /// Names the operation and its feedback slot.
    pub site: SiteId,
}

const _: () = assert!(size_of::<CallParameters>() == 12);

/// What is known of a call's receiver and arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallForm {
    Plain,
    /// The one argument is an array of the real ones.
    Spread,
    /// The target of a `JSConstruct` is a closure, and its receiver follows the arguments.
    WithReceiver,
    /// The target of a `JSCall` is the closure of a coroutine, which is its one argument. The
    /// closure gets that as `new.target`, and no arguments.
    Resume,
}

/// The values of a call: the target, the receiver or `new.target`, and the arguments.
#[derive(Clone, Copy)]
pub struct CallView<'a> {
    pub parameters: CallParameters,
    values: &'a [Node],
}

impl<'a> CallView<'a> {
    pub fn target(self) -> Node {
        self.values[0]
    }

    /// The `this` of a `JSCall`.
    pub fn receiver(self) -> Node {
        self.values[1]
    }

    /// The `new.target` of a `JSConstruct`, which stands where a call has its receiver.
    pub fn new_target(self) -> Node {
        self.values[1]
    }

    /// For [`CallForm::Spread`], this is the one array that holds them.
    pub fn arguments(self) -> &'a [Node] {
        let trailing = usize::from(self.parameters.form == CallForm::WithReceiver);
        &self.values[2..self.values.len() - trailing]
    }

    /// The object that a `JSConstruct` of the form [`CallForm::WithReceiver`] has already made.
    pub fn created_receiver(self) -> Option<Node> {
        match self.parameters.form {
            CallForm::WithReceiver => self.values.last().copied(),
            CallForm::Plain | CallForm::Spread | CallForm::Resume => None,
        }
    }
}

impl Graph {
    /// `node` must be a `JSCall` or a `JSConstruct`.
    pub fn call(&self, node: Node) -> CallView<'_> {
        let data = &self[node];
        CallView {
            parameters: data.op.call_parameters().expect("the node is a call"),
            values: data.values(),
        }
    }
}
