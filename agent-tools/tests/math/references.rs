//! Comparisons with Python. `references.py` generates the cases and their answers.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{calculate, convert, converted, is_close, statistics};

fn cases<T: DeserializeOwned>(kind: &str) -> Vec<T> {
    let python = std::env::var("TEST_PYTHON").expect("run this through tests/with-servers.sh");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/math/references.py");
    let output = std::process::Command::new(python)
        .args([script, kind])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
#[ignore = "needs Python"]
async fn exact_results_match_fractions_to_40_places() {
    let cases: Vec<(String, Option<String>)> = cases("fractions");
    assert_eq!(cases.len(), 10_000);
    for (expression, expected) in cases {
        // A whole number is shown with every digit.
        let actual = calculate(&format!("floor(({expression}) * 10**40)"), 0).await;
        assert_eq!(actual.ok(), expected, "{expression}");
    }
}

#[tokio::test]
#[ignore = "needs Python"]
async fn approximate_results_match_math() {
    let cases: Vec<(String, Option<f64>)> = cases("math");
    assert_eq!(cases.len(), 10_000);
    for (expression, expected) in cases {
        let text = calculate(&expression, 1000).await;
        let actual = text
            .as_ref()
            .ok()
            .map(|text| text.split(' ').next().unwrap().parse().unwrap());
        let agrees = match (actual, expected) {
            (Some(actual), Some(expected)) => is_close(actual, expected, 1e-10),
            (actual, expected) => actual == expected,
        };
        assert!(
            agrees,
            "{expression}: {text:?}, but Python has {expected:?}"
        );
    }
}

#[tokio::test]
#[ignore = "needs Python with pint"]
async fn conversions_match_pint() {
    let cases: Vec<(f64, String, String, f64)> = cases("pint");
    assert!(cases.len() > 1000);
    for (value, from, to, expected) in cases {
        let text = convert(value, &from, &to).await.unwrap();
        assert!(
            is_close(converted(&text), expected, 1e-11),
            "{text}, but pint has {expected}"
        );
    }
}

#[tokio::test]
#[ignore = "needs Python with numpy"]
async fn statistics_match_numpy() {
    let cases: Vec<(Vec<f64>, Map<String, Value>)> = cases("numpy");
    assert_eq!(cases.len(), 300);
    for (data, metrics) in cases {
        let actual = statistics(&data).await;
        for (metric, expected) in metrics {
            let (actual, expected) = (
                actual[&metric].as_f64().unwrap(),
                expected.as_f64().unwrap(),
            );
            assert!(
                is_close(actual, expected, 1e-11),
                "{metric}: {actual}, numpy {expected}"
            );
        }
    }
}
