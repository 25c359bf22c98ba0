//! A model that answers at random, and breaks in every way that the real one can.

use crate::{
    ledger::{Call, Ledger, Record, call_id},
    tools,
};
use agent_core::testing::{Reply, Request, ScriptedModel, Step};
use fastrand::Rng;
use serde_json::{Value, json};
use std::{
    cell::Cell,
    sync::{Arc, Mutex},
    time::Duration,
};

/// The `max_tokens` by which a caller asks for a plain answer without faults.
pub const CALM: u32 = 1234;

const ABNORMAL_STOPS: [&str; 5] = [
    "max_tokens",
    "model_context_window_exceeded",
    "refusal",
    "schema_enforcement_failed",
    "never_seen",
];

/// Serves one scenario after another. A request names its scenario as its model.
pub struct Server {
    model: ScriptedModel,
    scenario: Arc<Mutex<Ledger>>,
    rejections_seen: Cell<usize>,
}

impl Server {
    pub async fn start() -> Self {
        let scenario = Arc::new(Mutex::new(Ledger::new(0)));
        let current = Arc::clone(&scenario);
        let model = ScriptedModel::answering(move |request| {
            let ledger = current.lock().unwrap().clone();
            match request.body()["model"] == *ledger.seed.to_string() {
                true => answer(&ledger, request),
                false => Step::error(404, "Its scenario is over"),
            }
        });
        Self {
            model: model.await.unwrap().accept_forced_choice(),
            scenario,
            rejections_seen: Cell::new(0),
        }
    }

    pub fn url(&self) -> &str {
        self.model.url()
    }

    pub fn begin(&self, ledger: &Ledger) {
        *self.scenario.lock().unwrap() = ledger.clone();
    }

    /// Those since the last look. Only trying it shows whether a model takes a forced choice.
    pub fn broken_rules(&self) -> impl Iterator<Item = String> {
        let all = self.model.rejections();
        let seen = self.rejections_seen.replace(all.len());
        all.into_iter()
            .skip(seen)
            .filter(|rule| !rule.ends_with("not supported for this model."))
    }
}

fn answer(ledger: &Ledger, request: &Request) -> Step {
    let record = &mut *ledger.lock();
    record.requests += 1;
    let random = &mut ledger.random("model", record.requests);
    let open = open_server_call(request.body());
    let opening = open.map_or_else(Reply::new, |id| {
        Reply::new().and_block(
            json!({"type": "code_execution_tool_result", "tool_use_id": id, "content": {}}),
        )
    });
    if request.body()["max_tokens"] == CALM {
        return opening.and_text("Calm.").into();
    }
    if random.u8(..8) == 0 {
        let status = random.choice([429, 529, 429, 529, 500, 403]).unwrap();
        record.count(&format!("http_{status}"));
        return Step::error(status, "Simulated").header("retry-after-ms", "1");
    }
    let first_call = record.calls.len();
    let (reply, runs_calls) = match random.u8(..20) {
        0 => (Reply::new(), false),
        1 if open.is_none() => {
            let summary = json!({"type": "compaction", "content": "So far."});
            (opening.and_block(summary).stop_reason("compaction"), false)
        }
        1 | 2 => {
            let reply = with_remark(opening, random);
            let reply = if random.bool() {
                reply.and_block(server_call(record))
            } else {
                reply
            };
            (reply.stop_reason("pause_turn"), false)
        }
        3..=5 => (
            with_answer(with_remark(opening, random), request, random),
            false,
        ),
        6 => {
            let reason = random
                .choice(["end_turn", "stop_sequence", "pause_turn"])
                .unwrap();
            (
                with_calls(opening, record, random, None).stop_reason(reason),
                false,
            )
        }
        7..=9 => {
            let reply = with_calls(opening, record, random, None);
            let reply = if random.bool() {
                reply.and_raw_call("post", r#"{"numb"#)
            } else {
                reply
            };
            (
                reply.stop_reason(random.choice(ABNORMAL_STOPS).unwrap()),
                false,
            )
        }
        10 => {
            let server = server_call(record);
            let caller = json!({"type": "code_execution_20260521", "tool_id": server["id"]});
            let caller = random.bool().then_some(caller);
            (
                with_calls(opening.and_block(server), record, random, caller),
                true,
            )
        }
        _ => (with_calls(opening, record, random, None), true),
    };
    let (reply, is_whole) = with_fault(reply, record, random);
    for call in &mut record.calls[first_call..] {
        call.may_run = runs_calls && is_whole;
    }
    Step::from(reply).header("retry-after-ms", "1")
}

fn open_server_call(body: &Value) -> Option<&str> {
    let messages = body["messages"].as_array()?.iter();
    let blocks = messages
        .flat_map(|message| message["content"].as_array())
        .flatten();
    blocks.fold(None, |open, block| match block["type"].as_str()? {
        "server_tool_use" => block["id"].as_str(),
        "code_execution_tool_result" => None,
        _ => open,
    })
}

fn server_call(record: &Record) -> Value {
    let id = format!("server_{}", record.requests);
    json!({"type": "server_tool_use", "id": id, "name": "code_execution", "input": {}})
}

fn with_remark(reply: Reply, random: &mut Rng) -> Reply {
    match random.u8(..12) {
        0 => reply.and_text("Grüße 🌍"),
        1 => reply.and_text(" "),
        2 => reply.and_thinking("Hm."),
        3 => reply.and_block(json!({"type": "hologram", "x": 1})),
        4 => reply.and_wait(Duration::from_millis(1)),
        _ => reply,
    }
}

/// A final answer in the form that the request asks for, which may not fit its type.
fn with_answer(reply: Reply, request: &Request, random: &mut Rng) -> Reply {
    let number = random.choice([1, -1, -1]).unwrap();
    match request.tool_names().contains(&"return_result") && random.bool() {
        true => reply.and_call("return_result", json!({"value": {"a": number}})),
        false => reply.and_text(json!({"value": number}).to_string()),
    }
}

fn with_calls(
    mut reply: Reply,
    record: &mut Record,
    random: &mut Rng,
    caller: Option<Value>,
) -> Reply {
    for _ in 0..random.u8(1..4) {
        let number = record.calls.len();
        record.calls.push(Call {
            from_code: caller.is_some(),
            ..Call::default()
        });
        let name = random.choice(tools::NAMES).unwrap();
        let mut call = json!({"type": "tool_use", "id": call_id(number), "name": name, "input": {"number": number}});
        match random.u8(..20) {
            0 => call["name"] = "unknown".into(),
            1 => call["input"] = json!({}),
            _ => {}
        }
        if let Some(caller) = &caller {
            call["caller"] = caller.clone();
        }
        reply = with_remark(reply.and_block(call), random);
    }
    reply
}

fn with_fault(reply: Reply, record: &mut Record, random: &mut Rng) -> (Reply, bool) {
    let events = random.usize(..30);
    let (fault, reply) = match random.u8(..24) {
        0 => ("cut", reply.cut_after(events)),
        1 => ("stalled", reply.stall_after(events)),
        // What comes before `message_start` is skipped.
        2 => ("garbled", reply.garble_after(events + 1)),
        3 => ("broken_off", reply.error_after(events, "overloaded_error")),
        _ => return (reply, true),
    };
    record.count(fault);
    (reply, false)
}
