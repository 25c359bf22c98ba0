//! One tool: what the model is told about it, and how a call to it begins.

use super::{
    Context, ToolError, ToolSetError,
    call::Work,
    check::{self, Problem},
    declared::{BoundState, Spec},
    input::{Input, is_valid_name},
    result::DEFAULT_MAX_BYTES,
    schema::{Complexity, sorted_text},
};
use crate::content::Content;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, value::RawValue};
use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

type Handler = dyn Fn(&str, &mut Option<Work>) -> Result<(), Problem> + Send + Sync;

/// One tool of a [`ToolSet`](crate::ToolSet).
///
/// Most come from `#[tool]`. [`Tool::new`] makes one at run time; add it with `tool_set![..tool]`.
#[derive(Clone)]
pub struct Tool {
    pub(super) name: Cow<'static, str>,
    description: Cow<'static, str>,
    body: Body,
    /// More members of the definition. For a tool that Anthropic defines, all of them.
    pub(super) fields: Map<String, Value>,
    pub(super) read_only: bool,
    pub(super) exclusive: bool,
    pub(super) retries: Option<u32>,
    own_timeout: Option<Duration>,
    pub(super) set_timeout: Duration,
    pub(super) max_result_bytes: usize,
    definition: OnceLock<Result<Box<RawValue>, String>>,
}

#[derive(Clone)]
enum Body {
    Declared(&'static Spec, Arc<[BoundState]>),
    Dynamic(Arc<Result<Input, String>>, Arc<Handler>),
    Predefined(Arc<Handler>),
    Server,
}

impl Tool {
    /// A tool made at run time. Its arguments are checked against the JSON Schema, then parsed.
    ///
    /// A name or schema that the API would reject is reported by
    /// [`ToolSet::check`](crate::ToolSet::check), and by an agent before its first request.
    ///
    /// ```
    /// # use agent_core::{Tool, serde_json::{Value, json}, tool_set};
    /// let schema = json!({"type": "object", "properties": {"id": {"type": "string"}}});
    /// let find = Tool::new("find", "Find a record.", schema, |input: Value| async move {
    ///     Ok(format!("no record {}", input["id"]))
    /// });
    /// assert!(tool_set![..find.read_only()].check().is_ok());
    /// ```
    pub fn new<A, F, O>(
        name: impl Into<String>,
        description: impl Into<String>,
        schema: Value,
        run: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        F: Future<Output = Result<O, ToolError>> + Send + 'static,
        O: Into<Content>,
    {
        let body = Body::Dynamic(Arc::new(Input::new(schema)), handler(run));
        Self::plain(name.into().into(), description.into().into(), body)
    }

    /// A tool that Anthropic defines and runs, such as
    /// `json!({"type": "web_search_20260318", "name": "web_search"})`.
    pub fn server(definition: Value) -> Self {
        Self::anthropic(definition, Body::Server)
    }

    /// A tool that Anthropic defines and you run, such as
    /// `json!({"type": "memory_20250818", "name": "memory"})`.
    pub fn predefined<A, F, O>(
        definition: Value,
        run: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        F: Future<Output = Result<O, ToolError>> + Send + 'static,
        O: Into<Content>,
    {
        Self::anthropic(definition, Body::Predefined(handler(run)))
    }

    /// Says that the tool changes nothing, so a call may start while the reply still streams.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        (self.read_only, self.exclusive) = (true, false);
        self
    }

    /// Makes a call run alone within its run, in the model's order.
    #[must_use]
    pub fn exclusive(mut self) -> Self {
        (self.read_only, self.exclusive) = (false, true);
        self
    }

    /// Sets the time limit of each attempt.
    #[must_use]
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.own_timeout = Some(limit);
        self
    }

    /// Retries any failure this many times. Only for a tool that is safe to repeat.
    #[must_use]
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = Some(retries);
        self
    }

    /// The name by which the model calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model is told about it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Whether it is declared to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// Whether a call runs alone within its run.
    pub fn is_exclusive(&self) -> bool {
        self.exclusive
    }

    /// The JSON Schema of its input. `None` if Anthropic defines the tool or the schema is faulty.
    pub fn input_schema(&self) -> Option<&str> {
        Some(&self.input()?.as_ref().ok()?.text)
    }

    fn plain(name: Cow<'static, str>, description: Cow<'static, str>, body: Body) -> Self {
        Self {
            name,
            description,
            body,
            fields: Map::new(),
            read_only: false,
            exclusive: false,
            retries: None,
            own_timeout: None,
            set_timeout: DEFAULT_TIMEOUT,
            max_result_bytes: DEFAULT_MAX_BYTES,
            definition: OnceLock::new(),
        }
    }

    fn anthropic(definition: Value, body: Body) -> Self {
        // A toolset has a type and no name.
        let name = definition["name"].as_str().or(definition["type"].as_str());
        let mut tool = Self::plain(name.unwrap_or("").to_owned().into(), "".into(), body);
        if let Value::Object(fields) = definition {
            tool.fields = fields;
        }
        tool
    }

    pub(super) fn declared(spec: &'static Spec, state: Vec<BoundState>) -> Self {
        let body = Body::Declared(spec, state.into());
        let mut tool = Self::plain(spec.name.into(), spec.description.into(), body);
        (tool.read_only, tool.exclusive) = (spec.read_only, spec.exclusive);
        tool.own_timeout = spec.timeout_millis.map(Duration::from_millis);
        tool.retries = spec.retries;
        if spec.strict {
            tool.fields.insert("strict".into(), true.into());
        }
        tool
    }

