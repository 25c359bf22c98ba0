//! Usage: `tool-worker <inputs folder> <HTTP port> <SMTP port>`.
//!
//! Answers each line `NAME JSON` with a line of JSON that holds the result and the time it took.

mod library;

use agent_core::{ToolSet, tool_set};
use agent_tools::api::{self, Api, ExchangeRates, Rest, Weather};
use agent_tools::code::{self, Sandbox};
use agent_tools::communication::{self, Calendar, Communication, Mailer, Slack};
use agent_tools::database::{self, Database};
use agent_tools::files::{self, Files};
use agent_tools::web::{self, Search, Web};
use agent_tools::{Root, chart, http::Guard, math};
use anyhow::{Context, Result, bail};
use cpu_time::ProcessTime;
use serde_json::json;
use std::time::Instant;

async fn ready_made(inputs: &str, http_port: &str, smtp_port: &str) -> Result<ToolSet> {
    let host = format!("127.0.0.1:{http_port}");
    let (url, guard) = (format!("http://{host}"), Guard::new().allow_host(&host)?);
    let root = Root::open(format!("{inputs}/root"))?;
    let api = Api::new()
        .rest(Rest::new().guard(guard.clone()))
        .weather(Weather::new().base_url(&url)?.geocoding_url(&url)?)
        .exchange_rates(ExchangeRates::new().base_url(&url)?);
    let smtp = format!("smtp://127.0.0.1:{smtp_port}?tls=none");
    let communication = Communication::new()
        .mailer(Mailer::new(&smtp, "agent@example.com")?.allow_recipient("@example.com")?)
        .slack(Slack::new("xoxb-test").base_url(&url)?)
        .calendar(Calendar::folder(format!("{inputs}/events")));
    Ok(tool_set![
        ..database::tools(Database::connect(&format!("sqlite:{inputs}/shop.db")).await?),
        ..web::tools(Web::new().guard(guard).search(Search::searxng(&url)?)),
        ..files::tools(Files::new(root.clone())),
        ..code::tools(Sandbox::new(root)),
        ..api::tools(api),
        ..communication::tools(communication),
        ..math::tools(),
        ..chart::tools(),
    ])
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [inputs, http_port, smtp_port] = &arguments[..] else {
        bail!("usage: tool-worker <inputs folder> <HTTP port> <SMTP port>");
    };
    let tools = ready_made(inputs, http_port, smtp_port).await?;
    let mut library = library::Library::new(http_port)?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let (name, arguments) = line.split_once(' ').context("expected `NAME JSON`")?;
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        let output = match tools.get(name) {
            Some(_) => {
                let result = tools.call(name, arguments).await;
                if result.is_error() {
                    bail!("{name}: {}", result.text());
                }
                result.text().into_owned()
            }
            None => library.run(name, arguments).await?,
        };
        let [wall_ms, cpu_ms] = [wall.elapsed(), cpu.elapsed()].map(|t| t.as_secs_f64() * 1e3);
        let answer = json!({"cpu_ms": cpu_ms, "wall_ms": wall_ms, "output": output});
        println!("{answer}");
    }
    Ok(())
}
