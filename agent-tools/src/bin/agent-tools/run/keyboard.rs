//! Lines from the user: edited at a terminal, or read from a pipe.

use std::io::{self, BufRead, IsTerminal};

use anyhow::{Context, Result};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, DefaultEditor};
use tokio::task::{JoinHandle, spawn_blocking};

use crate::input;

pub enum Line {
    Text(String),
    Interrupted,
    End,
}

/// A read on a thread of its own, which hands the chat's editor back.
type Reading = JoinHandle<Result<(Line, Option<DefaultEditor>)>>;

pub struct Keyboard {
    is_terminal: bool,
    /// The chat's editor, which holds its history.
    editor: Option<DefaultEditor>,
    /// A read cannot be cancelled, so one that was abandoned serves the next prompt.
    reading: Option<Reading>,
    #[cfg(unix)]
    modes: Option<rustix::termios::Termios>,
}

impl Keyboard {
    pub fn new() -> Self {
        Self {
            // Questions are shown on standard error.
            is_terminal: io::stdin().is_terminal() && io::stderr().is_terminal(),
            editor: None,
            reading: None,
            #[cfg(unix)]
            modes: rustix::termios::tcgetattr(io::stdin()).ok(),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// The next prompt of a chat.
    pub async fn prompt(&mut self) -> Result<Line> {
        if self.reading.is_none() {
            let (editor, is_terminal) = (self.editor.take(), self.is_terminal);
            self.reading = Some(spawn_blocking(move || {
                if !is_terminal {
                    return Ok((piped_line().context("cannot read standard input")?, None));
                }
                let mut editor = editor.map_or_else(new_editor, Ok)?;
                Ok((edited_line(&mut editor, "> ")?, Some(editor)))
            }));
        }
        self.finish_reading().await
    }

    /// The answer to a question. What was typed before it appeared does not count.
    pub async fn ask(&mut self, question: String) -> Result<Line> {
        #[cfg(unix)]
        rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush)?;
        self.reading = Some(spawn_blocking(move || {
            Ok((edited_line(&mut new_editor()?, &question)?, None))
        }));
        self.finish_reading().await
    }

    async fn finish_reading(&mut self) -> Result<Line> {
        let Some(reading) = &mut self.reading else {
            return Ok(Line::End);
        };
        let read = reading.await;
        self.reading = None;
        let (line, editor) = read??;
        self.editor = editor.or(self.editor.take());
        Ok(line)
    }
}

#[cfg(unix)]
impl Drop for Keyboard {
    /// An abandoned read would leave the terminal raw.
    fn drop(&mut self) {
        if let (Some(modes), Some(_)) = (&self.modes, &self.reading) {
            _ = rustix::termios::tcsetattr(
                io::stdin(),
                rustix::termios::OptionalActions::Now,
                modes,
            );
        }
    }
}

fn new_editor() -> rustyline::Result<DefaultEditor> {
    // Standard output may be a file, and is for answers alone.
    let behavior = match io::stdout().is_terminal() {
        true => Behavior::Stdio,
        false => Behavior::PreferTerm,
    };
    let config = rustyline::Config::builder().behavior(behavior);
    DefaultEditor::with_config(config.auto_add_history(true).build())
}

fn edited_line(editor: &mut DefaultEditor, prompt: &str) -> Result<Line> {
    match editor.readline(prompt) {
        Ok(text) => Ok(Line::Text(text)),
        Err(ReadlineError::Interrupted) => Ok(Line::Interrupted),
        Err(ReadlineError::Eof) => Ok(Line::End),
        Err(error) => Err(error).context("cannot read from the terminal"),
    }
}

fn piped_line() -> Result<Line> {
    let mut bytes = Vec::new();
    io::Read::take(io::stdin().lock(), input::MAX_BYTES + 1).read_until(b'\n', &mut bytes)?;
    Ok(match bytes.is_empty() {
        true => Line::End,
        false => Line::Text(input::text(&*bytes)?.trim_end().into()),
    })
}
