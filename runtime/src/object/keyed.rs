//! The insertion-ordered hash table behind all four keyed collections.
//!
//! One run of values holds the entries, in the order of their insertion, and then a chain head for
//! each bucket. A deleted entry leaves a gap until the table is rebuilt. Entries are numbered for
//! good as they are added, so a [`Cursor`] finds its place again after any change, and the table
//! need not know its cursors.
//!
//! Objects and symbols are hashed by address, which never changes and decides nothing but the
//! bucket.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::bigint::JsBigInt;
use crate::heap::{ElementKind, Gc, GcCell, Header, Survivors, Sweep, Trace, Tracer, Values};
use crate::library::Intrinsic;
use crate::object::{Instance, Object, Payload, ShapeId};
use crate::{JsResult, Value, Vm};

const MIN_CAPACITY: usize = 4;
const MAX_CAPACITY: usize = 1 << 28;

// The fields of an entry. A link is the index of an entry, or the hole at the end of a chain.
const KEY: usize = 0;
const VALUE: usize = 1;
const LINK: usize = 2;
const SERIAL: usize = 3;
type Entry = [GcCell<Value>; 4];
const ENTRY_SIZE: usize = size_of::<Entry>() / size_of::<Value>();

/// The internal slot of a collection. In a set, each key is its own value.
#[derive(Default)]
pub struct Table<const IS_MAP: bool, const IS_WEAK: bool> {
    storage: Option<Gc<Values>>,
    /// The entries that have been written since the last rebuild, gaps included.
    used: usize,
    size: Cell<usize>,
    /// There are only gaps before this entry, which keeps a table that serves as a queue quick.
    first: usize,
    next_serial: u64,
}

pub type Collection<const IS_MAP: bool, const IS_WEAK: bool> = Gc<Instance<Table<IS_MAP, IS_WEAK>>>;

pub type Map = Collection<true, false>;
pub type Set = Collection<false, false>;
pub type WeakMap = Collection<true, true>;
pub type WeakSet = Collection<false, true>;

/// A place in the order of a collection.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The entries with a lower number have been visited.
    serial: u64,
    /// Where to go on, if no entry has moved since.
    index: usize,
}

/// A key in its canonical form, with its hash.
#[derive(Clone, Copy)]
struct Key {
    value: Value,
    hash: u32,
    has_contents: bool,
}

/// [CanonicalizeKeyedCollectionKey](https://tc39.es/ecma262/#sec-canonicalizekeyedcollectionkey)
#[inline]
pub fn canonical(key: Value) -> Value {
    if key == Value::number(-0.0) {
        Value::int(0)
    } else {
        key
    }
}

impl Key {
    #[inline(always)]
    fn new(vm: &mut Vm, value: Value) -> Key {
        let value = canonical(value);
        let contents = match value.as_string() {
            Some(string) => Some(string.content_hash(vm).into()),
            None => value.as_bigint().map(hash_bigint),
        };
        let bits = contents.unwrap_or(value.bits());
        let hash = ((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        Key {
            value,
            hash,
            has_contents: contents.is_some(),
        }
    }

    /// Hashing has flattened both, so this does not allocate.
    #[inline(always)]
    fn is(self, vm: &mut Vm, other: Value) -> bool {
        self.value == other
            || self.has_contents
                && Key::new(vm, other).hash == self.hash
                && self.value.same_value(vm, other)
    }
}

#[inline(never)]
fn hash_bigint(bigint: Gc<JsBigInt>) -> u64 {
    FxBuildHasher.hash_one(bigint.integer())
}

#[derive(Clone, Copy)]
struct View<'a> {
    entries: &'a [Entry],
    buckets: &'a [GcCell<Value>],
}

impl<'a> View<'a> {
    #[inline]
    fn of(storage: &'a Option<Gc<Values>>) -> View<'a> {
        let cells = storage.as_ref().map_or(&[][..], |storage| storage.cells());
        let (entries, buckets) = cells.split_at(cells.len() / (ENTRY_SIZE + 1) * ENTRY_SIZE);
        View {
            entries: entries.as_chunks().0,
            buckets,
        }
    }

    #[inline]
    fn bucket(self, key: Key) -> Option<&'a GcCell<Value>> {
        self.buckets
            .get(((u64::from(key.hash) * self.buckets.len() as u64) >> 32) as usize)
    }

    #[inline]
    fn follow(self, link: &GcCell<Value>) -> Option<&'a Entry> {
        link.get()
            .as_int()
            .map(|index| &self.entries[index as usize])
    }

    /// The entry for `key`, and the link that leads to it.
    #[inline(always)]
    fn find(self, vm: &mut Vm, key: Key) -> Option<(&'a Entry, &'a GcCell<Value>)> {
        let mut link = self.bucket(key)?;
        loop {
            let entry = self.follow(link)?;
            if key.is(vm, entry[KEY].get()) {
                return Some((entry, link));
            }
            link = &entry[LINK];
        }
    }

