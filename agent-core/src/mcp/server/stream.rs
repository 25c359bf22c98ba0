//! Serves one host over a pair of streams, a message to a line.

use super::handler::{Handler, RawArguments, arguments_in};
use crate::mcp::{Error, MAX_MESSAGE_BYTES};
use hyper::body::Bytes;
use rmcp::{
    RoleServer, ServiceExt,
    model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, ServerJsonRpcMessage},
    service::ServerInitializeError,
    transport::{Transport, async_rw::AsyncRwTransport},
};
use std::{
    io, mem,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, ready},
};
use tokio::{
    io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf},
    sync::{OwnedSemaphorePermit, Semaphore},
};

pub(super) async fn serve(
    handler: Handler,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), Error> {
    let arguments = Arc::default();
    let input = LineTap {
        input: BufReader::with_capacity(64 << 10, input),
        arguments: Arc::clone(&arguments),
        gathered: Vec::new(),
        unread: Bytes::new(),
    };
    let transport = Ordered {
        inner: AsyncRwTransport::new_server(input, output),
        arguments,
        turns: Arc::new(Semaphore::new(1)),
    };
    let failed =
        |error: &dyn std::error::Error| Error::Connection(format!("cannot serve MCP: {error}"));
    match handler.serve(transport).await {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Holds back the next message until it ends or is dropped. rmcp gives each call a task, and tasks
/// start in any order, so without it a read could overtake the exclusive write sent before it.
#[derive(Clone, Default)]
pub(super) struct Turn(Arc<Mutex<Option<OwnedSemaphorePermit>>>);

impl Turn {
    pub fn end(&self) {
        lock(&self.0).take();
    }
}

/// Gives each call its [`Turn`] and its [`RawArguments`].
struct Ordered<T> {
    inner: T,
    arguments: Arc<Mutex<Option<RawArguments>>>,
    turns: Arc<Semaphore>,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Ordered<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let permit = Arc::clone(&self.turns).acquire_owned().await.ok()?;
        let mut message = self.inner.receive().await?;
        let arguments = lock(&self.arguments).take();
        if let JsonRpcMessage::Request(request) = &mut message
            && let ClientRequest::CallToolRequest(call) = &mut request.request
        {
            call.extensions
                .insert(Turn(Arc::new(Mutex::new(Some(permit)))));
            if let Some(arguments) = arguments {
                call.extensions.insert(arguments);
            }
        }
        Some(message)
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}

/// Keeps each line's arguments, and passes it on without them. A read never passes the end of a
/// line, so when the reader has parsed a message, the kept arguments are that message's.
struct LineTap<R> {
    input: BufReader<R>,
    arguments: Arc<Mutex<Option<RawArguments>>>,
    gathered: Vec<u8>,
    unread: Bytes,
}

impl<R: AsyncRead + Unpin> LineTap<R> {
    /// A line past the limit comes in parts, as it is, for rmcp to refuse.
    fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Bytes>> {
        while !self.gathered.ends_with(b"\n") && self.gathered.len() <= MAX_MESSAGE_BYTES {
            let mut available = ready!(Pin::new(&mut self.input).poll_fill_buf(cx))?;
            match io::BufRead::read_until(&mut available, b'\n', &mut self.gathered)? {
                0 => break,
                length => Pin::new(&mut self.input).consume(length),
            }
        }
        let line = mem::take(&mut self.gathered);
        let is_whole = line.len() <= MAX_MESSAGE_BYTES;
        let arguments = is_whole.then(|| arguments_in(&line)).flatten();
        *lock(&self.arguments) = arguments.map(|text| RawArguments(text.into()));
        let shortened = arguments.and_then(|arguments| without(&line, arguments));
        Poll::Ready(Ok(shortened.unwrap_or(line).into()))
    }
}

/// The line with `{}` for its arguments. On a large call, building a `Value` that is never read
/// would take longer than most tools.
fn without(line: &[u8], arguments: &str) -> Option<Vec<u8>> {
    let brace = arguments.as_bytes().first().filter(|byte| **byte == b'{')?;
    let start = line.element_offset(brace)?;
    Some([&line[..start], b"{}", &line[start + arguments.len()..]].concat())
}

impl<R: AsyncRead + Unpin> AsyncRead for LineTap<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        if this.unread.is_empty() {
            this.unread = ready!(this.poll_line(cx))?;
        }
        let length = this.unread.len().min(buffer.remaining());
        buffer.put_slice(&this.unread.split_to(length));
        Poll::Ready(Ok(()))
    }
}
