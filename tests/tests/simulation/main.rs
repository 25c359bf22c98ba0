//! A seeded simulation: a random model, random tools and a random caller, all of them faulty.
//!
//! `SIMULATION_COUNT` sets the number of scenarios and `SIMULATION_SEED` the first seed. A seed
//! fixes every choice, but not how timers and sockets interleave.

mod caller;
mod ledger;
mod model;
mod tools;

use ledger::{Ledger, Tally};
use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    time::Duration,
};
use tokio::runtime::{Builder, Runtime};

const SAMPLE: u64 = 400;
/// Scenarios spend most of their time waiting.
const WORKERS: usize = 32;
/// A scripted model keeps its requests, so it is replaced after this many scenarios.
const BATCH: u64 = 10;
const PATIENCE: Duration = Duration::from_secs(120);

/// A sample that misses one of these no longer tests what it claims to.
const MUST_HAPPEN: &str = "answer api cancelled context_window dropped max_tokens \
    paused refusal schema_enforcement_failed time_budget token_budget turn_limit unknown_stop \
    http_429 http_529 cut stalled garbled broken_off tool_panic tool_hang effect reload";

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// Runs one scenario. The caller has a runtime to itself, so any task left on it is a leak.
fn simulate(seed: u64, server: &model::Server, runtime: &Runtime) -> Result<Tally, String> {
    let ledger = Ledger::new(seed);
    server.begin(&ledger);
    let scenario = async {
        caller::play(&ledger, server.url()).await;
        while runtime.metrics().num_alive_tasks() > 0 {
            ledger.wait_for("its tasks to end").await;
        }
    };
    if runtime
        .block_on(async { tokio::time::timeout(PATIENCE, scenario).await })
        .is_err()
    {
        return Err(format!(
            "it hung, waiting for {}",
            ledger.lock().waiting_for
        ));
    }
    let mut record = ledger.lock();
    record.faults.extend(server.broken_rules());
    match record.faults.is_empty() {
        true => Ok(std::mem::take(&mut record.tally)),
        false => Err(record.faults.join("; ")),
    }
}

#[test]
fn nothing_corrupts_a_conversation() {
    let (first, count) = (
        setting("SIMULATION_SEED", 0),
        setting("SIMULATION_COUNT", SAMPLE),
    );
    let (next, has_failed) = (AtomicU64::new(first), AtomicBool::new(false));
    let serving = Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .unwrap();
    let work = || {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut tally = Tally::default();
        while !has_failed.load(Ordering::Relaxed) {
            let start = next.fetch_add(BATCH, Ordering::Relaxed);
            if start >= first + count {
                break;
            }
            let server = serving.block_on(model::Server::start());
            for seed in start..(start + BATCH).min(first + count) {
                tally.add(simulate(seed, &server, &runtime).map_err(|fault| {
                    has_failed.store(true, Ordering::Relaxed);
                    format!("seed {seed}: {fault}")
                })?);
            }
        }
        Ok::<_, String>(tally)
    };
    let (mut total, mut faults) = (Tally::default(), Vec::new());
    std::thread::scope(|scope| {
        for worker in Vec::from_iter((0..WORKERS).map(|_| scope.spawn(work))) {
            match worker.join().unwrap() {
                Ok(tally) => total.add(tally),
                Err(fault) => faults.push(fault),
            }
        }
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    println!("{count} scenarios: {:?}", total.0);
    for event in MUST_HAPPEN.split_whitespace().filter(|_| count >= SAMPLE) {
        assert!(total.0.contains_key(event), "no scenario had `{event}`");
    }
}
