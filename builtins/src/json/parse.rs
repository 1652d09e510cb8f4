//! Turns JSON text into values.

use smallvec::SmallVec;
use tiderace_frontend::number::from_decimal;
use tiderace_regexp::Unit;
use tiderace_runtime::heap::{Gc, List, Managed};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, Class, IntoKey, Object, PropertyKey, Shape};
use tiderace_runtime::string::{Chars, JsString, StringBuilder};
use tiderace_runtime::{JsResult, Throw, Value, Vm};

use super::revive::Sources;

/// Larger objects keep their other properties out of line.
const MAX_INLINE_PROPERTIES: usize = 32;

pub(super) fn parse(
    vm: &mut Vm,
    text: Gc<JsString>,
    sources: Option<&mut Sources>,
) -> JsResult<Value> {
    let chars = text.chars(vm);
    match chars {
        Chars::Latin1(units) => Parser::new(units, chars, sources).document(vm),
        Chars::Wide(units) => Parser::new(units, chars, sources).document(vm),
    }
}

pub(super) fn is_space(code: u32) -> bool {
    matches!(code, 0x09 | 0x0A | 0x0D | 0x20)
}

struct Parser<'a, U> {
    units: &'a [U],
    chars: Chars<'a>,
    position: usize,
    /// The keys and the values of all the objects and arrays that are still open.
    keys: List<PropertyKey>,
    values: List,
    /// The shapes of recent objects, by their number of properties. Most objects have the keys of
    /// an earlier one.
    recent_shapes: [[Option<Managed<Shape>>; 2]; MAX_INLINE_PROPERTIES + 1],
    sources: Option<&'a mut Sources>,
}

impl<'a, U: Unit> Parser<'a, U> {
    fn new(units: &'a [U], chars: Chars<'a>, sources: Option<&'a mut Sources>) -> Self {
        let (keys, values) = (List::new(), List::new());
        Parser {
            units,
            chars,
            position: 0,
            keys,
            values,
            recent_shapes: [[None; _]; _],
            sources,
        }
    }

    fn document(&mut self, vm: &mut Vm) -> JsResult<Value> {
        let value = self.value(vm)?;
        self.skip_space();
        if self.position < self.units.len() {
            Err(self.unexpected(vm))
        } else {
            Ok(value)
        }
    }

    fn value(&mut self, vm: &mut Vm) -> JsResult<Value> {
        vm.poll()?;
        self.skip_space();
        let start = self.position;
        let value = match self.peek() {
            b'{' => return self.object(vm),
            b'[' => return self.array(vm),
            b'"' => {
                let mut buffer = StringBuilder::new();
                let chars = self.string(vm, &mut buffer)?;
                JsString::from_chars(vm, chars).into()
            }
            b't' => self.keyword(vm, b"true", Value::TRUE)?,
            b'f' => self.keyword(vm, b"false", Value::FALSE)?,
            b'n' => self.keyword(vm, b"null", Value::NULL)?,
            _ => self.number(vm)?,
        };
        if let Some(sources) = &mut self.sources {
            sources.primitive(vm, value, start..self.position)?;
        }
        Ok(value)
    }

    fn array(&mut self, vm: &mut Vm) -> JsResult<Value> {
        let base = self.values.len();
        self.members(vm, b']', |_, _| Ok(()))?;
        let array = Array::from_values(vm, &self.values[base..]);
        if let Some(sources) = &mut self.sources {
            sources.container(
                vm,
                array.into(),
                (0..array.length.get()).map(PropertyKey::from_index),
            )?;
        }
        self.values.truncate(base);
        Ok(array.into())
    }

    fn object(&mut self, vm: &mut Vm) -> JsResult<Value> {
        let (first_key, first_value) = (self.keys.len(), self.values.len());
        self.members(vm, b'}', Parser::key)?;
        let (keys, values) = (&self.keys[first_key..], &self.values[first_value..]);
        let recent = self.recent_shapes.get_mut(keys.len());
        let fits = |shape: &Managed<Shape>| {
            keys.iter()
                .enumerate()
                .all(|(index, &key)| shape.property_at(index).0 == key)
        };
        let object = match recent
            .as_ref()
            .and_then(|recent| recent.iter().flatten().copied().find(fits))
        {
            Some(shape) => Object::with_values(vm, shape, values),
            None => {
                let object = build_object(vm, keys, values)?;
                let shape = object.shape(vm);
                if let Some(recent) =
                    recent.filter(|_| !shape.is_unique() && shape.slot_count() == keys.len())
                {
                    *recent = [Some(shape), recent[0]];
                }
                object
            }
        };
        if let Some(sources) = &mut self.sources {
            sources.container(vm, object.into(), keys.iter().copied())?;
        }
        self.keys.truncate(first_key);
        self.values.truncate(first_value);
        Ok(object.into())
    }

    /// Reads from an opening bracket to `close`, calling `label` before each value.
    #[inline]
    fn members(
        &mut self,
        vm: &mut Vm,
        close: u8,
        label: impl Fn(&mut Self, &mut Vm) -> JsResult<()>,
    ) -> JsResult<()> {
        vm.check_stack()?;
        self.position += 1;
        self.skip_space();
        if self.eat(close) {
            return Ok(());
        }
        loop {
            label(self, vm)?;
            let value = self.value(vm)?;
            self.values.push(vm, value);
            self.skip_space();
            if !self.eat(b',') {
                return self.expect(vm, close);
            }
        }
    }

