//! Conversions for any type that serde knows, in the shape that it would have as JSON.

use std::fmt;

use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::budget::cost_of;
use crate::{Context, Error, FromJs, IntoJs, Object, Result, Value, ValueKind};

/// As deep as serde_json reads. It also ends a cycle.
const MAX_DEPTH: usize = 128;
/// Shared objects can make a small graph into a vast tree.
const MAX_VALUES: usize = 1 << 24;
/// The first node of one of serde_json's maps, which has room for eleven entries.
const MAP_BYTES: usize = 11 * size_of::<(String, Json)>();

/// Converts any `Serialize` or `Deserialize` type, in the shape that it would have as JSON. It
/// needs the feature `serde`.
///
/// Integers of up to 64 bits keep every digit, as a BigInt where a number would not do. As in JSON,
/// a float that is not finite becomes `null` on its way in. On the way out it is an error, as is a
/// function, a symbol, a cycle, nesting deeper than 128 and a total of more than 2<sup>24</sup>
/// values. A property that is `undefined` counts as absent.
///
/// ```
/// # use tiderace::{Engine, Function, Serde};
/// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
/// struct Point { x: i32, y: i32 }
///
/// let mut engine = Engine::new();
/// let mirror: Function = engine.eval("({ x, y }) => ({ x: y, y: x })")?;
/// let Serde(point) = mirror.call::<Serde<Point>>(&mut engine, (Serde(Point { x: 1, y: 2 }),))?;
/// assert_eq!(point, Point { x: 2, y: 1 });
/// # Ok::<(), tiderace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoJs for Serde<T> {
    /// Text, unlike serde_json's maps, keeps the order of fields.
    fn into_js(self, cx: &mut Context) -> Result<Value> {
        let text = serde_json::to_string(&self.0).map_err(Error::conversion)?;
        Builder(cx)
            .deserialize(&mut serde_json::Deserializer::from_str(&text))
            .map_err(Error::conversion)
    }
}

impl<T: DeserializeOwned> FromJs for Serde<T> {
    fn from_js(value: Value, cx: &mut Context) -> Result<Serde<T>> {
        let json = cx.convert(|cx| read(value, cx, 0, &mut 0))?;
        serde_json::from_value(json)
            .map(Serde)
            .map_err(Error::conversion)
    }
}

fn read(value: Value, cx: &mut Context, depth: usize, total: &mut usize) -> Result<Json> {
    *total += 1;
    if depth > MAX_DEPTH || *total > MAX_VALUES {
        return Err(Error::conversion(
            "the value is cyclic, nested too deeply or too large",
        ));
    }
    Ok(match value.kind() {
        ValueKind::Undefined | ValueKind::Null => Json::Null,
        ValueKind::Boolean => Json::Bool(value.to(cx)?),
        ValueKind::String => Json::String(value.to(cx)?),
        ValueKind::BigInt => value
            .to::<i64>(cx)
            .map(Json::from)
            .or_else(|_| value.to::<u64>(cx).map(Json::from))?,
        ValueKind::Number => match value.to::<f64>(cx)? {
            number if !number.is_finite() => return Err(value.mismatch("a finite number")),
            number
                if (number as i64 as f64).to_bits() == number.to_bits()
                    && number < i64::MAX as f64 =>
            {
                Json::from(number as i64)
            }
            number => Json::from(number),
        },
        ValueKind::Object if value.to::<Object>(cx)?.is_array(cx)? => {
            let elements = value.to::<Vec<Value>>(cx)?.into_iter();
            Json::Array(
                elements
                    .map(|element| read(element, cx, depth + 1, total))
                    .collect::<Result<_>>()?,
            )
        }
        ValueKind::Object => {
            let (object, mut map) = (Object(value), serde_json::Map::new());
            cx.spend(MAP_BYTES)?;
            for key in object.keys(cx)? {
                cx.spend(cost_of::<(String, Json)>())?;
                cx.check_deadline()?;
                let property: Value = object.get(cx, &key)?;
                if property.kind() != ValueKind::Undefined {
                    map.insert(key, read(property, cx, depth + 1, total)?);
                }
            }
            Json::Object(map)
        }
        ValueKind::Function | ValueKind::Symbol => return Err(value.mismatch("data")),
    })
}

struct Builder<'a>(&'a mut Context);

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! primitives {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Value, E> {
            value.into_js(self.0).map_err(E::custom)
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    primitives!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut elements = Vec::new();
        while let Some(element) = sequence.next_element_seed(Builder(self.0))? {
            elements.push(element);
        }
        elements.into_js(self.0).map_err(de::Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let object = Object::new(self.0);
        while let Some(key) = map.next_key::<String>()? {
            let value = map.next_value_seed(Builder(self.0))?;
            object
                .define(self.0, key, value)
                .map_err(de::Error::custom)?;
        }
        Ok(object.into())
    }
}
