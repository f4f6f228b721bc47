//! Maintenance windows, in a cluster's own time zone.

use jiff::{
    Timestamp, ToSpan,
    civil::DateTime,
    tz::{AmbiguousOffset, TimeZone},
};
use slicefed_crds::hub::Window;

/// `Ok` while a window is open; otherwise when the next one opens.
pub(super) fn check(windows: &[Window], zone: &TimeZone, now: Timestamp) -> Result<(), Option<Timestamp>> {
    let today = zone.to_datetime(now).date();
    let mut next = None;
    // Yesterday's window may still be open, and a weekly one may fall into a daylight-saving gap once.
    for day in today.yesterday().unwrap_or(today).series(1.day()).take(16) {
        let weekday = day.weekday().to_monday_zero_offset();
        for window in windows
            .iter()
            .filter(|window| window.days.is_empty() || window.days.iter().any(|day| *day as i8 == weekday))
        {
            let last_day = if window.end < window.start { day.tomorrow().unwrap_or(day) } else { day };
            let (Some(start), Some(end)) =
                (reached(zone, day.to_datetime(window.start.0)), reached(zone, last_day.to_datetime(window.end.0)))
            else {
                continue;
            };
            if (start..end).contains(&now) {
                return Ok(());
            }
            next = next.into_iter().chain((now < start && start < end).then_some(start)).min();
        }
        if next.is_some() {
            break;
        }
    }
    Err(next)
}

/// When the clocks first show `time`, or jump past it.
fn reached(zone: &TimeZone, time: DateTime) -> Option<Timestamp> {
    let candidates = zone.to_ambiguous_timestamp(time);
    let earliest = candidates.earlier().ok()?;
    match candidates.offset() {
        AmbiguousOffset::Gap { .. } => zone.following(earliest).next().map(|jump| jump.timestamp()),
        _ => Some(earliest),
    }
}
