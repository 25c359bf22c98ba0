//! A page's JSON-LD, with its numbers and key order untouched.

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};

use super::Pager;
use crate::http::clip;
use crate::web::html::Page;

pub(super) const PAGE_BYTES: usize = 16_000;
const QUOTED_BYTES: usize = 4_000;

#[derive(Deserialize)]
struct Graph {
    #[serde(rename = "@graph")]
    members: Vec<Box<RawValue>>,
}

pub(super) fn collect(page: &Page, pager: &mut Pager) -> Vec<Box<RawValue>> {
    let root = page.root();
    let scripts = root.descendants_it().filter(|node| {
        node.has_name("script")
            && node.attr("type").is_some_and(|kind| {
                kind.trim()
                    .to_ascii_lowercase()
                    .starts_with("application/ld+json")
            })
    });
    pager.take(&(), scripts.flat_map(|script| entries(&script.text())))
}

/// One entry for a block, or one for each member of a block that is too long for a page.
fn entries(text: &str) -> Vec<Box<RawValue>> {
    if let Err(error) = serde_json::from_str::<&RawValue>(text) {
        return quoted(&format!("not valid JSON: {error}"), text.trim())
            .into_iter()
            .collect();
    }
    let json = without_spacing(text);
    let members = (json.len() > PAGE_BYTES).then(|| {
        serde_json::from_str(&json)
            .or_else(|_| serde_json::from_str(&json).map(|graph: Graph| graph.members))
            .ok()
    });
    let members: Vec<Box<RawValue>> = members
        .flatten()
        .unwrap_or_else(|| RawValue::from_string(json).into_iter().collect());
    let fitted = members.into_iter().filter_map(|member| {
        if member.get().len() > PAGE_BYTES {
            quoted(
                "too long; fetch_url with extract_text_only=false shows all of it",
                member.get(),
            )
        } else {
            Some(member)
        }
    });
    fitted.collect()
}

fn quoted(error: &str, text: &str) -> Option<Box<RawValue>> {
    let text: String = clip(text, QUOTED_BYTES).replace(char::is_control, " ");
    to_raw_value(&serde_json::json!({ "error": error, "text": text })).ok()
}

/// Valid JSON without the white space between its tokens.
fn without_spacing(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let kept = json.chars().filter(|&c| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        in_string || !c.is_ascii_whitespace()
    });
    kept.collect()
}
