//! `doctor` and `setup`.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use ngram_spatial::{
    Error,
    blender::setup::{PINNED, Report, Setup},
};

use crate::{args::Common, progress::StatusLine};

pub(crate) async fn report(common: &Common) -> Result<ExitCode> {
    let mut healthy = true;
    let mut say = |subject: &str, finding: Result<&dyn Display, &dyn Display>| {
        healthy &= finding.is_ok();
        let (verdict, text) = finding.map_or_else(|text| ("PROBLEM", text), |text| ("ok", text));
        writeln!(io::stdout(), "{verdict:<8}{subject:<12}{text}")
    };

    match common.builder().build() {
        Ok(spatial) => {
            say("data folder", Ok(&spatial.data_dir().display()))?;
            say("workspace", Ok(&spatial.workspace().root().display()))?;
        }
        Err(Error::InUse(folder)) => {
            say("data folder", Ok(&format!("{}, open in another process", folder.display())))?;
        }
        Err(error) => say("data folder", Err(&error))?,
    }

    let Report { blender, problem, passed_over, .. } = Setup::from_env().survey().await;
    match (blender, problem) {
        (Some(blender), _) => say("Blender", Ok(&blender))?,
        (None, Some(problem)) => say("Blender", Err(&problem))?,
        (None, None) => {
            let advice = "Run `ngram-spatial setup`, or the first job will.";
            say("Blender", Err(&format!("Blender {PINNED} is not installed yet. {advice}")))?;
        }
    }
    for reason in passed_over {
        writeln!(io::stdout(), "{:<8}{:<12}{reason}", "", "not used")?;
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub(crate) async fn install() -> Result<ExitCode> {
    let blender = {
        let line = StatusLine::new();
        Setup::from_env().ensure(&|step| line.show(ngram_spatial::installing(&step))).await?
    };
    writeln!(io::stdout(), "{blender}")?;
    Ok(ExitCode::SUCCESS)
}
