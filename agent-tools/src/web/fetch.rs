//! The `fetch_url` tool.

use agent_core::{Content, Document, Image, ToolError, tool};

use super::Web;
use super::html::{self, Page};
use super::pages::LongText;
use crate::http::{Kind, Reply, clip};

/// How much of an error page is read, and how much of its text is shown.
const ERROR_PAGE_BYTES: usize = 256 << 10;
const ERROR_TEXT_BYTES: usize = 1_000;
const NO_TEXT: &str = "[The page has no readable text. It may need JavaScript, which this tool does \
                       not run; extract_text_only=false shows its source.]";

enum Fetched {
    Text(LongText),
    Other(Content),
}

/// Reads a web page as Markdown, without its scripts and menus. JSON and other text come back as
/// they are, images and PDFs as such. Long content comes in pages, and the result says if there is more.
#[tool(read_only, timeout = "10m")]
pub async fn fetch_url(
    #[state] web: &Web,
    /// The full http or https URL.
    url: &str,
    /// False returns a page's HTML source instead of Markdown.
    #[arg(default = true)]
    extract_text_only: bool,
    /// Which part of long content to return.
    #[arg(default = 1, min = 1)]
    page: usize,
) -> Result<Content, ToolError> {
    let key = (url.to_owned(), extract_text_only);
    if page > 1
        && let Some(text) = web.recent.get(&key)
    {
        return Ok(text.page(page, web.page_bytes)?.into());
    }
    let read = move |reply| Ok(convert(reply, extract_text_only));
    match web.download(url, read).await? {
        Fetched::Other(content) => Ok(content),
        Fetched::Text(text) => {
            let result = text.page(page, web.page_bytes);
            web.recent.replace(key, text, web.page_bytes);
            Ok(result?.into())
        }
    }
}

fn convert(reply: Reply, as_markdown: bool) -> Fetched {
    let text = match reply.kind() {
        _ if reply.body.is_empty() => format!("[HTTP {}, with no content.]", reply.status),
        Kind::Html if as_markdown => return Fetched::Text(markdown(&reply)),
        Kind::Html => html::source(&reply).into_owned(),
        Kind::Text => reply.text(|_| None).into_owned(),
        kind @ (Kind::Pdf | Kind::Binary) => return Fetched::Other(attachment(reply, kind)),
    };
    let partial = reply.cut.map(|cut| cut.to_string());
    Fetched::Text(LongText { text, partial })
}

fn markdown(reply: &Reply) -> LongText {
    let mut page = Page::parse(reply);
    let mut head = String::new();
    if let Some(title) = page.title() {
        head += &format!("Title: {title}\n");
    }
    if reply.redirect.is_some() {
        head += &format!("URL: {}\n", clip(reply.url.as_str(), html::MAX_LINK_BYTES));
    }
    if !head.is_empty() {
        head.push('\n');
    }
    let mut text = page.markdown();
    if text.is_empty() {
        text += NO_TEXT;
    }
    text.insert_str(0, &head);
    LongText {
        text,
        partial: page.partial,
    }
}

fn attachment(reply: Reply, kind: Kind) -> Content {
    let described = reply.describe();
    if let Some(cut) = reply.cut {
        return format!("Binary content ({described}), not shown. It is partial: {cut}.").into();
    }
    let caption = Content::from(described.clone());
    let content = match kind {
        Kind::Pdf => Document::pdf(reply.body)
            .map(|pdf| caption.with(pdf))
            .map_err(|e| e.to_string()),
        _ => Image::new(reply.body)
            .map(|image| caption.with(image))
            .map_err(|e| e.to_string()),
    };
    content.unwrap_or_else(|reason| {
        if kind == Kind::Pdf || described.starts_with("image/") {
            format!("Binary content ({described}), not shown: {reason}").into()
        } else {
            format!("Binary content ({described}), not shown.").into()
        }
    })
}

/// The status, with the start of what the server said about it.
pub(super) fn status_error(mut reply: Reply) -> ToolError {
    let mut message = format!("HTTP {}", reply.status);
    if let Some(cut) = reply.cut {
        message += &format!(" (the reply is partial: {cut})");
    }
    let described = reply.describe();
    reply.body.truncate(ERROR_PAGE_BYTES);
    let said = match reply.kind() {
        Kind::Html => Page::parse(&reply).markdown(),
        Kind::Text => reply.text(|_| None).into_owned(),
        Kind::Pdf | Kind::Binary => described,
    };
    let message = format!("{message}\n{}", clip(said.trim(), ERROR_TEXT_BYTES));
    reply.error(message.trim_end())
}
