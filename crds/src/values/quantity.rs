use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{as_text, refusal, with_schema};

/// `number` times `unit`, exactly. `None` if it is malformed, too large or not whole.
fn scaled(number: &str, unit: u128) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}");
    let value = digits.parse::<u128>().ok().filter(|_| !digits.starts_with('+'))?.checked_mul(unit)?;
    let divisor = 10u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    value.is_multiple_of(divisor).then(|| u64::try_from(value / divisor).ok())?
}

/// A Kubernetes quantity such as `3500m` or `16Gi`, in thousandths.
pub fn parse_quantity(text: &str) -> Option<u64> {
    let (number, suffix) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let power = |letters: &str| letters.find(suffix.chars().next()?).map(|index| index as u32 + 1);
    let unit = match suffix {
        "m" => 1,
        "" => 1000,
        _ if suffix.len() == 1 => 1000 * 1000u128.pow(power("kMGTPE")?),
        _ if suffix.len() == 2 && suffix.ends_with('i') => 1000 * 1024u128.pow(power("KMGTPE")?),
        _ => 1000 * 10u128.checked_pow(suffix.strip_prefix(['e', 'E'])?.parse().ok()?)?.min(u64::MAX.into()),
    };
    scaled(number, unit)
}

/// Bits per second, written as 3GPP does: `100 Mbps`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct BitRate(pub u64);

const RATE_UNITS: [(&str, u64); 5] =
    [("Tbps", 1_000_000_000_000), ("Gbps", 1_000_000_000), ("Mbps", 1_000_000), ("Kbps", 1000), ("bps", 1)];

impl FromStr for BitRate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Case matters: MBps would be bytes.
        let spelled = text.replace("kbps", "Kbps");
        let rate =
            RATE_UNITS.iter().find_map(|(name, unit)| scaled(spelled.strip_suffix(name)?.trim_end(), (*unit).into()));
        rate.map(Self)
            .ok_or_else(|| refusal(text, "a bit rate: write it as \"100 Mbps\" (bps, Kbps, Mbps, Gbps or Tbps)"))
    }
}

impl fmt::Display for BitRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fits = |(_, unit): &(&str, u64)| self.0 > 0 && self.0.is_multiple_of(*unit);
        let (name, unit) = RATE_UNITS.into_iter().find(fits).unwrap_or(("bps", 1));
        write!(f, "{} {name}", self.0 / unit)
    }
}

as_text!(BitRate, {"type": "string", "maxLength": 32, "pattern": "^[0-9]+(\\.[0-9]+)? ?(bps|[kKMGT]bps)$"});

/// A number of clusters or UEs, from one to a million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Count(u32);

impl Count {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<u32> for Count {
    type Error = String;

    fn try_from(count: u32) -> Result<Self, String> {
        if (1..=1_000_000).contains(&count) { Ok(Self(count)) } else { Err(format!("use 1 to 1000000, not {count}")) }
    }
}

with_schema!(Count, {"type": "integer", "minimum": 1, "maximum": 1_000_000});

/// A number of clusters, or a percentage of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Portion {
    Count(Count),
    Percent(u8),
}

impl Portion {
    /// How many that is of `total`: rounded down, but never none.
    pub fn of(self, total: usize) -> usize {
        match self {
            Self::Count(count) => count.get(),
            Self::Percent(percent) => (total * usize::from(percent) / 100).max(1),
        }
    }
}

impl FromStr for Portion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let portion = match text.strip_suffix('%') {
            Some(percent) => percent.trim_end().parse().ok().filter(|p| (1..=100).contains(p)).map(Self::Percent),
            None => text.parse::<u32>().ok().and_then(|count| count.try_into().ok()).map(Self::Count),
        };
        portion.ok_or_else(|| refusal(text, "a portion: use a count from 1, or 1% to 100%"))
    }
}

impl fmt::Display for Portion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{}", count.get()),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

as_text!(Portion, {"x-kubernetes-int-or-string": true, "pattern": "^([1-9][0-9]*|([1-9][0-9]?|100)%)$"});
