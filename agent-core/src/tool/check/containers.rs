//! Checks lists and objects, and rebuilds one when something in it was repaired.

use super::{
    json::Types,
    number::canonical,
    problem::{MAX_PROBLEMS, Problem, listed, suggestion},
    rules::{Id, Length, Node, ObjectRules, Property},
    split,
    walk::{Verdict, Walk},
};
use serde_json::Value;
use std::{
    borrow::Cow,
    collections::{BTreeSet, HashSet},
    sync::LazyLock,
};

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
    #[inline(always)]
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

    #[inline(always)]
    fn check_length(&mut self, length: Length, container: &str, unit: &str) {
        if !length.allows(self.count) && !self.is_full() {
            let expected = format!("{container}{}", length.words(unit));
            self.problems
                .push(Problem::expected(&expected, &self.count.to_string()));
        }
    }

    #[inline(always)]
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
        _ = split::items(text, |item| add(String::new(), item));
        format!("[{}]", pieces.join(","))
    } else {
        _ = split::members(text, |key, value| {
            add(format!("{}:", Value::from(key)), value)
        });
        format!("{{{}}}", pieces.join(","))
    }
}

impl Walk<'_> {
    #[inline]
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
                    matches += usize::from(match repaired {
                        None => self.fits(wanted, item),
                        Some(_) => self.on_other_text(|walk| walk.fits(wanted, item)),
                    });
                }
                if rules.unique && !seen.insert(canonical(item)) {
                    verdict = Err(vec![Problem::new(
                        "repeats an earlier item; items must differ",
                    )]);
                }
            }
            findings.record(verdict, |problem| problem.in_item(index));
        };
        split::items(text, each).map_err(|reason| self.unreadable(reason))?;
        findings.check_length(rules.length, "a list", "items");
        if let Some((wanted, count)) = rules.contains.filter(|(_, count)| !count.allows(matches)) {
            let wanted = self.rules.expectation(&self.rules.nodes[wanted]);
            let expected = format!("a list{} matching {wanted}", count.words("items"));
            findings
                .problems
                .push(Problem::expected(&expected, &matches.to_string()));
        }
        findings.verdict(text)
    }

    pub fn object<'t>(&mut self, node: &Node, text: &'t str) -> Verdict {
        let (mut few, mut many) = Default::default();
        let found = slots(node, &mut few, &mut many);
        let rules = &node.object;
        let mut findings = Findings::default();
        let mut other_keys: Option<HashSet<Cow<'t, str>>> = None;
        let split = split::members(text, |key, value| {
            if findings.is_full() {
                return;
            }
            let verdict = match rules.keys.position(&key) {
                Some(position) if found[position].is_empty() => {
                    found[position] = value;
                    self.property(&rules.properties[position], value)
                }
                Some(_) => repeated(),
                None => self.other_member(rules, &key, value, other_keys.get_or_insert_default()),
            };
            let place = |problem: Problem| problem.in_member(&key);
            match rules.names.is_some() || !rules.patterns.is_empty() {
                true => findings.record(self.by_key(rules, &key, value, verdict), place),
                false => findings.record(verdict, place),
            }
        });
        split.map_err(|reason| self.unreadable(reason))?;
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
            if !other_keys
                .as_ref()
                .is_some_and(|keys| keys.contains(name.as_str()))
            {
                findings
                    .problems
                    .push(Problem::new("is missing").in_member(name));
            }
        }
        findings.check_length(rules.length, "an object", "keys");
        findings.verdict(text)
    }

    #[inline(always)]
    fn property(&mut self, property: &Property, value: &str) -> Verdict {
        if value == "null" && !property.required {
            if property.is_left_null(value) {
                return Ok(None);
            }
            if self.repair && !self.fits(property.node, value) {
                return Ok(Some(String::new()));
            }
        }
        self.check(property.node, value)
    }

    #[inline(never)]
    #[expect(clippy::ptr_arg, reason = "a borrowed key is kept without a copy")]
    fn other_member<'t>(
        &mut self,
        rules: &ObjectRules,
        key: &Cow<'t, str>,
        value: &str,
        seen: &mut HashSet<Cow<'t, str>>,
    ) -> Verdict {
        match rules.rest {
            _ if !seen.insert(key.clone()) => repeated(),
            _ if rules.patterns.iter().any(|entry| entry.0.is_match(key)) => Ok(None),
            Some(id) if self.rules.nodes[id].types == Types::NONE => {
                Err(vec![unknown_key(rules, key)])
            }
            id => self.check_or_anything(id, value),
        }
    }

    /// `propertyNames` and `patternProperties`, which hold for listed properties too.
    fn by_key(&mut self, rules: &ObjectRules, key: &str, value: &str, verdict: Verdict) -> Verdict {
        let mut repaired = verdict?;
        if let Some(names) = rules.names {
            let name = Value::from(key).to_string();
            if !self.on_other_text(|walk| walk.fits(names, &name)) {
                let expected = self.rules.expectation(&self.rules.nodes[names]);
                return Err(vec![Problem::new(format!("the key must be {expected}"))]);
            }
        }
        for (_, id) in rules.patterns.iter().filter(|entry| entry.0.is_match(key)) {
            let again = match repaired.as_deref() {
                None => self.check(*id, value)?,
                Some("") => None,
                Some(text) => self.on_other_text(|walk| walk.check(*id, text))?,
            };
            repaired = again.or(repaired);
        }
        Ok(repaired)
    }
}

#[cold]
fn repeated() -> Verdict {
    Err(vec![Problem::new("is given twice")])
}

#[cold]
fn unknown_key(rules: &ObjectRules, key: &str) -> Problem {
    let names = || rules.keys.all().iter().map(String::as_str);
    let patterns = rules.patterns.iter().map(|(pattern, _)| pattern.as_str());
    Problem::new(format!(
        "unknown key{}; valid keys: {}",
        suggestion(key, names()),
        listed(names().chain(patterns))
    ))
}
