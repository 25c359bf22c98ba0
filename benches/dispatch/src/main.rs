//! Times one call in a set of 21 tools, from a name and argument text to a result string.
//!
//! `cargo run --release -p bench-dispatch`

use agent_core::{Tool, ToolSet, tool, tool_set};
use std::{hint::black_box, time::Instant};

const NAME: &str = "search_10";
const ARGUMENTS: &str = r#"{"customer_id":"C-1042","status_filter":"shipped","limit":10}"#;
const BATCHES: usize = 15;
const CALLS: u128 = 100_000;

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

macro_rules! searches {
    ($($name:ident)+) => {
        $(
            /// Search a customer's orders.
            #[tool]
            #[allow(unused_variables)]
            async fn $name(
                /// The customer's ID.
                customer_id: String,
                /// Only orders with this status.
                status_filter: Option<Status>,
                /// Maximum number of orders.
                limit: Option<u32>,
            ) -> String {
                format!("{customer_id}:{}", limit.unwrap_or(20))
            }
        )+
        fn searches() -> ToolSet {
            tool_set![$($name),+]
        }
    };
}
searches! {
    search_00 search_01 search_02 search_03 search_04 search_05 search_06
    search_07 search_08 search_09 search_10 search_11 search_12 search_13
    search_14 search_15 search_16 search_17 search_18 search_19 search_20
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let tools = searches();
    let schema = tools.get(NAME).and_then(Tool::input_schema);
    let schema = schema.expect("the tool has a schema");
    let (count, bytes) = (tools.len(), schema.len());
    println!("{count} tools, schema of {bytes} bytes: {schema}");

    let mut batches = Vec::new();
    for _ in 0..BATCHES {
        let start = Instant::now();
        for _ in 0..CALLS {
            let result = tools.call(black_box(NAME), black_box(ARGUMENTS)).await;
            assert_eq!(black_box(result.into_text()), "C-1042:10");
        }
        batches.push(start.elapsed().as_nanos() / CALLS);
    }
    batches.sort_unstable();
    let [least, median, most] = [0, BATCHES / 2, BATCHES - 1].map(|rank| batches[rank]);
    println!("agent-core: {median} ns ({least}..{most})");
}
