//! A command's processes are those of its session, which the seccomp filter stops them leaving.

use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use tokio::process::Command;

use super::checked;
use crate::code::sandbox::Limits;

/// Starts the command in a new session, with no terminal and none of this process's open files.
pub fn detach(command: &mut Command, limits: Limits) {
    let setup = move || {
        // SAFETY: the call takes nothing. Not rustix's, which rejects the 0 that our own filter returns.
        checked(unsafe { libc::setsid() })?;
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        for (resource, wanted) in [(Resource::Data, limits.memory_bytes), (Resource::Core, 0)] {
            let limit = Some(wanted.min(process::getrlimit(resource).maximum.unwrap_or(wanted)));
            process::setrlimit(
                resource,
                Rlimit {
                    current: limit,
                    maximum: limit,
                },
            )?;
        }
        // SAFETY: the call takes integers, and only marks descriptors to be closed by the exec.
        checked(unsafe {
            libc::syscall(
                libc::SYS_close_range,
                3,
                u32::MAX,
                libc::CLOSE_RANGE_CLOEXEC,
            )
        })?;
        Ok(())
    };
    // SAFETY: `setup` makes system calls only; it neither allocates nor locks.
    unsafe { command.pre_exec(setup) };
}

pub fn kill_group(leader: u32) {
    // Group 1 would be passed on as -1, which means every process.
    if let Some(group) = Pid::from_raw(leader.cast_signed()).filter(|group| !group.is_init()) {
        let _ = process::kill_process_group(group, Signal::KILL);
    }
}

/// Returns once the session is dead, or after a second if a process is stuck in the kernel.
pub fn kill_all(leader: u32) {
    kill_group(leader);
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(1) {
        let mut any_alive = false;
        for member in members(leader) {
            // By group, which also catches a child that it is forking just now.
            if let Ok(group) = process::getpgid(Some(member)) {
                kill_group(group.as_raw_pid().cast_unsigned());
            }
            let state = read(member, "stat")
                .rsplit_once(") ")
                .map(|(_, rest)| rest.starts_with(['Z', 'X']));
            any_alive |= state == Some(false);
        }
        if !any_alive {
            return;
        }
        std::thread::sleep(Duration::from_micros(300));
    }
}

/// Says which limit the session as a whole has passed.
pub fn excess(leader: u32, limits: Limits) -> Option<String> {
    let members = members(leader);
    if members.len() > limits.processes {
        return Some(format!("it had more than {} processes", limits.processes));
    }
    let over = |file: &str, fields: [&str; 2]| {
        let total: u64 = members
            .iter()
            .map(|&member| kibibytes(&read(member, file), fields))
            .sum();
        total > limits.memory_bytes / 1024
    };
    // The first sum is cheap but counts a shared page once for each process; the second is exact.
    (over("status", ["RssAnon:", "RssShmem:"]) && over("smaps_rollup", ["Pss_Anon:", "Pss_Shmem:"]))
        .then(|| {
            format!(
                "it used more than {} MiB of memory",
                limits.memory_bytes >> 20
            )
        })
}

pub fn session_of(process: i32) -> Option<u32> {
    // SAFETY: the call takes an integer and changes nothing.
    u32::try_from(unsafe { libc::getsid(process) }).ok()
}

fn members(leader: u32) -> Vec<Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(|&id| leader != 0 && session_of(id) == Some(leader))
        .filter_map(Pid::from_raw)
        .collect()
}

fn read(process: Pid, file: &str) -> String {
    let bytes = std::fs::read(format!("/proc/{}/{file}", process.as_raw_pid())).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn kibibytes(report: &str, fields: [&str; 2]) -> u64 {
    let values = report
        .lines()
        .filter_map(|line| fields.iter().find_map(|field| line.strip_prefix(field)));
    values
        .filter_map(|value| value.split_whitespace().next()?.parse::<u64>().ok())
        .sum()
}
