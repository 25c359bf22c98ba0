//! Bounds a command's output and words its result.

use std::process::ExitStatus;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agent_core::ToolError;
use tokio::io::{AsyncRead, AsyncReadExt};

/// Waking for each of many small writes slows the writer, so after this many the pipe is left to
/// fill for a moment.
const SMALL_READS_BEFORE_PAUSE: u32 = 16;
const SMALL_READ_BYTES: usize = 1024;
const PAUSE: Duration = Duration::from_millis(1);

/// One output stream of a command, which another thread can read while it is being filled.
#[derive(Default)]
pub(super) struct Stream(Mutex<Capture>);

impl Stream {
    /// Forgets what an earlier command printed.
    pub fn restart(&self, limit: usize) {
        *self.capture() = Capture {
            half: limit.div_ceil(2).min(usize::MAX / 4),
            ..Capture::default()
        };
    }

    pub async fn drain(&self, pipe: Option<impl AsyncRead + Unpin>) {
        let Some(mut pipe) = pipe else { return };
        let mut buffer = vec![0; 64 << 10];
        let mut small_reads = 0;
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            self.capture().push(&buffer[..count]);
            small_reads += u32::from(count < SMALL_READ_BYTES);
            if small_reads == SMALL_READS_BEFORE_PAUSE {
                small_reads = 0;
                tokio::time::sleep(PAUSE).await;
            }
        }
    }

    pub fn text(&self) -> String {
        self.capture().text()
    }

    fn capture(&self) -> MutexGuard<'_, Capture> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps the start and the end of a stream, where errors tend to be.
#[derive(Default)]
struct Capture {
    half: usize,
    kept: Vec<u8>,
    dropped: u64,
}

impl Capture {
    fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > 3 * self.half {
            self.drop_middle();
        }
    }

    fn drop_middle(&mut self) {
        if self.kept.len() > 2 * self.half {
            self.dropped += self
                .kept
                .drain(self.half..self.kept.len() - self.half)
                .len() as u64;
        }
    }

    fn text(&mut self) -> String {
        self.drop_middle();
        let (head, tail) = self.kept.split_at(self.half.min(self.kept.len()));
        let whole = String::from_utf8_lossy(&self.kept);
        if self.dropped == 0 && whole.len() <= 2 * self.half {
            return whole.into_owned();
        }
        // A replaced byte takes three, so the text is measured again.
        let (head, tail) = (String::from_utf8_lossy(head), String::from_utf8_lossy(tail));
        let head = &head[..head.floor_char_boundary(self.half)];
        let tail = &tail[tail.ceil_char_boundary(tail.len().saturating_sub(self.half))..];
        format!(
            "{}\n[The middle of {} bytes is cut. Print less, or write to a file and read it in parts.]\n{}",
            head.trim_end_matches(char::REPLACEMENT_CHARACTER),
            self.dropped + self.kept.len() as u64,
            tail.trim_start_matches(char::REPLACEMENT_CHARACTER),
        )
    }
}

pub(super) enum End {
    Exited(ExitStatus),
    /// We ended it, for this reason.
    Stopped(String),
}

pub(super) struct Outcome {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }

    /// The text for the model, whether or not the command succeeded.
    pub fn into_report(self) -> String {
        self.into_result().unwrap_or_else(|error| error.to_string())
    }

    pub fn into_result(self) -> Result<String, ToolError> {
        let succeeded = self.succeeded();
        let mut text = self.stdout;
        let mut add = |section: String| {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &section;
        };
        if !self.stderr.is_empty() {
            add(format!("[stderr]\n{}", self.stderr));
        }
        if succeeded {
            return Ok(if text.is_empty() {
                "[Exit code 0, no output.]".into()
            } else {
                text
            });
        }
        add(match self.end {
            End::Stopped(why) => {
                format!("[Stopped, because {why}. Any output above is what it had printed.]")
            }
            End::Exited(status) => match status.code() {
                // Shells and bubblewrap pass a signal on in this form.
                Some(code @ 129..=159) => {
                    format!("[Exit code {code}, usually from signal: {}.]", code - 128)
                }
                Some(code) => format!("[Exit code {code}.]"),
                None => format!("[Ended by {status}.]"),
            },
        });
        Err(ToolError::new(text))
    }
}
