//! The recent conversation, and the agent's calls with the pictures that it saw. Kept in memory,
//! so that a page that joins late or is reloaded has them too.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Instant, SystemTime},
};

use ngram_tools::{Image, ToolResult};
use ngram_workspace::URL_PREFIX;
use serde_json::Value;
use tokio::sync::watch;

use crate::{
    blobs::{Blob, Blobs, File},
    wire::{Call, CallState, Entry, Happening, Seen},
};

pub(crate) const ENTRIES: usize = 200;
/// Past this, the oldest entries lose their pictures.
const PICTURE_BYTES: usize = 16 << 20;
/// Bytes kept of a call's arguments, and characters of any other text.
const ARGUMENT_BYTES: usize = 1_500;
const TEXT_CHARS: usize = 20_000;

/// What has lately been said and done. Clones share it.
#[derive(Clone, Default)]
pub struct Journal {
    book: watch::Sender<Book>,
    pub(crate) blobs: Blobs,
}

#[derive(Default)]
pub(crate) struct Book {
    /// Oldest first.
    lines: VecDeque<Line>,
    /// How many changes there have been.
    edition: u64,
}

struct Line {
    entry: Entry,
    /// When it last changed.
    edition: u64,
    files: Vec<Arc<File>>,
}

/// A call that is in the journal. If this is dropped unfinished, it shows as cancelled.
pub struct Noted {
    journal: Journal,
    id: u64,
    began: Instant,
}

impl Journal {
    /// Notes that a tool has been called.
    pub fn begin(&self, tool: &str, arguments: &Value) -> Noted {
        let mut start = [0; ARGUMENT_BYTES];
        let mut room = &mut start[..];
        // It fails when the room runs out, which is the point.
        let more = if serde_json::to_writer(&mut room, arguments).is_ok() { "" } else { "…" };
        let written = ARGUMENT_BYTES - room.len();
        let short = |value: &Value| value.as_str().map(|text| format!("{text:.64}"));
        let call = Call {
            tool: format!("{tool:.64}"),
            command: short(&arguments["command"]),
            project: short(&arguments["payload"]["project_id"]),
            arguments: format!("{}{more}", String::from_utf8_lossy(&start[..written])),
            state: CallState::Running,
            note: None,
            file: None,
            seconds: None,
        };
        Noted { journal: self.clone(), id: self.add(Happening::Call(call)), began: Instant::now() }
    }

    pub(crate) fn add_words(&self, text: &str, kind: fn(String) -> Happening) -> u64 {
        self.add(kind(kept(text)))
    }

    fn add(&self, what: Happening) -> u64 {
        let mut id = 0;
        self.book.send_modify(|Book { lines, edition }| {
            *edition += 1;
            id = *edition;
            lines.drain(..lines.len().saturating_sub(ENTRIES - 1));
            let entry = Entry { id, at: SystemTime::now().into(), what, pictures: Vec::new() };
            lines.push_back(Line { entry, edition: id, files: Vec::new() });
        });
        id
    }

    pub(crate) fn attach(&self, id: u64, label: &str, picture: Vec<u8>) {
        let file = File::new(picture);
        let seen =
            Seen { url: format!("/viewer/blobs/{}", self.blobs.list(&file)), label: label.into() };
        self.change(id, |line| {
            line.entry.pictures.push(seen);
            line.files.push(file);
        });
    }

    fn change(&self, id: u64, edit: impl FnOnce(&mut Line)) {
        self.book.send_modify(|Book { lines, edition }| {
            *edition += 1;
            if let Some(line) = lines.iter_mut().rfind(|line| line.entry.id == id) {
                line.edition = *edition;
                edit(line);
            }
            let mut bytes = 0;
            for line in lines.iter_mut().rev().filter(|line| !line.files.is_empty()) {
                bytes += line.files.iter().map(|file| file.bytes().len()).sum::<usize>();
                if bytes > PICTURE_BYTES {
                    (line.files, line.entry.pictures) = Default::default();
                }
            }
        });
    }

    pub(crate) fn reader(&self) -> Reader {
        Reader { book: self.book.subscribe(), edition: 0 }
    }
}

impl Noted {
    /// Something to tell how the call is going.
    pub fn reporter(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let (journal, id) = (self.journal.clone(), self.id);
        move |progress| change_running(&journal, id, |call| call.note = Some(kept(progress)))
    }

    /// Notes what came of the call.
    pub fn finish(&self, ToolResult { error, images, result, .. }: &ToolResult) {
        for Image { label, bytes, .. } in images {
            self.journal.attach(self.id, label, bytes.clone());
        }
        let file = result["file"].as_str().filter(|url| url.starts_with(URL_PREFIX));
        change_running(&self.journal, self.id, |call| call.file = file.map(String::from));
        let state = if error.is_some() { CallState::Failed } else { CallState::Done };
        self.end(state, error.as_ref().map(|error| kept(&error.message)));
    }

    fn end(&self, state: CallState, note: Option<String>) {
        let seconds = Some(self.began.elapsed().as_secs_f32());
        change_running(&self.journal, self.id, |call| {
            (call.state, call.note, call.seconds) = (state, note, seconds);
        });
    }
}

impl Drop for Noted {
    fn drop(&mut self) {
        self.end(CallState::Cancelled, None);
    }
}

fn kept(text: &str) -> String {
    format!("{text:.TEXT_CHARS$}")
}

fn change_running(journal: &Journal, id: u64, edit: impl FnOnce(&mut Call)) {
    journal.change(id, |line| match &mut line.entry.what {
        Happening::Call(call) if call.state == CallState::Running => edit(call),
        _ => {}
    });
}

/// One page's place in the journal.
pub(crate) struct Reader {
    book: watch::Receiver<Book>,
    edition: u64,
}

impl Reader {
    /// Waits until there is something to read. Cancel safe.
    pub(crate) async fn stirred(&mut self) {
        let edition = self.edition;
        _ = self.book.wait_for(|book| book.edition > edition).await;
    }

    /// The entries that are new or have changed, each as it is now.
    pub(crate) fn read(&mut self) -> Vec<Entry> {
        let book = self.book.borrow();
        let since = std::mem::replace(&mut self.edition, book.edition);
        book.lines
            .iter()
            .filter(|line| line.edition > since)
            .map(|line| line.entry.clone())
            .collect()
    }
}
