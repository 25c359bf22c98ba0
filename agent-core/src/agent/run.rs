//! One run's own settings, and the ways to start it.

use super::{
    Agent, BoxFuture, Conversation, EventStream, Reply, RunError, RunErrorKind, ToolChoice,
    answer::Answer, drive::Drive, events::Sink,
};
use crate::{Content, Context, ToolSet};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use std::{
    fmt,
    ops::{Deref, DerefMut},
};

/// A run that has not started. `.await` it for the answer, or use [`stream`](Self::stream),
/// [`extract`](Self::extract) or [`step`](Self::step).
///
/// Dropping the future or the stream stops the tools that are running, and keeps the prompt and the
/// results that had finished.
#[must_use = "nothing runs until it is awaited or streamed"]
pub struct Run<'a> {
    pub(super) agent: Agent,
    pub(super) chat: Chat<'a>,
    pub(super) prompt: Option<Content>,
    pub(super) instructions: Vec<String>,
    pub(super) context: Context,
    pub(super) choice: ToolChoice,
    pub(super) switched_tools: Option<ToolSet>,
    pub(super) cancel: Option<BoxFuture<'a, ()>>,
    pub(super) is_step: bool,
    pub(super) answer: Option<Answer>,
}

pub(super) enum Chat<'a> {
    Own(Box<Conversation>),
    Lent(&'a mut Conversation),
}

impl<'a> Run<'a> {
    pub(super) fn new(agent: &Agent, chat: Chat<'a>, prompt: Option<Content>) -> Self {
        Self {
            agent: agent.clone(),
            chat,
            prompt,
            instructions: Vec::new(),
            context: Context::new(),
            choice: ToolChoice::Auto,
            switched_tools: None,
            cancel: None,
            is_step: false,
            answer: None,
        }
    }

    /// Gives the value for `#[context]` parameters of its type.
    pub fn context<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.context = self.context.with(value);
        self
    }

    /// Sets which tools the model must or may call. A forced choice holds on every model: where
    /// the API rejects it, the loop asks, checks, and reminds the model twice.
    pub fn tool_choice(mut self, choice: ToolChoice) -> Self {
        self.choice = choice;
        self
    }

    /// Adds a system message after the prompt, which leaves the history and the cache intact.
    /// Models before Opus 4.8 and Sonnet 5.5 do not take it.
    pub fn instruct(mut self, instruction: impl Into<String>) -> Self {
        self.instructions.push(instruction.into());
        self
    }

    /// Offers these tools for this run, in place of the agent's. The difference is sent as a system
    /// message, which leaves the history and the cache intact, on the models that take
    /// [`instruct`](Self::instruct).
    pub fn switch_tools(mut self, tools: impl Into<ToolSet>) -> Self {
        self.switched_tools = Some(tools.into());
        self
    }

    /// Ends the run with [`RunErrorKind::Cancelled`] when this future completes.
    pub fn cancel_on(mut self, signal: impl Future + Send + 'a) -> Self {
        self.cancel = Some(Box::pin(async {
            signal.await;
        }));
        self
    }

    /// Starts the run, and reports what happens as it does.
    pub fn stream(self) -> EventStream<'a> {
        let sink = Sink::with_reader();
        EventStream::new(sink.clone(), Drive::start(self, sink))
    }

    /// Runs to an answer of type `T`, with the tools as usual. An answer that does not fit is sent
    /// back for correction twice.
    ///
    /// # Errors
    ///
    /// As a plain run, or [`RunErrorKind::InvalidAnswer`].
    pub fn extract<T>(self) -> impl Future<Output = Result<T, RunError>> + Send
    where
        T: DeserializeOwned + JsonSchema + Send + 'static,
    {
        let run = self.extract_with_reply();
        async { run.await.map(|(value, _)| value) }
    }

    /// As [`extract`](Self::extract), and also gives the [`Reply`] with the run's usage and
    /// conversation.
    ///
    /// # Errors
    ///
    /// As `extract`.
    pub fn extract_with_reply<T>(
        mut self,
    ) -> impl Future<Output = Result<(T, Reply), RunError>> + Send
    where
        T: DeserializeOwned + JsonSchema + Send + 'static,
    {
        let (answer, slot) = Answer::new::<T>(&self.agent.0.tools);
        self.answer = Some(answer);
        let run = self.into_future();
        async {
            let reply = run.await?;
            let none = || RunErrorKind::InvalidAnswer("there is none".into());
            Ok((slot.take().ok_or_else(none)?, reply))
        }
    }

    /// Runs one turn: a reply and its calls. `None` means that the model has more to do, so save
    /// the conversation if you wish, and [`resume`](Agent::resume) it.
    ///
    /// Approved calls run before that turn, and the reminders of a forced choice are part of it.
    ///
    /// # Errors
    ///
    /// As a plain run. After [`Agent::run`], whose conversation you do not hold, an unfinished run
    /// is [`RunErrorKind::TurnLimit`] with that conversation.
    pub fn step(mut self) -> impl Future<Output = Result<Option<Reply>, RunError>> + Send {
        self.is_step = true;
        let is_lent = matches!(self.chat, Chat::Lent(_));
        let run = self.into_future();
        async move {
            match run.await {
                Err(error) if is_lent && matches!(error.kind(), RunErrorKind::TurnLimit) => {
                    Ok(None)
                }
                outcome => outcome.map(Some),
            }
        }
    }
}

impl<'a> IntoFuture for Run<'a> {
    type Output = Result<Reply, RunError>;
    type IntoFuture = BoxFuture<'a, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Drive::start(self, Sink::default())
    }
}

impl Chat<'_> {
    pub fn take_own(&mut self) -> Option<Box<Conversation>> {
        match self {
            Self::Own(conversation) => Some(std::mem::take(conversation)),
            Self::Lent(_) => None,
        }
    }
}

impl Deref for Chat<'_> {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        match self {
            Self::Own(conversation) => conversation,
            Self::Lent(conversation) => conversation,
        }
    }
}

impl DerefMut for Chat<'_> {
    fn deref_mut(&mut self) -> &mut Conversation {
        match self {
            Self::Own(conversation) => conversation,
            Self::Lent(conversation) => conversation,
        }
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("agent", &self.agent)
            .finish_non_exhaustive()
    }
}
