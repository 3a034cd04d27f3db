//! Keeps a result short enough for a model, without losing any of it.

use std::{fs, io, path::Path};

use ngram_protocol::limits::RESULT_BYTES;
use ngram_session::fresh_id;
use ngram_tools::ToolResult;
use ngram_workspace::{URL_PREFIX, Workspace};
use serde::Serialize;
use serde_json::{Value, json};

/// The folder of the workspace that holds long results, whole.
const FOLDER: &str = ".ngram-results";
/// How many of them are kept.
const KEPT: usize = 64;
/// A text may keep this many characters for each item that a list may keep.
const CHARS_PER_ITEM: usize = 64;
/// No list is cut below this, so that vectors and quaternions stay whole.
const FEWEST_ITEMS: usize = 4;
/// Room for the note that says what was done.
const NOTE_BYTES: usize = 500;

/// Returns `outcome` as it is if it is short. Otherwise saves it whole, and returns it with its
/// long lists and texts cut, each marked where it was cut.
pub(crate) async fn fit(mut outcome: ToolResult, workspace: &Workspace) -> ToolResult {
    if fits(&outcome, RESULT_BYTES) {
        return outcome;
    }
    let whole = outcome.to_string();
    let (bytes, folder) = (whole.len(), workspace.root().join(FOLDER));
    let name = format!("{}.json", fresh_id());
    let path = folder.join(&name);
    let file = format!("{URL_PREFIX}{FOLDER}/{name}");
    let saved = tokio::task::spawn_blocking(move || save(&folder, &name, &whole)).await;
    let note = match saved.map_err(io::Error::from).flatten() {
        Ok(()) => json!({"bytes": bytes, "whole": path.to_string_lossy(), "file": file}),
        Err(error) => json!({"bytes": bytes, "notSaved": error.to_string()}),
    };

    if let Some(error) = &mut outcome.error {
        error.message = cut_text(&error.message, RESULT_BYTES / 16);
    }
    let result = outcome.result.take();
    let room = RESULT_BYTES.saturating_sub(outcome.to_string().len() + NOTE_BYTES);
    outcome.result = match cut_to_fit(&result, room) {
        fields @ Value::Object(_) => fields,
        value => json!({"value": value}),
    };
    outcome.result["abridged"] = note;
    outcome
}

/// Whether the JSON of `value` has at most `room` bytes. None of it is kept, or made past that.
fn fits(value: &impl Serialize, room: usize) -> bool {
    struct Room(usize);

    impl io::Write for Room {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    serde_json::to_writer(Room(room), value).is_ok()
}

fn save(folder: &Path, name: &str, content: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let age = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut earlier: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(age).collect();
    earlier.sort();
    for (_, path) in earlier.iter().rev().skip(KEPT - 1) {
        // Another call may have removed it already.
        let _ = fs::remove_file(path);
    }
    fs::write(folder.join(name), content)
}

/// The least cut version of `value` whose JSON fits in `room` bytes, or null.
fn cut_to_fit(value: &Value, room: usize) -> Value {
    std::iter::successors(Some(4096), |&items| (items > FEWEST_ITEMS).then_some(items / 2))
        .map(|items| cut(value, items))
        .find(|shorter| fits(shorter, room))
        .unwrap_or_default()
}

fn cut(value: &Value, items: usize) -> Value {
    let more = |count: usize, kept| (count > kept).then(|| format!("… {} more", count - kept));
    match value {
        Value::String(text) => cut_text(text, items * CHARS_PER_ITEM).into(),
        Value::Array(list) => {
            let kept = list.iter().take(items).map(|item| cut(item, items));
            kept.chain(more(list.len(), items).map(Value::from)).collect()
        }
        Value::Object(fields) => {
            // Records have a few dozen fields at most. An object with more is a list in disguise.
            let most = items.max(32);
            let kept = fields.iter().take(most).map(|(key, item)| (key.clone(), cut(item, items)));
            kept.chain(more(fields.len(), most).map(|mark| (mark, Value::Null))).collect()
        }
        other => other.clone(),
    }
}

/// Keeps both ends, because a log's error is at its end.
fn cut_text(text: &str, chars: usize) -> String {
    let head = text.char_indices().nth(chars / 2);
    let tail = text.char_indices().nth_back(chars / 2);
    match head.zip(tail) {
        Some(((head, _), (tail, _))) if head < tail => {
            format!("{}[… {} bytes cut …]{}", &text[..head], tail - head, &text[tail..])
        }
        _ => text.into(),
    }
}
