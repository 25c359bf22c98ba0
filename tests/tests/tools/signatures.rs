//! What a tool's function may look like.

use crate::support::*;
use agent_core::{Context, tool, tool_set};
use serde_json::{Value, json};
use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex},
};

types! {
    struct Point { x: i32, y: i32 }
    struct Node { name: String, kids: Vec<Node> }
    enum External { Unit, Wrap(u8), Pair(u8, bool), Named { a: u8 } }
    #[serde(tag = "kind")]
    enum Internal { Unit, Wrap(Point), Named { a: u8 } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { Unit, Wrap(u8), Named { a: u8 } }
    #[serde(untagged)]
    enum Untagged { Number(u8), Text(String), At(Point) }
    struct Flat { id: u8, #[serde(flatten)] at: Point, #[serde(flatten)] shape: Internal2 }
    #[serde(tag = "shape")]
    enum Internal2 { Dot, Circle { radius: u8 } }
    struct Open { id: u8, #[serde(flatten)] rest: BTreeMap<String, bool> }
}

async fn round_trips(tools: agent_core::ToolSet, values: &[&str]) {
    let validator = jsonschema::draft202012::new(&schema(&tools)).unwrap();
    for value in values {
        assert_eq!(given(&tools, value).await, *value);
        let value: Value = serde_json::from_str(value).unwrap();
        assert!(validator.is_valid(&json!({"value": value})), "{value}");
    }
}

#[tokio::test]
async fn enums_of_every_tagging() {
    let external = [
        r#""Unit""#,
        r#"{"Wrap":1}"#,
        r#"{"Pair":[1,true]}"#,
        r#"{"Named":{"a":1}}"#,
    ];
    round_trips(echo!(External), &external).await;
    let internal = [
        r#"{"kind":"Unit"}"#,
        r#"{"kind":"Wrap","x":1,"y":2}"#,
        r#"{"kind":"Named","a":1}"#,
    ];
    round_trips(echo!(Internal), &internal).await;
    let adjacent = [
        r#"{"t":"Unit"}"#,
        r#"{"t":"Wrap","c":1}"#,
        r#"{"t":"Named","c":{"a":1}}"#,
    ];
    round_trips(echo!(Adjacent), &adjacent).await;
    round_trips(echo!(Untagged), &["1", r#""1""#, r#"{"x":1,"y":2}"#]).await;
}

#[tokio::test]
async fn maps_tuples_and_flattened_and_recursive_types() {
    round_trips(
        echo!(BTreeMap<String, Option<u8>>),
        &["{}", r#"{"a":1,"b":null}"#],
    )
    .await;
    round_trips(echo!(BTreeMap<i32, char>), &[r#"{"-1":"é","7":"a"}"#]).await;
    round_trips(echo!((u8, String, [bool; 2])), &[r#"[1,"a",[true,false]]"#]).await;
    let flat = [
        r#"{"id":1,"x":2,"y":3,"shape":"Dot"}"#,
        r#"{"id":1,"x":2,"y":3,"shape":"Circle","radius":4}"#,
    ];
    round_trips(echo!(Flat), &flat).await;
    round_trips(echo!(Open), &[r#"{"id":1,"more":true}"#]).await;
    let tree = r#"{"name":"a","kids":[{"name":"b","kids":[{"name":"c","kids":[]}]}]}"#;
    round_trips(echo!(Node), &[tree]).await;
    round_trips(echo!(Value), &["null", r#"[1,{"a":"2"}]"#]).await;
}

#[tokio::test]
async fn borrowed_parameters() {
    /// Borrow.
    #[tool]
    async fn borrow<'a>(
        text: &'a str,
        maybe: Option<&str>,
        numbers: &[u8],
        words: &[&str],
        some: Option<&[i8]>,
        at: &Point,
        path: &Path,
        cow: Cow<'a, str>,
    ) -> String {
        format!(
            "{text} {maybe:?} {numbers:?} {words:?} {some:?} {} {path:?} {cow}",
            at.x
        )
    }
    let tools = tool_set![borrow];
    let arguments = r#"{"text":"a\nb","maybe":"m","numbers":[1],"words":["\u00e9"],"at":{"x":4,"y":5},"path":"p","cow":"c"}"#;
    assert_eq!(
        ok(&tools, arguments).await,
        "a\nb Some(\"m\") [1] [\"é\"] None 4 \"p\" c"
    );
    let required = json!(["text", "numbers", "words", "at", "path", "cow"]);
    assert_eq!(schema(&tools)["required"], required);
}

#[tokio::test]
#[allow(clippy::ptr_arg)]
async fn references_to_references() {
    /// Borrow twice.
    #[tool]
    async fn borrow(
        #[arg(default = Some(&["id"]), min = 1)] columns: Option<&[&str]>,
        absent: std::option::Option<&[&Path]>,
        list: &Vec<&str>,
        maybe: &Option<&str>,
        both: Option<&Vec<Option<&str>>>,
    ) -> String {
        format!("{columns:?} {absent:?} {list:?} {maybe:?} {both:?}")
    }
    let tools = tool_set![borrow];
    assert_eq!(
        ok(&tools, r#"{"list":["a"],"maybe":"m","both":["b",null]}"#).await,
        r#"Some(["id"]) None ["a"] Some("m") Some([Some("b"), None])"#
    );
    assert_eq!(schema(&tools)["required"], json!(["list"]));
}

#[tokio::test]
async fn raw_identifiers_mut_bindings_and_names() {
    /// Rename.
    #[tool]
    fn r#match(
        mut r#where: String,
        #[arg(name = "user.id")] _id: u8,
        args: u8,
        __call: u8,
    ) -> String {
        r#where.push('!');
        format!("{where} {args} {__call}")
    }
    #[tool(name = "crm-find", description = "Find.")]
    async fn find() {}

    let tools = tool_set![r#match, find];
    assert_eq!(format!("{tools:?}"), r#"["match", "crm-find"]"#);
    let arguments = r#"{"where":"x","user.id":1,"args":2,"__call":3}"#;
    assert_eq!(ok(&tools, arguments).await, "x! 2 3");
    assert_eq!(r#match("plain".into(), 0, 1, 2), "plain! 1 2");
}

#[tokio::test]
async fn a_parameter_may_share_the_name_of_its_tool() {
    /// Count.
    #[tool]
    async fn count(count: u8) -> u8 {
        count
    }
    assert_eq!(ok(&tool_set![count], r#"{"count":3}"#).await, "3");
}

#[tokio::test]
async fn no_parameters() {
    /// Tell the time.
    #[tool]
    async fn now() -> &'static str {
        "noon"
    }
    let tools = tool_set![now];
    for arguments in ["{}", "", " ", "\n{ }\n"] {
        assert_eq!(ok(&tools, arguments).await, "noon");
    }
    let closed = json!({"type": "object", "properties": {}, "additionalProperties": false});
    assert_eq!(schema(&tools), closed);
}

#[tokio::test]
async fn state_in_every_form() {
    trait Named: Send + Sync {
        fn name(&self) -> &str;
    }
    impl Named for u8 {
        fn name(&self) -> &str {
            "byte"
        }
    }
    type Log = Mutex<Vec<u8>>;

    /// Use state.
    #[tool]
    async fn all(
        #[state] log: &Log,
        entry: u8,
        #[state] shared: Arc<Log>,
        #[state] wrapped: Arc<u8>,
        #[state] copied: u8,
        #[state] text: &str,
        #[state] lasting: &'static str,
        #[state] object: &dyn Named,
        #[state] function: &(dyn Fn(&mut String, &str) + Send + Sync),
    ) -> String {
        log.lock().unwrap().push(entry);
        let mut out = format!(
            "{:?} {wrapped} {copied} {text} {lasting} ",
            shared.lock().unwrap()
        );
        function(&mut out, object.name());
        out
    }
    let log = Arc::new(Log::default());
    let object: Box<dyn Named> = Box::new(0u8);
    type Append = dyn Fn(&mut String, &str) + Send + Sync;
    let function: Arc<Append> = Arc::new(String::push_str);
    let tools = tool_set![all(
        log.clone(),
        log.clone(),
        1u8,
        2u8,
        String::from("t"),
        "l",
        object,
        function
    )];
    assert_eq!(ok(&tools, r#"{"entry":7}"#).await, "[7] 1 2 t l byte");
    assert_eq!(*log.lock().unwrap(), [7]);
}

#[tokio::test]
async fn context_is_given_for_each_call_and_hidden_from_the_model() {
    struct Tenant(&'static str);
    #[derive(Clone)]
    struct Level(u8);

    /// Say who asks.
    #[tool]
    fn who(#[context] tenant: &Tenant, #[context] level: Level, #[state] site: &str) -> String {
        format!("{} {} {site}", tenant.0, level.0)
    }
    let tools = tool_set![who("eu")];
    assert_eq!(schema(&tools)["properties"], json!({}));
    let context = |name| Context::new().with(Tenant(name)).with(Level(2));
    for name in ["north", "south"] {
        let result = tools.call_with("who", "{}", &context(name)).await;
        assert_eq!(result.text(), format!("{name} 2 eu"));
    }
    let forged = tools
        .call_with("who", r#"{"tenant":"other"}"#, &context("north"))
        .await;
    assert!(forged.is_error());
    assert_has(&forged.text(), "tenant: unknown key");
    assert_has(&error(&tools, "{}").await, "Tenant` context");
}

#[tokio::test]
async fn cfg_on_tools_and_parameters() {
    /// Never built.
    #[tool]
    #[cfg(any())]
    async fn pick(gone: Missing) {}

    /// Built.
    #[cfg(test)]
    #[tool]
    async fn pick(
        #[cfg(any())] a: Missing,
        #[cfg(test)] a: u8,
        #[cfg(any())]
        #[context]
        c: &Missing,
        b: u8,
    ) -> u8 {
        a - b
    }
    assert_eq!(ok(&tool_set![pick], r#"{"b":1,"a":3}"#).await, "2");
}

#[tokio::test]
async fn tools_made_by_macro_rules() {
    macro_rules! scale {
        ($name:ident, $description:expr, $timeout:literal, $type:ty, $most:expr, $text:ty) => {
            #[tool(description = $description, timeout = $timeout)]
            async fn $name(
                #[arg(default = $most, max = $most)] by: $type,
                #[state] unit: $text,
            ) -> String {
                format!("{by} {unit}")
            }
        };
    }
    macro_rules! listed {
        ($($path:path),*) => { tool_set![$($path("m")),*] };
    }
    scale!(small, "Small.", "1s", u8, 9, &str);
    scale!(large, concat!("Lar", "ge."), "2m", i64, 3 * 3000, &str);
    let tools = listed![small, large];
    assert_eq!(ok(&tools, "{}").await, "9 m");
    assert_eq!(tools.call("large", "{}").await.text(), "9000 m");
    assert!(tools.call("large", r#"{"by":9001}"#).await.is_error());
}

#[test]
fn descriptions_from_expressions_and_doc_comments() {
    const HELP: &str = "From a constant.";
    /// Loses to the attribute.
    #[tool(description = HELP)]
    fn constant() {}
    #[tool(description = include_str!("description.txt"))]
    fn file() {}
    /// First line.
    ///
    ///   Indented.
    #[tool]
    fn comment() {}
    /// Above.
    #[doc = include_str!("description.txt")]
    #[tool]
    fn mixed() {}
    /** In a block. */
    #[tool]
    fn block() {}

    let sent = serde_json::to_string(&tool_set![constant, file, comment, mixed, block]).unwrap();
    let sent: Vec<Value> = serde_json::from_str(&sent).unwrap();
    let descriptions: Vec<_> = sent.iter().map(|tool| &tool["description"]).collect();
    let expected = [
        HELP,
        "From a file.",
        "First line.\n\n  Indented.",
        "Above.\nFrom a file.",
        "In a block.",
    ];
    assert_eq!(descriptions, expected);
}

#[tokio::test]
async fn a_plain_function_runs_on_another_thread() {
    /// Name the thread.
    #[tool]
    fn thread(text: &str) -> String {
        format!("{text}{:?}", std::thread::current().id())
    }
    let there = ok(&tool_set![thread], r#"{"text":""}"#).await;
    assert_has(&there, "ThreadId");
    assert_ne!(there, thread(""));
}

#[test]
fn flags_reach_the_tool() {
    /// Read.
    #[tool(read_only)]
    fn read() {}
    /// Write.
    #[tool(exclusive)]
    fn write() {}
    /// Neither.
    #[tool]
    fn other() {}
    let tools = tool_set![read, write, other];
    let flags: Vec<_> = tools
        .iter()
        .map(|tool| (tool.is_read_only(), tool.is_exclusive()))
        .collect();
    assert_eq!(flags, [(true, false), (false, true), (false, false)]);
}
