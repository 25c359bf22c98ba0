//! The tools that the tests serve.

use agent_core::{
    Content, Context, Document, Image, ToolError, ToolSet, mcp::Server, tool, tool_set,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

pub const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

pub fn pixel() -> Image {
    Image::new(STANDARD.decode(PIXEL).unwrap()).unwrap()
}

#[derive(Default)]
pub struct Log(Mutex<Vec<String>>);

impl Log {
    fn add(&self, entry: impl Into<String>) {
        self.0.lock().unwrap().push(entry.into());
    }

    pub fn entries(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

pub struct User(pub String);

/// Add two whole numbers.
#[tool(read_only)]
async fn add(a: i128, b: i128) -> String {
    (a + b).to_string()
}

/// Return text, an image and two documents.
#[tool]
async fn media() -> Content {
    let pdf = Document::pdf(b"%PDF-1.7").unwrap();
    Content::from("Look:")
        .with(pixel())
        .with(pdf)
        .with(Document::text("Notes"))
}

/// Always fail.
#[tool]
async fn fail() -> Result<(), ToolError> {
    Err("out of paper".into())
}

/// Always time out.
#[tool(timeout = "20ms")]
async fn slow() {
    std::future::pending().await
}

/// Run until cancelled.
#[tool]
async fn hang(#[state] log: &Log) {
    struct Running<'a>(&'a Log);
    impl Drop for Running<'_> {
        fn drop(&mut self) {
            self.0.add("stopped");
        }
    }
    log.add("started");
    let _running = Running(log);
    std::future::pending().await
}

/// Say how often `hang` has been stopped.
#[tool(read_only)]
async fn stops(#[state] log: &Log) -> usize {
    log.entries()
        .iter()
        .filter(|entry| *entry == "stopped")
        .count()
}

/// Write in two steps.
#[tool(exclusive)]
async fn write(#[state] log: &Log, n: u32) {
    log.add(format!("begin {n}"));
    tokio::time::sleep(Duration::from_millis(1)).await;
    log.add(format!("end {n}"));
}

/// Name the caller.
#[tool(read_only)]
async fn whoami(#[context] user: &User) -> String {
    user.0.clone()
}

/// Read an environment variable.
#[tool(read_only)]
async fn variable(name: String) -> String {
    std::env::var(name).unwrap_or_else(|_| "unset".into())
}

/// End the server's process.
#[tool]
async fn exit() {
    std::process::exit(1)
}

/// Give the id of the server's process.
#[tool]
async fn pid() -> u32 {
    std::process::id()
}

pub fn all(log: &Arc<Log>) -> ToolSet {
    tool_set![
        add,
        media,
        fail,
        slow,
        hang(log.clone()),
        stops(log.clone()),
        write(log.clone()),
        whoami,
        variable,
        exit,
        pid
    ]
}

/// A server whose user is the `x-user` header, or else "local".
pub fn server() -> (Server, Arc<Log>) {
    let log = Arc::default();
    let server =
        Server::new(all(&log)).context(|call| match call.header("x-user").unwrap_or("local") {
            "banned" => Err(format!("you may not use {}", call.tool()).into()),
            user => Ok(Context::new().with(User(user.into()))),
        });
    (server, log)
}
