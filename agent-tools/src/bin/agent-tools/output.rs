//! Writing to the terminal, and saving what cannot be printed.

use std::fmt::{Display, Write as _};
use std::io::{self, ErrorKind, Write as _};
use std::path::{self, Path, PathBuf};

use agent_core::{Content, Part};
use anyhow::{Context, Result};
use clap::builder::styling::{AnsiColor, Style};

use crate::Status;

pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();

/// Spells out the characters that could move the cursor, start an escape sequence or reorder a line.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character {
            '\n' | '\t' => shown.push(character),
            // At the end of a streamed piece, its line feed is still to come.
            '\r' if matches!(characters.peek(), Some('\n') | None) => {}
            _ if character.is_control() || reorders => {
                _ = write!(shown, "\\u{:04x}", u32::from(character));
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error, in colour where that is wanted.
pub fn note(style: Style, text: impl Display) {
    let line = format!("{style}{}{style:#}\n", harmless(&format!("{text:#}")));
    // There is nowhere left to report a failure to.
    _ = anstream::stderr().write_all(line.as_bytes());
}

pub fn error(error: impl Display) {
    note(RED, format_args!("error: {error:#}"));
}

/// Reports the error, if there is one.
pub fn status_of(outcome: Result<(), impl Display>) -> Status {
    outcome
        .map_err(error)
        .map_or(Status::Failed, |()| Status::Done)
}

/// Saves each image and document to a new file, in `folder` or else the temporary folder.
pub fn save_attachments(content: &Content, folder: Option<&Path>) -> Result<Vec<PathBuf>> {
    let attachments = content.parts().filter_map(|part| match part {
        Part::Image(image) => Some((image.media_type(), image.bytes())),
        Part::Document(document) => Some((document.media_type(), document.bytes())),
        _ => None,
    });
    let folder = folder.map_or_else(std::env::temp_dir, Path::to_owned);
    attachments
        .map(|(media_type, bytes)| {
            save(&folder, media_type, bytes)
                .with_context(|| format!("cannot save the {media_type} in {}", folder.display()))
        })
        .collect()
}

fn save(folder: &Path, media_type: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let extension = match media_type.split_once('/') {
        Some(("image" | "application", subtype)) => subtype,
        _ => "txt",
    };
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix("agent-tools-")
        .suffix(&format!(".{extension}"))
        .tempfile_in(path::absolute(folder)?)?;
    file.write_all(bytes)?;
    Ok(file.keep()?.1)
}
