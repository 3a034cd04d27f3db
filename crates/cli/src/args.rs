//! The command line.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use clap::{Args, Parser, ValueEnum};
use ngram_spatial::{
    Builder, Listen, Mind, Spatial,
    agent::{Api, Settings},
    gateway::HttpMotion,
    tools::{Dialect, Group},
};

/// A 3D world, a headless Blender and eyes for an AI agent.
#[derive(Parser)]
#[command(name = "ngram-spatial", version)]
pub(crate) enum Command {
    /// Serve the world to browsers, to other surfaces and to MCP clients over HTTP.
    Serve {
        /// Accept other machines too, over HTTPS.
        #[arg(long)]
        lan: bool,
        /// Be the surface of the Entity at this address. Its token is NGRAM_AR_ENTITY_BRIDGE_TOKEN.
        #[arg(long, value_name = "URL", conflicts_with = "ModelFlags")]
        bridge: Option<String>,
        #[command(flatten)]
        model: ModelFlags,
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
    /// Have a model take one turn, and print its answer.
    Ask {
        /// What to say to it, or - to read that from standard input.
        text: String,
        #[command(flatten)]
        model: ModelFlags,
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
    /// The agent's name, body, voice, prompt and model [default: <data-dir>/shell.yaml, if any].
    #[arg(long, value_name = "PATH")]
    shell: Option<PathBuf>,
    /// The port to listen on; 0 is any [default: 3000, or a free one].
    #[arg(long)]
    port: Option<u16>,
    /// Let the world load models from this host, though its address is private. May be repeated.
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
}

impl Common {
    /// What the flags say, without what the environment adds.
    pub(crate) fn folders(&self) -> Builder {
        let builder = self.data_dir.iter().fold(Spatial::builder(), Builder::data_dir);
        let builder = self.workspace.iter().fold(builder, Builder::workspace);
        let builder = self.shell.iter().fold(builder, Builder::shell);
        self.allow_host.iter().fold(builder, Builder::allow_host)
    }

    pub(crate) fn builder(&self) -> Result<Builder> {
        let motion = HttpMotion::from_env()?.into_iter();
        Ok(motion.fold(self.folders(), |builder, provider| builder.motion(Arc::new(provider))))
    }

    /// With a mind from the command line, which must be one that can think.
    pub(crate) fn builder_with(&self, mind: Option<Mind>) -> Result<Builder> {
        let Some(mind) = mind else { return self.builder() };
        let builder = self.builder()?.mind(mind);
        builder.persona()?.describe_mind()?;
        Ok(builder)
    }

    pub(crate) fn listen(&self) -> Listen {
        Listen { port: self.port, ..Listen::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model (its key is OPENAI_API_KEY or ANTHROPIC_API_KEY)")]
pub(crate) struct ModelFlags {
    /// How to speak to it: responses, chat (Ollama and llama.cpp too) or anthropic.
    #[arg(long)]
    api: Option<Api>,
    /// The provider's name for it.
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Where it is served, such as http://localhost:11434/v1 [default: by the API's maker].
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Its context window [default: what is known of the model, or 64000].
    #[arg(long, value_name = "TOKENS")]
    context: Option<usize>,
    /// Send it no pictures, and tell it so.
    #[arg(long)]
    no_images: bool,
    /// Put an assistant message between tool results and their pictures, as Mistral needs.
    #[arg(long)]
    assistant_before_images: bool,
}

impl ModelFlags {
    /// `None` if no flag was given.
    pub(crate) fn mind(self) -> Option<Mind> {
        let Self { api, model, base_url, context, no_images, assistant_before_images } = self;
        let unset = Settings::default();
        let settings =
            Settings { api, model, base_url, context, no_images, assistant_before_images, ..unset };
        (settings != Settings::default()).then_some(Mind::Model(settings))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Tools")]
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
