//! The `scrape_structured` tool.

mod json_ld;
mod lists;
mod matches;
mod pager;
mod prices;
mod tables;

use std::time::Instant;

use agent_core::{ToolError, tool};
use serde::Serialize;
use serde_json::value::RawValue;

use super::Web;
use super::html::{MAX_LINK_BYTES, Page, TIME_LIMIT, line, tag};
use crate::http::{Kind, Reply, clip};
use pager::Pager;

const MAX_HEADING_BYTES: usize = 200;

#[derive(Serialize)]
struct Scraped {
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(flatten)]
    found: Found,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Found {
    Matches {
        total_matches: usize,
        matches: Vec<matches::Match>,
    },
    Structures {
        tables: Vec<tables::Rows>,
        lists: Vec<lists::List>,
        prices: Vec<prices::Price>,
        json_ld: Vec<Box<RawValue>>,
    },
}

/// Extracts data from a web page as JSON: the elements that match a CSS selector or, without one,
/// the page's tables, lists, prices and JSON-LD. If the result has next_page, there is more.
#[tool(read_only, timeout = "10m")]
pub async fn scrape_structured(
    #[state] web: &Web,
    /// The full http or https URL of an HTML page.
    url: &str,
    /// A CSS selector, such as "table.prices" or "h2 > a". Each match comes with its text and
    /// attributes, a table with its rows.
    #[arg(max = 1000)]
    css_selector: Option<&str>,
    /// Which part of a long result to return.
    #[arg(default = 1, min = 1)]
    page: usize,
) -> Result<String, ToolError> {
    let selector = css_selector.filter(|selector| !selector.trim().is_empty());
    let matcher = selector.map(matches::parse_selector).transpose()?;
    web.download(url, move |reply| scrape(&reply, matcher.as_ref(), page))
        .await
}

fn scrape(
    reply: &Reply,
    matcher: Option<&dom_query::Matcher>,
    number: usize,
) -> Result<String, ToolError> {
    if reply.kind() != Kind::Html {
        let described = reply.describe();
        return Err(
            format!("this is not an HTML page ({described}); read it with fetch_url").into(),
        );
    }
    let page = Page::parse(reply);
    let title = page.title();
    let (found, last_seen) = match matcher {
        Some(matcher) => {
            let mut pager = Pager::new(number, 40_000);
            let (total_matches, matches) = matches::collect(&page, matcher, &mut pager)?;
            (
                Found::Matches {
                    total_matches,
                    matches,
                },
                pager.current(),
            )
        }
        None => structures(&page, number)?,
    };
    if last_seen < number {
        return Err(format!("there is no page {number}; the last page is {last_seen}").into());
    }
    Ok(serde_json::to_string(&Scraped {
        url: clip(reply.url.as_str(), MAX_LINK_BYTES).into_owned(),
        title,
        found,
        next_page: (last_seen > number).then(|| number + 1),
        partial: page.partial,
    })?)
}

/// Each kind has its own share of a page, so that a long table cannot crowd out the rest.
fn structures(page: &Page, number: usize) -> Result<(Found, usize), ToolError> {
    let started = Instant::now();
    let mut pagers =
        [28_000, 10_000, 6_000, json_ld::PAGE_BYTES].map(|bytes| Pager::new(number, bytes));
    let [table_pager, list_pager, price_pager, json_pager] = &mut pagers;
    // These two read elements that pruning removes.
    let json_ld = json_ld::collect(page, json_pager);
    let mut prices = prices::declared(page, price_pager);
    page.prune();
    prices.extend(prices::written(page, price_pager));

    let (mut tables, mut lists) = (Vec::new(), Vec::new());
    let mut heading = None;
    for (index, node) in page.root().descendants_it().enumerate() {
        if index % 16 == 0 && started.elapsed() > TIME_LIMIT {
            return Err("this page takes too long to scrape; give a css_selector".into());
        }
        match tag(&node).as_deref() {
            Some("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                heading = Some(line(node, MAX_HEADING_BYTES))
            }
            Some("table") => {
                tables.extend(tables::data_rows(node, heading.as_deref(), table_pager))
            }
            Some("ul" | "ol" | "dl") => {
                lists.extend(lists::items(node, heading.as_deref(), list_pager))
            }
            _ if table_pager.is_past() && list_pager.is_past() => break,
            _ => {}
        }
    }
    let last_seen = pagers.iter().map(Pager::current).fold(1, usize::max);
    Ok((
        Found::Structures {
            tables,
            lists,
            prices,
            json_ld,
        },
        last_seen,
    ))
}
