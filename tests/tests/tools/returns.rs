//! What a tool may return, and what the model then reads.

use crate::support::*;
use agent_core::{Content, Document, Image, ToolError, ToolResult, tool, tool_set};
use serde::Serialize;
use serde_json::{json, value::RawValue};
use std::{borrow::Cow, collections::BTreeMap, error::Error, fmt, io, rc::Rc};

/// The result of a tool with this return type and body.
macro_rules! returning {
    ($type:ty, $body:expr) => {{
        #[tool(description = "Return.")]
        async fn give() -> $type {
            $body
        }
        tool_set![give].call("give", "{}").await
    }};
}

#[track_caller]
fn assert_success(result: ToolResult, text: &str) {
    assert_eq!((result.is_error(), &*result.text()), (false, text));
    assert_eq!(result.into_text(), text);
}

#[track_caller]
fn assert_failure(result: ToolResult, text: &str) {
    assert_eq!((result.is_error(), &*result.text()), (true, text));
}

/// The header of a PNG of this size, which is all that is read.
fn png(width: u32, height: u32) -> Vec<u8> {
    let start = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice();
    [
        start,
        &width.to_be_bytes(),
        &height.to_be_bytes(),
        &[8, 2, 0, 0, 0],
    ]
    .concat()
}

#[derive(Debug)]
struct Outer(io::Error);

impl fmt::Display for Outer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("saving failed")
    }
}

impl Error for Outer {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }
}

fn outer() -> Outer {
    Outer(io::Error::other("disk full"))
}

