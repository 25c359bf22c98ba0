//! The `list_directory` tool.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ffi::OsStr;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agent_core::{ToolError, tool};
use cap_fs_ext::DirExt;
use cap_std::fs::Dir;
use globset::{GlobBuilder, GlobSet};

use super::Files;
use super::entries::{self, Kind};
use crate::root::explain;

const MAX_OUTPUT_BYTES: usize = 64_000;
const MAX_PATTERN_BYTES: usize = 1000;
/// Each level holds a folder open.
const MAX_DEPTH: usize = 100;
const MAX_TIME: Duration = Duration::from_secs(30);

/// Lists a folder in name order, one path a line: files with their size in bytes, folders with a
/// final slash. A long list comes in parts, each ending with the offset of the next.
#[tool(read_only)]
pub fn list_directory(
    #[state] files: &Files,
    /// The folder, relative to the root folder, which is ".".
    path: &str,
    /// A glob such as `*.py` or `*.{csv,tsv}` to match names. One with a slash, such as `src/**/*.rs`, matches paths below the folder.
    pattern: Option<&str>,
    /// Also list what the subfolders hold, except .git and links.
    #[arg(default = false)]
    recursive: bool,
    /// How many entries to skip.
    #[arg(default = 0)]
    offset: usize,
) -> Result<String, ToolError> {
    let pattern = pattern
        .map(|text| text.trim_start_matches("./"))
        .filter(|text| !text.is_empty());
    let filter = pattern.map(Filter::new).transpose()?;
    let matches_paths = filter.as_ref().is_some_and(|f| f.levels.is_some());
    let base = files.root.resolve(path)?;
    let folder = files
        .root
        .dir()
        .open_dir(&base)
        .map_err(|error| explain(path, &error))?;
    let mut listing = Listing {
        base: base.strip_prefix(".").unwrap_or(&base),
        levels: filter
            .as_ref()
            .and_then(|f| f.levels)
            .unwrap_or(if recursive { usize::MAX } else { 1 }),
        filter,
        wanted: offset..offset.saturating_add(files.max_entries),
        matched: 0,
        unread: Vec::new(),
        deadline: Instant::now() + MAX_TIME,
        text: String::new(),
    };
    let end = listing
        .visit(&folder, Path::new(""), 1)
        .map_err(|error| explain(path, &error))?;
    let Listing {
        mut text,
        matched,
        unread,
        ..
    } = listing;
    text += &match end {
        ControlFlow::Break(Stop::Full) => format!(
            "[Cut after {matched} entries. Call again with offset={matched} for more, or narrow `path` or `pattern`.]\n"
        ),
        ControlFlow::Break(Stop::OutOfTime) => {
            format!("[Stopped after {MAX_TIME:?} with more to search. Narrow `path`.]\n")
        }
        _ if !text.is_empty() => String::new(),
        _ if matched > 0 => format!("[`offset` is past the end: there are {matched} entries.]\n"),
        _ if pattern.is_none() => "[The folder is empty.]\n".into(),
        _ if matches_paths => {
            "[Nothing matches the pattern. One with a slash starts inside `path`, so do not repeat that.]\n".into()
        }
        _ if recursive => "[Nothing matches the pattern.]\n".into(),
        _ => "[Nothing matches the pattern. Set `recursive` to search subfolders.]\n".into(),
    };
    if let Some((first, why)) = unread.first() {
        text += &format!(
            "[Folders not searched: {}, such as {first:?} ({why}).]\n",
            unread.len()
        );
    }
    text.pop();
    Ok(text)
}

struct Filter {
    glob: GlobSet,
    folders_only: bool,
    /// How deep a pattern for paths reaches. None for a pattern for names.
    levels: Option<usize>,
}

