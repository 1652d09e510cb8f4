//! Looking for one string in another, in linear time.

use memchr::memmem;
use smallvec::SmallVec;
use tiderace_regexp::find_ends;
use tiderace_runtime::string::Chars;

/// Needles for which this many places look right and are not get a searcher that takes time to
/// prepare.
const MAX_FALSE_STARTS: usize = 8;
/// What a false start costs besides its comparison, in code units.
const RESTART_COST: usize = 16;
/// The longest needle for which a table is made, which takes six bytes for each code unit.
const MAX_TABULATED: usize = 1 << 16;

/// [StringIndexOf](https://tc39.es/ecma262/#sec-stringindexof)
#[inline(always)]
pub fn find(text: Chars<'_>, needle: Chars<'_>, from: usize) -> Option<usize> {
    match (text, needle) {
        (Chars::Latin1(units), Chars::Latin1(&[unit])) => {
            Some(from + find_byte(units.get(from..)?, unit)?)
        }
        (Chars::Latin1(units), Chars::Latin1(needle)) => find_latin1(units, needle, from),
        _ => find_any(text, needle, from),
    }
}

/// What programs look for is mostly near, and `memchr` takes a while to start.
#[inline(always)]
fn find_byte(bytes: &[u8], wanted: u8) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xff;
    let Some((near, far)) = bytes.split_first_chunk() else {
        return bytes.iter().position(|&byte| byte == wanted);
    };
    let differences = u128::from_le_bytes(*near) ^ (ONES * u128::from(wanted));
    // The lowest bit that is set here belongs to the first byte that is 0.
    match differences.wrapping_sub(ONES) & !differences & (ONES << 7) {
        0 => Some(near.len() + memchr::memchr(wanted, far)?),
        zeroes => Some((zeroes.trailing_zeros() / u8::BITS) as usize),
    }
}

fn find_latin1(text: &[u8], needle: &[u8], from: usize) -> Option<usize> {
    find_by_ends(Chars::Latin1(text), Chars::Latin1(needle), from)
}

fn find_any(text: Chars<'_>, needle: Chars<'_>, from: usize) -> Option<usize> {
    find_by_ends(text, needle, from)
}

/// Compares the needle wherever its first and its last code unit are in place.
#[inline(always)]
fn find_by_ends(text: Chars<'_>, needle: Chars<'_>, from: usize) -> Option<usize> {
    if from + needle.len() > text.len() {
        return None;
    }
    let Some(first) = needle.get(0) else {
        return Some(from);
    };
    let (mut position, distance) = (from, needle.len() - 1);
    let last = needle.at(distance);
    // Comparisons that fail may cost as much in all as the text that has been passed.
    for false_starts in 0.. {
        position += match text.slice(position..text.len()) {
            Chars::Latin1(units) => find_ends(
                units,
                first.try_into().ok()?,
                last.try_into().ok()?,
                distance,
            ),
            Chars::Wide(units) => find_ends(units, first, last, distance),
        }?;
        if distance < 2 || text.slice(position..position + needle.len()) == needle {
            return Some(position);
        }
        position += 1;
        if false_starts > MAX_FALSE_STARTS + (position - from) / (needle.len() + RESTART_COST) {
            break;
        }
    }
    let offset = match (text.slice(position..text.len()), needle) {
        (Chars::Latin1(rest), Chars::Latin1(needle)) => memmem::find(rest, needle),
        (rest, _) => find_units(rest.iter(), needle.iter()),
    };
    Some(position + offset?)
}

pub fn find_last(text: Chars<'_>, needle: Chars<'_>) -> Option<usize> {
    match (text, needle) {
        (Chars::Latin1(text), Chars::Latin1(&[unit])) => memchr::memrchr(unit, text),
        (Chars::Latin1(text), Chars::Latin1(needle)) => memmem::rfind(text, needle),
        _ => find_units(text.iter().rev(), needle.iter().rev())
            .map(|back| text.len() - needle.len() - back),
    }
}

/// `memchr` searches only bytes.
fn find_units<I: ExactSizeIterator<Item = u16> + Clone>(text: I, needle: I) -> Option<usize> {
    if needle.len() <= MAX_TABULATED {
        knuth_morris_pratt(text, needle)
    } else {
        rabin_karp(text, needle)
    }
}

/// Needs no memory. The hash has a random base, so that no program can make it collide; the result
/// is the same for all.
fn rabin_karp<I: ExactSizeIterator<Item = u16> + Clone>(text: I, needle: I) -> Option<usize> {
    const PRIME: u64 = (1 << 61) - 1;
    // `a * b + c`, modulo the prime.
    let multiply_add = |a: u64, b: u64, c: u64| {
        let wide = u128::from(a) * u128::from(b) + u128::from(c);
        let folded = (wide as u64 & PRIME) + (wide >> 61) as u64;
        if folded >= PRIME {
            folded - PRIME
        } else {
            folded
        }
    };
    let last_start = text.len().checked_sub(needle.len())?;
    let base = fastrand::Rng::new().u64(1 << 16..PRIME);
    let mut entering = text.clone();
    let mut wanted = 0;
    let mut hash = 0;
    let mut weight = 1;
    for unit in needle.clone() {
        wanted = multiply_add(wanted, base, unit.into());
        hash = multiply_add(hash, base, entering.next()?.into());
        weight = multiply_add(weight, base, 0);
    }
    let mut window = text;
    for start in 0..=last_start {
        if hash == wanted && window.clone().take(needle.len()).eq(needle.clone()) {
            return Some(start);
        }
        let change = multiply_add(
            PRIME - weight,
            window.next()?.into(),
            entering.next()?.into(),
        );
        hash = multiply_add(hash, base, change);
    }
    None
}

fn knuth_morris_pratt(
    mut text: impl Iterator<Item = u16>,
    needle: impl Iterator<Item = u16>,
) -> Option<usize> {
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
