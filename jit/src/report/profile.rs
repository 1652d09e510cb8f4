//! The counts that the interpreter has gathered for one function.

use serde::Serialize;
use tiderace_graph::{CallFrequency, inlining};
use tiderace_runtime::Vm;
use tiderace_runtime::feedback::{CallSlot, CallTarget};

use super::SiteKind;
use crate::error::peek;
use crate::{Context, Function, Position, Result};

/// A function's call sites and their counts, from [`Function::profile`]. Only the interpreter
/// counts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// The function's name.
    pub function: String,
    /// Where it starts.
    #[serde(flatten)]
    pub position: Position,
    /// How often it ran. A function that gathers no feedback at all has no count.
    pub invocation_count: Option<u32>,
    /// Each call and `new`, in the order in which they run.
    pub sites: Vec<SiteProfile>,
}

/// One call or `new` in a [`Profile`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SiteProfile {
    /// A call or a `new`.
    pub kind: SiteKind,
    /// That of the callee's name, or else of the opening parenthesis.
    #[serde(flatten)]
    pub position: Position,
    /// How often it ran.
    pub call_count: u32,
    /// How often it ran for each run of the function.
    pub frequency: f32,
    /// What it called.
    pub targets: Vec<TargetProfile>,
    /// Whether it called more functions than `targets` lists.
    pub megamorphic: bool,
}

/// One function that a site called.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetProfile {
    /// Its name.
    pub callee: String,
    /// How often the site called it.
    pub call_count: u32,
}

impl Function {
    /// The counts that the function has gathered so far, which all closures of its literal share.
    ///
    /// ```
    /// # use tiderace::{Engine, Function};
    /// let mut engine = Engine::new();
    /// let thrice: Function = engine.eval("function leaf() {}; () => { for (let i = 0; i < 3; i++) leaf() }")?;
    /// thrice.call::<()>(&mut engine, ())?;
    /// thrice.call::<()>(&mut engine, ())?;
    /// let site = &thrice.profile(&mut engine)?.sites[0];
    /// assert_eq!((site.call_count, site.frequency, &*site.targets[0].callee), (6, 3.0, "leaf"));
    /// # Ok::<(), tiderace::Error>(())
    /// ```
    pub fn profile(&self, cx: &mut Context) -> Result<Profile> {
        let data = self.closure(cx)?.data;
        cx.enter(|vm| {
            data.link(vm);
            let (tree, vector) = (&data.tree, data.linked().feedback.get());
            let invocations = vector.invocation_count.get();
            let sites = tree.iter().filter_map(|(operation, node)| {
                let (kind, slot) = inlining::SiteKind::of(node)?;
                let position = Position::of_operation(tree, operation);
                Some(SiteProfile::new(
                    vm,
                    SiteKind::new(kind),
                    position,
                    &vector.calls[slot.index()],
                    invocations,
                ))
            });
            Ok(Profile {
                function: tree.display_name.clone(),
                position: Position::of_function(tree),
                invocation_count: (tree.slots != Default::default()).then_some(invocations),
                sites: sites.collect(),
            })
        })
    }
}

impl SiteProfile {
    fn new(
        vm: &mut Vm,
        kind: SiteKind,
        position: Position,
        slot: &CallSlot,
        invocations: u32,
    ) -> SiteProfile {
        SiteProfile {
            kind,
            position,
            call_count: slot.count(),
            frequency: CallFrequency::ONCE
                .at_site(slot.count(), invocations)
                .value()
                .unwrap_or_default(),
            targets: slot
                .targets()
                .map(|target| TargetProfile::new(vm, target))
                .collect(),
            megamorphic: slot.is_megamorphic(),
        }
    }
}

impl TargetProfile {
    fn new(vm: &mut Vm, target: CallTarget) -> TargetProfile {
        let own_name = |vm, native| Some(peek(vm, native, "name")?.as_string()?.to_string());
        let literal_name = target
            .callee
            .function()
            .map(|function| function.tree.display_name.clone());
        let name = literal_name.or_else(|| own_name(vm, target.callee.as_value()?));
        let callee = name
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "<anonymous>".to_owned());
        TargetProfile {
            callee,
            call_count: target.count,
        }
    }
}
