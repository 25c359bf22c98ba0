//! Checks lists and objects, and rebuilds one when something in it was repaired.

use super::{
    json::{self, Types},
    number::canonical_text,
    problem::{MAX_PROBLEMS, Problem, listed, suggestion},
    rules::{Id, Length, Node, ObjectRules, Property},
    walk::{Verdict, Walk, not_json},
};
use serde_json::Value;
use std::{collections::BTreeSet, sync::LazyLock};

/// What is inside a value that the schema leaves open. Its depth is still limited.
static ANYTHING: LazyLock<Node> = LazyLock::new(|| Node::of(Types::ANY));

/// Room for the text of each property, on the stack where they are few.
#[inline]
pub(super) fn slots<'s, 't>(
    node: &Node,
    few: &'s mut [&'t str; 8],
    many: &'s mut Vec<&'t str>,
) -> &'s mut [&'t str] {
    let count = node.object.properties.len();
    few.get_mut(..count).unwrap_or_else(|| {
        many.resize(count, "");
        many
    })
}

impl Node {
    pub(super) fn has_no_container_rules(&self) -> bool {
        let (list, object) = (&self.list, &self.object);
        let ids = [list.rest, object.rest, object.names];
        ids == [None; 3]
            && [list.length, object.length] == [Length::default(); 2]
            && (list.leading.is_empty() && list.contains.is_none() && !list.unique)
            && (object.properties.is_empty() && object.patterns.is_empty())
            && object.also_required.is_empty()
    }
}

/// What checking the members or items of one container has found.
#[derive(Default)]
struct Findings {
    problems: Vec<Problem>,
    /// By position: the repaired text, which is empty to leave a member out.
    repairs: Vec<(usize, String)>,
    count: usize,
}

impl Findings {
    #[inline]
    fn record(&mut self, verdict: Verdict, place: impl Fn(Problem) -> Problem) {
        match verdict {
            Ok(None) => {}
            Ok(Some(text)) => self.repairs.push((self.count, text)),
            Err(problems) => self.problems.extend(problems.into_iter().map(place)),
        }
        self.count += 1;
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.problems.len() > MAX_PROBLEMS
    }

    #[inline]
    fn check_length(&mut self, length: Length, container: &str, unit: &str) {
        if !self.is_full() && !length.allows(self.count) {
            let expected = format!("{container}{}", length.words(unit));
            self.problems
                .push(Problem::expected(&expected, &self.count.to_string()));
        }
    }

    #[inline]
    fn verdict(mut self, text: &str) -> Verdict {
        if !self.problems.is_empty() {
            self.problems.truncate(MAX_PROBLEMS + 1);
            return Err(self.problems);
        }
        Ok((!self.repairs.is_empty()).then(|| rebuilt(text, self.repairs)))
    }
}

#[cold]
fn rebuilt(text: &str, repairs: Vec<(usize, String)>) -> String {
    let mut repairs = repairs.into_iter().peekable();
    let mut pieces = Vec::new();
    let mut position = 0;
    let mut add = |key: String, original: &str| {
        let repair = repairs.next_if(|repair| repair.0 == position);
        let value = repair.as_ref().map_or(original, |repair| &repair.1);
        if !value.is_empty() {
            pieces.push(key + value);
        }
        position += 1;
    };
    if text.starts_with('[') {
        _ = json::items(text, |item| add(String::new(), item));
        format!("[{}]", pieces.join(","))
    } else {
        _ = json::members(text, |key, value| {
            add(format!("{}:", Value::from(key)), value)
        });
        format!("{{{}}}", pieces.join(","))
    }
}

