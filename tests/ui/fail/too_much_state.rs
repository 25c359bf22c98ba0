#![allow(unused)]
use agent_core::{tool, tool_set};

struct Orders;

/// Find an order.
#[tool]
async fn find(#[state] db: &Orders) {}

fn main() {
    tool_set![find(Orders, Orders)]; // error
}
