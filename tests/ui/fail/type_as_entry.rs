#![allow(unused)]
use agent_core::{tool, tool_set};

struct Orders;

/// Find an order.
#[tool]
async fn find() {}

fn main() {
    tool_set![find, Orders]; // error
}
