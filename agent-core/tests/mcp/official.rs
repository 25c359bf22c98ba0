//! Both directions against the official Python and TypeScript packages and the conformance suite.

use super::{ROLE, become_child, child_arguments, listen, serve_stdio, tools};
use agent_core::{
    Content, Document, Tool, ToolError, ToolSet,
    mcp::{Remote, Server},
};
use serde_json::{Value, json};
use std::{env, time::Duration};
use tokio::process::Command;

fn setting(name: &str) -> String {
    env::var(name)
        .unwrap_or_else(|_| panic!("{name} is not set; run this under tests/with-servers.sh"))
}

/// The interpreter and the script of a program in `peers`.
fn peer(script: &str) -> (String, String) {
    let interpreter = if script.ends_with(".py") {
        "TEST_PYTHON"
    } else {
        "TEST_MCP_NODE"
    };
    (
        setting(interpreter),
        format!("{}/tests/mcp/peers/{script}", env!("CARGO_MANIFEST_DIR")),
    )
}

async fn run(command: &mut Command) -> String {
    let output = command
        .env("NODE_PATH", setting("TEST_MCP_NODE_MODULES"))
        .output()
        .await
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{printed}");
    printed
}

/// Has an official client check our server, over HTTP and as its child process.
async fn be_checked_by(client: &str) {
    become_child(serve_stdio()).await;
    let (interpreter, script) = peer(client);
    let (url, _server) = listen(tools::server().0).await;
    assert!(
        run(Command::new(&interpreter).args([&script, &url]))
            .await
            .contains("all checked")
    );
    let mut over_stdio = Command::new(&interpreter);
    over_stdio
        .arg(&script)
        .arg(env::current_exe().unwrap())
        .args(child_arguments());
    assert!(run(&mut over_stdio).await.contains("all checked"));
}

/// Checks an official server, over HTTP and as our child process.
async fn check(server: &str, url_setting: &str) {
    let (interpreter, script) = peer(server);
    let child =
        Remote::command(interpreter, [script]).env("NODE_PATH", setting("TEST_MCP_NODE_MODULES"));
    for remote in [Remote::http(setting(url_setting)), child] {
        let remote = remote
            .prefix("x_")
            .trust_read_only_hints()
            .connect()
            .await
            .unwrap();
        assert_eq!(remote.skipped, []);
        let tools = remote.tools;
        tools.check().unwrap();
        assert!(tools.get("x_math_add").unwrap().is_read_only());
        assert_eq!(
            tools.call("x_math_add", r#"{"a": 2, "b": 3}"#).await.text(),
            "5"
        );
        assert_eq!(
            tools
                .call("x_greet", r#"{"email": "a@b.test"}"#)
                .await
                .text(),
            "Hello a@b.test"
        );
        assert!(
            tools
                .call("x_greet", r#"{"email": ".a@b.test"}"#)
                .await
                .is_error()
        );
        assert_eq!(
            tools
                .call("x_picture", "{}")
                .await
                .content()
                .images()
                .collect::<Vec<_>>(),
            [&tools::pixel()]
        );
        let failed = tools.call("x_fail", "{}").await;
        assert!(
            failed.is_error() && failed.text().contains("out of paper"),
            "{failed:?}"
        );

        let stops = async || tools.call("x_stops", "{}").await.text().into_owned();
        let before = stops().await;
        assert!(
            tools
                .timeout(Duration::from_secs(1))
                .call("x_hang", "{}")
                .await
                .is_error()
        );
        let cancelled = async { while stops().await == before {} };
        tokio::time::timeout(Duration::from_secs(10), cancelled)
            .await
            .expect("the server stops the call");
    }
}

#[tokio::test]
#[ignore = "needs Python's mcp package"]
async fn the_python_client_uses_our_server() {
    be_checked_by("client.py").await;
}

#[tokio::test]
#[ignore = "needs Node.js and the MCP SDK"]
async fn the_typescript_client_uses_our_server() {
    be_checked_by("client.cjs").await;
}

#[tokio::test]
#[ignore = "needs Python's mcp package"]
async fn we_use_a_python_server() {
    check("server.py", "TEST_MCP_PYTHON_URL").await;
}

#[tokio::test]
#[ignore = "needs Node.js and the MCP SDK"]
async fn we_use_a_typescript_server() {
    check("server.cjs", "TEST_MCP_NODE_URL").await;
}

async fn conformance(arguments: &[&str]) {
    let suite = format!(
        "{}/@modelcontextprotocol/conformance/dist/index.js",
        setting("TEST_MCP_NODE_MODULES")
    );
    let printed = run(Command::new(setting("TEST_MCP_NODE"))
        .arg(suite)
        .args(arguments))
    .await;
    assert!(
        printed.contains(" 0 failed") && !printed.contains("Passed: 0/"),
        "{printed}"
    );
}

#[tokio::test]
#[ignore = "needs Node.js and the MCP conformance suite"]
async fn the_server_conforms() {
    let document = || Content::from(Document::text("A resource."));
    let results: [(&str, Result<Content, ToolError>); 5] = [
        ("test_simple_text", Ok("Some text.".into())),
        ("test_image_content", Ok(tools::pixel().into())),
        ("test_embedded_resource", Ok(document())),
        (
            "test_multiple_content_types",
            Ok(Content::from("All:").with(tools::pixel()).with(document())),
        ),
        ("test_error_handling", Err("It failed.".into())),
    ];
    let tools = results
        .into_iter()
        .fold(ToolSet::new(), |set, (name, result)| {
            let run = move |_: Value| std::future::ready(result.clone());
            set.merge(Tool::new(
                name,
                "For the suite.",
                json!({"type": "object"}),
                run,
            ))
            .unwrap()
        });
    let (url, _server) = listen(Server::new(tools)).await;
    for scenario in [
        "server-initialize",
        "ping",
        "tools-list",
        "tools-call-simple-text",
        "tools-call-image",
        "tools-call-embedded-resource",
        "tools-call-mixed-content",
        "tools-call-error",
        "dns-rebinding-protection",
    ] {
        conformance(&["server", "--url", &url, "--scenario", scenario]).await;
    }
}

#[tokio::test]
#[ignore = "needs Node.js and the MCP conformance suite"]
async fn the_client_conforms() {
    become_child(async {
        // The suite appends its server's URL to the command.
        let tools = Remote::http(env::args().next_back().unwrap())
            .connect()
            .await
            .unwrap()
            .tools;
        if tools.get("add_numbers").is_some() {
            assert!(
                tools
                    .call("add_numbers", r#"{"a": 2, "b": 3}"#)
                    .await
                    .text()
                    .contains('5')
            );
        }
    })
    .await;
    let command = format!(
        "{ROLE}=yes '{}' {}",
        env::current_exe().unwrap().display(),
        child_arguments().join(" ")
    );
    for scenario in ["initialize", "tools_call"] {
        conformance(&["client", "--command", &command, "--scenario", scenario]).await;
    }
}
