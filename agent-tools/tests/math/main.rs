//! Tests of the `math` tools, called as a model calls them.
#![cfg(feature = "math")]

mod calculate;
mod references;
mod statistics;
mod units;

use serde_json::{Value, json};

/// The text of the result, or of the error.
async fn call(tool: &str, arguments: Value) -> Result<String, String> {
    static TOOLS: std::sync::LazyLock<agent_core::ToolSet> =
        std::sync::LazyLock::new(agent_tools::math::tools);
    let result = TOOLS.call(tool, &arguments.to_string()).await;
    let text = result.text().into_owned();
    if result.is_error() {
        Err(text)
    } else {
        Ok(text)
    }
}

async fn calculate(expression: &str, precision: u32) -> Result<String, String> {
    call(
        "calculate",
        json!({"expression": expression, "precision": precision}),
    )
    .await
}

async fn convert(value: f64, from: &str, to: &str) -> Result<String, String> {
    call(
        "convert_units",
        json!({"value": value, "from_unit": from, "to_unit": to}),
    )
    .await
}

async fn statistics(data: &[f64]) -> Value {
    serde_json::from_str(&call("run_statistics", json!({"data": data})).await.unwrap()).unwrap()
}

/// The number after the equals sign of a conversion.
fn converted(text: &str) -> f64 {
    text.split(" = ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

fn is_close(actual: f64, expected: f64, tolerance: f64) -> bool {
    (actual - expected).abs() <= tolerance * expected.abs()
}
