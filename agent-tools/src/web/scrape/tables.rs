//! A table as headers and rows.

use std::cell::OnceCell;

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
    // One cell can span a thousand columns and every row, so each is rendered once.
    let texts = vec![OnceCell::new(); table.cells().len()];
    let text = |cell: usize| {
        let rendered = texts[cell].get_or_init(|| line(table.cells()[cell], MAX_ROW_BYTES));
        rendered.as_str()
    };
    let caption = table
        .captions()
        .next()
        .map(|caption| line(caption, MAX_HEADING_BYTES));
    let mut result = Rows {
        title: caption.or(heading.map(str::to_owned)),
        headers: fit(&table
            .header(|cell| text(cell).to_owned())
            .unwrap_or_default()),
        total_rows: table.body().len(),
        rows: Vec::new(),
    };
    let frame = (frame, &result);
    if result.total_rows == 0 {
        return pager.take(&frame, [()].into_iter()).pop().map(|()| result);
    }
    let body = table.body().map(|row| {
        fit(&Vec::from_iter(
            row.iter().map(|slot| slot.map_or("", text)),
        ))
    });
    result.rows = pager.take(&frame, body);
    (!result.rows.is_empty()).then_some(result)
}

fn fit(row: &[impl AsRef<str>]) -> Vec<String> {
    let cells = row.iter().map(AsRef::as_ref);
    let fits = cells.clone().map(str::len).sum::<usize>() <= MAX_ROW_BYTES;
    let max_bytes = MAX_ROW_BYTES / if fits { 1 } else { row.len() };
    cells
        .map(|cell| clip(cell, max_bytes).into_owned())
        .collect()
}