    fn key(&mut self, vm: &mut Vm) -> JsResult<()> {
        self.skip_space();
        let key = self.string(vm, &mut StringBuilder::new())?.into_key(vm);
        self.keys.push(vm, key);
        self.skip_space();
        self.expect(vm, b':')
    }

    /// Only a string with escapes is copied to `buffer`.
    #[inline]
    fn string<'b>(&mut self, vm: &mut Vm, buffer: &'b mut StringBuilder) -> JsResult<Chars<'b>>
    where
        'a: 'b,
    {
        self.expect(vm, b'"')?;
        loop {
            let start = self.position;
            self.skip_while(|code| {
                code >= 0x20 && code != u32::from(b'"') && code != u32::from(b'\\')
            });
            let plain = self.chars.slice(start..self.position);
            if buffer.chars().is_empty() && self.eat(b'"') {
                return Ok(plain);
            }
            buffer.append(vm, plain)?;
            if self.eat(b'"') {
                return Ok(buffer.chars());
            }
            self.expect(vm, b'\\')?;
            buffer.push(self.escape().ok_or_else(|| self.unexpected(vm))?);
        }
    }

    fn escape(&mut self) -> Option<u16> {
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = char::from(self.peek()).to_digit(16)?;
                self.position += 1;
                Some(unit << 4 | digit as u16)
            });
        }
        let index = b"\"\\/bfnrt".iter().position(|&letter| self.eat(letter))?;
        Some(b"\"\\/\x08\x0C\n\r\t"[index].into())
    }

    fn number(&mut self, vm: &mut Vm) -> JsResult<Value> {
        let start = self.position;
        let is_negative = self.eat(b'-');
        if !self.eat(b'0') {
            self.digits(vm)?;
        }
        let integer = &self.units[start + usize::from(is_negative)..self.position];
        if integer.len() <= 15 && !matches!(self.peek(), b'.' | b'e' | b'E') {
            let magnitude = integer
                .iter()
                .fold(0, |sum, digit| sum * 10 + i64::from(digit.code() & 15))
                as f64;
            return Ok(Value::number(if is_negative {
                -magnitude
            } else {
                magnitude
            }));
        }
        if self.eat(b'.') {
            self.digits(vm)?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(vm)?;
        }
        let bytes: SmallVec<[u8; 32]> = self.units[start..self.position]
            .iter()
            .map(|unit| unit.code() as u8)
            .collect();
        let number = str::from_utf8(&bytes).ok().and_then(from_decimal);
        number.map(Value::number).ok_or_else(|| self.unexpected(vm))
    }

    fn digits(&mut self, vm: &mut Vm) -> JsResult<()> {
        let start = self.position;
        self.skip_while(|code| (0x30..=0x39).contains(&code));
        if self.position == start {
            Err(self.unexpected(vm))
        } else {
            Ok(())
        }
    }

    fn keyword(&mut self, vm: &mut Vm, word: &[u8], value: Value) -> JsResult<Value> {
        word.iter()
            .try_for_each(|&letter| self.expect(vm, letter))
            .map(|()| value)
    }

    /// 0 at the end of the text and for a wide character, which like U+0000 are never expected.
    #[inline]
    fn peek(&self) -> u8 {
        self.units
            .get(self.position)
            .and_then(|unit| u8::try_from(unit.code()).ok())
            .unwrap_or(0)
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.position += usize::from(is_next);
        is_next
    }

    #[inline]
    fn expect(&mut self, vm: &mut Vm, byte: u8) -> JsResult<()> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.unexpected(vm))
        }
    }

    #[inline]
    fn skip_while(&mut self, accept: impl Fn(u32) -> bool) {
        self.position += self.units[self.position..]
            .iter()
            .take_while(|unit| accept(unit.code()))
            .count();
    }

    #[inline]
    fn skip_space(&mut self) {
        self.skip_while(is_space);
    }

    #[cold]
    fn unexpected(&self, vm: &mut Vm) -> Throw {
        let Some(unit) = self.units.get(self.position) else {
            return vm.syntax_error("Unexpected end of JSON input");
        };
        let character = char::from_u32(unit.code()).unwrap_or(char::REPLACEMENT_CHARACTER);
        vm.syntax_error(format!(
            "Unexpected token {character:?} in JSON at position {}",
            self.position
        ))
    }
}

fn build_object(vm: &mut Vm, keys: &[PropertyKey], values: &[Value]) -> JsResult<Gc<Object>> {
    let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
    let capacity = if keys.is_empty() {
        Object::DEFAULT_INLINE_CAPACITY
    } else {
        keys.len().min(MAX_INLINE_PROPERTIES) as u8
    };
    let shape = vm.root_shape(Some(prototype), Class::Plain, capacity);
    let object = Object::with_shape(vm, shape);
    for (&key, &value) in keys.iter().zip(values) {
        vm.poll()?;
        object.create_data_property(vm, key, value)?;
    }
    Ok(object)
}
