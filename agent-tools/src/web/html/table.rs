//! Lays a table out as a grid, so that spanned cells stay in their columns.

use std::ops::Range;

use dom_query::NodeRef;

use super::tag;

const MAX_COLUMNS: usize = 1_000;
/// Spans can make a vast grid of a few cells. Such a table is read as running text.
const MAX_SLOTS_PER_CELL: usize = 64;
const MAX_HEADER_ROWS: usize = 8;

pub(in crate::web) struct Table<'a> {
    node: NodeRef<'a>,
    cells: Vec<NodeRef<'a>>,
    /// Row after row, the index of the cell that covers each place.
    slots: Vec<Option<usize>>,
    width: usize,
    header_rows: usize,
}

struct Row<'a> {
    node: NodeRef<'a>,
    in_head: bool,
    /// No cell spans past the end of its `<thead>`, `<tbody>` or `<tfoot>`.
    group_end: usize,
}

impl<'a> Table<'a> {
    /// `None` for a table without cells, or with too many columns.
    pub(in crate::web) fn of(node: NodeRef<'a>) -> Option<Self> {
        let rows = rows(node);
        let mut cells = Vec::new();
        let mut areas: Vec<(Range<usize>, Range<usize>)> = Vec::new();
        // For each column, the first row that no cell from above covers.
        let mut free_from: Vec<usize> = Vec::new();
        let (mut width, mut header_rows) = (0, 0);
        for (y, row) in rows.iter().enumerate() {
            let (mut x, mut has_label, mut has_value) = (0, false, false);
            for cell in children(row.node, &["td", "th"]) {
                let is_taken = |x: usize| free_from.get(x).is_some_and(|free| *free > y);
                x = (x..MAX_COLUMNS).find(|x| !is_taken(*x))?;
                let right = x
                    .saturating_add(span(&cell, "colspan").max(1))
                    .min(MAX_COLUMNS);
                let right = (x..right).find(|x| is_taken(*x)).unwrap_or(right);
                let bottom = match span(&cell, "rowspan") {
                    0 => row.group_end,
                    count => y.saturating_add(count).min(row.group_end),
                };
                free_from.resize(free_from.len().max(right), 0);
                free_from[x..right].fill(bottom);
                // Columns in which no cell starts come from `colspan="100"` meaning "all".
                width = width.max(x + 1);
                let is_label = cell.has_name("th");
                has_label |= is_label;
                has_value |= !is_label && cell.first_child().is_some();
                cells.push(cell);
                areas.push((y..bottom, x..right));
                x = right;
            }
            if header_rows == y && (row.in_head || (has_label && !has_value)) {
                header_rows += 1;
            }
        }
        if cells.is_empty() || width * rows.len() > cells.len() * MAX_SLOTS_PER_CELL {
            return None;
        }
        // A table of nothing but labels uses them for bold type.
        if header_rows > MAX_HEADER_ROWS || header_rows == rows.len() {
            header_rows = 1;
        }
        let mut slots = vec![None; width * rows.len()];
        for (cell, (rows, columns)) in areas.into_iter().enumerate() {
            for y in rows {
                slots[y * width..][columns.start..columns.end.min(width)].fill(Some(cell));
            }
        }
        Some(Self {
            node,
            cells,
            slots,
            width,
            header_rows,
        })
    }

    /// Whether the table arranges a page instead of holding data.
    pub(in crate::web) fn is_layout(&self) -> bool {
        if matches!(
            self.node.attr("role").as_deref(),
            Some("presentation" | "none")
        ) {
            return true;
        }
        let is_strip = self.width == 1 || self.slots.len() == self.width;
        self.header_rows == 0
            && self
                .node
                .descendants_it()
                .filter_map(|node| tag(&node))
                .any(|name| {
                    matches!(&*name, "table" | "pre" | "h1" | "h2" | "h3")
                        || (is_strip && matches!(&*name, "p" | "br" | "ul" | "div"))
                })
    }

    pub(in crate::web) fn captions(&self) -> impl Iterator<Item = NodeRef<'a>> {
        children(self.node, &["caption"])
    }

    pub(in crate::web) fn cells(&self) -> &[NodeRef<'a>] {
        &self.cells
    }

    pub(in crate::web) fn width(&self) -> usize {
        self.width
    }

    /// One name for each column; several header rows are joined, as in `2026 / Q1`.
    pub(in crate::web) fn header(
        &self,
        mut text: impl FnMut(usize) -> String,
    ) -> Option<Vec<String>> {
        let name = |x| {
            let mut cells: Vec<_> = (0..self.header_rows)
                .filter_map(|y| self.slots[y * self.width + x])
                .collect();
            cells.dedup();
            let parts: Vec<_> = cells
                .into_iter()
                .map(&mut text)
                .filter(|part| !part.is_empty())
                .collect();
            parts.join(" / ")
        };
        (self.header_rows > 0).then(|| (0..self.width).map(name).collect())
    }

    /// The rows below the header, as indexes into [`Self::cells`].
    pub(in crate::web) fn body(&self) -> impl ExactSizeIterator<Item = &[Option<usize>]> {
        self.slots.chunks(self.width).skip(self.header_rows)
    }
}

/// In the order in which they are shown: a `<tfoot>` may come first in the source.
fn rows(table: NodeRef<'_>) -> Vec<Row<'_>> {
    let mut groups: Vec<_> = children(table, &["thead", "tbody", "tfoot"]).collect();
    groups.sort_by_key(|group| group.has_name("tfoot"));
    let mut rows = Vec::new();
    for group in groups {
        let members: Vec<_> = children(group, &["tr"]).collect();
        let (in_head, group_end) = (group.has_name("thead"), rows.len() + members.len());
        rows.extend(members.into_iter().map(|node| Row {
            node,
            in_head,
            group_end,
        }));
    }
    rows
}

fn children<'a>(node: NodeRef<'a>, names: &[&str]) -> impl Iterator<Item = NodeRef<'a>> {
    node.children_it(false)
        .filter(|child| tag(child).is_some_and(|name| names.contains(&&*name)))
}

/// Browsers read the leading digits, so `2px` and `2;` are 2.
fn span(cell: &NodeRef<'_>, attribute: &str) -> usize {
    let value = cell.attr(attribute).unwrap_or_default();
    let digits = value
        .trim_start()
        .split(|c: char| !c.is_ascii_digit())
        .next();
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(1)
}
