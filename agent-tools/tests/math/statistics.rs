use serde_json::json;

use crate::{call, is_close, statistics};

#[tokio::test]
async fn all_metrics_come_with_their_method() {
    let expected = json!({
        "count": 4, "mean": 2.5, "median": 2.5, "std": (5.0_f64 / 3.0).sqrt(), "min": 1.0,
        "max": 4.0, "p25": 1.75, "p75": 3.25, "p95": 3.85,
        "method": "percentiles by linear interpolation; sample standard deviation (n-1)",
    });
    assert_eq!(statistics(&[4.0, 1.0, 3.0, 2.0]).await, expected);
}

#[tokio::test]
async fn only_the_metrics_asked_for_are_given() {
    let text = call(
        "run_statistics",
        json!({"data": [1, 3], "metrics": ["max", "mean", "max"]}),
    );
    assert_eq!(text.await.unwrap(), r#"{"count":2,"mean":2.0,"max":3.0}"#);
    let error = call("run_statistics", json!({"data": [1], "metrics": ["mode"]})).await;
    assert!(error.unwrap_err().contains("median"));
}

#[tokio::test]
async fn what_is_undefined_is_said_to_be() {
    assert!(
        call("run_statistics", json!({"data": []}))
            .await
            .unwrap_err()
            .contains("at least one")
    );
    let single = statistics(&[7.0]).await;
    assert_eq!(single["std"], "undefined for a single value");
    assert_eq!(single["p95"], 7.0);
    assert!(agent_tools::math::run_statistics(vec![1.0, f64::NAN], None).is_err());
    assert!(agent_tools::math::run_statistics(vec![f64::MAX, f64::MIN], None).is_err());
}

#[tokio::test]
async fn offsets_cancellation_and_extremes_lose_nothing() {
    for (data, metric, expected) in [
        (&[1e15 + 1.0, 1e15 + 2.0, 1e15 + 3.0][..], "std", 1.0),
        (&[1e100, 3.0, -1e100], "mean", 1.0),
        (&[0.1; 3], "std", 0.0),
        (&[1e308, 1.5e308], "mean", 1.25e308),
        (&[-1e308, 1e308], "p75", 0.5e308),
        (&[1e200, 2e200, 3e200], "std", 1e200),
        (&[1e-200, 2e-200, 3e-200], "std", 1e-200),
    ] {
        let actual = statistics(data).await[metric].as_f64().unwrap();
        assert!(
            is_close(actual, expected, 1e-15),
            "{metric} of {data:?}: {actual}"
        );
    }
}

#[tokio::test]
async fn percentiles_match_a_full_sort() {
    let mut random = fastrand::Rng::with_seed(2);
    for length in 1..200 {
        let mut data: Vec<_> = (0..length).map(|_| f64::from(random.u8(1..50))).collect();
        let result = statistics(&data).await;
        data.sort_by(f64::total_cmp);
        for (metric, share) in [("p25", 0.25), ("median", 0.5), ("p75", 0.75), ("p95", 0.95)] {
            let rank = share * f64::from(length - 1);
            let (low, high) = (data[rank as usize], data[rank.ceil() as usize]);
            let expected = low + (high - low) * rank.fract();
            assert!(
                is_close(result[metric].as_f64().unwrap(), expected, 1e-12),
                "{data:?}"
            );
        }
    }
}

#[tokio::test]
async fn lost_digits_are_stated() {
    for (first, stated) in [(1_i64 << 53, true), (-(1 << 60), true), (1 << 52, false)] {
        let data = serde_json::json!({"data": [first, first + 1]});
        let text = crate::call("run_statistics", data).await.unwrap();
        assert_eq!(
            text.contains("rounded to about 16 digits"),
            stated,
            "{text}"
        );
    }
}
