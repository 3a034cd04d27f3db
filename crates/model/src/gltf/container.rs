//! The GLB envelope, or the lack of one.

use std::ops::Range;

use super::{Result, malformed};
use crate::error::Budget;
use crate::{LoadError, limits};

const HEADER: usize = 12;

/// The JSON, and where the binary chunk is, which is empty if absent.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Range<usize>)> {
    Budget::for_file().spend(bytes.len(), 1)?;
    let is_glb = bytes.starts_with(b"glTF\x02\0\0\0");
    let (json, binary) = if is_glb { chunks(bytes)? } else { (bytes, 0..0) };
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).trim_ascii_start();
    if !is_glb && !json.starts_with(b"{") {
        return Err(LoadError::NotGltf);
    }
    // Some writers pad with zeros where spaces are called for.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    Budget::new(limits::JSON_BYTES, "bytes of JSON").spend(json.len(), 1)?;
    let containers = json.iter().filter(|byte| matches!(byte, b'{' | b'[')).count();
    Budget::new(limits::JSON_CONTAINERS, "JSON objects and arrays").spend(containers, 1)?;
    Ok((json, binary))
}

/// The chunks' own lengths are trusted over the header's, which writers get wrong more often.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Range<usize>)> {
    let length = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let promised = length(8).ok_or_else(|| malformed("its header is cut short"))?;
    let cut = |end: usize| {
        malformed(format!("it is cut short, at {} of {} bytes", bytes.len(), promised.max(end)))
    };
    let (mut json, mut binary, mut at) = (None, None, HEADER);
    while let (Some(size), Some(kind)) = (length(at), bytes.get(at + 4..at + 8)) {
        let chunk = at + 8..(at + 8).saturating_add(size);
        at = chunk.end;
        match kind {
            b"JSON" | b"BIN\0" if at > bytes.len() => return Err(cut(at)),
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
    }
    if binary.is_none() && promised > bytes.len() {
        return Err(cut(0));
    }
    let json = json.ok_or_else(|| malformed("it has no JSON chunk"))?;
    Ok((&bytes[json], binary.unwrap_or_default()))
}
