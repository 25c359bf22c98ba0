//! Turns elements into Markdown or plain text.

use std::borrow::Cow;

use dom_query::{Element, NodeData, NodeRef, local_name};
use html5ever::ns;

use super::prune::holds_no_prose;
use super::writer::{Gap, Writer};
use super::{Edge, Page, Table, Walk, math, tag};
use crate::http::clip;

/// A longer cell is written once, in the first place that it spans.
const MAX_REPEATED_CELL_BYTES: usize = 200;

/// The plain text inside `node` on one line, clipped.
pub(in crate::web) fn line(node: NodeRef<'_>, max_bytes: usize) -> String {
    Render::plain(max_bytes).one_line().clipped(node)
}

/// What to do at the end of an element.
enum End {
    Nothing,
    Gap(Gap),
    Mark,
    Text(&'static str),
    Block(usize, Gap),
    List,
}

pub(in crate::web) struct Render<'a> {
    /// Present for Markdown, whose links it resolves.
    page: Option<&'a Page>,
    one_line: bool,
    max_bytes: usize,
    left_out: &'a [&'a str],
    writer: Writer,
    /// For each open list, the number of its next item and the step, if it is numbered.
    lists: Vec<Option<(i64, i64)>>,
}

impl<'a> Render<'a> {
    /// Stops soon after `max_bytes`.
    pub(in crate::web) fn plain(max_bytes: usize) -> Self {
        Self {
            page: None,
            one_line: false,
            max_bytes,
            left_out: &[],
            writer: Writer::new(false),
            lists: Vec::new(),
        }
    }

    pub(super) fn markdown(page: &'a Page, max_bytes: usize) -> Self {
        Self {
            page: Some(page),
            ..Self::plain(max_bytes)
        }
    }

    pub(in crate::web) fn one_line(self) -> Self {
        Self {
            one_line: true,
            writer: Writer::new(true),
            ..self
        }
    }

