//! The file that a conversation is kept in.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use agent_core::Conversation;
use anyhow::{Context, Result, bail, ensure};

use crate::input;

/// Without a file, it saves nothing.
pub struct Session(Option<Held>);

struct Held {
    path: PathBuf,
    /// Locked, since two programs would overwrite each other's turns.
    _file: File,
}

impl Session {
    /// Loads the file or creates it, and finds out now whether it can be saved.
    pub fn open(path: Option<&Path>) -> Result<(Self, Conversation)> {
        let Some(path) = path else {
            return Ok((Self(None), Conversation::new()));
        };
        let (held, conversation) = Held::load(path)
            .with_context(|| format!("cannot use the session file {}", path.display()))?;
        let mut session = Self(Some(held));
        session.save(&conversation)?;
        Ok((session, conversation))
    }

    /// After a crash, the file holds either this conversation or the one before.
    pub fn save(&mut self, conversation: &Conversation) -> Result<()> {
        let Some(held) = &mut self.0 else {
            return Ok(());
        };
        held.replace(conversation)
            .with_context(|| format!("cannot save the session file {}", held.path.display()))
    }
}

impl Held {
    fn load(path: &Path) -> Result<(Self, Conversation)> {
        match fs::metadata(path) {
            Ok(found) => ensure!(found.is_file(), "it is not a regular file"),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
            }
            Err(error) => bail!(error),
        }
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        lock(&file)?;
        let text = input::text(&file)?;
        let conversation = match text.trim().is_empty() {
            true => Conversation::new(),
            false => serde_json::from_str(&text)?,
        };
        // A link is to stay a link.
        let path = path.canonicalize()?;
        Ok((Self { path, _file: file }, conversation))
    }

    fn replace(&mut self, conversation: &Conversation) -> Result<()> {
        let mut next = tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
        next.write_all(&serde_json::to_vec(conversation)?)?;
        next.as_file().sync_all()?;
        lock(next.as_file())?;
        let (file, name) = next.keep()?;
        // Unlike `persist`, this replaces an open file on Windows too.
        fs::rename(&name, &self.path).inspect_err(|_| _ = fs::remove_file(&name))?;
        self._file = file;
        Ok(())
    }
}

fn lock(file: &File) -> Result<()> {
    // A file system that has no locks is used without them.
    let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    ensure!(!is_taken, "another `agent-tools run` is using it");
    Ok(())
}
