//! `doctor` and `setup`.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use ngram_spatial::{
    Error,
    agent::{Api, Settings},
    blender::setup::{PINNED, Report, Setup},
    gateway::HttpMotion,
};

use crate::{args::Common, progress::StatusLine};

pub(crate) async fn report(common: &Common) -> Result<ExitCode> {
    let mut healthy = true;
    let mut say = |subject: &str, finding: Result<&dyn Display, &dyn Display>| {
        healthy &= finding.is_ok();
        let (verdict, text) = finding.map_or_else(|text| ("PROBLEM", text), |text| ("ok", text));
        writeln!(io::stdout(), "{verdict:<8}{subject:<12}{text}")
    };

    let builder = common.folders();
    match builder.clone().build() {
        Ok(spatial) => {
            say("data folder", Ok(&spatial.data_dir().display()))?;
            say("workspace", Ok(&spatial.workspace().root().display()))?;
            if let Err(error) = spatial.history().turns().await {
                say("history", Err(&error))?;
            }
        }
        Err(Error::InUse(folder)) => {
            say("data folder", Ok(&format!("{}, open in another process", folder.display())))?;
        }
        Err(Error::Shell { .. } | Error::Gateway(_)) => {}
        Err(error) => say("data folder", Err(&error))?,
    }

    match builder.persona() {
        Ok(persona) => {
            if let Some(shell) = &persona.shell {
                say("shell", Ok(shell))?;
            }
            match persona.describe_mind() {
                Ok(mind) => say("agent", Ok(&mind.unwrap_or_else(no_mind)))?,
                Err(error) => say("agent", Err(&error))?,
            }
        }
        Err(error) => say("shell", Err(&error))?,
    }
    match HttpMotion::from_env() {
        Ok(Some(provider)) => say("motion", Ok(&provider.url()))?,
        Ok(None) => say("motion", Ok(&"none; NGRAM_AR_MOTION_PROVIDER_URL names a provider"))?,
        Err(error) => say("motion", Err(&error))?,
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

/// Says which keys there are, and nothing of what they hold.
fn no_mind() -> String {
    let has_key = |api: &Api| Settings::new(*api, "").with_env().key.is_some();
    let keys = [Api::Responses, Api::Anthropic].into_iter().filter(has_key);
    let keys: String = keys.map(|api| format!("; {} is set", api.key_variable())).collect();
    format!("none; --api and --model name a model{keys}")
}

pub(crate) async fn install() -> Result<ExitCode> {
    let blender = {
        let line = StatusLine::new();
        Setup::from_env().ensure(&|step| line.show(ngram_spatial::installing(&step))).await?
    };
    writeln!(io::stdout(), "{blender}")?;
    Ok(ExitCode::SUCCESS)
}