    /// Leaves out the elements with these names.
    pub(in crate::web) fn without(self, left_out: &'a [&'a str]) -> Self {
        Self { left_out, ..self }
    }

    pub(in crate::web) fn clipped(self, node: NodeRef<'_>) -> String {
        let max_bytes = self.max_bytes;
        let text = self.children_of(node);
        if text.len() > max_bytes {
            clip(&text, max_bytes).into_owned()
        } else {
            text
        }
    }

    pub(in crate::web) fn children_of(mut self, root: NodeRef<'_>) -> String {
        if !self.one_line
            && tag(&root)
                .is_some_and(|name| matches!(&*name, "pre" | "script" | "style" | "textarea"))
        {
            return preformatted(root);
        }
        let mut ends = Vec::new();
        let mut walk = Walk::inside(root);
        while let Some(edge) = walk.next().filter(|_| self.writer.len() <= self.max_bytes) {
            match edge {
                Edge::Open(node) => {
                    let end = node.query_or(None, |found| match &found.data {
                        NodeData::Element(element) => self.open(node, element),
                        NodeData::Text { contents } => {
                            self.writer.text(contents);
                            None
                        }
                        _ => None,
                    });
                    match end {
                        Some(end) => ends.push(end),
                        None => walk.pass_over(),
                    }
                }
                Edge::Close(_) => self.close(ends.pop().unwrap_or(End::Nothing)),
            }
        }
        self.writer.finish()
    }

    /// `None` if the element has been dealt with, children and all.
    fn open(&mut self, node: NodeRef<'_>, element: &Element) -> Option<End> {
        let name = &*element.name.local;
        if holds_no_prose(name) || self.left_out.contains(&name) {
            self.writer.gap(if self.left_out.contains(&name) {
                Gap::Space
            } else {
                Gap::None
            });
            return None;
        }
        let markup = self.page.is_some();
        let blocks = markup && !self.one_line;
        let paragraph = if markup && self.lists.is_empty() {
            Gap::Paragraph
        } else {
            Gap::Line
        };
        Some(match name {
            "a" => self.link(element),
            "b" | "strong" if markup => self.mark("**", "**"),
            "i" | "em" if markup => self.mark("*", "*"),
            "code" | "kbd" | "samp" | "tt" if markup => self.code_span(node),
            // These change the meaning, so plain text has them too: an old price, 10^2.
            "del" | "s" | "strike" => self.mark("~~", "~~"),
            "sup" => self.raised_or_lowered(node, "^", "^("),
            "sub" => self.raised_or_lowered(node, "_", "_("),
            "rt" => self.mark("(", ")"),
            "q" => self.mark("“", "”"),
            "img" => {
                self.image(element);
                return None;
            }
            "math" if let Some(formula) = element.attr_ref(local_name!("alttext")) => {
                self.writer.text(formula);
                return None;
            }
            "pre" if !self.one_line => {
                self.code_block(node, paragraph);
                return None;
            }
            "table" if blocks && let Some(table) = Table::of(node).filter(|t| !t.is_layout()) => {
                self.table(&table, paragraph);
                return None;
            }
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if blocks => {
                let level = usize::from(name.as_bytes()[1] - b'0');
                self.block(&"###### "[6 - level..], "", Gap::Paragraph)
            }
            "blockquote" if blocks => self.block("> ", "> ", Gap::Paragraph),
            "ul" | "ol" | "menu" if blocks => {
                self.writer.gap(paragraph);
                self.lists
                    .push((name == "ol").then(|| numbering(node, element)));
                End::List
            }
            "li" if blocks => self.item(element),
            "dd" if blocks => self.block(": ", "  ", Gap::Line),
            "td" | "th" if !blocks => self.apart(Gap::Cell),
            "button" | "label" | "option" | "input" | "textarea" => self.apart(Gap::Space),
            "address" | "article" | "aside" | "blockquote" | "details" | "dl" | "fieldset"
            | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header"
            | "hr" | "main" | "nav" | "p" | "section" | "table" => self.apart(paragraph),
            "br" | "caption" | "center" | "dd" | "dialog" | "div" | "dt" | "figcaption"
            | "legend" | "li" | "menu" | "noscript" | "ol" | "pre" | "summary" | "td" | "th"
            | "tr" | "ul" => self.apart(Gap::Line),
            _ if element.name.ns == ns!(mathml) => {
                let (before, after) = math::signs(node);
                self.writer.text(before);
                End::Text(after)
            }
            _ => End::Nothing,
        })
    }

    fn close(&mut self, end: End) {
        match end {
            End::Nothing => {}
            End::Gap(gap) => self.writer.gap(gap),
            End::Mark => self.writer.end_mark(),
            End::Text(text) => self.writer.text(text),
            End::Block(outer, gap) => {
                self.writer.end_block(outer);
                self.writer.gap(gap);
            }
            End::List => {
                self.lists.pop();
                self.writer.gap(if self.lists.is_empty() {
                    Gap::Paragraph
                } else {
                    Gap::Line
                });
            }
        }
    }

    fn apart(&mut self, gap: Gap) -> End {
        self.writer.gap(gap);
        End::Gap(gap)
    }

    fn block(&mut self, first: &str, rest: &str, gap: Gap) -> End {
        self.writer.gap(gap);
        End::Block(self.writer.start_block(first, rest), gap)
    }

    fn mark(&mut self, open: &'static str, close: impl Into<Cow<'static, str>>) -> End {
        if self.writer.start_mark(open, close.into()) {
            End::Mark
        } else {
            End::Nothing
        }
    }

    fn item(&mut self, element: &Element) -> End {
        let Some(Some((next, step))) = self.lists.last_mut() else {
            return self.block("- ", "  ", Gap::Line);
        };
        let own = number(element, "value").unwrap_or(*next);
        *next = own.saturating_add(*step);
        let bullet = format!("{own}. ");
        self.block(&bullet, &" ".repeat(bullet.len()), Gap::Line)
    }

    fn link(&mut self, element: &Element) -> End {
        // A link within the page leads to nothing that the reader does not already have.
        let target = element
            .attr_ref(local_name!("href"))
            .filter(|href| !href.is_empty() && !href.starts_with('#'));
        match self
            .page
            .zip(target)
            .and_then(|(page, href)| page.link(href))
        {
            Some(url) => self.mark("[", ["](", url.as_str(), ")"].concat()),
            None => End::Nothing,
        }
    }

    fn image(&mut self, element: &Element) {
        let alt = element
            .attr_ref(local_name!("alt"))
            .unwrap_or_default()
            .trim();
        let source = element
            .attr_ref(local_name!("src"))
            .filter(|_| !alt.is_empty());
        let end = match self
            .page
            .zip(source)
            .and_then(|(page, source)| page.link(source))
        {
            Some(url) => self.mark("![", ["](", url.as_str(), ")"].concat()),
            None => End::Nothing,
        };
        self.writer.text(alt);
        self.close(end);
    }

    fn code_span(&mut self, node: NodeRef<'_>) -> End {
        let only_child = node
            .first_child()
            .filter(|child| child.next_sibling().is_none());
        match only_child {
            // Backticks around a link would hide where it leads.
            Some(child) if child.has_name("a") => End::Nothing,
            Some(child) if child.is_text() && child.text().contains('`') => self.mark("`` ", " ``"),
            _ => self.mark("`", "`"),
        }
    }

    fn raised_or_lowered(
        &mut self,
        node: NodeRef<'_>,
        short: &'static str,
        long: &'static str,
    ) -> End {
        let Some(first) = node.first_child() else {
            return End::Nothing;
        };
        let text = if first.is_text() {
            first.text()
        } else {
            Default::default()
        };
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_cents = text.len() == 3 && text.strip_prefix(['.', ',']).is_some_and(is_number);
        if is_number(text.trim_start_matches(['-', '−'])) && first.next_sibling().is_none() {
            self.mark(short, "")
        } else if is_cents
            || matches!(
                &*text,
                "st" | "nd" | "rd" | "th" | "®" | "™" | "$" | "€" | "£"
            )
        {
            End::Nothing
        } else {
            self.mark(long, ")")
        }
    }

    fn code_block(&mut self, pre: NodeRef<'_>, gap: Gap) {
        let code = preformatted(pre);
        if code.is_empty() {
            return;
        }
        self.writer.gap(gap);
        if self.page.is_some() {
            let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            let opening = format!("{fence}{}", language(pre).unwrap_or_default());
            self.writer
                .lines([&*opening].into_iter().chain(code.lines()).chain([&*fence]));
        } else {
            self.writer.lines(code.lines());
        }
        self.writer.gap(gap);
    }

    fn table(&mut self, table: &Table<'_>, gap: Gap) {
        let Some(page) = self.page else { return };
        let inline = |node| {
            Render::markdown(page, self.max_bytes)
                .one_line()
                .children_of(node)
        };
        self.writer.gap(gap);
        for caption in table.captions().map(inline).filter(|text| !text.is_empty()) {
            self.writer.lines([&*caption]);
            self.writer.gap(Gap::Paragraph);
        }
        let mut size = self.writer.len();
        let mut texts = Vec::with_capacity(table.cells().len());
        for cell in table.cells() {
            let text = if size <= self.max_bytes {
                inline(*cell)
            } else {
                String::new()
            };
            size += text.len();
            texts.push(if text.contains('|') {
                text.replace('|', "\\|")
            } else {
                text
            });
        }
        let mut text = |cell: usize| {
            if texts[cell].len() > MAX_REPEATED_CELL_BYTES {
                std::mem::replace(&mut texts[cell], "(same)".into())
            } else {
                texts[cell].clone()
            }
        };
        let header = table.header(&mut text);
        let header = header.unwrap_or_else(|| vec![String::new(); table.width()]);
        let rule = "|---".repeat(table.width()) + "|";
        self.writer
            .lines([&*format!("| {} |", header.join(" | ")), &*rule]);
        let mut line = String::new();
        for row in table.body() {
            if self.writer.len() > self.max_bytes {
                break;
            }
            // One cell across the whole table is a heading or a note, not a value for each column.
            let is_note = row.iter().all(|slot| *slot == row[0]);
            line.clear();
            for (column, slot) in row.iter().enumerate() {
                line.push_str("| ");
                if let Some(cell) = slot.filter(|_| column == 0 || !is_note) {
                    line.push_str(&text(cell));
                }
                line.push(' ');
            }
            line.push('|');
            self.writer.lines([&*line]);
        }
        self.writer.gap(Gap::Paragraph);
    }
}

