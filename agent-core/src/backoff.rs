//! How long to wait before another attempt.

use std::time::Duration;

const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

/// A service that asks for a longer wait than this is reported instead of waited for.
pub(crate) const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(60);

/// Doubles with each retry, with jitter so that clients that failed together part ways.
pub(crate) fn backoff(first: Duration, retries_so_far: u32) -> Duration {
    let doubled = first.saturating_mul(2u32.saturating_pow(retries_so_far));
    doubled
        .min(LONGEST_BACKOFF)
        .mul_f64(0.75 + fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_a_ceiling() {
        for (retries, most) in [(0, 500), (1, 1000), (3, 4000), (9, 8000), (u32::MAX, 8000)] {
            let wait = backoff(Duration::from_millis(500), retries).as_millis();
            assert!((most * 3 / 4..=most).contains(&wait), "{retries}: {wait}");
        }
    }
}
