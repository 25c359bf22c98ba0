//! Reaching people: [`send_email`], [`send_slack_message`] and [`create_calendar_event`].
//!
//! What these tools send cannot be recalled, so a send whose outcome is unknown is never repeated.

mod calendar;
mod mail;
mod recipients;
mod slack;
mod text;

use agent_core::{ToolSet, tool_set};

pub use calendar::{Calendar, Google, create_calendar_event};
pub use mail::{Mailer, send_email};
pub use slack::{Slack, send_slack_message};

use crate::http::InvalidSetting;

/// The state of the communication tools. Each tool is on offer once its service is set.
#[derive(Clone, Debug, Default)]
pub struct Communication {
    mailer: Option<Mailer>,
    slack: Option<Slack>,
    calendar: Option<Calendar>,
}

impl Communication {
    /// No service, and so no tool.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds [`send_email`].
    pub fn mailer(mut self, mailer: Mailer) -> Self {
        self.mailer = Some(mailer);
        self
    }

    /// Adds [`send_slack_message`].
    pub fn slack(mut self, slack: Slack) -> Self {
        self.slack = Some(slack);
        self
    }

    /// Adds [`create_calendar_event`].
    pub fn calendar(mut self, calendar: Calendar) -> Self {
        self.calendar = Some(calendar);
        self
    }
}

/// The tools whose services are set.
pub fn tools(state: Communication) -> ToolSet {
    let mail = state.mailer.map(|mailer| tool_set![send_email(mailer)]);
    let slack = state
        .slack
        .map(|slack| tool_set![send_slack_message(slack)]);
    let calendar = state
        .calendar
        .map(|calendar| tool_set![create_calendar_event(calendar)]);
    let [mail, slack, calendar] = [mail, slack, calendar].map(Option::unwrap_or_default);
    tool_set![..mail, ..slack, ..calendar]
}

fn variable(name: &str) -> Result<String, InvalidSetting> {
    let value = std::env::var(name).ok().filter(|v| !v.trim().is_empty());
    value.ok_or_else(|| InvalidSetting(format!("the environment variable {name} is not set")))
}
