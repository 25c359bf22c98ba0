//! Runs each example as a user would, and checks what it prints.
//!
//! `cargo test` builds the examples along with the tests, so these are the programs of the same
//! build. A command that selects targets, such as `--test run`, does not build them.

use std::env;
use std::process::{Command, Output};

use agent_core::testing::{Reply, ScriptedModel, Step};
use serde_json::json;

/// The example's program, with no key and no other setting of the client.
fn example(name: &str) -> Command {
    let test = env::current_exe().unwrap();
    let folder = test.ancestors().nth(2).unwrap().join("examples");
    let program = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    assert!(
        program.exists(),
        "{name} is not built: run `cargo test` without selecting targets"
    );
    let mut command = Command::new(program);
    for (variable, _) in env::vars_os() {
        if variable.to_string_lossy().starts_with("ANTHROPIC_") {
            command.env_remove(variable);
        }
    }
    command
}

/// Checks that the program succeeds and prints these pieces in this order.
#[track_caller]
fn prints(command: &mut Command, pieces: &[&str]) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let printed = String::from_utf8(stdout).unwrap();
    assert!(
        status.success(),
        "{printed}{}",
        String::from_utf8_lossy(&stderr)
    );
    let mut rest = printed.as_str();
    for piece in pieces {
        let found = rest.split_once(piece);
        rest = found
            .unwrap_or_else(|| panic!("{piece:?} is missing or early in:\n{printed}"))
            .1;
    }
    printed
}

#[test]
fn quickstart() {
    let pieces = [
        "scripted model",
        "-> count_letter(",
        "<- count_letter: 3",
        "occurs 3 times",
    ];
    prints(&mut example("quickstart"), &pieces);
    prints(example("quickstart").env("ANTHROPIC_API_KEY", ""), &pieces);
}

#[tokio::test(flavor = "multi_thread")]
async fn with_a_key_the_quickstart_asks_the_base_url_and_fails_if_the_api_does() {
    let model = ScriptedModel::start([
        Reply::call("count_letter", json!({"word": "Anagram", "letter": "a"})).into(),
        Reply::text("From \u{1b}[2Jthe base URL.").into(),
        Step::error(401, "invalid x-api-key"),
    ])
    .await
    .unwrap();
    let mut command = example("quickstart");
    command
        .env("ANTHROPIC_API_KEY", "key")
        .env("ANTHROPIC_BASE_URL", model.url());

    let printed = prints(&mut command, &["<- count_letter: 3", "the base URL."]);
    assert!(
        !printed.contains("scripted") && !printed.contains('\u{1b}'),
        "{printed}"
    );
    assert_eq!(model.requests().len(), 2);

    let refused = command.output().unwrap();
    assert!(!refused.status.success());
    assert!(String::from_utf8_lossy(&refused.stderr).contains("invalid x-api-key"));
}

#[test]
fn parallel_calls() {
    let pieces = [
        "Busan",
        "Lyon",
        "Ohio",
        "<- count_stock",
        "They have 49 bicycles.",
    ];
    let printed = prints(&mut example("parallel_calls"), &pieces);
    assert!(printed.rfind("->") < printed.find("<-"), "{printed}");
}

#[test]
fn errors_and_retries() {
    let pieces = [
        "retrying the request",
        "<- track_parcel failed",
        "turn limit",
        "retrying track_parcel: the carrier is busy",
        "Your parcel is at the depot in Incheon.",
    ];
    prints(&mut example("errors_and_retries"), &pieces);
}

#[test]
fn streaming() {
    let pieces = [
        "surer than",
        "I will",
        r#"{"number":9699691}"#,
        "are [347,27953]",
        "[done in 2 turns]",
    ];
    prints(&mut example("streaming"), &pieces);
}

#[test]
fn forced_choice() {
    prints(
        &mut example("forced_choice"),
        &["-> return_policy", "I checked.", "45 days"],
    );
}

#[test]
fn extraction() {
    prints(
        &mut example("extraction"),
        &["12 of product 5120, Express delivery"],
    );
}

#[test]
fn routing() {
    let pieces = [
        "=> Sales",
        "Part 20 costs 80 cents.",
        "=> Shipping",
        "Delivery to NO takes 6",
        "=> Sales",
        "Part 75 costs 190 cents.",
        "(cache: 0 tokens written",
    ];
    let printed = prints(&mut example("routing"), &pieces);
    assert_eq!(printed.matches(" 0 read)").count(), 1, "{printed}");
}

#[test]
fn approval() {
    let pieces = [
        "approval: 2",
        "new process",
        "First: Refunded $40",
        "Second: Not run",
        "manager",
    ];
    let printed = prints(&mut example("approval"), &pieces);
    assert_eq!(printed.matches("-> refund").count(), 1, "{printed}");
}

#[test]
fn testing() {
    prints(&mut example("testing"), &["All three checks passed."]);
}

#[test]
#[cfg(feature = "service")]
fn service() {
    let printed = prints(&mut example("service"), &["scripted model"]);
    for answer in [
        "token-a: You ordered a kettle",
        "token-b: You ordered two chairs",
        "token-c: You ordered a tent",
    ] {
        assert!(printed.contains(answer), "{printed}");
    }
}

#[test]
#[cfg(feature = "analysis")]
fn analysis() {
    let pieces = ["<- query_database", "mean of $1500", "median of $1525"];
    let printed = prints(&mut example("analysis"), &pieces);
    let file = printed.split_once("The chart is in ").unwrap().1.trim_end();
    assert!(std::fs::read(file).unwrap().starts_with(b"\x89PNG"));
    std::fs::remove_file(file).unwrap();
}

#[test]
#[cfg(feature = "weather")]
fn weather() {
    let pieces = [
        "sample data from a local server",
        "-> get_weather",
        "-> get_exchange_rate",
        "Seoul is partly cloudy, 15°C; and 1 USD = 1400 KRW.",
    ];
    prints(&mut example("weather"), &pieces);
}

#[test]
fn every_example_is_declared_listed_tested_and_opens_with_its_command() {
    for entry in std::fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .strip_suffix(".rs")
        else {
            continue;
        };
        let source = std::fs::read_to_string(&path).unwrap();
        assert!(
            source.starts_with(&format!("//! `cargo run --example {name}")),
            "{name}"
        );
        assert!(
            include_str!("../Cargo.toml").contains(&format!("\"{name}.rs\"")),
            "{name}"
        );
        assert!(
            include_str!("../README.md").contains(&format!("({name}.rs)")),
            "{name}"
        );
        assert!(
            include_str!("run.rs").contains(&format!("fn {name}()")),
            "{name}"
        );
    }
}
