use agent_tools::code::{Isolation, Sandbox};
use serde_json::json;

use crate::{Fixture, assert_fails};

crate::in_both_sandboxes!(a_virtual_environment_can_be_the_interpreter);

#[tokio::test]
async fn the_working_directory_stays_in_the_root() {
    let f = Fixture::new(Isolation::None);
    std::os::unix::fs::symlink("../box-old", f.path("link")).unwrap();
    for (folder, reason) in [
        ("../box-old", "outside the root"),
        ("link", "outside the root"),
        ("none", "does not exist"),
    ] {
        assert_fails(
            f.call(
                "execute_bash",
                json!({"command": "true", "working_directory": folder}),
            )
            .await,
            &[reason],
        );
    }
}

#[tokio::test]
async fn no_sandbox_still_cleans_up_and_hides_the_environment() {
    let f = Fixture::with(|root| {
        let sandbox = Sandbox::new(root)
            .isolation(Isolation::None)
            .env("TOKEN", "hunter2");
        assert!(!format!("{sandbox:?}").contains("hunter2"));
        sandbox
    });
    assert_eq!(
        f.bash("sleep 20 & cat ../box-old/a; echo $CARGO_MANIFEST_DIR")
            .await
            .unwrap(),
        "outside\n"
    );
    assert_eq!(f.processes(), 0);
    let long = format!(": {}\necho long", "x".repeat(200_000));
    assert_eq!(f.bash(&long).await.unwrap(), "long\n");
}

#[tokio::test]
async fn a_wrapper_is_given_the_folders() {
    let words = ["env", "SEEN={root} {cwd} {other}", "SCRATCH={temp}"];
    let f = Fixture::new(Isolation::Wrapper(words.map(Into::into).into()));
    f.put("sub/a", "");
    let arguments =
        json!({"command": "test $SCRATCH = $TMPDIR && echo $SEEN", "working_directory": "sub"});
    let root = f.path("").canonicalize().unwrap();
    assert_eq!(
        f.call("execute_bash", arguments).await.unwrap(),
        format!("{0} {0}/sub {{other}}\n", root.display())
    );
}

#[tokio::test]
async fn packages_are_checked_before_pip_starts() {
    let f = Fixture::with(|root| {
        let cache = root.path().join("cache");
        Sandbox::new(root).python("/bin/false").package_cache(cache)
    });
    for (package, reason) in [
        ("left-pad", "Allowed: [beautifulsoup4,"),
        ("--upgrade", "not allowed"),
        ("./pandas", "not allowed"),
        ("pandas @ file:pandas.zip", "not allowed"),
        ("pandas==1.zip", "invalid version"),
        ("Scikit_Learn >= 1.0", "`package_cache`"),
    ] {
        assert_fails(
            f.call("run_python", json!({"code": "", "packages": [package]}))
                .await,
            &[reason],
        );
    }
}

#[tokio::test]
async fn an_interpreter_that_the_code_could_replace_is_refused() {
    let f = Fixture::with(|root| {
        let python = root.path().join("python");
        Sandbox::new(root).python(python)
    });
    std::os::unix::fs::symlink("/bin/sh", f.path("python")).unwrap();
    assert_fails(f.python("").await, &["outside the root"]);
}

async fn a_virtual_environment_can_be_the_interpreter(isolation: Isolation) {
    let folder = tempfile::tempdir().unwrap();
    let made = std::process::Command::new("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(folder.path())
        .status();
    assert!(made.unwrap().success());
    let f = Fixture::with(|root| {
        Sandbox::new(root)
            .isolation(isolation)
            .python(folder.path().join("bin/python"))
    });
    let (code, prefix) = (
        "import json, sys; print(sys.prefix)",
        format!("{}\n", folder.path().display()),
    );
    assert_eq!(f.python(code).await.unwrap(), prefix);
    assert_eq!(
        f.bash(&format!("python -c '{code}'")).await.unwrap(),
        prefix
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap, Landlock, pip and a package index"]
async fn pandas_is_installed_once_and_reads_a_csv() {
    let cache = tempfile::tempdir().unwrap();
    let mut installed_at = Vec::new();
    for isolation in [Isolation::Bubblewrap, Isolation::Landlock] {
        let f = Fixture::with(|root| {
            Sandbox::new(root)
                .isolation(isolation)
                .package_cache(cache.path())
        });
        f.put("sales.csv", "item,price\na,2.5\nb,4\n");
        let code = "import os, pandas\nprint(pandas.read_csv('sales.csv').price.sum())\n\
            try: open(pandas.__file__, 'a')\nexcept OSError: print('read-only')";
        let result = f
            .call("run_python", json!({"code": code, "packages": ["pandas"]}))
            .await;
        assert_eq!(result.unwrap(), "6.5\nread-only\n");
        installed_at.push(cache.path().metadata().unwrap().modified().unwrap());
    }
    assert_eq!(installed_at[0], installed_at[1]);
}

#[tokio::test]
async fn the_private_folder_is_never_in_the_root() {
    let shared = agent_tools::Root::open(std::env::temp_dir()).unwrap();
    let f = Fixture::with(|_| Sandbox::new(shared.clone()).isolation(Isolation::None));
    let private = f.bash("echo $TMPDIR").await.unwrap();
    assert!(
        private.contains("/sandbox-") && !std::path::Path::new(&private).starts_with(shared.path())
    );
}
