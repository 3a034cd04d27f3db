//! The bytes that a document refers to, each run decoded when first needed.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};

use super::cache::Reuse;
use super::{Result, excerpt, get, json, malformed, meshopt};
use crate::error::Budget;
use crate::{LoadError, limits};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const MOST_WARNINGS: usize = 12;

type Outside<'a> = &'a dyn Fn(&str) -> Option<&'a [u8]>;

/// A document while it is being read.
pub(super) struct File<'a> {
    pub root: &'a json::Root,
    pub reuse: &'a Reuse,
    binary: &'a [u8],
    outside: Outside<'a>,
    buffers: Vec<OnceCell<Result<Cow<'a, [u8]>>>>,
    /// The content of compressed views.
    views: Vec<OnceCell<Result<Vec<u8>>>>,
    /// Bounds the work of a file that refers to the same bytes over and over.
    numbers: RefCell<Budget>,
    inflated: RefCell<Budget>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> File<'a> {
    pub(super) fn new(
        root: &'a json::Root,
        binary: &'a [u8],
        outside: Outside<'a>,
        reuse: &'a Reuse,
    ) -> Self {
        Self {
            root,
            reuse,
            binary,
            outside,
            buffers: vec![OnceCell::new(); root.buffers.len()],
            views: vec![OnceCell::new(); root.buffer_views.len()],
            numbers: Budget::new(limits::NUMBERS, "numbers to read").into(),
            inflated: Budget::new(limits::FILE_BYTES, "bytes once decompressed").into(),
            warnings: RefCell::default(),
        }
    }

    /// Accounts for reading `count` things of `each` numbers.
    pub(super) fn will_read(&self, count: usize, each: usize) -> Result<()> {
        self.numbers.borrow_mut().spend(count, each)
    }

    /// Notes something that the model will lack.
    pub(super) fn warn(&self, warning: String) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Makes a warning of a fault in `what`, which the model can do without. A limit still holds.
    pub(super) fn excuse<T>(&self, what: &str, result: Result<T>) -> Result<Option<T>> {
        let reason = match result {
            Err(LoadError::Malformed(reason) | LoadError::Image(reason)) => reason,
            Err(LoadError::MissingFile(name)) => format!("the file {name:?} is missing"),
            result => return result.map(Some),
        };
        self.warn(format!("{what} is left out: {reason}"));
        Ok(None)
    }

    pub(super) fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }

    /// The bytes of a buffer view, and its stride, which is 0 if they are packed.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], usize)> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let Some(packed) = view.extensions.meshopt() else {
            let bytes = self.slice(view.buffer, view.byte_offset, view.byte_length)?;
            return Ok((bytes, view.byte_stride));
        };
        let bytes = self.views[index].get_or_init(|| {
            self.inflated.borrow_mut().spend(packed.count, packed.byte_stride)?;
            let bytes = self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            meshopt::decode(packed, bytes).ok_or_else(|| {
                malformed(format!("the meshopt data of buffer view {index} cannot be decoded"))
            })
        });
        Ok((bytes.as_ref().map_err(Clone::clone)?, view.byte_stride))
    }

    /// The encoded bytes of an image.
    pub(super) fn image(&self, index: usize) -> Result<Cow<'_, [u8]>> {
        let image = get(&self.root.images, index, "image")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::Borrowed(self.view(view)?.0),
            (None, Some(uri)) => self.follow(uri)?,
            (None, None) => return Err(malformed("it has no data")),
        };
        self.will_read(bytes.len() / 4, 1)?;
        Ok(bytes)
    }

    /// As much of a range as the buffer has. Whoever reads it checks that this is enough.
    fn slice(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let uri = get(&self.root.buffers, buffer, "buffer")?.uri.as_deref();
        let read = || uri.map_or(Ok(Cow::Borrowed(self.binary)), |uri| self.follow(uri));
        let bytes = self.buffers[buffer].get_or_init(read).as_ref().map_err(Clone::clone)?;
        let rest = bytes.get(offset..).unwrap_or_default();
        Ok(rest.get(..length).unwrap_or(rest))
    }

    fn follow(&self, uri: &str) -> Result<Cow<'a, [u8]>> {
        let Some(data) = uri.strip_prefix("data:") else {
            let bytes = (self.outside)(uri).map(Cow::Borrowed);
            return bytes.ok_or_else(|| LoadError::MissingFile(excerpt(uri)));
        };
        data.split_once(";base64,")
            .and_then(|(_, text)| BASE64.decode(text).ok().map(Cow::Owned))
            .ok_or_else(|| malformed("a data: URI is not valid base64"))
    }
}
