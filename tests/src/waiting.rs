use std::{
    fmt::Debug,
    thread,
    time::{Duration, Instant},
};

/// Far more than anything needs, so that only a real failure runs it out, even on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(180);

fn poll(mut holds: impl FnMut() -> bool) -> bool {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(20));
    while !holds() {
        if started.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(250));
    }
    true
}

#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    assert!(poll(holds), "gave up waiting until {what}");
}

#[track_caller]
pub fn eventually_equal<A: PartialEq<E> + Debug, E: Debug>(mut actual: impl FnMut() -> A, expected: E) {
    if !poll(|| actual() == expected) {
        assert_eq!(actual(), expected, "gave up waiting");
    }
}
