//! The elements that a CSS selector matches.

use std::collections::BTreeMap;
use std::time::Instant;

use agent_core::ToolError;
use dom_query::{Matcher, NodeRef};
use serde::Serialize;

use super::{Pager, tables};
use crate::http::clip;
use crate::web::html::{MAX_LINK_BYTES, Page, Render, TIME_LIMIT, Table};

const MAX_TEXT_BYTES: usize = 20_000;
const MAX_ATTRIBUTES_BYTES: usize = 6_000;
/// The selector parser recurses at each one.
const MAX_PARENTHESES: usize = 24;

#[derive(Serialize)]
pub(super) struct Match {
    tag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    attributes: BTreeMap<String, String>,
    #[serde(flatten)]
    table: Option<tables::Rows>,
}

pub(super) fn parse_selector(selector: &str) -> Result<Matcher, ToolError> {
    if selector.matches('(').count() > MAX_PARENTHESES {
        return Err(format!(
            "the selector has more than {MAX_PARENTHESES} parentheses; use a simpler one"
        )
        .into());
    }
    if nests_searches(selector) {
        return Err(
            "this selector could take too long: use ~ only outside parentheses, and a descendant \
             (a space) inside one pair at most"
                .into(),
        );
    }
    // CSS closes what is still open at the end, so `a[href` would pass as `a[href]`. Inside an open
    // bracket the added selector is an error.
    let parsed = Matcher::new(&format!("{selector},a")).and_then(|_| Matcher::new(selector));
    parsed.map_err(|_| {
        format!(
            "{selector:?} is not a valid CSS selector; write one such as \"table.prices td\" or \
             \"a[href$='.pdf']\" (no XPath and no ::text)"
        )
        .into()
    })
}

/// Each level of parentheses that searches ancestors or siblings multiplies the cost of matching
/// one element, which nothing can interrupt.
fn nests_searches(selector: &str) -> bool {
    let joins = |c| matches!(c, ',' | '>' | '+' | '~');
    let (mut depth, mut previous, mut is_spaced, mut closer) = (0, ',', false, Vec::new());
    let mut chars = selector.chars();
    while let Some(c) = chars.next() {
        let is_quoted = matches!(closer.last(), Some('"' | '\''));
        if closer.is_empty() && c.is_whitespace() {
            is_spaced = true;
            continue;
        }
        let descends = is_spaced && !joins(previous) && previous != '(' && !joins(c) && c != ')';
        match c {
            _ if descends && depth > 1 => return true,
            '\\' => drop(chars.next()),
            _ if closer.last() == Some(&c) => drop(closer.pop()),
            _ if is_quoted => {}
            // A comment could hide a bracket from this count.
            '/' if chars.as_str().starts_with('*') => return selector.contains('('),
            '"' | '\'' => closer.push(c),
            _ if !closer.is_empty() => {}
            '[' => closer.push(']'),
            '(' => depth += 1,
            ')' => depth -= 1,
            '~' if depth > 0 => return true,
            _ => {}
        }
        (previous, is_spaced) = (c, false);
    }
    false
}

/// How many elements match, and those that fall on the wanted page.
pub(super) fn collect(
    page: &Page,
    matcher: &Matcher,
    pager: &mut Pager,
) -> Result<(usize, Vec<Match>), ToolError> {
    let started = Instant::now();
    let mut caches = Default::default();
    let (mut total, mut found) = (0, Vec::new());
    for (index, node) in page
        .root()
        .descendants_it()
        .filter(NodeRef::is_element)
        .enumerate()
    {
        if index % 16 == 0 && started.elapsed() > TIME_LIMIT {
            return Err("the selector takes too long on this page; use a simpler one".into());
        }
        if matcher.match_element_with_caches(&node, &mut caches) {
            total += 1;
            if !pager.is_past() {
                found.extend(describe(page, node, pager));
            }
        }
    }
    Ok((total, found))
}

fn describe(page: &Page, node: NodeRef<'_>, pager: &mut Pager) -> Option<Match> {
    let mut found = Match {
        tag: clip(&node.node_name()?, 100).into_owned(),
        text: None,
        attributes: attributes(page, node),
        table: None,
    };
    if let Some(table) = node.has_name("table").then(|| Table::of(node)).flatten() {
        found.table = Some(tables::rows(&table, None, &found, pager)?);
        return Some(found);
    }
    found.text = Some(Render::plain(MAX_TEXT_BYTES).clipped(node));
    pager.take(&(), [found].into_iter()).pop()
}

/// Links are made absolute. Styles are left out.
fn attributes(page: &Page, node: NodeRef<'_>) -> BTreeMap<String, String> {
    let mut attributes = BTreeMap::new();
    let mut size = 0;
    for attribute in node.attrs() {
        let value = match &*attribute.name.local {
            "style" => continue,
            "href" | "src" if let Some(url) = page.link(&attribute.value) => url.into(),
            _ => clip(&attribute.value, MAX_LINK_BYTES).replace(char::is_control, " "),
        };
        size += attribute.name.local.len() + value.len() + 6;
        if size > MAX_ATTRIBUTES_BYTES {
            attributes.insert("…".into(), "further attributes are left out".into());
            break;
        }
        attributes.insert(attribute.name.local.to_string(), value);
    }
    attributes
}
