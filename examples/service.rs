//! `cargo run --example service --features service`
//!
//! One agent serves many users from axum, streaming each answer as server-sent events. The user
//! comes from the request's token and reaches the tool as `#[context]`, so the model can neither
//! see nor choose whose orders it reads. Three users ask at once, and then the example ends.

use agent_core::testing::{Reply, Request, Step};
use agent_core::{Agent, Event, tool, tool_set};
use anyhow::{Result, ensure};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header::AUTHORIZATION};
use axum::response::{IntoResponse, Sse, sse};
use axum::{Router, routing::post};
use examples::{Model, from_results, print_now};
use futures_util::{StreamExt, future};
use serde_json::json;

struct UserId(usize);

/// Each user's token and order.
const USERS: [(&str, &str); 3] = [
    ("token-a", "a kettle, due on Monday"),
    ("token-b", "two chairs, due on Friday"),
    ("token-c", "a tent, delivered"),
];

/// Look up the user's order.
#[tool(read_only)]
async fn my_order(#[context] user: &UserId) -> &'static str {
    USERS[user.0].1
}

async fn chat(
    State(agent): State<Agent>,
    headers: HeaderMap,
    prompt: String,
) -> Result<impl IntoResponse, StatusCode> {
    let user = authenticate(&headers).ok_or(StatusCode::UNAUTHORIZED)?;
    // If the user goes away, axum drops the stream, which cancels the run.
    let events = agent.run(prompt).context(user).stream();
    Ok(Sse::new(events.filter_map(async |event| {
        let (name, data) = match event {
            Ok(Event::Text(text)) => ("text", json!(text)),
            Ok(Event::Done(reply)) => ("done", json!({"turns": reply.turns()})),
            Ok(_) => return None,
            Err(error) => {
                eprintln!("{error}");
                ("error", json!("Something went wrong."))
            }
        };
        Some(anyhow::Ok(
            sse::Event::default().event(name).data(data.to_string()),
        ))
    })))
}

fn authenticate(headers: &HeaderMap) -> Option<UserId> {
    let token = headers
        .get(AUTHORIZATION)?
        .to_str()
        .ok()?
        .strip_prefix("Bearer ")?;
    USERS.iter().position(|user| user.0 == token).map(UserId)
}

#[tokio::main]
async fn main() -> Result<()> {
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client()).tools(tool_set![my_order]);

    let app = Router::new().route("/chat", post(chat)).with_state(agent);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/chat", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, app).into_future());

    future::try_join_all(USERS.map(|(token, _)| ask(&url, token))).await?;
    Ok(())
}

/// Plays one user.
async fn ask(url: &str, token: &str) -> Result<()> {
    let request = reqwest::Client::builder().no_proxy().build()?.post(url);
    let reply = request
        .bearer_auth(token)
        .body("Where is my order?")
        .send()
        .await?;
    let events = reply.error_for_status()?.text().await?;
    ensure!(events.contains("event: done\n"), "{token} got no answer");

    let pieces = events
        .lines()
        .filter_map(|line| line.strip_prefix("data: "));
    let answer: String = pieces.flat_map(serde_json::from_str::<String>).collect();
    print_now(&format!("{token}: {answer}\n"))
}

/// Stands in for Claude when there is no key: two replies for each user, in any order.
fn script() -> Vec<Step> {
    let step = Step::with(|request: &Request| match request.tool_results().len() {
        0 => Reply::call("my_order", json!({})).into(),
        _ => from_results(|order| Reply::text(format!("You ordered {}.", order[0]))),
    });
    vec![step; 2 * USERS.len()]
}
