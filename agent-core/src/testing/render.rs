//! Turns a [`Reply`] into a message, and the message into JSON or server-sent events.

use std::iter;
use std::time::Duration;

use serde_json::{Value, json};

use super::history::{Turn, is_thinking};
use super::json::{items, kind, members, text};
use super::playback::Action;
use super::reply::{Fault, Part, Reply};
use super::signature::Chain;
use super::tokens;

/// Fields that a stream gives at its end, in the `delta` of `message_delta` and beside it.
const IN_DELTA: [&str; 4] = ["stop_reason", "stop_sequence", "stop_details", "container"];
const BESIDE_DELTA: [&str; 2] = ["context_management", "input_transformations"];

const PING: &str = "event: ping\ndata: {\"type\": \"ping\"}\n\n";
const GARBLED: &str =
    "event: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"ind\n\n";

/// A reply to one request, with its ids, signatures and usage filled in.
pub(super) struct Message {
    /// The message as a request without streaming gets it.
    pub whole: Value,
    blocks: Vec<Pacing>,
    closing_wait: Duration,
    fault: Option<(usize, Fault)>,
}

/// What a stream needs to know of a block besides its JSON.
#[derive(Default)]
struct Pacing {
    wait: Duration,
    raw_input: Option<String>,
}

impl Message {
    /// `serial` is unique to the request, and makes the ids so.
    pub fn new(reply: Reply, body: &Value, turns: &[Turn], serial: &str) -> Self {
        let (mut content, mut blocks) = (Vec::new(), Vec::new());
        let mut wait = Duration::ZERO;
        for part in reply.parts {
            let (block, raw_input) = match part {
                Part::Wait(pause) => {
                    wait = wait.saturating_add(pause);
                    continue;
                }
                Part::Block(block) => (block, None),
                Part::RawCall { name, input } => {
                    let parsed = serde_json::from_str(&input).unwrap_or_else(|_| json!({}));
                    let call = json!({"type": "tool_use", "name": name, "input": parsed, "caller": {"type": "direct"}});
                    (call, Some(input))
                }
            };
            content.push(block);
            blocks.push(Pacing {
                wait: std::mem::take(&mut wait),
                raw_input,
            });
        }

        let first = content.iter().position(|block| kind(block) != "compaction");
        if let Some(first) = first.filter(|&at| !reply.omits_thinking && !is_thinking(&content[at]))
        {
            content.insert(first, json!({"type": "thinking", "thinking": ""}));
            blocks.insert(first, Pacing::default());
        }
        let mut chain = Chain::after(body, turns);
        for (index, block) in content.iter_mut().enumerate() {
            if let Some(prefix) = id_prefix(block).filter(|_| block["id"].is_null()) {
                block["id"] = format!("{prefix}_{serial}_{index}").into();
            }
            chain.sign(block);
        }

        let has_calls = content.iter().any(|block| kind(block) == "tool_use");
        let usual_stop = if has_calls { "tool_use" } else { "end_turn" };
        let mut whole = json!({
            "id": format!("msg_{serial}"),
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "stop_reason": reply.stop_reason.as_deref().unwrap_or(usual_stop),
            "stop_sequence": null,
            "stop_details": null,
            "usage": {
                "input_tokens": tokens::of_input(body, turns),
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
                "output_tokens": content.iter().map(tokens::of_value).sum::<usize>(),
            },
        });
        whole["content"] = content.into();
        for (name, value) in members(&reply.usage) {
            whole["usage"][name] = value.clone();
        }
        for (name, value) in reply.fields {
            whole[name] = value;
        }
        Self {
            whole,
            blocks,
            closing_wait: wait,
            fault: reply.fault,
        }
    }

    /// The type of the error that the reply ends in, if any.
    pub fn error_type(&self) -> Option<&str> {
        match &self.fault {
            Some((_, Fault::Error(error_type))) => Some(error_type),
            _ => None,
        }
    }

    pub fn as_json(&self) -> Vec<Action> {
        let waits = self.blocks.iter().map(|block| block.wait);
        let total = waits.fold(self.closing_wait, Duration::saturating_add);
        let mut bytes = self.whole.to_string().into_bytes();
        if self.fault.is_some() {
            bytes.truncate(bytes.len() / 2);
        }
        let ending = match self.fault {
            Some((_, Fault::Cut)) => Some(Action::Cut),
            Some((_, Fault::Stall)) => Some(Action::Stall),
            _ => None,
        };
        wait(total)
            .into_iter()
            .chain([Action::Send(bytes.into())])
            .chain(ending)
            .collect()
    }

    pub fn as_stream(&self) -> Vec<Action> {
        let mut actions = self.events();
        let Some((after, fault)) = &self.fault else {
            return actions;
        };
        let mut sends = (0..actions.len()).filter(|&at| matches!(actions[at], Action::Send(_)));
        let at = sends.nth(*after).unwrap_or(actions.len() - 1);
        let rest = actions.split_off(at);
        match fault {
            Fault::Cut => actions.push(Action::Cut),
            Fault::Stall => actions.push(Action::Stall),
            Fault::Error(error_type) => actions.push(send(
                &json!({"type": "error", "error": {"type": error_type, "message": "Scripted error"}}),
            )),
            Fault::Garble => actions.extend(iter::once(Action::Send(GARBLED.into())).chain(rest)),
        }
        actions
    }

