#![allow(unused)]
use agent_core::tool;

struct Orders;

impl Orders {
    /// Find an order.
    #[tool]
    async fn find(&self, #[arg(min = 1)] id: u32) {} // error
}

fn main() {}
