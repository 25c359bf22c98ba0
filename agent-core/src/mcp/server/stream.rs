//! Serves one host over a pair of streams, a message to a line.

use super::handler::{Handler, RawMessage};
use crate::mcp::{Error, MAX_MESSAGE_BYTES};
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
    let line = Arc::default();
    let input = LineTap {
        input: BufReader::with_capacity(64 << 10, input),
        line: Arc::clone(&line),
        at_start: true,
    };
    let transport = Ordered {
        inner: AsyncRwTransport::new_server(input, output),
        line,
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

/// Gives each call its [`Turn`] and its [`RawMessage`].
struct Ordered<T> {
    inner: T,
    line: Arc<Mutex<Vec<u8>>>,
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
        let line = mem::take(&mut *lock(&self.line));
        if let JsonRpcMessage::Request(request) = &mut message
            && let ClientRequest::CallToolRequest(call) = &mut request.request
        {
            call.extensions
                .insert(Turn(Arc::new(Mutex::new(Some(permit)))));
            call.extensions.insert(RawMessage(line.into()));
        }
        Some(message)
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}

/// Keeps a copy of the line being read. A read never passes the end of a line, so when the reader
/// has parsed a message, the copy is that message.
struct LineTap<R> {
    input: BufReader<R>,
    line: Arc<Mutex<Vec<u8>>>,
    at_start: bool,
}

impl<R: AsyncRead + Unpin> AsyncRead for LineTap<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let available = ready!(Pin::new(&mut this.input).poll_fill_buf(cx))?;
        let fitting = &available[..available.len().min(buffer.remaining())];
        if let Some(piece) = fitting.split_inclusive(|&byte| byte == b'\n').next() {
            let mut line = lock(&this.line);
            if mem::replace(&mut this.at_start, piece.ends_with(b"\n")) {
                line.clear();
            }
            if line.len() <= MAX_MESSAGE_BYTES {
                line.extend_from_slice(piece);
            }
            buffer.put_slice(piece);
            let length = piece.len();
            Pin::new(&mut this.input).consume(length);
        }
        Poll::Ready(Ok(()))
    }
}
