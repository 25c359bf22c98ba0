//! Seeded mutations of valid streams. `FUZZ_SECONDS=600` goes on for that long.

use super::{every_kind_of_block, outcome, read, recorded};
use crate::api::{Block, Message};
use fastrand::Rng;
use std::time::{Duration, Instant};

const PIECES: [&[u8]; 16] = [
    b"\n",
    b"\r",
    b"\n\n",
    b"data:",
    b"event: error\n",
    b"null",
    b"-1",
    b"1e999",
    b"18446744073709551615",
    b"\\ud800",
    b"\xff",
    b"\"",
    b"[[[[",
    b"{}",
    b"\"index\":1,",
    b"\"type\":\"tool_use\",",
];

fn mutate(stream: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=stream.len());
    let end = (at + rng.usize(..12)).min(stream.len());
    match rng.u8(..6) {
        0 => _ = stream.drain(at..end),
        1 => _ = stream.splice(at..end, PIECES[rng.usize(..PIECES.len())].iter().copied()),
        2 => stream.insert(at, rng.u8(..)),
        3 => {
            if let Some(digit) = stream[at..].iter_mut().find(|byte| byte.is_ascii_digit()) {
                *digit = rng.u8(b'0'..=b'4');
            }
        }
        // Whole events, so that the stream still parses and their order is what is wrong.
        _ => {
            let text = String::from_utf8_lossy(stream).into_owned();
            let mut events: Vec<_> = text.split_inclusive("\n\n").collect();
            if let Some(from) = rng.choice(0..events.len()) {
                let event = if rng.bool() {
                    events.remove(from)
                } else {
                    events[from]
                };
                if rng.bool() {
                    events.insert(rng.usize(..=events.len()), event);
                }
            }
            *stream = events.concat().into_bytes();
        }
    }
}

/// What is accepted must survive being stored, and is safe to act on.
fn check(message: &Message) {
    let text = serde_json::to_string(message).unwrap();
    let again: Message = serde_json::from_str(&text).unwrap();
    assert_eq!(serde_json::to_string(&again).unwrap(), text);
    assert_eq!(again.usage(), message.usage());
    for block in &message.content {
        if let Block::ToolUse { input, .. } = block {
            assert!(
                input.get().starts_with('{') || !message.stop_reason().is_complete(),
                "{text}"
            );
        }
    }
}

#[test]
fn damaged_streams_never_panic_and_read_the_same_in_any_chunks() {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let until = Instant::now() + Duration::from_secs(seconds);
    let mut corpus = vec![every_kind_of_block().into_bytes()];
    if seconds > 0 && std::env::var_os("FIXTURES_DIR").is_some() {
        corpus.extend(recorded::files("sse").into_iter().map(|file| file.1));
    }
    let (mut seed, mut accepted) = (0, 0);
    while seed < 2000 || Instant::now() < until {
        let mut rng = Rng::with_seed(seed);
        let mut stream = corpus[rng.usize(..corpus.len())].clone();
        (0..rng.u8(1..4)).for_each(|_| mutate(&mut stream, &mut rng));
        let whole = read(&stream, || usize::MAX);
        assert_eq!(
            outcome(&whole),
            outcome(&read(&stream, || rng.usize(1..200))),
            "seed {seed}"
        );
        if let Ok(message) = &whole {
            check(message);
            accepted += 1;
        }
        seed += 1;
    }
    println!("{seed} streams, {accepted} accepted");
    assert!(accepted > seed / 10 && accepted < seed * 9 / 10);
}
