//! The version header and the top-level fields.

use serde_json::Value;

use super::{Verdict, forces_choice, is_among, needs_beta, one_of, only_fields};
use crate::testing::Request;
use crate::testing::history::Turn;
use crate::testing::json::{items, kind, members};

const COMMON: &str = "model messages system tools tool_choice thinking output_config cache_control \
                      speed context_management mcp_servers";
const CREATE_ONLY: &str = "max_tokens container stop_sequences stream metadata service_tier \
                           inference_geo diagnostics compaction thread resumption fallbacks";
const SAMPLING: &str = "temperature top_p top_k";

const BETA_FIELDS: [(&str, &[&str]); 8] = [
    (
        "/context_management",
        &["context-management-2025-06-27", "compact-2026-01-12"],
    ),
    ("/compaction", &["compact-2026-09-04"]),
    ("/thread", &["message-threads-2026-08-12"]),
    ("/resumption", &["resumption-2026-10-08"]),
    ("/fallbacks", &["server-side-fallback-2026-07-01"]),
    ("/mcp_servers", &["mcp-client-"]),
    ("/output_config/task_budget", &["task-budgets-"]),
    (
        "/thinking/block_binding",
        &["thinking-binding-controls-2026-08-01"],
    ),
];

const MAX_MESSAGES: usize = 100_000;
const MAX_OUTPUT_TOKENS: u64 = 128_000;

pub(super) fn check(request: &Request, turns: &[Turn]) -> Verdict {
    let body = request.body();
    let version = request.header("anthropic-version").unwrap_or_default();
    require!(
        is_among(version, "2026-10-21 2023-06-01"),
        "anthropic-version: a valid version is required, got {version:?}"
    );
    let creates = !request.counts_tokens();
    require!(body.is_object(), "The request body must be a JSON object");
    for (name, _) in members(body) {
        let for_create =
            is_among(name, CREATE_ONLY) || (version == "2023-06-01" && is_among(name, SAMPLING));
        require!(
            is_among(name, COMMON) || (creates && for_create),
            "{name}: Extra inputs are not permitted"
        );
    }
    for (pointer, betas) in BETA_FIELDS {
        if body.pointer(pointer).is_some() {
            needs_beta(request, pointer[1..].replace('/', "."), betas)?;
        }
    }

    require!(
        body["model"].as_str().is_some_and(|id| !id.is_empty()),
        "model: Field required"
    );
    if creates {
        let max_tokens = body["max_tokens"]
            .as_u64()
            .ok_or("max_tokens: Field required")?;
        require!(
            max_tokens <= MAX_OUTPUT_TOKENS,
            "max_tokens: {max_tokens} > {MAX_OUTPUT_TOKENS}, which is the maximum allowed"
        );
    }
    require!(
        (1..=MAX_MESSAGES).contains(&items(&body["messages"]).len()),
        "messages: from 1 to {MAX_MESSAGES} messages are required"
    );
    for name in ["tools", "stop_sequences"] {
        require!(
            body.get(name).is_none_or(Value::is_array),
            "{name}: Input should be a valid list"
        );
    }
    require!(
        body.get("stream").is_none_or(Value::is_boolean),
        "stream: Input should be a valid boolean"
    );
    one_of("service_tier", &body["service_tier"], "auto standard_only")?;
    one_of("speed", &body["speed"], "standard fast")?;
    if let Some(metadata) = body.get("metadata") {
        only_fields("metadata", metadata, "user_id")?;
    }
    check_thinking(body)?;
    check_output(body, turns)?;
    check_compaction(request)
}

fn check_thinking(body: &Value) -> Verdict {
    let Some(thinking) = body.get("thinking") else {
        return Ok(());
    };
    let allowed = match kind(thinking) {
        "adaptive" => "type display block_binding",
        "enabled" => "type display budget_tokens",
        "disabled" | "between_tools" => "type",
        other => return Err(format!("thinking.type: {other:?} is not a known type")),
    };
    only_fields("thinking", thinking, allowed)?;
    one_of(
        "thinking.display",
        &thinking["display"],
        "summarized omitted updates titles",
    )?;
    let budgets = 1024..body["max_tokens"].as_u64().unwrap_or(u64::MAX);
    require!(
        kind(thinking) != "enabled"
            || thinking["budget_tokens"]
                .as_u64()
                .is_some_and(|n| budgets.contains(&n)),
        "thinking.budget_tokens: must be at least 1024 and less than `max_tokens`"
    );
    Ok(())
}

fn check_output(body: &Value, turns: &[Turn]) -> Verdict {
    let Some(config) = body.get("output_config") else {
        return Ok(());
    };
    only_fields("output_config", config, "effort format task_budget")?;
    one_of(
        "output_config.effort",
        &config["effort"],
        "low medium high xhigh max",
    )?;
    let format = &config["format"];
    if format.is_null() {
        return Ok(());
    }
    only_fields("output_config.format", format, "type schema")?;
    require!(
        kind(format) == "json_schema",
        "output_config.format.type: Input should be 'json_schema'"
    );
    require!(
        !super::media::of_kind(turns, "document")
            .any(|(_, document)| document["citations"]["enabled"] == true),
        "output_config.format: cannot be used with document citations"
    );
    Ok(())
}

fn check_compaction(request: &Request) -> Verdict {
    let body = request.body();
    for (index, edit) in items(&body["context_management"]["edits"])
        .iter()
        .enumerate()
    {
        let path = format!("context_management.edits.{index}");
        let (beta, allowed) = match kind(edit) {
            "compact_20260112" => (
                "compact-2026-01-12",
                "type trigger pause_after_compaction instructions",
            ),
            "clear_thinking_20251015" => ("context-management-2025-06-27", "type keep"),
            "clear_tool_uses_20250919" => (
                "context-management-2025-06-27",
                "type trigger keep clear_at_least exclude_tools clear_tool_inputs",
            ),
            other => return Err(format!("{path}.type: {other:?} is not a known edit")),
        };
        needs_beta(request, &path, &[beta])?;
        only_fields(&path, edit, allowed)?;
        require!(
            kind(edit) != "compact_20260112"
                || edit["trigger"]["value"]
                    .as_u64()
                    .is_none_or(|n| n >= 50_000),
            "{path}.trigger.value: must be at least 50000"
        );
    }
    let others = [
        &body["context_management"],
        &body["stop_sequences"],
        &body["output_config"]["format"],
    ];
    require!(
        body["compaction"].is_null()
            || (others.iter().all(|field| field.is_null()) && !forces_choice(body)),
        "compaction: cannot be used with `context_management`, `stop_sequences`, an output format or a forced tool choice"
    );
    Ok(())
}
