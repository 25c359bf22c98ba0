//! Each mistake in `ui/fail` gives the errors in its `.stderr` file, and no others.
//!
//! `TRYBUILD=overwrite cargo test -p workspace-tests --test compile_errors` rewrites those files.

use std::{
    env, fs,
    io::{self, Write},
    path::Path,
    process::Command,
};

/// Other versions word and lay out their errors differently.
const COMPILER: &str = "rustc 1.95.";
const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui");

#[test]
fn snapshots() {
    // trybuild takes its dependencies from the package that this variable names.
    if env::var("CARGO_MANIFEST_DIR").as_deref() == Ok(CASES) {
        return trybuild::TestCases::new().compile_fail("fail/*.rs");
    }
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap();
    let version = String::from_utf8(version.stdout).unwrap();
    if !version.starts_with(COMPILER) {
        let note =
            format!("note: snapshots skipped; they are for {COMPILER}x, and this is {version}");
        // The test harness would hide `eprintln!`.
        return io::stderr().write_all(note.as_bytes()).unwrap();
    }
    let mut again = Command::new(env::current_exe().unwrap());
    again.args(["--exact", "snapshots"]).current_dir(CASES);
    let output = again.env("CARGO_MANIFEST_DIR", CASES).output().unwrap();
    let report = [output.stderr, output.stdout].concat();
    let report = String::from_utf8_lossy(&report);
    assert!(
        output.status.success() && report.contains("1 passed"),
        "{report}"
    );
}

/// A rewritten snapshot cannot quietly accept a cascade: each line marked `// error` has one.
#[test]
fn each_mistake_has_one_error_on_its_own_line() {
    let mut cases = 0;
    for entry in fs::read_dir(Path::new(CASES).join("fail")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let marked = source
            .lines()
            .zip(1..)
            .filter(|line| line.0.ends_with("// error"));
        let marked: Vec<usize> = marked.map(|line| line.1).collect();

        let snapshot = fs::read_to_string(path.with_extension("stderr")).unwrap();
        let lines: Vec<_> = snapshot.lines().collect();
        let starts = |line: &str| line.starts_with("error") || line.starts_with("warning");
        let reports = lines.windows(2).filter(|pair| starts(pair[0]));
        let line_number = |pair: &[&str]| pair[1].split(':').nth(1)?.parse().ok();
        let mut reported: Vec<_> = reports.map(|pair| line_number(pair).unwrap_or(0)).collect();
        reported.sort_unstable();
        assert_eq!(reported, marked, "{}", path.display());
        cases += 1;
    }
    assert!(cases >= 40);
}