#[tokio::test]
async fn text_goes_as_it_is() {
    assert_success(returning!(String, "a \"b\"\nc".into()), "a \"b\"\nc");
    assert_success(returning!(&'static str, "a\nb"), "a\nb");
    assert_success(returning!(Cow<'static, str>, "a\nb".into()), "a\nb");
    assert_success(returning!(io::Result<Box<str>>, Ok("a\nb".into())), "a\nb");

    /// Lend.
    #[tool]
    async fn first_word(text: &str) -> &str {
        text.split(' ').next().unwrap()
    }
    assert_eq!(ok(&tool_set![first_word], r#"{"text":"a b"}"#).await, "a");
}

#[tokio::test]
async fn other_values_go_as_json() {
    #[derive(Serialize)]
    enum Shape {
        Unit,
        Wrap(u128),
        Pair(i8, char),
        Named { raw: Box<RawValue> },
    }
    let shapes = returning!(Vec<Shape>, {
        let raw = RawValue::from_string("19.90".into()).unwrap();
        vec![
            Shape::Unit,
            Shape::Wrap(u128::MAX),
            Shape::Pair(-1, 'é'),
            Shape::Named { raw },
        ]
    });
    let json = r#"["Unit",{"Wrap":340282366920938463463374607431768211455},{"Pair":[-1,"é"]},{"Named":{"raw":19.90}}]"#;
    assert_success(shapes, json);
    assert_success(
        returning!(impl Serialize, (1, true, 0.1f32)),
        "[1,true,0.1]",
    );
    assert_success(returning!(Option<u8>, None), "null");
    assert_success(
        returning!(serde_json::Value, json!({"a": 1.5})),
        r#"{"a":1.5}"#,
    );

    let keyed = returning!(BTreeMap<(u8, u8), u8>, [((1, 2), 3)].into());
    assert_failure(
        keyed,
        "The tool ran, but its output is not JSON: key must be a string",
    );
}

#[tokio::test]
async fn floats_that_json_lacks_are_named() {
    #[derive(Serialize)]
    struct Stats {
        mean: f64,
        spread: Option<f32>,
        #[serde(flatten)]
        more: BTreeMap<&'static str, Vec<f64>>,
    }
    assert_success(returning!(f64, f64::NAN), r#""NaN""#);
    let stats = returning!(
        Stats,
        Stats {
            mean: f64::INFINITY,
            spread: Some(f32::NAN),
            more: [("ends", vec![f64::NEG_INFINITY, 1.0])].into(),
        }
    );
    assert_success(
        stats,
        r#"{"mean":"Infinity","spread":"NaN","ends":["-Infinity",1.0]}"#,
    );
}

#[tokio::test]
async fn nothing_is_never_blank() {
    assert_success(returning!((), ()), "(no output)");
    assert_success(returning!(anyhow::Result<()>, Ok(())), "(no output)");
    assert_success(returning!(&'static str, " \n\u{a0}"), "(no output)");
    assert_success(returning!(Document, Document::text("")), "(no output)");
    assert_failure(
        returning!(Result<u8, String>, Err(String::new())),
        "The tool failed and gave no reason.",
    );
}

#[tokio::test]
async fn every_ordinary_error_type_keeps_its_causes() {
    type Alias<T> = Result<T, Outer>;
    let chain = "saving failed: disk full";
    assert_failure(returning!(Alias<u8>, Err(outer())), chain);
    assert_failure(
        returning!(Result<u8, Box<dyn Error>>, Err(outer().into())),
        chain,
    );
    assert_failure(
        returning!(Result<u8, Box<dyn Error + Send + Sync>>, Err(outer().into())),
        chain,
    );
    assert_failure(
        returning!(Result<u8, Box<dyn Error + Send>>, Err(Box::new(outer()))),
        chain,
    );
    assert_failure(returning!(Result<u8, ToolError>, Err(outer())?), chain);
    let context = returning!(
        anyhow::Result<u8>,
        Err(anyhow::Error::new(outer()).context("order 7"))
    );
    assert_failure(context, "order 7: saving failed: disk full");
    assert_failure(returning!(Result<u8, &'static str>, Err("no")), "no");
    assert_failure(
        returning!(Result<u8, Rc<str>>, Err("only shown".into())),
        "only shown",
    );
    // Both sides serialize, and the `Err` must still not pass for a value.
    assert_failure(returning!(Result<u8, u16>, Err(404)), "404");
}

#[tokio::test]
async fn images_and_documents_go_as_blocks() {
    let result = returning!(anyhow::Result<Content>, {
        let pdf = Document::pdf(b"%PDF-1.7".as_slice())?;
        Ok(Content::from("caption")
            .with(Image::new(png(2, 3))?)
            .with(pdf))
    });
    assert_eq!(result.text(), "caption");
    let blocks = json!(result.content().parts().collect::<Vec<_>>());
    assert_eq!(blocks[0], json!({"type": "text", "text": "caption"}));
    assert_eq!(blocks[1]["source"]["media_type"], "image/png");
    let source = json!({"type": "base64", "media_type": "application/pdf", "data": "JVBERi0xLjc="});
    assert_eq!(blocks[2], json!({"type": "document", "source": source}));

    let alone = returning!(Image, Image::new(png(2, 3)).unwrap());
    let images: Vec<_> = alone.content().images().map(Image::bytes).collect();
    assert_eq!(images, [png(2, 3)]);
}

#[test]
fn media_that_the_api_would_reject_cannot_be_made() {
    let refusal = |bytes: Vec<u8>| Image::new(bytes).unwrap_err().to_string();
    assert_has(&refusal(b"<svg></svg> and more".to_vec()), "not a PNG");
    assert_has(&refusal(png(8001, 1)), "8001 by 1");
    assert_has(&refusal(png(0, 1)), "0 by 1");
    assert_has(
        &refusal([png(1, 1), vec![0; 7_500_000]].concat()),
        "the limit is",
    );
    for length in 0..24 {
        assert!(Image::new(&png(1, 1)[..length]).is_err());
    }
    assert!(Document::pdf(b"<html>".as_slice()).is_err());
}

#[tokio::test]
async fn a_huge_result_or_error_is_cut_between_characters() {
    /// Flood.
    #[tool]
    async fn flood(fail: bool) -> Result<String, String> {
        let text = "é".repeat(1_500_000);
        if fail { Err(text) } else { Ok(text) }
    }
    let tools = tool_set![flood];
    let cut = |kept: usize| {
        let (text, missing) = ("é".repeat(kept / 2), 3_000_000 - kept);
        format!("{text}\n[Cut: {missing} more bytes are not shown. Ask for less at a time.]")
    };
    assert_eq!(ok(&tools, r#"{"fail":false}"#).await, cut(100_000));
    let tools = tools.max_result_bytes(11);
    assert_eq!(ok(&tools, r#"{"fail":false}"#).await, cut(10));
    assert_eq!(error(&tools, r#"{"fail":true}"#).await, cut(10));
}
