"""What a library costs to compile. Each measure is of a new crate with cargo's default profile."""

import shutil
import statistics
from pathlib import Path

from .process import measure
from .setup import BENCHES, REPOSITORY

OURS = "agent-core"
WITH_CLIENT = {
    OURS: f'agent-core = {{ path = "{REPOSITORY / OURS}" }}',
    "rig": 'rig = "=0.46.0"\nserde = { version = "1", features = ["derive"] }\nserde_json = "1"\nschemars = "1"',
}
WITHOUT_CLIENT = {
    OURS: f'agent-core = {{ path = "{REPOSITORY / OURS}", default-features = false }}',
    "llm-tool": 'llm-tool = "=0.10.5"',
}
DERIVES = 'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\nschemars = "1"'
TOKIO = 'tokio = { version = "1", features = ["macros", "rt-multi-thread"] }'
BUILD = ["cargo", "build", "--quiet", "--ignore-rust-version", "--target-dir", "target"]


def crate(folder: Path, dependencies: list[str], main: str) -> Path:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    package = '[package]\nname = "sample"\nversion = "0.0.0"\nedition = "2024"\n\n[workspace]\n\n[dependencies]\n'
    (folder / "Cargo.toml").write_text(package + "\n".join(dependencies) + "\n")
    (folder / "src" / "main.rs").write_text(main)
    return folder


def hundred_tools(library: str, edit: int) -> str:
    """`edit` is a number in the body of one tool."""
    if library == OURS:
        macro, error = "agent_core::tool", "agent_core::ToolError"
        gather = f"let set = agent_core::tool_set![{', '.join(f'search_{i:02}' for i in range(100))}];"
    else:
        macro, error = "llm_tool::llm_tool", "llm_tool::ToolError"
        gather = "let mut set = llm_tool::ToolRegistry::new();" + "".join(f"set.register(Search{i:02});" for i in range(100))
    tools = "".join(
        f"""
#[{macro}(description = "Search a customer's orders.")]
async fn search_{i:02}(
    /// The customer's ID.
    customer_id: String,
    /// Only orders with this status.
    status_filter: Option<Status>,
    /// Maximum number of orders.
    limit: Option<u32>,
) -> Result<String, {error}> {{
    Ok(format!("{{customer_id}}:{{}}", limit.unwrap_or({edit if i == 50 else 20})))
}}"""
        for i in range(100)
    )
    return f"""#![allow(unused, private_interfaces)]
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {{ Pending, Shipped, Delivered, Cancelled }}
{tools}
fn main() {{ {gather} assert_eq!(set.len(), 100); }}
"""


def rebuild_seconds(work: Path, runs: int) -> dict[str, float]:
    times: dict[str, list[float]] = {library: [] for library in WITHOUT_CLIENT}
    for edit in range(runs + 1):
        for library, dependency in WITHOUT_CLIENT.items():
            folder = crate(work / "rebuild" / library, [dependency, DERIVES], hundred_tools(library, 21 + edit))
            times[library].append(measure(BUILD, folder).cpu_ms / 1e3)
    # The first build also compiles the dependencies.
    return {library: statistics.median(seconds[1:]) for library, seconds in times.items()}


def clean_build_seconds(work: Path) -> dict[str, float]:
    times = {}
    for library, dependency in WITH_CLIENT.items():
        folder = work / "clean" / library
        shutil.rmtree(folder, ignore_errors=True)
        crate(folder, [dependency, TOKIO], (BENCHES / "builds" / f"{library}.rs").read_text())
        measure(["cargo", "fetch", "--quiet"], folder)
        times[library] = measure(BUILD, folder).cpu_ms / 1e3
        shutil.rmtree(folder)
    return times


def crate_counts(work: Path) -> dict[str, float]:
    """The library with its normal and build dependencies."""
    counts: dict[str, float] = {}
    for library, dependency in WITHOUT_CLIENT.items():
        folder = crate(work / "count" / library, [dependency], "fn main() {}\n")
        tree = measure(["cargo", "tree", "--quiet", "--edges", "normal,build", "--prefix", "none"], folder).output
        counts[library] = len({tuple(entry.split()[:2]) for entry in tree.splitlines()[1:]})
    return counts
