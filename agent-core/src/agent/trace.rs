//! `tracing` spans with OpenTelemetry's `gen_ai` attributes.

use super::{RunErrorKind, ToolCall, config::Config};
use crate::{ToolResult, Usage, api::Message};
use serde_json::Value;
use tracing::{Span, field::Empty, info_span};

const PROVIDER: &str = "anthropic";

pub(super) fn run_span(config: &Config, typed: bool) -> Span {
    info_span!(
        "invoke_agent",
        gen_ai.operation.name = "invoke_agent",
        gen_ai.provider.name = PROVIDER,
        gen_ai.request.model = config.model,
        "gen_ai.output.type" = if typed { "json" } else { "text" },
        gen_ai.system_instructions = config.trace_content.then_some(config.system.as_str()),
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_write.input_tokens = Empty,
        "error.type" = Empty,
    )
}

/// `unsent` is the messages that this request adds.
pub(super) fn request_span(config: &Config, unsent: &[u8]) -> Span {
    let messages = || {
        format!(
            "[{}]",
            String::from_utf8_lossy(unsent).trim_start_matches(',')
        )
    };
    info_span!(
        "chat",
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = PROVIDER,
        gen_ai.request.model = config.model,
        gen_ai.request.max_tokens = config.max_tokens,
        gen_ai.request.stream = true,
        gen_ai.request.reasoning.level = config
            .effort
            .map(|effort| format!("{effort:?}").to_lowercase()),
        server.address = config.client.host(),
        gen_ai.input.messages = config.trace_content.then(messages),
        gen_ai.output.messages = Empty,
        gen_ai.response.id = Empty,
        gen_ai.response.model = Empty,
        gen_ai.response.time_to_first_chunk = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_write.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        anthropic.message.stop_reason = Empty,
        anthropic.message.stop_details.category = Empty,
        anthropic.request.id = Empty,
        http.response.status_code = Empty,
        http.request.resend_count = Empty,
        "error.type" = Empty,
    )
}

pub(super) fn call_span(parent: &Span, call: &ToolCall, description: &str, content: bool) -> Span {
    info_span!(
        parent: parent,
        "execute_tool",
        gen_ai.operation.name = "execute_tool",
        gen_ai.provider.name = PROVIDER,
        gen_ai.tool.name = call.name(),
        gen_ai.tool.description = description,
        "gen_ai.tool.type" = "function",
        gen_ai.tool.call.id = call.id(),
        gen_ai.tool.call.arguments = content.then_some(call.input()),
        gen_ai.tool.call.result = Empty,
        "error.type" = Empty,
    )
}

pub(super) fn record_usage(span: &Span, usage: Usage) {
    span.record("gen_ai.usage.input_tokens", usage.total_input_tokens());
    span.record("gen_ai.usage.output_tokens", usage.output_tokens);
    span.record(
        "gen_ai.usage.cache_read.input_tokens",
        usage.cache_read_tokens,
    );
    span.record(
        "gen_ai.usage.cache_write.input_tokens",
        usage.cache_write_tokens,
    );
}

pub(super) fn record_reply(
    span: &Span,
    message: &Message,
    request_id: Option<&str>,
    content: bool,
) {
    if span.is_disabled() {
        return;
    }
    record_usage(span, message.usage());
    span.record("gen_ai.response.id", message.fields.get::<&str>("id"));
    span.record("gen_ai.response.model", message.fields.get::<&str>("model"));
    span.record(
        "anthropic.message.stop_reason",
        message.stop_reason().to_string(),
    );
    let member = |name| message.fields.get::<Value>(name).unwrap_or_default();
    span.record(
        "gen_ai.usage.reasoning.output_tokens",
        member("usage")["output_tokens_details"]["thinking_tokens"].as_u64(),
    );
    span.record(
        "anthropic.message.stop_details.category",
        member("stop_details")["category"].as_str(),
    );
    span.record("anthropic.request.id", request_id);
    span.record("http.response.status_code", 200);
    if content {
        span.record(
            "gen_ai.output.messages",
            serde_json::to_string(&[message]).ok(),
        );
    }
}

pub(super) fn record_error(span: &Span, error: &RunErrorKind) {
    span.record("error.type", error.label());
    if let RunErrorKind::Api(error) = error
        && let Some(rejection) = error.rejection()
    {
        span.record("http.response.status_code", rejection.status);
        span.record("anthropic.request.id", rejection.request_id.as_deref());
    }
}

pub(super) fn record_result(span: &Span, result: &ToolResult, content: bool) {
    span.record("error.type", result.is_error().then_some("tool_error"));
    if content {
        span.record("gen_ai.tool.call.result", &*result.text());
    }
}
