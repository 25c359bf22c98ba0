//! The stream reader without a network, where chunk boundaries can be chosen.

mod fuzz;
mod recorded;

use super::{
    ApiError, Client, Message, Rejection,
    assemble::{Assembler, Change},
    sse::EventReader,
};
use bytes::Bytes;
use serde_json::{Value, json};

const MAX_EVENT_BYTES: usize = 1 << 20;

/// Reads a stream that arrives in chunks of the given sizes.
fn read(stream: &[u8], mut chunk_size: impl FnMut() -> usize) -> Result<Message, ApiError> {
    let (mut reader, mut assembler) = (EventReader::new(MAX_EVENT_BYTES), Assembler::default());
    let mut rest = Bytes::copy_from_slice(stream);
    while !rest.is_empty() {
        reader.feed(rest.split_to(chunk_size().min(rest.len())));
        while let Some(event) = reader.next()? {
            match assembler.apply(&event)? {
                Change::Finished => return Ok(assembler.message),
                Change::Failed => {
                    let rejection = Rejection::new(200, &Default::default(), event.data, "");
                    return Err(ApiError::Rejected(Box::new(rejection)));
                }
                _ => {}
            }
        }
    }
    Err(ApiError::malformed("cut"))
}

fn outcome(result: &Result<Message, ApiError>) -> Result<String, String> {
    let message = result.as_ref().map_err(ApiError::to_string)?;
    Ok(serde_json::to_string(message).unwrap())
}

/// Reads it whole and one byte at a time, which must agree.
fn read_both_ways(stream: &[u8]) -> Result<Message, ApiError> {
    let whole = read(stream, || usize::MAX);
    assert_eq!(outcome(&whole), outcome(&read(stream, || 1)));
    whole
}

