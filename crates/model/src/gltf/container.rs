//! The GLB envelope, and the bytes that a document refers to.

use std::borrow::Cow;
use std::cell::RefCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Result, get, json, malformed};
use crate::error::Budget;
use crate::{LoadError, limits};

/// The JSON chunk and the binary chunk, which is empty if absent.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    Budget::for_file().spend(bytes.len(), 1)?;
    let rest = bytes.strip_prefix(b"glTF\x02\0\0\0").ok_or(LoadError::NotGlb)?;
    let (length, _) = take_length(rest).ok_or_else(|| malformed("its header is cut short"))?;
    let chunks = bytes.get(12..length).ok_or_else(|| {
        malformed(format!("its header promises {length} bytes but it has {}", bytes.len()))
    })?;
    let (json, rest) = take_chunk(chunks, b"JSON")
        .ok_or_else(|| malformed("its JSON chunk is missing or cut short"))?;
    Budget::new(limits::JSON_BYTES, "bytes of JSON").spend(json.len(), 1)?;
    let containers = json.iter().filter(|byte| matches!(byte, b'{' | b'[')).count();
    Budget::new(limits::JSON_CONTAINERS, "JSON objects and arrays").spend(containers, 1)?;
    Ok((json, take_chunk(rest, b"BIN\0").map_or(&[], |(binary, _)| binary)))
}

fn take_length(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    Some((u32::from_le_bytes(*length) as usize, rest))
}

fn take_chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = take_length(bytes)?;
    rest.strip_prefix(kind)?.split_at_checked(length)
}

/// A document with its buffers at hand.
pub(super) struct File<'a> {
    pub root: &'a json::Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// Bounds the work of a file that refers to the same bytes over and over.
    numbers: RefCell<Budget>,
}

impl<'a> File<'a> {
    pub(super) fn new(root: &'a json::Root, binary: &'a [u8]) -> Result<Self> {
        let buffers = root.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => read_uri(uri).map(Cow::Owned),
            None => Ok(Cow::Borrowed(binary)),
        });
        let numbers = Budget::new(limits::NUMBERS, "numbers to read").into();
        Ok(Self { root, buffers: buffers.collect::<Result<_>>()?, numbers })
    }

    /// Accounts for reading `count` things of `each` numbers.
    pub(super) fn will_read(&self, count: usize, each: usize) -> Result<()> {
        self.numbers.borrow_mut().spend(count, each)
    }

    /// The bytes of a buffer view, and its stride, which is 0 if they are packed.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], usize)> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let bytes = get(&self.buffers, view.buffer, "buffer")?
            .get(view.byte_offset..view.byte_offset.saturating_add(view.byte_length))
            .ok_or_else(|| {
                malformed(format!("buffer view {index} runs past the end of its buffer"))
            })?;
        Ok((bytes, view.byte_stride))
    }

    /// The encoded bytes of an image.
    pub(super) fn image(&self, index: usize) -> Result<Cow<'_, [u8]>> {
        let image = get(&self.root.images, index, "image")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::Borrowed(self.view(view)?.0),
            (None, Some(uri)) => Cow::Owned(read_uri(uri)?),
            (None, None) => return Err(malformed(format!("image {index} has no data"))),
        };
        self.will_read(bytes.len() / 4, 1)?;
        Ok(bytes)
    }
}

fn read_uri(uri: &str) -> Result<Vec<u8>> {
    let data = uri
        .strip_prefix("data:")
        .ok_or_else(|| LoadError::ExternalUri(uri.chars().take(200).collect()))?;
    data.split_once(";base64,")
        .and_then(|(_, text)| STANDARD.decode(text).ok())
        .ok_or_else(|| malformed("a data: URI is not valid base64"))
}
