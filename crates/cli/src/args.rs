//! The command line.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use clap::{Args, Parser, ValueEnum};
use ngram_spatial::{
    Builder, Listen, Mind, Spatial, Surfaces,
    agent::{Api, Settings},
    gateway::HttpMotion,
    nats::{Broker, EntityName},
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
    /// Run Blender for other machines. Whoever can send it a job can run any code here.
    #[command(mut_arg("nats", |it| it.required(true).help("The NATS server to take jobs from")))]
    #[command(mut_arg("share", |it| it.hide(true).conflicts_with("nats")))]
    #[command(mut_arg("drive", |it| it.hide(true).conflicts_with("nats")))]
    Worker(Common),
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
    /// Run Blender on the workers of this NATS server, such as nats://host:4222.
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    /// Let other nodes on that server drive the surfaces here, under this name.
    #[arg(long, value_name = "ENTITY", requires = "nats")]
    share: Option<EntityName>,
    /// Act on the surfaces that other nodes share under this name, instead of on a stage here.
    #[arg(long, value_name = "ENTITY", requires = "nats", conflicts_with = "share")]
    drive: Option<EntityName>,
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
        let builder = motion.fold(self.folders(), |builder, it| builder.motion(Arc::new(it)));
        let Some(broker) = self.broker()? else { return Ok(builder) };
        let surfaces = self.share.clone().map(Surfaces::Share);
        let surfaces = surfaces.or(self.drive.clone().map(Surfaces::Drive));
        Ok(builder.nats(broker, surfaces.unwrap_or_default()))
    }

    pub(crate) fn broker(&self) -> Result<Option<Broker>> {
        Ok(self.nats.as_deref().map(Broker::from_env).transpose()?)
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
