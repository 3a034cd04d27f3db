//! The seam between the loop and a language model.

use std::time::Duration;

use async_trait::async_trait;
use ngram_tools::Tool;

use crate::{Exchange, Reply};

/// Something that reads a conversation and answers with words and tool calls.
///
/// ```
/// use ngram_agent::{Model, ModelError, Profile, Reply, Request};
///
/// struct Parrot;
///
/// #[async_trait::async_trait]
/// impl Model for Parrot {
///     fn profile(&self) -> Profile {
///         Profile { name: "parrot".into(), input_tokens: 100_000, sees: false }
///     }
///
///     async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
///         let heard = request.exchanges.last().map(|it| it.input.to_string());
///         Ok(Reply { text: heard.unwrap_or_default(), ..Reply::default() })
///     }
/// }
/// ```
#[async_trait]
pub trait Model: Send + Sync {
    /// What it is, and what it can take.
    fn profile(&self) -> Profile;

    /// Makes one attempt at the next reply. Dropping the future must end the request.
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError>;
}

/// What a [`Model`] is, and what it can take.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    /// What people call it.
    pub name: String,
    /// How large a request may be and still leave room for the reply.
    pub input_tokens: usize,
    /// Whether it takes pictures. If not, no request has any.
    pub sees: bool,
}

/// Everything that a [`Model`] replies to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The system prompt.
    pub instructions: &'a str,
    /// What it may call.
    pub tools: &'a [&'static Tool],
    /// The conversation, oldest first. All but the last end with an answer.
    pub exchanges: &'a [Exchange],
    /// Takes each piece of the reply's text as it arrives, to show it to the person.
    pub on_words: &'a (dyn Fn(&str) + Send + Sync),
}

impl Request<'_> {
    /// Whether any pixels are attached.
    pub fn has_images(&self) -> bool {
        self.exchanges.iter().flat_map(Exchange::contents).any(|it| !it.images().is_empty())
    }
}

/// Why a [`Model`] has no reply.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    /// What can be done about it.
    pub fault: Fault,
    /// The cause and the cure, for the person. It must hold no secret.
    pub message: String,
}

/// What can be done about a [`ModelError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The same request may work later: after this long, if the provider said.
    Passing(Option<Duration>),
    /// It may work without its pictures.
    Pictures,
    /// It may work with less of the conversation.
    TooLong,
    /// Nothing, until a person changes something.
    Lasting,
}