fn stream_of(blocks: &[(Value, &[Value])], stop_reason: &str) -> String {
    let usage =
        json!({"input_tokens": 40, "cache_read_input_tokens": 900, "output_tokens": 1, "new": 7});
    let message = json!({"id": "msg_1", "content": [], "stop_reason": null, "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (block, deltas)) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.push(json!({"type": "ping"}));
        let event = |delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        events.extend(deltas.iter().map(event));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let usage = json!({"input_tokens": 40, "cache_read_input_tokens": null, "output_tokens": 25});
    events.push(json!({"type": "surprise", "index": "x"}));
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
    );
    events.push(json!({"type": "message_stop"}));
    let frame = |event: &Value| {
        format!(
            "event: {}\ndata: {event}  \n\n",
            event["type"].as_str().unwrap()
        )
    };
    events.iter().map(frame).collect()
}

fn call() -> Value {
    json!({"type": "tool_use", "id": "toolu_1", "name": "find", "input": {}})
}

fn input(piece: &str) -> Value {
    json!({"type": "input_json_delta", "partial_json": piece})
}

fn every_kind_of_block() -> String {
    let text = |piece| json!({"type": "text_delta", "text": piece});
    let citation = json!({"type": "citations_delta", "citation": {"type": "char_location"}});
    let thought = json!({"type": "thinking_delta", "thinking": "Hm."});
    let signature = json!({"type": "signature_delta", "signature": "c2ln"});
    let unknown = json!({"type": "glow_delta", "text": "x"});
    stream_of(
        &[
            (
                json!({"type": "thinking", "thinking": "", "signature": ""}),
                &[thought, signature],
            ),
            (
                json!({"type": "text", "text": ""}),
                &[text("Grüße "), citation, unknown, text("🌍")],
            ),
            (json!({"type": "hologram", "x": 1}), &[]),
            (
                call(),
                &[
                    input(r#"{"z":0.10000000000000000001,"#),
                    input(r#""a":"\n"}"#),
                ],
            ),
        ],
        "tool_use",
    )
}

#[test]
fn line_endings_comments_and_chunk_boundaries_change_nothing() {
    let plain = every_kind_of_block();
    let expected = outcome(&read_both_ways(plain.as_bytes())).unwrap();
    let without_names: Vec<_> = plain
        .lines()
        .filter(|line| !line.starts_with("event"))
        .collect();
    for variant in [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace("\n\n", "\n: comment\nid: 4\n\n: keep-alive\n\n"),
        plain.replace("data: {", "data:{\ndata: "),
        format!("\u{feff}{plain}"),
        without_names.join("\n") + "\n",
    ] {
        assert_eq!(
            outcome(&read_both_ways(variant.as_bytes())).unwrap(),
            expected,
            "{variant}"
        );
    }
}

#[test]
fn blocks_keep_unknown_types_digits_and_key_order() {
    let message = read_both_ways(every_kind_of_block().as_bytes()).unwrap();
    assert_eq!(
        serde_json::to_string(&message.content).unwrap(),
        concat!(
            r#"[{"type":"thinking","thinking":"Hm.","signature":"c2ln"},"#,
            r#"{"type":"text","text":"Grüße 🌍","citations":[{"type":"char_location"}]},"#,
            r#"{"type":"hologram","x":1},"#,
            r#"{"type":"tool_use","id":"toolu_1","name":"find","input":{"z":0.10000000000000000001,"a":"\n"}}]"#
        )
    );
}

#[test]
fn later_usage_replaces_earlier_and_absent_counts_stay() {
    let message = read_both_ways(every_kind_of_block().as_bytes()).unwrap();
    let usage = message.usage();
    assert_eq!(
        (
            usage.input_tokens,
            usage.cache_read_tokens,
            usage.output_tokens
        ),
        (40, 900, 25)
    );
    assert_eq!(message.fields.get::<Value>("usage").unwrap()["new"], 7);
}

#[test]
fn an_empty_input_is_an_empty_object_and_a_broken_one_never_is() {
    let input_of = |piece, stop_reason| {
        let stream = stream_of(&[(call(), &[input(piece)])], stop_reason);
        read_both_ways(stream.as_bytes()).map(|message| json!(message.content[0])["input"].take())
    };
    assert_eq!(input_of("", "tool_use").unwrap(), json!({}));
    for broken in [r#"{"path":"a"#, "[1]", "{} {}"] {
        assert!(
            matches!(input_of(broken, "tool_use"), Err(ApiError::Malformed(_))),
            "{broken}"
        );
        assert_eq!(input_of(broken, "max_tokens").unwrap(), broken);
    }
}

#[test]
fn an_input_that_starts_as_no_object_is_malformed() {
    let call = json!({"type": "tool_use", "id": "toolu_1", "name": "find", "input": 7});
    let result = read_both_ways(stream_of(&[(call, &[])], "tool_use").as_bytes());
    assert!(matches!(result, Err(ApiError::Malformed(_))));
}

#[test]
fn an_endless_line_or_event_is_refused_at_the_limit() {
    for endless in ["x", "data: x\n"] {
        let stream = endless.repeat(MAX_EVENT_BYTES + 1);
        let error = read(stream.as_bytes(), || 1000).unwrap_err();
        assert!(
            matches!(error, ApiError::TooLarge(MAX_EVENT_BYTES)),
            "{error}"
        );
    }
}

#[test]
fn deltas_cannot_add_members_without_end() {
    let signature = |number| json!({"type": "signature_delta", format!("key{number}"): 1});
    let deltas = Vec::from_iter((0..2000).map(signature));
    let stream = stream_of(&[(json!({"type": "thinking"}), &deltas)], "end_turn");
    let error = read(stream.as_bytes(), || usize::MAX).unwrap_err();
    assert!(error.to_string().contains("1000 members"), "{error}");
}

fn client_in(variables: &[(&str, &str)]) -> Result<Client, ApiError> {
    let lookup = |name: &str| {
        variables
            .iter()
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1.into())
    };
    Client::builder().build_in(lookup)
}

#[test]
fn the_environment_gives_the_key_the_url_and_headers() {
    let missing = client_in(&[("ANTHROPIC_API_KEY", "")]).unwrap_err();
    assert!(missing.to_string().contains("ANTHROPIC_API_KEY"));

    let client = client_in(&[
        ("ANTHROPIC_API_KEY", " "),
        ("ANTHROPIC_AUTH_TOKEN", "token\n"),
        ("ANTHROPIC_BASE_URL", "http://127.0.0.1:1/gateway/"),
        (
            "ANTHROPIC_CUSTOM_HEADERS",
            "X-Team: a:b\n\nAnthropic-Beta: one",
        ),
    ]);
    let client = client.unwrap();
    let settings = client.settings();
    assert_eq!(settings.headers["authorization"], "Bearer token");
    assert_eq!(settings.headers["x-team"], "a:b");
    assert_eq!(settings.headers["anthropic-beta"], "one");
    assert_eq!(
        settings.count_tokens.path(),
        "/gateway/v1/messages/count_tokens"
    );

    let client = client_in(&[
        ("ANTHROPIC_API_KEY", "key"),
        ("ANTHROPIC_AUTH_TOKEN", "token"),
    ])
    .unwrap();
    assert_eq!(client.settings().headers["authorization"], "Bearer key");
    assert_eq!(
        client.settings().messages.as_str(),
        "https://api.anthropic.com/v1/messages"
    );
}
