//! One call: its thread, its temporary folder and the choice of a sandbox.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agent_core::ToolError;
use tokio::process::Command;

use super::output::Outcome;
use super::private_folder::PrivateFolder;
use super::process::{self, Call, CancelOnDrop};
use super::{Isolation, Sandbox, os, packages, programs};
use crate::root::explain;

pub(super) enum Language {
    Bash,
    Python { packages: Vec<String> },
}

pub(super) struct Job {
    pub language: Language,
    pub source: String,
    pub directory: String,
    pub timeout_seconds: u32,
}

/// A job that is ready for any sandbox.
pub(super) struct Launch<'a> {
    pub sandbox: &'a Sandbox,
    pub temp: &'a Path,
    pub directory: PathBuf,
    /// The interpreter and the script.
    pub program: [PathBuf; 2],
    /// Beyond the system's own files.
    pub readable: Vec<PathBuf>,
    environment: Vec<(&'static str, OsString)>,
    timeout: Duration,
    call: &'a Call,
}

impl Job {
    /// One blocking thread does it all, since Linux ties a child's "die with the parent" to the
    /// thread that started it. It cleans up after a cancel, and a runtime that ends waits for that.
    pub async fn run(self, sandbox: &Sandbox) -> Result<String, ToolError> {
        let (sandbox, call) = (sandbox.clone(), Arc::new(Call::default()));
        let _cancel = CancelOnDrop(call.clone());
        let watched = call.clone();
        agent_core::on_interrupt(move || watched.report_cancelled()).await;
        let work = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let temp = PrivateFolder::new(&sandbox.root)?;
            runtime.block_on(self.execute(&sandbox, &temp.path().canonicalize()?, &call))
        };
        tokio::task::spawn_blocking(work).await?
    }

    async fn execute(
        self,
        sandbox: &Sandbox,
        temp: &Path,
        call: &Call,
    ) -> Result<String, ToolError> {
        let root = &sandbox.root;
        let directory = root.resolve(&self.directory)?;
        root.dir()
            .open_dir(&directory)
            .map_err(|error| explain(&self.directory, &error))?;

        let mut readable = Vec::new();
        for path in &sandbox.readable {
            readable.push(std::path::absolute(path)?);
        }
        // Code could turn such a path into a link to anywhere, and can read it in any case.
        readable.retain(|path| !programs::is_within(root, path));
        let mut search = programs::system_folders();
        let python = match (&self.language, &sandbox.python) {
            (Language::Bash, None) => None,
            _ => Some(programs::python(sandbox)?),
        };
        if let Some(python) = &python {
            readable.extend(programs::installation(python));
            search.splice(
                0..0,
                python
                    .parent()
                    .filter(|bin| bin.is_absolute())
                    .map(Into::into),
            );
        }
        let mut environment = vec![
            ("PATH", std::env::join_paths(search)?),
            ("HOME", temp.into()),
            ("TMPDIR", temp.into()),
            ("LANG", "C.UTF-8".into()),
            ("TERM", "dumb".into()),
            ("PYTHONUNBUFFERED", "1".into()),
            ("PYTHONUTF8", "1".into()),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("MPLBACKEND", "Agg".into()),
            // Each thread reserves buffers that count against the memory limit.
            ("OPENBLAS_NUM_THREADS", "4".into()),
        ];
        let program = match (&self.language, python) {
            (Language::Python { packages }, Some(python)) => {
                let installed = packages::install(sandbox, &python, packages, call).await?;
                let imports = installed.iter().map(PathBuf::as_path).chain([root.path()]);
                // A folder whose name holds the separator cannot be listed, but scripts still run.
                let imports = imports.filter(|path| std::env::join_paths([path]).is_ok());
                environment.push(("PYTHONPATH", std::env::join_paths(imports)?));
                readable.extend(installed);
                [python, temp.join("__main__.py")]
            }
            _ => [
                programs::interpreter(sandbox, "bash")?,
                temp.join("command.sh"),
            ],
        };
        std::fs::write(&program[1], &self.source)?;

        let directory = root.path().join(directory).components().collect();
        let timeout = Duration::from_secs(self.timeout_seconds.into());
        let launch = Launch {
            sandbox,
            temp,
            directory,
            program,
            readable,
            environment,
            timeout,
            call,
        };
        let outcome = match &sandbox.isolation {
            Isolation::None => launch.run(launch.direct()).await?,
            Isolation::Wrapper(words) => launch.run(launch.wrapped(words)?).await?,
            _ => os::run_isolated(&launch).await?,
        };
        let lacks_package = matches!(self.language, Language::Python { .. })
            && !matches!(sandbox.isolation, Isolation::Wrapper(_))
            && outcome.stderr.contains("\nModuleNotFoundError: ");
        outcome.into_result().map_err(|error| match lacks_package {
            true => ToolError::new(format!(
                "{error}\n[A library has to be named in `packages`, in every call.]"
            )),
            false => error,
        })
    }
}

impl Launch<'_> {
    /// The interpreter with nothing around it.
    pub fn direct(&self) -> Command {
        let mut command = Command::new(&self.program[0]);
        command.arg(&self.program[1]);
        self.prepare(command)
    }

    fn wrapped(&self, words: &[String]) -> Result<Command, ToolError> {
        let (wrapper, arguments) = words.split_first().ok_or("the wrapper command is empty")?;
        let root = &self.sandbox.root;
        // A relative path would otherwise start in the root, where the code can put its own program.
        let wrapper = programs::find(root, wrapper.as_ref())?;
        let folders = [
            ("root}", root.path()),
            ("temp}", self.temp),
            ("cwd}", &self.directory),
        ];
        let mut command = Command::new(wrapper);
        for argument in arguments {
            // One pass, so that a folder's name is never taken for a placeholder.
            let mut pieces = argument.split('{');
            let mut filled = OsString::from(pieces.next().unwrap_or_default());
            for piece in pieces {
                let known = folders
                    .iter()
                    .find_map(|(name, path)| Some((*path, piece.strip_prefix(name)?)));
                let (start, rest) = known.unwrap_or((Path::new("{"), piece));
                filled.extend([start.as_os_str(), rest.as_ref()]);
            }
            command.arg(filled);
        }
        command.args(&self.program);
        Ok(self.prepare(command))
    }

    /// Gives a command the job's folder, environment and limits.
    pub fn prepare(&self, mut command: Command) -> Command {
        command
            .current_dir(&self.directory)
            .env_clear()
            .envs(self.environment.iter().cloned());
        command.envs(&self.sandbox.environment);
        os::detach(&mut command, self.sandbox.limits);
        command
    }

    pub async fn run(&self, command: Command) -> Result<Outcome, ToolError> {
        process::run(command, self.timeout, self.sandbox.limits, self.call).await
    }
}

/// The refusal where no sandbox works.
pub(super) fn no_sandbox(why: &str) -> ToolError {
    ToolError::new(format!(
        "nothing was run, because no sandbox works here: {why}. Whoever runs this program can install \
         bubblewrap on Linux, or set the sandbox's `isolation` to a wrapper command or to none."
    ))
}
