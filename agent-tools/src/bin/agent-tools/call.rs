//! The `call` command.

use std::io::IsTerminal;

use agent_core::ToolResult;
use anyhow::{Result, bail};

use crate::config::Config;
use crate::{Status, catalog, input, output, setup};

pub async fn call(config: &Config, name: &str, arguments: Option<String>) -> Result<Status> {
    let entry = catalog::find(config, name)?;
    let tools = setup::tools(entry.category, config, &setup::guard(config)?).await?;
    if tools.get(name).is_none() {
        bail!(entry.why_off());
    }
    let arguments = input::argument(arguments.unwrap_or_else(|| "{}".into())).await?;
    let result = tools.call(name, &arguments).await;
    let shown = output::status_of(show(&result, config));
    Ok(if result.is_error() {
        Status::Failed
    } else {
        shown
    })
}

fn show(result: &ToolResult, config: &Config) -> Result<()> {
    // A file or another program gets the text exactly.
    let mut text = match std::io::stdout().is_terminal() {
        true => output::harmless(&result.text()),
        false => result.text().into_owned(),
    };
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    output::print(&text)?;
    let saved = output::save_attachments(result.content(), config.output_dir.as_deref())?;
    saved
        .iter()
        .try_for_each(|path| output::print(&format!("{}\n", path.display())))
}
