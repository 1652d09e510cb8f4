//! [`JSON.stringify`](https://tc39.es/ecma262/#sec-json.stringify)

use std::mem::take;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{CellKind, Gc, List};
use tiderace_runtime::object::{Array, Attributes, IntoKey, Object, PropertyKey, unwrap_primitive};
use tiderace_runtime::string::{Chars, JsString, Name};
use tiderace_runtime::value::Unpacked;
use tiderace_runtime::{JsResult, Value, Vm};

use super::output::Output;
use super::{RawJson, enumerable_keys};
use crate::array::is_array;

const MAX_GAP: usize = 10;

pub(super) fn stringify(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let function = Some(args.get(1)).filter(|replacer| replacer.is_callable());
    let allowed_keys = match args.get(1).as_object() {
        Some(list) if function.is_none() && is_array(vm, args.get(1))? => {
            Some(allowed_keys(vm, list)?)
        }
        _ => None,
    };
    let gap = gap(vm, args.get(2))?;
    let mut writer = Writer {
        output: Output::new(),
        function,
        allowed_keys: allowed_keys.as_deref(),
        gap,
        open: SmallVec::new(),
    };
    // Only the replacer function sees the holder.
    let holder = Object::new(vm);
    let key = Name::empty.into_key(vm);
    if function.is_some() {
        holder.create_data_property(vm, key, args.get(0))?;
    }
    let Some(value) = writer.resolve(vm, holder, key, args.get(0))? else {
        return Ok(Value::UNDEFINED);
    };
    writer.value(vm, value)?;
    Ok(writer.output.finish(vm)?.into())
}

fn allowed_keys(vm: &mut Vm, list: Gc<Object>) -> JsResult<List<PropertyKey>> {
    let mut keys = List::new();
    // Untraced: `keys` keeps these alive.
    let mut seen: FxHashSet<PropertyKey> = FxHashSet::default();
    for index in 0..list.length_of_array_like(vm)? {
        vm.poll()?;
        let item = list.get(vm, index)?;
        if let Unpacked::String(_) | Unpacked::Number(_) = unwrap_primitive(item).unpack() {
            let key = item.to_js_string(vm)?.into_key(vm);
            if seen.insert(key) {
                keys.push(vm, key);
            }
        }
    }
    Ok(keys)
}

fn gap<'a>(vm: &mut Vm, space: Value) -> JsResult<Chars<'a>> {
    let (chars, length) = match unwrap_primitive(space).unpack() {
        Unpacked::Number(_) => (
            Chars::Latin1(&[b' '; MAX_GAP]),
            space.to_integer_or_infinity(vm)? as usize,
        ),
        Unpacked::String(_) => (space.to_js_string(vm)?.chars(vm), MAX_GAP),
        _ => (Chars::Latin1(&[]), 0),
    };
    Ok(chars.slice(0..length.min(chars.len())))
}

struct Writer<'a> {
    output: Output,
    function: Option<Value>,
    allowed_keys: Option<&'a [PropertyKey]>,
    gap: Chars<'a>,
    /// The arrays and objects that are being written.
    // Untraced: the frames that write them keep them alive.
    open: SmallVec<[Gc<Object>; 16]>,
}

