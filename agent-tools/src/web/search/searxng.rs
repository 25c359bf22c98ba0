//! SearXNG's `GET /search?format=json`.

use agent_core::ToolError;
use serde::Deserialize;

use super::{Hit, MAX_SNIPPET_BYTES, Results, Search, failed, one_line, unexpected};
use crate::http::{Reply, Request};

const NAME: &str = "SearXNG";

#[derive(Deserialize)]
struct Answer {
    results: Vec<Hit>,
    /// Each is an engine's name and what went wrong.
    #[serde(default)]
    unresponsive_engines: Vec<Vec<String>>,
}

pub(super) async fn search(search: &Search, query: &str) -> Result<Results, ToolError> {
    let request = Request::get(search.base.join(&["search"]))
        .query("q", query)
        .query("format", "json");
    let reply = search.service.send(request).await?;
    let answer = reply.json::<Answer>().filter(|_| reply.status == 200);
    let answer = answer.ok_or_else(|| error(&reply))?;
    let down: Vec<_> = answer
        .unresponsive_engines
        .iter()
        .map(|engine| engine.join(": "))
        .collect();
    let note = (!down.is_empty()).then(|| {
        format!(
            "Some engines did not answer ({}).",
            one_line(&down.join("; "), MAX_SNIPPET_BYTES / 2)
        )
    });
    match note {
        Some(note) if answer.results.is_empty() => {
            Err(reply.error(format!("the search failed. {note}")))
        }
        note => Ok(Results {
            hits: answer.results,
            note,
        }),
    }
}

fn error(reply: &Reply) -> ToolError {
    let reason = match reply.status.as_u16() {
        403 => "the user must add json to search.formats in the instance's settings.yml",
        300..=399 => {
            "it redirected; leave out words that start with \"!\", or have the user check the instance's URL"
        }
        429 => "too many requests, or its limiter takes this client for a bot",
        _ => return unexpected(NAME, reply),
    };
    reply.error(failed(NAME, reply, reason))
}
