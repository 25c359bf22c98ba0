//! Keywords whose effect depends on the rest of a value or of its schema.

use super::{
    json::Types,
    problem::{MAX_PROBLEMS, Problem},
    rules::{Combination, Id, Node},
    split,
    walk::{Verdict, Walk},
};
use std::collections::BTreeSet;

pub(super) fn has_key(text: &str, wanted: &str) -> bool {
    let mut found = false;
    _ = split::members(text, |key, _| found |= key == wanted);
    found
}

/// `dependentRequired`.
pub(super) fn require(key: &str, others: &[String], text: &str) -> Verdict {
    let missing = others.iter().filter(|other| !has_key(text, other));
    let problem = |other: &String| {
        Problem::new(format!("is missing; it must come with `{key}`")).in_member(other)
    };
    match has_key(text, key) {
        true => verdict(missing.map(problem).collect()),
        false => Ok(None),
    }
}

fn verdict(problems: Vec<Problem>) -> Verdict {
    match problems.is_empty() {
        true => Ok(None),
        false => Err(problems),
    }
}

impl<'r> Walk<'r> {
    /// `unevaluatedProperties` and `unevaluatedItems`: `rest` is for what no other keyword covers.
    pub fn unevaluated(&mut self, node: &Node, kind: Types, rest: Id, text: &str) -> Verdict {
        if Types::of(text) != kind {
            return Ok(None);
        }
        let inner = self.applied(node, text);
        let takes_the_rest = |combination: &Combination| matches!(combination, Combination::Unevaluated(of, _) if *of == kind);
        if inner
            .iter()
            .flat_map(|node| &node.combinations)
            .any(takes_the_rest)
        {
            return Ok(None);
        }
        let nodes = || inner.iter().copied().chain([node]);
        let mut problems = Vec::new();
        let mut check = |walk: &mut Self, value: &str, place: &dyn Fn(Problem) -> Problem| {
            if problems.len() <= MAX_PROBLEMS {
                let found = match walk.rules.nodes[rest].types {
                    Types::NONE => vec![Problem::new("is not expected here; leave it out")],
                    _ => walk.as_it_is(rest, value).err().unwrap_or_default(),
                };
                problems.extend(found.into_iter().map(place));
            }
        };
        if kind == Types::OBJECT {
            _ = split::members(text, |key, value| {
                if !nodes().any(|node| node.object.covers(&key)) {
                    check(self, value, &|problem| problem.in_member(&key));
                }
            });
        } else {
            let mut index = 0;
            _ = split::items(text, |item| {
                let covered = nodes().any(|Node { list, .. }| {
                    index < list.leading.len()
                        || list.rest.is_some()
                        || list.contains.is_some_and(|(id, _)| self.fits(id, item))
                });
                if !covered {
                    check(self, item, &|problem| problem.in_item(index));
                }
                index += 1;
            });
        }
        verdict(problems)
    }

    /// The other schemas that `node` applies to this same value, and that it fits.
    fn applied(&mut self, node: &Node, text: &str) -> Vec<&'r Node> {
        let mut seen = BTreeSet::new();
        let mut waiting = self.applied_directly(node, text);
        let mut applied = Vec::new();
        while let Some(id) = waiting.pop() {
            if seen.insert(id) {
                let inner = &self.rules.nodes[id];
                waiting.extend(self.applied_directly(inner, text));
                applied.push(inner);
            }
        }
        applied
    }

    fn applied_directly(&mut self, node: &Node, text: &str) -> Vec<Id> {
        let mut ids = Vec::new();
        for combination in &node.combinations {
            match combination {
                Combination::Also(id) => ids.push(*id),
                Combination::Union { branches, .. } => {
                    ids.extend(branches.iter().filter(|id| self.fits(**id, text)));
                }
                Combination::If { test, then, .. } if self.fits(*test, text) => {
                    ids.extend(then.iter().chain([test]));
                }
                Combination::If { otherwise, .. } => ids.extend(otherwise),
                Combination::WithKey(key, id) if has_key(text, key) => ids.push(*id),
                _ => {}
            }
        }
        ids
    }
}