impl Filter {
    fn new(pattern: &str) -> Result<Self, ToolError> {
        let invalid = |why: &dyn std::fmt::Display| {
            ToolError::new(format!(
                "invalid `pattern`: {why}. Use a glob such as \"*.py\" or \"src/**/*.rs\"."
            ))
        };
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(invalid(&format!(
                "it is longer than {MAX_PATTERN_BYTES} bytes"
            )));
        }
        if pattern.starts_with('/') || pattern.starts_with("../") {
            return Err(invalid(&"it must start inside `path`"));
        }
        let text = pattern.trim_end_matches('/');
        let glob = GlobBuilder::new(text)
            .literal_separator(true)
            .empty_alternates(true)
            .build();
        let glob = glob
            .and_then(|glob| GlobSet::new([glob]))
            .map_err(|error| invalid(&error))?;
        let parts = if text.contains("**") {
            usize::MAX
        } else {
            text.split('/').count()
        };
        Ok(Self {
            glob,
            folders_only: text != pattern,
            levels: text.contains('/').then_some(parts),
        })
    }

    fn accepts(&self, parent: &Path, name: &OsStr, kind: Kind) -> bool {
        (kind == Kind::Folder || !self.folders_only)
            && match self.levels {
                Some(_) => self.glob.is_match(parent.join(name)),
                None => self.glob.is_match(name),
            }
    }
}

enum Stop {
    Full,
    OutOfTime,
}

struct Listing<'a> {
    base: &'a Path,
    filter: Option<Filter>,
    levels: usize,
    wanted: std::ops::Range<usize>,
    matched: usize,
    unread: Vec<(PathBuf, io::Error)>,
    deadline: Instant,
    text: String,
}

impl Listing<'_> {
    /// Walks in the order of the output, so it can stop at a full page and measure only what it shows.
    fn visit(&mut self, folder: &Dir, at: &Path, level: usize) -> io::Result<ControlFlow<Stop>> {
        if level > MAX_DEPTH {
            return Err(io::Error::other("too deep; list it directly"));
        }
        if Instant::now() > self.deadline {
            return Ok(ControlFlow::Break(Stop::OutOfTime));
        }
        let mut entries = Vec::new();
        entries::for_each(folder, |name, kind| {
            let shown = self
                .filter
                .as_ref()
                .is_none_or(|filter| filter.accepts(at, name, kind));
            let entered = kind == Kind::Folder && level < self.levels && name != ".git";
            if shown || entered {
                entries.push(Reverse((name.to_owned(), kind, shown, entered)));
            }
        })?;

        // A heap sorts only as much of a large folder as the page needs.
        let mut entries = BinaryHeap::from(entries);
        while let Some(Reverse((name, kind, shown, entered))) = entries.pop() {
            if shown {
                if self.matched >= self.wanted.end || self.text.len() >= MAX_OUTPUT_BYTES {
                    return Ok(ControlFlow::Break(Stop::Full));
                }
                if self.matched >= self.wanted.start {
                    self.show(folder, at, &name, kind);
                }
                self.matched += 1;
            }
            if entered {
                let below = at.join(&name);
                match folder
                    .open_dir_nofollow(&name)
                    .and_then(|dir| self.visit(&dir, &below, level + 1))
                {
                    Ok(ControlFlow::Continue(())) => {}
                    Err(error) => self.unread.push((self.base.join(below), error)),
                    stopped => return stopped,
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn show(&mut self, folder: &Dir, at: &Path, name: &OsStr, kind: Kind) {
        let detail = match kind {
            Kind::Folder => Ok("/".into()),
            Kind::File => folder
                .symlink_metadata(name)
                .map(|found| format!("\t{}", found.len())),
            Kind::Link => folder
                .read_link_contents(name)
                .map(|target| format!("\t-> {}", one_line(&target))),
            Kind::Other => Ok("\t(special file)".into()),
        };
        self.text += &one_line(&self.base.join(at).join(name));
        self.text += detail.as_deref().unwrap_or("\t(unreadable)");
        self.text.push('\n');
    }
}

/// Quotes a name that could pass for several entries or for a notice, or is not Unicode.
fn one_line(path: &Path) -> String {
    match path.to_str() {
        Some(text) if !text.contains(char::is_control) && !text.starts_with(['[', '"']) => {
            text.into()
        }
        _ => format!("{path:?}"),
    }
}
