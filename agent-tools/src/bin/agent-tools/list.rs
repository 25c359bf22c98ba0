//! The `list` command.

use std::fmt::Write;

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;

use crate::catalog::Toolbox;
use crate::config::Config;
use crate::output::{self, BOLD, DIM};
use crate::{Status, setup};

pub async fn list(config: &Config, as_json: bool) -> Result<Status> {
    let toolbox = Toolbox::open(config, setup::guard(config)?).await?;
    let text = match as_json {
        true => serde_json::to_string(&toolbox.tools)? + "\n",
        false => table(&toolbox)?,
    };
    Ok(output::status_of(output::print(&text)))
}

fn table(toolbox: &Toolbox) -> Result<String> {
    let (bold, dim) = match AutoStream::choice(&std::io::stdout()) {
        ColorChoice::Never => Default::default(),
        _ => (BOLD, DIM),
    };
    let mut table = String::new();
    for entries in toolbox.entries.chunk_by(|a, b| a.category == b.category) {
        writeln!(table, "{bold}{}{bold:#}", entries[0].category.name())?;
        for entry in entries {
            let name = entry.name;
            let Some(tool) = toolbox.tools.get(name) else {
                writeln!(
                    table,
                    "  {dim}{name:<22} off        needs {}{dim:#}",
                    entry.needs
                )?;
                continue;
            };
            let kind = if tool.is_read_only() {
                "read-only"
            } else {
                "acts"
            };
            writeln!(
                table,
                "  {name:<22} {kind:<10} {}",
                first_clause(tool.description())
            )?;
        }
    }
    Ok(table)
}

fn first_clause(description: &str) -> String {
    let line = description.replace('\n', " ");
    let ends = [". ", ": ", "; "]
        .into_iter()
        .filter_map(|end| line.find(end));
    line[..ends.min().unwrap_or(line.len())]
        .trim_end_matches('.')
        .to_owned()
}
