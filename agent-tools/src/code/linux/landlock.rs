//! The sandbox that needs no other program: Landlock for paths, seccomp and a broker for the rest.

use std::io::IoSlice;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use agent_core::ToolError;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::{SYSTEM_FOLDERS, SYSTEM_SETTINGS, broker, checked, seccomp};
use crate::code::job::Launch;
use crate::code::output::Outcome;

/// The first to cover truncation. Seccomp covers what later ones added.
const OLDEST: ABI = ABI::V3;
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];
/// Not the whole of `/proc`, which shows other programs' command lines.
const HARDWARE: [&str; 4] = [
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
];

pub fn ruleset(launch: &Launch<'_>) -> Result<Option<OwnedFd>, RulesetError> {
    let read = AccessFs::from_read(OLDEST);
    let write = AccessFs::from_all(OLDEST) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::Signal | Scope::AbstractUnixSocket)?
        .create()?
        .add_rules(path_beneath_rules(
            SYSTEM_FOLDERS
                .iter()
                .chain(&SYSTEM_SETTINGS)
                .chain(&HARDWARE),
            read,
        ))?
        .add_rules(path_beneath_rules(&launch.readable, read))?
        .add_rules(path_beneath_rules(
            DEVICES,
            AccessFs::ReadFile | AccessFs::WriteFile,
        ))?
        .add_rules(path_beneath_rules([launch.temp], write))?
        .add_rule(PathBeneath::new(launch.sandbox.root.dir(), write))?;
    Ok(ruleset.into())
}

pub async fn run(launch: &Launch<'_>, ruleset: Option<OwnedFd>) -> Result<Outcome, ToolError> {
    let ruleset = ruleset.ok_or("nothing was run, because Landlock is not enabled")?;
    let filter = seccomp::for_landlock();
    let (ours, theirs) = UnixStream::pair()?;
    let confine = move || {
        let none = CapabilitySet::empty();
        rustix::thread::set_no_new_privs(true)?;
        rustix::thread::set_capabilities(
            None,
            CapabilitySets {
                effective: none,
                permitted: none,
                inheritable: none,
            },
        )?;
        // SAFETY: the call takes an open descriptor and flags.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
        })?;
        let listener = seccomp::apply(&filter)?;

        let descriptors = [listener.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&descriptors));
        let leader = std::process::id().to_ne_bytes();
        rustix::net::sendmsg(
            &theirs,
            &[IoSlice::new(&leader)],
            &mut attached,
            SendFlags::empty(),
        )?;
        Ok(())
    };
    let mut command = launch.direct();
    // SAFETY: `confine` makes system calls only; it neither allocates nor locks.
    unsafe { command.pre_exec(confine) };
    // The runtime has one thread, so this starts after the child has sent its message, and ends with the job.
    tokio::spawn(broker::serve(
        ours,
        [launch.sandbox.root.path().into(), launch.temp.into()],
    ));
    launch.run(command).await
}
