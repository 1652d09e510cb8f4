//! What the preparser has found out about a source.

use std::ops::Range;
use std::sync::Arc;

use oxc_span::Span;

use super::spellings::NameId;
use crate::source::Source;
use crate::syntax::Callable;
use crate::tree::footprint::{block, of_slice};

/// The bodies of the functions in a source that has no early errors.
#[derive(Debug)]
pub struct Outline {
    pub is_module: bool,
    pub allows_natives: bool,
    /// How deep statements and expressions are nested outside the deferred bodies.
    pub depth: u16,
    /// The most times that oxc may read one token, as it tries parentheses for parameters.
    pub reads: u16,
    /// In the order of their opening braces.
    pub(super) bodies: Box<[Body]>,
    pub(super) free_names: Box<[FreeName]>,
    /// Where each name that is not well known is spelled.
    pub(super) spellings: Box<[Span]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodyId(u32);

/// The statements of a function, with their braces.
#[derive(Debug, Default)]
pub struct Body {
    pub span: Span,
    /// Where the function's parameters are, with their parentheses if they have any.
    pub parameters: Span,
    pub is_strict: bool,
    /// How deep the function nests, without the deferred bodies inside it.
    pub depth: u16,
    /// Whether it may be left out. Otherwise it is lowered with the code around it.
    pub(super) is_deferred: bool,
    /// The first body that is not inside this one.
    pub(super) next: u32,
    /// Those of the whole function, with its parameters and the functions inside it.
    pub(super) free_names: Range<u32>,
}

/// A name that a function uses and does not declare.
#[derive(Clone, Copy, Debug)]
pub(super) struct FreeName(u32);

impl FreeName {
    pub fn new(name: NameId, is_written: bool) -> FreeName {
        FreeName(name.0 << 1 | u32::from(is_written))
    }
}

/// The source that some syntax comes from, with its outline if bodies have been left out.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub source: &'a Arc<Source>,
    pub outline: Option<&'a Arc<Outline>>,
}

impl<'a> Origin<'a> {
    /// The body of `callable`, if it has been left out.
    pub fn deferred_body(self, callable: Callable) -> Option<(&'a Outline, BodyId)> {
        let outline = self.outline?;
        Some((outline, outline.deferred_at(callable.body_start?)?))
    }
}

impl Outline {
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id.0 as usize]
    }

    /// The deferred body that opens at `start`.
    fn deferred_at(&self, start: u32) -> Option<BodyId> {
        let index = self.first_from(start);
        let body = self.bodies.get(index)?;
        (body.span.start == start && body.is_deferred).then_some(BodyId(index as u32))
    }

    /// The spans of the outermost deferred bodies that open in `range`, in order.
    pub fn deferred_in(&self, range: Range<u32>) -> impl Iterator<Item = Span> {
        let mut index = self.first_from(range.start);
        std::iter::from_fn(move || {
            loop {
                let body = self.bodies.get(index)?;
                if body.span.start >= range.end {
                    return None;
                }
                if body.is_deferred {
                    index = body.next as usize;
                    return Some(body.span);
                }
                index += 1;
            }
        })
    }

    /// Each free name of a function, and whether it is assigned. `text` is that of the source.
    pub fn free_names<'t>(
        &self,
        id: BodyId,
        text: &'t str,
    ) -> impl Iterator<Item = (&'t str, bool)> {
        let Range { start, end } = self.body(id).free_names;
        let names = &self.free_names[start as usize..end as usize];
        names.iter().map(move |&FreeName(bits)| {
            let name = NameId(bits >> 1).text(&self.spellings, text);
            (name, bits & 1 != 0)
        })
    }

    pub fn bytes(&self) -> usize {
        block(size_of::<Outline>())
            + of_slice(&self.bodies)
            + of_slice(&self.free_names)
            + of_slice(&self.spellings)
    }

    fn first_from(&self, position: u32) -> usize {
        self.bodies
            .partition_point(|body| body.span.start < position)
    }
}
