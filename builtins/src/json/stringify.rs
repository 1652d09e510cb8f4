//! [`JSON.stringify`](https://tc39.es/ecma262/#sec-json.stringify)

use rustc_hash::FxHashSet;
use tiderace_regexp::{Unit, code_point_at};
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{CellKind, Gc, List};
use tiderace_runtime::object::{Attributes, IntoKey, Object, PropertyKey, unwrap_primitive};
use tiderace_runtime::string::{Chars, Name, StringBuilder};
use tiderace_runtime::value::Unpacked;
use tiderace_runtime::{JsResult, Value, Vm};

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
    let (holder, key) = (Object::new(vm), Name::empty.into_key(vm));
    if function.is_some() {
        holder.create_data_property(vm, key, args.get(0))?;
    }
    let (text, open) = (StringBuilder::with_capacity(256), Vec::new());
    let mut writer = Writer {
        text,
        function,
        allowed_keys: allowed_keys.as_deref(),
        gap,
        open,
    };
    let Some(value) = writer.resolve(vm, holder, key, args.get(0))? else {
        return Ok(Value::UNDEFINED);
    };
    writer.value(vm, value)?;
    Ok(writer.text.finish(vm)?.into())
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
    text: StringBuilder,
    function: Option<Value>,
    allowed_keys: Option<&'a [PropertyKey]>,
    gap: Chars<'a>,
    /// The arrays and objects that are being written.
    // Untraced: the frames that write them keep them alive.
    open: Vec<Gc<Object>>,
}

