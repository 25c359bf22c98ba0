//! Prompt cache markers.

use serde_json::Value;

use super::{Verdict, one_of, only_fields};
use crate::testing::history::{Turn, is_thinking};
use crate::testing::json::{items, kind};

const MAX_MARKERS: usize = 4;

pub(super) fn check(body: &Value, turns: &[Turn]) -> Verdict {
    let blocks = || turns.iter().flat_map(|turn| &turn.blocks);
    for block in blocks().filter(|block| is_thinking(&block.value)) {
        require!(
            marker(&block.value).is_none(),
            "{block}.cache_control: Extra inputs are not permitted"
        );
    }
    // In the order of the cached prefix. The request's own marker stands for one on its last block.
    let markers: Vec<_> = items(&body["tools"])
        .iter()
        .chain(items(&body["system"]))
        .chain(blocks().map(|block| &*block.value))
        .chain([body])
        .filter_map(marker)
        .collect();
    for marker in &markers {
        only_fields("cache_control", marker, "type ttl")?;
        require!(
            kind(marker) == "ephemeral",
            "cache_control.type: Input should be 'ephemeral'"
        );
        one_of("cache_control.ttl", &marker["ttl"], "5m 1h")?;
    }
    require!(
        markers.len() <= MAX_MARKERS,
        "A maximum of {MAX_MARKERS} blocks with cache_control may be provided. Found {}.",
        markers.len()
    );
    let on_last_block = blocks().next_back().and_then(|block| marker(&block.value));
    require!(
        marker(body)
            .zip(on_last_block)
            .is_none_or(|(top, last)| is_short(top) == is_short(last)),
        "cache_control: the top-level ttl differs from that of the last block"
    );
    require!(
        markers.is_sorted_by_key(|marker| is_short(marker)),
        "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block"
    );
    Ok(())
}

fn marker(holder: &Value) -> Option<&Value> {
    holder
        .get("cache_control")
        .filter(|marker| !marker.is_null())
}

fn is_short(marker: &Value) -> bool {
    marker["ttl"] != "1h"
}
