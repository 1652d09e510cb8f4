//! A JavaScript string outside the heap.

use std::fmt;

/// Code units, which need not be well-formed UTF-16. `Wide` is used only where `Latin1` cannot be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Text {
    Latin1(Box<[u8]>),
    Wide(Box<[u16]>),
}

impl Text {
    pub fn from_units(units: &[u16]) -> Text {
        let narrow: Result<_, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
        narrow.map_or_else(|_| Text::Wide(units.into()), Text::Latin1)
    }

    pub fn units(&self) -> Vec<u16> {
        match self {
            Text::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Text::Wide(units) => units.to_vec(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Text::Latin1(bytes) if bytes.is_empty())
    }

    pub(crate) fn with_prefix(&self, prefix: &str) -> Text {
        Text::from_units(
            &prefix
                .encode_utf16()
                .chain(self.units())
                .collect::<Vec<_>>(),
        )
    }

    /// The array index that this is the canonical spelling of.
    pub(crate) fn array_index(&self) -> Option<u32> {
        let Text::Latin1(digits) = self else {
            return None;
        };
        let is_canonical = matches!(**digits, [b'0'] | [b'1'..=b'9', ..]);
        is_canonical
            .then(|| str::from_utf8(digits).ok()?.parse().ok())?
            .filter(|&index| index != u32::MAX)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        if text.is_ascii() {
            return Text::Latin1(text.as_bytes().into());
        }
        Text::from_units(&text.encode_utf16().collect::<Vec<_>>())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Text::Latin1(bytes) => f.write_str(
                &bytes
                    .iter()
                    .map(|&byte| char::from(byte))
                    .collect::<String>(),
            ),
            Text::Wide(units) => f.write_str(&String::from_utf16_lossy(units)),
        }
    }
}
