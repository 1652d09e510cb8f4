//! The methods of `Iterator.prototype` that make one lazy iterator out of another.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, List, Trace, Values};
use tiderace_runtime::object::Array;
use tiderace_runtime::ops::{IteratorRecord, close_iterator, close_iterator_throwing};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::helper::{Sequence, close_all};
use super::{Callback, flattenable, receiver_with, to_count};

/// What a helper does with the values of its one source.
trait Adapter: Trace + Copy + 'static {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>>;

    fn close(&self, vm: &mut Vm, source: IteratorRecord) -> JsResult<()> {
        close_iterator(vm, source.iterator)
    }
}

impl<A: Adapter> Sequence for (IteratorRecord, A) {
    fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        self.1.step(vm, self.0)
    }

    fn close(&self, vm: &mut Vm) -> JsResult<()> {
        self.1.close(vm, self.0)
    }
}

#[derive(Clone, Copy)]
struct Map(Callback);

trace_fields!(Map { 0 });

impl Adapter for Map {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>> {
        Ok(self.0.step(vm, source)?.map(|(_, mapped)| mapped))
    }
}

pub(super) fn map(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Callback::with_receiver(vm, args).map(|(source, mapper)| (source, Map(mapper)).into_helper(vm))
}

#[derive(Clone, Copy)]
struct Filter(Callback);

trace_fields!(Filter { 0 });

impl Adapter for Filter {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>> {
        self.0.find(vm, source, true)
    }
}

pub(super) fn filter(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Callback::with_receiver(vm, args)
        .map(|(source, predicate)| (source, Filter(predicate)).into_helper(vm))
}

#[derive(Clone, Copy)]
struct FlatMap {
    mapper: Callback,
    inner: Option<IteratorRecord>,
}

trace_fields!(FlatMap { mapper, inner });

impl Adapter for FlatMap {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>> {
        let abandon = |vm: &mut Vm, throw| close_iterator_throwing(vm, source.iterator, throw);
        loop {
            if let Some(inner) = self.inner
                && let Some(value) = inner.step_value(vm).map_err(|throw| abandon(vm, throw))?
            {
                return Ok(Some(value));
            }
            let Some((_, mapped)) = self.mapper.step(vm, source)? else {
                return Ok(None);
            };
            self.inner = Some(flattenable(vm, mapped, false).map_err(|throw| abandon(vm, throw))?);
        }
    }

    fn close(&self, vm: &mut Vm, source: IteratorRecord) -> JsResult<()> {
        close_all(
            vm,
            std::iter::once(source)
                .chain(self.inner)
                .map(|record| record.iterator),
            Ok(()),
        )
    }
}

pub(super) fn flat_map(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Callback::with_receiver(vm, args).map(|(source, mapper)| {
        (
            source,
            FlatMap {
                mapper,
                inner: None,
            },
        )
            .into_helper(vm)
    })
}

fn limit(vm: &mut Vm, args: &Args<'_>) -> JsResult<u64> {
    args.get(0)
        .to_number(vm)
        .and_then(|limit| to_count(vm, limit))
}

/// How many values are still to be taken.
#[derive(Clone, Copy)]
struct Take(u64);

trace_fields!(Take {} no_cells { 0 });

impl Adapter for Take {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>> {
        if self.0 == 0 {
            return self.close(vm, source).map(|()| None);
        }
        self.0 -= 1;
        source.step_value(vm)
    }
}

pub(super) fn take(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(receiver_with(vm, args, |vm| limit(vm, args).map(Take))?.into_helper(vm))
}

/// How many values are still to be skipped.
#[derive(Clone, Copy)]
struct Skip(u64);

trace_fields!(Skip {} no_cells { 0 });

impl Adapter for Skip {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>> {
        for _ in 0..std::mem::take(&mut self.0) {
            if source.step(vm)?.is_none() {
                return Ok(None);
            }
        }
        source.step_value(vm)
    }
}

pub(super) fn drop(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(receiver_with(vm, args, |vm| limit(vm, args).map(Skip))?.into_helper(vm))
}

/// Arrays of consecutive values: the chunks or the windows of the source.
#[derive(Clone, Copy)]
struct Groups {
    size: usize,
    /// Whether each group starts with all but the first value of the one before.
    overlaps: bool,
    /// Whether the group that the end of the source cuts short is yielded.
    allows_partial: bool,
    carried: Option<Gc<Values>>,
    is_exhausted: bool,
}

trace_fields!(Groups { carried } no_cells { size, overlaps, allows_partial, is_exhausted });

impl Groups {
    fn chunks(vm: &mut Vm, size: Value) -> JsResult<Groups> {
        let Some(count) = size.as_number().filter(|size| size.fract() == 0.0) else {
            return Err(vm.type_error(format!("The size must be an integer, not {size:?}")));
        };
        if !(1.0..=u32::MAX.into()).contains(&count) {
            return Err(vm.range_error(format!(
                "The size must be from 1 to 2 ** 32 - 1, not {size:?}"
            )));
        }
        Ok(Groups {
            size: count as usize,
            overlaps: false,
            allows_partial: true,
            carried: None,
            is_exhausted: false,
        })
    }
}

impl Adapter for Groups {
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<Value>> {
        let mut group = List::new();
        self.carried
            .iter()
            .flat_map(|carried| carried.cells())
            .for_each(|cell| group.push(vm, cell.get()));
        let carried_count = group.len();
        while !self.is_exhausted && group.len() < self.size {
            match source.step_value(vm)? {
                Some(value) => group.push(vm, value),
                None => self.is_exhausted = true,
            }
        }
        if group.len() == carried_count || (self.is_exhausted && !self.allows_partial) {
            return Ok(None);
        }
        self.carried = self.overlaps.then(|| Values::from_slice(vm, &group[1..]));
        Ok(Some(Array::from_values(vm, &group).into()))
    }

    fn close(&self, vm: &mut Vm, source: IteratorRecord) -> JsResult<()> {
        if self.is_exhausted {
            Ok(())
        } else {
            close_iterator(vm, source.iterator)
        }
    }
}

pub(super) fn chunks(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(receiver_with(vm, args, |vm| Groups::chunks(vm, args.get(0)))?.into_helper(vm))
}

pub(super) fn windows(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let validate = |vm: &mut Vm| {
        let chunks = Groups::chunks(vm, args.get(0))?;
        let allows_partial = super::choose(
            vm,
            args.get(1),
            [("only-full", false), ("allow-partial", true)],
        )?;
        Ok(Groups {
            overlaps: true,
            allows_partial,
            ..chunks
        })
    };
    Ok(receiver_with(vm, args, validate)?.into_helper(vm))
}
