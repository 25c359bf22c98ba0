//! Images, documents and search results, in messages and in tool results.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::ImageType;
use serde_json::Value;

use super::{Verdict, is_among};
use crate::testing::history::{Block, Turn};
use crate::testing::json::{items, kind, text};

const MAX_IMAGES: usize = 600;
const MAX_IMAGE_BASE64: usize = 10 << 20;

/// Every block of one type, with the top-level block that is or holds it.
pub(super) fn of_kind<'t>(
    turns: &'t [Turn],
    wanted: &str,
) -> impl Iterator<Item = (&'t Block<'t>, &'t Value)> {
    turns
        .iter()
        .flat_map(|turn| &turn.blocks)
        .flat_map(|block| {
            let inner = if block.kind() == "tool_result" {
                items(&block.value["content"])
            } else {
                &[]
            };
            inner
                .iter()
                .chain([&*block.value])
                .map(move |value| (block, value))
        })
        .filter(move |(_, value)| kind(value) == wanted)
}

pub(super) fn check(turns: &[Turn]) -> Verdict {
    let count = of_kind(turns, "image").count();
    require!(
        count <= MAX_IMAGES,
        "messages: too many images: {count} > {MAX_IMAGES}"
    );
    let max_side = if count > 20 { 3000 } else { 8000 };
    for (block, image) in of_kind(turns, "image") {
        check_image(&image["source"], max_side)
            .map_err(|fault| format!("{block}.image.source: {fault}"))?;
    }
    for (block, document) in of_kind(turns, "document") {
        check_document(&document["source"])
            .map_err(|fault| format!("{block}.document.source: {fault}"))?;
    }
    let mut cited =
        of_kind(turns, "search_result").map(|(_, found)| found["citations"]["enabled"] == true);
    let first = cited.next();
    require!(
        cited.all(|other| Some(other) == first),
        "messages: citations must be enabled on all search results or on none"
    );
    Ok(())
}

fn decode(source: &Value) -> Result<Vec<u8>, String> {
    STANDARD
        .decode(text(&source["data"]))
        .map_err(|_| "invalid base64 data".into())
}

fn check_image(source: &Value, max_side: usize) -> Verdict {
    if kind(source) != "base64" {
        require!(
            is_among(kind(source), "url file"),
            "the type should be base64, url or file"
        );
        return Ok(());
    }
    require!(
        text(&source["data"]).len() <= MAX_IMAGE_BASE64,
        "image exceeds 10 MB maximum"
    );
    let bytes = decode(source)?;
    let actual = match imagesize::image_type(&bytes) {
        Ok(ImageType::Png) => "image/png",
        Ok(ImageType::Jpeg) => "image/jpeg",
        Ok(ImageType::Gif) => "image/gif",
        Ok(ImageType::Webp) => "image/webp",
        _ => return Err("Could not process image".into()),
    };
    require!(
        source["media_type"] == actual,
        "Image does not match the provided media type {}",
        source["media_type"]
    );
    let size = imagesize::blob_size(&bytes).map_err(|_| "Could not process image")?;
    require!(
        size.width.max(size.height) <= max_side,
        "image dimensions exceed max allowed size: {max_side} pixels"
    );
    Ok(())
}

fn check_document(source: &Value) -> Verdict {
    match kind(source) {
        "base64" => {
            require!(
                source["media_type"] == "application/pdf",
                "media_type should be 'application/pdf'"
            );
            require!(
                decode(source)?.windows(5).any(|mark| mark == b"%PDF-"),
                "The PDF specified was not valid"
            );
        }
        "text" => {
            require!(
                source["media_type"] == "text/plain",
                "media_type should be 'text/plain'"
            );
        }
        other => {
            require!(
                is_among(other, "content url file"),
                "the type should be base64, text, content, url or file"
            );
        }
    }
    Ok(())
}
