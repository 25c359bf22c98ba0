//! Events in a CalDAV collection (RFC 4791), and the server's invitations (RFC 6638).

use agent_core::ToolError;
use lettre::message::Mailbox;
use reqwest::Method;

use super::{Event, Stored, ics, unconfirmed};
use crate::communication::recipients::{self, AllowList};
use crate::http::{BaseUrl, InvalidSetting, Request, Service};

#[derive(Clone, Debug)]
pub(super) struct CalDav {
    collection: BaseUrl,
    service: Service,
}

impl CalDav {
    pub(super) fn new(url: &str) -> Result<Self, InvalidSetting> {
        Ok(Self {
            collection: BaseUrl::parse("the CalDAV URL", url)?,
            service: Service::default(),
        })
    }

    pub(super) async fn store(
        &self,
        event: &Event<'_>,
        allowed: &AllowList,
    ) -> Result<Stored, ToolError> {
        let (mut invited, held): (Vec<&Mailbox>, Vec<&Mailbox>) =
            event.attendees.iter().partition(|a| allowed.allows(a));
        let invitations = if invited.is_empty() {
            "Nobody was invited: the attendees are only listed, since the user has not allowed \
             invitations to them."
                .to_owned()
        } else if let Some(obstacle) = self.obstacle_to_inviting(event).await? {
            invited.clear();
            format!("Nobody was invited: the attendees are only listed, since {obstacle}.")
        } else {
            let asked = recipients::list(invited.iter().copied());
            let held = recipients::list(held);
            let mut note = format!("The server was asked to invite {asked}.");
            if !held.is_empty() {
                note += &format!(" Only listed, since the user has not allowed them: {held}.");
            }
            note
        };

        let url = self.collection.join(&[&format!("{}.ics", event.id)]);
        let place = format!(
            "the CalDAV calendar: {}{}",
            url.origin().ascii_serialization(),
            url.path()
        );
        let request = Request::new(Method::PUT, url)
            .header("if-none-match", "*")
            .body("text/calendar; charset=utf-8", ics::render(event, &invited));
        let reply = self.service.send(request).await?;
        let advice = match reply.status.as_u16() {
            // A 200 with a page comes from something else at that address, such as a login form.
            200 if reply.body.is_empty() => return Ok(Stored { place, invitations }),
            201 | 204 => return Ok(Stored { place, invitations }),
            401 => "The user must check the login in the CalDAV URL.",
            300..=399 | 403..=405 | 409 => {
                "The user must check that the CalDAV URL names a calendar that they may write to."
            }
            _ => "",
        };
        Err(unconfirmed(&reply, advice))
    }

    async fn obstacle_to_inviting(&self, event: &Event<'_>) -> Result<Option<&str>, ToolError> {
        if event.organizer.is_none() {
            return Ok(Some("the user has set no organizer"));
        }
        let options = Request::new(Method::OPTIONS, self.collection.join(&[""]));
        let reply = self.service.send(options).await?;
        if reply.status.is_server_error() || reply.status == 429 {
            let status = reply.status;
            return Err(reply.error(format!(
                "No event was created: the calendar answered {status}."
            )));
        }
        let lists = reply.headers.get_all("dav").iter().flat_map(|v| v.to_str());
        let mut features = lists.flat_map(|list| list.split(','));
        let schedules = features.any(|feature| feature.trim() == "calendar-auto-schedule");
        Ok((!schedules).then_some("this server does not offer to send invitations"))
    }
}
