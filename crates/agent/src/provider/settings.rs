//! Which model to ask, where, and with what key.

use std::{env, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

/// The HTTP APIs that a [`Provider`](super::Provider) speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    /// OpenAI's Responses.
    Responses,
    /// OpenAI's Chat Completions, which Ollama, llama.cpp and most others speak too.
    Chat,
    /// Anthropic's Messages.
    Anthropic,
}

impl Api {
    /// Its maker's own address.
    pub const fn base_url(self) -> &'static str {
        match self {
            Self::Responses | Self::Chat => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com",
        }
    }

    /// The environment variable that holds its key.
    pub const fn key_variable(self) -> &'static str {
        match self {
            Self::Responses | Self::Chat => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    /// The environment variable that names another address.
    pub const fn base_url_variable(self) -> &'static str {
        match self {
            Self::Responses | Self::Chat => "OPENAI_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
        }
    }
}

impl FromStr for Api {
    type Err = SettingsError;

    fn from_str(word: &str) -> Result<Self, SettingsError> {
        serde_json::from_value(word.trim().to_lowercase().into()).or(Err(SettingsError::Api))
    }
}

/// A provider's secret. `Debug` hides it; serialising does not.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(pub(super) String);

impl From<&str> for Key {
    fn from(key: &str) -> Self {
        Self(key.trim().into())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(…)")
    }
}

/// The choices for a [`Provider`](super::Provider). The first two are needed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How to speak to it.
    pub api: Option<Api>,
    /// The provider's name for the model.
    pub model: Option<String>,
    /// Where it is served, if not by the API's maker.
    pub base_url: Option<String>,
    /// Needed by the API's maker. Another server gets it if there is one.
    pub key: Option<Key>,
    /// The tokens that it can read and write in one request, for a model that is not well known.
    pub context: Option<usize>,
    /// Send it no pictures, for a server that would drop them and say nothing.
    pub no_images: bool,
    /// On Chat Completions, put an assistant message between tool results and their pictures.
    /// Mistral's servers insist on one.
    pub assistant_before_images: bool,
    /// More fields for every request, such as `temperature`.
    pub extra: Map<String, Value>,
}

/// Why [`Settings`] name no model that can be asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The API is missing or unknown.
    #[error("name the model's API (--api): responses, chat or anthropic")]
    Api,
    /// The model is missing.
    #[error("name the model (--model)")]
    Model,
    /// The address cannot be used.
    #[error("the model's base URL {0}; write it like http://localhost:11434/v1")]
    BaseUrl(&'static str),
    /// The API's maker is to be asked, and there is no key.
    #[error("set {} to your key, or name a server of your own (--base-url)", .0.key_variable())]
    NoKey(Api),
    /// The key cannot be sent.
    #[error("{} holds a character that no key has; set it again", .0.key_variable())]
    BadKey(Api),
}

impl Settings {
    /// `model`, at the address of the API's maker.
    pub fn new(api: Api, model: impl Into<String>) -> Self {
        Self { api: Some(api), model: Some(model.into()), ..Self::default() }
    }

    /// Takes what is unset from `fallback`, unless that is for another API.
    #[must_use]
    pub fn or(self, fallback: Self) -> Self {
        if self.api.zip(fallback.api).is_some_and(|(ours, theirs)| ours != theirs) {
            return self;
        }
        Self {
            api: self.api.or(fallback.api),
            model: self.model.or(fallback.model),
            base_url: self.base_url.or(fallback.base_url),
            key: self.key.or(fallback.key),
            context: self.context.or(fallback.context),
            no_images: self.no_images || fallback.no_images,
            assistant_before_images: self.assistant_before_images
                || fallback.assistant_before_images,
            extra: fallback.extra.into_iter().chain(self.extra).collect(),
        }
    }

    /// Takes an unset key and address from the API's usual environment variables.
    #[must_use]
    pub fn with_env(self) -> Self {
        let Some(api) = self.api else { return self };
        let read = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let key = read(api.key_variable()).as_deref().map(Key::from);
        self.or(Self { key, base_url: read(api.base_url_variable()), ..Self::default() })
    }

    pub(super) fn address(&self, api: Api) -> Result<Url, SettingsError> {
        let url = Url::parse(self.base_url.as_deref().unwrap_or(api.base_url())).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(SettingsError::BaseUrl("is no http or https address"))?;
        if url.query().or(url.fragment()).or(url.password()).is_some() || url.username() != "" {
            return Err(SettingsError::BaseUrl("has a query or credentials"));
        }
        let is_makers = Url::parse(api.base_url()).is_ok_and(|own| own.host() == url.host());
        match &self.key {
            None if is_makers => Err(SettingsError::NoKey(api)),
            Some(Key(key)) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(SettingsError::BadKey(api))
            }
            _ => Ok(url),
        }
    }
}