    fn events(&self) -> Vec<Action> {
        let mut opening = json!({"content": [], "stop_reason": null, "stop_sequence": null});
        let mut closing =
            json!({"type": "message_delta", "delta": {}, "usage": self.whole["usage"]});
        for (name, value) in members(&self.whole).filter(|(name, _)| *name != "content") {
            match name.as_str() {
                name if IN_DELTA.contains(&name) => closing["delta"][name] = value.clone(),
                name if BESIDE_DELTA.contains(&name) => closing[name] = value.clone(),
                name => opening[name] = value.clone(),
            }
        }
        if let Some(count) = opening.pointer_mut("/usage/output_tokens") {
            *count = count.as_u64().unwrap_or_default().min(1).into();
        }

        let start = event(&json!({"type": "message_start", "message": opening}));
        let mut actions = vec![Action::Send((start + PING).into())];
        for (index, (block, pacing)) in items(&self.whole["content"])
            .iter()
            .zip(&self.blocks)
            .enumerate()
        {
            let raw_input = pacing.raw_input.as_deref();
            let (start, deltas) = split_block(block, raw_input);
            actions.push(send(
                &json!({"type": "content_block_start", "index": index, "content_block": start}),
            ));
            actions.extend(wait(pacing.wait));
            for delta in deltas {
                actions.push(send(
                    &json!({"type": "content_block_delta", "index": index, "delta": delta}),
                ));
            }
            let cut_short = index + 1 == self.blocks.len()
                && self.whole["stop_reason"] != "tool_use"
                && raw_input.is_some_and(|input| serde_json::from_str::<Value>(input).is_err());
            if !cut_short {
                actions.push(send(&json!({"type": "content_block_stop", "index": index})));
            }
        }
        actions.extend(wait(self.closing_wait));
        actions.extend([send(&closing), send(&json!({"type": "message_stop"}))]);
        actions
    }
}

/// How the ids of this kind of block start, if it is a call.
fn id_prefix(block: &Value) -> Option<&'static str> {
    match kind(block) {
        "tool_use" => Some("toolu"),
        "server_tool_use" => Some("srvtoolu"),
        "mcp_tool_use" => Some("mcptoolu"),
        _ => None,
    }
}

/// A block as its start event has it, and the deltas that complete it.
fn split_block(block: &Value, raw_input: Option<&str>) -> (Value, Vec<Value>) {
    let mut start = block.clone();
    let mut take = |field: &str, blank: Value| {
        start
            .get_mut(field)
            .map(|value| std::mem::replace(value, blank))
            .unwrap_or_default()
    };
    let mut deltas = Vec::new();
    match kind(block) {
        "text" => {
            if block["citations"].is_array() {
                let cite = |citation| json!({"type": "citations_delta", "citation": citation});
                deltas.extend(items(&take("citations", json!([]))).iter().map(cite));
            }
            deltas.extend(pieces("text_delta", "text", text(&take("text", json!("")))));
        }
        "thinking" => {
            deltas.extend(pieces(
                "thinking_delta",
                "thinking",
                text(&take("thinking", json!(""))),
            ));
            deltas.push(
                json!({"type": "signature_delta", "signature": take("signature", json!(""))}),
            );
        }
        "compaction" => {
            let mut delta = json!({"type": "compaction_delta"});
            for field in ["content", "encrypted_content"] {
                if block.get(field).is_some() {
                    delta[field] = take(field, Value::Null);
                }
            }
            deltas.push(delta);
        }
        _ if id_prefix(block).is_some() => {
            let encoded = take("input", json!({})).to_string();
            let input = raw_input.unwrap_or(&encoded);
            deltas.push(json!({"type": "input_json_delta", "partial_json": ""}));
            if input != "{}" && block.get("input").is_some() {
                deltas.extend(pieces("input_json_delta", "partial_json", input));
            }
        }
        _ => {}
    }
    (start, deltas)
}

/// Up to three deltas that add up to `whole`.
fn pieces(delta_type: &str, field: &str, whole: &str) -> Vec<Value> {
    let cuts = [0, 1, 2, 3].map(|third| whole.floor_char_boundary(whole.len() * third / 3));
    cuts.windows(2)
        .map(|cut| &whole[cut[0]..cut[1]])
        .filter(|piece| !piece.is_empty())
        .map(|piece| json!({"type": delta_type, field: piece}))
        .collect()
}

fn event(data: &Value) -> String {
    // The API pads its data lines too.
    format!("event: {}\ndata: {data}  \n\n", kind(data))
}

fn send(data: &Value) -> Action {
    Action::Send(event(data).into())
}

fn wait(pause: Duration) -> Option<Action> {
    (!pause.is_zero()).then_some(Action::Wait(pause))
}
