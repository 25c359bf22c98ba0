//! `cargo run --example extraction`
//!
//! A typed answer, with tools on the way. One that does not fit the type is sent back for
//! correction.

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, tool, tool_set};
use examples::{Model, from_results};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, JsonSchema)]
struct Order {
    /// The product's number in the catalogue.
    product: u32,
    #[schemars(range(min = 1))]
    quantity: u32,
    delivery: Delivery,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Delivery {
    Standard,
    Express,
}

/// Find a product's number in the catalogue.
#[tool(read_only)]
async fn find_product(name: &str) -> Result<u32, &'static str> {
    let catalogue = [("chair", 4410), ("desk", 4411), ("lamp", 5120)];
    let name = name.to_lowercase();
    let found = catalogue.iter().find(|(known, _)| name.contains(known));
    Ok(found.ok_or("we sell only chairs, desks and lamps")?.1)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client())
        .system("Turn each mail into an order.")
        .tools(tool_set![find_product]);

    let mail = "Hello, we need a dozen lamps, as fast as you can.";
    let Order {
        product,
        quantity,
        delivery,
    } = agent.run(mail).extract().await?;
    println!("{mail}\n=> {quantity} of product {product}, {delivery:?} delivery");
    Ok(())
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 2] {
    [
        Reply::call("find_product", json!({"name": "lamp"})).into(),
        from_results(|number| {
            let product = &number[0];
            Reply::text(format!(
                r#"{{"product":{product},"quantity":12,"delivery":"express"}}"#
            ))
        }),
    ]
}
