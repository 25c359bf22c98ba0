//! Answers the system calls that Landlock does not cover and a filter alone cannot judge.
//!
//! A change of mode or times is made here, on a descriptor that was checked to lie in a writable
//! folder. The caller never repeats the call, so it gains nothing by changing the path meanwhile.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::seccomp::FCHMODAT2;
use super::session::session_of;

/// Serves the process that sent its id and its filter's descriptor over `channel`.
///
/// If this ends early, the calls in question fail.
pub async fn serve(channel: UnixStream, writable: [PathBuf; 2]) -> io::Result<()> {
    let mut leader = [0; 4];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let listener = {
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        rustix::net::recvmsg(
            &channel,
            &mut [IoSliceMut::new(&mut leader)],
            &mut attached,
            flags,
        )?;
        let received = attached.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        let listener = received.ok_or(Errno::BADF)?;
        // SAFETY: an `OwnedFd` keeps the same descriptor open for as long as it lives.
        unsafe { AsyncFd::register_with_interest(listener, Interest::READABLE) }?
    };
    loop {
        let mut ready = listener.readable().await?;
        // Receiving blocks if nothing waits, whatever the descriptor's flags.
        let mut state = [PollFd::new(listener.get_ref(), PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut state, Some(&Timespec::default())))?;
        if state[0].revents().contains(PollFlags::IN) {
            answer_one(listener.get_ref(), u32::from_ne_bytes(leader), &writable);
        } else if state[0].revents().contains(PollFlags::HUP) {
            return Ok(());
        } else {
            ready.clear_ready();
        }
        tokio::task::coop::consume_budget().await;
    }
}

fn answer_one(listener: &OwnedFd, session: u32, writable: &[PathBuf]) {
    let data = libc::seccomp_data {
        nr: 0,
        arch: 0,
        instruction_pointer: 0,
        args: [0; 6],
    };
    let mut notice = libc::seccomp_notif {
        id: 0,
        pid: 0,
        flags: 0,
        data,
    };
    // SAFETY: the request fills in exactly this structure.
    if unsafe {
        libc::ioctl(
            listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_RECV,
            &raw mut notice,
        )
    } < 0
    {
        return;
    }
    let request = Request {
        caller: format!("/proc/{}", notice.pid).into(),
        session,
        writable,
    };
    let mut response = libc::seccomp_notif_resp {
        id: notice.id,
        val: 0,
        error: 0,
        flags: 0,
    };
    match request.decide(notice.data.nr.into(), notice.data.args) {
        Ok(Verdict::Done) => {}
        Ok(Verdict::Proceed) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    // SAFETY: the request reads exactly this structure. It fails only if the caller has gone.
    unsafe {
        libc::ioctl(
            listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_SEND,
            &raw mut response,
        )
    };
}

enum Verdict {
    Done,
    /// Safe only when the decision rests on registers, which the caller cannot change.
    Proceed,
}

struct Request<'a> {
    /// The calling thread's folder in `/proc`.
    caller: PathBuf,
    session: u32,
    writable: &'a [PathBuf],
}

