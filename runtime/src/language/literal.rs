//! The parts of array, object and template literals that one instruction cannot make.

use tiderace_frontend::text::Text;
use tiderace_frontend::tree::Descriptor;

use crate::feedback::AccessMode;
use crate::function::DescriptorCell;
use crate::heap::{Gc, List, Managed};
use crate::object::for_each_enumerable;
use crate::object::{Array, Attributes, IntegrityLevel, Object, PropertyKey};
use crate::{JsResult, Value, Vm};

pub fn append_elements(vm: &mut Vm, array: Gc<Array>, values: &[Value]) -> JsResult<()> {
    values.iter().try_for_each(|&value| array.append(vm, value))
}

pub fn append_spread(vm: &mut Vm, array: Gc<Array>, iterable: Value) -> JsResult<()> {
    array.append_spread(vm, iterable)
}

/// `{ ...source }`
#[inline]
pub fn spread_object(vm: &mut Vm, source: Value) -> JsResult<Value> {
    match source
        .as_object()
        .and_then(|source| source.copy_with_same_shape(vm))
    {
        Some(copy) => Ok(copy.into()),
        None => spread_other(vm, source),
    }
}

#[inline(never)]
fn spread_other(vm: &mut Vm, source: Value) -> JsResult<Value> {
    if let Some(source) = source.as_object()
        && let Some(copy) = source.copy_table(vm)?
    {
        return Ok(copy.into());
    }
    let copy = Object::new(vm);
    copy_data_properties(vm, copy, source, &[]).map(|()| copy.into())
}

/// [CopyDataProperties](https://tc39.es/ecma262/#sec-copydataproperties)
pub fn copy_data_properties(
    vm: &mut Vm,
    target: Gc<Object>,
    source: Value,
    excluded: &[Value],
) -> JsResult<()> {
    if source.is_nullish() {
        return Ok(());
    }
    if let Some(source) = source.as_object()
        && target.copy_by_shape(vm, source, AccessMode::Define, excluded)
    {
        return Ok(());
    }
    let mut skipped = List::<PropertyKey>::new();
    for key in excluded {
        let key = key.to_property_key(vm)?;
        skipped.push(vm, key);
    }
    let source = source.to_object(vm)?;
    if skipped.is_empty() {
        return for_each_enumerable(vm, source, true, |vm, key, value| {
            vm.put_cached(target, key, value, AccessMode::Define)
        });
    }
    for &key in source
        .own_keys(vm)?
        .iter()
        .filter(|key| !skipped.contains(key))
    {
        vm.poll()?;
        if source
            .get_own_property(vm, key)?
            .is_some_and(|property| property.is_enumerable())
        {
            let value = source.get(vm, key)?;
            target.create_data_property(vm, key, value)?;
        }
    }
    Ok(())
}

pub fn set_prototype(vm: &mut Vm, object: Gc<Object>, prototype: Value) -> JsResult<()> {
    if prototype.is_object() || prototype.is_null() {
        object.set_prototype_of(vm, prototype.as_object())?;
    }
    Ok(())
}

/// [GetTemplateObject](https://tc39.es/ecma262/#sec-gettemplateobject)
pub fn template_object(vm: &mut Vm, site: Managed<DescriptorCell>) -> JsResult<Value> {
    if let Descriptor::Template { cooked, raw } = &*site.descriptor
        && site.cache.get().is_undefined()
    {
        let template = array_of_strings(vm, cooked.iter().map(Option::as_ref));
        let raw = array_of_strings(vm, raw.iter().map(Some));
        raw.set_integrity_level(vm, IntegrityLevel::Frozen)?;
        template.add_property(vm, "raw", raw.into(), Attributes::NONE);
        template.set_integrity_level(vm, IntegrityLevel::Frozen)?;
        site.cache.set(vm, site, template.into());
    }
    Ok(site.cache.get())
}

fn array_of_strings<'a>(vm: &mut Vm, texts: impl Iterator<Item = Option<&'a Text>>) -> Gc<Object> {
    let array = Array::new(vm);
    for text in texts {
        let string = text.map_or(Value::UNDEFINED, |text| vm.intern(text.into()).into());
        array.push(vm, string);
    }
    array.object()
}
