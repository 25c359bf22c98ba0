//! The shapes of the common string formats. The parameter's own type has the last word.

use regex_lite::Regex;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

const DATE: &str = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])";
const TIME: &str = r"([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]\d\d:\d\d)";

pub(super) struct Format {
    pub example: &'static str,
    test: Test,
}

enum Test {
    Shape(Regex),
    Parser(fn(&str) -> bool),
}

impl Format {
    pub fn named(name: &str) -> Option<Self> {
        let shape = |pattern: &str| {
            Regex::new(&format!("^(?:{pattern})$"))
                .ok()
                .map(Test::Shape)
        };
        let parser = |test| Some(Test::Parser(test));
        let (example, test) = match name {
            "date" => ("a date such as 2026-03-01", shape(DATE)),
            "time" => ("a time such as 09:30:00Z", shape(TIME)),
            "date-time" => (
                "a date and time such as 2026-03-01T09:30:00Z",
                shape(&format!("{DATE}[Tt ]{TIME}")),
            ),
            "email" => ("an email address", shape(r"[^@\s]+@[^@\s]+")),
            "hostname" => (
                "a host name",
                shape(r"[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9.])?"),
            ),
            "uri" => (
                "a URL with its scheme",
                shape(r"[A-Za-z][A-Za-z0-9+.-]*:\S*"),
            ),
            "uuid" => (
                "a UUID",
                shape(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
            ),
            "ip" => ("an IP address", parser(parses::<IpAddr>)),
            "ipv4" => ("an IPv4 address", parser(parses::<Ipv4Addr>)),
            "ipv6" => ("an IPv6 address", parser(parses::<Ipv6Addr>)),
            _ => return None,
        };
        Some(Self {
            example,
            test: test?,
        })
    }

    pub fn accepts(&self, text: &str) -> bool {
        match &self.test {
            Test::Shape(shape) => shape.is_match(text),
            Test::Parser(parses) => parses(text),
        }
    }
}

fn parses<T: std::str::FromStr>(text: &str) -> bool {
    text.parse::<T>().is_ok()
}
