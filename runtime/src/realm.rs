//! The globals, the intrinsics that have been made so far, and the assumptions that hold for all of
//! them.

use std::rc::Rc;

use tiderace_frontend::tree::Flavor;

use crate::feedback::{Handler, resolve_inherited};
use crate::heap::{Gc, Managed, trace_fields};
use crate::library::{Builtin, Intrinsic, Original};
use crate::object::{
    Attributes, Class, IntoKey, Object, PropertyKey, Shape, ShapeId, Watch, descriptor_shape,
};
use crate::string::{Name, WellKnown};
use crate::{Value, Vm};

/// Each holds until a program does something rare.
pub struct Protectors {
    /// `Array.prototype` and `Object.prototype` have no elements, and their original prototypes.
    pub no_inherited_elements: Rc<Watch>,
    pub no_detached_buffers: Rc<Watch>,
    array_iteration: Option<Rc<Watch>>,
    array_species: Option<Rc<Watch>>,
    pub(crate) promises: Option<Rc<Watch>>,
}

impl Protectors {
    pub(crate) fn new() -> Protectors {
        Protectors {
            no_inherited_elements: Watch::new(),
            no_detached_buffers: Watch::new(),
            array_iteration: None,
            array_species: None,
            promises: None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum CommonShape {
    Object,
    Array,
    NativeFunction,
    Closure,
    GeneratorClosure,
    AsyncClosure,
    AsyncGeneratorClosure,
    /// `length`, `callee` and `Symbol.iterator`.
    Arguments,
    /// The same, but `callee` is an accessor that throws.
    PoisonedArguments,
    /// The same as `Arguments`, for those whose elements are linked to the parameters.
    MappedArguments,
    DataDescriptor,
    AccessorDescriptor,
    Promise,
    /// The coroutine of an async function, which no program sees.
    AsyncCall,
    /// `value` and `done`.
    IteratorResult,
}

impl CommonShape {
    pub fn of_closure(flavor: Flavor) -> CommonShape {
        match flavor {
            Flavor::Plain => CommonShape::Closure,
            Flavor::Generator => CommonShape::GeneratorClosure,
            Flavor::Async => CommonShape::AsyncClosure,
            Flavor::AsyncGenerator => CommonShape::AsyncGeneratorClosure,
        }
    }
}

pub(crate) struct Realm {
    intrinsics: [Option<Gc<Object>>; Intrinsic::ALL.len()],
    common_shapes: [Option<Managed<Shape>>; CommonShape::IteratorResult as usize + 1],
    primitive_shapes: Vec<Managed<Shape>>,
    /// The roots of the shapes without a prototype.
    pub orphan_roots: Vec<(u8, Managed<Shape>)>,
}

impl Realm {
    pub fn new() -> Realm {
        Realm {
            intrinsics: [None; _],
            common_shapes: [None; _],
            primitive_shapes: Vec::new(),
            orphan_roots: Vec::new(),
        }
    }
}

trace_fields!(Realm {
    intrinsics,
    common_shapes,
    primitive_shapes,
    orphan_roots
});

impl Vm {
    pub(crate) fn add_primitive_shapes(&mut self) {
        for (id, prototype) in [
            (ShapeId::STRING, Intrinsic::StringPrototype),
            (ShapeId::SYMBOL, Intrinsic::SymbolPrototype),
            (ShapeId::BIGINT, Intrinsic::BigIntPrototype),
            (ShapeId::NUMBER, Intrinsic::NumberPrototype),
            (ShapeId::BOOLEAN, Intrinsic::BooleanPrototype),
        ] {
            let shape = self.add_primitive_shape(prototype);
            debug_assert_eq!(shape.id, id);
            self.realm.primitive_shapes.push(shape);
        }
    }

    #[inline]
    pub fn intrinsic(&mut self, which: Intrinsic) -> Gc<Object> {
        self.realm.intrinsics[which as usize].unwrap_or_else(|| self.make_intrinsic(which))
    }

    #[cold]
    fn make_intrinsic(&mut self, which: Intrinsic) -> Gc<Object> {
        let object = (self.library.create_intrinsic)(self, which);
        if let Some(unique) = &object.make_unique(self).unique {
            unique.state.borrow_mut_adding_nothing().intrinsic = Some(which);
        }
        object.header.set_flag(Object::LAZY, true);
        *self.realm.intrinsics[which as usize].insert(object)
    }

    pub fn global(&mut self) -> Gc<Object> {
        self.intrinsic(Intrinsic::Global)
    }

    /// Holds the top-level `let`, `const` (read-only) and `class` bindings of scripts, as the hole
    /// until initialized.
    pub fn global_lexicals(&mut self) -> Gc<Object> {
        self.intrinsic(Intrinsic::GlobalLexicals)
    }

    #[inline]
    pub(crate) fn is_array_or_object_prototype(&self, object: Gc<Object>) -> bool {
        let is = |which: Intrinsic| self.realm.intrinsics[which as usize] == Some(object);
        is(Intrinsic::ArrayPrototype) || is(Intrinsic::ObjectPrototype)
    }

    #[inline]
    pub fn common_shape(&mut self, which: CommonShape) -> Managed<Shape> {
        self.realm.common_shapes[which as usize].unwrap_or_else(|| self.make_common_shape(which))
    }

    #[cold]
    fn make_common_shape(&mut self, which: CommonShape) -> Managed<Shape> {
        let mut root = |prototype, class, capacity| {
            let prototype = self.intrinsic(prototype);
            self.root_shape(Some(prototype), class, capacity)
        };
        let shape = match which {
            CommonShape::Object => self.literal_shape(&[]),
            CommonShape::MappedArguments => crate::language::MappedArguments::shape(self),
            CommonShape::DataDescriptor => descriptor_shape(self, [Name::value, Name::writable]),
            CommonShape::AccessorDescriptor => descriptor_shape(self, [Name::get, Name::set]),
            CommonShape::Array => root(Intrinsic::ArrayPrototype, Class::Array, 0),
            CommonShape::NativeFunction => {
                root(Intrinsic::FunctionPrototype, Class::NativeFunction, 0)
            }
            CommonShape::Closure => root(Intrinsic::FunctionPrototype, Class::Closure, 0),
            CommonShape::GeneratorClosure => {
                root(Intrinsic::GeneratorFunctionPrototype, Class::Closure, 0)
            }
            CommonShape::AsyncClosure => root(Intrinsic::AsyncFunctionPrototype, Class::Closure, 0),
            CommonShape::AsyncGeneratorClosure => root(
                Intrinsic::AsyncGeneratorFunctionPrototype,
                Class::Closure,
                0,
            ),
            CommonShape::Arguments | CommonShape::PoisonedArguments => {
                let root = root(Intrinsic::ObjectPrototype, Class::Arguments, 3);
                let callee = if matches!(which, CommonShape::Arguments) {
                    Attributes::HIDDEN
                } else {
                    Attributes::ACCESSOR
                };
                let properties = [
                    (Name::length.into_key(self), Attributes::HIDDEN),
                    (Name::callee.into_key(self), callee),
                    (WellKnown::Iterator.into_key(self), Attributes::HIDDEN),
                ];
                properties
                    .into_iter()
                    .fold(root, |shape, (key, attributes)| {
                        shape.with_property(self, key, attributes)
                    })
            }
            CommonShape::Promise => crate::promise::original_shape(self),
            CommonShape::AsyncCall => self.root_shape(None, Class::Coroutine, 0),
            CommonShape::IteratorResult => {
                let keys = [Name::value.into_key(self), Name::done.into_key(self)];
                self.literal_shape(&keys)
            }
        };
        *self.realm.common_shapes[which as usize].insert(shape)
    }

    /// A watch that holds while looking `key` up from `object` finds `original`, as a value or as a
    /// getter. Fast paths keep it to know that they cannot be observed.
    pub fn watch_original(
        &mut self,
        object: Gc<Object>,
        key: impl IntoKey,
        original: Original,
    ) -> Option<Rc<Watch>> {
        let key: PropertyKey = key.into_key(self);
        let (Handler::Constant(value) | Handler::Getter(value), watch) =
            resolve_inherited(self, object, key)?
        else {
            return None;
        };
        (Original::of(value) == Some(original)).then_some(watch)
    }

    /// Holds while an array with the original shape is iterated by the original iterator.
    pub fn array_iteration_watch(&mut self) -> Rc<Watch> {
        if let Some(watch) = &self.protectors.array_iteration {
            return watch.clone();
        }
        let array_prototype = self.intrinsic(Intrinsic::ArrayPrototype);
        let iterator_prototype = self.intrinsic(Intrinsic::ArrayIteratorPrototype);
        let watch = Watch::new();
        let close = Name::r#return.into_key(self);
        let closing = resolve_inherited(self, iterator_prototype, close);
        for original in [
            closing
                .filter(|(handler, _)| *handler == Handler::Constant(Value::UNDEFINED))
                .map(|(_, watch)| watch),
            self.watch_original(array_prototype, WellKnown::Iterator, Original::ArrayValues),
            self.watch_original(
                iterator_prototype,
                Name::next,
                Original::Inlined(Builtin::ArrayIteratorNext),
            ),
        ] {
            original.map_or_else(|| watch.fire(), |original| original.add_dependent(&watch));
        }
        self.protectors.array_iteration.insert(watch).clone()
    }

    /// Holds while the species of an array with the original shape is `Array`.
    #[inline]
    pub fn array_species_watch(&mut self) -> &Rc<Watch> {
        let watch = self
            .protectors
            .array_species
            .take()
            .unwrap_or_else(|| self.watch_array_species());
        self.protectors.array_species.insert(watch)
    }

    #[cold]
    fn watch_array_species(&mut self) -> Rc<Watch> {
        let (constructor, prototype) = (
            self.intrinsic(Intrinsic::Array),
            self.intrinsic(Intrinsic::ArrayPrototype),
        );
        let key = Name::constructor.into_key(self);
        let link = resolve_inherited(self, prototype, key)
            .filter(|(found, _)| *found == Handler::Constant(constructor.into()));
        let getter = self.watch_original(constructor, WellKnown::Species, Original::ArraySpecies);
        let watch = Watch::new();
        for original in [link.map(|(_, watch)| watch), getter] {
            original.map_or_else(|| watch.fire(), |original| original.add_dependent(&watch));
        }
        watch
    }

    /// Whether reading `length` and each index of `value` is all that iterating over it would do.
    #[inline]
    pub fn iterates_as_array(&mut self, value: Value) -> bool {
        value
            .as_object()
            .is_some_and(|object| object.shape_id() == self.common_shape(CommonShape::Array).id)
            && self.array_iteration_watch().holds()
    }
}