impl Writer<'_> {
    /// The first half of
    /// [SerializeJSONProperty](https://tc39.es/ecma262/#sec-serializejsonproperty): what to write
    /// in place of `value`, if anything.
    #[inline(always)]
    fn resolve(
        &self,
        vm: &mut Vm,
        holder: Gc<Object>,
        key: PropertyKey,
        value: Value,
    ) -> JsResult<Option<Value>> {
        let stays = match value.as_cell().map(|cell| cell.kind) {
            None => !value.is_undefined(),
            Some(CellKind::String) => true,
            Some(CellKind::Object | CellKind::Array) => value
                .as_object()
                .is_some_and(|object| object.surely_reads_undefined(vm, Name::toJSON)),
            Some(_) => false,
        };
        if stays && self.function.is_none() {
            return Ok(Some(value));
        }
        self.resolve_by_steps(vm, holder, key, value)
    }

    #[inline(never)]
    fn resolve_by_steps(
        &self,
        vm: &mut Vm,
        holder: Gc<Object>,
        key: PropertyKey,
        mut value: Value,
    ) -> JsResult<Option<Value>> {
        vm.poll()?;
        if value.is_object() || value.as_bigint().is_some() {
            let method = value.get(vm, Name::toJSON)?;
            if method.is_callable() {
                let name = key.to_value(vm);
                value = vm.call(method, value, &[name])?;
            }
        }
        if let Some(function) = self.function {
            let name = key.to_value(vm);
            value = vm.call(function, holder.into(), &[name, value])?;
        }
        let is_written =
            !value.is_undefined() && !value.is_callable() && value.as_symbol().is_none();
        Ok(is_written.then_some(value))
    }

    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            let chars = string.chars(vm);
            self.output.quote(vm, chars)
        } else if let Some(int) = value.as_int() {
            self.output.integer(vm, int)
        } else if let Some(number) = value.as_number() {
            self.output.number(vm, number)
        } else if let Some(array) = value.cast::<Array>() {
            self.array(vm, array.object())
        } else if let Some(object) = value.as_object()
            && object.header.kind == CellKind::Object
        {
            self.object(vm, object)
        } else {
            match value {
                Value::TRUE => self.output.ascii(vm, "true"),
                Value::FALSE => self.output.ascii(vm, "false"),
                Value::NULL => self.output.ascii(vm, "null"),
                _ => self.other_value(vm, value),
            }
        }
    }

    #[inline(never)]
    fn other_value(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        let primitive = match unwrap_primitive(value).unpack() {
            Unpacked::Undefined | Unpacked::Null => Value::NULL,
            Unpacked::Boolean(boolean) => boolean.into(),
            Unpacked::Number(_) => value.to_number(vm)?.into(),
            Unpacked::String(_) => value.to_js_string(vm)?.into(),
            Unpacked::BigInt(_) => {
                return Err(vm.type_error("Do not know how to serialize a BigInt"));
            }
            Unpacked::Object(_) | Unpacked::Symbol(_) => return self.other_object(vm, value),
        };
        self.value(vm, primitive)
    }

    fn other_object(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Some(raw) = value.as_instance::<RawJson>() {
            let chars = raw.data().0.chars(vm);
            return self.output.chars(vm, chars);
        }
        let object = value.to_object(vm)?;
        if is_array(vm, value)? {
            self.array(vm, object)
        } else {
            self.object(vm, object)
        }
    }

    #[inline(never)]
    fn array(&mut self, vm: &mut Vm, array: Gc<Object>) -> JsResult<()> {
        self.begin(vm, array, "[")?;
        let length = array.length_of_array_like(vm)?;
        for index in 0..length {
            let key = index.into_key(vm);
            let element = match key.as_index().and_then(|index| array.dense_element(index)) {
                Some(element) => element,
                None => array.get(vm, key)?,
            };
            let element = self.resolve(vm, array, key, element)?;
            self.separate(vm, index == 0)?;
            self.value(vm, element.unwrap_or(Value::NULL))?;
        }
        self.end(vm, array, length == 0, "]")
    }

    #[inline(never)]
    fn object(&mut self, vm: &mut Vm, object: Gc<Object>) -> JsResult<()> {
        self.begin(vm, object, "{")?;
        let shape = object.shape(vm);
        let shape_lists_keys = object.header.kind == CellKind::Object
            && !shape.is_unique()
            && !object.may_have_elements();
        if !shape_lists_keys || self.allowed_keys.is_some() {
            return self.properties_by_steps(vm, object);
        }
        let mut is_empty = true;
        for index in 0..shape.slot_count() {
            let (key, attributes, location) = shape.property_at(index);
            let Some(name) = key.as_name() else {
                continue;
            };
            if !attributes.contains(Attributes::ENUMERABLE) {
                continue;
            }
            let is_in_place =
                object.shape_id() == shape.id && !attributes.contains(Attributes::ACCESSOR);
            let value = if is_in_place {
                object.load(location)
            } else {
                object.get(vm, key)?
            };
            if let Some(value) = self.resolve(vm, object, key, value)? {
                self.property(vm, name, value, take(&mut is_empty))?;
            }
        }
        self.end(vm, object, is_empty, "}")
    }

    #[inline(never)]
    fn properties_by_steps(&mut self, vm: &mut Vm, object: Gc<Object>) -> JsResult<()> {
        let own_keys = if self.allowed_keys.is_some() {
            List::new()
        } else {
            enumerable_keys(vm, object)?
        };
        let mut is_empty = true;
        for &key in self.allowed_keys.unwrap_or(&own_keys) {
            let value = object.get(vm, key)?;
            if let Some(value) = self.resolve(vm, object, key, value)? {
                let name = key.to_value(vm).to_js_string(vm)?;
                self.property(vm, name, value, take(&mut is_empty))?;
            }
        }
        self.end(vm, object, is_empty, "}")
    }

    #[inline(always)]
    fn property(
        &mut self,
        vm: &mut Vm,
        name: Gc<JsString>,
        value: Value,
        is_first: bool,
    ) -> JsResult<()> {
        self.separate(vm, is_first)?;
        let name = name.chars(vm);
        self.output.quote(vm, name)?;
        self.output.ascii(vm, ":")?;
        if !self.gap.is_empty() {
            self.output.ascii(vm, " ")?;
        }
        self.value(vm, value)
    }

    #[inline(always)]
    fn begin(&mut self, vm: &mut Vm, container: Gc<Object>, bracket: &str) -> JsResult<()> {
        vm.check_stack()?;
        if self.open.contains(&container) {
            return Err(vm.type_error("Converting circular structure to JSON"));
        }
        self.open.push(container);
        self.output.ascii(vm, bracket)
    }

    #[inline(always)]
    fn end(
        &mut self,
        vm: &mut Vm,
        container: Gc<Object>,
        is_empty: bool,
        bracket: &str,
    ) -> JsResult<()> {
        // Its frame has to hold the container for as long as it is open.
        std::hint::black_box(container);
        self.open.pop();
        if !is_empty && !self.gap.is_empty() {
            self.new_line(vm)?;
        }
        self.output.ascii(vm, bracket)
    }

    /// Begins a member of an array or an object.
    #[inline(always)]
    fn separate(&mut self, vm: &mut Vm, is_first: bool) -> JsResult<()> {
        if !is_first {
            self.output.ascii(vm, ",")?;
        }
        if self.gap.is_empty() {
            return Ok(());
        }
        self.new_line(vm)
    }

    #[inline(never)]
    fn new_line(&mut self, vm: &mut Vm) -> JsResult<()> {
        self.output.ascii(vm, "\n")?;
        (0..self.open.len()).try_for_each(|_| self.output.chars(vm, self.gap))
    }
}
