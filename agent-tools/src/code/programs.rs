//! Finds programs without running them, and never where the code could have put one.

use std::path::{Path, PathBuf};

use agent_core::ToolError;

use super::{Isolation, Sandbox};
use crate::Root;

pub(super) fn system_folders() -> Vec<PathBuf> {
    ["/usr/local/bin", "/usr/bin", "/bin"]
        .map(Into::into)
        .into()
}

/// Whether the code can change what `path` leads to.
pub(super) fn is_within(root: &Root, path: &Path) -> bool {
    path.ancestors().any(|part| {
        part.canonicalize()
            .is_ok_and(|real| real.starts_with(root.path()))
    })
}

/// Looks for a bare name in the system's folders, then on this process's `PATH`.
pub(super) fn find(root: &Root, program: &Path) -> Result<PathBuf, ToolError> {
    let candidates = if program.components().count() > 1 {
        vec![std::path::absolute(program)?]
    } else {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = system_folders()
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        let mut name = program.as_os_str().to_owned();
        name.push(std::env::consts::EXE_SUFFIX);
        folders
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(&name))
            .collect()
    };
    let usable = candidates
        .into_iter()
        .find(|path| path.is_file() && !is_within(root, path));
    usable.ok_or_else(|| {
        ToolError::new(format!(
            "{program:?} is not installed outside the root folder"
        ))
    })
}

/// A wrapper finds the interpreter for itself, since it may bring its own.
pub(super) fn interpreter(sandbox: &Sandbox, name: &str) -> Result<PathBuf, ToolError> {
    match sandbox.isolation {
        Isolation::Wrapper(_) => Ok(name.into()),
        _ => find(&sandbox.root, name.as_ref()),
    }
}

pub(super) fn python(sandbox: &Sandbox) -> Result<PathBuf, ToolError> {
    match &sandbox.python {
        Some(python) => find(&sandbox.root, python),
        None => interpreter(sandbox, "python3"),
    }
}

/// What an interpreter reads: its own installation and, for a virtual environment, its base.
///
/// Not the whole prefix, which may be as wide as `~/.local`.
pub(super) fn installation(python: &Path) -> Vec<PathBuf> {
    let links = std::iter::successors(Some(python.to_owned()), |link| {
        Some(link.parent()?.join(link.read_link().ok()?))
    });
    let mut programs: Vec<_> = links.take(8).chain(python.canonicalize()).collect();
    // An environment made of copies names its base only here.
    let settings = python
        .ancestors()
        .nth(2)
        .map(|prefix| prefix.join("pyvenv.cfg"));
    let settings = settings
        .and_then(|path| std::fs::read_to_string(path).ok())
        .unwrap_or_default();
    let homes = settings
        .lines()
        .filter_map(|line| line.strip_prefix("home = "));
    programs.extend(homes.map(|home| Path::new(home).join("python3")));

    let prefixes = programs
        .iter()
        .filter_map(|program| program.ancestors().nth(2));
    let mut parts: Vec<_> = prefixes
        .filter(|prefix| prefix.is_absolute() && prefix.parent().is_some())
        .filter(|prefix| !prefix.starts_with("/usr") && !prefix.starts_with("/etc"))
        .flat_map(|prefix| ["bin", "lib", "lib64", "pyvenv.cfg"].map(|part| prefix.join(part)))
        .collect();
    parts.sort();
    parts.dedup();
    parts
}
