use std::fs;
use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixListener};

use agent_tools::code::{Isolation, Sandbox};

use crate::Fixture;

crate::in_both_sandboxes!(
    outside_files_are_out_of_reach,
    readable_files_cannot_change_in_any_way,
    no_socket_reaches_this_process,
    other_processes_and_open_files_are_out_of_reach,
    privileges_cannot_be_gained,
);

async fn outside_files_are_out_of_reach(isolation: Isolation) {
    let f = Fixture::new(isolation);
    std::os::unix::fs::symlink("../box-old", f.path("link")).unwrap();
    for command in [
        "cat ../box-old/a",
        "cat link/a",
        "ls link/",
        "echo x > link/new",
        "rm link/a",
        "ln link/a hard",
    ] {
        f.denies(command).await;
    }
    assert_eq!(fs::read_dir(f.path("../box-old")).unwrap().count(), 1);
}

async fn readable_files_cannot_change_in_any_way(isolation: Isolation) {
    let f = Fixture::with(|root| {
        let beside = root.path().with_file_name("box-old");
        Sandbox::new(root).isolation(isolation).readable(beside)
    });
    std::os::unix::fs::symlink("../box-old/a", f.path("a")).unwrap();
    let changed_at = || {
        fs::metadata(f.path("a"))
            .map(|found| (found.ctime(), found.ctime_nsec()))
            .unwrap()
    };
    let before = changed_at();
    assert_eq!(f.bash("cat a").await.unwrap(), "outside");
    for command in [
        "echo x >> a",
        "chmod 777 a",
        "touch a",
        "chown $(id -u) a",
        "mv ../box-old/a b",
        "ln -L a b",
    ] {
        f.denies(command).await;
    }
    let by_descriptor = "import fcntl, os\nfd = os.open('a', os.O_RDONLY)\n\
        for change in ['os.fchmod(fd, 0o777)', 'os.utime(fd)', 'os.fchown(fd, os.getuid(), -1)', 'os.truncate(\"a\", 0)',\n\
        'os.setxattr(fd, \"user.a\", b\"\")', 'os.chmod(f\"/proc/self/fd/{fd}\", 0o777)', 'fcntl.ioctl(fd, 0x40086602, bytes(8))']:\n\
        \ttry: eval(change); print(change)\n\texcept OSError: pass\nprint('done')";
    assert_eq!(f.python(by_descriptor).await.unwrap(), "done\n");
    assert_eq!((changed_at(), f.get("a")), (before, "outside".into()));
}

async fn no_socket_reaches_this_process(isolation: Isolation) {
    let f = Fixture::new(isolation);
    let (tcp, udp) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UdpSocket::bind("127.0.0.1:0").unwrap(),
    );
    let _unix = (
        UnixListener::bind(f.path("stream")).unwrap(),
        UnixDatagram::bind(f.path("datagram")).unwrap(),
    );
    let (tcp_port, udp_port) = (
        tcp.local_addr().unwrap().port(),
        udp.local_addr().unwrap().port(),
    );
    f.denies(&format!("echo x > /dev/tcp/127.0.0.1/{tcp_port}"))
        .await;
    f.denies("python3 -c 'from socket import *; socket(AF_UNIX).connect(\"stream\")'")
        .await;
    f.denies("python3 -c 'from socket import *; socketpair(type=SOCK_DGRAM)[0].sendto(b\"x\", \"datagram\")'").await;
    f.bash(&format!("echo x > /dev/udp/127.0.0.1/{udp_port}; true"))
        .await
        .unwrap();
    udp.set_nonblocking(true).unwrap();
    assert_eq!(
        udp.recv(&mut [0; 8]).unwrap_err().kind(),
        ErrorKind::WouldBlock
    );
}

async fn other_processes_and_open_files_are_out_of_reach(isolation: Isolation) {
    let f = Fixture::new(isolation);
    let other = tokio::process::Command::new("sleep")
        .arg("30")
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let id = other.id().unwrap();
    for command in [
        format!("kill -0 {id}"),
        format!("cat /proc/{id}/cmdline"),
        format!("prlimit -p {id} --core=0"),
        format!("renice 19 -p {id}"),
    ] {
        f.denies(&command).await;
    }
    // Unlike the original, the copy would be inherited.
    let leak = rustix::io::dup(fs::File::open(f.path("../box-old/a")).unwrap()).unwrap();
    let open = "import os\ndef is_open(fd):\n\ttry: return os.fstat(fd)\n\texcept OSError: pass\n";
    let listed = f
        .python(&format!(
            "{open}print([*filter(is_open, range(3, {}))])",
            leak.as_raw_fd() + 500
        ))
        .await;
    assert_eq!(listed.unwrap(), "[]\n");
}

async fn privileges_cannot_be_gained(isolation: Isolation) {
    let f = Fixture::new(isolation);
    assert_eq!(
        f.bash("touch a; echo x > locked; chmod 0 locked; unshare -V > /dev/null")
            .await
            .unwrap(),
        "[Exit code 0, no output.]"
    );
    for command in [
        "cat locked",
        "chmod u+s a",
        "chown 12345 a",
        "unshare --user true",
        "python3 -c 'import os; os.open(\"b\", os.O_CREAT, 0o4755)'",
    ] {
        f.denies(command).await;
    }
    let no_new_privileges = "import ctypes; print(ctypes.CDLL(None).prctl(39, 0, 0, 0, 0))";
    assert_eq!(f.python(no_new_privileges).await.unwrap(), "1\n");
}
