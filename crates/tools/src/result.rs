//! The one shape that every tool returns.

use std::fmt;

use ngram_protocol::{SessionId, wire::Failure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

/// What came of a call. Its `Display` is the JSON for a model; images travel beside that.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[must_use = "the call may have failed"]
pub struct ToolResult {
    /// How far the call got.
    pub status: Status,
    /// The surface that took it.
    pub session_id: Option<SessionId>,
    /// Why it failed, or why its fate is unknown.
    pub error: Option<Failure>,
    /// What it produced. A failed Blender job has one too, with its log.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub result: Value,
    /// The pictures that it made.
    #[serde(skip)]
    pub images: Vec<Image>,
}

/// How far a call got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It is done.
    Completed,
    /// It has started, or nobody is there to see it.
    Accepted,
    /// It did not happen.
    Failed,
    /// The link or the deadline was lost. It may have happened, and is never sent again.
    Unknown,
}

impl ToolResult {
    /// A call that is done.
    pub fn completed(result: Value) -> Self {
        Self { status: Status::Completed, session_id: None, error: None, result, images: vec![] }
    }

    /// A call whose fate is not known.
    pub fn unknown(reason: Failure) -> Self {
        Self { status: Status::Unknown, ..reason.into() }
    }

    /// Records which surface took the call.
    pub fn on(self, session: &SessionId) -> Self {
        Self { session_id: Some(session.clone()), ..self }
    }

    /// What the call produced if it completed or was accepted, for use with `?`.
    pub fn ok(self) -> Result<Output, Failure> {
        let Self { error, result, images, .. } = self;
        error.map_or(Ok(Output { result, images }), Err)
    }
}

/// What a call that did not fail produced.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// Its data, whose shape depends on the tool.
    pub result: Value,
    /// Its pictures.
    pub images: Vec<Image>,
}

impl From<Failure> for ToolResult {
    fn from(failure: Failure) -> Self {
        Self { status: Status::Failed, error: Some(failure), ..Self::completed(Value::Null) }
    }
}

impl fmt::Display for ToolResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).or(Err(fmt::Error))?)
    }
}

/// A picture for a model to look at.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// What it shows.
    pub label: String,
    /// How it is encoded.
    pub format: ImageFormat,
    /// The content of its file.
    pub bytes: Vec<u8>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({:?}, {:?}, {} bytes)", self.label, self.format, self.bytes.len())
    }
}

/// The encodings that every model provider accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageFormat {
    /// JPEG.
    Jpeg,
    /// PNG.
    Png,
    /// WebP.
    Webp,
}

impl ImageFormat {
    /// The format that `bytes` begin like.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::Webp),
            _ => None,
        }
    }

    /// Its media type.
    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Jpeg => "image/jpeg",
            Self::Png => "image/png",
            Self::Webp => "image/webp",
        }
    }

    /// The usual ending of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Jpeg => "jpg",
            Self::Png => "png",
            Self::Webp => "webp",
        }
    }
}