    pub(super) fn edited(&self, edit: impl FnOnce(&mut Self)) -> Self {
        let mut tool = self.clone();
        tool.definition = OnceLock::new();
        edit(&mut tool);
        tool
    }

    pub(super) fn time_limit(&self) -> Duration {
        self.own_timeout.unwrap_or(self.set_timeout)
    }

    /// Whether the name and schema are ours to choose.
    pub(crate) fn is_custom(&self) -> bool {
        matches!(self.body, Body::Declared(..) | Body::Dynamic(..))
    }

    pub(crate) fn is_server(&self) -> bool {
        matches!(self.body, Body::Server)
    }

    pub(crate) fn has_flag(&self, field: &str) -> bool {
        self.fields.get(field).is_some_and(|flag| flag == true)
    }

    pub(crate) fn has_field(&self, field: &str) -> bool {
        self.fields.contains_key(field)
    }

    pub(super) fn input(&self) -> Option<&Result<Input, String>> {
        match &self.body {
            Body::Declared(spec, _) => Some(spec.input()),
            Body::Dynamic(input, _) => Some(input),
            Body::Predefined(_) | Body::Server => None,
        }
    }

    /// What the tool uses of a request's allowance for strict schemas.
    pub(super) fn strict_complexity(&self) -> Option<Complexity> {
        let input = self.input().filter(|_| self.has_flag("strict"))?;
        Some(input.as_ref().ok()?.strict().ok()?.complexity)
    }

    /// The name of a `#[context]` type that the tool needs and is not given.
    pub(crate) fn missing_context(&self, context: &Context) -> Option<&'static str> {
        let Body::Declared(spec, _) = &self.body else {
            return None;
        };
        let mut needs = spec.context.iter().map(|need| need());
        needs.find(|(id, _)| !context.holds(*id)).map(|need| need.1)
    }

    /// The tool's entry in the API's `tools` array.
    pub(crate) fn definition(&self) -> Result<&RawValue, ToolSetError> {
        let definition = self.definition.get_or_init(|| self.encode());
        definition.as_deref().map_err(|problem| self.fault(problem))
    }

    pub(super) fn fault(&self, problem: impl fmt::Display) -> ToolSetError {
        ToolSetError::Definition {
            tool: self.name.to_string(),
            problem: problem.to_string(),
        }
    }

    fn encode(&self) -> Result<Box<RawValue>, String> {
        let mut text = sorted_text(&Value::Object(self.fields.clone()));
        if let Some(input) = self.input() {
            if !is_valid_name(&self.name, "_-") {
                return Err("a name must have 1 to 64 letters, digits, `_` or `-`".into());
            }
            let own = ["name", "description", "input_schema"];
            if let Some(field) = own.iter().find(|field| self.fields.contains_key(**field)) {
                return Err(format!("its `{field}` cannot be set as a field"));
            }
            let input = input.as_ref()?;
            let schema = match self.has_flag("strict") {
                true => &input.strict()?.text,
                false => &input.text,
            };
            let (name, description) = (&self.name, Value::from(self.description.trim()));
            let separator = if self.fields.is_empty() { "" } else { "," };
            text = format!(
                r#"{{"name":"{name}","description":{description},"input_schema":{schema}{separator}{}"#,
                &text[1..]
            );
        } else if !self.fields.get("type").is_some_and(Value::is_string) {
            return Err("the definition of an Anthropic tool is an object with a `type`".into());
        }
        RawValue::from_string(text).map_err(|error| error.to_string())
    }

    /// Checks and parses the arguments, and fills in `work`. The error is for the model.
    #[inline]
    pub(super) fn prepare(
        &self,
        arguments: &str,
        context: &Context,
        work: &mut Option<Work>,
    ) -> Result<(), String> {
        let broken = |problem: &String| self.fault(problem).to_string();
        let prepared = match &self.body {
            Body::Declared(spec, state) => {
                if let Some(missing) = self.missing_context(context) {
                    return Err(format!("Not run: the caller gave no `{missing}` context."));
                }
                let input = spec.input().as_ref().map_err(broken)?;
                spec.prepare(input, arguments, state, context, work)
            }
            Body::Dynamic(input, handler) => {
                let input = (**input).as_ref().map_err(broken)?;
                input
                    .rules
                    .arguments(arguments, |text, _| handler(text, work))
            }
            Body::Predefined(handler) => handler(arguments, work).map_err(|problem| vec![problem]),
            Body::Server => return Err(format!("`{}` runs on Anthropic's side.", self.name)),
        };
        prepared.map_err(|problems| {
            let heading = format!("Invalid arguments for `{}`; nothing was run.", self.name);
            check::report(&heading, &problems)
        })
    }
}

fn handler<A, F, O>(run: impl Fn(A) -> F + Send + Sync + 'static) -> Arc<Handler>
where
    A: DeserializeOwned,
    F: Future<Output = Result<O, ToolError>> + Send + 'static,
    O: Into<Content>,
{
    Arc::new(move |text, work| {
        let future = run(check::parse(text)?);
        *work = Some(Work::Future(Box::pin(async {
            future.await.map(Into::into)
        })));
        Ok(())
    })
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name).finish()
    }
}
