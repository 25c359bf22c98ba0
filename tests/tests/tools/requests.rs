//! Definitions as they arrive at a model that enforces the API's rules.

use crate::support::*;
use agent_core::{
    Agent, Client, ToolSet,
    testing::{Reply, ScriptedModel},
    tool, tool_set,
};
use serde_json::{Value, json};
use std::{collections::BTreeMap, net::IpAddr, num::NonZeroI32, time::Duration};

types! {
    #[serde(tag = "kind")]
    enum Shape { Dot, Circle { radius: f32 } }
    enum Limit { Unlimited, Rows(u8) }
    enum Colour { Red, Green }
    struct Drawing { at: Option<IpAddr>, colours: Vec<Option<Colour>>, #[serde(flatten)] shape: Shape }
    struct Node { kids: Vec<Node> }
}

/// Whether a run with these tools ended well, and how many requests it took.
async fn run(tools: ToolSet) -> (Result<(), String>, usize) {
    let model = ScriptedModel::start([Reply::text("done")]).await.unwrap();
    let client = Client::builder().api_key("scripted").base_url(model.url());
    let agent = Agent::new(client.build().unwrap()).tools(tools);
    let outcome = agent
        .run("go")
        .await
        .map(drop)
        .map_err(|error| error.to_string());
    (outcome, model.requests().len() + model.rejections().len())
}

#[tokio::test]
async fn plain_and_strict_schemas_are_accepted() {
    let expressible = [
        echo!(Drawing),
        echo!(Option<Limit>),
        echo!(Duration),
        echo!(NonZeroI32),
        echo!(#[arg(min = 2, max = 3, pattern = "^a{1,200}$")] Vec<char>),
    ];
    let strict = expressible.clone().map(|tools| tools.field("strict", true));
    let others = [
        echo!(Node),
        echo!(Value),
        echo!((u8, f64)),
        echo!(BTreeMap<u8, Shape>),
    ];
    let mut all = ToolSet::new();
    for (number, tools) in expressible.iter().chain(&strict).chain(&others).enumerate() {
        all = all
            .merge(tools.prefixed(&format!("t{number}_")).unwrap())
            .unwrap();
    }
    assert_eq!(run(all).await, (Ok(()), 1));
}

#[tokio::test]
async fn a_fault_is_reported_before_any_request() {
    struct Tenant;
    /// Ask.
    #[tool]
    async fn ask(#[context] _tenant: &Tenant) {}

    for (tools, fault) in [
        (tool_set![ask], "Tenant"),
        (echo!(Node, strict), "`echo`: it cannot be `strict`"),
        (
            dynamic(json!({"type": "object", "oneOf": [{}]})),
            "`echo`: the API rejects `oneOf`",
        ),
    ] {
        let (outcome, requests) = run(tools).await;
        assert_has(&outcome.unwrap_err(), fault);
        assert_eq!(requests, 0);
    }
}
