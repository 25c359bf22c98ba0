//! `cargo run --example weather --features weather`
//!
//! The weather in Seoul and the USD to KRW rate, as two calls in parallel. With a key the tools ask
//! Open-Meteo and Frankfurter. Without one nothing leaves the machine: they ask a local server
//! that holds sample data.

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, tool_set};
use agent_tools::api::{ExchangeRates, Weather, get_exchange_rate, get_weather};
use anyhow::Result;
use axum::{Router, routing::get};
use examples::{Model, from_results, show};
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> Result<()> {
    let model = Model::claude_or(script()).await?;
    let (mut weather, mut rates) = (Weather::new(), ExchangeRates::new());
    if model.is_scripted() {
        println!("The figures below are sample data from a local server, not real readings.\n");
        let url = serve_sample_data().await?;
        weather = weather.base_url(&url)?.geocoding_url(&url)?;
        rates = rates.base_url(&url)?;
    }

    let tools = tool_set![get_weather(weather), get_exchange_rate(rates)];
    let agent = Agent::new(model.client()).tools(tools);
    show(agent.run("What is the weather in Seoul, and the USD to KRW rate?")).await?;
    Ok(())
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 2] {
    [
        Reply::call("get_weather", json!({"city": "Seoul"}))
            .and_call(
                "get_exchange_rate",
                json!({"from_currency": "USD", "to_currency": "KRW"}),
            )
            .into(),
        from_results(|results| {
            let conditions = results[0].lines().find_map(|line| line.split_once("): "));
            let (_, conditions) = conditions.expect("the result has the current conditions");
            let rate = results[1].lines().next().unwrap_or_default();
            Reply::text(format!(
                "In the sample data, Seoul is {conditions}; and {rate}."
            ))
        }),
    ]
}

/// Serves made-up figures in the shapes of the two services' replies, and gives its URL.
async fn serve_sample_data() -> Result<String> {
    let places = json!({"results": [{
        "name": "Seoul", "country": "South Korea", "latitude": 37.566, "longitude": 126.978,
    }]});
    let forecast = json!({"timezone": "Asia/Seoul", "current": {
        "time": "2026-04-01T12:00", "weather_code": 2, "temperature_2m": 15.0,
    }});
    let rate = json!({"date": "2026-04-01", "base": "USD", "quote": "KRW", "rate": 1400});

    let fixed = |reply: Value| get(async move || reply.to_string());
    let app = Router::new()
        .route("/v1/search", fixed(places))
        .route("/v1/forecast", fixed(forecast))
        .route("/v2/rate/USD/KRW", fixed(rate));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(url)
}
