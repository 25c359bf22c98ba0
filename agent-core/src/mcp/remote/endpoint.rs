//! Where a server is, and what it is given: an environment or headers.

use reqwest::{
    Url,
    header::{HeaderName, HeaderValue},
};
use std::{
    collections::HashMap,
    env,
    ffi::{OsStr, OsString},
};
use tokio::process::Command;

/// What programs need in order to run, and that holds no secret.
#[cfg(not(windows))]
const INHERITED: &str = "HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER";
#[cfg(windows)]
const INHERITED: &str = "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE \
                         PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE";

pub(super) enum Endpoint {
    Child(Program),
    Http(Url, HashMap<HeaderName, HeaderValue>),
}

pub(super) struct Program {
    path: OsString,
    args: Vec<OsString>,
    env: HashMap<OsString, OsString>,
}

impl Program {
    pub fn command(&self) -> Command {
        let inherited = INHERITED
            .split_whitespace()
            .filter_map(|name| Some((name, env::var_os(name)?)));
        let mut command = Command::new(&self.path);
        command.args(&self.args).kill_on_drop(true);
        command.env_clear().envs(inherited).envs(&self.env);
        command
    }
}

impl Endpoint {
    pub fn command(
        program: impl AsRef<OsStr>,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Self {
        Self::Child(Program {
            path: program.as_ref().into(),
            args: args.into_iter().map(|arg| arg.as_ref().into()).collect(),
            env: HashMap::new(),
        })
    }

    pub fn http(url: &str) -> Result<Self, String> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("an MCP server's URL must look like `https://example.com/mcp`")?;
        Ok(Self::Http(url, HashMap::new()))
    }

    pub fn with_env(mut self, name: &OsStr, value: &OsStr) -> Result<Self, String> {
        let Self::Child(program) = &mut self else {
            return Err("`env` is for a child process; give an HTTP server a `header`".into());
        };
        program.env.insert(name.into(), value.into());
        Ok(self)
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Result<Self, String> {
        let Self::Http(_, headers) = &mut self else {
            return Err("`header` is for an HTTP server; give a child process an `env`".into());
        };
        let (Ok(header), Ok(mut value)) =
            (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            return Err(format!(
                "the header `{name}` has a character that HTTP does not allow"
            ));
        };
        value.set_sensitive(true);
        headers.insert(header, value);
        Ok(self)
    }

    /// A name for messages. Arguments, and all of a URL but its origin, can hold secrets.
    pub fn label(&self) -> String {
        match self {
            Self::Child(program) => format!("`{}`", program.path.display()),
            Self::Http(url, _) => url.origin().ascii_serialization(),
        }
    }
}
