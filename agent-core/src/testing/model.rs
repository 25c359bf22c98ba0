//! The handle of a running scripted model.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::{fmt, io};

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::server::{self, Script};
use super::{Request, Step};

/// A stand-in for the Messages API on a loopback port. It stops when dropped.
///
/// It serves `/v1/messages` and `/v1/messages/count_tokens` under any path prefix, and accepts
/// any key. Each valid request for a message takes the next step; with none left it gets a 400.
/// A request that breaks a rule of the API gets the API's error and takes no step.
pub struct ScriptedModel {
    url: String,
    script: Arc<Script>,
    server: JoinHandle<()>,
}

impl ScriptedModel {
    /// Starts a model that answers with these steps, in order.
    ///
    /// # Errors
    ///
    /// If no loopback port can be opened.
    pub async fn start(steps: impl IntoIterator<Item = impl Into<Step>>) -> io::Result<Self> {
        let script = Arc::new(Script::default());
        script.lock().steps = steps.into_iter().map(Into::into).collect();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Self {
            url: format!("http://{}", listener.local_addr()?),
            server: tokio::spawn(server::serve(listener, script.clone())),
            script,
        })
    }

    /// Starts a model that asks one closure for the answer to every request.
    ///
    /// # Errors
    ///
    /// If no loopback port can be opened.
    pub async fn answering<S: Into<Step>>(
        answer: impl FnMut(&Request) -> S + Send + 'static,
    ) -> io::Result<Self> {
        let model = Self::start(None::<Step>).await?;
        model.script.lock().fallback = Some(Step::with(answer));
        Ok(model)
    }

    /// Accepts a forced `tool_choice`, as older models do. By default it gets a 400.
    #[must_use]
    pub fn accept_forced_choice(self) -> Self {
        self.script.lock().accepts_forced_choice = true;
        self
    }

    /// Adds a step to the end of the script. Steps go before the closure of
    /// [`answering`](Self::answering).
    pub fn push(&self, step: impl Into<Step>) {
        let step = step.into();
        self.script.lock().steps.push_back(step);
    }

    /// A client of this model, whatever the environment holds.
    pub fn client(&self) -> crate::Client {
        let builder = crate::Client::builder()
            .api_key("scripted")
            .base_url(&self.url);
        builder
            .build_in(|_| None)
            .expect("a loopback URL and a plain key are valid")
    }

    /// The base URL, such as `http://127.0.0.1:49152`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Every request so far, rejected ones included, in order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().requests.clone()
    }

    /// The error message of each request that broke a rule, a refused forced choice included.
    pub fn rejections(&self) -> Vec<String> {
        self.script.lock().rejections.clone()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptedModel")
            .field("url", &self.url)
            .finish_non_exhaustive()
    }
}
