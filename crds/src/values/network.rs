use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    ops::Range,
    str::FromStr,
};

use ipnet::IpNet;

use super::{accept, as_text, checked_text, refusal};

/// An address range with no host bits set, large enough for a gateway and a UE.
///
/// A UE gets one IPv4 address or one IPv6 /64: a *slot*. Slots of both families are numbered on one
/// line, since the /64s of every unicast IPv6 range lie far above the last IPv4 address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cidr(IpNet);

impl Cidr {
    /// The range of `size` slots at `start`, if that is one.
    pub fn spanning(start: u64, size: u64) -> Option<Self> {
        let aligned = size >= 4 && size.is_power_of_two() && start.is_multiple_of(size);
        let address = slot_address(start);
        let prefix = slot_prefix(address).checked_sub(size.trailing_zeros() as u8).filter(|_| aligned)?;
        IpNet::new(address, prefix).ok().map(Self)
    }

    /// Its slots.
    pub fn range(self) -> Range<u64> {
        slot(self.0.network())..slot(self.0.broadcast()) + 1
    }

    pub fn size(self) -> u64 {
        self.range().end - self.range().start
    }

    pub fn is_ipv6(self) -> bool {
        self.0.network().is_ipv6()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0.contains(&other.0) || other.0.contains(&self.0)
    }

    pub fn prefix_len(self) -> u8 {
        self.0.prefix_len()
    }

    pub fn gateway(self) -> IpAddr {
        match self.0.network() {
            IpAddr::V4(network) => Ipv4Addr::from_bits(network.to_bits() + 1).into(),
            IpAddr::V6(network) => Ipv6Addr::from_bits(network.to_bits() + 1).into(),
        }
    }

    /// The first address of each slot but those of the network, the gateway and the broadcast.
    pub fn hosts(self) -> impl Iterator<Item = IpAddr> {
        (self.range().start + 2..self.range().end - 1).map(slot_address)
    }

    pub fn has_host(self, address: IpAddr) -> bool {
        self.0.contains(&address)
    }

    pub fn ue_capacity(self) -> u64 {
        self.size() - 3
    }
}

fn slot(address: IpAddr) -> u64 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => (address.to_bits() >> 64) as u64,
    }
}

fn slot_address(slot: u64) -> IpAddr {
    u32::try_from(slot)
        .map_or_else(|_| Ipv6Addr::from_bits(u128::from(slot) << 64).into(), |bits| Ipv4Addr::from_bits(bits).into())
}

fn slot_prefix(address: IpAddr) -> u8 {
    if address.is_ipv4() { 32 } else { 64 }
}

impl FromStr for Cidr {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let net: IpNet =
            text.parse().map_err(|_| refusal(text, "an address range: write it as 10.64.0.0/16 or fd00:64::/40"))?;
        match net {
            _ if net != net.trunc() => Err(format!("{net} has host bits set; did you mean {}?", net.trunc())),
            IpNet::V4(_) if net.prefix_len() > 30 => Err(refusal(text, "large enough: use /30 or wider")),
            IpNet::V6(_) if net.prefix_len() > 62 => {
                Err(refusal(text, "large enough: each UE gets a /64, so use /62 or wider"))
            }
            IpNet::V6(net)
                if net.prefix_len() < 8 || !(net.addr().is_unique_local() || net.addr().segments()[0] >> 13 == 1) =>
            {
                Err(refusal(text, "a unicast range within 2000::/3 or fc00::/7, of /8 or narrower"))
            }
            _ => Ok(Self(net)),
        }
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

as_text!(Cidr, {
    "type": "string", "maxLength": 43,
    "x-kubernetes-validations": [{
        "rule": "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()",
        "message": "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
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

checked_text!(
    /// A MongoDB server and database. It is written into ConfigMaps, so it may hold no password.
    DatabaseUri,
    {"type": "string", "maxLength": 500, "pattern": "^mongodb://[-A-Za-z0-9.:,\\[\\]]+/[-A-Za-z0-9_]+$"},
    |text| {
        let parts = text.strip_prefix("mongodb://").and_then(|rest| rest.split_once('/'));
        let is_made_of = |part: &str, signs: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c));
        match parts.is_some_and(|(hosts, name)| is_made_of(hosts, "-.:,[]") && is_made_of(name, "-_")) && text.len() <= 500 {
            true => Ok(text.to_owned()),
            // It is not repeated, in case it does hold one.
            false => Err("write it as mongodb://HOST:PORT/DATABASE, with no credentials or options".into()),
        }
    }
);

checked_text!(
    /// A Multus NetworkAttachmentDefinition: `NAMESPACE/NAME`.
    Attachment,
    {"type": "string", "maxLength": 127, "pattern": "^[-a-z0-9]+/[-a-z0-9]+$"},
    |text| {
        let valid = text.split_once('/').is_some_and(|(namespace, name)| [namespace, name].into_iter().all(super::names::is_dns_label));
        accept(text, valid, "a NetworkAttachmentDefinition: write it as NAMESPACE/NAME")
    }
);
