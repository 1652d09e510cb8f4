//! A JavaScript string outside the heap.

use std::fmt;

/// Code units, which need not be well-formed UTF-16. `Wide` is used only where `Latin1` cannot be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Latin1(Box<[u8]>),
    Wide(Box<[u16]>),
}

impl Text {
    pub fn from_units(units: &[u16]) -> Text {
        let narrow: Result<_, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
        narrow.map_or_else(|_| Text::Wide(units.into()), Text::Latin1)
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
            Text::Latin1(bytes) => f.write_str(&bytes.iter().map(|&byte| char::from(byte)).collect::<String>()),
            Text::Wide(units) => f.write_str(&String::from_utf16_lossy(units)),
        }
    }
}
