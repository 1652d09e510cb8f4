//! `JSON.parse` with a reviver, which is shown the source text of each primitive that is still as
//! it was parsed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tiderace_runtime::heap::{Charge, Gc, List};
use tiderace_runtime::object::{Attributes, IntoKey, Object, PropertyDescriptor, PropertyKey};
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm};

use super::enumerable_keys;
use crate::array::is_array;

/// What a record takes in Rust's heap, mostly as an entry of `children` while that grows.
const RECORD_BYTES: usize = 96;

/// The [parse records](https://tc39.es/ecma262/#sec-json-parse-record), numbered in the order in
/// which their values end.
#[derive(Default)]
pub(super) struct Sources {
    values: List,
    /// Empty for an array or an object.
    ranges: Vec<Range<usize>>,
    // Untraced: `keys` keeps the keys alive.
    children: FxHashMap<(usize, PropertyKey), usize>,
    /// Keeps the keys of `children` alive, whatever the reviver deletes.
    keys: List<PropertyKey>,
    /// The records whose container has not ended yet.
    orphans: Vec<usize>,
    charge: Charge,
}

impl Sources {
    pub fn primitive(&mut self, vm: &mut Vm, value: Value, range: Range<usize>) -> JsResult<()> {
        self.charge.raise_to(vm, self.values.len() * RECORD_BYTES)?;
        self.orphans.push(self.values.len());
        self.values.push(vm, value);
        self.ranges.push(range);
        Ok(())
    }

    /// Adopts one of the latest records for each key. Of equal keys, the last counts.
    pub fn container(
        &mut self,
        vm: &mut Vm,
        value: Value,
        keys: impl ExactSizeIterator<Item = PropertyKey>,
    ) -> JsResult<()> {
        for (child, key) in self
            .orphans
            .drain(self.orphans.len() - keys.len()..)
            .zip(keys)
        {
            self.keys.push(vm, key);
            self.children.insert((self.values.len(), key), child);
        }
        self.primitive(vm, value, 0..0)
    }
}

pub(super) fn parse(vm: &mut Vm, text: Gc<JsString>, function: Value) -> JsResult<Value> {
    let mut sources = Sources::default();
    let value = super::parse::parse(vm, text, Some(&mut sources))?;
    let (holder, key) = (Object::new(vm), Name::empty.into_key(vm));
    holder.create_data_property(vm, key, value)?;
    let root = sources.orphans.pop();
    Reviver {
        text,
        function,
        sources,
    }
    .revive(vm, holder, key, root)
}

struct Reviver {
    text: Gc<JsString>,
    function: Value,
    sources: Sources,
}

impl Reviver {
    /// [InternalizeJSONProperty](https://tc39.es/ecma262/#sec-internalizejsonproperty)
    fn revive(
        &self,
        vm: &mut Vm,
        holder: Gc<Object>,
        key: PropertyKey,
        record: Option<usize>,
    ) -> JsResult<Value> {
        vm.check_stack()?;
        vm.poll()?;
        let value = holder.get(vm, key)?;
        let record = record.filter(|&record| self.sources.values[record].same_value(vm, value));
        let context = Object::new(vm);
        match (value.as_object(), record) {
            (Some(array), _) if is_array(vm, value)? => {
                for index in 0..array.length_of_array_like(vm)? {
                    let key = index.into_key(vm);
                    self.revive_member(vm, array, key, record)?;
                }
            }
            (Some(object), _) => {
                enumerable_keys(vm, object)?
                    .iter()
                    .try_for_each(|&key| self.revive_member(vm, object, key, record))?;
            }
            (None, Some(record)) => {
                let source = self.text.substring(vm, self.sources.ranges[record].clone());
                context.create_data_property(vm, Name::source, source.into())?;
            }
            (None, None) => {}
        }
        let name = key.to_value(vm);
        vm.call(self.function, holder.into(), &[name, value, context.into()])
    }

    fn revive_member(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        parent: Option<usize>,
    ) -> JsResult<()> {
        let record = parent.and_then(|parent| self.sources.children.get(&(parent, key)).copied());
        match self.revive(vm, object, key, record)? {
            Value::UNDEFINED => object.try_delete(vm, key)?,
            value => object.define_own_property(
                vm,
                key,
                PropertyDescriptor::data(value, Attributes::ALL),
            )?,
        };
        Ok(())
    }
}
