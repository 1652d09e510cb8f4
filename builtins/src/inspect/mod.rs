//! Any value as text for a person, in the notation of Node.js. It calls no getter of a property
//! that it lists, and no trap of a proxy.

mod kinds;
mod layout;
mod primitive;

pub(super) use layout::width;

use tiderace_runtime::heap::{Charge, Gc, List};
use tiderace_runtime::object::proxy::innermost_target;
use tiderace_runtime::object::{Object, Property, PropertyKey};
use tiderace_runtime::{JsResult, Value, Vm};

use kinds::Outline;

/// How many levels inside a value are shown.
pub(super) const DEFAULT_DEPTH: usize = 2;
const LINE_WIDTH: usize = 80;
/// How many copies of a text there may be while it is laid out.
pub(super) const COPIES: usize = 3;

/// What `console.log` prints for `value`, except that a string is quoted.
pub fn inspect(vm: &mut Vm, value: Value) -> JsResult<String> {
    inspect_to_depth(vm, value, DEFAULT_DEPTH)
}

pub(super) fn inspect_to_depth(vm: &mut Vm, value: Value, depth: usize) -> JsResult<String> {
    Inspector::new(depth, LINE_WIDTH).value(vm, value)
}

pub(super) fn inspect_on_one_line(vm: &mut Vm, value: Value) -> JsResult<String> {
    Inspector::new(0, usize::MAX).value(vm, value)
}

/// Text in Rust's heap is held to the limits of a string.
pub(super) fn check_length(vm: &mut Vm, bytes: usize) -> JsResult<()> {
    vm.poll()?;
    vm.check_string_length(bytes)?;
    vm.check_allocation(bytes)
}

/// Moves every line but the first to the right.
pub(super) fn indented(vm: &mut Vm, text: &str, spaces: usize) -> JsResult<String> {
    check_length(vm, text.len() + text.matches('\n').count() * spaces)?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(spaces))))
}

pub(super) fn enumerable_keys(vm: &mut Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
    let candidates = object.own_keys(vm)?;
    only_enumerable(vm, object, &candidates)
}

fn only_enumerable(
    vm: &mut Vm,
    object: Gc<Object>,
    candidates: &[PropertyKey],
) -> JsResult<List<PropertyKey>> {
    let mut keys = List::new();
    for &key in candidates {
        vm.poll()?;
        if object
            .get_own_property(vm, key)?
            .is_some_and(Property::is_enumerable)
        {
            keys.push(vm, key);
        }
    }
    Ok(keys)
}

struct Inspector {
    max_depth: usize,
    line_width: usize,
    /// The objects being printed, outermost first.
    open: List<Gc<Object>>,
    /// Those that were met inside themselves. Each is labelled with its place here.
    circular: List<Gc<Object>>,
    /// The depth of the object that was opened last.
    last_depth: usize,
    /// The size of the entries that the open objects have so far.
    bytes: usize,
    charge: Charge,
}

impl Inspector {
    fn new(max_depth: usize, line_width: usize) -> Inspector {
        Inspector {
            max_depth,
            line_width,
            open: List::new(),
            circular: List::new(),
            last_depth: 0,
            bytes: 0,
            charge: Charge::default(),
        }
    }

    fn indent(&self) -> usize {
        self.open.len() * 2
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> JsResult<String> {
        let held_before = self.bytes;
        let text = match value.as_object().map(innermost_target) {
            None => primitive::show(vm, value, self.indent(), self.line_width),
            Some(None) => "<Revoked Proxy>".to_owned(),
            Some(Some(object)) => self.object(vm, object)?,
        };
        self.bytes = held_before;
        self.hold(vm, &text)?;
        Ok(text)
    }

    fn hold(&mut self, vm: &mut Vm, text: &str) -> JsResult<()> {
        self.bytes += text.len() + size_of::<String>();
        vm.poll()?;
        vm.check_string_length(self.bytes)?;
        self.charge.raise_to(vm, COPIES * self.bytes)
    }

    fn label(&self, object: Gc<Object>) -> Option<usize> {
        self.circular
            .iter()
            .position(|&other| other == object)
            .map(|index| index + 1)
    }

    fn object(&mut self, vm: &mut Vm, object: Gc<Object>) -> JsResult<String> {
        vm.check_stack()?;
        if self.open.contains(&object) {
            if self.label(object).is_none() {
                self.circular.push(vm, object);
            }
            return Ok(format!(
                "[Circular *{}]",
                self.label(object).unwrap_or_default()
            ));
        }
        let Outline {
            mut head,
            name,
            contents,
            keys,
        } = Outline::of(vm, object)?;
        head = indented(vm, &head, self.indent())?;
        self.hold(vm, &head)?;
        let (depth, [open, close]) = (self.open.len(), contents.brackets());
        let spaced = |head: &str| {
            if head.is_empty() {
                open.to_string()
            } else {
                format!("{head} {open}")
            }
        };
        if keys.is_empty() && contents.is_empty() {
            return Ok(if contents.stands_alone() {
                head
            } else {
                format!("{}{close}", spaced(&head))
            });
        }
        if depth > self.max_depth {
            return Ok(name);
        }
        self.open.push(vm, object);
        self.last_depth = depth;
        let mut entries = self.contents(vm, &contents)?;
        for &key in keys.iter() {
            let Some(property) = object.get_own_property(vm, key)? else {
                continue;
            };
            let (key, value) = (primitive::key(vm, key), self.property(vm, property)?);
            self.hold(vm, &key)?;
            entries.texts.push(if property.is_enumerable() {
                format!("{key}: {value}")
            } else {
                format!("[{key}]: {value}")
            });
        }
        self.open.pop();
        if let Some(label) = self.label(object) {
            head = format!("<ref *{label}> {head}").trim_end().to_owned();
        }
        // Only the three innermost levels may share a line.
        let may_share_line = self.last_depth - depth < 3;
        Ok(entries.arrange(
            &spaced(&head),
            close,
            self.indent(),
            self.line_width,
            may_share_line,
        ))
    }

    fn property(&mut self, vm: &mut Vm, property: Property) -> JsResult<String> {
        if !property.is_accessor() {
            return self.value(vm, property.value);
        }
        Ok(String::from(
            match (
                property.getter().is_undefined(),
                property.setter().is_undefined(),
            ) {
                (false, false) => "[Getter/Setter]",
                (false, true) => "[Getter]",
                (true, false) => "[Setter]",
                (true, true) => "undefined",
            },
        ))
    }
}
