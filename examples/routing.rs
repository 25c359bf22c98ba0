//! `cargo run --example routing`
//!
//! A quick classifier picks a specialist for each question. Prompt caching is on by default, so a
//! specialist's tools and system prompt are paid in full once, and then read from the cache by
//! every new conversation. The API caches only a prefix above a minimum length.

use std::collections::HashSet;

use agent_core::testing::{Reply, Request, Step};
use agent_core::{Agent, Cache, Effort, tool, tool_set};
use examples::{Model, show};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, JsonSchema)]
struct Route {
    intent: Intent,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Intent {
    Sales,
    Shipping,
}

/// Give the price of a part.
#[tool(read_only)]
async fn price(#[arg(min = 1, max = 300)] part: u32) -> String {
    format!("Part {part} costs {} cents.", 40 + 2 * part)
}

/// Say how long delivery takes to a country, given its two-letter code.
#[tool(read_only)]
async fn delivery_time(country: &str) -> String {
    let days = if country == "KR" { 1 } else { 6 };
    format!("Delivery to {country} takes {days} day(s).")
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::claude_or(script()).await?;
    let base = Agent::new(model.client());
    let catalogue = (1..=300).map(|n| format!("Part {n} is a steel bolt, {n} mm long.\n"));

    // Build each agent once: the cache needs the same bytes every time.
    let router = base
        .clone()
        .system("Classify the question.")
        .effort(Effort::Low);
    let shipping = base.clone().tools(tool_set![delivery_time]);
    let sales = base
        .system(format!("You sell these:\n{}", String::from_iter(catalogue)))
        .tools(tool_set![price])
        .cache(Cache::OneHour);

    for question in [
        "What does a 20 mm bolt cost?",
        "How soon can you deliver to Norway?",
        "What does a 75 mm bolt cost?",
    ] {
        let Route { intent } = router.run(question).extract().await?;
        println!("{question} => {intent:?}");
        let specialist = match intent {
            Intent::Sales => &sales,
            Intent::Shipping => &shipping,
        };
        let usage = show(specialist.run(question)).await?.usage();
        let (written, read) = (usage.cache_write_tokens, usage.cache_read_tokens);
        println!("(cache: {written} tokens written, {read} read)\n");
    }
    Ok(())
}

/// Stands in for Claude when there is no key, and imitates the cache with estimated counts.
fn script() -> Vec<Step> {
    let mut cached = HashSet::new();
    let step = Step::with(move |request: &Request| {
        let prefix = format!("{}{}", request.body()["tools"], request.body()["system"]);
        let tokens = prefix.len() / 4;
        if tokens < 1024 || !prefix.contains("cache_control") {
            return reply_to(request);
        }
        reply_to(request).usage(match cached.insert(prefix) {
            true => json!({"input_tokens": 30, "cache_creation_input_tokens": tokens}),
            false => json!({"input_tokens": 30, "cache_read_input_tokens": tokens}),
        })
    });
    vec![step; 9]
}

fn reply_to(request: &Request) -> Reply {
    let length = request
        .prompt()
        .split(' ')
        .find_map(|word| word.parse::<u32>().ok());
    match (&request.tool_results()[..], &request.tool_names()[..]) {
        ([result], _) => {
            assert!(!result.is_error, "{}", result.text);
            Reply::text(&result.text)
        }
        (_, ["price"]) => Reply::call("price", json!({"part": length})),
        (_, ["delivery_time"]) => Reply::call("delivery_time", json!({"country": "NO"})),
        _ if length.is_some() => Reply::text(r#"{"intent":"Sales"}"#),
        _ => Reply::text(r#"{"intent":"Shipping"}"#),
    }
}
