//! Respells a pattern so that oxc reads it as the specification does, and measures it before
//! anything recurses over it.
//!
//! oxc takes a `str`, so a lone surrogate becomes an escape. It compares group names by their
//! spelling, so escapes in names are decoded. It misreads `\c` in a class, octal escapes above
//! `\377`, and numeric escapes just above the number of groups, so those are settled here too. It
//! refuses counts above 2^53, and does not know the property `WSpace`.

use std::fmt::Write;

use crate::input::step;
use crate::{Flags, PatternError};

const MAX_LENGTH: usize = 1 << 20;
const MAX_DEPTH: usize = 2000;
const MAX_GROUPS: u32 = (1 << 15) - 1;

pub(crate) struct Prepared {
    pub text: String,
    /// The deepest nesting of groups and classes.
    pub depth: usize,
}

pub(crate) fn prepare(pattern: &[u16], flags: Flags) -> Result<Prepared, PatternError> {
    if pattern.len() > MAX_LENGTH {
        return Err(PatternError::too_large());
    }
    let outline = Outline::of(pattern, flags);
    if outline.depth > MAX_DEPTH {
        return Err(PatternError::new("Groups or classes nested too deeply"));
    }
    if outline.groups > MAX_GROUPS {
        return Err(PatternError::new("Too many capturing groups"));
    }
    let depth = outline.depth;
    let mut speller = Speller {
        rest: pattern,
        text: String::with_capacity(pattern.len()),
        flags,
        outline,
    };
    speller.pattern()?;
    Ok(Prepared {
        text: speller.text,
        depth,
    })
}

fn starts_with(units: &[u16], prefix: &str) -> bool {
    units
        .iter()
        .copied()
        .take(prefix.len())
        .eq(prefix.encode_utf16())
}

/// Whether what follows a `(` makes it a named group.
fn opens_name(rest: &[u16]) -> bool {
    starts_with(rest, "?<") && !starts_with(rest, "?<=") && !starts_with(rest, "?<!")
}

/// The number of open classes after an unescaped character.
fn classes_after(open: usize, code: u32, flags: Flags) -> usize {
    match char::from_u32(code) {
        Some('[') if open == 0 || flags.has(Flags::UNICODE_SETS) => open + 1,
        Some(']') => open.saturating_sub(1),
        _ => open,
    }
}

/// What must be known of the whole pattern before any escape can be read.
#[derive(Default)]
struct Outline {
    groups: u32,
    has_names: bool,
    depth: usize,
}

impl Outline {
    fn of(mut rest: &[u16], flags: Flags) -> Outline {
        let mut outline = Outline::default();
        let (mut groups, mut classes) = (0usize, 0);
        while let Some(&unit) = rest.split_off_first() {
            match u8::try_from(unit) {
                Ok(b'\\') => _ = rest.split_off_first(),
                Ok(b'(') if classes == 0 => {
                    groups += 1;
                    outline.has_names |= opens_name(rest);
                    outline.groups += u32::from(opens_name(rest) || !starts_with(rest, "?"));
                }
                Ok(b')') if classes == 0 => groups = groups.saturating_sub(1),
                _ => classes = classes_after(classes, unit.into(), flags),
            }
            outline.depth = outline.depth.max(groups + classes);
        }
        outline
    }
}

struct Speller<'a> {
    rest: &'a [u16],
    text: String,
    flags: Flags,
    outline: Outline,
}

