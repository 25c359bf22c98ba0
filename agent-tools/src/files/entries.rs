//! Reads the names in a folder.

use std::ffi::OsStr;
use std::io;

use cap_std::fs::{Dir, FileType};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Folder,
    File,
    Link,
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_file() => Self::File,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

/// Lends each name from the kernel's buffer, which halves the time of a search.
#[cfg(target_os = "linux")]
pub(super) fn for_each(folder: &Dir, mut visit: impl FnMut(&OsStr, Kind)) -> io::Result<()> {
    use rustix::fs::{FileType, Mode, OFlags, RawDir};
    use std::os::unix::ffi::OsStrExt;

    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let mut buffer = Vec::<u8>::with_capacity(32 << 10);
    let opened = rustix::fs::openat(folder, c".", flags, Mode::empty())?;
    let mut entries = RawDir::new(opened, buffer.spare_capacity_mut());
    while let Some(entry) = entries.next().transpose()? {
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        match entry.file_type() {
            _ if name == "." || name == ".." => {}
            FileType::Directory => visit(name, Kind::Folder),
            FileType::RegularFile => visit(name, Kind::File),
            // Some file systems leave the type out of their listings.
            _ => visit(
                name,
                folder
                    .symlink_metadata(name)
                    .map_or(Kind::Other, |found| found.file_type().into()),
            ),
        }
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn for_each(folder: &Dir, mut visit: impl FnMut(&OsStr, Kind)) -> io::Result<()> {
    for entry in folder.entries()? {
        let entry = entry?;
        visit(
            &entry.file_name(),
            entry.file_type().map_or(Kind::Other, Kind::from),
        );
    }
    Ok(())
}
