//! Mail addresses from the model, and the user's rules on who may be written to.

use lettre::Address;
use lettre::message::Mailbox;
use url::Host;

/// Every SMTP server must take this many recipients of one mail.
pub(super) const MAX_RECIPIENTS: usize = 100;
const MAX_ENTRY_BYTES: usize = 500;

/// Reads `ann@example.com` or `Ann <ann@example.com>`, with the domain in lower-case ASCII.
pub(super) fn parse(text: &str) -> Result<Mailbox, String> {
    let invalid = || {
        format!(
            "{:?} is not a mail address: give one address an entry, as ann@example.com \
             or \"Lee, Ann\" <ann@example.com>",
            text.chars().take(100).collect::<String>()
        )
    };
    let text = text.trim();
    // `=?` opens an encoded word, which a reader would turn into other text.
    if text.len() > MAX_ENTRY_BYTES || text.contains(char::is_control) || text.contains("=?") {
        return Err(invalid());
    }
    let Mailbox { name, email } = text.parse().map_err(|_| invalid())?;
    // Some servers forward `ann%elsewhere.org@example.com` and its like to the inner domain,
    // which would get around a rule on the outer one.
    if email.user().contains(['%', '!', '@', '"']) {
        return Err(invalid());
    }
    let domain = ascii_domain(email.domain()).ok_or_else(invalid)?;
    let email = Address::new(email.user(), domain).map_err(|_| invalid())?;
    Ok(Mailbox::new(name, email))
}

/// Reads a whole list, leaving out repeats. The error names every bad entry.
pub(super) fn parse_all(entries: &[String]) -> Result<Vec<Mailbox>, String> {
    let mut mailboxes: Vec<Mailbox> = Vec::new();
    let mut problems = Vec::new();
    for entry in entries {
        match parse(entry) {
            Ok(new) if mailboxes.iter().any(|old| old.email == new.email) => {}
            Ok(new) => mailboxes.push(new),
            Err(problem) => problems.push(problem),
        }
    }
    if problems.is_empty() {
        Ok(mailboxes)
    } else {
        Err(problems.join("; "))
    }
}

/// The bare addresses, separated by commas.
pub(super) fn list<'a>(mailboxes: impl IntoIterator<Item = &'a Mailbox>) -> String {
    let addresses: Vec<&str> = mailboxes.into_iter().map(|m| m.email.as_ref()).collect();
    addresses.join(", ")
}

fn ascii_domain(domain: &str) -> Option<String> {
    match Host::parse(domain) {
        Ok(Host::Domain(domain)) if !domain.contains(['*', ',']) => Some(domain),
        _ => None,
    }
}

/// Rules of the forms `ann@example.com`, `@example.com` and `*`. No rule allows nobody.
#[derive(Clone, Debug, Default)]
pub(super) struct AllowList(Vec<String>);

impl AllowList {
    pub(super) fn add(&mut self, rule: &str) -> Result<(), String> {
        let normal = match rule.trim() {
            "*" => Some("*".to_owned()),
            domain if domain.starts_with('@') => {
                ascii_domain(&domain[1..]).map(|d| format!("@{d}"))
            }
            address if address.starts_with("*@") => None,
            address => parse(address).ok().map(|m| m.email.to_string()),
        };
        self.0.push(normal.ok_or_else(|| {
            format!("{rule:?} is not a recipient rule: write ann@example.com, @example.com or *")
        })?);
        Ok(())
    }

    pub(super) fn allows(&self, mailbox: &Mailbox) -> bool {
        self.0.iter().any(|rule| {
            rule == "*"
                || rule.strip_prefix('@') == Some(mailbox.email.domain())
                || rule.eq_ignore_ascii_case(mailbox.email.as_ref())
        })
    }

    /// Fails, naming them, if any of `mailboxes` is not allowed.
    pub(super) fn check<'a>(
        &self,
        mailboxes: impl IntoIterator<Item = &'a Mailbox>,
    ) -> Result<(), String> {
        let refused = list(mailboxes.into_iter().filter(|m| !self.allows(m)));
        if refused.is_empty() {
            return Ok(());
        }
        // The rules stay unlisted: they can be a list of customers.
        let state = if self.0.is_empty() {
            "no recipient has been allowed yet"
        } else {
            "not among the allowed recipients"
        };
        Err(format!(
            "{refused}: {state}. Only the user can allow an address or its domain"
        ))
    }
}
