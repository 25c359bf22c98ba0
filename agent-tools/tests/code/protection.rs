use agent_tools::Root;
use agent_tools::code::{Isolation, Sandbox};

use crate::{Fixture, assert_fails, until};

fn protecting(root: Root, paths: &[&str]) -> Sandbox {
    let at = root.path().to_owned();
    Sandbox::new(
        paths
            .iter()
            .fold(root, |root, path| root.protect(at.join(path))),
    )
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn repositories_and_protected_paths_stay_as_they_are() {
    let f = Fixture::with(|root| protecting(root, &["agent.toml", "state/chat.json"]));
    let kept = [".git/config", "vendor/lib/.git/config", "agent.toml"];
    kept.iter().for_each(|name| f.put(name, "old"));
    for name in kept.iter().chain(&["state/chat.json"]) {
        f.denies(&format!(
            "echo x > {name} || rm {name} || ln {name} other || chmod 777 {name}"
        ))
        .await;
    }
    for command in [
        "mv .git x",
        "mv vendor x",
        "mv state x",
        "mkdir .git/hooks",
        "echo x > y; mv y state/chat.json",
    ] {
        f.denies(command).await;
    }
    assert_eq!(
        f.bash("touch state/free vendor/lib/free; cat .git/config")
            .await
            .unwrap(),
        "old"
    );
    assert_eq!(kept.map(|name| f.get(name)), ["old"; 3]);
    assert!(!f.path("state/chat.json").exists());
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_missing_file_stays_protected_when_another_call_ends() {
    let f = Fixture::with(|root| protecting(root, &["chat.json"]));
    let wait_for = |name: &str| format!("until test -e {name}; do sleep 0.01; done");
    let first = async {
        f.bash(&format!("touch first; {}", wait_for("second")))
            .await
            .unwrap();
        f.put("ended", "");
    };
    let second = async {
        until(|| f.path("first").exists()).await;
        f.denies(&format!(
            "touch second; {}; echo x > chat.json",
            wait_for("ended")
        ))
        .await;
    };
    tokio::join!(first, second);
    assert!(!f.path("chat.json").exists());
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_protected_link_is_refused() {
    let f = Fixture::with(|root| protecting(root, &["agent.toml"]));
    std::os::unix::fs::symlink("../box-old/a", f.path("agent.toml")).unwrap();
    assert_fails(f.bash("true").await, &["agent.toml", "symbolic link"]);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn output_like_a_failure_of_bubblewrap_causes_no_second_run() {
    let f = Fixture::new(Isolation::Auto);
    assert_fails(
        f.bash("echo x >> runs; echo 'bwrap: no' >&2; exit 1").await,
        &["Exit code 1"],
    );
    assert_eq!(f.get("runs"), "x\n");
}

#[tokio::test]
#[ignore = "needs bubblewrap and Landlock"]
async fn landlock_takes_over_where_bubblewrap_cannot_start() {
    // The sandbox forbids namespaces as many containers do, so the test reruns itself inside it.
    if std::env::var_os("NO_NAMESPACES").is_some() {
        assert_fails(
            Fixture::new(Isolation::Bubblewrap).bash("true").await,
            &["no sandbox works", "bwrap: ", "`isolation`"],
        );
        return Fixture::new(Isolation::Auto)
            .denies("cat ../box-old/a")
            .await;
    }
    let exe = std::env::current_exe().unwrap();
    let f = Fixture::with(|root| Sandbox::new(root).readable(&exe).env("NO_NAMESPACES", "1"));
    let report = f
        .bash(&format!("{exe:?} --ignored landlock_takes_over"))
        .await
        .unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn landlock_needs_an_opt_in_for_what_it_cannot_protect() {
    let repository = Fixture::new(Isolation::Landlock);
    repository.put(".git/config", "");
    let settings =
        Fixture::with(|root| protecting(root, &["missing.toml"]).isolation(Isolation::Landlock));
    for f in [repository, settings] {
        assert_fails(
            f.bash("touch ran").await,
            &["nothing was run", "allow_unprotected"],
        );
        assert!(!f.path("ran").exists());
    }
    for (path, allow) in [("missing.toml", true), ("../outside.toml", false)] {
        let f = Fixture::with(|root| {
            protecting(root, &[path])
                .isolation(Isolation::Landlock)
                .allow_unprotected(allow)
        });
        assert_eq!(f.bash("echo ran").await.unwrap(), "ran\n");
    }
}
