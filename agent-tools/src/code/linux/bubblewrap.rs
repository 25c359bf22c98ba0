//! The sandbox made of namespaces, in which only what is mounted exists.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Seek, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use agent_core::ToolError;
use rustix::fs::{MemfdFlags, Mode, OFlags, ResolveFlags};
use rustix::io::FdFlags;
use tokio::process::Command;

use super::protected::{self, Placeholder};
use super::{SYSTEM_FOLDERS, SYSTEM_SETTINGS, seccomp};
use crate::code::job::Launch;
use crate::code::output::{End, Outcome};
use crate::code::programs;

/// A part of the root, mounted onto itself, and whether it is writable.
type Mounts<'a> = BTreeMap<&'a Path, bool>;

/// The inner error says why bubblewrap does not work here at all; nothing has run then.
pub async fn run(
    launch: &Launch<'_>,
    protected: &BTreeSet<PathBuf>,
) -> Result<Result<Outcome, String>, ToolError> {
    let root = &launch.sandbox.root;
    let bwrap = match programs::find(root, "bwrap".as_ref()) {
        Ok(bwrap) => bwrap,
        Err(missing) => return Ok(Err(missing.to_string())),
    };
    let (mut mounts, mut placeholders) = (Mounts::new(), Vec::new());
    for path in protected {
        if path
            .ancestors()
            .any(|above| mounts.get(above) == Some(&false))
        {
            continue;
        }
        if root
            .dir()
            .symlink_metadata(path)
            .is_ok_and(|found| found.is_symlink())
        {
            protected::allow_exposed(
                launch.sandbox,
                path,
                "it is a symbolic link, which code could replace",
            )?;
            continue;
        }
        if !root
            .dir()
            .metadata(path)
            .is_ok_and(|found| found.is_dir() || found.len() > 0)
        {
            let held = Placeholder::hold(root.dir(), path);
            placeholders.push(held.map_err(|error| format!("cannot protect {path:?}: {error}"))?);
        }
        // A mount point cannot be renamed, so the path cannot be moved aside and made anew.
        let folders = path
            .ancestors()
            .skip(1)
            .filter(|folder| !folder.as_os_str().is_empty());
        mounts.extend(folders.map(|folder| (folder, true)));
        mounts.insert(path, false);
    }

    let mut status = File::from(rustix::fs::memfd_create("status", MemfdFlags::CLOEXEC)?);
    let mut sandboxed = command(launch, &bwrap, &mounts)?;
    pass(
        &mut sandboxed,
        "--json-status-fd",
        status.try_clone()?.into(),
    );
    sandboxed
        .arg("--chdir")
        .arg(&launch.directory)
        .arg("--")
        .args(&launch.program);
    let outcome = launch.run(sandboxed).await?;

    // An exit code is reported only for a command that started, which its output could not prove.
    status.rewind()?;
    let started = std::io::read_to_string(status)?.contains("exit-code");
    // Probing only now spares every working machine the cost.
    if !started
        && outcome.stderr.starts_with("bwrap: ")
        && matches!(outcome.end, End::Exited(exit) if exit.code() == Some(1))
    {
        let mut probe = command(launch, &bwrap, &Mounts::new())?;
        probe.args(["--chdir", "/", "--", "/bin/sh", "-c", ":"]);
        let probe = launch.run(probe).await?;
        if !probe.succeeded() && probe.stderr == outcome.stderr {
            return Ok(Err(probe.stderr.trim().into()));
        }
    }
    Ok(Ok(outcome))
}

fn command(launch: &Launch<'_>, bwrap: &Path, mounts: &Mounts<'_>) -> Result<Command, ToolError> {
    let root = &launch.sandbox.root;
    let mut command = launch.prepare(Command::new(bwrap));
    command.args([
        "--unshare-all",
        "--die-with-parent",
        "--cap-drop",
        "ALL",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]);
    // On disk, where a large file takes no memory.
    let scratch = tempfile::tempdir_in(launch.temp)?.keep();
    for (source, target) in [
        (&*scratch, Path::new("/tmp")),
        (&scratch, Path::new("/dev/shm")),
        (launch.temp, launch.temp),
    ] {
        command.arg("--bind").args([source, target]);
    }
    for folder in SYSTEM_FOLDERS {
        match std::fs::read_link(folder) {
            Ok(target) => command.arg("--symlink").arg(target).arg(folder),
            Err(_) => command.args(["--ro-bind-try", folder, folder]),
        };
    }
    for path in SYSTEM_SETTINGS
        .iter()
        .map(Path::new)
        .chain(launch.readable.iter().map(PathBuf::as_path))
    {
        command.arg("--ro-bind-try").args([path, path]);
    }

    // By descriptor, so that a link swapped in by another call cannot choose what is mounted.
    pass(
        &mut command,
        "--bind-fd",
        root.dir().as_fd().try_clone_to_owned()?,
    );
    command.arg(root.path());
    for (path, &writable) in mounts {
        let (flags, within) = (
            OFlags::PATH | OFlags::CLOEXEC,
            ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS,
        );
        let source = rustix::fs::openat2(root.dir(), *path, flags, Mode::empty(), within)
            .map_err(|error| format!("cannot protect {path:?}: {error}"))?;
        pass(
            &mut command,
            if writable {
                "--bind-fd"
            } else {
                "--ro-bind-fd"
            },
            source,
        );
        command.arg(root.path().join(path));
    }
    command.args(["--remount-ro", "/dev", "--remount-ro", "/"]);

    let (reader, mut writer) = std::io::pipe()?;
    writer.write_all(&seccomp::to_bytes(&seccomp::for_bubblewrap()))?;
    pass(&mut command, "--seccomp", reader.into());
    Ok(command)
}

/// Adds an option whose value is a descriptor, and lets the child inherit that.
fn pass(command: &mut Command, option: &str, descriptor: OwnedFd) {
    command.arg(option).arg(descriptor.as_raw_fd().to_string());
    let keep_open = move || Ok(rustix::io::fcntl_setfd(&descriptor, FdFlags::empty())?);
    // SAFETY: `keep_open` makes one system call; it neither allocates nor locks.
    unsafe { command.pre_exec(keep_open) };
}
