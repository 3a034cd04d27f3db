//! `worker`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use ngram_spatial::{Builder, nats::Broker};

use crate::signal;

pub(crate) async fn work(builder: Builder, broker: &Broker) -> Result<ExitCode> {
    let interrupted = signal::interrupted()?;
    let _worker = builder.worker(broker).await?;
    writeln!(io::stdout(), "Taking Blender jobs from {broker}")?;
    interrupted.await;
    Ok(ExitCode::SUCCESS)
}