    /// Puts the entry at `index` first in the chain of `key`, and returns what is to be in it.
    #[inline]
    fn link(self, index: usize, key: Key, value: Value, serial: Value) -> [Value; ENTRY_SIZE] {
        let mut next = Value::HOLE;
        if let Some(bucket) = self.bucket(key) {
            next = bucket.get();
            bucket.set_immediate(index.into());
        }
        [key.value, value, next, serial]
    }
}

#[inline]
fn unlink(entry: &Entry, link: &GcCell<Value>) {
    link.set_immediate(entry[LINK].get());
    entry[KEY].set_immediate(Value::HOLE);
    entry[VALUE].set_immediate(Value::HOLE);
}

#[inline]
fn is_live(entry: &Entry) -> bool {
    !entry[KEY].get().is_hole()
}

#[inline]
fn serial_of(entry: &Entry) -> u64 {
    entry[SERIAL].get().as_number().unwrap_or_default() as u64
}

impl<const IS_MAP: bool, const IS_WEAK: bool> Table<IS_MAP, IS_WEAK> {
    pub fn create(vm: &mut Vm, prototype: Option<Gc<Object>>) -> Collection<IS_MAP, IS_WEAK> {
        Instance::new(vm, prototype, Table::default())
    }

    #[inline]
    fn written(&self) -> &[Entry] {
        &View::of(&self.storage).entries[..self.used]
    }
}

impl<const IS_MAP: bool, const IS_WEAK: bool> Collection<IS_MAP, IS_WEAK> {
    pub const PROTOTYPE: Intrinsic = match (IS_MAP, IS_WEAK) {
        (true, false) => Intrinsic::MapPrototype,
        (false, false) => Intrinsic::SetPrototype,
        (true, true) => Intrinsic::WeakMapPrototype,
        (false, true) => Intrinsic::WeakSetPrototype,
    };

    /// An empty collection with the original prototype.
    pub fn empty(vm: &mut Vm) -> Self {
        let prototype = vm.intrinsic(Self::PROTOTYPE);
        Table::create(vm, Some(prototype))
    }

    /// The shape of an empty collection, which it keeps unless it is given properties.
    pub fn original_shape(vm: &mut Vm) -> ShapeId {
        let prototype = vm.intrinsic(Self::PROTOTYPE);
        Instance::<Table<IS_MAP, IS_WEAK>>::root_shape(vm, Some(prototype)).id
    }

    #[inline]
    pub fn size(self) -> usize {
        self.data().size.get()
    }

    #[inline]
    fn storage(self) -> Option<Gc<Values>> {
        self.data().storage
    }

    #[inline]
    fn capacity(self) -> usize {
        View::of(&self.storage()).entries.len()
    }

    /// The cell that traces the entries.
    #[inline]
    fn owner_of_entries(self) -> Gc<Header> {
        match self.storage() {
            Some(storage) if !IS_WEAK => storage.erase(),
            _ => self.erase(),
        }
    }

    #[inline(always)]
    pub fn lookup(self, vm: &mut Vm, key: Value) -> Option<Value> {
        let key = Key::new(vm, key);
        let storage = self.storage();
        let (entry, _) = View::of(&storage).find(vm, key)?;
        Some(entry[VALUE].get())
    }

    #[inline]
    pub fn contains(self, vm: &mut Vm, key: Value) -> bool {
        self.lookup(vm, key).is_some()
    }

    #[inline]
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> JsResult<()> {
        let key = Key::new(vm, key);
        if let Some((entry, _)) = View::of(&self.storage()).find(vm, key) {
            if IS_MAP {
                entry[VALUE].set(vm, self.owner_of_entries(), value);
            }
            return Ok(());
        }
        if self.data().used == self.capacity() {
            self.rebuild(vm)?;
        }

        let mut table = self.data_mut(vm);
        let storage = table.storage;
        let index = table.used;
        let serial = table.next_serial.into();
        table.used += 1;
        table.next_serial += 1;
        *table.size.get_mut() += 1;
        drop(table);

        let view = View::of(&storage);
        let value = if IS_MAP { value } else { key.value };
        let fields = view.link(index, key, value, serial);
        let entry = GcCell::open(&view.entries[index], vm, self.owner_of_entries());
        for (cell, field) in entry.iter().zip(fields) {
            cell.set(field);
        }
        Ok(())
    }

    /// `make` may change the collection.
    pub fn lookup_or_insert(
        self,
        vm: &mut Vm,
        key: Value,
        make: impl FnOnce(&mut Vm) -> JsResult<Value>,
    ) -> JsResult<Value> {
        if let Some(value) = self.lookup(vm, key) {
            return Ok(value);
        }
        let value = make(vm)?;
        self.insert(vm, key, value)?;
        Ok(value)
    }

