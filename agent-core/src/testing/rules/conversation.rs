//! The order of turns, and the pairing of calls with results.

use std::collections::{HashMap, HashSet};

use super::{Leeway, Verdict};
use crate::testing::Request;
use crate::testing::history::{Block, Turn, is_thinking};
use crate::testing::json::{items, kind};

pub(super) fn check(request: &Request, turns: &[Turn], leeway: Leeway) -> Verdict {
    check_ids(turns)?;
    let waits = items(&request.body()["tools"])
        .iter()
        .any(|tool| kind(tool) == "wait_20261101");
    let mut running = HashSet::new();
    for (index, turn) in turns.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| &turns[before]);
        let after = turns.get(index + 1);
        match turn.role {
            "assistant" => check_answered(turn, after)?,
            "user" => check_results(turn, before, waits, &mut running)?,
            _ => {
                // Roles alternate, so a turn that follows is the assistant's or the user's.
                require!(
                    before.is_some_and(|turn| turn.role == "user")
                        && after.is_none_or(|turn| turn.role == "assistant"),
                    "{turn}: a system message must follow a user message, and be last or followed by an assistant message"
                );
            }
        }
    }
    for (index, message) in items(&request.body()["messages"]).iter().enumerate() {
        require!(
            !items(&message["content"]).last().is_some_and(is_thinking),
            "messages.{index}: The final block in an assistant message cannot be `thinking`."
        );
    }
    // Only the summary that a `compaction` request returns is signed.
    for block in turns.iter().flat_map(|turn| &turn.blocks).skip(1) {
        require!(
            block.kind() != "compaction" || block.value["signature"].is_null(),
            "{block}: a signed `compaction` block must be first in the conversation"
        );
    }
    check_ending(request, turns, leeway)
}

fn check_ids(turns: &[Turn]) -> Verdict {
    let mut ids = HashSet::new();
    let blocks = turns.iter().flat_map(|turn| &turn.blocks);
    for call in blocks.filter(|block| block.kind().ends_with("tool_use")) {
        require!(
            ids.insert(call.field("id")),
            "{call}: `tool_use` ids must be unique"
        );
    }
    Ok(())
}

fn check_answered(turn: &Turn, after: Option<&Turn>) -> Verdict {
    let next = after.map_or(&[][..], |turn| &turn.blocks);
    let results: HashMap<_, _> = next
        .iter()
        .take_while(|block| block.kind() == "tool_result")
        .map(|result| (result.field("tool_use_id"), result))
        .collect();
    let ids = turn.of_kind("tool_use").map(|call| call.field("id"));
    let unanswered: Vec<_> = ids.filter(|id| !results.contains_key(id)).collect();
    require!(
        unanswered.is_empty(),
        "{turn}: `tool_use` ids were found without `tool_result` blocks immediately after: {}. \
         Each `tool_use` block must have a corresponding `tool_result` block in the next message.",
        unanswered.join(", ")
    );

    let from_code: Vec<_> = turn
        .of_kind("tool_use")
        .filter(|call| kind(&call.value["caller"]).starts_with("code_execution"))
        .collect();
    for result in from_code
        .iter()
        .filter_map(|call| results.get(call.field("id")))
    {
        require!(
            items(&result.value["content"])
                .iter()
                .all(|block| kind(block) == "text"),
            "{result}: the result of a call from code execution must be text only"
        );
    }
    let closed: HashSet<_> = turn
        .blocks
        .iter()
        .map(|block| block.field("tool_use_id"))
        .collect();
    let open = turn
        .of_kind("server_tool_use")
        .filter(|call| !closed.contains(call.field("id")));
    if let Some(call) = open.chain(from_code).next() {
        require!(
            next.iter().all(|block| block.kind() == "tool_result"),
            "{turn}: `{}` tool use with id `{}` was found without a corresponding result block",
            call.field("name"),
            call.field("id")
        );
    }
    Ok(())
}

/// `running` holds the calls of async tools that still await their last result.
fn check_results<'a>(
    turn: &'a Turn,
    before: Option<&Turn>,
    waits: bool,
    running: &mut HashSet<&'a str>,
) -> Verdict {
    let calls = before.into_iter().flat_map(|turn| turn.of_kind("tool_use"));
    let calls: HashSet<_> = calls.map(|call| call.field("id")).collect();
    let mut answered = HashSet::new();
    for result in turn.of_kind("tool_result") {
        let id = result.field("tool_use_id");
        require!(
            running.remove(id) || calls.contains(id),
            "{result}: unexpected `tool_use_id` found in `tool_result` blocks: {id}. \
             Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
        );
        require!(
            answered.insert(id),
            "{result}: each tool_use must have a single result. Found multiple for {id}"
        );
        if result.field("status") == "running" {
            require!(waits, "{result}: status `running` needs the `wait` tool");
            running.insert(id);
        }
    }
    Ok(())
}

fn check_ending(request: &Request, turns: &[Turn], leeway: Leeway) -> Verdict {
    let Some(last) = turns.last().filter(|turn| turn.role == "assistant") else {
        return Ok(());
    };
    let paused = leeway.resumes_pause || last.blocks.last().is_some_and(is_server_work);
    let summarizes = !request.body()["compaction"].is_null();
    require!(
        !(paused && summarizes),
        "compaction: cannot be used while a turn is paused"
    );
    // Neither counting nor summarizing continues the last message.
    require!(
        paused || summarizes || request.counts_tokens(),
        "This model does not support assistant message prefill. The conversation must end with a user message."
    );
    Ok(())
}

/// Only a paused reply ends in such a block, whichever scripted model sent it.
fn is_server_work(block: &Block) -> bool {
    let kind = block.kind();
    kind == "compaction" || kind.ends_with("_tool_use") || kind.ends_with("_tool_result")
}
