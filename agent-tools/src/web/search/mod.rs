//! The `search_web` tool and its providers.

mod brave;
mod searxng;
mod tavily;

use agent_core::{ToolError, tool};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Web;
use super::html::MAX_LINK_BYTES;
use crate::http::{BaseUrl, InvalidSetting, Reply, Secret, Service, clip};

const MAX_TITLE_BYTES: usize = 300;
const MAX_SNIPPET_BYTES: usize = 1_000;

/// Who answers [`search_web`]. Its address is trusted: the guard does not apply to it.
#[derive(Clone, Debug)]
pub struct Search {
    provider: Provider,
    base: BaseUrl,
    service: Service,
}

#[derive(Clone, Debug)]
enum Provider {
    Tavily(Option<Secret>),
    Brave(Secret),
    Searxng,
}

impl Search {
    /// Tavily without a key. It needs no set-up, but Tavily caps its use.
    pub fn tavily_keyless() -> Self {
        Self::new(
            Provider::Tavily(None),
            BaseUrl::from_static(tavily::BASE_URL),
        )
    }

    /// Tavily with an API key.
    pub fn tavily(key: impl Into<String>) -> Self {
        Self {
            provider: Provider::Tavily(Some(Secret::new(key))),
            ..Self::tavily_keyless()
        }
    }

    /// Brave Search with an API key.
    pub fn brave(key: impl Into<String>) -> Self {
        Self::new(
            Provider::Brave(Secret::new(key)),
            BaseUrl::from_static(brave::BASE_URL),
        )
    }

    /// The SearXNG instance at `base_url`. Its `search.formats` setting must include `json`.
    pub fn searxng(base_url: &str) -> Result<Self, InvalidSetting> {
        Ok(Self::new(
            Provider::Searxng,
            BaseUrl::parse("the SearXNG URL", base_url)?,
        ))
    }

    /// Replaces `https://api.tavily.com` or `https://api.search.brave.com`.
    pub fn base_url(mut self, base_url: &str) -> Result<Self, InvalidSetting> {
        self.base = BaseUrl::parse("the search base URL", base_url)?;
        Ok(self)
    }

    fn new(provider: Provider, base: BaseUrl) -> Self {
        Self {
            provider,
            base,
            service: Service::default(),
        }
    }
}

/// A result of any of the three providers.
#[derive(Deserialize)]
#[serde(from = "Map<String, Value>")]
struct Hit {
    url: Option<String>,
    title: Option<String>,
    content: Option<String>,
    published_date: Option<String>,
}

/// SearXNG passes on whatever members an engine sets, so an odd one must not fail the search.
impl From<Map<String, Value>> for Hit {
    fn from(members: Map<String, Value>) -> Self {
        let first = |names: &[&str]| {
            let mut texts = names.iter().filter_map(|name| members.get(*name)?.as_str());
            texts.find(|text| !text.is_empty()).map(str::to_owned)
        };
        Self {
            url: first(&["url"]),
            title: first(&["title"]),
            content: first(&["content", "description"]),
            published_date: first(&["published_date", "publishedDate", "page_age"]),
        }
    }
}

struct Results {
    hits: Vec<Hit>,
    note: Option<String>,
}

/// Searches the web and returns each result's title, URL and a snippet. Use it for recent or
/// specific facts, then read a result in full with fetch_url.
#[tool(read_only)]
pub async fn search_web(
    #[state] web: &Web,
    /// What to search for.
    #[arg(min = 1, max = 400)]
    query: &str,
    /// How many results to return.
    #[arg(default = 5, min = 1, max = 20)]
    num_results: u8,
) -> Result<String, ToolError> {
    let (search, query) = (&web.search, query.trim());
    if query.is_empty() {
        return Err("the query is blank; say what to search for".into());
    }
    let Results { hits, note } = match &search.provider {
        Provider::Tavily(key) => tavily::search(search, key.as_ref(), query, num_results).await?,
        Provider::Brave(key) => brave::search(search, key, query, num_results).await?,
        Provider::Searxng => searxng::search(search, query).await?,
    };
    let linked = hits
        .iter()
        .filter(|hit| hit.url.is_some())
        .take(num_results.into());
    let mut parts: Vec<_> = linked
        .enumerate()
        .map(|(index, hit)| entry(index + 1, hit))
        .collect();
    if parts.is_empty() && !hits.is_empty() {
        return Err("the search failed: none of the provider's results has a URL".into());
    } else if parts.is_empty() {
        parts.push("No results. Try fewer or other words.".into());
    }
    parts.extend(note.map(|note| format!("[{}]", one_line(&note, MAX_SNIPPET_BYTES))));
    Ok(parts.join("\n\n"))
}

fn entry(number: usize, hit: &Hit) -> String {
    let field =
        |text: &Option<String>, max_bytes| one_line(text.as_deref().unwrap_or_default(), max_bytes);
    let lines = [
        format!("{number}. {}", field(&hit.title, MAX_TITLE_BYTES)),
        field(&hit.url, MAX_LINK_BYTES),
        field(&hit.published_date, 40),
        field(&hit.content, MAX_SNIPPET_BYTES),
    ];
    lines
        .into_iter()
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

/// A page's text must not be able to start a line, where it could pose as another result.
fn one_line(text: &str, max_bytes: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    clip(
        &words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" "),
        max_bytes,
    )
    .into_owned()
}

/// The message for a reply that holds no results.
fn failed(provider: &str, reply: &Reply, reason: &str) -> String {
    format!(
        "the search failed: {provider} answered HTTP {}: {reason}",
        reply.status.as_u16()
    )
}

/// For a reply that the provider's documents do not explain, such as a challenge page.
fn unexpected(provider: &str, reply: &Reply) -> ToolError {
    let reason = format!("these are not search results: {}", reply.excerpt());
    reply.error(failed(provider, reply, &reason))
}
