//! The files inside a package.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use base64::{display::Base64Display, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use ngram_model::{Gltf, Model};
use ngram_protocol::{
    value::{AssetUrl, PackageId},
    world::AssetFormat,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{PackageError, stringify::list};

/// How a `.blend` file starts: plain, gzip or zstd.
const BLEND_MAGIC: [&[u8]; 3] = [b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd"];

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// A model.
    Glb,
    /// A picture.
    Image,
    /// A Blender project.
    Blend,
}

impl From<AssetFormat> for FileKind {
    fn from(format: AssetFormat) -> Self {
        match format {
            AssetFormat::Glb => Self::Glb,
            AssetFormat::Image => Self::Image,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Key {
    Hash,
    Type,
    Data,
}

/// What a package says of a file.
#[derive(Debug, Clone)]
pub(super) struct Label {
    pub(super) hash: PackageId,
    pub(super) kind: FileKind,
    /// The package's id depends on it.
    order: Vec<Key>,
}

/// A file as it is written.
#[derive(Deserialize)]
#[serde(try_from = "IndexMap<Key, Borrowed<'a>>", bound(deserialize = "'de: 'a"))]
pub(super) struct Entry<'a> {
    pub(super) label: Label,
    pub(super) base64: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> TryFrom<IndexMap<Key, Borrowed<'a>>> for Entry<'a> {
    type Error = Box<dyn std::error::Error>;

    fn try_from(mut fields: IndexMap<Key, Borrowed<'a>>) -> Result<Self, Self::Error> {
        let order = fields.keys().copied().collect();
        let mut take =
            |key| fields.swap_remove(&key).map(|it| it.0).ok_or("it needs hash, type and data");
        let hash = take(Key::Hash)?.parse()?;
        let kind = serde_json::from_value(take(Key::Type)?.into())?;
        Ok(Self { label: Label { hash, kind, order }, base64: take(Key::Data)? })
    }
}

/// A file that matches its hash.
#[derive(Debug, Clone)]
pub(super) struct File {
    pub(super) label: Label,
    pub(super) bytes: Vec<u8>,
}

impl File {
    pub(super) fn new(kind: FileKind, bytes: Vec<u8>) -> Self {
        let order = vec![Key::Hash, Key::Type, Key::Data];
        Self { label: Label { hash: hex(Sha256::new_with_prefix(&bytes)), kind, order }, bytes }
    }

    pub(super) fn labelled(label: Label, bytes: Vec<u8>) -> Result<Self, PackageError> {
        let file = Self::new(label.kind, bytes);
        if file.label.hash != label.hash {
            return Err(PackageError::Altered(format!("its file {} has another hash", label.hash)));
        }
        Ok(Self { label, ..file })
    }

    pub(super) fn address(&self) -> AssetUrl {
        format!("figment:{}", self.label.hash).parse().expect("a hash makes an address")
    }

    /// Decodes a model or a picture. A `.blend` file is not opened.
    pub(super) fn check_content(&self) -> Result<(), String> {
        let decoded = match self.label.kind {
            FileKind::Glb if Gltf::parse(&self.bytes).is_ok_and(|it| !it.wanted().is_empty()) => {
                return Err("needs other files beside it; make one .glb of them in Blender".into());
            }
            FileKind::Glb => Model::from_glb(&self.bytes),
            FileKind::Image => Model::from_picture(&self.bytes),
            FileKind::Blend if BLEND_MAGIC.iter().any(|it| self.bytes.starts_with(it)) => {
                return Ok(());
            }
            FileKind::Blend => return Err("is not a .blend file".into()),
        };
        decoded.map(drop).map_err(|error| format!("cannot be loaded: {error}"))
    }

    pub(super) fn write(&self, out: &mut dyn Write, with_data: bool) -> io::Result<()> {
        let Label { hash, kind, order } = &self.label;
        let data = Base64Display::new(if with_data { &self.bytes } else { &[] }, &BASE64_STANDARD);
        list(out, *b"{}", order, |out, key| match key {
            Key::Hash => write!(out, r#""hash":"{hash}""#),
            Key::Type => write!(out, r#""type":{}"#, json!(kind)),
            Key::Data => write!(out, r#""data":"{data}""#),
        })
    }
}

pub(super) fn hex(hasher: Sha256) -> PackageId {
    format!("{:x}", hasher.finalize()).parse().expect("a SHA-256 is 64 hex digits")
}