impl Speller<'_> {
    fn pattern(&mut self) -> Result<(), PatternError> {
        let mut classes = 0;
        while let Some(code) = self.next() {
            if code == u32::from('\\') {
                self.escape(classes > 0)?;
                continue;
            }
            if classes == 0 && code == u32::from('{') && self.large_count() {
                continue;
            }
            self.copy(code);
            classes = classes_after(classes, code, self.flags);
            if classes == 0 && code == u32::from('(') && opens_name(self.rest) {
                self.group_name()?;
            }
        }
        Ok(())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, in_class: bool) -> Result<(), PatternError> {
        let unicode = self.flags.is_unicode();
        let (next, _) = step(self.rest, 0, false, true)
            .ok_or_else(|| PatternError::new("\\ at end of pattern"))?;
        match char::from_u32(next) {
            None if unicode => return Err(PatternError::new("Invalid escape")),
            None => return Ok(()),
            Some('c') if let Some(letter) = self.control_letter(in_class && !unicode) => {
                self.rest = &self.rest[2..];
                self.write_escape(u32::from(letter % 32));
                return Ok(());
            }
            Some('c') if unicode => return Err(PatternError::new("Invalid control escape")),
            Some(letter @ ('p' | 'P')) if unicode && starts_with(&self.rest[1..], "{WSpace}") => {
                self.rest = &self.rest["p{WSpace}".len()..];
                _ = write!(self.text, "\\{letter}{{White_Space}}");
                return Ok(());
            }
            Some('k')
                if !in_class
                    && (unicode || self.outline.has_names)
                    && starts_with(self.rest, "k<") =>
            {
                self.text.push('\\');
                return self.group_name();
            }
            Some('0'..='9') if in_class || !self.at_group_number() => {
                if !unicode {
                    let code = self.legacy_numeric_escape();
                    self.write_escape(code);
                    return Ok(());
                }
                if next != u32::from('0') {
                    return Err(PatternError::new("Invalid decimal escape"));
                }
            }
            _ => {}
        }
        self.text.push('\\');
        self.next();
        self.copy(next);
        Ok(())
    }

    /// Respells what follows a `{`, if that has a count larger than any input is long. Returns
    /// whether it did.
    fn large_count(&mut self) -> bool {
        const LARGE: u64 = u32::MAX as u64;
        let (min, rest) = split_number(self.rest);
        let has_comma = starts_with(rest, ",");
        let (max, rest) = if has_comma {
            split_number(&rest[1..])
        } else {
            (None, rest)
        };
        let Some(min) = min else { return false };
        let clamp = |digits: &[u16]| {
            let digits = digits.iter().filter_map(|&unit| digit(unit, 10));
            digits.fold(0, |number, digit| LARGE.min(number * 10 + u64::from(digit)))
        };
        if clamp(min) < LARGE && max.is_none_or(|max| clamp(max) < LARGE) {
            return false;
        }
        if !starts_with(rest, "}") {
            // It is no quantifier, and Annex B takes it as text.
            self.text += if self.flags.is_unicode() { "{" } else { "\\{" };
            return true;
        }
        self.rest = &rest[1..];
        let is_out_of_order = max.is_some_and(|max| (min.len(), min) > (max.len(), max));
        _ = match max {
            Some(_) if is_out_of_order => write!(self.text, "{{{LARGE},0}}"),
            Some(max) => write!(self.text, "{{{},{}}}", clamp(min), clamp(max)),
            None => write!(
                self.text,
                "{{{}{}}}",
                clamp(min),
                if has_comma { "," } else { "" }
            ),
        };
        true
    }

    fn control_letter(&self, legacy_class: bool) -> Option<u8> {
        let letter = u8::try_from(*self.rest.get(1)?).ok()?;
        (letter.is_ascii_alphabetic()
            || legacy_class && (letter.is_ascii_digit() || letter == b'_'))
            .then_some(letter)
    }

    fn at_group_number(&self) -> bool {
        let digits = self.rest.iter().map_while(|&unit| digit(unit, 10));
        let number = digits.fold(0u32, |number, digit| {
            number.saturating_mul(10).saturating_add(digit)
        });
        !starts_with(self.rest, "0") && number <= self.outline.groups
    }

    /// An octal escape, or `\8` or `\9`, which stand for the digit.
    fn legacy_numeric_escape(&mut self) -> u32 {
        let (mut code, mut length) = (0, 0);
        for digit in self.rest.iter().take(3).map_while(|&unit| digit(unit, 8)) {
            if code < 0o40 {
                (code, length) = (code * 8 + digit, length + 1);
            }
        }
        if length == 0 {
            (code, length) = (self.rest[0].into(), 1);
        }
        self.rest = &self.rest[length..];
        code
    }

    /// Copies `?<name>` or `k<name>` without its `>`. oxc checks that the name is an identifier.
    fn group_name(&mut self) -> Result<(), PatternError> {
        let invalid = || PatternError::new("Invalid capturing group name");
        let mut name = Vec::new();
        while !starts_with(self.rest, ">") {
            let unit = *self.rest.split_off_first().ok_or_else(invalid)?;
            if unit != u16::from(b'\\') {
                name.push(unit);
                continue;
            }
            let code = self
                .unicode_escape()
                .filter(|&code| code != '>'.into() && code != '\\'.into());
            match u16::try_from(code.ok_or_else(invalid)?) {
                Ok(unit) => name.push(unit),
                Err(_) => name.extend(
                    &*code
                        .and_then(char::from_u32)
                        .ok_or_else(invalid)?
                        .encode_utf16(&mut [0; 2]),
                ),
            }
        }
        self.text += &String::from_utf16(&name).map_err(|_| invalid())?;
        Ok(())
    }

    /// Reads `uXXXX` or `u{X}`.
    fn unicode_escape(&mut self) -> Option<u32> {
        let (digits, length) = if starts_with(self.rest, "u{") {
            let end = self
                .rest
                .iter()
                .position(|&unit| unit == u16::from(b'}'))
                .filter(|&end| end > 2)?;
            (&self.rest[2..end], end + 1)
        } else {
            (
                self.rest
                    .get(1..5)
                    .filter(|_| starts_with(self.rest, "u"))?,
                5,
            )
        };
        self.rest = &self.rest[length..];
        digits.iter().try_fold(0u32, |code, &unit| {
            Some(code.checked_mul(16)? + digit(unit, 16)?)
        })
    }

    fn next(&mut self) -> Option<u32> {
        let (code, length) = step(self.rest, 0, false, true)?;
        self.rest = &self.rest[length..];
        Some(code)
    }

    fn copy(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(character) => self.text.push(character),
            None => self.write_escape(code),
        }
    }

    /// With braces where they are allowed, so that a lone surrogate cannot pair up with a
    /// neighbouring escape.
    fn write_escape(&mut self, code: u32) {
        _ = match self.flags.is_unicode() {
            true => write!(self.text, "\\u{{{code:X}}}"),
            false => write!(self.text, "\\u{code:04X}"),
        };
    }
}

/// Splits off the decimal digits at the start, if there are any, and gives them without their
/// leading zeros.
fn split_number(units: &[u16]) -> (Option<&[u16]>, &[u16]) {
    let length = units
        .iter()
        .take_while(|&&unit| digit(unit, 10).is_some())
        .count();
    let zeros = units
        .iter()
        .take_while(|&&unit| unit == u16::from(b'0'))
        .count();
    (
        (length > 0).then(|| &units[zeros..length]),
        &units[length..],
    )
}

fn digit(unit: u16, radix: u32) -> Option<u32> {
    char::from_u32(unit.into())?.to_digit(radix)
}