    /// Whether `key` was there.
    pub fn remove(self, vm: &mut Vm, key: Value) -> JsResult<bool> {
        let key = Key::new(vm, key);
        let storage = self.storage();
        let Some((entry, link)) = View::of(&storage).find(vm, key) else {
            return Ok(false);
        };
        unlink(entry, link);
        let mut table = self.data_mut(vm);
        *table.size.get_mut() -= 1;
        table.first += table.written()[table.first..]
            .iter()
            .take_while(|entry| !is_live(entry))
            .count();
        drop(table);
        if self.size().max(MIN_CAPACITY) * 8 <= self.capacity() {
            self.rebuild(vm)?;
        }
        Ok(true)
    }

    pub fn clear(self, vm: &mut Vm) {
        let mut table = self.data_mut(vm);
        *table = Table {
            next_serial: table.next_serial,
            ..Table::default()
        };
    }

    /// The key and the value at `cursor`, which moves past them.
    #[inline]
    pub fn advance(self, cursor: &mut Cursor) -> Option<(Value, Value)> {
        let table = self.data();
        let entries = table.written();
        let is_in_place = cursor.index == 0
            || entries
                .get(cursor.index - 1)
                .is_some_and(|visited| serial_of(visited) + 1 == cursor.serial);
        let start = match is_in_place {
            true => cursor.index,
            false => entries.partition_point(|entry| serial_of(entry) < cursor.serial),
        };
        let index =
            (start.max(table.first)..entries.len()).find(|&index| is_live(&entries[index]))?;
        let entry = &entries[index];
        *cursor = Cursor {
            serial: serial_of(entry) + 1,
            index: index + 1,
        };
        Some((entry[KEY].get(), entry[VALUE].get()))
    }

    /// The keys and values. The collection may change between any two steps.
    pub fn entries(self) -> impl Iterator<Item = (Value, Value)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.advance(&mut cursor))
    }

    /// Closes the gaps, and leaves room for as many entries again.
    #[inline(never)]
    fn rebuild(self, vm: &mut Vm) -> JsResult<()> {
        let capacity = (self.size() * 2).max(MIN_CAPACITY);
        if capacity > MAX_CAPACITY {
            return Err(vm.range_error(format!(
                "A collection cannot grow beyond {} entries",
                self.size()
            )));
        }
        let cells = capacity * (ENTRY_SIZE + 1);
        vm.check_allocation(cells * size_of::<Value>())?;
        // The collector does not look inside storage that is meant for numbers.
        let kind = if IS_WEAK {
            ElementKind::Int32
        } else {
            ElementKind::Generic
        };
        let fresh = Values::with_kind(vm, cells, kind);
        let storage = Some(fresh);
        let view = View::of(&storage);
        let old = self.data();
        let live = old.written().iter().filter(|entry| is_live(entry));
        for (index, entry) in live.enumerate() {
            vm.poll()?;
            let key = Key::new(vm, entry[KEY].get());
            let fields = view.link(index, key, entry[VALUE].get(), entry[SERIAL].get());
            for (cell, field) in view.entries[index].iter().zip(fields) {
                cell.init(fresh, field);
            }
        }
        drop(old);

        let mut table = self.data_mut(vm);
        table.storage = storage;
        table.used = table.size.get();
        table.first = 0;
        Ok(())
    }
}

// SAFETY: strong storage traces itself. A weak table forgets the entries whose keys have died, and
// keeps the values of the others.
unsafe impl<const IS_MAP: bool, const IS_WEAK: bool> Trace for Table<IS_MAP, IS_WEAK> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.storage.trace(tracer);
        if IS_WEAK {
            // SAFETY: it is not `Copy`, so it is traced where it lies.
            unsafe { tracer.sweep_later(self) };
        }
        if IS_WEAK && IS_MAP {
            for entry in self.written() {
                tracer.ephemeron(entry[KEY].get(), entry[VALUE].get());
            }
        }
    }
}

impl<const IS_MAP: bool, const IS_WEAK: bool> Sweep for Table<IS_MAP, IS_WEAK> {
    fn sweep(&self, survivors: &Survivors) {
        let view = View::of(&self.storage);
        for mut link in view.buckets {
            while let Some(entry) = view.follow(link) {
                if survivors.contains(entry[KEY].get()) {
                    link = &entry[LINK];
                } else {
                    unlink(entry, link);
                    self.size.update(|size| size - 1);
                }
            }
        }
    }
}

impl<const IS_MAP: bool, const IS_WEAK: bool> Payload for Table<IS_MAP, IS_WEAK> {}
