//! The command line.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

/// Ready-made tools for Claude: call them, serve them over MCP, or run an agent on them.
#[derive(Parser)]
#[command(name = "agent-tools", version, after_help = AFTER_HELP)]
pub struct Options {
    #[command(subcommand)]
    pub command: Command,

    /// The folder that files and code are confined to [default: the current folder, unless that is / or the home folder; none for `mcp`]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,

    /// sqlite:PATH, postgres://..., or env:VARIABLE for a URL with a password
    #[arg(long, global = true, value_name = "URL")]
    pub database: Option<String>,

    #[command(flatten)]
    pub lists: Lists,

    /// A folder of .ics files, a CalDAV collection, google:ID, or env:VARIABLE for a URL with a password
    #[arg(long, global = true, value_name = "DIR|URL")]
    pub calendar: Option<String>,

    /// `run` does not ask before a tool that is not read-only, or before a new host
    #[arg(long, global = true)]
    pub yes: bool,

    /// The same settings and the rest, as TOML
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The model that `run` uses
    #[arg(long, global = true, value_name = "ID")]
    pub model: Option<String>,

    /// The most replies that `run` takes for one prompt [default: 50]
    #[arg(long, global = true, value_name = "N")]
    pub max_turns: Option<NonZeroU32>,

    /// Where `run` saves the conversation after every turn, and continues it from
    #[arg(long, global = true, value_name = "FILE")]
    pub session: Option<PathBuf>,
}

// Not `global`: clap would let the values after the command replace those before it.
#[derive(Args)]
pub struct Lists {
    /// A private address that web tools may reach (repeatable)
    #[arg(long, value_name = "HOST[:PORT]")]
    pub allow_host: Vec<String>,

    /// Who may be sent mail or an invitation (repeatable)
    #[arg(long, value_name = "ADDRESS|@DOMAIN")]
    pub allow_recipient: Vec<String>,

    /// Only these tools or categories
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub tools: Vec<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the tools on offer, and what turns the others on
    List {
        /// Print the API's `tools` array
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        lists: Lists,
    },
    /// Run one tool and print its text
    Call {
        /// The tool, as `list` names it
        name: String,
        /// Its arguments, or - to read them from standard input [default: {}]
        json: Option<String>,
        #[command(flatten)]
        lists: Lists,
    },
    /// Run the agent; with no prompt, a chat
    Run {
        /// What to ask, or - to read it from standard input
        prompt: Option<String>,
        #[command(flatten)]
        lists: Lists,
    },
    /// Serve the tools over MCP on standard input and output
    Mcp {
        #[command(flatten)]
        lists: Lists,
    },
}

impl Options {
    /// The values of a repeatable option, from before and after the command.
    pub fn all(&self, option: impl Fn(&Lists) -> &Vec<String>) -> Vec<String> {
        let (Command::List { lists, .. }
        | Command::Call { lists, .. }
        | Command::Run { lists, .. }
        | Command::Mcp { lists }) = &self.command;
        [option(&self.lists).as_slice(), option(lists)].concat()
    }
}

const AFTER_HELP: &str = "\
Secrets and base URLs come from the environment: ANTHROPIC_API_KEY, SLACK_BOT_TOKEN, SMTP_URL, ...
Exit status: 0 done, 1 the tool or the run failed, 2 wrong usage or set-up.";
