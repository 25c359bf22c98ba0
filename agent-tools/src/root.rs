//! The folder that the file and code tools are confined to.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use agent_core::ToolError;
use cap_std::fs::Dir;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4096;

/// The folder that the file and code tools are confined to, and what stays read-only in it.
///
/// Give a clone to each category, so that they agree.
///
/// ```no_run
/// let root = agent_tools::Root::open("workspace")?.protect("workspace/settings.toml");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Root {
    dir: Arc<Dir>,
    real: PathBuf,
    as_given: PathBuf,
    protected: Vec<PathBuf>,
}

/// Where a path leads once its links are followed. Its last parts need not exist.
#[derive(Default)]
struct Walk {
    at: PathBuf,
    links: Vec<PathBuf>,
}

impl Root {
    /// Opens an existing folder.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let open = || {
            let real = path.canonicalize()?;
            Ok(Self {
                dir: Arc::new(Dir::open_ambient_dir(&real, cap_std::ambient_authority())?),
                real,
                as_given: std::path::absolute(path)?,
                protected: Vec::new(),
            })
        };
        open().map_err(|error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot use {path:?} as the root folder: {error}"),
            )
        })
    }

    /// Keeps a file or folder read-only to every tool, and stops them from creating it.
    ///
    /// Use it for whatever acts outside the sandbox later, such as your program's settings. The
    /// path need not exist or lie in the root. A relative one starts at the current folder.
    #[must_use]
    pub fn protect(mut self, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        self.protected
            .push(std::path::absolute(path).unwrap_or_else(|_| self.real.join(path)));
        self
    }

    /// The folder's absolute path, with links resolved.
    pub fn path(&self) -> &Path {
        &self.real
    }

    pub(crate) fn dir(&self) -> &Dir {
        &self.dir
    }

    /// Turns a model's path into one that starts at the root and has no links or `..`.
    ///
    /// Open the result through [`Self::dir`], which holds even if the tree changes meanwhile.
    pub(crate) fn resolve(&self, path: &str) -> Result<PathBuf, ToolError> {
        if path.len() > MAX_PATH_BYTES {
            return Err(ToolError::new(format!(
                "the path is longer than {MAX_PATH_BYTES} bytes"
            )));
        }
        let outside = || {
            ToolError::new(format!(
                "{path:?} leads outside the root folder {:?}. Use a path inside it, such as \"notes/a.txt\".",
                self.real
            ))
        };
        // Taken as they stand, `~/a` and `C:\a` would make odd names here and pass for writes elsewhere.
        let names_a_drive = !cfg!(windows)
            && matches!(
                path.as_bytes(),
                [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]
            );
        if (names_a_drive || Path::new(path).starts_with("~"))
            && self
                .dir
                .symlink_metadata(path.split('/').next().unwrap_or(path))
                .is_err()
        {
            return Err(outside());
        }
        // Nothing outside is even looked at: that alone can mount a drive or contact a server.
        let on_the_way = |step: &Path| step.starts_with(&self.real) || self.real.starts_with(step);
        let mut walk = Walk {
            at: self.real.clone(),
            links: Vec::new(),
        };
        match self.walk(&mut walk, Path::new(path), &on_the_way) {
            Ok(true) => self.relative(&walk.at).ok_or_else(outside),
            Ok(false) => Err(outside()),
            Err(error) => Err(explain(path, &error)),
        }
    }

    /// What must not change, relative to the root: each protected path, and the links that lead to it.
    pub(crate) fn protected(&self) -> Vec<PathBuf> {
        let git = self
            .dir
            .symlink_metadata(".git")
            .is_ok()
            .then(|| self.real.join(".git"));
        let mut found = Vec::new();
        for path in self.protected.iter().chain(&git) {
            let mut walk = Walk::default();
            // A walk that fails stops at the obstacle, which is then what has to stay in place.
            let _ = self.walk(&mut walk, path, &|_| true);
            if self.real.starts_with(&walk.at) {
                found.push(PathBuf::from("."));
            }
            found.extend(
                walk.links
                    .iter()
                    .chain([&walk.at])
                    .filter_map(|p| self.relative(p)),
            );
        }
        found
    }

    fn relative(&self, path: &Path) -> Option<PathBuf> {
        let rest = path.strip_prefix(&self.real).ok()?;
        Some(if rest.as_os_str().is_empty() {
            ".".into()
        } else {
            rest.into()
        })
    }

    /// Returns whether every step was allowed.
    fn walk(
        &self,
        walk: &mut Walk,
        path: &Path,
        allowed: &dyn Fn(&Path) -> bool,
    ) -> io::Result<bool> {
        let rest = path
            .strip_prefix(&self.as_given)
            .inspect(|_| walk.at.clone_from(&self.real));
        for part in rest.unwrap_or(path).components() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir => _ = walk.at.pop(),
                part => walk.at.push(part),
            }
            if !allowed(&walk.at) {
                return Ok(false);
            }
            if !matches!(part, Component::Normal(_)) {
                continue;
            }
            match walk.at.symlink_metadata() {
                Ok(found) if found.is_symlink() => {
                    if walk.links.len() == MAX_LINKS {
                        return Err(io::Error::other("its symbolic links form a loop"));
                    }
                    let target = walk.at.read_link()?;
                    walk.links.push(walk.at.clone());
                    walk.at.pop();
                    if !self.walk(walk, &target, allowed)? {
                        return Ok(false);
                    }
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(true)
    }
}

/// Words a file system error for the model.
pub(crate) fn explain(path: &str, error: &io::Error) -> ToolError {
    ToolError::new(match error.kind() {
        ErrorKind::NotFound => format!(
            "{path:?} does not exist. Paths start at the root folder; list its parent to see the names."
        ),
        ErrorKind::NotADirectory => format!("{path:?} names a file where a folder is needed."),
        _ => format!("cannot use {path:?}: {error}"),
    })
}
