//! The answer to `history`.

use ngram_blender::ExecutionHost;
use ngram_protocol::blender::{History, Revision};
use ngram_tools::{Failure, ToolResult};
use serde_json::json;

const PAGE: u16 = 16;
/// How much of its scripts a revision shows in a list.
const SCRIPT_CHARS: usize = 600;

/// One revision in full, or a page of them, newest first.
pub(super) async fn answer(
    host: &dyn ExecutionHost,
    asked: History,
) -> Result<ToolResult, Failure> {
    let History { project_id, revision, before } = asked;
    let mut body = json!({"ok": true, "project_id": project_id});
    if revision.is_some() {
        body["revisions"] = json!(host.history(&project_id, revision, 1).await?);
        return Ok(ToolResult::completed(body));
    }
    // One more on each side: `before` itself, and the proof that there are older ones.
    let mut revisions = host.history(&project_id, before, PAGE + 2).await?;
    revisions.retain(|it| Some(it.revision) != before);
    if revisions.len() > PAGE.into() {
        revisions.truncate(PAGE.into());
        body["next_before"] = json!(revisions.last().map(|it| it.revision));
    }
    if revisions.iter_mut().map(shorten).filter(|&was_cut| was_cut).count() > 0 {
        body["note"] = "Scripts that end in … are cut. Give `revision` to read one whole.".into();
    }
    body["revisions"] = json!(revisions);
    Ok(ToolResult::completed(body))
}

/// Returns whether anything was left out.
fn shorten(revision: &mut Revision) -> bool {
    let mut room = SCRIPT_CHARS;
    for (index, script) in revision.scripts.iter_mut().enumerate() {
        if let Some((end, _)) = script.char_indices().nth(room) {
            script.replace_range(end.., "…");
            revision.scripts.truncate(index + 1);
            return true;
        }
        room -= script.chars().count();
    }
    false
}
