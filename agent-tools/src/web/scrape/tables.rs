//! A table as headers and rows.

use dom_query::NodeRef;
use serde::Serialize;

use super::{MAX_HEADING_BYTES, Pager};
use crate::http::clip;
use crate::web::html::{Table, line};

const MAX_ROW_BYTES: usize = 8_000;

#[derive(Serialize)]
pub(super) struct Rows {
    /// The caption, or else the heading above.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    headers: Vec<String>,
    total_rows: usize,
    rows: Vec<Vec<String>>,
}

/// The part of a table that falls on the wanted page, unless the table is only layout.
pub(super) fn data_rows(
    node: NodeRef<'_>,
    heading: Option<&str>,
    pager: &mut Pager,
) -> Option<Rows> {
    if pager.is_past() {
        return None;
    }
    rows(
        &Table::of(node).filter(|table| !table.is_layout())?,
        heading,
        &(),
        pager,
    )
}

/// A cell's text is repeated in every place that it spans. `frame` is what will hold the result.
pub(super) fn rows(
    table: &Table<'_>,
    heading: Option<&str>,
    frame: &impl Serialize,
    pager: &mut Pager,
) -> Option<Rows> {
    let text = |cell: usize| line(table.cells()[cell], MAX_ROW_BYTES);
    let caption = table
        .captions()
        .next()
        .map(|caption| line(caption, MAX_HEADING_BYTES));
    let mut result = Rows {
        title: caption.or(heading.map(str::to_owned)),
        headers: fit(table.header(text).unwrap_or_default()),
        total_rows: table.body().len(),
        rows: Vec::new(),
    };
    let frame = (frame, &result);
    if result.total_rows == 0 {
        return pager.take(&frame, [()].into_iter()).pop().map(|()| result);
    }
    let body = table.body().map(|row| {
        fit(row
            .iter()
            .map(|slot| slot.map(text).unwrap_or_default())
            .collect())
    });
    result.rows = pager.take(&frame, body);
    (!result.rows.is_empty()).then_some(result)
}

fn fit(row: Vec<String>) -> Vec<String> {
    if row.iter().map(String::len).sum::<usize>() <= MAX_ROW_BYTES {
        return row;
    }
    row.iter()
        .map(|cell| clip(cell, MAX_ROW_BYTES / row.len()).into_owned())
        .collect()
}
