//! A model behind one of three HTTP APIs. The only part that knows of rig.

mod fault;
mod http;
mod messages;
mod settings;

use std::{fmt, sync::OnceLock};

use async_trait::async_trait;
use futures::StreamExt;
use rig_core::{
    DynModel, ProviderError,
    catalog::{Catalog, ModelSpec},
    completion::{CompletionRequest, ReplayTarget},
    operation::Completion,
    providers::{
        anthropic::{AnthropicConfig, ToolInputStreaming},
        openai::{OpenAIConfig, wire::Auth},
        registry::ProviderId,
    },
    streaming::{Item, StreamEvent},
};
use serde_json::Value;
use url::Url;

use crate::{Model, ModelError, Profile, Reply, Request};
use http::Http;
pub use settings::{Api, Key, Settings, SettingsError};

/// Assumed of a model that is not well known. One that takes less says so, and then gets less.
const USUAL_CONTEXT: usize = 64_000;
/// A larger context is used only on request, because every round pays for all of it.
const THRIFTY_CONTEXT: usize = 200_000;
/// The most of a context that is kept free for the reply.
const REPLY_TOKENS: usize = 32_000;

/// A [`Model`] on OpenAI's Responses or Chat Completions, or on Anthropic's Messages.
///
/// Making one contacts nothing and loads nothing. It displays as its model and its address.
pub struct Provider {
    api: Api,
    name: String,
    address: Url,
    settings: Settings,
    wire: OnceLock<Wire>,
}

struct Wire {
    model: DynModel<Completion>,
    profile: Profile,
}

impl Provider {
    /// Checks `settings`. It reads no environment variable: see [`Settings::with_env`].
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        let api = settings.api.ok_or(SettingsError::Api)?;
        let name = settings.model.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let name = name.ok_or(SettingsError::Model)?.into();
        Ok(Self { api, name, address: settings.address(api)?, settings, wire: OnceLock::new() })
    }

    fn key(&self) -> &str {
        self.settings.key.as_ref().map_or("", |key| &key.0)
    }

    fn base_url(&self) -> &str {
        self.address.as_str().trim_end_matches('/')
    }

    fn wire(&self) -> &Wire {
        self.wire.get_or_init(|| {
            let (name, http) = (&*self.name, Http::new(&self.address));
            let vendor = if self.api == Api::Anthropic { "anthropic" } else { "openai" };
            let listed =
                ProviderId::catalog(vendor).and_then(|it| Catalog::builtin().find(it, name));
            let tokens =
                |of: fn(&ModelSpec) -> Option<u32>| listed.and_then(of).map(|n| n as usize);
            let known = tokens(|it| it.context_window).map(|it| it.min(THRIFTY_CONTEXT));
            let context = self.settings.context.or(known).unwrap_or(USUAL_CONTEXT);
            let longest = tokens(|it| it.max_output_tokens).unwrap_or(REPLY_TOKENS);
            let reply_tokens = longest.min(REPLY_TOKENS).min(context / 4);

            let mut openai = OpenAIConfig::new(self.key()).with_base_url(self.base_url());
            openai.auth = Auth::OptionalBearer;
            // Where rig thinks that a model is blind, it drops the pictures and says nothing.
            let sees = |wire: &dyn ReplayTarget| wire.accepts(name).user_images;
            let (sees, model) = match self.api {
                Api::Responses => {
                    let model = openai.connect(http).responses(name);
                    (sees(&model.wire), model.erase())
                }
                Api::Chat => {
                    let model = openai.connect(http).chat(name);
                    (sees(&model.wire), model.erase())
                }
                Api::Anthropic => {
                    let config = AnthropicConfig::new(self.key()).with_base_url(self.base_url());
                    let mut model = config.connect(http).completion(name);
                    model.wire = (model.wire.with_prompt_caching())
                        .with_default_max_tokens(reply_tokens as u64)
                        .with_tool_input_streaming(ToolInputStreaming::Off);
                    (sees(&model.wire), model.erase())
                }
            };
            let (input_tokens, sees) = (context - reply_tokens, sees && !self.settings.no_images);
            Wire { model, profile: Profile { name: name.into(), input_tokens, sees } }
        })
    }

    async fn stream(&self, request: Request<'_>) -> Result<Reply, ProviderError> {
        let mut extra = self.settings.extra.clone();
        if self.api == Api::Responses {
            // The whole conversation is sent every time, so the provider need keep none of it.
            extra.entry("store").or_insert(false.into());
        }
        let history = messages::encode(request.exchanges, self.api, &self.settings);
        let completion = CompletionRequest::from(history)
            .preamble(request.instructions)
            .tools(messages::declare(request.tools))
            .additional_params(Value::Object(extra));
        let mut stream = self.wire().model.stream(completion)?;
        while let Some(item) = stream.next().await {
            if let Item::Event(StreamEvent::Text { text, .. }) = item? {
                (request.on_words)(&text);
            }
        }
        messages::decode(&stream.finish().await?).map_err(ProviderError::Provider)
    }
}

#[async_trait]
impl Model for Provider {
    fn profile(&self) -> Profile {
        self.wire().profile.clone()
    }

    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.stream(request).await.map_err(|error| self.explain(&error, request.has_images()))
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.name, self.base_url())
    }
}
