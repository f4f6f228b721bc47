use std::collections::BTreeMap;

use super::{accept, checked_text};

pub type Labels = BTreeMap<LabelKey, LabelValue>;

/// Letters and digits at both ends, and any of `inner` between.
fn is_word(text: &str, longest: usize, inner: &str) -> bool {
    let edge = |c: char| c.is_ascii_alphanumeric();
    text.len() <= longest
        && text.starts_with(edge)
        && text.ends_with(edge)
        && text.chars().all(|c| edge(c) || inner.contains(c))
}

pub(super) fn is_dns_label(text: &str) -> bool {
    is_word(text, 63, "-") && !text.contains(|c: char| c.is_ascii_uppercase())
}

checked_text!(
    /// The name of a hub object or a tenant: a DNS label.
    Name,
    {"type": "string", "maxLength": 63, "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"},
    |text| accept(text, is_dns_label(text), "a name: use 1 to 63 lowercase letters, digits and inner hyphens, such as edge-1")
);

impl Default for Name {
    fn default() -> Self {
        Self("default".into())
    }
}

checked_text!(
    /// A Kubernetes label key.
    LabelKey,
    {"type": "string", "minLength": 1, "maxLength": 317},
    |text| {
        let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
        let valid = prefix.len() <= 253 && prefix.split('.').all(is_dns_label) && is_word(name, 63, "-_.");
        accept(text, valid, "a label key: use up to 63 letters, digits, `-`, `_` and `.`, after an optional `domain/`")
    }
);

checked_text!(
    /// A Kubernetes label value.
    LabelValue,
    {"type": "string", "maxLength": 63, "pattern": "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"},
    |text| accept(text, text.is_empty() || is_word(text, 63, "-_."), "a label value: use up to 63 letters, digits, `-`, `_` and `.`")
);

checked_text!(
    /// A container image reference.
    Image,
    {"type": "string", "maxLength": 512, "pattern": "^[A-Za-z0-9]([-A-Za-z0-9_.:/@]*[A-Za-z0-9])?$"},
    |text| accept(text, is_word(text, 512, "-_.:/@"), "an image: write it as gradiant/open5gs:2.7.7")
);
