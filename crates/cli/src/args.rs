//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use ngram_spatial::{
    Builder, Listen, Spatial,
    tools::{Dialect, Group},
};

/// A 3D world, a headless Blender and eyes for an AI agent.
#[derive(Parser)]
#[command(name = "ngram-spatial", version)]
pub(crate) enum Command {
    /// Serve the world to surfaces and to MCP clients over HTTP.
    Serve {
        /// Accept other machines too, over HTTPS.
        #[arg(long)]
        lan: bool,
        #[command(flatten)]
        offer: Offer,
        #[command(flatten)]
        common: Common,
    },
    /// The same, with MCP on standard input and output.
    Mcp {
        #[command(flatten)]
        offer: Offer,
        #[command(flatten)]
        common: Common,
    },
    /// Call one tool and print its result. Exits with 1 if it failed.
    Call {
        /// The tool, such as ar_world.
        tool: String,
        /// Its arguments, or - to read them from standard input.
        json: Option<String>,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        common: Common,
    },
    /// Run a file of calls in order, as far as the first that fails.
    Run {
        /// {"name": …, "arguments": …} objects, as JSON Lines or an array; - for standard input.
        file: PathBuf,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        common: Common,
    },
    /// Print the tools' schemas.
    Tools {
        /// Declare them as this API wants, instead of as {name, description, parameters}.
        #[arg(long)]
        format: Option<Format>,
        #[command(flatten)]
        offer: Offer,
        #[command(flatten)]
        common: Common,
    },
    /// Report what is missing, and how to get it. Exits with 1 if something is.
    Doctor(Common),
    /// Install Blender for this user, unless one is found.
    Setup(Common),
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Common {
    /// Where the world and the Blender projects are kept [default: this user's data folder].
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The folder of files that tools may name [default: <data-dir>/workspace].
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// The port to listen on; 0 is any [default: 3000, or a free one].
    #[arg(long)]
    port: Option<u16>,
    /// Let the world load models from this host, though its address is private. May be repeated.
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
}

impl Common {
    pub(crate) fn builder(&self) -> Builder {
        let builder = self.data_dir.iter().fold(Spatial::builder(), Builder::data_dir);
        let builder = self.workspace.iter().fold(builder, Builder::workspace);
        self.allow_host.iter().fold(builder, Builder::allow_host)
    }

    pub(crate) fn listen(&self) -> Listen {
        Listen { port: self.port, ..Listen::default() }
    }
}

#[derive(Args)]
pub(crate) struct Offer {
    /// Offer only these groups of tools: world, blender, figments, objects, body, panels.
    #[arg(long = "tools", value_name = "GROUPS", value_delimiter = ',')]
    pub(crate) groups: Option<Vec<Group>>,
}

#[derive(Args)]
pub(crate) struct Output {
    /// The folder for pictures. No file in it is overwritten.
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(crate) out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    /// The entries of MCP's tools/list.
    Mcp,
    /// Function tools for OpenAI's Responses API.
    Openai,
    /// Tools for Anthropic's Messages API.
    Anthropic,
}

impl From<Format> for Dialect {
    fn from(format: Format) -> Self {
        match format {
            Format::Mcp => Self::Mcp,
            Format::Openai => Self::OpenAi,
            Format::Anthropic => Self::Anthropic,
        }
    }
}
