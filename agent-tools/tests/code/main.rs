//! The code tools, called as a model calls them. Every file, socket and process touched is the test's own.
#![cfg(all(feature = "code", target_os = "linux"))]

mod cancel;
mod confinement;
mod protection;
mod running;
mod settings;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use agent_core::ToolSet;
use agent_tools::Root;
use agent_tools::code::{self, Isolation, Sandbox};
use serde_json::{Value, json};

/// Makes a test of each function for each built-in sandbox.
#[macro_export]
macro_rules! in_both_sandboxes {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            #[ignore = "needs bubblewrap and Python"]
            async fn bubblewrap() {
                super::$test(agent_tools::code::Isolation::Bubblewrap).await;
            }

            #[tokio::test]
            #[ignore = "needs Landlock and Python"]
            async fn landlock() {
                super::$test(agent_tools::code::Isolation::Landlock).await;
            }
        }
    )*};
}

/// A root called `box`, beside `box-old`, which holds the file `a`.
struct Fixture {
    outer: tempfile::TempDir,
    tools: ToolSet,
}

impl Fixture {
    fn new(isolation: Isolation) -> Self {
        Self::with(|root| Sandbox::new(root).isolation(isolation))
    }

    fn with(configure: impl FnOnce(Root) -> Sandbox) -> Self {
        let outer = tempfile::tempdir().unwrap();
        fs::create_dir(outer.path().join("box")).unwrap();
        let tools = code::tools(configure(Root::open(outer.path().join("box")).unwrap()));
        let fixture = Self { outer, tools };
        fixture.put("../box-old/a", "outside");
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.outer.path().join("box").join(name)
    }

    fn put(&self, name: &str, content: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.tools.call(tool, &arguments.to_string()).await;
        let text = result.text().into_owned();
        if result.is_error() {
            Err(text)
        } else {
            Ok(text)
        }
    }

    async fn bash(&self, command: &str) -> Result<String, String> {
        self.call("execute_bash", json!({"command": command})).await
    }

    async fn python(&self, code: &str) -> Result<String, String> {
        self.call("run_python", json!({"code": code})).await
    }

    /// Checks that the command ran and failed, which a sandbox that does not start would not show.
    async fn denies(&self, command: &str) {
        let result = self
            .bash(&format!("({command}) >/dev/null 2>&1 || echo denied"))
            .await;
        assert_eq!(result.as_deref(), Ok("denied\n"), "{command}");
    }

    /// How many processes have the root as their current folder.
    fn processes(&self) -> usize {
        use std::os::unix::fs::MetadataExt;
        let identity = |path: PathBuf| {
            fs::metadata(path)
                .ok()
                .map(|found| (found.dev(), found.ino()))
        };
        let (root, all) = (
            identity(self.path("")),
            fs::read_dir("/proc").unwrap().flatten(),
        );
        all.filter(|process| identity(process.path().join("cwd")) == root)
            .count()
    }
}

async fn until(condition: impl Fn() -> bool) {
    let wait = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(10), wait)
        .await
        .expect("the condition never held");
}

#[track_caller]
fn assert_fails(result: Result<String, String>, parts: &[&str]) {
    let text = result.unwrap_err();
    assert!(
        parts.iter().all(|part| text.contains(part)),
        "{parts:?} in {text}"
    );
}
