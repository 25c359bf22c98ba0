//! A registry of tools.

use super::{
    Context, Tool, ToolResult, ToolSetError,
    call::{Caller, Waiting},
    check::{listed, shortened, suggestion},
    input::is_valid_name,
    schema::Complexity,
};
use rustc_hash::FxHashMap;
use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::Value;
use std::{
    borrow::Cow,
    fmt,
    future::poll_fn,
    sync::Arc,
    task::{self, Poll},
    time::Duration,
};

/// Tools with distinct names, in the order given. Cloning is cheap.
///
/// It serializes as the API's `tools` array, and [`call`](Self::call) runs a tool by name, so a set
/// works in any loop. Build one with [`tool_set!`](crate::tool_set).
#[derive(Clone, Default)]
pub struct ToolSet(Arc<Tools>);

#[derive(Clone, Default)]
struct Tools {
    in_order: Vec<Arc<Tool>>,
    by_name: FxHashMap<Cow<'static, str>, Arc<Tool>>,
}

impl ToolSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a tool with the JSON text of its arguments.
    ///
    /// An unknown name, bad arguments, an error, a panic and a timeout all give an error result
    /// that says what to fix. Dropping the future cancels the call.
    #[inline]
    pub fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a str,
    ) -> impl Future<Output = ToolResult> + Send {
        static NONE: Context = Context::new();
        self.call_with(name, arguments, &NONE)
    }

    /// As [`call`](Self::call), with values for `#[context]` parameters.
    #[inline]
    pub fn call_with<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a str,
        context: &'a Context,
    ) -> impl Future<Output = ToolResult> + Send {
        let caller = Caller {
            context,
            gate: None,
            observer: None,
        };
        self.call_as(name, arguments, caller)
    }

    #[inline]
    pub(crate) fn call_as<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a str,
        caller: Caller<'a>,
    ) -> impl Future<Output = ToolResult> + Send {
        let mut waiting = None;
        poll_fn(move |cx| self.poll_call(name, arguments, &caller, &mut waiting, cx))
    }

    fn poll_call<'a>(
        &'a self,
        name: &str,
        arguments: &'a str,
        caller: &Caller<'a>,
        waiting: &mut Option<Waiting<'a>>,
        cx: &mut task::Context<'_>,
    ) -> Poll<ToolResult> {
        let waiting = match waiting {
            Some(waiting) => waiting,
            None => match self.get(name).map(|tool| tool.call(arguments, *caller, cx)) {
                Some(Ok(result)) => return Poll::Ready(result),
                Some(Err(rest)) => waiting.insert(rest),
                None => return Poll::Ready(self.unknown(name)),
            },
        };
        waiting.as_mut().poll(cx)
    }

    #[cold]
    pub(crate) fn unknown(&self, name: &str) -> ToolResult {
        let names = || self.iter().filter(|tool| !tool.is_server()).map(Tool::name);
        ToolResult::error(format!(
            "There is no tool named `{}`{}. Available tools: {}.",
            shortened(name),
            suggestion(name, names()),
            listed(names())
        ))
    }

    /// Adds another set, or one [`Tool`].
    ///
    /// # Errors
    ///
    /// If a name is in both.
    pub fn merge(mut self, other: impl Into<ToolSet>) -> Result<Self, ToolSetError> {
        for tool in &other.into().0.in_order {
            self.insert(Arc::clone(tool))?;
        }
        Ok(self)
    }

    /// Puts `prefix` before each name. Tools that Anthropic defines keep theirs.
    ///
    /// # Errors
    ///
    /// If a new name is not 1 to 64 letters, digits, `_` or `-`.
    pub fn prefixed(&self, prefix: &str) -> Result<Self, ToolSetError> {
        let mut renamed = Self::new();
        for tool in self.iter() {
            let mut tool = tool.edited(|_| {});
            if tool.is_custom() {
                tool.name = format!("{prefix}{}", tool.name).into();
                if !is_valid_name(&tool.name, "_-") {
                    tool.definition()?;
                }
            }
            renamed.insert(Arc::new(tool))?;
        }
        Ok(renamed)
    }

    /// The tools with these names, in the set's order.
    ///
    /// # Errors
    ///
    /// If a name is not in the set.
    pub fn only(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, ToolSetError> {
        let mut wanted = rustc_hash::FxHashSet::default();
        for name in names {
            wanted.insert(self.named(name.as_ref())?.name());
        }
        Ok(self.filter(|tool| wanted.contains(tool.name())))
    }

    /// The tools that `keep` accepts.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(&Tool) -> bool) -> Self {
        Self::of_distinct(self.0.in_order.iter().filter(|tool| keep(tool)).cloned())
    }

    /// Sets the time limit of the tools that declare none. The default is 60 seconds.
    #[must_use]
    pub fn timeout(&self, limit: Duration) -> Self {
        self.edited(|tool| tool.set_timeout = limit)
    }

    /// Sets where the text of a result or an error is cut. The default is 100,000 bytes.
    #[must_use]
    pub fn max_result_bytes(&self, limit: usize) -> Self {
        self.edited(|tool| tool.max_result_bytes = limit)
    }

    /// Hides these tools until the model finds them by the API's tool search, which an agent adds.
    #[must_use]
    pub fn deferred(&self) -> Self {
        self.field("defer_loading", true)
    }

    /// Sets a member of every tool's definition, such as `eager_input_streaming` or `strict`.
    #[must_use]
    pub fn field(&self, name: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.edited(|tool| _ = tool.fields.insert(name.into(), value.clone()))
    }

    /// Finds what the API would reject. An agent does this before its first request.
    ///
    /// # Errors
    ///
    /// A bad name or schema, a default that breaks its own bounds, a `strict` schema outside the
    /// API's subset, or more `strict` tools than one request may hold.
    pub fn check(&self) -> Result<(), ToolSetError> {
        let mut total = Complexity::default();
        for tool in self.iter() {
            tool.definition()?;
            if let Some(complexity) = tool.strict_complexity() {
                total = total.plus(complexity).map_err(|over| tool.fault(over))?;
            }
        }
        Ok(())
    }

    /// The tool of this name.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.0.by_name.get(name).map(|tool| &**tool)
    }

    /// The tools, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Tool> + Clone {
        self.0.in_order.iter().map(|tool| &**tool)
    }

    /// How many tools there are.
    pub fn len(&self) -> usize {
        self.0.in_order.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.in_order.is_empty()
    }

    pub(crate) fn named(&self, name: &str) -> Result<&Tool, ToolSetError> {
        self.get(name)
            .ok_or_else(|| ToolSetError::Unknown(name.into()))
    }

    pub(super) fn insert(&mut self, tool: Arc<Tool>) -> Result<(), ToolSetError> {
        if self.get(tool.name()).is_some() {
            return Err(ToolSetError::Duplicate(tool.name().into()));
        }
        let tools = Arc::make_mut(&mut self.0);
        tools.by_name.insert(tool.name.clone(), Arc::clone(&tool));
        tools.in_order.push(tool);
        Ok(())
    }

    fn of_distinct(tools: impl IntoIterator<Item = Arc<Tool>>) -> Self {
        let in_order: Vec<_> = tools.into_iter().collect();
        let entry = |tool: &Arc<Tool>| (tool.name.clone(), Arc::clone(tool));
        let by_name = in_order.iter().map(entry).collect();
        Self(Arc::new(Tools { in_order, by_name }))
    }

    fn edited(&self, edit: impl Fn(&mut Tool)) -> Self {
        Self::of_distinct(self.iter().map(|tool| Arc::new(tool.edited(&edit))))
    }
}

impl From<Tool> for ToolSet {
    fn from(tool: Tool) -> Self {
        Self::of_distinct([Arc::new(tool)])
    }
}

impl From<&ToolSet> for ToolSet {
    fn from(tools: &ToolSet) -> Self {
        tools.clone()
    }
}

impl Serialize for ToolSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check().map_err(S::Error::custom)?;
        serializer.collect_seq(self.iter().flat_map(Tool::definition))
    }
}

impl fmt::Debug for ToolSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Tool::name)).finish()
    }
}
