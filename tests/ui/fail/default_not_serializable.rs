#![allow(unused)]
use agent_core::{tool, tool_set};

#[derive(serde::Deserialize, schemars::JsonSchema)]
enum Sort {
    Newest,
}

/// Find an order.
#[tool]
async fn find(
    #[arg(default = Sort::Newest)] sort: Sort, // error
) {}

fn main() {
    tool_set![find];
}
