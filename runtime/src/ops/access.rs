//! Reading and writing the properties of any value, where no cache knows better.

use std::fmt::Display;

use crate::feedback::{AccessMode, Query, shape_of};
use crate::heap::Gc;
use crate::object::{Attributes, Class, IntoKey, Object, PropertyKey};
use crate::string::{JsString, Name};
use crate::{JsResult, Throw, Value, Vm};

impl Value {
    /// [GetV](https://tc39.es/ecma262/#sec-getv), through the shared cache: best for a key that is
    /// fixed.
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Value> {
        let key = key.into_key(vm);
        vm.get_cached(self, key)
    }

    /// [GetMethod](https://tc39.es/ecma262/#sec-getmethod)
    #[inline]
    pub fn get_method(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Value>> {
        match self.get(vm, key)? {
            method if method.is_nullish() => Ok(None),
            method if method.is_callable() => Ok(Some(method)),
            other => Err(vm.not_callable(other)),
        }
    }

    /// [Invoke](https://tc39.es/ecma262/#sec-invoke)
    pub fn invoke(self, vm: &mut Vm, key: impl IntoKey, arguments: &[Value]) -> JsResult<Value> {
        let method = self.get(vm, key)?;
        vm.call(method, self, arguments)
    }
}

impl Gc<Object> {
    /// [HasOwnProperty](https://tc39.es/ecma262/#sec-hasownproperty)
    #[inline]
    pub fn has_own(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        if key.as_index().is_none()
            && let Some(answer) = vm.look_up(Query::HasOwn, self.into(), key.into())
        {
            return Ok(answer == Value::TRUE);
        }
        Ok(self.get_own_property(vm, key)?.is_some())
    }
}

impl Vm {
    fn get_cached(&mut self, target: Value, key: PropertyKey) -> JsResult<Value> {
        let handler = if key.as_index().is_none() {
            self.shared_handler(target, key, AccessMode::Get)
        } else {
            None
        };
        self.get_by_handler(handler, target, key, target)
    }

    /// [GetValue](https://tc39.es/ecma262/#sec-getvalue) of a property reference.
    pub fn get_value(
        &mut self,
        target: Value,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        if let Some(string) = target.as_string() {
            if let Some(unit) = key
                .as_index()
                .and_then(|index| string.chars(self).get(index as usize))
            {
                return Ok(JsString::from_unit(self, unit).into());
            }
            if key.is(self, Name::length) {
                return Ok(string.length.into());
            }
        }
        let holder = self.first_holder(target, key, AccessMode::Get)?;
        if key.is_private() {
            let field = target
                .as_object()
                .and_then(|object| object.ordinary_get_own_property(self, key));
            return field
                .map(|field| field.value)
                .ok_or_else(|| self.missing_private(key));
        }
        holder.get_with_receiver(self, key, receiver)
    }

    /// [PutValue](https://tc39.es/ecma262/#sec-putvalue) of a property reference, or the definition
    /// of a field.
    pub fn put_value(
        &mut self,
        target: Value,
        key: PropertyKey,
        value: Value,
        mode: AccessMode,
    ) -> JsResult<()> {
        self.first_holder(target, key, mode)?;
        let object = target.to_object(self)?;
        match (key.is_private().then(|| object.find_named(self, key)), mode) {
            (Some(Some(_)), AccessMode::Define) => {
                return Err(
                    self.type_error(format!("Cannot initialize {key} twice on the same object"))
                );
            }
            (Some(None), AccessMode::Define) => {
                object.add_property(self, key, value, Attributes::ALL)
            }
            (Some(Some(found)), _) => object.overwrite(self, key, found, value),
            (Some(None), _) => return Err(self.missing_private(key)),
            (None, AccessMode::Define) => object.create_data_property(self, key, value)?,
            (None, _) => {
                if !object.try_set(self, key, value, target)?
                    && mode == (AccessMode::Set { is_strict: true })
                {
                    return Err(self.cannot_assign(target, key));
                }
            }
        }
        Ok(())
    }

    /// The `in` operator.
    pub fn has_in(&mut self, key: Value, target: Value) -> JsResult<bool> {
        if let Some(answer) = self.look_up(Query::Has, target, key) {
            return Ok(answer == Value::TRUE);
        }
        let Some(object) = target.as_object() else {
            return Err(self.type_error(format!(
                "Cannot use 'in' operator to search for {key:?} in {target:?}"
            )));
        };
        let key = key.to_property_key(self)?;
        if key.is_private() {
            Ok(object.find_named(self, key).is_some())
        } else {
            object.has_property(self, key)
        }
    }

    /// The object itself, or the prototype of a primitive.
    fn first_holder(
        &mut self,
        target: Value,
        key: PropertyKey,
        mode: AccessMode,
    ) -> JsResult<Gc<Object>> {
        if let Some(object) = target.as_object() {
            return Ok(object);
        }
        match (!target.is_nullish()).then(|| self.shape(shape_of(target)).class) {
            Some(Class::Primitive(prototype)) => Ok(self.intrinsic(prototype)),
            _ => Err(self.no_properties(target, format_args!("'{key}'"), mode)),
        }
    }

    pub(crate) fn no_properties(
        &mut self,
        target: Value,
        key: impl Display,
        mode: AccessMode,
    ) -> Throw {
        let (verb, doing) = if mode == AccessMode::Get {
            ("read", "reading")
        } else {
            ("set", "setting")
        };
        self.type_error(format!(
            "Cannot {verb} properties of {target:?} ({doing} {key})"
        ))
    }

    fn missing_private(&mut self, key: PropertyKey) -> Throw {
        self.type_error(format!(
            "Cannot access {key} of an object whose class did not declare it"
        ))
    }
}
