use std::{fmt, str::FromStr};

use jiff::{SignedDuration, Span, SpanRelativeTo, civil, tz::TimeZone};

use super::{accept, as_text, checked_text, refusal};

/// A length of time up to a year, such as `90s` or `1h30m`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(SignedDuration);

impl Period {
    pub const fn seconds(seconds: u32) -> Self {
        Self(SignedDuration::from_secs(seconds as i64))
    }

    pub const fn get(self) -> SignedDuration {
        self.0
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let span = if text == "0" { Ok(Span::new()) } else { text.parse::<Span>() };
        let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours())).ok();
        let sane = duration.filter(|duration| !duration.is_negative() && duration.as_hours() <= 366 * 24);
        sane.map(Self).ok_or_else(|| refusal(text, "a length of time up to a year: write it as 30s, 10m or 1h30m"))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{:#}", self.0).replace(' ', ""))
    }
}

as_text!(Period, {"type": "string", "maxLength": 40, "pattern": "^(0|([0-9]+(ms|s|m|h|d))+)$"});

/// A wall-clock time, `HH:MM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeOfDay(pub civil::Time);

impl FromStr for TimeOfDay {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        civil::Time::strptime("%H:%M", text)
            .map(Self)
            .map_err(|_| refusal(text, "a time of day: write it as \"02:30\""))
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%H:%M").fmt(f)
    }
}

as_text!(TimeOfDay, {"type": "string", "pattern": "^([01]?[0-9]|2[0-3]):[0-5][0-9]$"});

checked_text!(
    /// An IANA time zone.
    Zone,
    {"type": "string", "maxLength": 64},
    |text| accept(text, TimeZone::get(text).is_ok(), "a time zone: use an IANA name, such as Europe/Helsinki")
);

impl Zone {
    pub fn rules(&self) -> TimeZone {
        TimeZone::get(self).expect("checked when it was parsed")
    }
}
