//! `call` and `run`.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::Path,
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use ngram_spatial::{Builder, Caller, Listen, Shared, Toolbox, WrittenCall};
use serde_json::{Value, json};

use crate::{args::Common, pictures::Album, progress::StatusLine, signal};

const INPUT_BYTES: u64 = 256 << 20;
/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub(crate) fn from_arguments(tool: String, json: Option<String>) -> Result<WrittenCall> {
    let text = match json.as_deref() {
        Some("-") => read(io::stdin()).context("cannot read standard input")?,
        _ => json.unwrap_or_default().into_bytes(),
    };
    WrittenCall::with_arguments(tool, &text).context("the arguments are not JSON")
}

pub(crate) fn from_file(path: &Path) -> Result<Vec<WrittenCall>> {
    let calls = || {
        let file = if path == "-" { read(io::stdin())? } else { read(File::open(path)?)? };
        anyhow::Ok(WrittenCall::read_all(&file)?)
    };
    calls().with_context(|| format!("nothing was run from {}", path.display()))
}

pub(crate) fn read(input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = input.take(INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= INPUT_BYTES, "it is larger than {} MiB", INPUT_BYTES >> 20);
    Ok(bytes)
}

/// Makes `calls` in order, and prints each result, until one does not succeed.
pub(crate) async fn all(calls: Vec<WrittenCall>, out: &Path, common: &Common) -> Result<ExitCode> {
    let album = Album::open(out).with_context(|| format!("cannot use {}", out.display()))?;
    let work = async |shared: &Shared| in_order(shared, calls, album).await;
    in_passing(common.builder()?, common.listen(), work).await
}

/// Opens the data folder, or joins its owner, for as long as `work` takes or until Ctrl-C.
pub(crate) async fn in_passing(
    builder: Builder,
    listen: Listen,
    work: impl AsyncFnOnce(&Shared) -> Result<ExitCode>,
) -> Result<ExitCode> {
    // A passing command must not take the port that a server will want.
    let shared = Shared::new(builder, Listen { port: listen.port.or(Some(0)), ..listen });
    let work = async {
        shared.open().await?;
        let code = work(&shared).await;
        shared.finish_for_others().await;
        code
    };
    let code = tokio::select! {
        code = work => code,
        () = signal::interrupted()? => Ok(INTERRUPTED.into()),
    };
    shared.close().await;
    code
}

async fn in_order(
    tools: &Shared,
    calls: Vec<WrittenCall>,
    mut album: Album<'_>,
) -> Result<ExitCode> {
    let count = calls.len();
    for (number, WrittenCall { name, arguments }) in (1..).zip(calls) {
        let outcome = {
            let line = StatusLine::new();
            let caller = Caller::default().on_progress(move |progress| line.show(progress));
            tools.call_as(&caller, &name, arguments).await
        };

        let mut printed = json!(outcome);
        let paths: io::Result<Vec<_>> = outcome.images.iter().map(|it| album.add(it)).collect();
        if let Ok(paths @ [_, ..]) = paths.as_deref() {
            printed["files"] = paths.iter().map(|path| path.to_string_lossy()).collect();
        }
        print(&printed)?;
        paths.context("the call succeeded, but its pictures could not be saved")?;

        if outcome.error.is_some() {
            if number < count {
                eprintln!("Stopped at call {number} of {count}. The calls before it were made.");
            }
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// One line for a program, or indented for a person.
fn print(result: &Value) -> io::Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    if stdout.get_ref().is_terminal() {
        writeln!(stdout, "{result:#}")?;
    } else {
        writeln!(stdout, "{result}")?;
    }
    stdout.flush()
}