impl Request<'_> {
    fn decide(&self, call: libc::c_long, [a, b, c, d, e, _]: [u64; 6]) -> io::Result<Verdict> {
        #[cfg(target_arch = "x86_64")]
        const HERE: u64 = libc::AT_FDCWD as u64;
        match call {
            libc::SYS_fchmod => change_mode(&self.file(a, 0, 0)?, b),
            libc::SYS_fchmodat => change_mode(&self.file(a, b, 0)?, c),
            FCHMODAT2 => change_mode(&self.file(a, b, d)?, c),
            libc::SYS_fchown => keep_owner(&self.file(a, 0, 0)?, b, c),
            libc::SYS_fchownat => keep_owner(&self.file(a, b, e)?, c, d),
            libc::SYS_utimensat => self.change_times(&self.file(a, b, d)?, c),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => change_mode(&self.file(HERE, a, 0)?, b),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chown => keep_owner(&self.file(HERE, a, 0)?, b, c),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_lchown => {
                keep_owner(&self.file(HERE, a, libc::AT_SYMLINK_NOFOLLOW as u64)?, b, c)
            }
            libc::SYS_setpriority if a as u32 == 0 => self.process(b as i32),
            libc::SYS_setpriority => Err(Errno::PERM.into()),
            // A negative number names a group by its leader. -1, every process, is refused as process 1 is.
            libc::SYS_kill => self.process((a as i32).saturating_abs()),
            _ => self.process(a as i32),
        }
    }

    fn process(&self, id: i32) -> io::Result<Verdict> {
        match session_of(id) {
            session if id == 0 || session == Some(self.session) => Ok(Verdict::Proceed),
            Some(_) => Err(Errno::PERM.into()),
            None => Err(Errno::SRCH.into()),
        }
    }

    /// Opens what the caller named, if it may change it.
    fn file(&self, folder: u64, path_address: u64, flags: u64) -> io::Result<OwnedFd> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        if path_address != 0 {
            self.memory()?.read_at(&mut buffer, path_address)?;
        }
        let length = buffer
            .iter()
            .position(|&byte| byte == 0)
            .ok_or(Errno::NAMETOOLONG)?;
        let path = Path::new(OsStr::from_bytes(&buffer[..length]));
        let start = self.caller.join(match folder as i32 {
            libc::AT_FDCWD => "cwd".into(),
            descriptor => format!("fd/{descriptor}"),
        });
        let mut open = OFlags::PATH | OFlags::CLOEXEC;
        open.set(
            OFlags::NOFOLLOW,
            length > 0 && flags & libc::AT_SYMLINK_NOFOLLOW as u64 != 0,
        );
        let full = match path.strip_prefix("/proc/self") {
            // The C library names descriptors this way.
            Ok(rest) => self.caller.join(rest),
            Err(_) if length > 0 => start.join(path),
            Err(_) if path_address == 0 || flags & libc::AT_EMPTY_PATH as u64 != 0 => start,
            Err(_) => return Err(Errno::NOENT.into()),
        };
        let file = rustix::fs::open(full, open, Mode::empty())?;
        let real = std::fs::read_link(name_of(&file))?;
        // This process may have privileges that the caller must not borrow.
        let owned = rustix::fs::fstat(&file)?.st_uid == rustix::process::geteuid().as_raw();
        if owned && self.writable.iter().any(|folder| real.starts_with(folder)) {
            Ok(file)
        } else {
            Err(Errno::PERM.into())
        }
    }

    fn change_times(&self, file: &OwnedFd, address: u64) -> io::Result<Verdict> {
        let mut fields = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW].map(i64::to_ne_bytes);
        if address != 0 {
            self.memory()?
                .read_exact_at(fields.as_flattened_mut(), address)?;
        }
        let [a, b, c, d] = fields.map(i64::from_ne_bytes);
        let times = Timestamps {
            last_access: Timespec {
                tv_sec: a,
                tv_nsec: b,
            },
            last_modification: Timespec {
                tv_sec: c,
                tv_nsec: d,
            },
        };
        rustix::fs::utimensat(CWD, name_of(file), &times, AtFlags::empty())?;
        Ok(Verdict::Done)
    }

    fn memory(&self) -> io::Result<File> {
        File::open(self.caller.join("mem"))
    }
}

fn name_of(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn change_mode(file: &OwnedFd, mode: u64) -> io::Result<Verdict> {
    rustix::fs::chmod(name_of(file), Mode::from_raw_mode(mode as u32 & 0o1777))?;
    Ok(Verdict::Done)
}

/// Archivers set the owner that a file already has. Any real change is refused.
fn keep_owner(file: &OwnedFd, user: u64, group: u64) -> io::Result<Verdict> {
    let found = rustix::fs::fstat(file)?;
    let unchanged = |wanted: u64, present: u32| [u32::MAX, present].contains(&(wanted as u32));
    if unchanged(user, found.st_uid) && unchanged(group, found.st_gid) {
        Ok(Verdict::Done)
    } else {
        Err(Errno::PERM.into())
    }
}
