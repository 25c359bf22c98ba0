//! Installs allowed wheels, outside the sandbox and before it starts.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use agent_core::ToolError;
use tokio::process::Command;

use super::process::{self, Call};
use super::sandbox::Limits;
use super::{Isolation, Sandbox, os, programs};

pub(super) const COMMON: &str = "beautifulsoup4 lxml matplotlib networkx numpy openpyxl pandas pillow \
    polars pyarrow pypdf python-dateutil pyyaml scikit-learn scipy seaborn statsmodels sympy tabulate xlrd";
const INSTALL_TIME: Duration = Duration::from_secs(300);

/// Returns the folder to import from. Each set of packages has its own, which never changes.
pub(super) async fn install(
    sandbox: &Sandbox,
    python: &Path,
    packages: &[String],
    call: &Call,
) -> Result<Option<PathBuf>, ToolError> {
    if packages.is_empty() {
        return Ok(None);
    }
    if matches!(sandbox.isolation, Isolation::Wrapper(_)) {
        return Err(ToolError::new(
            "packages cannot be installed here. Leave `packages` out and import what is there.",
        ));
    }
    let checked = packages
        .iter()
        .map(|package| requirement(package, &sandbox.allowed_packages));
    let requirements = checked.collect::<Result<BTreeSet<_>, _>>()?;

    let cache = cache_folder(sandbox)?;
    let mut key = DefaultHasher::new();
    (
        python.canonicalize()?,
        python.metadata()?.modified()?,
        &requirements,
    )
        .hash(&mut key);
    let folder = cache.join(format!("{:016x}", key.finish()));
    if folder.is_dir() {
        return Ok(Some(folder));
    }

    std::fs::create_dir_all(&cache)?;
    let staging = tempfile::Builder::new()
        .prefix("partial-")
        .tempdir_in(&cache)?;
    let mut pip = Command::new(python);
    // Wheels only, since building a source package runs its code. `-I` ignores PYTHONPATH. The rest
    // of the environment is inherited: it holds the user's index, proxy and certificates.
    pip.args([
        "-I",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-input",
        "--disable-pip-version-check",
    ]);
    pip.args(["--only-binary=:all:", "--target", "site", "--"])
        .args(&requirements);
    pip.current_dir(&staging);
    os::detach(&mut pip, Limits::default());
    let outcome = process::run(pip, INSTALL_TIME, Limits::default(), call).await?;
    if !outcome.succeeded() {
        let report = outcome.into_report();
        return Err(ToolError::new(format!(
            "the script was not run: pip could not install {requirements:?}.\n{report}"
        )));
    }
    match std::fs::rename(staging.path().join("site"), &folder) {
        // Another call may have finished the same set first.
        Err(error) if !folder.is_dir() => Err(error.into()),
        _ => Ok(Some(folder)),
    }
}

fn cache_folder(sandbox: &Sandbox) -> Result<PathBuf, ToolError> {
    let configured = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let caches = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = sandbox
        .package_cache
        .clone()
        .or_else(|| Some(caches?.join("agent-tools/packages")));
    let folder = folder.map(std::path::absolute).transpose()?;
    folder.filter(|folder| !programs::is_within(&sandbox.root, folder)).ok_or_else(|| {
        ToolError::new("packages cannot be installed until the sandbox's `package_cache` is a folder outside the root.")
    })
}

/// Accepts an allowed name with an optional version, and nothing else that pip would understand.
fn requirement(text: &str, allowed: &[String]) -> Result<String, ToolError> {
    let normal = |name: &str| name.trim().to_ascii_lowercase().replace(['_', '.'], "-");
    let (name, version) = text.split_at(text.find(['=', '<', '>', '~', '!']).unwrap_or(text.len()));
    let (name, version) = (normal(name), version.replace(' ', ""));
    if !allowed.iter().any(|allowed| normal(allowed) == name) {
        return Err(ToolError::new(format!(
            "the package {text:?} is not allowed. The standard library needs no entry. Allowed: [{}]",
            allowed.join(", ")
        )));
    }
    // Numbers only, since pip takes whatever ends in `.zip` or `.whl` for a file.
    if !version
        .chars()
        .all(|c| c.is_ascii_digit() || "=<>~!.,*".contains(c))
    {
        return Err(ToolError::new(format!(
            "{text:?} has an invalid version. Write it as \"{name}==1.2.3\"."
        )));
    }
    Ok(name + &version)
}
