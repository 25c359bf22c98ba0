//! Events as `.ics` files in a folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use agent_core::ToolError;

use super::{Event, Stored, ics, not_created};

pub(super) async fn store(folder: &Path, event: &Event<'_>) -> Result<Stored, ToolError> {
    let (target, id, text) = (folder.to_owned(), event.id.clone(), ics::render(event, &[]));
    let file = tokio::task::spawn_blocking(move || write(&target, &id, &text))
        .await?
        .map_err(|error| not_created(format!("cannot write to {}: {error}", folder.display())))?;
    Ok(Stored {
        place: format!("a file that a calendar can import: {}", file.display()),
        invitations: "Nobody was invited: the attendees are only listed in the file.".into(),
    })
}

/// The file gets its name only once it is whole, since a program may be watching the folder.
fn write(folder: &Path, id: &str, text: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let path = path::absolute(folder.join(format!("{id}.ics")))?;
    let partial = path.with_extension("partial");
    File::create_new(&partial)?
        .write_all(text.as_bytes())
        .and_then(|()| fs::rename(&partial, &path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))?;
    Ok(path)
}
