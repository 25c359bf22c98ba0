//! The `tracing` spans of a run, as a subscriber sees them.

use crate::support::*;
use std::{
    collections::BTreeMap,
    fmt::Debug,
    sync::{Arc, Mutex, Once},
};
use tracing::{
    Instrument, Subscriber,
    field::Field,
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, Registry, layer::Context, prelude::*, registry::LookupSpan};

/// A span's fields, with its `name` and its `parent`'s.
type Fields = BTreeMap<&'static str, String>;

/// Kept on a test's own span, and filled by those below it.
#[derive(Clone, Default)]
struct Collected(Arc<Mutex<Vec<(Id, Fields)>>>);

struct Collector;

fn writer(fields: &mut Fields) -> impl FnMut(&Field, &dyn Debug) {
    |field, value| _ = fields.insert(field.name(), format!("{value:?}").trim_matches('"').into())
}

fn collected_above<S: Subscriber + for<'a> LookupSpan<'a>>(
    id: &Id,
    context: &Context<'_, S>,
) -> Option<Collected> {
    context
        .span_scope(id)?
        .find_map(|span| span.extensions().get().cloned())
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Collector {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let target = attributes.metadata().target();
        if let Some(all) =
            collected_above(id, &context).filter(|_| target.starts_with("agent_core"))
        {
            let span = context.span(id).unwrap();
            let names = [
                ("name", span.name()),
                ("parent", span.parent().unwrap().name()),
            ];
            let mut fields = Fields::from(names.map(|(key, name)| (key, name.to_owned())));
            attributes.record(&mut writer(&mut fields));
            all.0.lock().unwrap().push((id.clone(), fields));
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(all) = collected_above(id, &context)
            && let Some((_, fields)) = all.0.lock().unwrap().iter_mut().rfind(|span| span.0 == *id)
        {
            values.record(&mut writer(fields));
        }
    }
}

async fn spans_of(run: impl Future) -> Vec<Fields> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        tracing::subscriber::set_global_default(Registry::default().with(Collector)).unwrap();
    });
    let (test, all) = (tracing::info_span!("test"), Collected::default());
    test.with_subscriber(|(id, subscriber)| {
        let span = subscriber
            .downcast_ref::<Registry>()
            .unwrap()
            .span(id)
            .unwrap();
        span.extensions_mut().insert(all.clone());
    });
    run.instrument(test).await;
    let all = all.0.lock().unwrap();
    all.iter().map(|span| span.1.clone()).collect()
}

#[track_caller]
fn assert_fields(span: &Fields, expected: &[(&str, &str)]) {
    for (name, value) in expected {
        assert_eq!(
            span.get(name).map(String::as_str),
            Some(*value),
            "{name} of {span:#?}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_run_each_request_and_each_call_have_a_span() {
    let usage = json!({
        "input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5,
        "output_tokens_details": {"thinking_tokens": 3},
    });
    let first = calls(&[("post", "a")])
        .and_call("post", json!({}))
        .usage(usage);
    let busy = Step::error(529, "Busy").header("retry-after-ms", "1");
    let rig = rig![busy, first, Step::error(403, "No")];
    let spans = spans_of(rig.agent.run("Go.").into_future()).await;
    let [run, request, call, failed_call, failed_request] = &spans[..] else {
        panic!("{spans:#?}")
    };
    for span in &spans {
        assert_fields(
            span,
            &[
                ("gen_ai.provider.name", "anthropic"),
                ("gen_ai.operation.name", &span["name"]),
            ],
        );
    }
    assert_fields(
        run,
        &[
            ("name", "invoke_agent"),
            ("parent", "test"),
            ("gen_ai.request.model", "claude-sonnet-5-6"),
            ("gen_ai.usage.input_tokens", "100"),
            ("error.type", "permission_error"),
        ],
    );
    assert_fields(
        request,
        &[
            ("name", "chat"),
            ("parent", "invoke_agent"),
            ("gen_ai.response.model", "claude-sonnet-5-6"),
            ("gen_ai.usage.cache_read.input_tokens", "90"),
            ("gen_ai.usage.output_tokens", "5"),
            ("gen_ai.usage.reasoning.output_tokens", "3"),
            ("anthropic.message.stop_reason", "tool_use"),
            ("http.request.resend_count", "1"),
            ("server.address", "127.0.0.1"),
        ],
    );
    for name in [
        "gen_ai.response.id",
        "gen_ai.response.time_to_first_chunk",
        "anthropic.request.id",
    ] {
        assert!(request.contains_key(name), "{name}");
    }
    assert_fields(
        call,
        &[
            ("name", "execute_tool"),
            ("parent", "invoke_agent"),
            ("gen_ai.tool.name", "post"),
            ("gen_ai.tool.type", "function"),
            ("gen_ai.tool.call.id", &rig.last().tool_results()[0].id),
        ],
    );
    assert!(!call.contains_key("error.type"));
    assert_fields(failed_call, &[("error.type", "tool_error")]);
    assert_fields(failed_request, &[("http.response.status_code", "403")]);
}

#[tokio::test]
async fn content_is_recorded_only_when_asked_for() {
    for asked in [false, true] {
        let rig = rig![calls(&[("post", "the-key")]), Reply::text("the-answer")];
        let agent = rig.agent.clone().system("the-system");
        let agent = if asked {
            agent.trace_content(true)
        } else {
            agent
        };
        let recorded = format!(
            "{:?}",
            spans_of(agent.run("the-prompt").into_future()).await
        );
        for secret in [
            "the-system",
            "the-prompt",
            "the-key",
            "did the-key",
            "the-answer",
        ] {
            assert_eq!(recorded.contains(secret), asked, "{secret}");
        }
    }
}

#[tokio::test]
async fn the_end_of_a_step_is_not_an_error() {
    let rig = rig![calls(&[("post", "a")])];
    let spans = spans_of(rig.agent.send(&mut Conversation::new(), "Go.").step()).await;
    assert_eq!(spans.len(), 3);
    assert!(spans.iter().all(|span| !span.contains_key("error.type")));
}
