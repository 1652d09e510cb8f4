//! Looking for one string in another, in linear time.

use memchr::memmem;
use smallvec::SmallVec;

use super::{clamped, this_string};
use crate::builtins::regexp::is_regexp;
use crate::function::Args;
use crate::string::Chars;
use crate::{JsResult, Value, Vm};

const MAX_FALSE_STARTS: usize = 8;

/// [StringIndexOf](https://tc39.es/ecma262/#sec-stringindexof)
pub(crate) fn find(text: Chars<'_>, needle: Chars<'_>, from: usize) -> Option<usize> {
    if from + needle.len() > text.len() {
        return None;
    }
    let Some(first) = needle.get(0) else { return Some(from) };
    // Looking for the first unit needs no preparation, and is quickest unless that unit is common.
    let (mut position, starts) = (from, text.slice(0..text.len() - needle.len() + 1));
    for _ in 0..MAX_FALSE_STARTS {
        position += find_unit(starts.slice(position..starts.len()), first)?;
        if needle.len() == 1 || text.slice(position..position + needle.len()) == needle {
            return Some(position);
        }
        position += 1;
    }
    let offset = match (text.slice(position..text.len()), needle) {
        (Chars::Latin1(rest), Chars::Latin1(needle)) => memmem::find(rest, needle),
        (Chars::Wide(rest), _) => knuth_morris_pratt(rest.iter().copied(), needle.iter()),
        (rest, _) => knuth_morris_pratt(rest.iter(), needle.iter()),
    };
    Some(position + offset?)
}

#[inline]
fn find_unit(text: Chars<'_>, wanted: u16) -> Option<usize> {
    match text {
        Chars::Latin1(units) if units.len() < 16 => units.iter().position(|&unit| u16::from(unit) == wanted),
        Chars::Latin1(units) => memchr::memchr(wanted.try_into().ok()?, units),
        Chars::Wide(units) => {
            // A test of a whole chunk, without an early exit, becomes vector instructions.
            let lacks = |chunk: &&[u16; 16]| chunk.iter().fold(true, |lacks, &unit| lacks & (unit != wanted));
            let skipped = 16 * units.as_chunks().0.iter().take_while(lacks).count();
            Some(skipped + units[skipped..].iter().position(|&unit| unit == wanted)?)
        }
    }
}

fn find_last(text: Chars<'_>, needle: Chars<'_>) -> Option<usize> {
    match (text, needle) {
        (Chars::Latin1(text), Chars::Latin1(needle)) => memmem::rfind(text, needle),
        _ => knuth_morris_pratt(text.iter().rev(), needle.iter().rev()).map(|back| text.len() - needle.len() - back),
    }
}

/// `memchr` searches only bytes.
fn knuth_morris_pratt(mut text: impl Iterator<Item = u16>, needle: impl Iterator<Item = u16>) -> Option<usize> {
    let needle: SmallVec<[u16; 32]> = needle.collect();
    if needle.is_empty() {
        return Some(0);
    }
    let advance = |borders: &[u32], mut matched: usize, unit| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle[matched] == unit)
    };
    // For each prefix, the length of the longest shorter prefix that it ends with.
    let mut borders: SmallVec<[u32; 32]> = smallvec::smallvec![0; needle.len()];
    for index in 1..needle.len() {
        borders[index] = advance(&borders, borders[index - 1] as usize, needle[index]) as u32;
    }
    let mut matched = 0;
    let last = text.position(|unit| {
        matched = advance(&borders, matched, unit);
        matched == needle.len()
    });
    Some(last? + 1 - needle.len())
}

/// The receiver and the first argument as strings.
#[inline]
fn operands<'a>(vm: &mut Vm, args: &Args<'_>, refuse_regexp: bool) -> JsResult<(Chars<'a>, Chars<'a>)> {
    let text = this_string(vm, args)?;
    if refuse_regexp && args.get(0).is_object() && is_regexp(vm, args.get(0))? {
        return Err(vm.type_error("The string to look for must not be a regular expression"));
    }
    let needle = args.get(0).to_js_string(vm)?;
    Ok((text.chars(vm), needle.chars(vm)))
}

fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::int(-1), Value::from)
}

pub(super) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, false)?;
    Ok(index_or_minus_one(find(text, needle, clamped(vm, args.get(1), text.len(), 0)?)))
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, false)?;
    let position = args.get(1).to_number(vm)?;
    let latest = if position.is_nan() { text.len() } else { (position as usize).min(text.len()) };
    Ok(index_or_minus_one(find_last(text.slice(0..text.len().min(latest + needle.len())), needle)))
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, true)?;
    Ok(find(text, needle, clamped(vm, args.get(1), text.len(), 0)?).is_some().into())
}

pub(super) fn starts_with(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, true)?;
    let start = clamped(vm, args.get(1), text.len(), 0)?;
    Ok((text.slice(start..text.len().min(start + needle.len())) == needle).into())
}

pub(super) fn ends_with(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, true)?;
    let end = clamped(vm, args.get(1), text.len(), text.len())?;
    Ok((text.slice(end.saturating_sub(needle.len())..end) == needle).into())
}
