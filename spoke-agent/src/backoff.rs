//! Retry delays that double, with jitter so that a fleet does not retry in step.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    attempts: u32,
}

impl Backoff {
    /// For a write or a reconcile that failed.
    pub const RETRY: Self = Self::new(Duration::from_secs(1), Duration::from_secs(300));
    /// For a connection or a watch. The hub waits longer than this for agents after it starts.
    pub const RECONNECT: Self = Self::new(Duration::from_millis(100), Duration::from_secs(4));

    pub const fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, attempts: 0 }
    }

    /// Between `first` and `longest`, always.
    pub fn delay(&mut self) -> Duration {
        let nominal = self.first.saturating_mul(1 << self.attempts.min(20));
        self.attempts += 1;
        let shortest = nominal.min(self.longest.mul_f64(2.0 / 3.0)).max(self.first);
        shortest.mul_f64(1.0 + fastrand::f64() / 2.0).min(self.longest)
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.delay()).await;
    }
}

/// Repeats a step without which the agent cannot go on.
pub async fn until_done<T, E: std::fmt::Display, F: Future<Output = Result<T, E>>>(
    what: &str,
    mut attempt: impl FnMut() -> F,
) -> T {
    let mut backoff = Backoff::RECONNECT;
    loop {
        match attempt().await {
            Ok(done) => return done,
            Err(error) => tracing::warn!("cannot {what} yet: {error}"),
        }
        backoff.wait().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_grow_from_a_second_to_five_minutes_and_stay_jittered() {
        let mut backoff = Backoff::RETRY;
        let delays: Vec<f64> = (0..100).map(|_| backoff.delay().as_secs_f64()).collect();
        assert!((1.0..=1.5).contains(&delays[0]) && (8.0..=12.0).contains(&delays[3]), "{delays:?}");
        assert!(delays[9..].iter().all(|delay| (199.9..=300.0).contains(delay)), "{delays:?}");
        assert!(delays[9..].iter().any(|delay| *delay != delays[9]));
    }
}
