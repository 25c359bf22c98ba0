//! Tool results to and from the protocol's content blocks.

use crate::{Content, Document, Image, Part, ToolError, ToolResult};
use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

pub(super) fn to_mcp(result: &ToolResult) -> CallToolResult {
    let blocks = result.content().parts().enumerate().map(to_block).collect();
    match result.is_error() {
        true => CallToolResult::error(blocks),
        false => CallToolResult::success(blocks),
    }
}

fn to_block((index, part): (usize, &Part)) -> ContentBlock {
    match part {
        Part::Text(text) => ContentBlock::text(text),
        Part::Image(image) => {
            ContentBlock::image(STANDARD.encode(image.bytes()), image.media_type())
        }
        Part::Document(document) => {
            // An embedded resource must have a URI, though nothing can be read from this one.
            let uri = format!("result://document/{index}");
            let contents = match document.as_text() {
                Some(text) => ResourceContents::text(text, uri),
                None => ResourceContents::blob(STANDARD.encode(document.bytes()), uri),
            };
            ContentBlock::resource(contents.with_mime_type(document.media_type()))
        }
    }
}

pub(super) fn from_mcp(result: CallToolResult) -> Result<Content, ToolError> {
    // Servers repeat structured content as text, so with any text it would be read twice.
    let has_text =
        |block: &ContentBlock| block.as_text().is_some_and(|block| !block.text.is_empty());
    let structured = result
        .structured_content
        .filter(|_| !result.content.iter().any(has_text));
    let content: Content = (result.content.into_iter().map(from_block))
        .chain(structured.map(|value| Part::Text(value.to_string())))
        .collect();
    match result.is_error {
        Some(true) => Err(ToolError::new(content.text())),
        _ => Ok(content),
    }
}

/// What the model cannot read becomes a note, so that the rest of the result still reaches it.
fn from_block(block: ContentBlock) -> Part {
    let (label, part) = match block {
        ContentBlock::Text(block) => return Part::Text(block.text),
        ContentBlock::Image(image) => ("an image".into(), from_base64(&image.data, "image/")),
        ContentBlock::Audio(_) => ("audio".into(), Err("the model cannot hear it".into())),
        ContentBlock::ResourceLink(link) => {
            let about = link
                .description
                .map(|about| format!(" ({about})"))
                .unwrap_or_default();
            return Part::Text(format!("[Link to {}: {}{about}]", link.name, link.uri));
        }
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => return Part::Text(text),
            ResourceContents::BlobResourceContents {
                uri,
                mime_type,
                blob,
                ..
            } => (
                uri,
                from_base64(&blob, mime_type.as_deref().unwrap_or("unknown")),
            ),
            _ => ("a resource".into(), Err("its kind is unknown".into())),
        },
        _ => ("a block".into(), Err("its kind is unknown".into())),
    };
    part.unwrap_or_else(|reason| Part::Text(format!("[Left out {label}: {reason}]")))
}

fn from_base64(data: &str, media_type: &str) -> Result<Part, ToolError> {
    let bytes = STANDARD
        .decode(data)
        .map_err(|_| "the data is not base64")?;
    Ok(match media_type {
        "application/pdf" => Part::Document(Document::pdf(bytes)?),
        image if image.starts_with("image/") => Part::Image(Image::new(bytes)?),
        text if text.starts_with("text/") || text.ends_with("json") => {
            Part::Text(String::from_utf8(bytes)?)
        }
        other => return Err(format!("the model cannot read the type {other}").into()),
    })
}
