//! Reading HTML: parsing within limits, leaving out what is not content, and writing text.

mod math;
mod prune;
mod render;
mod table;
mod walk;
mod writer;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use dom_query::{Document, NodeRef, local_name};
use encoding_rs::Encoding;
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, Parser, TokenizerResult, ns};

use crate::http::{Reply, Url, clip};

pub(super) use render::{Render, line};
pub(super) use table::Table;
pub(super) use walk::tag;
use walk::{Edge, Walk};

pub(super) const MAX_LINK_BYTES: usize = 2_000;
/// Some markup costs the parser, or a selector, quadratic time, and a thread cannot be cancelled.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(20);
const MAX_DEPTH: usize = 2_000;
const MAX_NODES: usize = 4_000_000;
const MAX_MARKDOWN_BYTES: usize = 64 << 20;
/// The limits are checked after each chunk.
const CHUNK_BYTES: usize = 4 << 10;
const DECLARATION_BYTES: usize = 32 << 10;

pub(super) struct Page {
    document: Document,
    /// What relative links start from.
    base: Option<Url>,
    /// Why only a part of the page was read, if so.
    pub(super) partial: Option<String>,
}

impl Page {
    pub(super) fn parse(reply: &Reply) -> Self {
        let (document, stopped) = parse(&source(reply));
        let mut page = Self {
            document,
            base: Some(reply.url.clone()).filter(|url| url.as_str().len() <= MAX_LINK_BYTES),
            partial: stopped.or(reply.cut.map(|cut| cut.to_string())),
        };
        let declared = page.document.base_uri().and_then(|base| page.link(&base));
        page.base = declared.or(page.base);
        page
    }

    pub(super) fn root(&self) -> NodeRef<'_> {
        self.document.root()
    }

    pub(super) fn title(&self) -> Option<String> {
        let title = self.root().descendants_it().find(|node| {
            let name = node.qual_name_ref();
            name.is_some_and(|name| name.local == local_name!("title") && name.ns == ns!(html))
        })?;
        Some(line(title, 300)).filter(|title| !title.is_empty())
    }

    /// An absolute URL that is worth showing.
    pub(super) fn link(&self, target: &str) -> Option<Url> {
        if target.len() > MAX_LINK_BYTES {
            return None;
        }
        let url = Url::options()
            .base_url(self.base.as_ref())
            .parse(target)
            .ok()?;
        (!matches!(url.scheme(), "javascript" | "data" | "blob")).then_some(url)
    }

    /// Removes what a reader does not see, and the menus.
    pub(super) fn prune(&self) {
        prune::prune(self.root());
    }

    pub(super) fn markdown(&mut self) -> String {
        self.prune();
        let text = Render::markdown(self, MAX_MARKDOWN_BYTES).children_of(self.root());
        if text.len() > MAX_MARKDOWN_BYTES {
            self.partial = Some(format!(
                "its text is longer than {MAX_MARKDOWN_BYTES} bytes"
            ));
        }
        text
    }
}

pub(super) fn source(reply: &Reply) -> Cow<'_, str> {
    reply.text(declared_encoding)
}

/// The text of an HTML snippet, on one line.
pub(super) fn snippet_text(html: &str, max_bytes: usize) -> String {
    line(parse(&clip(html, 8 * max_bytes)).0.root(), max_bytes)
}

fn parser() -> Parser<Document> {
    // No script runs, so what a page offers in <noscript> is its content.
    let tree_builder = TreeBuilderOpts {
        scripting_enabled: false,
        ..Default::default()
    };
    html5ever::parse_document(
        Document::default(),
        ParseOpts {
            tree_builder,
            ..Default::default()
        },
    )
}

/// The document, and why parsing stopped early if it did.
fn parse(mut html: &str) -> (Document, Option<String>) {
    let started = Instant::now();
    let mut parser = parser();
    let mut stopped = None;
    while !html.is_empty() && stopped.is_none() {
        let (chunk, rest) = html.split_at(html.floor_char_boundary(CHUNK_BYTES));
        html = rest;
        parser.process(StrTendril::from_slice(chunk));
        let document = &parser.tokenizer.sink.sink;
        document.errors.borrow_mut().clear();
        let mut open = std::iter::successors(Some(document.root()), NodeRef::last_child);
        stopped = if html.is_empty() {
            None
        } else if open.nth(MAX_DEPTH).is_some() {
            Some(format!(
                "its elements are nested more than {MAX_DEPTH} deep"
            ))
        } else if document.tree.len() > MAX_NODES {
            Some(format!("it has more than {MAX_NODES} elements and texts"))
        } else {
            (started.elapsed() > TIME_LIMIT).then(|| "its HTML took too long to parse".into())
        };
    }
    (parser.finish(), stopped)
}

/// The encoding that a `<meta>` element names, as the parser reports it.
fn declared_encoding(body: &[u8]) -> Option<&'static Encoding> {
    let parser = parser();
    let start = String::from_utf8_lossy(&body[..body.len().min(DECLARATION_BYTES)]);
    parser
        .input_buffer
        .push_back(StrTendril::from_slice(&start));
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::Done => return None,
            TokenizerResult::EncodingIndicator(label) => {
                // A page whose declaration could be read as ASCII is not UTF-16, whatever it says.
                if let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) {
                    return Some(encoding.output_encoding());
                }
            }
            TokenizerResult::Script(_) => {}
        }
    }
}
