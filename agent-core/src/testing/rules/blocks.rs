//! Each message and content block by itself.

use std::collections::HashSet;
use std::fmt::Display;

use serde_json::Value;

use super::{Verdict, is_among, is_identifier, needs_beta, one_of, only_fields, tools};
use crate::testing::Request;
use crate::testing::history::{self, Block, Turn, referenced_tools};
use crate::testing::json::{items, kind, text};

const INLINE_TOOLS: &str = "inline-tools-2026-09-15";
const TOOL_CHANGES: &str = "mid-conversation-tool-changes-2026-07-01";

pub(super) fn check(request: &Request, turns: &[Turn]) -> Verdict {
    let body = request.body();
    if let Some(system) = body.get("system") {
        require!(
            system.is_string() || system.is_array(),
            "system: Input should be a valid list"
        );
        for (index, block) in history::blocks(system).iter().enumerate() {
            check_input(&format_args!("system.{index}"), block, "text")?;
        }
    }
    for (index, message) in items(&body["messages"]).iter().enumerate() {
        only_fields(format_args!("messages.{index}"), message, "role content")?;
        let (role, content) = (text(&message["role"]), &message["content"]);
        require!(
            is_among(role, "user assistant system"),
            "messages.{index}.role: Unexpected role {role:?}"
        );
        require!(
            !text(content).is_empty() || !items(content).is_empty(),
            "messages.{index}: all messages must have non-empty content"
        );
    }

    let mut known: HashSet<&str> = request.tool_names().into_iter().collect();
    for turn in turns {
        for block in &turn.blocks {
            match (turn.role, block.kind()) {
                ("assistant", _) => check_output(request, block)?,
                ("system", "tool_addition" | "tool_removal") => {
                    check_tool_change(request, block, &mut known)?
                }
                ("system", _) => check_input(block, &block.value, "text")?,
                _ => check_input(
                    block,
                    &block.value,
                    "text image document search_result tool_result container_upload",
                )?,
            }
            for name in referenced_tools(&block.value) {
                check_reference(block, name, &known)?;
            }
        }
    }
    Ok(())
}

fn check_reference(block: &Block, name: &str, known: &HashSet<&str>) -> Verdict {
    require!(
        known.contains(name),
        "{block}: Tool reference '{name}' not found in available tools"
    );
    Ok(())
}

fn check_text(path: &dyn Display, block: &Value) -> Verdict {
    let text = text(&block["text"]);
    require!(
        !text.is_empty(),
        "{path}: text content blocks must be non-empty"
    );
    require!(
        !text.trim().is_empty(),
        "{path}: text content blocks must contain non-whitespace text"
    );
    Ok(())
}

/// A block that the client wrote, which may be of the types in `allowed`.
fn check_input(path: &dyn Display, block: &Value, allowed: &str) -> Verdict {
    let kind = kind(block);
    require!(
        is_among(kind, allowed),
        "{path}: Input tag '{kind}' does not match any of the expected tags: {allowed}"
    );
    let fields = match kind {
        "text" => "type text citations cache_control",
        "image" => "type source cache_control",
        "document" => "type source title context citations cache_control",
        "search_result" => "type source title content citations cache_control",
        "tool_result" => "type tool_use_id content is_error status toolset_name cache_control",
        "tool_reference" => "type tool_name cache_control",
        _ => "type file_id cache_control",
    };
    only_fields(path, block, fields)?;
    match kind {
        "text" => {
            require!(
                items(&block["citations"]).is_empty(),
                "{path}.citations: only allowed in assistant messages"
            );
            check_text(path, block)
        }
        "tool_result" => check_result(path, block),
        _ => Ok(()),
    }
}

fn check_result(path: &dyn Display, result: &Value) -> Verdict {
    let content = &result["content"];
    require!(
        result
            .get("content")
            .is_none_or(|content| content.is_string() || content.is_array()),
        "{path}.content: Input should be a string or a list of content blocks"
    );
    let inner = items(content);
    if result["is_error"] == true {
        require!(
            !text(content).is_empty() || !inner.is_empty(),
            "{path}: content cannot be empty if `is_error` is true"
        );
        require!(
            inner.iter().all(|block| kind(block) == "text"),
            "{path}: all content must be type `text` if `is_error` is true"
        );
    }
    for (index, block) in inner.iter().enumerate() {
        let path = format_args!("{path}.content.{index}");
        check_input(
            &path,
            block,
            "text image document search_result tool_reference",
        )?;
        require!(
            block["cache_control"].is_null(),
            "{path}: cache_control belongs on the `tool_result`, not inside it"
        );
    }
    let found = inner
        .iter()
        .filter(|block| kind(block) == "search_result")
        .count();
    require!(
        found == 0 || found == inner.len(),
        "{path}: if one block is a `search_result`, all must be"
    );
    one_of(
        format_args!("{path}.status"),
        &result["status"],
        "running completed failed",
    )?;
    require!(
        result["status"].is_null() || result.get("is_error").is_none(),
        "{path}: `status` cannot be used with `is_error`"
    );
    Ok(())
}

/// A block that the model wrote. Unknown types and fields pass, since the API may add them.
fn check_output(request: &Request, block: &Block) -> Verdict {
    match block.kind() {
        "text" => check_text(block, &block.value),
        "tool_use" | "server_tool_use" => {
            require!(
                is_identifier(block.field("id"), "_-", usize::MAX),
                "{block}.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
            );
            require!(
                !block.field("name").is_empty(),
                "{block}.name: Field required"
            );
            require!(
                block.value["input"].is_object(),
                "{block}.input: Input should be a valid dictionary"
            );
            Ok(())
        }
        "compaction" => needs_beta(
            request,
            block,
            &["compact-2026-01-12", "compact-2026-09-04"],
        ),
        "mcp_tool_use" | "mcp_tool_result" | "mcp_tool_listing" => {
            needs_beta(request, block, &["mcp-client-"])
        }
        "fallback" => needs_beta(request, block, &["server-side-fallback-2026-07-01"]),
        kind @ ("" | "image" | "document" | "tool_result" | "tool_addition" | "tool_removal") => {
            Err(format!(
                "{block}: '{kind}' blocks are not permitted in assistant messages"
            ))
        }
        _ => Ok(()),
    }
}

fn check_tool_change<'a>(
    request: &Request,
    block: &'a Block,
    known: &mut HashSet<&'a str>,
) -> Verdict {
    only_fields(block, &block.value, "type tool cache_control")?;
    let (tool, path) = (&block.value["tool"], format!("{block}.tool"));
    match (block.kind(), kind(tool)) {
        (_, "tool_reference") => {
            needs_beta(request, block, &[TOOL_CHANGES, INLINE_TOOLS])?;
            only_fields(&path, tool, "type name")?;
            check_reference(block, text(&tool["name"]), known)
        }
        ("tool_addition", "tool_definition") => {
            needs_beta(request, block, &[INLINE_TOOLS])?;
            only_fields(&path, tool, "type definition")?;
            known.insert(text(&tool["definition"]["name"]));
            tools::check_definition(&format!("{path}.definition"), &tool["definition"])
        }
        (_, other) => Err(format!("{path}.type: {other:?} is not permitted here")),
    }
}
