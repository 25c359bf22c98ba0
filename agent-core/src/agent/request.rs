//! Encodes requests. What an agent always sends is encoded once.

use super::{
    RunErrorKind,
    config::Config,
    conversation::{Definition, Setup, prompt_blocks},
};
use crate::{
    Content, Tool, ToolSet,
    api::{Json, Outgoing},
    content::is_blank,
    tool::sorted_text,
};
use bytes::Bytes;
use serde_json::{Value, json};
use std::sync::Arc;

const MAX_CACHE_MARKERS: usize = 4;
/// Members that the loop writes, each with the way to set it.
const OWN_FIELDS: [(&str, &str); 8] = [
    ("model", "`model`"),
    ("max_tokens", "`max_tokens`"),
    ("system", "`system`"),
    ("tools", "`tools`"),
    ("tool_choice", "`Run::tool_choice`"),
    ("cache_control", "`cache`"),
    ("messages", "`Conversation::from_messages`"),
    ("stream", "`Run::stream`"),
];

/// The part of a request that is the same in every turn.
#[derive(Clone)]
pub(super) struct Prefix {
    /// The body up to the opening of `messages`.
    head: Bytes,
    /// The members that follow `messages`, which `count_tokens` does not take.
    trailer: Bytes,
    /// The members of `output_config`, without braces.
    output: String,
    pub setup: Arc<Setup>,
}

/// What differs from one turn to the next, besides the messages.
pub(super) struct Turn<'a> {
    pub tool_choice: Option<Value>,
    /// The schema of the answer.
    pub format: Option<&'a str>,
    pub container: Option<&'a str>,
}

impl Config {
    pub fn prefix(&self) -> Result<&Prefix, RunErrorKind> {
        let prefix = self.prefix.get_or_init(|| self.encode_prefix());
        prefix
            .as_ref()
            .map_err(|problem| RunErrorKind::Setup(problem.clone()))
    }

    pub fn counting_request(&self, prompt: &Content) -> Result<Outgoing, RunErrorKind> {
        let mut request = Outgoing::default();
        let message = format!(
            r#"{{"role":"user","content":[{}]}}]}}"#,
            prompt_blocks(prompt)?
        );
        request.pieces[0] = self.prefix()?.head.clone();
        request.pieces[1] = message.into();
        request.betas = self.betas.iter().cloned().collect();
        Ok(request)
    }

    fn encode_prefix(&self) -> Result<Prefix, String> {
        if let Some((name, setter)) = OWN_FIELDS
            .iter()
            .find(|own| self.fields.contains_key(own.0))
        {
            return Err(format!("`{name}` cannot be set with `field`; use {setter}"));
        }
        let setup = Setup {
            system: (!is_blank(&self.system)).then(|| self.system.clone()),
            tools: definitions(&with_tool_search(&self.tools)?)?,
        };
        let mut fields = self.fields.clone();
        let mut head = Json::default();
        head.raw(r#"{"model":"#).value(&self.model);
        self.write_cached(&setup, &mut head)?;
        if let Some(thinking) = fields.remove("thinking") {
            head.raw(r#","thinking":"#).raw(sorted_text(&thinking));
        }
        head.raw(r#","messages":["#);

        let mut output = fields.remove("output_config").unwrap_or(json!({}));
        let members = output
            .as_object_mut()
            .ok_or("`output_config` must be an object")?;
        members.extend(self.effort.map(|effort| ("effort".into(), json!(effort))));
        let output = sorted_text(&output);

        if !self.context_edits.is_empty() {
            let edits = json!({"edits": Vec::from_iter(self.context_edits.values())});
            if fields.insert("context_management".into(), edits).is_some() {
                return Err(
                    "set `context_management` with `field` or with its own methods, not both"
                        .into(),
                );
            }
        }
        let mut trailer = Json::default();
        trailer
            .member("max_tokens", &self.max_tokens)
            .member("stream", &true);
        for (name, value) in &fields {
            trailer.member(name, value);
        }
        trailer.raw("}");
        Ok(Prefix {
            head: head.0.into(),
            trailer: trailer.0.into(),
            output: output[1..output.len() - 1].to_owned(),
            setup: Arc::new(setup),
        })
    }

    /// The marker at the top level follows the history. Those on the system prompt and the tools
    /// let a new conversation start from the cache.
    fn write_cached(&self, setup: &Setup, head: &mut Json) -> Result<(), String> {
        let marked = self
            .tools
            .iter()
            .filter(|tool| tool.has_field("cache_control"))
            .count();
        let free = MAX_CACHE_MARKERS.checked_sub(marked);
        let free = free.ok_or(format!(
            "{marked} tools have `cache_control`; a request takes {MAX_CACHE_MARKERS} markers"
        ))?;
        let mut markers = std::iter::repeat_n(self.cache.marker().unwrap_or(""), free);
        head.raw(markers.next().unwrap_or(""));
        if let Some(system) = &setup.system {
            head.raw(r#","system":[{"type":"text","text":"#)
                .value(system);
            head.raw(markers.next().unwrap_or("")).raw("}]");
        }
        if setup.tools.is_empty() {
            return Ok(());
        }
        let last_loaded = setup
            .tools
            .iter()
            .rposition(|tool| !tool.deferred)
            .filter(|_| marked == 0);
        head.raw(r#","tools":["#);
        for (position, tool) in setup.tools.iter().enumerate() {
            head.separate()
                .raw(tool.json.strip_suffix('}').unwrap_or(&tool.json));
            if Some(position) == last_loaded {
                head.raw(markers.next().unwrap_or(""));
            }
            head.raw("}");
        }
        head.raw("]");
        Ok(())
    }
}

impl Prefix {
    /// `unsent` continues `history`, comma included.
    pub fn pieces(&self, history: Bytes, unsent: &[u8], turn: &Turn<'_>) -> [Bytes; 4] {
        let mut middle = Json(Vec::with_capacity(unsent.len() + 64));
        middle.raw(unsent).raw("]");
        if let Some(choice) = &turn.tool_choice {
            middle.member("tool_choice", choice);
        }
        if let Some(container) = turn.container {
            middle.member("container", container);
        }
        if turn.format.is_some() || !self.output.is_empty() {
            middle.raw(r#","output_config":{"#).raw(&self.output);
            if let Some(schema) = turn.format {
                middle.raw(if self.output.is_empty() { "" } else { "," });
                middle
                    .raw(r#""format":{"type":"json_schema","schema":"#)
                    .raw(schema)
                    .raw("}");
            }
            middle.raw("}");
        }
        [
            self.head.clone(),
            history,
            middle.0.into(),
            self.trailer.clone(),
        ]
    }
}

/// Deferred tools can be found only through a search tool.
fn with_tool_search(tools: &ToolSet) -> Result<ToolSet, String> {
    let is_search = |tool: &Tool| tool.is_server() && tool.name().starts_with("tool_search_tool");
    if !tools.iter().any(|tool| tool.has_flag("defer_loading")) || tools.iter().any(is_search) {
        return Ok(tools.clone());
    }
    let search = json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"});
    ToolSet::from(Tool::server(search))
        .merge(tools)
        .map_err(|error| error.to_string())
}

pub(super) fn definitions(tools: &ToolSet) -> Result<Vec<Definition>, String> {
    tools.check().map_err(|error| error.to_string())?;
    let definition = |tool: &Tool| {
        Some(Definition {
            name: tool.name().into(),
            json: tool.definition().ok()?.get().into(),
            deferred: tool.has_flag("defer_loading"),
        })
    };
    Ok(tools.iter().filter_map(definition).collect())
}