impl Walk<'_> {
    fn check_or_anything(&mut self, id: Option<Id>, text: &str) -> Verdict {
        match id {
            Some(id) => self.check(id, text),
            None => self.node(&ANYTHING, text),
        }
    }

    pub fn list(&mut self, node: &Node, text: &str) -> Verdict {
        let rules = &node.list;
        let mut findings = Findings::default();
        let mut seen = BTreeSet::new();
        let mut matches = 0;
        let each = |item: &str| {
            if findings.is_full() {
                return;
            }
            let index = findings.count;
            let mut verdict =
                self.check_or_anything(rules.leading.get(index).copied().or(rules.rest), item);
            if let Ok(repaired) = &verdict
                && (rules.unique || rules.contains.is_some())
            {
                let item = repaired.as_deref().unwrap_or(item);
                if let Some((wanted, _)) = rules.contains {
                    matches += usize::from(self.on_other_text(|walk| walk.fits(wanted, item)));
                }
                if rules.unique && !seen.insert(canonical_text(item)) {
                    verdict = Err(vec![Problem::new(
                        "repeats an earlier item; items must differ",
                    )]);
                }
            }
            findings.record(verdict, |problem| problem.in_item(index));
        };
        json::items(text, each).map_err(not_json)?;
        findings.check_length(rules.length, "a list", "items");
        if let Some((wanted, count)) = rules.contains.filter(|(_, count)| !count.allows(matches)) {
            let wanted = self.rules.expectation(&self.rules.nodes[wanted]);
            let expected = format!("a list{} that are {wanted}", count.words("items"));
            findings
                .problems
                .push(Problem::expected(&expected, &matches.to_string()));
        }
        findings.verdict(text)
    }

    /// `found` receives the text of each listed property.
    #[inline]
    pub fn object<'t>(&mut self, node: &Node, text: &'t str, found: &mut [&'t str]) -> Verdict {
        let rules = &node.object;
        let mut findings = Findings::default();
        let mut other_keys = BTreeSet::new();
        let repeated = || Err(vec![Problem::new("is given twice")]);
        json::members(text, |key, value| {
            if findings.is_full() {
                return;
            }
            let listed = rules
                .properties
                .iter()
                .zip(&mut *found)
                .find(|(property, _)| property.name == key);
            let verdict = match listed {
                Some((_, slot)) if !slot.is_empty() => repeated(),
                Some((property, slot)) => {
                    *slot = value;
                    self.property(property, value)
                }
                None if !other_keys.insert(key.clone()) => repeated(),
                None => self.other_member(rules, &key, value),
            };
            findings.record(verdict, |problem| problem.in_member(&key));
        })
        .map_err(not_json)?;
        if findings.is_full() {
            return findings.verdict(text);
        }
        for (property, slot) in rules.properties.iter().zip(&*found) {
            if property.required && slot.is_empty() {
                let expected = self.rules.expectation(&self.rules.nodes[property.node]);
                let problem = Problem::new(format!("is missing; expected {expected}"));
                findings.problems.push(problem.in_member(&property.name));
            }
        }
        for name in &rules.also_required {
            if !other_keys.contains(name.as_str()) {
                findings
                    .problems
                    .push(Problem::new("is missing").in_member(name));
            }
        }
        findings.check_length(rules.length, "an object", "keys");
        findings.verdict(text)
    }

    #[inline]
    fn property(&mut self, property: &Property, value: &str) -> Verdict {
        if value == "null" && !property.required {
            if property.takes_null {
                return Ok(None);
            }
            if self.repair && !self.fits(property.node, value) {
                return Ok(Some(String::new()));
            }
        }
        self.check(property.node, value)
    }

    fn other_member(&mut self, rules: &ObjectRules, key: &str, value: &str) -> Verdict {
        if let Some(names) = rules.names {
            let name = Value::from(key).to_string();
            if !self.on_other_text(|walk| walk.fits(names, &name)) {
                let expected = self.rules.expectation(&self.rules.nodes[names]);
                return Err(vec![Problem::new(format!("the key must be {expected}"))]);
            }
        }
        let by_pattern = rules
            .patterns
            .iter()
            .find(|(pattern, _)| pattern.is_match(key));
        match by_pattern.map(|entry| entry.1).or(rules.rest) {
            Some(id) if self.rules.nodes[id].types == Types::NONE => {
                Err(vec![unknown_key(rules, key)])
            }
            id => self.check_or_anything(id, value),
        }
    }
}

#[cold]
fn unknown_key(rules: &ObjectRules, key: &str) -> Problem {
    let names = || {
        rules
            .properties
            .iter()
            .map(|property| property.name.as_str())
    };
    let patterns = rules.patterns.iter().map(|(pattern, _)| pattern.as_str());
    Problem::new(format!(
        "unknown key{}; valid keys: {}",
        suggestion(key, names()),
        listed(names().chain(patterns))
    ))
}
