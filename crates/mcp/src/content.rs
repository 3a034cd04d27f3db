//! A tool's result as MCP content that every client can take.

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_tools::{Image, Status, ToolResult};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;

use crate::pictures;

/// The most bytes of a whole answer. Some clients refuse a megabyte.
const LONGEST_ANSWER: usize = 900_000;
/// The most bytes of a result's JSON. Quoting it as text may double that.
const LONGEST_TEXT: usize = 200_000;
/// The most images in one answer, so that each has room to be worth seeing.
const MOST_IMAGES: usize = 32;
/// Room for the JSON-RPC envelope.
const ENVELOPE_BYTES: usize = 2_000;
/// Room for the JSON around an image, and for a label of 200 escaped characters with its note.
const LABEL_BYTES: usize = 1_600;

/// The result's JSON, then each image after its label. Blocks while images are re-encoded.
pub(crate) fn of(mut outcome: ToolResult) -> CallToolResult {
    let (failed, mut images) = (outcome.status == Status::Failed, outcome.images.split_off(0));
    let text = text(outcome);
    let surplus = images.split_off(images.len().min(MOST_IMAGES)).len();
    let taken = ENVELOPE_BYTES + json!(text).to_string().len() + images.len() * LABEL_BYTES;
    let room_before_base64 = LONGEST_ANSWER.saturating_sub(taken) / 4 * 3;

    let mut content = vec![ContentBlock::text(text)];
    for (Image { label, .. }, fitted) in
        images.iter().zip(pictures::fit(&images, room_before_base64))
    {
        match fitted {
            Ok(pictures::Fitted { bytes, format, note }) => content.extend([
                ContentBlock::text(format!("{label:.200}{note}")),
                ContentBlock::image(BASE64_STANDARD.encode(bytes), format.mime_type()),
            ]),
            Err(reason) => {
                content.push(ContentBlock::text(format!("{label:.200} (left out: {reason})")));
            }
        }
    }
    if surplus > 0 {
        let note = format!("Images left out: {surplus}. One result holds {MOST_IMAGES} at most.");
        content.push(ContentBlock::text(note));
    }
    if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

/// Paging is the toolbox's job. If it fails at that, the model still learns how the call went.
fn text(mut outcome: ToolResult) -> String {
    let whole = outcome.to_string();
    if whole.len() <= LONGEST_TEXT {
        return whole;
    }
    outcome.result =
        json!({"omitted": format!("{} bytes are too many to send. Ask for less.", whole.len())});
    if let Some(error) = &mut outcome.error {
        error.message = format!("{:.10000}", error.message);
    }
    outcome.to_string()
}
