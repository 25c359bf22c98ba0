//! misanthropic's `Chat` loop. It does not stream, so the streamed workloads use its stream
//! assembler with a hand-written loop. Usage: client <workload> <base URL>
#![allow(dead_code)]
use futures::StreamExt;
use misanthropic::prompt::message::{Content, Role, UserMessage};
use misanthropic::stream::{Delta, Event, FilterExt};
use misanthropic::{
    Client, Prompt,
    chat::Chat,
    tool::{Tool, ToolBox, tool},
};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::{
    LazyLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

static CALLS: AtomicUsize = AtomicUsize::new(0);
static PAGE: LazyLock<String> = LazyLock::new(|| {
    "She said \"naïve café\" to 世界, then saved C:\\tmp\\notes1.md.\n".repeat(128)
});

fn counted(result: String) -> Result<Content, Content> {
    CALLS.fetch_add(1, Relaxed);
    Ok(result.into())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// Path of the file.
    path: String,
    /// First byte to read.
    offset: Option<u32>,
    /// Maximum number of bytes.
    max_bytes: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// Path of the file.
    path: String,
    /// Text to write.
    content: String,
    /// Append instead of replacing.
    append: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Lookup {
    /// Key to look up.
    key: String,
    /// Time the lookup takes.
    delay_ms: u32,
    /// Region to ask.
    region: Option<String>,
    /// Skip the cache.
    fresh: Option<bool>,
}

struct Tools;

// Each method needs an argument type of its own.
macro_rules! with_searches {
    ($($name:ident $args:ident)*) => {
        $(
            #[derive(Deserialize, JsonSchema)]
            struct $args {
                /// The customer's ID.
                customer_id: String,
                /// Only orders with this status.
                status_filter: Option<Status>,
                /// Maximum number of orders.
                limit: Option<u32>,
            }
        )*
        #[tool(flat)]
        impl Tools {
            $(
                /// Search a customer's orders.
                #[method]
                async fn $name(&mut self, args: $args) -> Result<Content, Content> {
                    counted(format!("{}:{}", args.customer_id, args.limit.unwrap_or(20)))
                }
            )*
            /// Read part of a file.
            #[method]
            async fn read_file(&mut self, _args: Read) -> Result<Content, Content> {
                counted(PAGE.clone())
            }
            /// Write a file.
            #[method]
            async fn write_file(&mut self, args: Write) -> Result<Content, Content> {
                counted(args.content.len().to_string())
            }
            /// Look up a key.
            #[method]
            async fn slow_lookup(&mut self, args: Lookup) -> Result<Content, Content> {
                tokio::time::sleep(std::time::Duration::from_millis(args.delay_ms.into())).await;
                counted(args.key)
            }
        }
    };
}
with_searches! {
    search_00 S00 search_01 S01 search_02 S02 search_03 S03 search_04 S04 search_05 S05
    search_06 S06 search_07 S07 search_08 S08 search_09 S09 search_10 S10 search_11 S11
    search_12 S12 search_13 S13 search_14 S14 search_15 S15 search_16 S16 search_17 S17
}

fn prompt() -> Prompt {
    let prompt = Prompt::default()
        .model("claude-sonnet-4-6")
        .max_tokens(1024.try_into().unwrap());
    prompt.add_message((Role::User, "go")).unwrap()
}

fn toolbox() -> ToolBox {
    ToolBox::flat().add(Tools)
}

/// Returns the size of the final text, and the toolbox for the next conversation.
async fn chat(client: &Client, tools: ToolBox) -> (usize, ToolBox) {
    let chat = Chat::new(client.clone(), prompt(), tools).max_consecutive_tool_calls(250);
    let (parts, ()) = chat.run((), async |_| Ok(None)).await.unwrap();
    (
        parts
            .prompt
            .messages
            .last()
            .unwrap()
            .content
            .to_string()
            .len(),
        parts.toolbox,
    )
}

async fn streamed(client: &Client) -> usize {
    let (mut prompt, mut tools, mut size) = (prompt(), toolbox(), 0);
    tools.prepare(&mut prompt).await.unwrap();
    for _ in 0..250 {
        let mut events = std::pin::pin!(client.stream(&prompt).await.unwrap().with_message());
        let mut reply = None;
        while let Some(event) = events.next().await {
            match event.unwrap() {
                Event::ContentBlockDelta {
                    delta: Delta::Text { text },
                    ..
                } => size += text.len(),
                Event::Message { message } => reply = Some(message),
                _ => {}
            }
        }
        let (reply, mut results) = (reply.unwrap(), Vec::new());
        for call in reply.tool_uses().cloned().collect::<Vec<_>>() {
            results.push(tools.call(call).await);
        }
        if results.is_empty() {
            break;
        }
        prompt.push_message(reply).unwrap();
        prompt
            .push_message(results.into_iter().collect::<UserMessage>())
            .unwrap();
    }
    size
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let args: Vec<String> = std::env::args().collect();
    let client = Client::new("x".repeat(108))
        .unwrap()
        .base_url(&*args[2])
        .unwrap();
    let mut size = 0;
    match &*args[1] {
        "w3a" | "w3b" | "w5" => size = streamed(&client).await,
        "w4" => {
            let all = futures::future::join_all(
                (0..1000).map(|_| async { chat(&client, toolbox()).await.0 }),
            );
            size = all.await.into_iter().sum();
        }
        workload => {
            let mut tools = toolbox();
            for _ in 0..if workload == "w1" { 500 } else { 1 } {
                let (text, back) = chat(&client, tools).await;
                (size, tools) = (size + text, back);
            }
        }
    }
    println!("{} {size}", CALLS.load(Relaxed));
}
