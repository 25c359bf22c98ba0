//! The system prompt and tools that a history is bound to, and what to do when they change.

use super::{Conversation, log::Log};
use crate::api::{Block, Fields, Json, Message};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::agent) struct Setup {
    pub system: Option<String>,
    pub tools: Vec<Definition>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::agent) struct Definition {
    pub name: String,
    pub json: String,
    pub deferred: bool,
}

fn by_name(tools: &[Definition]) -> HashMap<&str, &Definition> {
    tools
        .iter()
        .map(|tool| (tool.name.as_str(), tool))
        .collect()
}

impl Setup {
    /// Whether thinking that was signed under `earlier` still holds: only deferred tools are new.
    fn continues(&self, earlier: &Setup) -> bool {
        let known = by_name(&earlier.tools);
        let kept = self
            .tools
            .iter()
            .filter(|tool| !tool.deferred || known.contains_key(&*tool.name));
        self.system == earlier.system && kept.eq(&earlier.tools)
    }

    /// What is on offer when a run has `tools` in place of these.
    pub fn offering(&self, mut tools: Vec<Definition>) -> Result<Arc<[Definition]>, String> {
        let declared = by_name(&self.tools);
        let redefines =
            |tool: &&Definition| declared.get(&*tool.name).is_some_and(|own| own != tool);
        if let Some(Definition { name, .. }) = tools.iter().find(redefines) {
            return Err(format!(
                "`switch_tools` cannot redefine the agent's tool `{name}`; give the new one another name"
            ));
        }
        if let Some(Definition { name, .. }) = tools
            .iter()
            .find(|tool| tool.deferred && !declared.contains_key(&*tool.name))
        {
            return Err(format!(
                "deferred tool `{name}` must be among the agent's own tools"
            ));
        }
        let is_search = |tool: &&Definition| tool.name.starts_with("tool_search_tool");
        if tools.iter().any(|tool| tool.deferred) && !tools.iter().any(|tool| is_search(&tool)) {
            tools.extend(self.tools.iter().find(is_search).cloned());
        }
        Ok(tools.into())
    }
}

impl Conversation {
    /// The agent's setup wins. What the API would reject under it is left out of the history.
    pub(in crate::agent) fn adopt(&mut self, setup: &Arc<Setup>) {
        let earlier = self.setup.replace(Arc::clone(setup));
        if earlier.is_none_or(|earlier| Arc::ptr_eq(&earlier, setup) || setup.continues(&earlier)) {
            return;
        }
        let names = setup.tools.iter().map(|tool| tool.name.as_str()).collect();
        self.offered = None;
        self.rewrite(|block| {
            forget_missing_tools(block, &names);
            !block.is_thinking() && !matches!(block.kind(), "tool_addition" | "tool_removal")
        });
    }

    pub(in crate::agent) fn drop_thinking(&mut self) {
        self.rewrite(|block| !block.is_thinking());
    }

    /// Takes the open server calls out of the history, with the calls that their code has made.
    /// Until it has their results, the API takes no prompt.
    pub(super) fn abandon_server_calls(&mut self) {
        let mut gone = std::mem::take(&mut self.open_server_calls);
        if gone.is_empty() {
            return;
        }
        self.rewrite(|block| {
            let fields = block.fields();
            let id = match &*block {
                Block::ToolUse { id, .. } => Some(id.as_str()),
                _ => fields.get("id").or_else(|| fields.get("tool_use_id")),
            };
            let caller: Fields = fields.get("caller").unwrap_or_default();
            if caller
                .get::<&str>("tool_id")
                .is_some_and(|id| gone.contains(id))
            {
                gone.extend(id.map(String::from));
            }
            !block.is_thinking() && !id.is_some_and(|id| gone.contains(id))
        });
        self.calls.retain(|call| !gone.contains(&call.request.id));
    }

    fn rewrite(&mut self, mut keep: impl FnMut(&mut Block) -> bool) {
        let mut log = Log::default();
        for text in self.log.messages() {
            // Every message was parsed or encoded on its way into the log.
            let Ok(mut message) = serde_json::from_str::<Message>(text) else {
                continue;
            };
            let role = message.fields.get::<&str>("role").unwrap_or("user");
            message.content.retain_mut(&mut keep);
            // A system message before it cannot stand without a reply.
            if message.content.is_empty() && role == "assistant" {
                message.content.push(Block::Text {
                    text: "(interrupted)".into(),
                    fields: Fields::default(),
                });
            }
            if !message.content.is_empty() {
                let mut json = Json::default();
                json.raw(r#"{"role":"#)
                    .value(role)
                    .member("content", &message.content)
                    .raw("}");
                log.push(&json.0, role == "assistant");
            }
        }
        self.log = log;
    }

    /// The blocks that turn the tools on offer into `wanted`; `None` is the setup's own.
    pub(super) fn tool_changes(&self, wanted: Option<&Arc<[Definition]>>) -> Vec<String> {
        let (Some(setup), false) = (&self.setup, self.offered.as_ref() == wanted) else {
            return Vec::new();
        };
        let current = self.offered.as_deref().unwrap_or(&setup.tools);
        let wanted = wanted.map_or(&*setup.tools, |wanted| wanted);
        let (declared, had, wants) = (by_name(&setup.tools), by_name(current), by_name(wanted));
        let reference = |tool: &Definition| {
            format!(
                r#"{{"type":"tool_reference","name":{}}}"#,
                serde_json::Value::from(&*tool.name)
            )
        };
        let removed = current
            .iter()
            .filter(|tool| wants.get(&*tool.name) != Some(tool));
        let removals =
            removed.map(|tool| format!(r#"{{"type":"tool_removal","tool":{}}}"#, reference(tool)));
        let added = wanted
            .iter()
            .filter(|tool| had.get(&*tool.name) != Some(tool));
        let additions = added.map(|tool| {
            let tool = match declared.contains_key(&*tool.name) {
                true => reference(tool),
                false => format!(r#"{{"type":"tool_definition","definition":{}}}"#, tool.json),
            };
            format!(r#"{{"type":"tool_addition","tool":{tool}}}"#)
        });
        removals.chain(additions).collect()
    }
}

/// A search result that names a tool which is no longer declared is a 400.
fn forget_missing_tools(block: &mut Block, names: &HashSet<&str>) {
    if block.kind() != "tool_search_tool_result" {
        return;
    }
    let Some(mut content) = block.fields().get::<Fields>("content") else {
        return;
    };
    let Some(mut references) = content.get::<Vec<Box<RawValue>>>("tool_references") else {
        return;
    };
    references.retain(|reference| {
        let reference: Fields = serde_json::from_str(reference.get()).unwrap_or_default();
        reference
            .get::<&str>("tool_name")
            .is_some_and(|name| names.contains(name))
    });
    content.set("tool_references", &references);
    block.fields_mut().set("content", &content);
}
