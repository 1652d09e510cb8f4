//! Which characters are the same when case is ignored.
//!
//! Sets are closed under case as they are compiled, so only a backreference compares by case while
//! matching.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_properties::CodePointSetData;
use icu_properties::props::{ChangesWhenCasefolded, ChangesWhenCasemapped};

use crate::char_set::{CharSet, MAX_CODE_POINT};

/// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
pub fn canonicalize(code: u32, unicode: bool) -> u32 {
    let Some(character) = char::from_u32(code) else {
        return code;
    };
    if unicode {
        return CaseMapper::new().simple_fold(character).into();
    }
    if character.is_ascii() {
        return character.to_ascii_uppercase().into();
    }
    let mut buffer = [0; 4];
    let upper = CaseMapper::new().uppercase_to_string(
        character.encode_utf8(&mut buffer),
        &LanguageIdentifier::UNKNOWN,
    );
    let mut units = upper.encode_utf16();
    match (units.next(), units.next()) {
        (Some(unit), None) if unit >= 0x80 => unit.into(),
        _ => code,
    }
}

/// Adds every character that has the same canonical form as a member.
pub(crate) fn close(set: &CharSet, unicode: bool) -> CharSet {
    static ASCII: LazyLock<Variants> = LazyLock::new(|| Variants::new(0..0x80, false));
    static UNITS: LazyLock<Variants> =
        LazyLock::new(|| Variants::new(cased().filter(|&code| code <= 0xFFFF), false));
    static CODE_POINTS: LazyLock<Variants> = LazyLock::new(|| Variants::new(cased(), true));

    let variants = if unicode {
        &CODE_POINTS
    } else if set.overlaps(0x80..=MAX_CODE_POINT) {
        &UNITS
    } else {
        &ASCII
    };
    let mut ranges = set.ranges().to_vec();
    for &(first, last) in set.ranges() {
        let outside = variants
            .of(first, last)
            .filter(|other| !(first..=last).contains(other));
        ranges.extend(outside.map(|other| (other, other)));
    }
    CharSet::new(ranges)
}

/// Every character that may have a variant, some of them twice.
fn cased() -> impl Iterator<Item = u32> {
    let sets = [
        CodePointSetData::new::<ChangesWhenCasemapped>(),
        CodePointSetData::new::<ChangesWhenCasefolded>(),
    ];
    sets.into_iter().flat_map(|set| set.iter_ranges()).flatten()
}

/// The ordered pairs of different characters with one canonical form, sorted.
struct Variants(Vec<(u32, u32)>);

impl Variants {
    fn new(characters: impl Iterator<Item = u32>, unicode: bool) -> Variants {
        let mut by_form: Vec<_> = characters
            .map(|code| (canonicalize(code, unicode), code))
            .collect();
        by_form.sort_unstable();
        by_form.dedup();
        let mut pairs = Vec::new();
        for same in by_form.chunk_by(|a, b| a.0 == b.0) {
            for &(_, code) in same {
                pairs.extend(
                    same.iter()
                        .filter(|other| other.1 != code)
                        .map(|other| (code, other.1)),
                );
            }
        }
        pairs.sort_unstable();
        Variants(pairs)
    }

    fn of(&self, first: u32, last: u32) -> impl Iterator<Item = u32> {
        let start = self.0.partition_point(|pair| pair.0 < first);
        self.0[start..]
            .iter()
            .take_while(move |pair| pair.0 <= last)
            .map(|pair| pair.1)
    }
}
