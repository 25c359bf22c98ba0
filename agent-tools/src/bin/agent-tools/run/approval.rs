//! What the user is asked before it happens, and in which words.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use agent_core::{Agent, Decision, ToolCall, ToolSet};
use agent_tools::http::{Guard, Url};
use anyhow::Result;
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

/// The tools that go through the guard. Their downloads have time limits that leave out a question.
const GUARDED: [&str; 3] = ["fetch_url", "scrape_structured", "call_rest_api"];
const A_YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
/// The height of a small terminal.
const SCREEN_LINES: usize = 24;

pub enum Subject {
    Call(ToolCall),
    Host(Url),
}

pub struct Question {
    pub subject: Subject,
    reply: oneshot::Sender<bool>,
}

/// Passes questions from the tools' tasks to the one place that writes to the terminal.
#[derive(Clone)]
pub struct Approver(mpsc::UnboundedSender<Question>);

impl Approver {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Question>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn ask_about_hosts(&self, guard: Guard) -> Guard {
        let approver = self.clone();
        guard.approve_with(move |url| approver.clone().allows(Subject::Host(url)))
    }

    /// The hook runs before a call's time limit starts.
    pub fn ask_about_calls(self, agent: Agent) -> Agent {
        agent.hook(move |call| {
            let approver = self.clone();
            async move {
                match call.is_read_only() || approver.allows(Subject::Call(call)).await {
                    true => Decision::allow(),
                    false => Decision::deny("The user has not approved it."),
                }
            }
        })
    }

    async fn allows(self, subject: Subject) -> bool {
        let (reply, answer) = oneshot::channel();
        self.0.send(Question { subject, reply }).is_ok() && answer.await == Ok(true)
    }
}

/// The tools, without the time limits that would count the wait for an answer about a host.
pub fn patient(offered: &ToolSet) -> Result<ToolSet> {
    let mut tools = ToolSet::new();
    for tool in offered.iter().cloned() {
        tools = tools.merge(match GUARDED.contains(&tool.name()) {
            true => tool.timeout(A_YEAR),
            false => tool,
        })?;
    }
    Ok(tools)
}

impl Question {
    /// Whether its call has been cancelled.
    pub fn is_withdrawn(&self) -> bool {
        self.reply.is_closed()
    }

    pub fn answer(self, is_allowed: bool) {
        _ = self.reply.send(is_allowed);
    }
}

impl Subject {
    /// Everything that a yes allows, never shortened.
    pub fn details(&self) -> String {
        let call = match self {
            Self::Host(url) => return format!("? {url}"),
            Self::Call(call) => call,
        };
        let mut details = format!("? {}", call.name());
        let arguments = serde_json::from_str::<BTreeMap<String, &RawValue>>(call.input());
        let Ok(arguments) = arguments else {
            return format!("{details} {:?}", call.input());
        };
        for (name, value) in arguments {
            let text = serde_json::from_str(value.get()).unwrap_or_else(|_| value.to_string());
            // The bar keeps a line of a value from passing for another argument.
            let gap = if text.contains('\n') { "\n  | " } else { " " };
            _ = write!(
                details,
                "\n  {}:{gap}{}",
                name.escape_debug(),
                text.replace('\n', "\n  | ")
            );
        }
        reveal(&details)
    }

    pub fn wording(&self) -> String {
        let details = self.details();
        let lines: usize = details.lines().map(|line| 1 + line.len() / 80).sum();
        let scrolled = if lines >= SCREEN_LINES {
            format!(" (about {lines} lines above)")
        } else {
            String::new()
        };
        match self {
            Self::Call(call) => format!("Allow {}{scrolled}? [y]es, [N]o, [a]lways: ", call.name()),
            Self::Host(url) => format!("Allow requests to {}? [y]es, [N]o: ", url.authority()),
        }
    }

    pub fn why_denied(&self) -> String {
        let what = match self {
            Self::Call(call) => format!("{} is not read-only", call.name()),
            Self::Host(url) => format!("{} is a new host", url.authority()),
        };
        format!("Denied: {what}, and there is no terminal to ask on. Pass --yes to allow it.")
    }
}

/// Spells out the characters that have no shape, in which a whole message can pass unseen.
fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        // Unicode's default-ignorable code points.
        match u32::from(character) {
            0xad
            | 0x34f
            | 0x61c
            | 0x115f..=0x1160
            | 0x17b4..=0x17b5
            | 0x180b..=0x180f
            | 0x200b..=0x200f
            | 0x202a..=0x202e
            | 0x2060..=0x206f
            | 0x3164
            | 0xfe00..=0xfe0f
            | 0xfeff
            | 0xffa0
            | 0xfff0..=0xfff8
            | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a
            | 0xe0000..=0xe0fff => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown
}
