use std::time::{Duration, Instant};

use agent_tools::code::{Isolation, Sandbox};
use serde_json::json;

use crate::{Fixture, assert_fails, until};

crate::in_both_sandboxes!(
    everyday_commands_work,
    a_timeout_returns_the_output_and_ends_every_process,
    background_processes_end_with_the_command,
    a_dropped_call_ends_every_process,
    there_is_no_input_terminal_or_inherited_environment,
    output_is_capped_and_the_exit_is_shown,
    memory_and_processes_are_limited,
    the_sandbox_adds_at_most_25_ms,
    read_only_scratch_folders_are_removed,
    a_missing_library_points_to_packages,
);

async fn everyday_commands_work(isolation: Isolation) {
    let f = Fixture::new(isolation);
    let script = r#"set -e
        mkdir a b; echo 'echo ran' > a/run; chmod +x a/run; touch new; touch -d @86400 a/run; ln -s run a/link
        cp -a a c; tar cf "$TMPDIR/t" c; tar xf "$TMPDIR/t" -C b; mv b/c/run moved; ./moved; stat -c %Y moved
        sed -i s/ran/edited/ moved; ./moved | awk '{ print $1 }' > /dev/stdout; cat <(echo piped)
        timeout 0.05 sleep 5 || echo $?; sleep 5 & kill $!; nice true; rm "$(mktemp)""#;
    assert_eq!(
        f.bash(script).await.unwrap(),
        "ran\n86400\nedited\npiped\n124\n"
    );
    let within = json!({"command": "./link", "working_directory": "a"});
    assert_eq!(f.call("execute_bash", within).await.unwrap(), "ran\n");

    f.put("helper.py", "WORD = 'é'");
    let code = "import asyncio, helper, shutil, subprocess\nshutil.copytree('a', 'd', symlinks=True)\n\
        subprocess.run(['sh', 'd/run'], start_new_session=True)\nprint(asyncio.run(asyncio.to_thread(str, helper.WORD)))";
    assert_eq!(f.python(code).await.unwrap(), "ran\né\n");
}

async fn a_timeout_returns_the_output_and_ends_every_process(isolation: Isolation) {
    let (shell, script) = (Fixture::new(isolation.clone()), Fixture::new(isolation));
    let results = tokio::join!(
        shell.call(
            "execute_bash",
            json!({"command": "echo step 1; sleep 20 & sleep 20", "timeout_seconds": 2})
        ),
        script.call(
            "run_python",
            json!({"code": "import time; print('step 1'); time.sleep(20)", "timeout_seconds": 2})
        ),
    );
    for result in [results.0, results.1] {
        assert_fails(result, &["step 1\n", "timed out after 2s"]);
    }
    assert_eq!((shell.processes(), script.processes()), (0, 0));
}

async fn background_processes_end_with_the_command(isolation: Isolation) {
    let (f, start) = (Fixture::new(isolation), Instant::now());
    let command = "sleep 20 & setsid -f sleep 20; set -m; nohup sleep 20 & sleep 0.1; echo up";
    assert_eq!(f.bash(command).await.unwrap(), "up\n");
    assert!(start.elapsed() < Duration::from_secs(10));
    assert_eq!(f.processes(), 0);
}

async fn a_dropped_call_ends_every_process(isolation: Isolation) {
    let f = Fixture::new(isolation);
    tokio::select! {
        result = f.bash("set -m; sleep 20 & echo $TMPDIR > t; mv t temp; sleep 20") => panic!("{result:?}"),
        () = until(|| f.path("temp").exists() && f.processes() >= 2) => {}
    }
    until(|| f.processes() == 0 && !f.path(f.get("temp").trim()).exists()).await;
}

async fn there_is_no_input_terminal_or_inherited_environment(isolation: Isolation) {
    let f = Fixture::with(|root| Sandbox::new(root).isolation(isolation).env("GIVEN", "yes"));
    assert_eq!(f.bash("cat; echo $GIVEN").await.unwrap(), "yes\n");
    assert_fails(f.python("input()").await, &["EOFError", "Exit code 1"]);
    f.denies("test -t 0 || test -t 1 || : < /dev/tty").await;
    // Cargo sets this for the test, where it stands for a secret.
    assert!(std::env::var("CARGO_MANIFEST_DIR").is_ok());
    assert!(!f.bash("env").await.unwrap().contains("CARGO"));
}

async fn output_is_capped_and_the_exit_is_shown(isolation: Isolation) {
    let f = Fixture::new(isolation);
    let flood = f
        .bash("{ echo first; yes é | head -c 9999999; echo last; } >&2; printf 'a\\377b'; exit 7")
        .await;
    let text = flood.clone().unwrap_err();
    assert!(text.len() < 31_000 && text.matches('\u{fffd}').count() == 1);
    assert_fails(
        flood,
        &[
            "a\u{fffd}b\n[stderr]\nfirst\n",
            "10000010 bytes is cut",
            "last\n[Exit code 7.]",
        ],
    );
    assert_fails(f.bash("kill -9 $$").await, &["signal: 9"]);
    let binary = f
        .bash("head -c 25000 /dev/zero | tr '\\0' '\\377' | tee /dev/stderr")
        .await
        .unwrap();
    assert!(binary.len() < 61_000);
}

async fn memory_and_processes_are_limited(isolation: Isolation) {
    let f = Fixture::with(|root| {
        Sandbox::new(root)
            .isolation(isolation)
            .max_memory_bytes(64 << 20)
            .max_processes(10)
    });
    assert_fails(f.python("bytearray(100 << 20)").await, &["MemoryError"]);
    let together =
        "import os, time\nos.fork(); os.fork()\nheld = b'x' * (30 << 20)\ntime.sleep(20)";
    assert_fails(f.python(together).await, &["more than 64 MiB"]);
    assert_fails(
        f.bash("for i in {1..15}; do sleep 20 & done; wait").await,
        &["more than 10 processes"],
    );
    assert_eq!(f.processes(), 0);
}

async fn the_sandbox_adds_at_most_25_ms(isolation: Isolation) {
    let (mut bare, mut sandboxed) = (Vec::new(), Vec::new());
    for _ in 0..31 {
        let start = Instant::now();
        tokio::process::Command::new("bash")
            .args(["-c", "true"])
            .status()
            .await
            .unwrap();
        bare.push(start.elapsed());
        // A new one each time, so that first-call costs count.
        let (f, start) = (Fixture::new(isolation.clone()), Instant::now());
        f.bash("true").await.unwrap();
        sandboxed.push(start.elapsed());
    }
    bare.sort();
    sandboxed.sort();
    println!(
        "{isolation:?}: median {:?}, bare bash {:?}",
        sandboxed[15], bare[15]
    );
    // The best times, since other tests share the processor.
    assert!(
        sandboxed[0] < bare[0] + Duration::from_millis(25),
        "{sandboxed:?}"
    );
}

async fn read_only_scratch_folders_are_removed(isolation: Isolation) {
    let command = "cd $TMPDIR; mkdir -p a/b; touch a/b/c; chmod 0 a/b; chmod 555 a .; pwd";
    let folder = Fixture::new(isolation).bash(command).await.unwrap();
    assert!(!std::path::Path::new(folder.trim()).exists(), "{folder}");
}

async fn a_missing_library_points_to_packages(isolation: Isolation) {
    let f = Fixture::new(isolation);
    assert_fails(
        f.python("import not_there").await,
        &["not_there", "`packages`"],
    );
    assert!(!f.python("1/0").await.unwrap_err().contains("`packages`"));
}
