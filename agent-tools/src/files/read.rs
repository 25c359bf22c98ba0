//! The `read_file` tool.

use std::io::{self, Read, Seek, SeekFrom};

use agent_core::{Content, Image, ToolError, tool};
use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{File, OpenOptions};
use encoding_rs::{Encoding, ISO_2022_JP};

use super::text::{self, Undecodable};
use super::{Files, refuse_open_database, require_regular_file};
use crate::root::explain;

/// Only bounds what is loaded: `Image::new` applies the API's own, lower limit.
const MAX_IMAGE_BYTES: usize = 32 << 20;
/// No supported encoding has a longer character.
const LONGEST_CHARACTER: usize = 4;

/// Reads a text file, or shows a PNG, JPEG, GIF or WebP image. A long file comes in parts, each
/// ending with the offset of the next.
#[tool(read_only)]
pub fn read_file(
    #[state] files: &Files,
    /// The file, relative to the root folder.
    path: &str,
    /// The text encoding, such as windows-1252, utf-16le or shift_jis. A byte order mark overrides it.
    #[arg(default = "utf-8")]
    encoding: &str,
    /// Read at most this many bytes of text.
    #[arg(min = 1)]
    max_bytes: Option<u64>,
    /// The byte of the file to start at.
    #[arg(default = 0)]
    offset: u64,
) -> Result<Content, ToolError> {
    let failed = |error: io::Error| explain(path, &error);
    let named = text::encoding_named(encoding)?;
    let (mut file, size) = open(files, path)?;
    let head = read_at(&mut file, 0, 12).map_err(failed)?;
    if is_image(&head) {
        if size > MAX_IMAGE_BYTES as u64 {
            return Err(ToolError::new(format!(
                "{path:?} is an image of {size} bytes, too large to show. Make a smaller copy."
            )));
        }
        let image = Image::new(read_at(&mut file, 0, MAX_IMAGE_BYTES).map_err(failed)?)?;
        return Ok(Content::from(format!("{path:?}, {size} bytes")).with(image));
    }
    if let Some(kind) = document_kind(&head) {
        return Err(ToolError::new(format!(
            "{path:?} is {kind} of {size} bytes, not text. Convert it to text or CSV first."
        )));
    }
    if offset > size {
        return Err(ToolError::new(format!(
            "`offset` {offset} is past the end of {path:?}, which has {size} bytes."
        )));
    }

    let (encoding, mark) = Encoding::for_bom(&head).unwrap_or((named, 0));
    if encoding == ISO_2022_JP && offset > 0 {
        return Err(ToolError::new(
            "ISO-2022-JP can be read only from the start. Convert the file to UTF-8 first.",
        ));
    }
    let limit = files.max_read_bytes;
    let wanted = max_bytes.map_or(limit, |bytes| bytes.min(limit as u64) as usize);
    let from = offset.max(mark as u64);
    let window =
        read_at(&mut file, from, wanted.saturating_add(LONGEST_CHARACTER)).map_err(failed)?;
    let skipped = if offset == 0 {
        0
    } else {
        text::rest_of_character(encoding, from, &window)
    };
    let (start, bytes) = (from + skipped as u64, &window[skipped..]);

    let (mut text, used) = text::decode(encoding, bytes, wanted, limit).map_err(|problem| {
        let cause = match problem {
            Undecodable::Nul => "holds NUL bytes, so it is binary or in a wider encoding".into(),
            Undecodable::At(at) => format!("is not valid {} at byte {}", encoding.name(), start + at as u64),
        };
        ToolError::new(format!(
            "{path:?} ({size} bytes) {cause}. If it is text, set `encoding` to the one it was saved in: \
             Windows programs often use \"windows-1252\" or \"utf-16le\"."
        ))
    })?;
    let end = start + used as u64;
    if bytes.is_empty() {
        text += if offset == 0 {
            "[The file is empty.]"
        } else {
            "[End of file.]"
        };
    } else if used == 0 {
        return Err(ToolError::new(format!(
            "the next character is longer than `max_bytes`. Ask for at least {LONGEST_CHARACTER}."
        )));
    } else if used < bytes.len() {
        text +=
            &format!("\n[Cut at byte {end} of {size}. Call again with offset={end} to read on.]");
    }
    Ok(text.into())
}

fn open(files: &Files, path: &str) -> Result<(File, u64), ToolError> {
    let failed = |error: io::Error| explain(path, &error);
    let (dir, relative) = (files.root.dir(), files.root.resolve(path)?);
    refuse_open_database(path, dir, &relative)?;
    // Checked before, since opening a device has effects, and after, since the file may be swapped.
    require_regular_file(path, &dir.metadata(&relative).map_err(failed)?)?;
    let file = dir
        .open_with(&relative, OpenOptions::new().read(true).nonblock(true))
        .map_err(failed)?;
    let metadata = file.metadata().map_err(failed)?;
    require_regular_file(path, &metadata)?;
    Ok((file, metadata.len()))
}

pub(super) fn read_at(file: &mut File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(length.min(1 << 20));
    file.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn is_image(head: &[u8]) -> bool {
    let signatures: [&[u8]; 4] = [b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"];
    signatures
        .iter()
        .any(|signature| head.starts_with(signature))
        || head.starts_with(b"RIFF") && head.get(8..) == Some(b"WEBP")
}

/// Formats that people take for text, where advice about encodings would mislead.
fn document_kind(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'%', b'P', b'D', b'F', b'-', ..] => Some("a PDF"),
        [b'P', b'K', 3, 4, ..] => Some("a ZIP archive (as .xlsx and .docx files are)"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some("an Office document (.xls or .doc)"),
        [0x1f, 0x8b, ..] => Some("a gzip archive"),
        _ => None,
    }
}
