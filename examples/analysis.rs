//! `cargo run --example analysis --features analysis`
//!
//! Three ready-made tools answer one question: the agent queries a SQLite database, computes
//! statistics and draws a chart, which is saved as a PNG file in the temporary folder.

use std::sync::mpsc;

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, Content, Decision, ToolError, ToolResult, tool_set};
use agent_tools::chart::render_chart;
use agent_tools::database::{Database, query_database};
use agent_tools::math::run_statistics;
use anyhow::{Context, Result};
use examples::{Model, from_results, show};
use serde_json::{Value, json};

const SALES: &str = "
    CREATE TABLE sales (month TEXT, dollars INTEGER);
    INSERT INTO sales VALUES ('2026-01', 700), ('2026-01', 500), ('2026-02', 950), ('2026-03', 800),
        ('2026-03', 850), ('2026-04', 1400), ('2026-05', 1100), ('2026-05', 1000), ('2026-06', 1700);";

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("shop.db");
    rusqlite::Connection::open(&file)?.execute_batch(SALES)?;
    let shop = Database::connect(&format!("sqlite:{}", file.display())).await?;

    let (sender, charts) = mpsc::channel();
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client())
        .system("The database has the table sales (month, dollars).")
        .tools(tool_set![
            query_database(shop),
            run_statistics,
            render_chart
        ])
        .hook(move |_| {
            let sender = sender.clone();
            async { Decision::review(move |result| keep_images(result, sender)) }
        });
    show(agent.run("Give the mean and median of monthly revenue, and chart it.")).await?;

    let chart = charts.try_iter().last().context("no chart was drawn")?;
    let mut png = tempfile::Builder::new()
        .prefix("revenue-")
        .suffix(".png")
        .tempfile()?;
    std::io::Write::write_all(&mut png, &chart)?;
    println!("The chart is in {}", png.keep()?.1.display());
    Ok(())
}

/// Copies a result's images, and passes it on to the model unchanged.
fn keep_images(result: ToolResult, images: mpsc::Sender<Vec<u8>>) -> Result<Content, ToolError> {
    for image in result.content().images() {
        images.send(image.bytes().to_vec())?;
    }
    result.into_result()
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 3] {
    let sql = "SELECT month, sum(dollars) FROM sales GROUP BY month ORDER BY month";
    let parsed = |text: &str| serde_json::from_str::<Value>(text).expect("the tool gives JSON");
    [
        Reply::call("query_database", json!({"sql": sql})).into(),
        from_results(move |results| {
            let table = parsed(&results[0]);
            let rows = table["rows"].as_array().into_iter().flatten();
            let (months, revenue): (Vec<_>, Vec<_>) = rows.map(|row| (&row[0], &row[1])).unzip();
            let data = json!({"labels": months, "datasets": [{"label": "USD", "values": revenue}]});
            Reply::call(
                "run_statistics",
                json!({"data": revenue, "metrics": ["mean", "median"]}),
            )
            .and_call(
                "render_chart",
                json!({"chart_type": "bar", "title": "Revenue", "data": data}),
            )
        }),
        from_results(move |results| {
            let figures = parsed(&results[0]);
            let (mean, median) = (&figures["mean"], &figures["median"]);
            Reply::text(format!(
                "Monthly revenue has a mean of ${mean} and a median of ${median}."
            ))
        }),
    ]
}
