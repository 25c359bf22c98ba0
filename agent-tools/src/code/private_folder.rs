//! The temporary folder of one call.

use std::path::Path;

use agent_core::ToolError;

use super::programs;
use crate::Root;

/// Removed on drop, with all that the code left in it.
pub(super) struct PrivateFolder(tempfile::TempDir);

impl PrivateFolder {
    /// Outside the root, where another call's code could read it or swap it for a link.
    pub fn new(root: &Root) -> Result<Self, ToolError> {
        let places = [std::env::temp_dir(), "/var/tmp".into()];
        let place = places
            .iter()
            .find(|place| !programs::is_within(root, place));
        let place =
            place.ok_or("nothing was run: set TMPDIR to a folder outside the root folder")?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(owner_only());
        Ok(Self(builder.prefix("sandbox-").tempdir_in(place)?))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

#[cfg(unix)]
impl Drop for PrivateFolder {
    /// Archives and build tools leave read-only folders, which only root could empty as they are.
    fn drop(&mut self) {
        if std::fs::remove_dir_all(self.path()).is_ok() {
            return;
        }
        let mut folders = vec![self.path().to_owned()];
        while let Some(folder) = folders.pop() {
            if folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                let _ = std::fs::set_permissions(&folder, owner_only());
                let entries = folder.read_dir().into_iter().flatten().flatten();
                folders.extend(entries.map(|entry| entry.path()));
            }
        }
    }
}

#[cfg(unix)]
fn owner_only() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}
