//! Finds the data-blocks that differ between two uncompressed `.blend` files.
//!
//! Whatever a script changes, by whatever means, is in the saved file. So this sees the edits that
//! Blender's dependency graph is never told of.

use std::{collections::HashMap, ops::Range};

use serde::Serialize;

/// A data-block's name follows five pointers, and begins with the block's code.
const NAME_OFFSET: usize = 40;
/// Where Blender 4 notes, for undo, how a data-block has been tagged. Tagging what differs changes
/// that, which would make it differ, and be evaluated, once more.
const UNDO_TAGS: Range<usize> = 128..132;
const BLENDER_4: &[u8] = b"BLENDER-v4";

/// A data-block that is new, or not as it was.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Edit {
    /// Its kind, such as `OB` or `ME`.
    code: String,
    name: String,
    /// Whether more has changed than its own fields: an object's modifiers, say, and not its place.
    inside: bool,
}

/// A file, and where its data-blocks lie.
#[derive(Default)]
pub(crate) struct Blend {
    bytes: Vec<u8>,
    /// Empty if the format is not known.
    blocks: Vec<Block>,
}

struct Block {
    name: Range<usize>,
    fields: Range<usize>,
    /// Where the data that it owns, which follows its fields, ends.
    end: usize,
}

impl Blend {
    pub(crate) fn new(mut bytes: Vec<u8>) -> Self {
        let blocks = blocks(&bytes).unwrap_or_default();
        if bytes.starts_with(BLENDER_4) {
            for block in &blocks {
                bytes[block.fields.clone()].get_mut(UNDO_TAGS).unwrap_or_default().fill(0);
            }
        }
        Self { bytes, blocks }
    }

    /// `None` if either file cannot be read, so that anything may have changed.
    pub(crate) fn edits_since(&self, earlier: &Self) -> Option<Vec<Edit>> {
        if self.blocks.is_empty() || earlier.blocks.is_empty() {
            return None;
        }
        let before: HashMap<_, _> = earlier.contents().collect();
        let edit = |(name, (fields, data)): (&[u8], _)| {
            let (same_fields, same_data) =
                before.get(name).map_or((false, false), |old| (old.0 == fields, old.1 == data));
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            let (code, name) = name.split_at(2);
            (!same_fields || !same_data).then(|| Edit {
                code: text(code),
                name: text(name),
                inside: !same_data,
            })
        };
        Some(self.contents().filter_map(edit).collect())
    }

    /// Its memory, to read the next file into.
    pub(crate) fn into_buffer(self) -> Vec<u8> {
        self.bytes
    }

    fn contents(&self) -> impl Iterator<Item = (&[u8], (&[u8], &[u8]))> {
        let at = |range: &Range<usize>| &self.bytes[range.clone()];
        let data = move |block: &Block| at(&(block.fields.end..block.end));
        self.blocks.iter().map(move |block| (at(&block.name), (at(&block.fields), data(block))))
    }
}

impl std::fmt::Debug for Blend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Blend").field("blocks", &self.blocks.len()).finish_non_exhaustive()
    }
}

/// A file is a header and a run of chunks, each with a code and a length.
fn blocks(bytes: &[u8]) -> Option<Vec<Block>> {
    let (mut at, chunk_header, length) = match bytes.strip_prefix(b"BLENDER")? {
        [b'-', b'v', ..] => (12, 24, 4..8),
        [b'1', b'7', b'-', b'0', b'1', b'v', ..] => (17, 32, 16..24),
        _ => return None,
    };
    let (mut blocks, mut in_block) = (Vec::<Block>::new(), false);
    loop {
        let header = bytes.get(at..)?.get(..chunk_header)?;
        let size = header[length.clone()].iter().rev().fold(0, |sum, &it| sum << 8 | u64::from(it));
        let start = at + chunk_header;
        at = start.checked_add(size.try_into().ok()?)?;
        let body = bytes.get(start..at)?;
        match &header[..4] {
            b"ENDB" => return Some(blocks),
            b"DATA" if in_block => blocks.last_mut()?.end = at,
            // Screens go by another code, and `ID` only stands for a block in a library.
            code @ [_, _, 0, 0] if !matches!(&code[..2], b"ID" | b"SN") => {
                let name = body.get(NAME_OFFSET..)?.split(|&byte| byte == 0).next()?;
                let from = name.starts_with(&code[..2]).then_some(start + NAME_OFFSET)?;
                blocks.push(Block { name: from..from + name.len(), fields: start..at, end: at });
                in_block = true;
            }
            _ => in_block = false,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn file(fields: u8, data: u8) -> Vec<u8> {
        file_of(&[fields], data)
    }

    fn file_of(fields: &[u8], data: u8) -> Vec<u8> {
        let chunk = |code: &[u8], body: &[u8]| {
            [code, &(body.len() as u32).to_le_bytes(), &[0; 16], body].concat()
        };
        let object = [&[0; NAME_OFFSET][..], b"OBLeg\0", fields].concat();
        let chunks = [chunk(b"OB\0\0", &object), chunk(b"DATA", &[data]), chunk(b"ENDB", &[])];
        [b"BLENDER-v405".to_vec(), chunks.concat()].concat()
    }

    #[test]
    fn an_edit_to_a_blocks_own_fields_is_told_from_one_to_its_data() {
        let edits = |now| Blend::new(now).edits_since(&Blend::new(file(0, 0))).unwrap();
        let edit = |inside| Edit { code: "OB".into(), name: "Leg".into(), inside };
        assert_eq!(edits(file(0, 0)), []);
        assert_eq!(edits(file(1, 0)), [edit(false)]);
        assert_eq!(edits(file(0, 1)), [edit(true)]);
    }

    #[test]
    fn of_a_blocks_fields_only_the_tags_for_undo_are_no_edit() {
        let first = NAME_OFFSET + b"OBLeg\0".len();
        for at in first..first + 100 {
            let (earlier, mut fields) = (Blend::new(file_of(&[0; 100], 0)), [0; 100]);
            fields[at - first] = 1;
            let edits = Blend::new(file_of(&fields, 0)).edits_since(&earlier).unwrap();
            assert_eq!(edits.is_empty(), UNDO_TAGS.contains(&at), "byte {at}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_file_that_is_cut_short_is_never_taken_for_unchanged(at in 0..84_usize, byte: u8) {
            let mut damaged = file(0, 0);
            damaged[at] = byte;
            damaged.pop();
            prop_assert_eq!(Blend::new(damaged).edits_since(&Blend::new(file(0, 0))), None);
        }
    }
}
