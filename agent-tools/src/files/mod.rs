//! Read, write and list files under one folder.
//!
//! ```no_run
//! use agent_tools::{Root, files::{self, Files}};
//!
//! let tools = files::tools(Files::new(Root::open("workspace")?));
//! # Ok::<(), std::io::Error>(())
//! ```

mod entries;
mod list;
mod read;
mod text;
mod write;

use std::path::Path;
use std::sync::Arc;

use agent_core::{ToolError, ToolSet, tool_set};
use cap_std::fs::{Dir, Metadata};

pub use list::list_directory;
pub use read::read_file;
pub use write::{WriteMode, write_file};

use crate::Root;
use crate::result_size::make_room;

/// The state of the file tools.
#[derive(Clone, Debug)]
pub struct Files {
    root: Root,
    read_only: bool,
    max_read_bytes: usize,
    max_entries: usize,
}

impl Files {
    /// Lets the tools read and write under `root`.
    pub fn new(root: Root) -> Self {
        Self {
            root,
            read_only: false,
            max_read_bytes: 64_000,
            max_entries: 1000,
        }
    }

    /// Makes `write_file` refuse, and leaves it out of [`tools`]. Off by default.
    #[must_use]
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.read_only = read_only;
        self
    }

    /// The most text that one `read_file` call returns: 64,000 bytes by default.
    ///
    /// [`tools`] raises its set's limit on a result to match; in a set of your own, see to that.
    #[must_use]
    pub fn max_read_bytes(mut self, bytes: usize) -> Self {
        self.max_read_bytes = bytes.max(16);
        self
    }

    /// The most entries that one `list_directory` call returns: 1,000 by default.
    #[must_use]
    pub fn max_entries(mut self, entries: usize) -> Self {
        self.max_entries = entries.max(1);
        self
    }
}

/// `read_file`, `list_directory` and, unless `files` is read-only, `write_file`.
pub fn tools(files: Files) -> ToolSet {
    let (bytes, files) = (files.max_read_bytes, Arc::new(files));
    let tools = if files.read_only {
        tool_set![read_file(files.clone()), list_directory(files)]
    } else {
        tool_set![
            read_file(files.clone()),
            write_file(files.clone()),
            list_directory(files)
        ]
    };
    make_room(tools, bytes)
}

fn require_regular_file(path: &str, metadata: &Metadata) -> Result<(), ToolError> {
    let problem = if metadata.is_file() {
        return Ok(());
    } else if metadata.is_dir() {
        "is a folder. Name a file; list_directory shows what it holds"
    } else {
        "is a pipe, socket or device. Only regular files can be read and written"
    };
    Err(ToolError::new(format!("{path:?} {problem}.")))
}

/// Closing a file ends every POSIX lock that this process has on it, SQLite's included. Another
/// program then takes the database for unused and removes its log, and later commits are lost.
fn refuse_open_database(path: &str, root: &Dir, relative: &Path) -> Result<(), ToolError> {
    let name = relative.to_string_lossy();
    let database = name.strip_suffix("-wal").or(name.strip_suffix("-shm"));
    let database = database.unwrap_or(&name);
    if root.exists(format!("{database}-wal")) && root.is_file(database) {
        return Err(ToolError::new(format!(
            "{path:?} belongs to a SQLite database that is in use. Opening it as a file can lose data, so use SQL."
        )));
    }
    Ok(())
}