impl Writer<'_> {
    /// The first half of
    /// [SerializeJSONProperty](https://tc39.es/ecma262/#sec-serializejsonproperty): what to write
    /// in place of `value`, if anything.
    #[inline]
    fn resolve(
        &self,
        vm: &mut Vm,
        holder: Gc<Object>,
        key: PropertyKey,
        mut value: Value,
    ) -> JsResult<Option<Value>> {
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
        Ok(
            (!value.is_undefined() && !value.is_callable() && value.as_symbol().is_none())
                .then_some(value),
        )
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Some(int) = value.as_int() {
            self.ascii(itoa::Buffer::new().format(int));
        } else if let Some(string) = value.as_string() {
            let chars = string.chars(vm);
            self.quote(vm, chars)?;
        } else if value
            .as_cell()
            .is_some_and(|cell| matches!(cell.kind, CellKind::Object | CellKind::Array))
        {
            let object = value.to_object(vm)?;
            self.container(vm, object)?;
        } else {
            self.other_value(vm, value)?;
        }
        self.text.check_limits(vm)
    }

    fn other_value(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        match unwrap_primitive(value).unpack() {
            Unpacked::Undefined | Unpacked::Null => self.ascii("null"),
            Unpacked::Boolean(boolean) => self.ascii(if boolean { "true" } else { "false" }),
            Unpacked::Number(_) => self.number(value.to_number(vm)?),
            Unpacked::String(_) => {
                let chars = value.to_js_string(vm)?.chars(vm);
                self.quote(vm, chars)?;
            }
            Unpacked::BigInt(_) => {
                return Err(vm.type_error("Do not know how to serialize a BigInt"));
            }
            Unpacked::Object(_) | Unpacked::Symbol(_) => match value.as_instance::<RawJson>() {
                Some(raw) => self.text.push_string(vm, raw.data().0)?,
                None => {
                    let object = value.to_object(vm)?;
                    self.container(vm, object)?;
                }
            },
        }
        Ok(())
    }

    fn container(&mut self, vm: &mut Vm, object: Gc<Object>) -> JsResult<()> {
        vm.check_stack()?;
        let is_array = is_array(vm, object.into())?;
        if self.open.contains(&object) {
            return Err(vm.type_error("Converting circular structure to JSON"));
        }
        self.open.push(object);
        self.ascii(if is_array { "[" } else { "{" });
        let start = self.text.chars().len();
        if is_array {
            self.elements(vm, object, start)?
        } else {
            self.properties(vm, object, start)?
        }
        self.open.pop();
        if self.text.chars().len() > start {
            self.new_line(vm)?;
        }
        self.ascii(if is_array { "]" } else { "}" });
        Ok(())
    }

    fn elements(&mut self, vm: &mut Vm, array: Gc<Object>, start: usize) -> JsResult<()> {
        for index in 0..array.length_of_array_like(vm)? {
            let key = index.into_key(vm);
            let element = array.get(vm, key)?;
            let element = self.resolve(vm, array, key, element)?;
            self.separate(vm, start)?;
            self.value(vm, element.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    fn properties(&mut self, vm: &mut Vm, object: Gc<Object>, start: usize) -> JsResult<()> {
        let shape = object.shape(vm);
        let shape_lists_keys = object.header.kind == CellKind::Object
            && !shape.is_unique()
            && !object.may_have_elements();
        if shape_lists_keys && self.allowed_keys.is_none() {
            for index in 0..shape.slot_count() {
                let (key, attributes, location) = shape.property_at(index);
                if attributes.contains(Attributes::ENUMERABLE) && key.as_symbol().is_none() {
                    let is_in_place =
                        object.shape_id() == shape.id && !attributes.contains(Attributes::ACCESSOR);
                    let value = if is_in_place {
                        object.load(location)
                    } else {
                        object.get(vm, key)?
                    };
                    self.property(vm, object, (key, value), start)?;
                }
            }
            return Ok(());
        }
        let own_keys = if self.allowed_keys.is_some() {
            List::new()
        } else {
            enumerable_keys(vm, object)?
        };
        for &key in self.allowed_keys.unwrap_or(&own_keys) {
            let value = object.get(vm, key)?;
            self.property(vm, object, (key, value), start)?;
        }
        Ok(())
    }

    fn property(
        &mut self,
        vm: &mut Vm,
        holder: Gc<Object>,
        (key, value): (PropertyKey, Value),
        start: usize,
    ) -> JsResult<()> {
        let Some(value) = self.resolve(vm, holder, key, value)? else {
            return vm.poll();
        };
        self.separate(vm, start)?;
        let name = key
            .as_name()
            .map_or_else(|| key.to_value(vm).to_js_string(vm), Ok)?
            .chars(vm);
        self.quote(vm, name)?;
        self.ascii(if self.gap.is_empty() { ":" } else { ": " });
        self.value(vm, value)
    }

    /// Begins a member of the container whose contents began at `start`.
    #[inline]
    fn separate(&mut self, vm: &mut Vm, start: usize) -> JsResult<()> {
        if self.text.chars().len() > start {
            self.ascii(",");
        }
        self.new_line(vm)
    }

    #[inline]
    fn new_line(&mut self, vm: &mut Vm) -> JsResult<()> {
        if self.gap.is_empty() {
            return Ok(());
        }
        self.ascii("\n");
        (0..self.open.len()).try_for_each(|_| self.text.append(vm, self.gap))
    }

    #[inline(always)]
    fn ascii(&mut self, text: &str) {
        self.text.push_chars(Chars::Latin1(text.as_bytes()));
    }

    fn number(&mut self, number: f64) {
        if number.is_finite() {
            self.ascii(ryu_js::Buffer::new().format_finite(number))
        } else {
            self.ascii("null")
        }
    }

    /// [QuoteJSONString](https://tc39.es/ecma262/#sec-quotejsonstring)
    fn quote(&mut self, vm: &mut Vm, chars: Chars<'_>) -> JsResult<()> {
        self.ascii("\"");
        let mut position = 0;
        loop {
            let special = match chars {
                Chars::Latin1(units) => next_to_escape(units, position),
                Chars::Wide(units) => next_to_escape(units, position),
            };
            self.text.append(vm, chars.slice(position..special))?;
            match chars.get(special) {
                None => break,
                Some(0x08) => self.ascii("\\b"),
                Some(0x09) => self.ascii("\\t"),
                Some(0x0A) => self.ascii("\\n"),
                Some(0x0C) => self.ascii("\\f"),
                Some(0x0D) => self.ascii("\\r"),
                Some(0x22) => self.ascii("\\\""),
                Some(0x5C) => self.ascii("\\\\"),
                Some(unit) => self.ascii(&format!("\\u{unit:04x}")),
            }
            position = special + 1;
        }
        self.ascii("\"");
        Ok(())
    }
}

/// The index of the next control character, quote, backslash or lone surrogate, or else the length.
fn next_to_escape<U: Unit>(units: &[U], mut index: usize) -> usize {
    index += units[index..]
        .iter()
        .take_while(|unit| !matches!(unit.code(), ..0x20 | 0x22 | 0x5C | 0xD800..))
        .count();
    while let Some((code, next)) = code_point_at(units, index)
        && !matches!(code, ..0x20 | 0x22 | 0x5C | 0xD800..0xE000)
    {
        index = next;
    }
    index
}
