//! Run Python and Bash in a sandbox around one folder.
//!
//! ```no_run
//! use agent_tools::{Root, code::{self, Sandbox}};
//!
//! let tools = code::tools(Sandbox::new(Root::open("workspace")?));
//! # Ok::<(), std::io::Error>(())
//! ```

mod job;
mod output;
mod packages;
mod private_folder;
mod process;
mod programs;
mod sandbox;

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
#[path = "portable.rs"]
mod os;

use std::sync::Arc;

use agent_core::{ToolError, ToolSet, tool, tool_set};

use crate::result_size::make_room;
use job::{Job, Language};
pub use sandbox::{Isolation, Sandbox};

/// `run_python` and `execute_bash`.
pub fn tools(sandbox: Sandbox) -> ToolSet {
    let both_streams = sandbox.limits.output_bytes.saturating_mul(2);
    let sandbox = Arc::new(sandbox);
    make_room(
        tool_set![run_python(sandbox.clone()), execute_bash(sandbox)],
        both_streams,
    )
}

/// Runs a Python script in the root folder and returns what it prints. Each call is a new process,
/// and only files in the root folder last. Expect no network and no input.
// The tool's own timeout only backs up those of the installation and the script.
#[tool(exclusive, timeout = "400s")]
pub async fn run_python(
    #[state] sandbox: &Sandbox,
    /// The script. Print the values that you want to see.
    code: String,
    /// How long the script may run.
    #[arg(default = 30, min = 1, max = 60)]
    timeout_seconds: u32,
    /// Packages that the script needs, by their pip names, such as "pandas" or "numpy==2.1.0". Name them in every call; common data libraries are allowed.
    #[arg(max = 30)]
    packages: Option<Vec<String>>,
) -> Result<String, ToolError> {
    let language = Language::Python {
        packages: packages.unwrap_or_default(),
    };
    Job {
        language,
        source: code,
        directory: ".".into(),
        timeout_seconds,
    }
    .run(sandbox)
    .await
}

/// Runs a Bash command and returns its output, with the exit code if it fails. Each call is a new
/// shell, background processes end with it, and only files in the root folder last. Expect no
/// network and no input; use $TMPDIR for scratch files.
#[tool(exclusive, timeout = "630s")]
pub async fn execute_bash(
    #[state] sandbox: &Sandbox,
    /// The command, or a script of several lines.
    command: String,
    /// The folder to start in, relative to the root folder. The root folder if absent.
    working_directory: Option<String>,
    /// How long the command may run.
    #[arg(default = 30, min = 1, max = 600)]
    timeout_seconds: u32,
) -> Result<String, ToolError> {
    let directory = working_directory.unwrap_or_default();
    Job {
        language: Language::Bash,
        source: command,
        directory,
        timeout_seconds,
    }
    .run(sandbox)
    .await
}
