//! What really happened in a scenario, kept apart from the loop's account of it.

use agent_core::Conversation;
use serde_json::Value;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

/// How often each kind of thing has happened.
#[derive(Default)]
pub struct Tally(pub BTreeMap<String, u64>);

impl Tally {
    pub fn add(&mut self, more: Tally) {
        for (event, count) in more.0 {
            *self.0.entry(event).or_default() += count;
        }
    }
}

/// One call that the model wrote. Its number is its argument, and part of its id.
#[derive(Default)]
pub struct Call {
    /// Whether its reply was sent whole and stopped for `tool_use`.
    pub may_run: bool,
    /// Denied, or paused and not yet approved.
    pub is_barred: bool,
    /// Such a call leaves the history when the server's work is given up.
    pub from_code: bool,
    pub attempts: u8,
    pub has_had_effect: bool,
    pub has_finished: bool,
    /// Its thread cannot be stopped, so it may finish when nobody waits any more.
    pub is_on_thread: bool,
}

#[derive(Default)]
pub struct Record {
    pub calls: Vec<Call>,
    /// The prompts that were given and not taken back.
    pub prompts: Vec<String>,
    pub has_retracted: bool,
    pub requests: u64,
    /// The async tools that are running, and whether an exclusive one is among them.
    pub running: usize,
    pub runs_exclusive: bool,
    pub waiting_for: &'static str,
    pub faults: Vec<String>,
    pub tally: Tally,
}

#[derive(Clone)]
pub struct Ledger {
    pub seed: u64,
    record: Arc<Mutex<Record>>,
}

pub fn call_id(number: usize) -> String {
    format!("call_{number}")
}

pub fn call_number(id: &str) -> usize {
    id.trim_start_matches("call_").parse().unwrap()
}

pub fn result_text(number: usize) -> String {
    format!("result {number}")
}

impl Ledger {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            record: Arc::default(),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap()
    }

    /// Random numbers of their own for each decision, so that timing does not shift the others.
    pub fn random(&self, purpose: &str, number: u64) -> fastrand::Rng {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        fastrand::Rng::with_seed(hasher.hash_one((self.seed, purpose, number)))
    }

    pub async fn wait_for(&self, what: &'static str) {
        self.lock().waiting_for = what;
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

impl Record {
    pub fn count(&mut self, event: &str) {
        *self.tally.0.entry(event.into()).or_default() += 1;
    }

    pub fn require(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        if !holds {
            self.faults.push(fault());
        }
    }

    pub fn take_effect(&mut self, number: usize) {
        self.count("effect");
        let call = &mut self.calls[number];
        let is_repeat = std::mem::replace(&mut call.has_had_effect, true);
        let (may_run, is_barred) = (call.may_run, call.is_barred);
        self.require(!is_repeat, || format!("call {number} had its effect twice"));
        self.require(may_run, || format!("call {number} ran for a broken reply"));
        self.require(!is_barred, || format!("call {number} ran without leave"));
    }

    /// Compares the final history with what happened.
    pub fn audit(&mut self, chat: &Conversation) {
        let messages = chat
            .messages()
            .map(|text| serde_json::from_str(text).unwrap());
        let messages: Vec<Value> = messages.collect();
        let blocks = || {
            messages
                .iter()
                .flat_map(|message| message["content"].as_array().unwrap())
        };
        let called: HashSet<_> = blocks().filter_map(|block| block["id"].as_str()).collect();
        let results: HashMap<_, _> = blocks()
            .filter_map(|block| block["tool_use_id"].as_str().zip(block["content"].as_str()))
            .collect();
        for (number, call) in self.calls.iter().enumerate() {
            let id = call_id(number);
            let result = results.get(&*id).copied().unwrap_or_default();
            let is_real = result == result_text(number);
            let is_withdrawn = self.has_retracted && result.contains("withdrawn");
            let fault = match called.contains(&*id) {
                false if call.has_had_effect && !call.from_code => "ran for a discarded reply",
                true if call.has_finished && !(is_real || is_withdrawn || call.is_on_thread) => {
                    "lost its result"
                }
                true if is_real && !call.has_finished => "has a result that it never gave",
                true if call.has_had_effect && result.to_lowercase().contains("not run") => {
                    "ran, but is said not to have"
                }
                _ => continue,
            };
            self.faults
                .push(format!("call {number} {fault} ({result:?})"));
        }
        for prompt in std::mem::take(&mut self.prompts) {
            let count = blocks().filter(|block| block["text"] == *prompt).count();
            self.require(count == 1, || {
                format!("`{prompt}` is in the history {count} times")
            });
        }
    }
}
