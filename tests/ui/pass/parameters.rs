use agent_core::{ToolSet, tool, tool_set};
use std::path::Path;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Page<T> {
    items: Vec<T>,
}

struct Limits {
    most: usize,
}

/// Has patterns where the model needs no name, or is given one.
#[tool]
fn patterns(
    #[state] Limits { most }: &Limits,
    #[context] _: &u8,
    #[arg(name = "point")] (x, y): (usize, usize),
) -> usize {
    (x + y).min(*most)
}

/// Has lifetimes, and a generic type that is filled in.
#[tool]
async fn lifetimes<'a, 'b: 'a>(
    first: &'a str,
    rest: Vec<Option<&'b str>>,
    page: Page<u8>,
) -> &'a str {
    rest.get(page.items.len())
        .copied()
        .flatten()
        .unwrap_or(first)
}

/// Has state that is not sized, and a function pointer.
#[tool]
fn unsized_state(
    #[state] root: &Path,
    #[state] ports: &[u16],
    #[state] size: fn(&Path) -> usize,
) -> usize {
    size(root) + ports.len()
}

pub fn tools() -> ToolSet {
    let size: fn(&Path) -> usize = |path| path.as_os_str().len();
    tool_set![
        patterns(Limits { most: 9 }),
        lifetimes,
        unsized_state(Path::new("."), vec![80], size)
    ]
}
