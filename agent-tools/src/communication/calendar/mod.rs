//! `create_calendar_event` and its state.

mod caldav;
mod folder;
mod google;
mod ics;
mod span;

use std::fmt::Display;
use std::path::PathBuf;

use agent_core::{ToolError, tool};
use jiff::tz::TimeZone;
use lettre::message::Mailbox;
use uuid::Uuid;

use self::caldav::CalDav;
pub use self::google::Google;
use self::span::Span;
use super::recipients::{self, AllowList, MAX_RECIPIENTS};
use super::text;
use crate::http::{InvalidSetting, Reply};

/// Where [`create_calendar_event`] puts events, and who may be invited to them.
#[derive(Clone, Debug)]
pub struct Calendar {
    store: Store,
    zone: Option<TimeZone>,
    organizer: Option<Mailbox>,
    allowed: AllowList,
}

#[derive(Clone, Debug)]
enum Store {
    Folder(PathBuf),
    CalDav(CalDav),
    Google(Google),
}

impl Calendar {
    /// One `.ics` file an event in `folder`, which is created on first use. Nobody is invited.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self::new(Store::Folder(folder.into()))
    }

    /// The CalDAV collection at `url`, such as `https://USER:PASSWORD@dav.example.com/ann/work/`.
    pub fn caldav(url: &str) -> Result<Self, InvalidSetting> {
        Ok(Self::new(Store::CalDav(CalDav::new(url)?)))
    }

    /// A Google calendar.
    pub fn google(google: Google) -> Self {
        Self::new(Store::Google(google))
    }

    /// The IANA zone, such as `Europe/Paris`, of times without an offset. Without one, such
    /// times are refused.
    pub fn time_zone(mut self, name: &str) -> Result<Self, InvalidSetting> {
        let zone = TimeZone::get(name.trim()).ok().filter(|z| !z.is_unknown());
        self.zone = Some(zone.ok_or_else(|| {
            InvalidSetting(format!(
                "{name:?} is not an IANA time zone such as Europe/Paris"
            ))
        })?);
        Ok(self)
    }

    /// The address of the calendar's owner. A CalDAV server invites nobody without it.
    pub fn organizer(mut self, address: &str) -> Result<Self, InvalidSetting> {
        let organizer = recipients::parse(address);
        self.organizer =
            Some(organizer.map_err(|why| InvalidSetting(format!("the organizer {why}")))?);
        Ok(self)
    }

    /// Allows invitations to `ann@example.com`, to `@example.com` or to `*` (anyone). Other
    /// attendees are only listed; on Google, where listing shares the event, they are refused.
    pub fn allow_recipient(mut self, rule: &str) -> Result<Self, InvalidSetting> {
        self.allowed.add(rule).map_err(InvalidSetting)?;
        Ok(self)
    }

    fn new(store: Store) -> Self {
        Self {
            store,
            zone: None,
            organizer: None,
            allowed: AllowList::default(),
        }
    }
}

/// An event that has passed every check.
struct Event<'a> {
    /// Lower-case hexadecimal, which suits a file name, a URL and Google alike.
    id: String,
    title: String,
    description: String,
    span: Span,
    organizer: Option<&'a Mailbox>,
    attendees: Vec<Mailbox>,
}

struct Stored {
    place: String,
    /// What became of the attendees, if there are any.
    invitations: String,
}

/// Creates an event in the user's calendar. Returns its times in UTC, where it was stored and
/// whether any attendee was invited.
#[tool(exclusive)]
pub async fn create_calendar_event(
    #[state] calendar: &Calendar,
    /// The name of the event.
    #[arg(min = 1, max = 1000)]
    title: &str,
    /// ISO 8601 with a UTC offset (2027-06-10T09:00:00-04:00) or a zone
    /// (2027-06-10T09:00:00[America/New_York]). A date alone makes an all-day event.
    start_time: &str,
    /// In the same form. For an all-day event, its last day: the same date for a single day.
    end_time: &str,
    /// Notes on the event, as plain text.
    #[arg(max = 100000)]
    description: Option<&str>,
    /// The attendees' email addresses, one an entry.
    attendees: Option<Vec<String>>,
) -> Result<String, ToolError> {
    let attendees = attendees.unwrap_or_default();
    if attendees.len() > MAX_RECIPIENTS {
        return Err(not_created(format!(
            "the limit is {MAX_RECIPIENTS} attendees"
        )));
    }
    let event = Event {
        id: Uuid::new_v4().simple().to_string(),
        title: text::clean(title),
        description: text::clean(description.unwrap_or_default()),
        span: Span::parse(start_time, end_time, calendar.zone.as_ref()).map_err(not_created)?,
        organizer: calendar.organizer.as_ref(),
        attendees: recipients::parse_all(&attendees).map_err(not_created)?,
    };
    if event.title.trim().is_empty() {
        return Err(not_created("the title is blank"));
    }
    let stored = match &calendar.store {
        Store::Folder(folder) => folder::store(folder, &event).await?,
        Store::CalDav(caldav) => caldav.store(&event, &calendar.allowed).await?,
        Store::Google(google) => google.store(&event, &calendar.allowed).await?,
    };
    let invitations = if event.attendees.is_empty() {
        "Nobody was invited."
    } else {
        &stored.invitations
    };
    Ok(format!(
        "Created {:?}, {}.\nIt is in {}\n{invitations}",
        event.title, event.span, stored.place
    ))
}

fn not_created(reason: impl Display) -> ToolError {
    ToolError::new(format!("No event was created: {reason}."))
}

/// The error for a reply that does not confirm the event.
fn unconfirmed(reply: &Reply, advice: &str) -> ToolError {
    let answer = format!("the calendar answered {} {}", reply.status, reply.excerpt());
    let answer = answer.trim_end();
    if reply.status.is_success() || reply.status.is_server_error() {
        ToolError::new(format!(
            "The outcome is unknown: {answer}. The event may exist; do not create it again \
             unless the user finds that it is missing."
        ))
    } else {
        reply.error(format!("No event was created: {answer}. {advice}").trim_end())
    }
}
