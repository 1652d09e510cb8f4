//! [Keyed collections](https://tc39.es/ecma262/#sec-keyed-collections): the tables of `Map`, `Set`,
//! `WeakMap` and `WeakSet`. The four are one type, told apart by whether keys have values and
//! whether they are held weakly.

pub(super) mod iterator;
mod methods;
mod set_algebra;
mod table;

pub(super) use iterator::{MAP_ITERATOR_PROTOTYPE, SET_ITERATOR_PROTOTYPE, remaining};
pub use table::{Collection, Table};

use super::array::IterationKind::{Entries, Keys, Values};
use super::{Intrinsic, Member, Spec};
use crate::function::Args;
use crate::object::{Instance, ShapeId};
use crate::{JsResult, Value, Vm};
use iterator::iterate;

pub type Map = Collection<true, false>;
pub type Set = Collection<false, false>;
pub type WeakMap = Collection<true, true>;
pub type WeakSet = Collection<false, true>;

pub(super) static MAP: Spec = Spec::constructor(
    "Map",
    0,
    Map::construct,
    Intrinsic::MapPrototype,
    &[
        Member::method("groupBy", 2, methods::group_into_map),
        Member::SPECIES,
    ],
);

pub(super) static MAP_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Map),
    Member::method("get", 1, Map::get),
    Member::method("set", 2, Map::add),
    Member::method("has", 1, Map::has),
    Member::method("delete", 1, Map::delete),
    Member::method("clear", 0, Map::delete_all),
    Member::intrinsic("entries", Intrinsic::MapEntries),
    Member::method("forEach", 1, Map::for_each),
    Member::method("keys", 0, |vm, args| iterate::<true>(vm, args, Keys)),
    Member::getter("size", Map::get_size),
    Member::method("values", 0, |vm, args| iterate::<true>(vm, args, Values)),
    Member::method("getOrInsert", 2, Map::get_or_insert),
    Member::method("getOrInsertComputed", 2, Map::get_or_insert_computed),
    Member::tag("Map"),
    Member::intrinsic("@@iterator", Intrinsic::MapEntries),
]);

pub(super) static MAP_ENTRIES: Spec =
    Spec::function("entries", 0, |vm, args| iterate::<true>(vm, args, Entries));

pub(super) static SET: Spec = Spec::constructor(
    "Set",
    0,
    Set::construct,
    Intrinsic::SetPrototype,
    &[Member::SPECIES],
);

pub(super) static SET_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Set),
    Member::method("has", 1, Set::has),
    Member::method("add", 1, Set::add),
    Member::method("delete", 1, Set::delete),
    Member::method("clear", 0, Set::delete_all),
    Member::method("entries", 0, |vm, args| iterate::<false>(vm, args, Entries)),
    Member::method("forEach", 1, Set::for_each),
    Member::getter("size", Set::get_size),
    Member::intrinsic("values", Intrinsic::SetValues),
    Member::intrinsic("keys", Intrinsic::SetValues),
    Member::method("union", 1, set_algebra::union),
    Member::method("intersection", 1, set_algebra::intersection),
    Member::method("difference", 1, set_algebra::difference),
    Member::method("symmetricDifference", 1, set_algebra::symmetric_difference),
    Member::method("isSubsetOf", 1, set_algebra::is_subset_of),
    Member::method("isSupersetOf", 1, set_algebra::is_superset_of),
    Member::method("isDisjointFrom", 1, set_algebra::is_disjoint_from),
    Member::tag("Set"),
    Member::intrinsic("@@iterator", Intrinsic::SetValues),
]);

pub(super) static SET_VALUES: Spec =
    Spec::function("values", 0, |vm, args| iterate::<false>(vm, args, Values));

pub(super) static WEAK_MAP: Spec = Spec::constructor(
    "WeakMap",
    0,
    WeakMap::construct,
    Intrinsic::WeakMapPrototype,
    &[],
);

pub(super) static WEAK_MAP_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::WeakMap),
    Member::method("delete", 1, WeakMap::delete),
    Member::method("get", 1, WeakMap::get),
    Member::method("set", 2, WeakMap::add),
    Member::method("has", 1, WeakMap::has),
    Member::method("getOrInsert", 2, WeakMap::get_or_insert),
    Member::method("getOrInsertComputed", 2, WeakMap::get_or_insert_computed),
    Member::tag("WeakMap"),
]);

pub(super) static WEAK_SET: Spec = Spec::constructor(
    "WeakSet",
    0,
    WeakSet::construct,
    Intrinsic::WeakSetPrototype,
    &[],
);

pub(super) static WEAK_SET_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::WeakSet),
    Member::method("delete", 1, WeakSet::delete),
    Member::method("has", 1, WeakSet::has),
    Member::method("add", 1, WeakSet::add),
    Member::tag("WeakSet"),
]);

impl<const IS_MAP: bool, const IS_WEAK: bool> Collection<IS_MAP, IS_WEAK> {
    const KIND: (&str, Intrinsic) = match (IS_MAP, IS_WEAK) {
        (true, false) => ("Map", Intrinsic::MapPrototype),
        (false, false) => ("Set", Intrinsic::SetPrototype),
        (true, true) => ("WeakMap", Intrinsic::WeakMapPrototype),
        (false, true) => ("WeakSet", Intrinsic::WeakSetPrototype),
    };

    /// An empty collection with the original prototype.
    pub fn empty(vm: &mut Vm) -> Self {
        let prototype = vm.intrinsic(Self::KIND.1);
        Table::create(vm, Some(prototype))
    }

    /// That of an empty collection, which it keeps unless it is given properties.
    pub fn original_shape(vm: &mut Vm) -> ShapeId {
        let prototype = vm.intrinsic(Self::KIND.1);
        Instance::<Table<IS_MAP, IS_WEAK>>::root_shape(vm, Some(prototype)).id
    }

    #[inline]
    fn this(vm: &mut Vm, args: &Args<'_>) -> JsResult<Self> {
        args.this_instance(vm, Self::KIND.0)
    }

    /// Checks and canonicalizes a key that is to be added.
    #[inline]
    fn new_key(vm: &mut Vm, key: Value) -> JsResult<Value> {
        if IS_WEAK {
            super::weak::require_weak_target(vm, key)
        } else {
            Ok(table::canonical(key))
        }
    }
}
