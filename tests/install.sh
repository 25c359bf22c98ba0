#!/usr/bin/env bash
# Installs the last commit in each way that a user can, outside the checkout, and runs a tool through the loop.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target} CARGO_PROFILE_DEV_DEBUG=false

git clone --quiet "$repository" "$work/clone"
git_url="git = \"file://$work/clone\""

# Runs a new crate called NAME, whose loop calls TOOL and must get 1024. The rest of its manifest is on standard input.
run_crate() {
    mkdir -p "$work/$1/src"
    printf '[package]\nname = "%s"\nedition = "2024"\n\n[dependencies]\n%s\n' "$1" "$(cat)" >"$work/$1/Cargo.toml"
    cat >"$work/$1/src/main.rs" <<RUST
#![allow(dead_code)]
use agent_core::{Agent, serde_json::json, testing::{Reply, ScriptedModel}, tokio, tool, tool_set};

/// Raise 2 to a power, as in "2**10".
#[tool]
async fn calculate(expression: &str) -> Option<u32> {
    2u32.checked_pow(expression.strip_prefix("2**")?.parse().ok()?)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let call = Reply::call("calculate", json!({"expression": "2**10"}));
    let model = ScriptedModel::start([call, Reply::text("Done.")]).await?;
    let agent = Agent::new(model.client()).tools(tool_set![$2]);
    let chat = agent.run("Go.").await?.into_conversation().ok_or("no conversation")?;
    let result = chat.messages().nth(2).ok_or("no result")?;
    assert!(result.contains(r#""content":"1024""#), "{result}");
    Ok(())
}
RUST
    (cd "$work/$1" && cargo run --quiet)
    echo "ok: $1"
}

run_crate core-from-git calculate <<TOML
agent-core = { $git_url, features = ["testing"] }
TOML

run_crate both-from-git agent_tools::math::calculate <<TOML
agent-core = { $git_url, features = ["testing"] }
agent-tools = { $git_url, features = ["math"] }
TOML

(cd "$work/clone" && cargo package --quiet --workspace --no-verify)
for name in agent-core agent-macros agent-tools; do
    mkdir "$work/$name"
    tar -xf "$CARGO_TARGET_DIR/package/$name"-[0-9]*.crate -C "$work/$name" --strip-components 1
done
run_crate from-packages agent_tools::math::calculate <<TOML
agent-core = { path = "../agent-core", features = ["testing"] }
agent-tools = { path = "../agent-tools", features = ["math", "chart"] }

[patch.crates-io]
agent-core = { path = "../agent-core" }
agent-macros = { path = "../agent-macros" }
TOML

cd "$work"
cargo install --quiet --debug --root program --git "file://$work/clone" agent-tools --features cli
[[ $(program/bin/agent-tools call calculate '{"expression": "2**10"}') == 1024 ]]
echo "ok: cargo install"
