use serde_json::{Value, json};

use crate::User;

/// The server's reply to one request, after the handshake.
async fn ask(user: &User, options: &[&str], method: &str, params: Value) -> Value {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}),
    ];
    let input = messages.map(|message| format!("{message}\n")).concat();
    let ran = user.pipe(&input, &[options, &["mcp"]].concat()).await;
    assert_eq!((ran.code, ran.out.lines().count()), (Some(0), 2), "{ran:?}");
    serde_json::from_str::<Value>(ran.out.lines().last().unwrap()).unwrap()["result"].take()
}

#[tokio::test]
async fn there_is_no_default_root() {
    let user = User::new();
    for (options, count) in [(&[][..], 10), (&["--root", "."], 15)] {
        let listed = ask(&user, options, "tools/list", json!({})).await;
        assert_eq!(listed["tools"].as_array().unwrap().len(), count);
    }
}

#[tokio::test]
async fn a_call_is_answered() {
    let call = json!({"name": "calculate", "arguments": {"expression": "6*7"}});
    let result = ask(&User::new(), &[], "tools/call", call).await;
    assert_eq!(result["content"][0]["text"], "42");
}
