//! Putting the entries of an object on one line, on a line each, or in columns.

const MAX_COLUMNS: usize = 12;
/// The comma and the space after an entry.
const SEPARATOR: usize = 2;

#[derive(Default)]
pub(super) struct Entries {
    pub texts: Vec<String>,
    /// The side to which the elements of an array keep, if they are put in columns.
    pub alignment: Option<Alignment>,
    /// The last entry says how many elements are left out.
    pub is_cut: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Alignment {
    Left,
    Right,
}

pub(crate) fn width(text: &str) -> usize {
    text.chars().count()
}

impl Entries {
    pub fn arrange(
        self,
        opening: &str,
        close: char,
        indent: usize,
        line_width: usize,
        may_share_line: bool,
    ) -> String {
        let rows = self.in_columns(indent, line_width);
        let needed = self
            .texts
            .iter()
            .map(|text| width(text) + SEPARATOR)
            .sum::<usize>()
            + indent
            + width(opening)
            + 10;
        let is_short = needed <= line_width
            && !opening.contains('\n')
            && !self.texts.iter().any(|it| it.contains('\n'));
        if rows.is_none() && may_share_line && is_short {
            return format!("{opening} {} {close}", self.texts.join(", "));
        }
        let line = format!("\n{}", " ".repeat(indent));
        format!(
            "{opening}{line}  {}{line}{close}",
            rows.unwrap_or(self.texts).join(&format!(",{line}  "))
        )
    }

    /// Many short elements make a block that looks about square.
    fn in_columns(&self, indent: usize, line_width: usize) -> Option<Vec<String>> {
        let alignment = self
            .alignment
            .filter(|_| self.texts.len() > 6 && line_width != usize::MAX)?;
        let (cells, note) = self
            .texts
            .split_at(self.texts.len() - usize::from(self.is_cut));
        let widths = || cells.iter().map(|cell| width(cell) + SEPARATOR);
        let (total, widest) = (widths().sum::<usize>(), widths().max()?);
        let is_even = total > widest * 5 || widest <= 6 + SEPARATOR;
        if !is_even || widest * 3 + indent >= line_width {
            return None;
        }
        let slack = (widest as f64 - total as f64 / self.texts.len() as f64).sqrt();
        let typical = (widest as f64 - 3.0 - slack).max(1.0);
        // A character is about two and a half times as high as it is wide.
        let square = (2.5 * cells.len() as f64 / typical).sqrt().round() as usize;
        let count = Some(square.min((line_width - indent) / widest).min(MAX_COLUMNS))
            .filter(|&count| count > 1)?;
        let columns = Vec::from_iter(
            (0..count).map(|first| widths().skip(first).step_by(count).fold(0, usize::max)),
        );
        let row = |row: &[String]| {
            let padded = row.iter().zip(&columns).map(|(cell, column)| {
                let padding = " ".repeat(column - SEPARATOR - width(cell));
                match alignment {
                    Alignment::Left => format!("{cell}, {padding}"),
                    Alignment::Right => format!("{padding}{cell}, "),
                }
            });
            let mut text = String::from_iter(padded);
            text.truncate(text.trim_end().len() - 1);
            text
        };
        Some(
            cells
                .chunks(count)
                .map(row)
                .chain(note.iter().cloned())
                .collect(),
        )
    }
}
