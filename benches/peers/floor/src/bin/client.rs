//! The floor: posts pre-built bytes and drains each reply without parsing it. No TLS set-up.
//! Usage: client <workload> <base URL>
use bytes::Bytes;
use serde_json::json;

/// Every request of one conversation. All but the last are prefixes of the last, so nothing is copied.
fn requests(workload: &str) -> Vec<Bytes> {
    let page = "She said \"naïve café\" to 世界, then saved C:\\tmp\\notes1.md.\n".repeat(128);
    let search = json!({"customer_id": "C-1042", "status_filter": "shipped", "limit": 10});
    let (turns, name, input, result) = match workload {
        "w0" | "w1" => (1, "search_10", search, "C-1042:10"),
        "w2" => (
            200,
            "read_file",
            json!({"path": "notes.md", "offset": 0, "max_bytes": 8192}),
            &*page,
        ),
        "w3a" => (0, "", search, ""),
        "w3b" => {
            let content = "let greeting = \"hello, world\"; // a short note\n".repeat(20_000);
            (
                1,
                "write_file",
                json!({"path": "out.rs", "content": content}),
                "940000",
            )
        }
        "w4" => (4, "search_10", search, "C-1042:10"),
        other => panic!("no floor for {other}"),
    };
    let schema = json!({"type": "object", "required": ["customer_id"], "properties": {
        "customer_id": {"type": "string", "description": "The customer's ID."},
        "status_filter": {"type": "string", "enum": ["pending", "shipped", "delivered", "cancelled"],
            "description": "Only orders with this status."},
        "limit": {"type": "integer", "minimum": 0, "description": "Maximum number of orders."}}});
    let tools: Vec<_> = (0..21)
        .map(|i| json!({"name": format!("search_{i:02}"), "description": "Search a customer's orders.", "input_schema": schema}))
        .collect();
    let mut body = format!(
        r#"{{"model":"claude-sonnet-4-6","max_tokens":1024,"stream":{},"tools":{},"messages":[{{"role":"user","content":"go"}}"#,
        workload.starts_with("w3"),
        json!(tools),
    );
    let (input, result, mut ends) = (input.to_string(), json!(result).to_string(), Vec::new());
    for turn in 1..=turns {
        ends.push(body.len());
        body += &format!(
            r#",{{"role":"assistant","content":[{{"type":"tool_use","id":"toolu_{turn:04}_0","name":"{name}","input":{input}}}]}},{{"role":"user","content":[{{"type":"tool_result","tool_use_id":"toolu_{turn:04}_0","content":{result}}}]}}"#
        );
    }
    body += "]}";
    ends.push(body.len());
    let body = Bytes::from(body);
    ends.into_iter().map(|end| body.slice(..end)).collect()
}

async fn conversation(client: reqwest::Client, url: reqwest::Url, requests: Vec<Bytes>) {
    for body in requests {
        let request = client
            .post(url.clone())
            .header("content-type", "application/json");
        let request = request
            .header("x-api-key", "test")
            .header("anthropic-version", "2023-06-01");
        let mut reply = request
            .body(body)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
        while reply.chunk().await.unwrap().is_some() {}
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let args: Vec<String> = std::env::args().collect();
    let (workload, url) = (
        &*args[1],
        reqwest::Url::parse(&format!("{}/v1/messages", args[2])).unwrap(),
    );
    let (client, requests) = (reqwest::Client::new(), requests(workload));
    let count = match workload {
        "w1" => 500,
        "w4" => 1000,
        _ => 1,
    };
    let all = (0..count).map(|_| conversation(client.clone(), url.clone(), requests.clone()));
    if workload == "w4" {
        for task in all.map(tokio::spawn).collect::<Vec<_>>() {
            task.await.unwrap();
        }
    } else {
        for one in all {
            one.await;
        }
    }
    // The floor runs no tools and reads no text, so only the server's own checks apply to it.
    println!(
        "{} {}",
        count * (requests.len() - 1),
        if workload == "w3a" {
            250_000
        } else {
            count * 4
        }
    );
}
