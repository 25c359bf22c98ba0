//! Shows a run: the answer on standard output, and everything else on standard error.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use agent_core::{Event, ToolCall, ToolResult, Usage};
use anyhow::Result;

use crate::output::{self, BOLD, DIM, GREEN, RED, YELLOW};

const MAX_ARGUMENT_CHARACTERS: usize = 300;
const MAX_RESULT_CHARACTERS: usize = 100;

#[derive(Default)]
pub struct Screen {
    output_dir: Option<PathBuf>,
    is_mid_line: bool,
    /// The ids of the calls that have been shown and have not ended.
    running: HashSet<String>,
    usage: Usage,
}

impl Screen {
    pub fn new(output_dir: Option<PathBuf>) -> Self {
        Self {
            output_dir,
            ..Self::default()
        }
    }

    pub fn show(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Text(text) => {
                let text = output::harmless(&text);
                if !text.is_empty() {
                    self.is_mid_line = !text.ends_with('\n');
                }
                output::print(&text)?;
            }
            Event::CallStart(call) => self.start(&call)?,
            Event::CallEnd {
                call,
                result,
                duration,
                ..
            } => self.end(&call, &result, duration)?,
            Event::Retry {
                call, wait, error, ..
            } => {
                self.end_line()?;
                let what = call.as_ref().map_or("the request", |call| call.name());
                let error = one_line(&error, MAX_ARGUMENT_CHARACTERS);
                output::note(
                    YELLOW,
                    format_args!("Trying {what} again in {wait:.1?}: {error}"),
                );
            }
            Event::Done(reply) => self.count(reply.usage()),
            _ => {}
        }
        Ok(())
    }

    /// Ends a line of the answer, so that what follows starts its own.
    pub fn end_line(&mut self) -> Result<()> {
        match std::mem::take(&mut self.is_mid_line) {
            true => output::print("\n"),
            false => Ok(()),
        }
    }

    pub fn count(&mut self, usage: Usage) {
        self.usage += usage;
    }

    pub fn totals(&self) {
        let (input, cached) = (
            self.usage.total_input_tokens(),
            self.usage.cache_read_tokens,
        );
        let output = self.usage.output_tokens;
        output::note(
            DIM,
            format_args!("Tokens: {input} input ({cached} from the cache), {output} output"),
        );
    }

    fn start(&mut self, call: &ToolCall) -> Result<()> {
        self.end_line()?;
        if self.running.insert(call.id().into()) {
            let line = format!("{} {}", call.name(), call.input());
            output::note(
                BOLD,
                format_args!("→ {}", one_line(&line, MAX_ARGUMENT_CHARACTERS)),
            );
        }
        Ok(())
    }

    fn end(&mut self, call: &ToolCall, result: &ToolResult, duration: Duration) -> Result<()> {
        // A call that was denied has not started.
        self.start(call)?;
        self.running.remove(call.id());
        let (style, outcome, most) = match result.is_error() {
            true => (RED, "failed", MAX_ARGUMENT_CHARACTERS),
            false => (GREEN, "ok", MAX_RESULT_CHARACTERS),
        };
        let line = format!(
            "{} {outcome} in {} ms: {}",
            call.name(),
            duration.as_millis(),
            result.text()
        );
        output::note(style, format_args!("← {}", one_line(&line, most)));
        // The model has the image either way, so the run goes on.
        match output::save_attachments(result.content(), self.output_dir.as_deref()) {
            Ok(paths) => paths
                .iter()
                .for_each(|path| output::note(BOLD, format_args!("Saved {}", path.display()))),
            Err(error) => output::error(error),
        }
        Ok(())
    }
}

fn one_line(text: &str, most: usize) -> String {
    let mut characters = text
        .split_whitespace()
        .flat_map(|word| [" ", word])
        .skip(1)
        .flat_map(str::chars);
    let mut line: String = characters.by_ref().take(most).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}
