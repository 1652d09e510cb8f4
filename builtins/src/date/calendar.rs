//! Between time values and the fields of the proleptic Gregorian calendar.

use std::ops::{Index, IndexMut};

pub const MS_PER_MINUTE: f64 = 60_000.0;
pub const MS_PER_DAY: f64 = 86_400_000.0;
pub const MAX_TIME: f64 = 8.64e15;
/// The calendar repeats itself every 400 years, weekdays too.
pub const DAYS_PER_CYCLE: i64 = 146_097;

/// From March of the year 0 to 1970.
const DAYS_TO_EPOCH: i64 = 719_468;
/// Far outside the range of dates, and near enough for exact counts of days.
const MAX_YEAR: f64 = 1e12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    FullYear,
    /// From 0.
    Month,
    /// From 1.
    Date,
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
}

impl Field {
    /// A setter takes this field and the smaller ones of the date, or of the time of day.
    pub const fn setter_length(self) -> usize {
        let index = self as usize;
        if index < Field::Hours as usize {
            Field::Hours as usize - index
        } else {
            Fields::COUNT - index
        }
    }
}

/// Any numbers: those out of range carry over.
#[derive(Clone, Copy)]
pub struct Fields(pub [f64; Fields::COUNT]);

impl Fields {
    const COUNT: usize = Field::Milliseconds as usize + 1;
    pub const EPOCH: Fields = Fields([1970.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);

    /// None if `time` is NaN.
    pub fn of(time: f64) -> Option<Fields> {
        let time = Some(time as i64).filter(|_| time.is_finite())?;
        let (day, ms) = (
            time.div_euclid(MS_PER_DAY as i64),
            time.rem_euclid(MS_PER_DAY as i64),
        );
        let [year, month, date] = date_of_day(day);
        let ms = ms as u32;
        let [hours, minutes, seconds] = [ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60];
        Some(Fields([
            year as f64,
            month as f64,
            date as f64,
            hours.into(),
            minutes.into(),
            seconds.into(),
            (ms % 1000).into(),
        ]))
    }

    /// [MakeDate](https://tc39.es/ecma262/#sec-makedate), which is not finite if there is no such
    /// time.
    pub fn time(self) -> f64 {
        let [.., hours, minutes, seconds, ms] = self.0;
        let [hours, minutes, seconds, ms] = [hours, minutes, seconds, ms].map(whole_part);
        self.day() * MS_PER_DAY
            + (hours * 3_600_000.0 + minutes * MS_PER_MINUTE + seconds * 1000.0 + ms)
    }

    /// From 0, which is Sunday.
    pub fn weekday(self) -> f64 {
        (self.day() as i64 + 4).rem_euclid(7) as f64
    }

    /// [MakeDay](https://tc39.es/ecma262/#sec-makeday)
    fn day(self) -> f64 {
        let [year, month, date, ..] = self.0;
        let [mut year, mut month, date] = [year, month, date].map(whole_part);
        if !(0.0..12.0).contains(&month) {
            year += (month / 12.0).floor();
            month = month.rem_euclid(12.0);
        }
        if year.abs() <= MAX_YEAR {
            first_day(year as i64 * 12 + month as i64) as f64 + date - 1.0
        } else {
            f64::NAN
        }
    }
}

impl Index<Field> for Fields {
    type Output = f64;

    fn index(&self, field: Field) -> &f64 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Fields {
    fn index_mut(&mut self, field: Field) -> &mut f64 {
        &mut self.0[field as usize]
    }
}

/// `trunc` is a call of the C library, which a field that is whole already can do without.
#[inline]
fn whole_part(number: f64) -> f64 {
    if number as i64 as f64 == number {
        number
    } else {
        number.trunc()
    }
}

/// The day, counted from 1970, that starts the month that is `months` after January of the year 0.
fn first_day(months: i64) -> i64 {
    // In years that start with March, the leap day comes last.
    let (year, month) = ((months - 2).div_euclid(12), (months - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (month * 153 + 2) / 5 - DAYS_TO_EPOCH
}

/// The year, the month and the date of a day that is counted from 1970.
fn date_of_day(day: i64) -> [i64; 3] {
    const DAYS_PER_FOUR_YEARS: u32 = 4 * 365 + 1;

    let cycle = (day + DAYS_TO_EPOCH).div_euclid(DAYS_PER_CYCLE);
    let day_of_cycle = (day + DAYS_TO_EPOCH).rem_euclid(DAYS_PER_CYCLE) as u32;
    // The last of four centuries, and the last of four years, has one day more. Counting in
    // quarters of a day makes their lengths equal.
    let quarters = 4 * day_of_cycle + 3;
    let century = quarters / DAYS_PER_CYCLE as u32;
    let quarters = (quarters % DAYS_PER_CYCLE as u32) | 3;
    let year_of_cycle = 100 * century + quarters / DAYS_PER_FOUR_YEARS;
    let day_of_year = quarters % DAYS_PER_FOUR_YEARS / 4;

    let month_from_march = (5 * day_of_year + 2) / 153;
    let date = day_of_year - (153 * month_from_march + 2) / 5 + 1;
    let months = 12 * year_of_cycle + month_from_march + 2;
    let year = 400 * cycle + i64::from(months / 12);
    [year, (months % 12).into(), date.into()]
}

/// [TimeClip](https://tc39.es/ecma262/#sec-timeclip)
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME {
        whole_part(time) + 0.0
    } else {
        f64::NAN
    }
}

/// [MakeFullYear](https://tc39.es/ecma262/#sec-makefullyear)
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) {
        1900.0 + year.trunc()
    } else {
        year
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_day_lies_in_the_month_that_it_is_given() {
        let ends = [-100_000_000, 100_000_000];
        for day in (-800_000..200_000).chain(ends) {
            let [year, month, date] = date_of_day(day);
            let months = 12 * year + month;
            assert_eq!(first_day(months) + date - 1, day);
            assert!(date >= 1 && day < first_day(months + 1), "{day}");
        }
    }
}
