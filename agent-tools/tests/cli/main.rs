//! The `agent-tools` program, run as a user runs it.

#![cfg(all(feature = "cli", unix))]

mod call;
mod config;
mod list;
mod mcp;
mod run;
mod session;
#[path = "../support/mod.rs"]
mod support;
mod terminal;

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use agent_core::testing::{ScriptedModel, SentResult, Step};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

const PROGRAM: &str = env!("CARGO_BIN_EXE_agent-tools");
const PATIENCE: Duration = Duration::from_secs(30);

/// A user with an empty home folder, a `work` folder in it, and nothing in the environment.
struct User {
    home: TempDir,
    variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

impl User {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join("work")).unwrap();
        Self {
            home,
            variables: Vec::new(),
        }
    }

    async fn with_model(steps: impl IntoIterator<Item = impl Into<Step>>) -> (Self, ScriptedModel) {
        let model = ScriptedModel::start(steps).await.unwrap();
        let user = Self::new()
            .set("ANTHROPIC_API_KEY", "key")
            .set("ANTHROPIC_BASE_URL", model.url());
        (user, model)
    }

    fn set(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("work").join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        self.prepare(Command::new(PROGRAM), arguments)
    }

    /// `handling` is `default` or `ignore`, whichever the tests themselves were started with.
    fn command_with_hangups(&self, handling: &str, arguments: &[&str]) -> Command {
        let option = format!("--{handling}-signal=HUP");
        self.prepare(
            Command::new("env"),
            &[&[&option, PROGRAM], arguments].concat(),
        )
    }

    fn prepare(&self, mut command: Command, arguments: &[&str]) -> Command {
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.home.path())
            .env("TMPDIR", self.home.path())
            .envs(self.variables.clone())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    async fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe("", arguments).await
    }

    async fn pipe(&self, input: &str, arguments: &[&str]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .await
            .unwrap();
        finish(child).await
    }

    async fn call(&self, options: &[&str], tool: &str, arguments: Value) -> Ran {
        self.run(&[options, &["call", tool, &arguments.to_string()]].concat())
            .await
    }

    async fn tools(&self, options: &[&str]) -> Vec<String> {
        names(&self.run(&[options, &["list", "--json"]].concat()).await)
    }
}

impl Ran {
    /// Checks the exit status, and that `text` was printed on either stream.
    #[track_caller]
    fn shows(&self, code: i32, text: &str) {
        assert_eq!(self.code, Some(code), "{self:?}");
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no {text:?} in {self:?}"
        );
    }
}

async fn finish(child: Child) -> Ran {
    let output = tokio::time::timeout(PATIENCE, child.wait_with_output())
        .await
        .unwrap()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn names(listed: &Ran) -> Vec<String> {
    let tools: Vec<Value> =
        serde_json::from_str(&listed.out).unwrap_or_else(|_| panic!("{listed:?}"));
    tools
        .iter()
        .map(|tool| tool["name"].as_str().unwrap().into())
        .collect()
}

fn signal(child: &Child, signal: rustix::process::Signal) {
    let id = rustix::process::Pid::from_raw(child.id().unwrap() as i32).unwrap();
    rustix::process::kill_process(id, signal).unwrap();
}

async fn until(is_so: impl Fn() -> bool) {
    let wait = async {
        while !is_so() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(PATIENCE, wait).await.unwrap();
}

fn last_results(model: &ScriptedModel) -> Vec<SentResult> {
    assert_eq!(model.rejections(), [""; 0]);
    model.requests().last().unwrap().tool_results()
}

fn writing(path: &str) -> Value {
    json!({"path": path, "content": "new"})
}

fn chart() -> Value {
    json!({"chart_type": "bar", "width": 200, "height": 200, "data": {"labels": ["a"], "datasets": [{"label": "n", "values": [1]}]}})
}
