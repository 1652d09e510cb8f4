//! What an access to a named property does for every receiver of one shape. Inline caches and the
//! JIT both ask here.

use std::rc::Rc;

use crate::function;
use crate::heap::{Gc, Managed, Trace, Tracer};
use crate::object::{
    Attributes, Class, Found, Location, Object, Property, PropertyKey, Shape, ShapeId, Watch,
};
use crate::string::Name;
use crate::{Value, Vm};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AccessMode {
    #[default]
    Get,
    Set {
        is_strict: bool,
    },
    Define,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handler {
    /// Read or write the receiver's own slot.
    Field(Location),
    /// Read or write a slot of another object.
    HolderField(Gc<Object>, Location),
    /// An inherited value, or `undefined` for a property that is missing.
    Constant(Value),
    Getter(Value),
    Setter(Value),
    /// Write a new slot, and move to this shape.
    Add(Location, ShapeId),
    ArrayLength,
    StringLength,
}

impl Trace for Handler {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        match *self {
            Handler::HolderField(holder, _) => holder.trace(tracer),
            Handler::Constant(value) | Handler::Getter(value) | Handler::Setter(value) => {
                value.trace(tracer)
            }
            Handler::Add(_, shape) => shape.trace(tracer),
            Handler::Field(_) | Handler::ArrayLength | Handler::StringLength => {}
        }
    }
}

#[derive(Clone)]
pub struct Resolution {
    pub handler: Handler,
    /// The handler is right only while this holds.
    pub watch: Option<Rc<Watch>>,
}

impl Resolution {
    #[inline]
    pub(super) fn valid_handler(&self) -> Option<Handler> {
        self.watch
            .as_ref()
            .is_none_or(|watch| watch.holds())
            .then_some(self.handler)
    }
}

/// None if the shape does not decide it. `key` is no index.
pub fn resolve(
    vm: &mut Vm,
    shape: Managed<Shape>,
    key: PropertyKey,
    mode: AccessMode,
) -> Option<Resolution> {
    let unwatched = |handler| {
        Some(Resolution {
            handler,
            watch: None,
        })
    };
    let (is_get, is_define) = (mode == AccessMode::Get, mode == AccessMode::Define);
    match shape.class {
        Class::Array if key.is(vm, Name::length) => {
            return unwatched(Handler::ArrayLength).filter(|_| is_get);
        }
        _ if shape.id == ShapeId::STRING && key.is(vm, Name::length) => {
            return unwatched(Handler::StringLength).filter(|_| is_get);
        }
        Class::Primitive(_) if !is_get => return None,
        _ if shape.is_lazy_function() && (!is_get || function::is_own_key(vm, key)) => return None,
        _ if shape.is_obsolete() => return None,
        _ => {}
    }
    if is_intercepted(vm, shape, key) {
        return None;
    }
    let owner = shape.unique.as_ref().map(|unique| {
        unique.is_observed.set(true);
        unique.owner
    });
    let own = owner.map_or_else(|| shape.lookup(key), |owner| owner.find_named(vm, key));
    if let Some(own) = own.filter(|own| !own.attributes.contains(Attributes::ACCESSOR)) {
        let may_define = own.attributes == Attributes::ALL && !key.is_private();
        let may_write = is_writable_unseen(vm, shape, key, own) && (!is_define || may_define);
        return unwatched(Handler::Field(own.location)).filter(|_| is_get || may_write);
    }
    // Objects of one shared shape may have different accessors.
    if (own.is_some() && (owner.is_none() || is_define)) || (key.is_private() && !is_define) {
        return None;
    }
    let add = |vm: &mut Vm| {
        let next =
            Some(shape)
                .filter(|shape| shape.is_extensible)?
                .extended(vm, key, Attributes::ALL)?;
        Some(Handler::Add(shape.location(shape.slot_count()), next.id))
    };
    let first = match shape.class {
        Class::Primitive(prototype) => Some(vm.intrinsic(prototype)),
        _ => owner.or(shape.prototype),
    };
    let Some(first) = first.filter(|_| !is_define) else {
        return unwatched(if is_get {
            Handler::Constant(Value::UNDEFINED)
        } else {
            add(vm)?
        });
    };
    let (holder, watch) = find_watched(vm, first, key)?;
    let handler = match holder.map(|(holder, found)| property_of(holder, found)) {
        _ if is_get => reader(holder),
        Some(property) if !property.setter().is_undefined() => Handler::Setter(property.setter()),
        Some(property) if !property.is_writable() => return None,
        _ => add(vm)?,
    };
    Some(Resolution {
        handler,
        watch: Some(watch),
    })
}

/// How to read `key` from this very object, if it and its prototypes can be watched.
pub fn resolve_inherited(
    vm: &mut Vm,
    object: Gc<Object>,
    key: PropertyKey,
) -> Option<(Handler, Rc<Watch>)> {
    find_watched(vm, object, key).map(|(holder, watch)| (reader(holder), watch))
}

pub(super) type Holder = (Gc<Object>, Found);

pub(super) fn is_writable_unseen(
    vm: &Vm,
    shape: Managed<Shape>,
    key: PropertyKey,
    found: Found,
) -> bool {
    let decides_instance_shape = shape.class == Class::Closure && key.is(vm, Name::prototype);
    found.attributes.contains(Attributes::WRITABLE)
        && (found.is_mutable || !shape.is_unique())
        && !decides_instance_shape
}

pub(super) fn reader(holder: Option<Holder>) -> Handler {
    let Some((holder, found)) = holder else {
        return Handler::Constant(Value::UNDEFINED);
    };
    match property_of(holder, found) {
        property if !property.is_accessor() && found.is_mutable => {
            Handler::HolderField(holder, found.location)
        }
        property if !property.is_accessor() => Handler::Constant(property.value),
        property if property.getter().is_undefined() => Handler::Constant(Value::UNDEFINED),
        property => Handler::Getter(property.getter()),
    }
}

fn property_of(holder: Gc<Object>, found: Found) -> Property {
    Property {
        value: holder.load(found.location),
        attributes: found.attributes,
    }
}

fn is_intercepted(vm: &mut Vm, shape: Managed<Shape>, key: PropertyKey) -> bool {
    !key.is_private()
        && shape
            .class
            .exotic()
            .is_some_and(|exotic| exotic.intercepts(vm, key))
}

/// Looks `key` up from `first`, with a watch on each object on the way that passes its firing down
/// to the one before.
pub(super) fn find_watched(
    vm: &mut Vm,
    first: Gc<Object>,
    key: PropertyKey,
) -> Option<(Option<Holder>, Rc<Watch>)> {
    let (mut chain, mut holder, mut next) =
        (smallvec::SmallVec::<[_; 8]>::new(), None, Some(first));
    while let Some(object) = next {
        let found = object.find_named(vm, key);
        let shape = object.shape(vm);
        let is_length = shape.class == Class::Array && key.is(vm, Name::length);
        if !shape.is_unique() || is_length || is_intercepted(vm, shape, key) {
            return None;
        }
        chain.push((shape, found.is_some()));
        holder = found.map(|found| (object, found));
        next = shape.prototype.filter(|_| holder.is_none());
    }
    let mut inherited: Option<Rc<Watch>> = None;
    for (shape, is_own) in chain.into_iter().rev() {
        let (watch, is_new) = shape.watch(vm, key, is_own)?;
        inherited
            .filter(|_| is_new)
            .into_iter()
            .for_each(|inherited| inherited.add_dependent(&watch));
        inherited = Some(watch);
    }
    Some((holder, inherited?))
}
