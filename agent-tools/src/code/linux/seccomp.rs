//! The system calls that sandboxed code may not make, or only through the broker.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;

use super::checked;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;
/// `mseal`, the newest call that was reviewed. Later ones, and x32's, appear not to exist.
const NEWEST_CALL: u32 = 462;
/// The same number on every architecture, though libc names it on only some.
pub const FCHMODAT2: c_long = 452;
const F_SETOWN_EX: c_int = 15;
const SET_ID: u32 = S_ISUID | S_ISGID;

const ALLOW: u32 = SECCOMP_RET_ALLOW;
const ASK_BROKER: u32 = SECCOMP_RET_USER_NOTIF;
const DENY: u32 = fail(EPERM);
/// Makes libraries fall back to an older call, which the filter can inspect.
const ABSENT: u32 = fail(ENOSYS);

const fn fail(errno: c_int) -> u32 {
    SECCOMP_RET_ERRNO | errno as u32
}

/// If the masked low half of an argument has this value, the action applies.
struct Case {
    argument: u32,
    mask: u32,
    value: u32,
    action: u32,
}

fn equals(argument: u32, value: c_int, action: u32) -> Case {
    Case {
        argument,
        mask: u32::MAX,
        value: value as u32,
        action,
    }
}

fn lacks(argument: u32, mask: u32, action: u32) -> Case {
    Case {
        argument,
        mask,
        value: 0,
        action,
    }
}

pub fn for_bubblewrap() -> Vec<sock_filter> {
    let mut filter = Filter::common(ALLOW);
    // These reach only the sandbox's own loopback. A Unix socket in the root could lead outside.
    filter.rule(
        SYS_socket,
        &[AF_INET, AF_INET6, AF_NETLINK].map(|family| equals(0, family, ALLOW)),
        DENY,
    );
    filter.finish()
}

/// Without namespaces, every other process and every kind of IPC is within reach.
pub fn for_landlock() -> Vec<sock_filter> {
    let mut filter = Filter::common(ASK_BROKER);
    filter.all(
        &[
            SYS_socket,
            SYS_shmget,
            SYS_shmat,
            SYS_shmctl,
            SYS_semget,
            SYS_semop,
            SYS_semtimedop,
            SYS_semctl,
            SYS_msgget,
            SYS_msgsnd,
            SYS_msgrcv,
            SYS_msgctl,
            SYS_mq_open,
            SYS_mq_unlink,
            SYS_ioprio_set,
        ],
        DENY,
    );
    filter.all(&[SYS_pidfd_open, SYS_pidfd_send_signal], ABSENT);
    filter.all(
        &[
            SYS_setxattr,
            SYS_lsetxattr,
            SYS_fsetxattr,
            SYS_removexattr,
            SYS_lremovexattr,
            SYS_fremovexattr,
        ],
        fail(EOPNOTSUPP),
    );
    // An owner is sent a signal when the descriptor is ready.
    filter.rule(
        SYS_fcntl,
        &[equals(1, F_SETOWN, DENY), equals(1, F_SETOWN_EX, DENY)],
        ALLOW,
    );
    for call in [
        SYS_kill,
        SYS_tkill,
        SYS_tgkill,
        SYS_rt_sigqueueinfo,
        SYS_rt_tgsigqueueinfo,
        SYS_prlimit64,
        SYS_sched_setaffinity,
        SYS_sched_setattr,
        SYS_sched_setparam,
        SYS_sched_setscheduler,
    ] {
        filter.rule(call, &[equals(0, 0, ALLOW)], ASK_BROKER);
    }
    filter.all(
        &[SYS_setpriority, SYS_fchown, SYS_fchownat, SYS_utimensat],
        ASK_BROKER,
    );
    #[cfg(target_arch = "x86_64")]
    {
        filter.all(&[SYS_chown, SYS_lchown], ASK_BROKER);
        filter.all(&[SYS_utime, SYS_utimes, SYS_futimesat], DENY);
    }
    filter.finish()
}

struct Filter(Vec<sock_filter>);

