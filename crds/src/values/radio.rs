//! 3GPP identifiers, after TS 29.571.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{accept, checked_text, names::is_dns_label, with_schema};

fn is_digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> bool {
    lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

checked_text!(
    /// Mobile country code.
    Mcc,
    {"type": "string", "maxLength": 3, "pattern": "^[0-9]{3}$"},
    |text| accept(text, is_digits(text, 3..=3), "an MCC: write three digits in quotes, such as \"001\"")
);

checked_text!(
    /// Mobile network code. `01` and `001` are different networks.
    Mnc,
    {"type": "string", "maxLength": 3, "pattern": "^[0-9]{2,3}$"},
    |text| accept(text, is_digits(text, 2..=3), "an MNC: write two or three digits in quotes, such as \"01\"")
);

checked_text!(
    /// Slice differentiator, in lowercase.
    Sd,
    {
        "type": "string", "maxLength": 6, "pattern": "^[0-9a-fA-F]{6}$",
        "x-kubernetes-validations": [{"rule": "self.lowerAscii() != 'ffffff'", "message": "ffffff means no SD: leave sd out"}]
    },
    |text| {
        if text.eq_ignore_ascii_case("ffffff") {
            return Err("ffffff means that there is no SD: leave `sd` out".into());
        }
        let valid = text.len() == 6 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        accept(text, valid, "an SD: write six hex digits in quotes, such as \"00000a\"").map(|sd| sd.to_lowercase())
    }
);

checked_text!(
    /// Data network name, in lowercase. Encoded, it has one byte more, and 3GPP allows 100.
    Dnn,
    {"type": "string", "maxLength": 99, "pattern": "^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$"},
    |text| {
        let lower = text.to_ascii_lowercase();
        let valid = lower.len() <= 99 && lower.split('.').all(is_dns_label);
        accept(&lower, valid, "a DNN: use up to 99 letters, digits, hyphens and dots, such as internet")
    }
);

/// A public land mobile network.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plmn {
    pub mcc: Mcc,
    pub mnc: Mnc,
}

impl fmt::Display for Plmn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.mcc, self.mnc)
    }
}

/// A slice's identity within a network.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snssai {
    /// Slice/service type.
    pub sst: u8,
    /// Slice differentiator: six hex digits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sd: Option<Sd>,
}

impl fmt::Display for Snssai {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sd {
            Some(sd) => write!(f, "{}/{sd}", self.sst),
            None => write!(f, "{}", self.sst),
        }
    }
}

/// Tracking area code: 24 bits, written in decimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Tac(u32);

impl Tac {
    pub fn get(self) -> u32 {
        self.0
    }
}

impl TryFrom<u32> for Tac {
    type Error = String;

    fn try_from(code: u32) -> Result<Self, String> {
        if code < 1 << 24 { Ok(Self(code)) } else { Err(format!("{code} is not a TAC: use 0 to 16777215")) }
    }
}

with_schema!(Tac, {"type": "integer", "minimum": 0, "maximum": 16_777_215});
