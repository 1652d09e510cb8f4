//! Dates from text: the standard's format, and failing that the looser ones that programs rely on,
//! such as `Tue, 5 Mar 2024 10:00:00 GMT`, `March 5, 2024 10:00 PM`, `3/5/2024` and
//! `2024-03-05 10:00`.

use super::calendar::{Fields, MS_PER_MINUTE};
use super::format::{MONTHS, WEEKDAYS};
use super::zone::Zone;

/// With their hours east of Greenwich.
const ZONES: [(&str, i32); 12] = [
    ("Z", 0),
    ("UT", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("CST", -6),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

/// The time, and the zone that it is in.
pub fn date(text: &str) -> Option<(f64, Zone)> {
    let Parsed {
        year,
        month,
        day,
        clock,
        offset,
    } = standard(Scanner(text)).or_else(|| loose(Scanner(text)))?;
    let [hours, minutes, seconds, ms] = clock;
    let is_clock = (hours < 24 && minutes < 60 && seconds < 60) || clock == [24, 0, 0, 0];
    (is_clock && (1..=12).contains(&month) && (1..=31).contains(&day)).then_some(())?;
    let time = Fields([year, month - 1, day, hours, minutes, seconds, ms].map(f64::from)).time();
    Some(offset.map_or((time, Zone::Local), |minutes| {
        (time - f64::from(minutes) * MS_PER_MINUTE, Zone::Utc)
    }))
}

struct Parsed {
    year: i32,
    month: i32,
    day: i32,
    clock: [i32; 4],
    /// In minutes east of Greenwich. None is local time.
    offset: Option<i32>,
}

#[derive(Clone, Copy)]
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn eat(&mut self, any_of: &str) -> bool {
        self.0
            .strip_prefix(|next| any_of.contains(next))
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn take_while(&mut self, test: impl Fn(&char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self
            .0
            .split_at(self.0.find(|next| !test(&next)).unwrap_or(self.0.len()));
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take_while(char::is_ascii_digit)
    }

    fn number(&mut self, width: Option<usize>) -> Option<i32> {
        Some(self.digits())
            .filter(|digits| width.is_none_or(|width| digits.len() == width))?
            .parse()
            .ok()
    }

    fn sign(&mut self) -> Option<i32> {
        if self.eat("+") {
            Some(1)
        } else {
            self.eat("-").then_some(-1)
        }
    }

    /// `hh:mm`, `hh:mm:ss` or `hh:mm:ss.fff`.
    fn clock(&mut self, width: Option<usize>) -> Option<[i32; 4]> {
        let mut clock = [
            self.number(width)?,
            self.eat(":").then(|| self.number(width))??,
            0,
            0,
        ];
        if self.eat(":") {
            clock[2] = self.number(width)?;
            if self.eat(".") {
                clock[3] = format!(
                    "{:0<3.3}",
                    Some(self.digits()).filter(|digits| !digits.is_empty())?
                )
                .parse()
                .ok()?;
            }
        }
        Some(clock)
    }

    /// The minutes in `hh:mm`, `hhmm` or `hh`.
    fn offset(&mut self) -> Option<i32> {
        let digits = self.digits();
        let number: i32 = digits.parse().ok()?;
        let (hours, minutes) = match digits.len() {
            ..=2 if self.eat(":") => (number, self.number(Some(2))?),
            ..=2 => (number, 0),
            _ => (number / 100, number % 100),
        };
        (hours < 24 && minutes < 60).then(|| hours * 60 + minutes)
    }
}

/// [The date time string format](https://tc39.es/ecma262/#sec-date-time-string-format)
fn standard(mut text: Scanner<'_>) -> Option<Parsed> {
    let year = match text.sign() {
        Some(sign) => sign * text.number(Some(6)).filter(|&year| year > 0 || sign > 0)?,
        None => text.number(Some(4))?,
    };
    let mut part = || {
        if text.eat("-") {
            text.number(Some(2))
        } else {
            Some(1)
        }
    };
    let mut parsed = Parsed {
        year,
        month: part()?,
        day: part()?,
        clock: [0; 4],
        offset: Some(0),
    };
    if text.eat("Tt") {
        parsed.clock = text.clock(Some(2))?;
        parsed.offset = match text.sign() {
            Some(sign) => Some(sign * text.offset()?),
            None => text.eat("Zz").then_some(0),
        };
    }
    text.0.is_empty().then_some(parsed)
}

/// A number that is part of the date. Its digits tell a year from a day, and a full year from a
/// short one.
#[derive(Clone, Copy)]
struct Part {
    value: i32,
    is_long: bool,
}

fn loose(mut text: Scanner<'_>) -> Option<Parsed> {
    let (mut parts, mut month, mut clock, mut offset) = (Vec::new(), None, None, None);
    loop {
        let follows_space = !text
            .take_while(|&next| next.is_whitespace() || ",./".contains(next))
            .is_empty();
        let mut ahead = text;
        if text.0.is_empty() {
            break;
        } else if text.eat("(") {
            text.take_while(|&next| next != ')');
            text.eat(")");
        } else if let Some(found) = ahead.clock(None).filter(|_| clock.is_none()) {
            (text, clock) = (ahead, Some(found));
        } else if let word @ [_, ..] = text.take_while(char::is_ascii_alphabetic).as_bytes() {
            let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
            let starts_with = |name: &&str| {
                word.get(..3)
                    .is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
            };
            if is("AM") || is("PM") {
                let [hours, ..] = clock
                    .as_mut()
                    .filter(|[hours, ..]: &&mut [i32; 4]| *hours <= 12)?;
                *hours = *hours % 12 + if is("PM") { 12 } else { 0 };
            } else if let Some((_, hours)) = ZONES.into_iter().find(|&(name, _)| is(name)) {
                offset = Some(hours * 60);
            } else if let Some(index) = MONTHS
                .iter()
                .position(starts_with)
                .filter(|_| month.is_none())
            {
                month = Some(index as i32 + 1);
            } else if !WEEKDAYS.iter().any(starts_with) {
                return None;
            }
        } else if let Some(sign) = text.sign() {
            if clock.is_some() || offset.is_some() {
                offset = Some(sign * text.offset()?);
            } else if follows_space && parts.len() == 1 && month.is_some() {
                parts.push(Part {
                    value: sign * text.number(None)?,
                    is_long: true,
                });
            } else if parts.is_empty() && month.is_none() {
                return None;
            }
        } else {
            let digits = Some(text.digits()).filter(|_| parts.len() < 3)?;
            parts.push(Part {
                value: digits.parse().ok()?,
                is_long: digits.len() > 2,
            });
        }
    }

    let is_year = |part: Part| part.is_long || part.value > 31;
    let (year, month, day) = match (month, &parts[..]) {
        (Some(month), &[year]) if is_year(year) => (year, month, 1),
        (Some(month), &[year, day]) if is_year(year) => (year, month, day.value),
        (Some(month), &[day, year]) => (year, month, day.value),
        (None, &[year]) if year.is_long => (year, 1, 1),
        (None, &[year, month]) if year.is_long => (year, month.value, 1),
        (None, &[year, month, day]) if is_year(year) => (year, month.value, day.value),
        (None, &[month, day, year]) => (year, month.value, day.value),
        _ => return None,
    };
    let century = match year.value {
        _ if year.is_long => 0,
        ..50 => 2000,
        _ => 1900,
    };
    Some(Parsed {
        year: year.value + century,
        month,
        day,
        clock: clock.unwrap_or_default(),
        offset,
    })
}
