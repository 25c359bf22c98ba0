//! Seeded inputs, judged by an independent validator.

mod generate;

use crate::support::*;
use agent_core::ToolSet;
use fastrand::Rng;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

types! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Colour {
        /// Warm.
        Red,
        Green,
    }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Side { Left, Right }
    struct Stop {
        #[schemars(length(min = 1, max = 3), regex(pattern = "^[a-z0-9]*$"))]
        city: String,
        #[schemars(range(min = 1, max = 30))]
        #[serde(skip_serializing_if = "Option::is_none")]
        nights: Option<u32>,
        #[serde(default)]
        colours: BTreeSet<Colour>,
    }
    enum External { Unit, Wrap(i32), Pair(u8, bool), Named { stop: Stop } }
    #[serde(tag = "kind")]
    enum Internal { Unit, Wrap(Stop), Nest { inner: Vec<Internal> } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { Unit, Wrap(Option<i8>), Many(Vec<String>) }
    #[serde(untagged)]
    enum Untagged { Flag(bool), Number(i64), Text(String), Stop(Stop), List(Vec<Untagged>) }
    struct Flat { id: u16, #[serde(flatten)] rest: Internal }
    struct Node { colour: Colour, kids: Vec<Node> }
}

/// Holds the schema, the checks and the parser of one parameter type together.
async fn agree<T: Serialize + DeserializeOwned>(tools: ToolSet) {
    let root = schema(&tools);
    let validator = jsonschema::draft202012::new(&root).unwrap();
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let input =
            json!({"value": generate::instance(&root["properties"]["value"], &root, 5, random)});
        let text = generate::spelled(&input, random);
        let outcome = call(&tools, &text).await;
        let case = format!(
            "{}, seed {seed}: {text} gave {outcome:?}",
            std::any::type_name::<T>()
        );
        match outcome {
            Ok(reached) => {
                accepted += 1;
                let value: Value = serde_json::from_str(&reached).unwrap();
                assert!(validator.is_valid(&json!({"value": value})), "{case}");
                if let Ok(plain) = serde_json::from_str::<T>(&input["value"].to_string())
                    && validator.is_valid(&input)
                {
                    assert_eq!(reached, serde_json::to_string(&plain).unwrap(), "{case}");
                }
            }
            Err(error) => {
                refused += 1;
                let is_types_limit =
                    |line: &str| line.contains("an integer from") || line.contains("a number from");
                for line in error.lines().skip(1) {
                    assert!(line.starts_with("- value"), "{case}");
                    assert!(
                        !validator.is_valid(&input) || is_types_limit(line),
                        "{case}"
                    );
                }
            }
        }
    }
    assert!(
        accepted > 40 && refused > 20,
        "{accepted} and {refused} for {root}"
    );
}

#[tokio::test]
async fn declared_types_agree_with_their_schemas() {
    macro_rules! all {
        ($($type:ty),*) => { $(agree::<$type>(echo!($type)).await;)* };
    }
    all!(
        u8, i32, u64, f32, bool, char, String, Colour, Stop, Node, Flat
    );
    all!(External, Internal, Adjacent, Untagged);
    all!(Vec<Option<Stop>>, (u8, String), [i16; 2], BTreeMap<String, Option<f64>>, BTreeMap<Side, u8>);
}

#[tokio::test]
async fn any_schema_is_enforced_as_the_standard_says() {
    let (mut valid, mut invalid) = (0, 0);
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let inner = generate::schema(3, random);
        let tools = dynamic_value(inner.clone());
        let validator = jsonschema::draft202012::new(&inner).unwrap();
        for _ in 0..12 {
            let input = json!({"value": generate::instance(&inner, &inner, 3, random)});
            let outcome = call(&tools, &generate::spelled(&input, random)).await;
            let case = || format!("seed {seed}: {input} under {inner} gave {outcome:?}");
            let reached = outcome
                .as_ref()
                .map(|text| serde_json::from_str::<Value>(text).unwrap());
            if validator.is_valid(&input["value"]) {
                valid += 1;
                let same = jsonschema::draft202012::new(&json!({"const": input})).unwrap();
                assert!(
                    reached.is_ok_and(|reached| same.is_valid(&reached)),
                    "{}",
                    case()
                );
            } else {
                invalid += 1;
                assert!(
                    !reached.is_ok_and(|reached| !validator.is_valid(&reached["value"])),
                    "{}",
                    case()
                );
            }
        }
    }
    assert!(valid > 4000 && invalid > 4000, "{valid} and {invalid}");
}

#[tokio::test]
async fn damaged_text_runs_only_if_it_is_still_json() {
    let sets = [
        echo!(Value),
        echo!(Option<String>),
        echo!(u32),
        echo!(Colour),
        dynamic_value(json!(true)),
    ];
    let mut still_json = 0;
    for seed in 0..4000 {
        let random = &mut Rng::with_seed(seed);
        let input = json!({"value": generate::any(2, random)});
        let mut text: Vec<char> = generate::spelled(&input, random).chars().collect();
        let at = random.usize(..text.len());
        let damage = random.choice("\"\\{}[],: 0-.e\né".chars().collect::<Vec<_>>());
        text.splice(
            at..at + random.usize(0..2),
            damage.filter(|_| random.bool()),
        );
        let text = String::from_iter(text);
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        still_json += usize::from(is_json);
        for tools in &sets {
            let error = call(tools, &text).await.err().unwrap_or_default();
            assert!(!error.contains("panicked"), "{text}: {error}");
            assert_eq!(
                error.contains("not valid JSON"),
                !is_json,
                "{text}: {error}"
            );
        }
    }
    assert!((500..3500).contains(&still_json), "{still_json}");
}
