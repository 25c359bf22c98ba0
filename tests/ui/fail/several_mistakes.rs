#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool(timeout = "soon")] // error
async fn find(
    #[arg(min = 9, max = 1)] limit: u32, // error
    (x, y): (u8, u8), // error
) {}

fn main() {
    tool_set![find];
}