/// The first number of an `<ol>`, and the step to the next.
fn numbering(list: NodeRef<'_>, element: &Element) -> (i64, i64) {
    let start = number(element, "start");
    if !element.has_attr("reversed") {
        return (start.unwrap_or(1), 1);
    }
    let items = list.children_it(false).filter(|item| item.has_name("li"));
    (start.unwrap_or_else(|| items.count() as i64), -1)
}

fn number(element: &Element, attribute: &str) -> Option<i64> {
    element.attr(attribute)?.trim().parse().ok()
}

/// The text inside `root` with its spacing kept.
fn preformatted(root: NodeRef<'_>) -> String {
    let mut text = String::new();
    let mut walk = Walk::inside(root);
    while let Some(edge) = walk.next() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let opening = matches!(edge, Edge::Open(_));
        node.query_or((), |found| match &found.data {
            NodeData::Text { contents } if opening => text.push_str(contents),
            NodeData::Element(element) => match &*element.name.local {
                "br" if opening => text.push('\n'),
                "div" | "p" | "li" | "tr" if !text.ends_with('\n') => text.push('\n'),
                name if holds_no_prose(name) || is_code_furniture(element) => walk.pass_over(),
                _ => {}
            },
            _ => {}
        });
    }
    text.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
    text.trim_start_matches('\n').trim_end().to_owned()
}

/// A button or a line number inside a code block.
fn is_code_furniture(element: &Element) -> bool {
    &*element.name.local == "button"
        || element.has_attr("data-nosnippet")
        || ["linenos", "lineno", "line-number", "ln"]
            .iter()
            .any(|class| element.has_class(class))
}

/// The language that a class of the block, or of the `<code>` in it, names.
fn language(pre: NodeRef<'_>) -> Option<String> {
    [Some(pre), pre.first_element_child()]
        .into_iter()
        .flatten()
        .find_map(|node| {
            let classes = node.class()?;
            let name = classes.split_ascii_whitespace().find_map(|class| {
                class
                    .strip_prefix("language-")
                    .or_else(|| class.strip_prefix("lang-"))
            })?;
            (name.len() <= 30 && !name.contains('`')).then(|| name.to_owned())
        })
}
