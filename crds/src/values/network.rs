use std::{fmt, net::Ipv4Addr, str::FromStr};

use ipnet::Ipv4Net;

use super::{accept, as_text, checked_text, refusal};

/// An IPv4 range with no host bits set, large enough for a gateway and a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cidr(Ipv4Net);

impl Cidr {
    /// The range of `size` addresses at `start`, if that is one.
    pub fn spanning(start: u64, size: u64) -> Option<Self> {
        let aligned = size >= 4 && size.is_power_of_two() && start.is_multiple_of(size);
        let prefix = 32u8.checked_sub(size.trailing_zeros() as u8).filter(|_| aligned)?;
        Ipv4Net::new(u32::try_from(start).ok()?.into(), prefix).ok().map(Self)
    }

    /// The addresses as numbers.
    pub fn range(self) -> std::ops::Range<u64> {
        u64::from(self.0.network().to_bits())..u64::from(self.0.broadcast().to_bits()) + 1
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0.contains(&other.0) || other.0.contains(&self.0)
    }

    pub fn prefix_len(self) -> u8 {
        self.0.prefix_len()
    }

    pub fn gateway(self) -> Ipv4Addr {
        (self.0.network().to_bits() + 1).into()
    }

    /// Addresses left for UEs beside the network, gateway and broadcast addresses.
    pub fn ue_capacity(self) -> u64 {
        self.range().end - self.range().start - 3
    }
}

impl FromStr for Cidr {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse::<Ipv4Net>() {
            Ok(net) if net.prefix_len() > 30 => Err(refusal(text, "large enough: use /30 or wider")),
            Ok(net) if net != net.trunc() => Err(format!("{net} has host bits set; did you mean {}?", net.trunc())),
            Ok(net) => Ok(Self(net)),
            Err(_) => Err(refusal(text, "an IPv4 range: write it as 10.64.0.0/16")),
        }
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

as_text!(Cidr, {
    "type": "string", "maxLength": 18,
    "x-kubernetes-validations": [{
        "rule": "isCIDR(self) && cidr(self).ip().family() == 4 && cidr(self).prefixLength() <= 30 && cidr(self) == cidr(self).masked()",
        "message": "must be an IPv4 range of /30 or wider with no host bits set, such as 10.64.0.0/16"
    }]
});

checked_text!(
    /// The root of a service-based interface: scheme, host and optional port.
    HttpUri,
    {"type": "string", "maxLength": 300, "pattern": "^https?://[-A-Za-z0-9.:\\[\\]]+$"},
    |text| {
        let host = text.strip_prefix("http://").or(text.strip_prefix("https://")).unwrap_or_default();
        let valid = (1..=290).contains(&host.len()) && host.chars().all(|c| c.is_ascii_alphanumeric() || "-.:[]".contains(c));
        accept(text, valid, "a service address: write it as http://nrf.example:7777, with no path")
    }
);
