//! Thinking signatures that bind a block to the conversation before it.
//!
//! A signature holds all that is needed to check it, so a conversation saved under one scripted
//! model can go on under another.

use serde_json::Value;

use super::history::{self, Turn, is_thinking, referenced_tools};
use super::json::{Fingerprint, items, kind, text};

const MARK: &str = "scripted.";

/// Where a thinking block stands.
struct Signature {
    /// The system prompt, the tools and the earlier turns, without their thinking.
    prefix: u64,
    own_text: u64,
    /// The signature of the thinking block before this one.
    previous: u64,
    /// How many thinking blocks came before this one.
    position: u64,
}

impl Signature {
    fn parse(fields: &str) -> Option<Self> {
        let numbers = fields
            .split('.')
            .map(|field| u64::from_str_radix(field, 16).ok());
        let [prefix, own_text, previous, position] = numbers.collect::<Option<Vec<_>>>()?[..]
        else {
            return None;
        };
        Some(Self {
            prefix,
            own_text,
            previous,
            position,
        })
    }

    fn encode(&self) -> String {
        let Self {
            prefix,
            own_text,
            previous,
            position,
        } = self;
        format!("{MARK}{prefix:x}.{own_text:x}.{previous:x}.{position:x}")
    }
}

fn signature_field(block: &Value) -> &'static str {
    if kind(block) == "thinking" {
        "signature"
    } else {
        "data"
    }
}

/// A walk through a conversation that knows the signature due at each point.
pub(super) struct Chain<'a> {
    tools: &'a [Value],
    setup: Fingerprint,
    role: &'a str,
    before_turn: Fingerprint,
    so_far: Fingerprint,
    previous: Fingerprint,
    position: u64,
}

impl<'a> Chain<'a> {
    fn new(body: &'a Value) -> Self {
        let tools = items(&body["tools"]);
        let system = history::blocks(&body["system"]);
        let setup = tools
            .iter()
            .filter(|tool| tool["defer_loading"] != true)
            .chain(system.iter().map(|block| &**block))
            .fold(Fingerprint::EMPTY, Fingerprint::with_unmarked);
        Self::starting(tools, setup)
    }

    fn starting(tools: &'a [Value], setup: Fingerprint) -> Self {
        Self {
            tools,
            setup,
            role: "",
            before_turn: setup,
            so_far: setup,
            previous: Fingerprint::EMPTY,
            position: 0,
        }
    }

    /// The chain at the start of the reply to a request.
    pub fn after(body: &'a Value, turns: &[Turn<'a>]) -> Self {
        let mut chain = Self::new(body);
        for (role, block) in history::visible(turns) {
            chain.enter(role);
            chain.pass(&block.value);
        }
        chain.enter("assistant");
        chain
    }

    /// Moves past a block of the reply, first signing it if it is unsigned thinking.
    pub fn sign(&mut self, block: &mut Value) {
        let field = signature_field(block);
        if is_thinking(block) && block[field].is_null() {
            block[field] = self.due(block).encode().into();
        }
        self.pass(block);
    }

    fn enter(&mut self, role: &'a str) {
        if role != self.role {
            self.role = role;
            self.before_turn = self.so_far;
            self.so_far = self.so_far.with_text(role);
        }
    }

    fn pass(&mut self, block: &Value) {
        if is_thinking(block) {
            self.previous = Fingerprint::EMPTY.with_text(text(&block[signature_field(block)]));
            self.position += 1;
        } else if kind(block) == "compaction" {
            // The summary stands in for all that came before it.
            *self = Self::starting(self.tools, self.setup);
            self.so_far = self.so_far.with_text(text(&block["content"]));
            self.enter("assistant");
        } else {
            // A deferred tool joins the conversation where it is loaded.
            let names = referenced_tools(block).into_iter();
            let loaded =
                names.filter_map(|name| self.tools.iter().find(|tool| tool["name"] == name));
            self.so_far = loaded.fold(self.so_far.with_unmarked(block), Fingerprint::with_unmarked);
        }
    }

    fn due(&self, block: &Value) -> Signature {
        Signature {
            prefix: self.before_turn.0,
            own_text: Fingerprint::EMPTY.with_text(text(&block["thinking"])).0,
            previous: self.previous.0,
            position: self.position,
        }
    }

    fn check(&self, block: &Value, may_drop: bool) -> Result<(), &'static str> {
        const INVALID: &str = "Invalid `signature` in `thinking` block";
        let signature = text(&block[signature_field(block)]);
        let Some(fields) = signature.strip_prefix(MARK) else {
            // One that the script or the real API made cannot be checked.
            return if signature.is_empty() {
                Err(INVALID)
            } else {
                Ok(())
            };
        };
        let (sent, due) = (Signature::parse(fields).ok_or(INVALID)?, self.due(block));
        if sent.own_text != due.own_text {
            return Err(
                "`thinking` or `redacted_thinking` blocks cannot be modified. \
                        These blocks must remain as they were in the original response.",
            );
        }
        // Blocks may be gone from the start, but none from the middle, and none may have come back.
        let linked =
            due.position == 0 || (sent.previous == due.previous && due.position <= sent.position);
        if may_drop || (linked && sent.prefix == due.prefix) {
            return Ok(());
        }
        Err(
            "Invalid `signature` in `thinking` block. The block is bound to a different \
             conversation. Remove the block, or set \
             `thinking.block_binding.prefix_mismatch_behavior` to \"drop_block\".",
        )
    }
}

/// Checks that no thinking block, and nothing before one, has changed.
pub(super) fn verify(body: &Value, turns: &[Turn]) -> Result<(), String> {
    let may_drop = body["thinking"]["block_binding"]["prefix_mismatch_behavior"] == "drop_block";
    let mut chain = Chain::new(body);
    for (role, block) in history::visible(turns) {
        chain.enter(role);
        if is_thinking(&block.value) {
            chain
                .check(&block.value, may_drop)
                .map_err(|fault| format!("{block}: {fault}"))?;
        }
        chain.pass(&block.value);
    }
    Ok(())
}
