#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool]
async fn find(
    #[arg(defualt = 20)] limit: u32, // error
) {}

fn main() {
    tool_set![find];
}
