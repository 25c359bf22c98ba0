//! A list as the texts of its items.

use dom_query::NodeRef;
use serde::Serialize;

use super::{MAX_HEADING_BYTES, Pager};
use crate::web::html::{Render, tag};

const MAX_ITEM_BYTES: usize = 2_000;

#[derive(Serialize)]
pub(super) struct List {
    /// The item that holds the list, or else the heading above.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    items: Vec<String>,
}

/// The part of a list that falls on the wanted page. A definition comes as `term: definition`.
pub(super) fn items(list: NodeRef<'_>, heading: Option<&str>, pager: &mut Pager) -> Option<List> {
    if pager.is_past() {
        return None;
    }
    // A <dl> may wrap each term and its definitions in a <div>.
    let members = list.children_it(false).flat_map(|child| {
        if child.has_name("div") {
            child.children()
        } else {
            vec![child]
        }
    });
    let (mut term, mut defined) = (String::new(), false);
    let texts = members.filter_map(|member| match tag(&member).as_deref()? {
        "dt" => {
            let name = own_text(member, MAX_ITEM_BYTES);
            let joins = !defined && !term.is_empty() && term.len() < MAX_ITEM_BYTES;
            term = if joins {
                format!("{term}, {name}")
            } else {
                name
            };
            defined = false;
            None
        }
        "dd" => {
            defined = true;
            let text = own_text(member, MAX_ITEM_BYTES);
            Some(if term.is_empty() {
                text
            } else {
                format!("{term}: {text}")
            })
        }
        "li" => Some(own_text(member, MAX_ITEM_BYTES)).filter(|text| !text.is_empty()),
        _ => None,
    });
    let holder = list.parent().filter(|parent| parent.has_name("li"));
    let title = holder
        .map(|item| own_text(item, MAX_HEADING_BYTES))
        .or(heading.map(str::to_owned));
    let mut result = List {
        title,
        items: Vec::new(),
    };
    result.items = pager.take(&result, texts);
    (!result.items.is_empty()).then_some(result)
}

/// A list inside an item is reported as a list of its own.
fn own_text(item: NodeRef<'_>, max_bytes: usize) -> String {
    Render::plain(max_bytes)
        .one_line()
        .without(&["ul", "ol", "dl"])
        .clipped(item)
}
