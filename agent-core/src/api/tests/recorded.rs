//! Replies recorded from Anthropic's API and from llama.cpp, read from `$FIXTURES_DIR`.

use super::read_both_ways;
use crate::api::{ApiError, Block, Message, Rejection, StopReason};
use serde_json::{Value, json};
use std::{fs, path::PathBuf};

pub(super) fn files(extension: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let root = PathBuf::from(std::env::var_os("FIXTURES_DIR").expect("FIXTURES_DIR is set"));
    let folders =
        ["messages", "services/llama-server"].map(|name| fs::read_dir(root.join(name)).unwrap());
    let mut paths: Vec<_> = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths
        .into_iter()
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let present = members.into_iter().filter(|member| !member.1.is_null());
            present
                .map(|(key, value)| (key, without_nulls(value)))
                .collect()
        }
        other => other,
    }
}

fn calls(message: &Message) -> Vec<(&str, Value)> {
    let calls = message.content.iter().filter_map(|block| match block {
        Block::ToolUse { name, input, .. } => Some((name.as_str(), json!(input))),
        _ => None,
    });
    calls.collect()
}

#[test]
#[ignore = "needs the recorded replies in FIXTURES_DIR"]
fn every_recorded_stream_is_read_as_expected() {
    let streams = files("sse");
    assert!(streams.len() >= 19, "{} streams", streams.len());
    for (path, stream) in streams {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let result = read_both_ways(&stream);
        match name {
            "invalid_tool_json" => assert!(matches!(result, Err(ApiError::Malformed(_)))),
            "error_mid_stream" => assert_eq!(
                result.unwrap_err().rejection().unwrap().kind,
                "overloaded_error"
            ),
            "max_tokens_mid_tool_stream" => {
                assert_eq!(result.unwrap().stop_reason(), StopReason::MaxTokens)
            }
            // llama.cpp gave the same request a plain reply too.
            _ if name.ends_with("_stream") => {
                let plain =
                    fs::read(path.with_file_name(name.replace("_stream", ".json"))).unwrap();
                let (streamed, plain): (_, Message) =
                    (result.unwrap(), serde_json::from_slice(&plain).unwrap());
                assert_eq!(calls(&streamed), calls(&plain), "{name}");
                assert_eq!(streamed.text(), plain.text(), "{name}");
                assert_eq!(streamed.stop_reason(), plain.stop_reason(), "{name}");
            }
            _ => {
                let message = result.unwrap_or_else(|error| panic!("{name}: {error}"));
                let expected = fs::read(path.with_extension("expected.json")).unwrap();
                let mut expected: Value = serde_json::from_slice(&expected).unwrap();
                let actual = json!(message);
                // We keep unfinished input as a string, where the SDK keeps the part that parses.
                for (index, block) in actual["content"].as_array().unwrap().iter().enumerate() {
                    if block["input"].is_string() {
                        assert!(!message.stop_reason().is_complete(), "{name}");
                        expected["content"][index]["input"] = block["input"].clone();
                    }
                }
                assert_eq!(without_nulls(actual), without_nulls(expected), "{name}");
            }
        }
    }
}

#[test]
#[ignore = "needs the recorded replies in FIXTURES_DIR"]
fn every_recorded_body_is_kept_whole() {
    let (mut messages, mut errors) = (0, 0);
    for (path, body) in files("json") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let recorded: Value = serde_json::from_slice(&body).unwrap();
        if name.starts_with("error_") {
            let status = name.split('_').find_map(|part| part.parse().ok()).unwrap();
            let rejection = Rejection::new(status, &Default::default(), &body, "");
            assert_eq!(rejection.kind, recorded["error"]["type"], "{name}");
            assert_eq!(rejection.message, recorded["error"]["message"], "{name}");
            assert_eq!(
                json!(rejection.request_id),
                recorded["request_id"],
                "{name}"
            );
            let passes = matches!(name, "error_429" | "error_no_messages_500");
            assert_eq!(
                ApiError::Rejected(Box::new(rejection)).is_transient(),
                passes,
                "{name}"
            );
            errors += 1;
        } else if !name.ends_with(".request") && name != "models_list" {
            let message: Message = serde_json::from_slice(&body).unwrap();
            assert_eq!(json!(message), recorded, "{name}");
            assert_eq!(
                message.stop_reason().to_string(),
                recorded["stop_reason"],
                "{name}"
            );
            assert!(
                !matches!(message.stop_reason(), StopReason::Other(_)),
                "{name}"
            );
            let compaction_tokens = if name.starts_with("compaction") {
                154
            } else {
                0
            };
            let output_tokens = message.usage().output_tokens - compaction_tokens;
            assert_eq!(output_tokens, recorded["usage"]["output_tokens"], "{name}");
            messages += 1;
        }
    }
    assert!(
        messages >= 24 && errors >= 9,
        "{messages} messages, {errors} errors"
    );
}
