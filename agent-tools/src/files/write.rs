//! The `write_file` tool.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, is_separator};

use agent_core::{ToolError, tool};
use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use cap_tempfile::TempFile;
use encoding_rs::UTF_8;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::read::read_at;
use super::text::{self, Undecodable};
use super::{Files, refuse_open_database, require_regular_file};
use crate::Root;
use crate::root::explain;

/// How much of each end of a file is checked before an append, so that a long log costs no more.
const CHECKED_BYTES: usize = 64 << 10;

/// What to do with a file's present content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WriteMode {
    /// Replace it.
    Overwrite,
    /// Add to its end.
    Append,
}

/// Writes text to a file exactly as given, creating the file and its folders if need be.
#[tool(exclusive)]
pub fn write_file(
    #[state] files: &Files,
    /// The file, relative to the root folder.
    path: &str,
    /// The text to write. No newline is added.
    content: &str,
    /// Whether to replace the file or add to its end.
    #[arg(default = WriteMode::Overwrite)]
    mode: WriteMode,
) -> Result<String, ToolError> {
    let failed = |error: io::Error| explain(path, &error);
    let refused = |why: &str| ToolError::new(format!("{path:?} was not written: {why}."));
    if files.read_only {
        return Err(refused("the root folder is read-only"));
    }
    let relative = files.root.resolve(path)?;
    if Path::new(path).iter().chain(&relative).any(is_git) {
        return Err(refused(
            "nothing in .git may be changed. Write somewhere else",
        ));
    }
    if is_protected(&files.root, &relative) {
        return Err(refused("it is protected. Write somewhere else"));
    }
    refuse_open_database(path, files.root.dir(), &relative)?;
    let name = relative
        .file_name()
        .filter(|_| !path.ends_with(is_separator));
    let name = name.ok_or_else(|| refused("it names a folder. Add a file name"))?;

    let folder = create_parent(files.root.dir(), &relative).map_err(failed)?;
    let old = match folder.symlink_metadata(name) {
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(failed(error)),
    };
    if let Some(old) = &old {
        require_regular_file(path, old)?;
        if old.permissions().readonly() {
            return Err(refused("the file is marked read-only"));
        }
    }
    let has_other_names = old.as_ref().is_some_and(|old| MetadataExt::nlink(old) > 1);
    let bytes = content.len();
    let done = match (mode, &old) {
        (WriteMode::Append, _) if has_other_names => {
            return Err(refused(
                "it has other hard links, which may lie outside the root. Overwrite it instead",
            ));
        }
        (WriteMode::Append, _) => append(&folder, name, content)
            .map(|bytes| format!("Appended {bytes} bytes to {path:?}.")),
        (WriteMode::Overwrite, old) => replace(&folder, name, content, old.as_ref()).map(|()| {
            let note = if has_other_names {
                " Its other hard links keep the old content."
            } else {
                ""
            };
            format!("Wrote {bytes} bytes to {path:?}.{note}")
        }),
    };
    done.map_err(|error| refused(&error.to_string()))
}

/// A name as macOS and Windows compare it, where many spellings open one file.
fn folded(name: &OsStr) -> String {
    let name = name.to_string_lossy().to_lowercase();
    let without_stream = name.split(':').next().unwrap_or_default();
    without_stream.trim_end_matches(['.', ' ']).to_owned()
}

fn is_git(name: &OsStr) -> bool {
    matches!(folded(name).as_str(), ".git" | "git~1")
}

fn is_protected(root: &Root, relative: &Path) -> bool {
    let parts = |path: &Path| {
        path.iter()
            .filter(|part| *part != ".")
            .map(folded)
            .collect::<Vec<_>>()
    };
    let target = parts(relative);
    root.protected()
        .iter()
        .any(|protected| target.starts_with(&parts(protected)))
}

/// Follows no link, so that one made since the checks cannot lead to a protected place.
fn create_parent(root: &Dir, relative: &Path) -> io::Result<Dir> {
    let mut folder = root.try_clone()?;
    for name in relative.parent().into_iter().flatten() {
        folder = match folder.open_dir_nofollow(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                folder.create_dir_all(name)?;
                folder.open_dir_nofollow(name)?
            }
            opened => opened?,
        };
    }
    Ok(folder)
}

fn replace(folder: &Dir, name: &OsStr, content: &str, old: Option<&Metadata>) -> io::Result<()> {
    let mut new = TempFile::new(folder)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use cap_std::fs::MetadataExt;
            use std::os::unix::fs::fchown;
            // Anyone may keep a group that they belong to; only root can keep another's ownership.
            let _ = fchown(new.as_file(), None, Some(old.gid()));
            let _ = fchown(new.as_file(), Some(old.uid()), None);
        }
        new.as_file().set_permissions(without_set_id(old))?;
    }
    new.write_all(content.as_bytes())?;
    if old.is_some() {
        // Otherwise a power cut could keep the rename and lose the data.
        new.as_file().sync_data()?;
    }
    new.replace(name)
}

/// A model's text must not inherit the right to run as somebody else.
fn without_set_id(old: &Metadata) -> cap_std::fs::Permissions {
    #[cfg(unix)]
    {
        use cap_std::fs::PermissionsExt;
        PermissionsExt::from_mode(old.permissions().mode() & 0o777)
    }
    #[cfg(not(unix))]
    old.permissions()
}

fn append(folder: &Dir, name: &OsStr, content: &str) -> io::Result<usize> {
    let mut options = OpenOptions::new();
    options
        .read(true)
        .append(true)
        .create(true)
        .follow(FollowSymlinks::No)
        .nonblock(true);
    let mut file = folder.open_with(name, &options)?;
    let length = file.metadata()?.len();
    // UTF-8 at the end of a UTF-16 file would read back as other characters.
    let bytes: Vec<u8> = match read_at(&mut file, 0, 2)?[..] {
        [0xff, 0xfe] => content.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff] => content.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => {
            require_same_encoding(&mut file, length, content)?;
            content.into()
        }
    };
    if let Err(error) = file.write_all(&bytes) {
        file.set_len(length)?;
        return Err(error);
    }
    Ok(bytes.len())
}

/// No program could read a file that has two encodings, or a spreadsheet with text at its end.
fn require_same_encoding(file: &mut File, length: u64, content: &str) -> io::Result<()> {
    let last = length.saturating_sub(CHECKED_BYTES as u64);
    for offset in std::iter::once(0).chain((last > 0).then_some(last)) {
        let bytes = read_at(file, offset, CHECKED_BYTES + 1)?;
        let skipped = if offset == 0 {
            0
        } else {
            text::rest_of_character(UTF_8, offset, &bytes)
        };
        let problem = match text::decode(UTF_8, &bytes[skipped..], CHECKED_BYTES, usize::MAX) {
            _ if bytes.contains(&0) => {
                "it holds NUL bytes, so it is binary or in a wider encoding. Write a new file"
            }
            // ASCII is the same in the encodings that such a file can have.
            Err(Undecodable::At(_)) if !content.is_ascii() => {
                "it is not UTF-8, and this text would mix two encodings. Append only ASCII, or \
                 read the file with its `encoding` and write all of it anew"
            }
            _ => continue,
        };
        return Err(io::Error::other(problem));
    }
    Ok(())
}
