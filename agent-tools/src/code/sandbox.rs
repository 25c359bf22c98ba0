//! The settings of the code tools.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::packages;
use crate::Root;

/// What keeps the code inside the root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Isolation {
    /// Bubblewrap where it works, otherwise Landlock, otherwise every call is refused.
    #[default]
    Auto,
    /// Linux namespaces, through the `bwrap` program, with seccomp.
    Bubblewrap,
    /// Landlock with seccomp. It needs Linux 6.2 and no other program.
    Landlock,
    /// Your own command, such as a container's, to which the interpreter and script are appended.
    ///
    /// `{root}`, `{temp}` and `{cwd}` in its arguments become the folders that it has to provide.
    /// It alone decides what the code can reach, protected paths included.
    Wrapper(Vec<String>),
    /// No sandbox: the code can do whatever your program can.
    None,
}

/// The state of the code tools.
#[derive(Clone)]
pub struct Sandbox {
    pub(super) root: Root,
    pub(super) isolation: Isolation,
    pub(super) allow_unprotected: bool,
    pub(super) python: Option<PathBuf>,
    pub(super) readable: Vec<PathBuf>,
    pub(super) environment: BTreeMap<OsString, OsString>,
    pub(super) allowed_packages: Vec<String>,
    pub(super) package_cache: Option<PathBuf>,
    pub(super) limits: Limits,
    /// Why bubblewrap cannot be used here, once that has been seen.
    pub(super) bubblewrap_fault: Arc<OnceLock<String>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub memory_bytes: u64,
    pub processes: usize,
    pub output_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: 2 << 30,
            processes: 256,
            output_bytes: 30_000,
        }
    }
}

impl Sandbox {
    /// Lets code read and write under `root`. Nothing starts until a tool is called.
    pub fn new(root: Root) -> Self {
        Self {
            root,
            isolation: Isolation::Auto,
            allow_unprotected: false,
            python: None,
            readable: Vec::new(),
            environment: BTreeMap::new(),
            allowed_packages: packages::COMMON
                .split_whitespace()
                .map(Into::into)
                .collect(),
            package_cache: None,
            limits: Limits::default(),
            bubblewrap_fault: Arc::default(),
        }
    }

    /// Chooses the sandbox: [`Isolation::Auto`] by default.
    #[must_use]
    pub fn isolation(mut self, isolation: Isolation) -> Self {
        self.isolation = isolation;
        self
    }

    /// Runs code even where the sandbox cannot keep `.git` or a [protected](Root::protect) path
    /// read-only, as Landlock never can. Off by default.
    #[must_use]
    pub fn allow_unprotected(mut self, allow: bool) -> Self {
        self.allow_unprotected = allow;
        self
    }

    /// The interpreter, such as a virtual environment's: the system's `python3` by default.
    ///
    /// Its installation becomes readable. It must lie outside the root and not be a shim script.
    #[must_use]
    pub fn python(mut self, interpreter: impl Into<PathBuf>) -> Self {
        self.python = Some(interpreter.into());
        self
    }

    /// Lets the code also read and run what is under `path`, such as a toolchain.
    #[must_use]
    pub fn readable(mut self, path: impl Into<PathBuf>) -> Self {
        self.readable.push(path.into());
        self
    }

    /// Sets an environment variable for the code, which inherits none.
    #[must_use]
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// Replaces the packages that `run_python` may install: common data libraries by default.
    #[must_use]
    pub fn allowed_packages(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.allowed_packages = names.into_iter().map(Into::into).collect();
        self
    }

    /// Where packages are kept, outside the root: `~/.cache/agent-tools/packages` by default.
    #[must_use]
    pub fn package_cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.package_cache = Some(folder.into());
        self
    }

    /// The most memory for a call's processes together, on Linux: 2 GiB by default.
    #[must_use]
    pub fn max_memory_bytes(mut self, bytes: u64) -> Self {
        self.limits.memory_bytes = bytes;
        self
    }

    /// The most processes that a call may have at once, on Linux: 256 by default.
    #[must_use]
    pub fn max_processes(mut self, count: usize) -> Self {
        self.limits.processes = count;
        self
    }

    /// How much of each of the two output streams is kept: 30,000 bytes by default.
    #[must_use]
    pub fn max_output_bytes(mut self, bytes: usize) -> Self {
        self.limits.output_bytes = bytes;
        self
    }
}

impl fmt::Debug for Sandbox {
    // Environment values may be secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox")
            .field("root", &self.root)
            .field("isolation", &self.isolation)
            .field("limits", &self.limits)
            .field("environment", &self.environment.keys())
            .finish_non_exhaustive()
    }
}
