//! The `run` command: one prompt, or a chat.

mod approval;
mod exchange;
mod keyboard;
mod screen;
mod session;

use std::num::NonZero;

use agent_core::{Agent, Client, Conversation};
use anyhow::{Result, ensure};

use crate::catalog::Toolbox;
use crate::config::Config;
use crate::output::{self, DIM};
use crate::setup::{self, Configure};
use crate::signals::{Signals, Stop};
use crate::{Status, input};
use approval::Approver;
use exchange::Chat;
use keyboard::{Keyboard, Line};
use screen::Screen;
use session::Session;

const DEFAULT_MAX_TURNS: u32 = 50;

pub async fn run(config: &Config, prompt: Option<String>) -> Result<Status> {
    let settings = &config.run;
    let mut agent = Agent::new(Client::from_env()?)
        .with(settings.model.as_ref(), Agent::model)
        .with(settings.system.as_ref(), Agent::system)
        .with(settings.max_tokens.map(NonZero::get), Agent::max_tokens)
        .with(settings.compact_at.map(NonZero::get), Agent::compact_at);
    let prompt = match prompt {
        Some(given) => Some(input::argument(given).await?),
        None => None,
    };
    ensure!(
        prompt.as_ref().is_none_or(|text| !text.trim().is_empty()),
        "the prompt is blank; leave it out for a chat"
    );

    let (approver, questions) = Approver::new();
    let guard = setup::guard(config)?;
    agent = match config.yes {
        true => agent.tools(Toolbox::offer(config, guard).await?),
        false => {
            let tools = Toolbox::offer(config, approver.ask_about_hosts(guard)).await?;
            approver.ask_about_calls(agent.tools(approval::patient(&tools)?))
        }
    };

    let (session, mut conversation) = Session::open(settings.session.as_deref())?;
    let mut chat = Chat {
        agent,
        max_turns: settings.max_turns.map_or(DEFAULT_MAX_TURNS, NonZero::get),
        session,
        screen: Screen::new(config.output_dir.clone()),
        keyboard: Keyboard::new(),
        signals: Signals::catch()?,
        questions,
        always_allowed: Default::default(),
        stop: None,
    };
    let status = match prompt {
        Some(prompt) => chat.exchange(&mut conversation, prompt).await,
        None => converse(&mut chat, &mut conversation).await,
    };
    chat.screen.totals();
    // The set-up was good, so whatever went wrong since is a failure of the run.
    Ok(status.unwrap_or_else(|error| output::status_of(Err(error))))
}

/// Answers each line until the input ends.
async fn converse(chat: &mut Chat, conversation: &mut Conversation) -> Result<Status> {
    const KEYS: &str = "Ctrl-C stops a turn, Ctrl-D ends the chat.";
    let is_watched = chat.keyboard.is_terminal();
    if is_watched {
        output::note(DIM, KEYS);
    }
    let mut status = Status::Done;
    while chat.stop != Some(Stop::Terminate) {
        let line = tokio::select! {
            biased;
            stop = chat.signals.next() => match stop {
                Stop::Interrupt => Line::Interrupted,
                Stop::Terminate => break,
            },
            line = chat.keyboard.prompt() => line?,
        };
        match line {
            Line::Text(text) if text.trim().is_empty() => {}
            Line::Text(text) => {
                // A person has seen the failure and gone on; a script has only the exit status.
                if chat.exchange(conversation, text).await? == Status::Failed && !is_watched {
                    status = Status::Failed;
                }
            }
            Line::Interrupted if is_watched => output::note(DIM, KEYS),
            Line::Interrupted => break,
            Line::End => return Ok(status),
        }
    }
    Ok(Status::Failed)
}
