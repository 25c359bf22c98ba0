//! What has to stay read-only inside the root.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use agent_core::ToolError;
use cap_std::fs::{Dir, MetadataExt, OpenOptions, OpenOptionsExt};

use crate::Root;
use crate::code::Sandbox;

/// The search for nested repositories comes before every command, so it is bounded.
const SEARCH_FOLDERS: usize = 256;
const SEARCH_ENTRIES: usize = 4096;
const SEARCH_ENTRIES_PER_FOLDER: usize = 1024;
/// The modification time that marks an empty file as a placeholder.
const PLACEHOLDER_AGE: Duration = Duration::from_secs(1);

/// The root's protected paths and its repositories, parents first.
pub fn find(root: &Root) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::from_iter(root.protected());
    let mut queue = VecDeque::from([PathBuf::new()]);
    let (mut folders, mut entries) = (0, SEARCH_ENTRIES);
    while let Some(folder) = queue.pop_front() {
        let git = folder.join(".git");
        if root.dir().symlink_metadata(&git).is_ok() {
            found.insert(git);
        }
        if folders == SEARCH_FOLDERS || entries == 0 {
            continue;
        }
        let listing = root
            .dir()
            .read_dir(Path::new(".").join(&folder))
            .into_iter()
            .flatten()
            .flatten();
        for entry in listing.take(entries.min(SEARCH_ENTRIES_PER_FOLDER)) {
            entries -= 1;
            let name = entry.file_name();
            if folders < SEARCH_FOLDERS
                && name != ".git"
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
            {
                folders += 1;
                queue.push_back(folder.join(name));
            }
        }
    }
    found
}

/// Refuses to go on with a path that cannot be kept read-only, unless the user has opted in.
pub fn allow_exposed(sandbox: &Sandbox, path: &Path, why: &str) -> Result<(), ToolError> {
    if sandbox.allow_unprotected {
        return Ok(());
    }
    Err(ToolError::new(format!(
        "nothing was run, because {path:?} in the root folder must stay read-only, and {why}. Whoever runs \
         this program can choose a root without it, or accept the risk with the sandbox's `allow_unprotected`."
    )))
}

/// An empty file that stands in for a missing protected one, since a mount needs something to cover.
///
/// Removing it would lift that mount in every sandbox, so each user holds a shared lock, across
/// processes too, and the last one removes it.
pub struct Placeholder<'a> {
    root: &'a Dir,
    path: &'a Path,
    file: File,
}

impl<'a> Placeholder<'a> {
    /// Returns nothing if the real file is there.
    pub fn hold(root: &'a Dir, path: &'a Path) -> io::Result<Option<Self>> {
        // Placeholders are made and removed under a lock on the root, so none is seen half made.
        let _turn = take_turn(root)?;
        let file = match root.symlink_metadata(path) {
            Ok(found) if is_placeholder(&found) => root.open(path)?.into_std(),
            Ok(_) => return Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                root.create_dir_all(Path::new(".").join(path.parent().unwrap_or(path)))?;
                let mut options = OpenOptions::new();
                let file = root
                    .open_with(path, options.write(true).create_new(true).mode(0o600))?
                    .into_std();
                file.set_modified(SystemTime::UNIX_EPOCH + PLACEHOLDER_AGE)?;
                file
            }
            Err(error) => return Err(error),
        };
        patiently(|| file.try_lock_shared())?;
        Ok(Some(Self { root, path, file }))
    }
}

impl Drop for Placeholder<'_> {
    fn drop(&mut self) {
        let Ok(_turn) = take_turn(self.root) else {
            return;
        };
        let unused = self.file.try_lock().is_ok();
        if unused
            && self
                .root
                .symlink_metadata(self.path)
                .is_ok_and(|found| is_placeholder(&found))
        {
            let _ = self.root.remove_file(self.path);
        }
        let _ = self.file.unlock();
    }
}

fn is_placeholder(found: &cap_std::fs::Metadata) -> bool {
    found.is_file() && found.len() == 0 && found.mtime() == PLACEHOLDER_AGE.as_secs().cast_signed()
}

fn take_turn(root: &Dir) -> io::Result<File> {
    let turn = root.open(".")?.into_std();
    patiently(|| turn.try_lock())?;
    Ok(turn)
}

/// Never waits for good, since sandboxed code can take these locks too.
fn patiently(lock: impl Fn() -> Result<(), std::fs::TryLockError>) -> io::Result<()> {
    for _ in 0..2000 {
        match lock() {
            Err(std::fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            other => return Ok(other?),
        }
    }
    Err(io::Error::other(
        "another process holds a lock on it or on the root folder",
    ))
}
