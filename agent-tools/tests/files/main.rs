//! The file tools, called as a model calls them.
#![cfg(all(feature = "files", unix))]

mod confinement;
mod list;
mod read;
mod write;

use std::fs;
use std::path::PathBuf;

use agent_core::ToolSet;
use agent_tools::Root;
use agent_tools::files::{self, Files};
use serde_json::Value;

/// A root called `box`, beside `box-old`, which holds the file `a`.
struct Fixture {
    outer: tempfile::TempDir,
    tools: ToolSet,
}

impl Fixture {
    fn new() -> Self {
        Self::with(Files::new)
    }

    fn with(configure: impl FnOnce(Root) -> Files) -> Self {
        let outer = tempfile::tempdir().unwrap();
        for folder in ["box", "box-old"] {
            fs::create_dir(outer.path().join(folder)).unwrap();
        }
        fs::write(outer.path().join("box-old/a"), "outside").unwrap();
        let tools = files::tools(configure(Root::open(outer.path().join("box")).unwrap()));
        Self { outer, tools }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.outer.path().join("box").join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn link(&self, name: &str, target: impl AsRef<std::path::Path>) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    async fn ok(&self, tool: &str, arguments: Value) -> String {
        let result = self.tools.call(tool, &arguments.to_string()).await;
        assert!(!result.is_error(), "{arguments}: {}", result.text());
        result.text().into_owned()
    }

    async fn refuses(&self, tool: &str, arguments: Value, reason: &str) {
        let result = self.tools.call(tool, &arguments.to_string()).await;
        assert!(
            result.is_error() && result.text().contains(reason),
            "{arguments}: {}",
            result.text()
        );
    }
}

/// Splits a result into its text and the offset that its notice names.
fn page(result: &str) -> (&str, Option<u64>) {
    let Some((text, notice)) = result.rsplit_once("\n[Cut ") else {
        return (result, None);
    };
    let offset = notice
        .split("offset=")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    (text, Some(offset.parse().unwrap()))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}