impl Filter {
    fn common(on_chmod: u32) -> Self {
        let mut filter = Self(vec![
            load(4),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            answer(SECCOMP_RET_KILL_PROCESS),
            load(0),
            jump(BPF_JGT, NEWEST_CALL, 0, 1),
            answer(ABSENT),
        ]);
        filter.all(
            &[
                SYS_ptrace,
                SYS_process_vm_readv,
                SYS_process_vm_writev,
                SYS_pidfd_getfd,
                SYS_unshare,
                SYS_setns,
                SYS_mount,
                SYS_bpf,
                SYS_perf_event_open,
                SYS_userfaultfd,
                SYS_keyctl,
                SYS_add_key,
                SYS_request_key,
                SYS_syslog,
                SYS_open_by_handle_at,
                SYS_fanotify_init,
            ],
            DENY,
        );
        filter.all(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup], ABSENT);
        filter.rule(SYS_clone, &[lacks(0, CLONE_NEWUSER as u32, ALLOW)], DENY);
        // Seems to succeed, so daemons still start, but they stay in the session that we end.
        filter.all(&[SYS_setsid], fail(0));
        // One of a datagram pair could send to any other socket.
        let connected = [SOCK_STREAM, SOCK_SEQPACKET].map(|kind| Case {
            mask: 0xf,
            ..equals(1, kind, ALLOW)
        });
        filter.rule(SYS_socketpair, &connected, DENY);
        // Only the requests for terminals and pipes. Others change a file's flags through any descriptor.
        let terminal = Case {
            mask: !0xff,
            ..equals(1, 0x5400, ALLOW)
        };
        filter.rule(
            SYS_ioctl,
            &[equals(1, TIOCSTI as c_int, DENY), terminal],
            fail(ENOTTY),
        );

        // A set-ID file left in the root would lend this program's user to whoever runs it.
        let creates = (O_CREAT | O_TMPFILE & !O_DIRECTORY) as u32;
        filter.rule(
            SYS_openat,
            &[lacks(2, creates, ALLOW), lacks(3, SET_ID, ALLOW)],
            DENY,
        );
        filter.rule(SYS_mknodat, &[lacks(2, SET_ID, ALLOW)], DENY);
        for (call, mode) in [(SYS_fchmod, 1), (SYS_fchmodat, 2), (FCHMODAT2, 2)] {
            filter.rule(call, &[lacks(mode, SET_ID, on_chmod)], DENY);
        }
        #[cfg(target_arch = "x86_64")]
        {
            filter.rule(
                SYS_open,
                &[lacks(1, creates, ALLOW), lacks(2, SET_ID, ALLOW)],
                DENY,
            );
            for (call, action) in [
                (SYS_creat, ALLOW),
                (SYS_mknod, ALLOW),
                (SYS_chmod, on_chmod),
            ] {
                filter.rule(call, &[lacks(1, SET_ID, action)], DENY);
            }
        }
        filter
    }

    fn all(&mut self, calls: &[c_long], action: u32) {
        calls.iter().for_each(|&call| self.rule(call, &[], action));
    }

    fn rule(&mut self, call: c_long, cases: &[Case], otherwise: u32) {
        self.0
            .push(jump(BPF_JEQ, call as u32, 0, 4 * cases.len() as u8 + 1));
        for case in cases {
            let mask = statement(BPF_ALU | BPF_AND | BPF_K, case.mask);
            self.0.extend([
                load(16 + 8 * case.argument),
                mask,
                jump(BPF_JEQ, case.value, 0, 1),
                answer(case.action),
            ]);
        }
        self.0.push(answer(otherwise));
    }

    fn finish(mut self) -> Vec<sock_filter> {
        self.0.push(answer(ALLOW));
        self.0
    }
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: 0,
        k,
    }
}

/// Loads a word of `seccomp_data`: the call at 0, the architecture at 4, the arguments from 16.
fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter {
        jt: if_true,
        jf: if_false,
        ..statement(BPF_JMP | test | BPF_K, value)
    }
}

fn answer(action: u32) -> sock_filter {
    statement(BPF_RET | BPF_K, action)
}

pub fn to_bytes(filter: &[sock_filter]) -> Vec<u8> {
    let bytes = |step: &sock_filter| {
        [
            &step.code.to_ne_bytes()[..],
            &[step.jt, step.jf],
            &step.k.to_ne_bytes(),
        ]
        .concat()
    };
    filter.iter().flat_map(bytes).collect()
}

/// Filters this process, and returns the descriptor on which its questions to the broker arrive.
pub fn apply(filter: &[sock_filter]) -> io::Result<OwnedFd> {
    let program = sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_ptr().cast_mut(),
    };
    // SAFETY: the kernel only reads `program`, which describes a live slice, and returns a new descriptor.
    unsafe {
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = checked(syscall(
            SYS_seccomp,
            SECCOMP_SET_MODE_FILTER,
            flags,
            &raw const program,
        ))?;
        Ok(OwnedFd::from_raw_fd(listener as c_int))
    }
}
