//! Which tools there are, which are selected, and what turns each on.

use agent_core::ToolSet;
use agent_tools::http::Guard;
use anyhow::{Result, bail, ensure};

use crate::config::Config;
use crate::output::{self, YELLOW};
use crate::setup;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Database,
    Web,
    Files,
    Api,
    Math,
    Communication,
    Code,
    Chart,
}

impl Category {
    pub fn name(self) -> &'static str {
        match self {
            Self::Database => "database",
            Self::Web => "web",
            Self::Files => "files",
            Self::Api => "api",
            Self::Math => "math",
            Self::Communication => "communication",
            Self::Code => "code",
            Self::Chart => "chart",
        }
    }
}

pub struct Entry {
    pub category: Category,
    pub name: &'static str,
    /// The setting that turns it on.
    pub needs: &'static str,
}

const fn entry(category: Category, name: &'static str, needs: &'static str) -> Entry {
    Entry {
        category,
        name,
        needs,
    }
}

const NOTHING: &str = "";
const ROOT: &str = "--root DIR";
const WRITABLE_ROOT: &str = "--root DIR, without `read_only` in [files]";
const WRITABLE_DATABASE: &str = "--database URL, without `read_only` in [sql]";
const SMTP: &str = "SMTP_URL, SMTP_FROM and --allow-recipient";

static ENTRIES: [Entry; 21] = [
    entry(Category::Database, "query_database", "--database URL"),
    entry(Category::Database, "insert_record", WRITABLE_DATABASE),
    entry(Category::Database, "update_record", WRITABLE_DATABASE),
    entry(Category::Web, "search_web", NOTHING),
    entry(Category::Web, "fetch_url", NOTHING),
    entry(Category::Web, "scrape_structured", NOTHING),
    entry(Category::Files, "read_file", ROOT),
    entry(Category::Files, "write_file", WRITABLE_ROOT),
    entry(Category::Files, "list_directory", ROOT),
    entry(Category::Api, "call_rest_api", NOTHING),
    entry(Category::Api, "get_weather", NOTHING),
    entry(Category::Api, "get_exchange_rate", NOTHING),
    entry(Category::Math, "calculate", NOTHING),
    entry(Category::Math, "convert_units", NOTHING),
    entry(Category::Math, "run_statistics", NOTHING),
    entry(Category::Communication, "send_email", SMTP),
    entry(
        Category::Communication,
        "send_slack_message",
        "SLACK_BOT_TOKEN",
    ),
    entry(
        Category::Communication,
        "create_calendar_event",
        "--calendar DIR|URL",
    ),
    entry(Category::Code, "run_python", WRITABLE_ROOT),
    entry(Category::Code, "execute_bash", WRITABLE_ROOT),
    entry(Category::Chart, "render_chart", NOTHING),
];

impl Entry {
    pub fn why_off(&self) -> String {
        format!("`{}` is off: it needs {}", self.name, self.needs)
    }

    fn answers_to(&self, word: &str) -> bool {
        [self.name, self.category.name()].contains(&word.trim())
    }
}

/// The selected tools, and those of them that are set up.
pub struct Toolbox {
    pub entries: Vec<&'static Entry>,
    pub tools: ToolSet,
}

impl Toolbox {
    pub async fn open(config: &Config, guard: Guard) -> Result<Self> {
        let entries = selected(config)?;
        let mut tools = ToolSet::new();
        for group in entries.chunk_by(|a, b| a.category == b.category) {
            let all = setup::tools(group[0].category, config, &guard).await?;
            tools = tools
                .merge(all.filter(|tool| group.iter().any(|entry| entry.name == tool.name())))?;
        }
        Ok(Self { entries, tools })
    }

    /// The tools for a model, after a warning for each word of `--tools` that gave none.
    pub async fn offer(config: &Config, guard: Guard) -> Result<ToolSet> {
        let Self { entries, tools } = Self::open(config, guard).await?;
        for word in config.tools.iter().flatten() {
            let named = || entries.iter().filter(|entry| entry.answers_to(word));
            if named().all(|entry| tools.get(entry.name).is_none()) {
                named().for_each(|entry| output::note(YELLOW, entry.why_off()));
            }
        }
        Ok(tools)
    }
}

/// The selected tool of this name.
pub fn find(config: &Config, name: &str) -> Result<&'static Entry> {
    if let Some(entry) = selected(config)?
        .into_iter()
        .find(|entry| entry.name == name)
    {
        return Ok(entry);
    }
    ensure!(
        ENTRIES.iter().all(|entry| entry.name != name),
        "`{name}` is left out by --tools"
    );
    bail!("there is no tool named `{name}`. {}", advice(name));
}

fn selected(config: &Config) -> Result<Vec<&'static Entry>> {
    let Some(words) = &config.tools else {
        return Ok(ENTRIES.iter().collect());
    };
    for word in words.iter().filter(|word| !word.trim().is_empty()) {
        let is_known = ENTRIES.iter().any(|entry| entry.answers_to(word));
        ensure!(
            is_known,
            "--tools: there is no tool or category named `{word}`. {}",
            advice(word)
        );
    }
    let is_named = |entry: &&Entry| words.iter().any(|word| entry.answers_to(word));
    Ok(ENTRIES.iter().filter(is_named).collect())
}

fn advice(word: &str) -> String {
    let scored = ENTRIES
        .iter()
        .map(|entry| (strsim::jaro_winkler(word, entry.name), entry.name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score > 0.8 => format!("Did you mean `{name}`?"),
        _ => "`agent-tools list` shows them all.".into(),
    }
}
