//! Short phrases.

use std::fmt::Display;

use jiff::Timestamp;
use slicefed_crds::hub::Id;

/// How many names a sentence lists before it counts the rest.
const NAMES_SHOWN: usize = 8;

/// `kind/name`, as kubectl reports what it did.
pub fn name(id: &Id) -> String {
    format!("{}/{}", id.kind.lowercase(), id.name)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The first few, and how many more.
pub fn some(items: &[impl Display]) -> String {
    let shown = join(items.iter().take(NAMES_SHOWN), ", ");
    match items.len().saturating_sub(NAMES_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Empty if absent.
pub fn optional(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Joins the parts that are not empty.
pub fn clauses<const N: usize>(parts: [&str; N]) -> String {
    join(parts.into_iter().filter(|part| !part.is_empty()), ": ")
}

/// In the largest unit of which there are at least two.
pub fn age(since: Timestamp, now: Timestamp) -> String {
    let seconds = now.duration_since(since).as_secs().max(0);
    let unit = [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter().find(|(length, _)| seconds >= 2 * length);
    let (length, letter) = unit.unwrap_or((1, 's'));
    format!("{}{letter}", seconds / length)
}
