//! How much of Rust's heap the results of a compilation take.

use crate::module::{Export, ModuleLinks};
use crate::text::Text;
use crate::tree::{Constant, Descriptor, FunctionTree, Lowered};

/// The bytes that the allocator uses for a block of `size`.
pub fn block(size: usize) -> usize {
    const OVERHEAD: usize = 24;
    if size == 0 { 0 } else { size + OVERHEAD }
}

/// What a function takes before it is lowered. Its source and its saved scopes are counted apart.
pub fn of_function(tree: &FunctionTree) -> usize {
    block(size_of::<FunctionTree>()) + of_text(&tree.name) + block(tree.display_name.capacity())
}

/// What lowering adds, without the inner functions.
pub fn of_lowered(tree: &Lowered) -> usize {
    let mut bytes = of_slice(&tree.nodes) + of_slice(&tree.positions) + of_slice(&tree.functions);
    bytes += of_slice(&tree.switch_tables) + of_slice(&tree.constants);
    bytes += tree
        .switch_tables
        .iter()
        .map(|table| of_slice(&table.cases))
        .sum::<usize>();
    bytes + tree.constants.iter().map(of_constant).sum::<usize>()
}

pub fn of_constant(constant: &Constant) -> usize {
    match constant {
        Constant::Number(_) => 0,
        Constant::String(text) => of_text(text),
        Constant::BigInt(value) => block(value.bits() as usize / 8),
        Constant::Keys(keys) => of_texts(keys),
        Constant::Descriptor(descriptor) => {
            block(size_of::<Descriptor>()) + of_descriptor(descriptor)
        }
    }
}

fn of_descriptor(descriptor: &Descriptor) -> usize {
    match descriptor {
        Descriptor::Template { cooked, raw } => {
            of_slice(cooked) + cooked.iter().flatten().map(of_text).sum::<usize>() + of_texts(raw)
        }
        Descriptor::Globals(it) => {
            let lists = [
                &it.variables,
                &it.functions,
                &it.block_functions,
                &it.lets,
                &it.constants,
            ];
            lists.into_iter().map(|names| of_texts(names)).sum()
        }
        Descriptor::Scope(_) => 0,
        Descriptor::ParameterSlots(slots) => of_slice(slots),
    }
}

pub fn of_links(links: &ModuleLinks) -> usize {
    let mut bytes = of_slice(&links.requests) + of_slice(&links.imports);
    bytes += of_slice(&links.exports) + of_slice(&links.star_exports);
    for request in &links.requests {
        bytes += of_text(&request.specifier) + of_slice(&request.attributes);
        bytes += request
            .attributes
            .iter()
            .map(|(key, value)| of_text(key) + of_text(value))
            .sum::<usize>();
    }
    for (_, import) in &links.imports {
        bytes += import.name.as_ref().map_or(0, of_text);
    }
    for (name, export) in &links.exports {
        bytes += of_text(name);
        if let Export::Indirect(import) = export {
            bytes += import.name.as_ref().map_or(0, of_text);
        }
    }
    bytes
}

pub fn of_slice<T>(items: &[T]) -> usize {
    block(size_of_val(items))
}

fn of_texts(texts: &[Text]) -> usize {
    of_slice(texts) + texts.iter().map(of_text).sum::<usize>()
}

fn of_text(text: &Text) -> usize {
    match text {
        Text::Latin1(bytes) => of_slice(bytes),
        Text::Wide(units) => of_slice(units),
    }
}
