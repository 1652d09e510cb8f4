//! What follows `frequency=` in an expectation.

/// How far a frequency may be from a single number.
const TOLERANCE: f32 = 0.01;

/// How far it may be outside a range. A frequency is a product of rounded ratios, so one that
/// should be exactly a bound can miss it by a few bits.
const ROUNDING: f32 = 1e-6;

#[derive(Debug)]
pub(super) enum Frequency {
    Unknown,
    Near(f32),
    /// Both bounds are included.
    Range {
        low: f32,
        high: f32,
        spelling: String,
    },
}

impl Frequency {
    pub fn parse(text: &str) -> Result<Frequency, String> {
        if text == "unknown" {
            return Ok(Frequency::Unknown);
        }

        let Some((low, high)) = text.split_once("..") else {
            return number(text).map(Frequency::Near).ok_or_else(|| {
                format!(
                    "`{text}` is no frequency: expected a number of 0 or more, a range such as \
                     `0.35..0.65`, or `unknown`"
                )
            });
        };

        // `0...5` could end at 5 or at .5.
        let is_ambiguous = high.starts_with('.');
        let (Some(low), Some(high), false) = (number(low), number(high), is_ambiguous) else {
            return Err(format!(
                "`{text}` is no range: expected two numbers of 0 or more, as in `0.35..0.65`"
            ));
        };
        if low > high {
            return Err(format!(
                "the range `{text}` is reversed: the lower bound comes first"
            ));
        }
        Ok(Frequency::Range {
            low,
            high,
            spelling: text.to_owned(),
        })
    }

    /// `actual` is a site's frequency, or `None` if that is unknown.
    pub fn holds(&self, actual: Option<f32>) -> bool {
        let Some(actual) = actual else {
            return matches!(self, Frequency::Unknown);
        };
        match *self {
            Frequency::Unknown => false,
            Frequency::Near(expected) => (actual - expected).abs() <= expected * TOLERANCE,
            Frequency::Range { low, high, .. } => {
                (low * (1.0 - ROUNDING)..=high * (1.0 + ROUNDING)).contains(&actual)
            }
        }
    }

    /// What to write for `actual` in place of `expected`. A range that holds stays as it is.
    pub fn describe(expected: Option<&Frequency>, actual: Option<f32>) -> String {
        if let Some(range @ Frequency::Range { spelling, .. }) = expected
            && range.holds(actual)
        {
            return spelling.clone();
        }
        let Some(actual) = actual else {
            return "unknown".to_owned();
        };

        // Four digits are well within the tolerance.
        let rounded: f32 = format!("{actual:.3e}").parse().unwrap_or(actual);
        rounded.to_string()
    }
}

fn number(text: &str) -> Option<f32> {
    let value: f32 = text.parse().ok()?;
    (value.is_finite() && value >= 0.0).then_some(value)
}
