//! What a conversation is made of. Whatever is not text is skipped when it is stored.

use std::{any::Any, fmt, sync::Arc};

use ngram_tools::{Image, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One turn: what the agent was told, and all that it did about it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exchange {
    /// How things stood on the surface, labelled as data. Only the latest exchange has it.
    #[serde(skip)]
    pub observation: Option<String>,
    /// What the person said or showed.
    pub input: Content,
    /// The model's replies, in order.
    pub rounds: Vec<Round>,
}

/// One reply of the model, and what came of its calls.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Round {
    /// The reply.
    pub reply: Reply,
    /// One for each of its calls, in their order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub receipts: Vec<Receipt>,
}

/// What a model answered. Without calls, it ends the turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    /// Its words for the person.
    pub text: String,
    /// The tools to run, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// Whether the limit on its output ended it early.
    #[serde(skip)]
    pub cut_short: bool,
    /// Whatever the model needs back for the rest of this turn, such as signed reasoning.
    #[serde(skip)]
    pub memo: Option<Arc<dyn Any + Send + Sync>>,
}

/// A model's wish to run a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Pairs it with its receipt.
    pub id: String,
    /// The tool.
    pub name: String,
    /// An object; or, if the model wrote something else, that text as a string.
    pub arguments: Value,
}

/// What came of a call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// Whether it failed, or its fate is unknown.
    pub is_error: bool,
    /// The result's JSON, and its pictures.
    #[serde(flatten)]
    pub content: Content,
}

impl From<ToolResult> for Receipt {
    fn from(result: ToolResult) -> Self {
        let (is_error, text) = (result.error.is_some(), result.to_string());
        Self { is_error, content: Content::new(text, result.images) }
    }
}

/// Text that may have come with pictures. It displays as that text, followed by the truth about
/// any pictures that are not among its [`images`](Self::images).
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Content {
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pictures: Option<Fate>,
    #[serde(skip)]
    images: Arc<[Image]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fate {
    Unseen,
    Seen,
    Refused,
}

impl Content {
    pub(crate) fn new(text: String, images: Vec<Image>) -> Self {
        Self { text, pictures: (!images.is_empty()).then_some(Fate::Unseen), images: images.into() }
    }

    /// The pictures to send with it.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Records that the model has replied to a request that held this.
    pub(crate) fn mark_seen(&mut self) {
        if !self.images.is_empty() {
            self.pictures = Some(Fate::Seen);
        }
    }

    pub(crate) fn is_seen(&self) -> bool {
        self.pictures == Some(Fate::Seen)
    }

    pub(crate) fn drop_images(&mut self) {
        self.images = Arc::default();
    }

    /// Drops pictures that the model cannot take, and counts those that it has never seen.
    pub(crate) fn refuse_images(&mut self) -> usize {
        let unseen = if self.is_seen() { 0 } else { self.images.len() };
        if unseen > 0 {
            self.pictures = Some(Fate::Refused);
        }
        self.drop_images();
        unseen
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        f.write_str(match self.pictures.filter(|_| self.images.is_empty()) {
            None => "",
            Some(Fate::Seen) => "\n[You saw the pictures of this earlier. They are gone now.]",
            Some(Fate::Unseen) => "\n[The pictures of this never reached you.]",
            Some(Fate::Refused) => {
                "\n[The pictures of this were NOT sent, because this model does not take them. \
                 You have not seen them: do not describe them, and rely on measurements.]"
            }
        })
    }
}

impl Exchange {
    /// The input and every receipt, in order.
    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        let receipts = self.rounds.iter().flat_map(|round| &round.receipts);
        [&self.input].into_iter().chain(receipts.map(|receipt| &receipt.content))
    }

    pub(crate) fn contents_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Content> {
        let receipts = self.rounds.iter_mut().flat_map(|round| &mut round.receipts);
        [&mut self.input].into_iter().chain(receipts.map(|receipt| &mut receipt.content))
    }

    /// Lets go of what only a running turn needs, and gives it an answer if it has none: many
    /// servers insist that the person and the model take turns.
    pub(crate) fn close(&mut self) {
        self.observation = None;
        self.contents_mut().filter(|it| it.is_seen()).for_each(Content::drop_images);
        self.rounds.iter_mut().for_each(|round| round.reply.memo = None);
        self.rounds.pop_if(|it| it.reply.calls.is_empty() && it.reply.text.trim().is_empty());
        if self.rounds.last().is_none_or(|round| !round.reply.calls.is_empty()) {
            let text = "[This turn ended without an answer.]".into();
            self.rounds.push(Round { reply: Reply { text, ..Reply::default() }, receipts: vec![] });
        }
    }

    /// Keeps only what was asked and what was answered. It must be closed.
    pub(crate) fn condense(&mut self) {
        self.rounds.retain(|round| round.reply.calls.is_empty());
    }

    /// How many messages it is to a provider, roughly.
    pub(crate) fn messages(&self) -> usize {
        self.rounds.len() + self.contents().count()
    }
}
