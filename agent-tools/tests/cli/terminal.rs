//! The program on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use agent_core::testing::Reply;
use rustix::process::Signal;
use rustix::{pty, termios};
use serde_json::json;
use tokio::process::Child;

use crate::support::{Answer, Server};
use crate::{User, finish, last_results, signal, until, writing};

struct Terminal {
    child: Child,
    keys: File,
    /// What has been printed since the last thing that was waited for.
    unread: Arc<Mutex<String>>,
}

impl Terminal {
    fn start(user: &User, arguments: &[&str]) -> Self {
        let keys = File::options()
            .read(true)
            .write(true)
            .open("/dev/ptmx")
            .unwrap();
        pty::grantpt(&keys)
            .and_then(|()| pty::unlockpt(&keys))
            .unwrap();
        let name = pty::ptsname(&keys, Vec::new()).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let device = || rustix::fs::open(&name, flags, rustix::fs::Mode::empty()).unwrap();
        let mut command = user.command(arguments);
        command
            .env("TERM", "xterm")
            .stdin(device())
            .stdout(device())
            .stderr(device());
        let unread = Arc::<Mutex<String>>::default();
        let (mut screen, text) = (keys.try_clone().unwrap(), unread.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut bytes) {
                text.lock()
                    .unwrap()
                    .push_str(&String::from_utf8_lossy(&bytes[..count]));
            }
        });
        Self {
            child: command.spawn().unwrap(),
            keys,
            unread,
        }
    }

    /// Waits for `text`, and gives what came before it.
    async fn see(&self, text: &str) -> String {
        until(|| self.unread.lock().unwrap().contains(text)).await;
        let mut unread = self.unread.lock().unwrap();
        let end = unread.find(text).unwrap() + text.len();
        unread.drain(..end).collect()
    }

    async fn answer(&mut self, prompt: &str, keys: &str) -> String {
        let seen = self.see(prompt).await;
        self.keys.write_all(keys.as_bytes()).unwrap();
        seen
    }

    async fn code(self) -> Option<i32> {
        finish(self.child).await.code
    }
}

fn writes(paths: &[&str]) -> Reply {
    paths.iter().fold(Reply::new(), |reply, path| {
        reply.and_call("write_file", writing(path))
    })
}

#[tokio::test]
async fn each_effect_is_asked_about_until_always() {
    let paths = ["yes", "enter", "no", "always", "unasked"];
    let (user, _model) = User::with_model([writes(&paths), Reply::text("Done.")]).await;
    let mut terminal = Terminal::start(&user, &["run", "Write."]);
    for (path, keys) in paths.iter().zip(["y\r", "\r", "yellow\r", "a\r"]) {
        terminal.see(&format!("path: {path}")).await;
        terminal.answer("[a]lways: ", keys).await;
    }
    assert_eq!(terminal.code().await, Some(0));
    assert_eq!(
        paths.map(|path| user.path(path).exists()),
        [true, false, false, true, true]
    );
}

#[tokio::test]
async fn a_question_shows_everything_and_ignores_what_was_typed_before() {
    let content = format!("{}\n\x1b[2Jthe\u{200b}\u{e0041} énd", "long ".repeat(600));
    let call = Reply::text("Soon.")
        .and_wait(std::time::Duration::from_secs(1))
        .and_call("write_file", json!({"path": "a", "content": content}));
    let (user, model) = User::with_model([call, Reply::text("Done.")]).await;
    let mut terminal = Terminal::start(&user, &["run", "Write."]);
    terminal.answer("Soon.", "y\r").await;
    let question = terminal.answer("[a]lways: ", "n\r").await;
    assert!(
        question.contains("| \\u001b[2Jthe\\u{200b}\\u{e0041} énd")
            && question.contains("lines above"),
        "{question}"
    );
    assert_eq!(terminal.code().await, Some(0));
    assert!(last_results(&model)[0].is_error);
}

#[tokio::test]
async fn a_yes_to_a_host_is_remembered_and_opens_no_private_address() {
    let server = Server::script([Answer::html("Hidden")]).await;
    let fetch = Reply::call(
        "fetch_url",
        json!({"url": server.url("/").replace("127.0.0.1", "localhost")}),
    );
    let (user, model) = User::with_model([fetch.clone(), fetch, Reply::text("Done.")]).await;
    let mut terminal = Terminal::start(&user, &["run", "Read."]);
    terminal.answer("Allow requests to localhost:", "y\r").await;
    assert_eq!(terminal.code().await, Some(0));
    let result = &last_results(&model)[0];
    assert!(
        result.is_error && !result.text.contains("approve"),
        "{result:?}"
    );
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn ctrl_c_stops_a_turn_or_a_question_and_keeps_the_chat() {
    let (user, model) = User::with_model([
        Reply::text("Noted."),
        Reply::text("Never").stall_after(1),
        writes(&["a", "b"]),
        Reply::text("Still here."),
    ])
    .await;
    let mut terminal = Terminal::start(&user, &["run"]);
    terminal.answer("> ", "I am Ann.\r").await;
    terminal.see("Noted.").await;
    terminal.answer("> ", "Think.\r").await;
    until(|| model.requests().len() == 2).await;
    signal(&terminal.child, Signal::INT);
    terminal.see("Stopped.").await;
    terminal.answer("> ", "Write.\r").await;
    terminal.answer("[a]lways: ", "\x03").await;
    terminal.see("Stopped.").await;
    terminal.answer("> ", "Hello?\r").await;
    terminal.see("Still here.").await;
    terminal.answer("> ", "\x04").await;
    terminal.see("Tokens: ").await;
    assert_eq!(terminal.code().await, Some(0));
    assert_eq!(
        last_results(&model)
            .iter()
            .filter(|result| result.is_error)
            .count(),
        2
    );
    assert!(model.requests()[3].raw().contains("I am Ann.") && !user.path("a").exists());
}

#[tokio::test]
async fn a_terminated_chat_restores_the_terminal() {
    let (user, _model) = User::with_model([Reply::new()]).await;
    let terminal = Terminal::start(&user, &["run"]);
    let keys = terminal.keys.try_clone().unwrap();
    let echoes = || {
        termios::tcgetattr(&keys)
            .unwrap()
            .local_modes
            .contains(termios::LocalModes::ECHO)
    };
    terminal.see("> ").await;
    assert!(!echoes());
    signal(&terminal.child, Signal::TERM);
    assert_eq!(terminal.code().await, Some(1));
    assert!(echoes());
}

#[tokio::test]
async fn colour_follows_no_color_and_a_result_cannot_add_any() {
    for (user, is_coloured) in [
        (User::new(), true),
        (User::new().set("NO_COLOR", "1"), false),
    ] {
        for (arguments, last) in [
            (&["list"][..], "render_chart"),
            (&["call", "nothing"], "them all"),
        ] {
            assert_eq!(
                Terminal::start(&user, arguments)
                    .see(last)
                    .await
                    .contains('\x1b'),
                is_coloured
            );
        }
        user.write("a", "\x1b[31mred");
        let shown = Terminal::start(&user, &["call", "read_file", r#"{"path":"a"}"#])
            .see("red")
            .await;
        assert_eq!(shown, "\\u001b[31mred");
    }
}
