#![allow(unused)]
use agent_core::{tool, tool_set};

struct Widget;
struct Gadget;
struct Order;

/// Find an order.
#[tool]
async fn find(
    widget: Widget, // error
    gadget: Gadget, // error
) -> Order { // error
    Order
}

fn main() {
    tool_set![find];
}
