//! [Iterator.zip and Iterator.zipKeyed](https://tc39.es/proposal-joint-iteration/)

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, GcCell, List, Managed};
use tiderace_runtime::object::{Array, Object, PropertyKey, is_enumerable};
use tiderace_runtime::ops::{IteratorRecord, close_iterator, require_object};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::helper::{Sequence, close_all};
use super::{choose, flattenable};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

struct Input {
    /// `None` once it has ended or thrown.
    source: GcCell<Option<IteratorRecord>>,
    /// Where `zipKeyed` puts its values.
    key: Option<PropertyKey>,
    padding: GcCell<Value>,
}

trace_fields!(Input {
    source,
    key,
    padding
});

#[derive(Default)]
struct Inputs(List<Managed<Input>>);

trace_fields!(Inputs { 0 });

impl Inputs {
    fn open(&mut self, vm: &mut Vm, iterable: Value, key: Option<PropertyKey>) -> JsResult<()> {
        let source = GcCell::new(Some(flattenable(vm, iterable, false)?));
        let input = vm.manage(Input {
            source,
            key,
            padding: GcCell::default(),
        });
        self.0.push(vm, input);
        Ok(())
    }

    fn pad(
        &self,
        vm: &mut Vm,
        mut padding: impl FnMut(&mut Vm, &Input) -> JsResult<Value>,
    ) -> JsResult<()> {
        self.0.iter().try_for_each(|&input| {
            let value = padding(vm, &input)?;
            input.padding.set(vm, input, value);
            Ok(())
        })
    }

    fn close(&self, vm: &mut Vm, outcome: JsResult<()>) -> JsResult<()> {
        close_all(
            vm,
            self.0
                .iter()
                .filter_map(|input| Some(input.source.get()?.iterator)),
            outcome,
        )
    }

    /// The next value of each input, unless the zip has ended.
    fn next_row(&self, vm: &mut Vm, mode: Mode) -> JsResult<Option<List>> {
        let (mut row, mut has_value) = (List::new(), false);
        for (index, input) in self.0.iter().enumerate() {
            let source = input.source.take();
            let value = source.map_or(Ok(None), |source| source.step_value(vm))?;
            input.source.set(vm, *input, value.and(source));
            match (value, mode) {
                (Some(_), _) => has_value = true,
                (None, Mode::Longest) => {}
                (None, Mode::Shortest) => return Ok(None),
                (None, Mode::Strict) if index == 0 && self.all_end(vm)? => return Ok(None),
                (None, Mode::Strict) => {
                    return Err(vm.type_error("The zipped iterators differ in length"));
                }
            }
            row.push(vm, value.unwrap_or(input.padding.get()));
        }
        Ok(has_value.then_some(row))
    }

    /// Steps each open input, up to the first that has a value.
    fn all_end(&self, vm: &mut Vm) -> JsResult<bool> {
        for input in self.0.iter() {
            if let Some(source) = input.source.take()
                && source.step(vm)?.is_some()
            {
                input.source.set(vm, *input, Some(source));
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[derive(Clone, Copy)]
struct Zip {
    inputs: Managed<Inputs>,
    mode: Mode,
    is_keyed: bool,
}

trace_fields!(Zip { inputs } no_cells { mode, is_keyed });

impl Zip {
    /// `open` is given the iterables and the padding. If it throws, what it has opened is closed.
    fn create(
        vm: &mut Vm,
        args: &Args<'_>,
        is_keyed: bool,
        open: impl FnOnce(&mut Vm, &mut Inputs, Gc<Object>, Option<Gc<Object>>) -> JsResult<()>,
    ) -> JsResult<Value> {
        let iterables = require_object(vm, args.get(0), "The collection of iterables")?;
        let options = optional_object(vm, args.get(1), "The options")?;
        let option = |vm: &mut Vm, key: &str| {
            options.map_or(Ok(Value::UNDEFINED), |options| options.get(vm, key))
        };
        let mode = option(vm, "mode")?;
        let mode = choose(
            vm,
            mode,
            [
                ("shortest", Mode::Shortest),
                ("longest", Mode::Longest),
                ("strict", Mode::Strict),
            ],
        )?;
        let padding = if mode == Mode::Longest {
            option(vm, "padding")?
        } else {
            Value::UNDEFINED
        };
        let (padding, mut inputs) = (
            optional_object(vm, padding, "The padding")?,
            Inputs::default(),
        );
        open(vm, &mut inputs, iterables, padding).or_else(|throw| inputs.close(vm, Err(throw)))?;
        Ok(Zip {
            inputs: vm.manage(inputs),
            mode,
            is_keyed,
        }
        .into_helper(vm))
    }
}

impl Sequence for Zip {
    fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let row = match self.inputs.next_row(vm, self.mode) {
            Ok(Some(row)) => row,
            ending => return self.inputs.close(vm, ending.map(drop)).map(|()| None),
        };
        if !self.is_keyed {
            return Ok(Some(Array::from_values(vm, &row).into()));
        }
        let record = Object::with_prototype(vm, None);
        for (key, &value) in self
            .inputs
            .0
            .iter()
            .filter_map(|input| input.key)
            .zip(row.iter())
        {
            record.create_data_property(vm, key, value)?;
        }
        Ok(Some(record.into()))
    }

    fn close(&self, vm: &mut Vm) -> JsResult<()> {
        self.inputs.close(vm, Ok(()))
    }
}

fn optional_object(vm: &mut Vm, value: Value, role: &str) -> JsResult<Option<Gc<Object>>> {
    (!value.is_undefined())
        .then(|| require_object(vm, value, role))
        .transpose()
}

pub(super) fn zip(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    // The iterator of the iterables is closed after the iterators that it gave.
    let mut interrupted = None;
    let helper = Zip::create(vm, args, false, |vm, inputs, iterables, padding| {
        let iterables = IteratorRecord::of(vm, iterables.into())?;
        while let Some(iterable) = iterables.step_value(vm)? {
            inputs
                .open(vm, iterable, None)
                .inspect_err(|_| interrupted = Some(iterables.iterator))?;
        }
        let mut padding = padding
            .map(|padding| IteratorRecord::of(vm, padding.into()))
            .transpose()?;
        inputs.pad(vm, |vm, _| {
            let value = padding.map_or(Ok(None), |padding| padding.step_value(vm))?;
            padding = value.and(padding);
            Ok(value.unwrap_or_default())
        })?;
        padding.map_or(Ok(()), |padding| close_iterator(vm, padding.iterator))
    });
    helper.or_else(|throw| {
        close_all(vm, interrupted.into_iter(), Err(throw)).map(|()| Value::UNDEFINED)
    })
}

pub(super) fn zip_keyed(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Zip::create(vm, args, true, |vm, inputs, iterables, padding| {
        for &key in iterables.own_keys(vm)?.iter() {
            let iterable = if is_enumerable(vm, iterables, key)? {
                iterables.get(vm, key)?
            } else {
                Value::UNDEFINED
            };
            if !iterable.is_undefined() {
                inputs.open(vm, iterable, Some(key))?;
            }
        }
        inputs.pad(vm, |vm, input| {
            padding
                .zip(input.key)
                .map_or(Ok(Value::UNDEFINED), |(from, key)| from.get(vm, key))
        })
    })
}
