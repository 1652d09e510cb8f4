//! [Iterator.concat](https://tc39.es/ecma262/#sec-iterator.concat)

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, Values};
use tiderace_runtime::ops::{IteratorRecord, close_iterator, require_object};
use tiderace_runtime::string::WellKnown;
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::helper::Sequence;

#[derive(Clone, Copy)]
struct Concat {
    iterables: Gc<Values>,
    /// The `Symbol.iterator` method of each.
    methods: Gc<Values>,
    opened: usize,
    current: Option<IteratorRecord>,
}

trace_fields!(Concat { iterables, methods, current } no_cells { opened });

impl Sequence for Concat {
    fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        loop {
            let value = self
                .current
                .map_or(Ok(None), |current| current.step_value(vm))?;
            if value.is_some() || self.opened == self.iterables.capacity() {
                return Ok(value);
            }
            let (iterable, method) = (
                self.iterables.get(self.opened),
                self.methods.get(self.opened),
            );
            self.current = Some(IteratorRecord::from_method(vm, iterable, method)?);
            self.opened += 1;
        }
    }

    fn close(&self, vm: &mut Vm) -> JsResult<()> {
        self.current
            .map_or(Ok(()), |current| close_iterator(vm, current.iterator))
    }
}

pub(super) fn concat(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (iterables, methods) = (
        Values::from_slice(vm, args.values),
        Values::new(vm, args.values.len()),
    );
    for (index, &iterable) in args.values.iter().enumerate() {
        require_object(vm, iterable, "An argument of Iterator.concat")?;
        let Some(method) = iterable.get_method(vm, WellKnown::Iterator)? else {
            return Err(vm.type_error(format!("{iterable:?} is not iterable")));
        };
        methods.set(vm, index, method);
    }
    Ok(Concat {
        iterables,
        methods,
        opened: 0,
        current: None,
    }
    .into_helper(vm))
}
