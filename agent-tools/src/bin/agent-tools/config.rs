//! The settings: the TOML file, with the command line laid over it.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::input;
use crate::options::{Command, Options};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub root: Option<PathBuf>,
    pub database: Option<String>,
    pub allow_host: Vec<String>,
    pub allow_recipient: Vec<String>,
    pub calendar: Option<String>,
    pub tools: Option<Vec<String>>,
    pub yes: bool,
    pub protect: Vec<PathBuf>,
    pub output_dir: Option<PathBuf>,
    pub run: Run,
    pub files: Files,
    pub code: Code,
    pub sql: Sql,
    pub web: Web,
    pub communication: Communication,
    pub credentials: Vec<Credential>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    pub model: Option<String>,
    pub max_turns: Option<NonZeroU32>,
    pub max_tokens: Option<NonZeroU32>,
    pub system: Option<String>,
    pub session: Option<PathBuf>,
    pub compact_at: Option<NonZeroU64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Files {
    pub read_only: bool,
    pub max_read_bytes: Option<NonZeroUsize>,
    pub max_entries: Option<NonZeroUsize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Code {
    pub isolation: Isolation,
    pub allow_unprotected: bool,
    pub python: Option<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub allowed_packages: Option<Vec<String>>,
    pub package_cache: Option<PathBuf>,
    pub max_memory_bytes: Option<NonZeroU64>,
    pub max_processes: Option<NonZeroUsize>,
    pub max_output_bytes: Option<NonZeroUsize>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
    Wrapper(Vec<String>),
    None,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sql {
    pub read_only: bool,
    pub writable_tables: Option<Vec<String>>,
    pub max_rows: Option<NonZeroUsize>,
    pub max_bytes: Option<NonZeroUsize>,
    pub max_changed_rows: Option<u64>,
    pub timeout_seconds: Option<NonZeroU64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    pub allow_domain: Option<Vec<String>>,
    pub max_bytes: Option<NonZeroUsize>,
    pub page_bytes: Option<NonZeroUsize>,
    pub timeout_seconds: Option<NonZeroU64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Communication {
    pub allow_channel: Option<Vec<String>>,
    pub smtp_root_certificate: Option<PathBuf>,
    pub time_zone: Option<String>,
    pub organizer: Option<String>,
}

/// A secret for `call_rest_api`: a bearer token, unless `header`, `query` or `user` is given.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Credential {
    pub origin: String,
    pub env: String,
    pub header: Option<String>,
    pub query: Option<String>,
    pub user: Option<String>,
}

impl Config {
    pub fn load(options: &Options) -> Result<Self> {
        let mut config = match &options.config {
            Some(path) => Self::read(path)
                .with_context(|| format!("cannot use the configuration file {}", path.display()))?,
            None => Self::default(),
        };
        config.overlay(options);
        for url in [&mut config.database, &mut config.calendar]
            .into_iter()
            .flatten()
        {
            if let Some(name) = url.strip_prefix("env:") {
                *url = input::required_variable(name)?;
            }
        }
        config.resolve_paths(Path::new(""));
        if config.root.is_none() && !matches!(options.command, Command::Mcp { .. }) {
            config.root = default_root();
        }
        // Both decide what a later run may do, so no tool may change them.
        config
            .protect
            .extend(options.config.iter().chain(&config.run.session).cloned());
        Ok(config)
    }

    pub fn sqlite_file(&self) -> Option<&str> {
        self.database.as_ref()?.strip_prefix("sqlite:")
    }

    fn read(path: &Path) -> Result<Self> {
        let text = input::text(std::fs::File::open(path)?)?;
        // The library's own message quotes the line, which can hold a password.
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = before.unwrap_or_default().split('\n').count();
            anyhow!("line {line}: {}", error.message())
        })?;
        // The libraries read no entries as no restriction, which is not what an empty list says.
        for (key, list) in [
            ("allow_domain", &config.web.allow_domain),
            ("allow_channel", &config.communication.allow_channel),
        ] {
            ensure!(
                !list.as_ref().is_some_and(Vec::is_empty),
                "`{key}` is empty. Remove it to allow all, or leave its tools out of `tools`"
            );
        }
        config.resolve_paths(std::path::absolute(path)?.parent().unwrap_or(path));
        Ok(config)
    }

    fn overlay(&mut self, options: &Options) {
        self.root = options.root.clone().or(self.root.take());
        self.database = options.database.clone().or(self.database.take());
        self.calendar = options.calendar.clone().or(self.calendar.take());
        self.allow_host
            .extend(options.all(|lists| &lists.allow_host));
        self.allow_recipient
            .extend(options.all(|lists| &lists.allow_recipient));
        let tools = options.all(|lists| &lists.tools);
        if !tools.is_empty() {
            self.tools = Some(tools);
        }
        self.run.model = options.model.clone().or(self.run.model.take());
        self.run.max_turns = options.max_turns.or(self.run.max_turns);
        self.run.session = options.session.clone().or(self.run.session.take());
        self.yes |= options.yes;
    }

    /// Starts relative paths at `folder`, and expands `~`, as no shell does for a file or an MCP host.
    fn resolve_paths(&mut self, folder: &Path) {
        let resolve = |path: &Path| match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => folder.join(path),
        };
        let single = [
            &mut self.root,
            &mut self.output_dir,
            &mut self.run.session,
            &mut self.code.package_cache,
            &mut self.communication.smtp_root_certificate,
        ];
        // A bare name is a program to look for.
        let python = self
            .code
            .python
            .iter_mut()
            .filter(|path| path.components().count() > 1);
        let lists = self.protect.iter_mut().chain(&mut self.code.readable);
        for path in single.into_iter().flatten().chain(python).chain(lists) {
            *path = resolve(path);
        }
        if let Some(url) = &mut self.database
            && let Some(path) = url.strip_prefix("sqlite:")
        {
            let path = path.strip_prefix("//").unwrap_or(path);
            *url = format!("sqlite:{}", resolve(path.as_ref()).display());
        }
        if let Some(place) = &mut self.calendar
            && !(place.contains("://") || place.starts_with("env:") || place.starts_with("google:"))
        {
            *place = resolve(place.as_ref()).display().to_string();
        }
    }
}

/// The current folder, unless it holds everything that the user has.
fn default_root() -> Option<PathBuf> {
    let current = Path::new(".").canonicalize().ok()?;
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    (current.parent().is_some() && home.as_ref() != Some(&current)).then_some(current)
}
