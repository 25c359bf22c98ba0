//! Readies the model's SQL for the server.
//!
//! The scanner here only numbers placeholders and drops a final semicolon. Nothing rests on its
//! being right: the server parses the result on its own before it is run.

use crate::database::{catalog::mentions, failure::Failure};

/// What a read-only transaction still allows: acting on other sessions or servers, changing the
/// role, reading password hashes, and running SQL from a string, which would hide the others.
const REFUSED_NAMES: [&str; 20] = [
    "pg_terminate_backend",
    "pg_cancel_backend",
    "pg_logical_emit_message",
    "set_config",
    "dblink",
    "dblink_connect",
    "dblink_connect_u",
    "dblink_exec",
    "pg_authid",
    "pg_shadow",
    "pg_user_mapping",
    "query_to_xml",
    "query_to_xmlschema",
    "query_to_xml_and_xmlschema",
    "table_to_xml",
    "table_to_xml_and_xmlschema",
    "schema_to_xml",
    "schema_to_xml_and_xmlschema",
    "ts_stat",
    "ts_rewrite",
];

pub(super) struct Query {
    /// One statement with `$n` placeholders and no semicolon.
    pub text: String,
    /// `EXPLAIN` and `SHOW` return text already, and cannot be subqueries.
    pub is_report: bool,
}

impl Query {
    pub fn parse(sql: &str, values: usize) -> Result<Self, Failure> {
        refuse_names(sql)?;
        let tokens = tokens(sql);
        let end = tokens
            .iter()
            .position(|token| *token == ";")
            .unwrap_or(tokens.len());
        let (tokens, tail) = tokens.split_at(end);
        let first = tokens.iter().find(|token| !is_blank(token));
        let Some(first) =
            first.filter(|_| tail.iter().all(|token| *token == ";" || is_blank(token)))
        else {
            return Err(Failure::not_one_statement());
        };
        let is_report = ["explain", "show"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word));

        // `?` is also a JSON operator, so it is a placeholder only where no other kind is used.
        let number = |token: &str, sign| token.strip_prefix(sign)?.parse::<usize>().ok();
        let mut highest = tokens
            .iter()
            .filter_map(|token| number(token, '$'))
            .max()
            .unwrap_or(0);
        let renumber = highest == 0 && values > 0;
        let mut text = String::with_capacity(sql.len());
        for token in tokens {
            if renumber && token.starts_with('?') {
                let position = number(token, '?').unwrap_or(highest.saturating_add(1));
                highest = highest.max(position);
                text.push_str(&format!(" ${position} "));
            } else {
                text.push_str(token);
            }
        }
        if highest != values {
            return Err(Failure::parameter_count(highest, values));
        }
        Ok(Self { text, is_report })
    }
}

/// Looks at the raw text, strings and comments included, so that no quoting can hide a name.
fn refuse_names(sql: &str) -> Result<(), Failure> {
    let sql = sql.to_ascii_lowercase();
    let escaped_name = sql.contains("u&\"").then_some("U&\"...\"");
    match REFUSED_NAMES
        .into_iter()
        .find(|name| mentions(&sql, name))
        .or(escaped_name)
    {
        Some(name) => Err(Failure::other(format!(
            "query_database is read-only and does not allow {name}. \
             If that is only text to look for, pass it in `params`."
        ))),
        None => Ok(()),
    }
}

fn is_blank(token: &str) -> bool {
    token.trim_ascii().is_empty() || token.starts_with("--") || token.starts_with("/*")
}

fn tokens(mut sql: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !sql.is_empty() {
        let (token, rest) = sql.split_at(token_length(sql).unwrap_or(sql.len()));
        tokens.push(token);
        sql = rest;
    }
    tokens
}

/// `None` if the token runs to the end of the text.
fn token_length(sql: &str) -> Option<usize> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii();
    match sql.as_bytes() {
        [b'-', b'-', ..] => sql.find(['\n', '\r']),
        [b'/', b'*', ..] => comment_length(sql.as_bytes()),
        [b'e' | b'E', b'\'', ..] => escaped_string_length(sql.as_bytes()),
        // A doubled quote reads as two tokens, which comes to the same.
        [quote @ (b'\'' | b'"'), ..] => Some(sql[1..].find(char::from(*quote))? + 2),
        [b'$' | b'?', b'0'..=b'9', ..] => Some(sql[1..].find(|c: char| !c.is_ascii_digit())? + 1),
        [b'$', ..] => {
            let name_end = sql[1..].find(|c| !in_word(c))? + 1;
            if !sql[name_end..].starts_with('$') {
                return Some(name_end);
            }
            let (tag, body) = sql.split_at(name_end + 1);
            Some(body.find(tag)? + 2 * tag.len())
        }
        _ if sql.starts_with(in_word) => sql.find(|c| !in_word(c) && c != '$'),
        _ => Some(1),
    }
}

fn comment_length(sql: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1_usize, 2);
    while depth > 0 {
        match sql.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn escaped_string_length(sql: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        match sql.get(at..)? {
            [b'\\', ..] | [b'\'', b'\'', ..] => at += 2,
            [b'\'', ..] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_question_marks_are_numbered() {
        let quoted = r#"SELECT '?'';', "?;", E'\'?;', $a$?;$$ $a$, a$1 /* ? /* ; */ ? */ -- ?;"#;
        let query = Query::parse(&format!("{quoted}\n,?,?; -- end"), 2).unwrap();
        assert_eq!(query.text, format!("{quoted}\n, $1 , $2 "));
    }

    #[test]
    fn the_json_operator_is_left_alone() {
        for (sql, values) in [("SELECT j ? 'a' FROM t", 0), ("SELECT j ? $1 FROM t", 1)] {
            assert_eq!(Query::parse(sql, values).unwrap().text, sql);
        }
    }

    #[test]
    fn any_text_splits_into_tokens_that_add_up_to_it() {
        let alphabet: Vec<char> = "'\"$?;-/*\\eE1a é😀\n".chars().collect();
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let sql: String = (0..random.usize(..12))
                .map(|_| alphabet[random.usize(..alphabet.len())])
                .collect();
            assert_eq!(tokens(&sql).concat(), sql);
        }
    }
}
