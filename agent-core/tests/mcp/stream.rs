//! The server on a pair of streams, spoken to in plain JSON-RPC.

use super::{eventually, tools};
use agent_core::{Tool, mcp::Server, tool_set};
use serde_json::{Value, json};
use tokio::io::{
    AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex, empty, sink,
};

struct Host {
    requests: DuplexStream,
    answers: Lines<BufReader<DuplexStream>>,
}

impl Host {
    fn start(server: Server) -> Self {
        let ((requests, input), (output, answers)) = (duplex(1 << 20), duplex(1 << 20));
        tokio::spawn(server.serve_stream(input, output));
        Self {
            requests,
            answers: BufReader::new(answers).lines(),
        }
    }

    /// A host of the protocol's older generation, and what the server said of itself.
    async fn initialize(server: Server) -> (Self, Value) {
        let mut host = Self::start(server);
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let info = host.ask("initialize", hello).await;
        host.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await;
        (host, info["result"].clone())
    }

    async fn send(&mut self, message: impl std::fmt::Display) {
        self.requests
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
    }

    async fn answer(&mut self) -> Value {
        serde_json::from_str(&self.answers.next_line().await.unwrap().unwrap()).unwrap()
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": "asked", "method": method, "params": params}))
            .await;
        self.answer().await
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))
            .await["result"]
            .take()
    }
}

fn call(id: u32, name: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{name}","arguments":{arguments}}}}}"#
    )
}

#[tokio::test]
async fn lists_tools_with_their_hints() {
    let (mut host, info) = Host::initialize(
        tools::server()
            .0
            .name("demo", "2")
            .instructions("Add first"),
    )
    .await;
    assert_eq!(
        (&info["serverInfo"]["name"], &info["instructions"]),
        (&json!("demo"), &json!("Add first"))
    );
    let listed = host.ask("tools/list", json!({})).await["result"]["tools"].take();
    assert_eq!(listed[0]["description"], "Add two whole numbers.");
    assert_eq!(listed[0]["inputSchema"]["required"], json!(["a", "b"]));
    assert_eq!(listed[0]["annotations"], json!({"readOnlyHint": true}));
    assert_eq!(listed[1]["annotations"], json!({"readOnlyHint": false}));
}

#[tokio::test]
async fn results_and_failures() {
    let (mut host, _) = Host::initialize(tools::server().0).await;
    let content = host.call("media", json!({})).await["content"].take();
    assert_eq!(content[0], json!({"type": "text", "text": "Look:"}));
    assert_eq!(
        content[1],
        json!({"type": "image", "mimeType": "image/png", "data": tools::PIXEL})
    );
    assert_eq!(content[2]["resource"]["mimeType"], "application/pdf");
    assert_eq!(content[3]["resource"]["text"], "Notes");
    assert_eq!(
        host.call("whoami", json!({})).await["content"][0]["text"],
        "local"
    );

    for (name, words) in [
        ("fail", "out of paper"),
        ("slow", "timed out"),
        ("add", "Invalid arguments"),
    ] {
        let result = host.call(name, json!({})).await;
        assert_eq!(result["isError"], true);
        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains(words),
            "{result}"
        );
    }
    let unknown = host.ask("tools/call", json!({"name": "ad"})).await;
    assert_eq!(unknown["error"]["code"], -32602);
    assert!(
        unknown["error"]["message"]
            .as_str()
            .unwrap()
            .contains("add")
    );
}

#[tokio::test]
async fn a_call_can_be_the_first_message() {
    let mut host = Host::start(tools::server().0);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for _ in 0..2 {
        let answer = host
            .ask("tools/call", json!({"name": "whoami", "_meta": meta}))
            .await;
        assert_eq!(answer["result"]["content"][0]["text"], "local", "{answer}");
    }
}

#[tokio::test]
async fn arguments_keep_every_digit() {
    let (mut host, _) = Host::initialize(tools::server().0).await;
    let long = format!(
        r#"{{"a":100000000000000000000000001,{}"b":1}}"#,
        " ".repeat(200_000)
    );
    host.send(format!(
        "not json\n\n{}\r\n{}",
        call(1, "add", &long),
        call(2, "add", r#"{"a":1,"b":2}"#)
    ))
    .await;
    let mut sums = [Value::Null, Value::Null];
    while sums.contains(&Value::Null) {
        let answer = host.answer().await;
        if let Some(id) = answer["id"].as_u64() {
            sums[id as usize - 1] = answer["result"]["content"][0]["text"].clone();
        }
    }
    assert_eq!(sums, ["100000000000000000000000002", "3"]);
}

#[tokio::test]
async fn a_message_past_the_limit_is_refused_and_the_next_is_served() {
    let (mut host, _) = Host::initialize(tools::server().0).await;
    for (padding, fits) in [(3 << 20, true), (16 << 20, false), (0, true)] {
        let arguments = format!(r#"{{"a":2,{}"b":3}}"#, " ".repeat(padding));
        host.send(call(1, "add", &arguments)).await;
        let answer = host.answer().await;
        assert_eq!(
            answer["result"]["content"][0]["text"] == "5",
            fits,
            "{answer}"
        );
        assert_eq!(answer["error"].is_null(), fits, "{answer}");
    }
}

#[tokio::test]
async fn a_cancelled_call_stops_and_blocks_no_other() {
    let (server, log) = tools::server();
    let (mut host, _) = Host::initialize(server).await;
    host.send(call(7, "hang", "{}")).await;
    assert_eq!(
        host.call("stops", json!({})).await["content"][0]["text"],
        "0"
    );
    host.send(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}),
    )
    .await;
    eventually("the call stops", || log.entries() == ["started", "stopped"]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn exclusive_calls_run_alone_and_in_order() {
    let (server, log) = tools::server();
    let (mut host, _) = Host::initialize(server).await;
    let calls: Vec<_> = (0..100)
        .map(|n| call(n, "write", &format!(r#"{{"n":{n}}}"#)))
        .collect();
    host.send(calls.join("\n")).await;
    // Calls that were sent before the input ended are still answered.
    host.requests.shutdown().await.unwrap();
    for _ in &calls {
        assert_eq!(host.answer().await["result"]["isError"], false);
    }
    let expected: Vec<_> = (0..100)
        .flat_map(|n| [format!("begin {n}"), format!("end {n}")])
        .collect();
    assert_eq!(log.entries(), expected);
}

#[tokio::test]
async fn a_faulty_set_is_reported_at_the_start() {
    let serve = |tools| Server::new(tools).serve_stream(empty(), sink());
    let error = serve(tools::all(&Default::default()))
        .await
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("`whoami`") && error.contains(".context("),
        "{error}"
    );
    let scalar = Tool::new("scalar", "", json!({"type": "string"}), |_: Value| async {
        Ok(())
    });
    assert!(
        serve(tool_set![..scalar])
            .await
            .unwrap_err()
            .to_string()
            .contains("`scalar`")
    );
    let search = Tool::server(json!({"type": "web_search_20260318", "name": "web_search"}));
    assert_eq!(serve(tool_set![..search]).await, Ok(()));
}
