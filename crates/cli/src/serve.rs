//! `serve` and `mcp`.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, bail};
use ngram_spatial::{
    Builder, Instance, Listen, Persona, Role, Shared,
    mcp::McpServer,
    tools::{Group, Selection},
};
use qrcode::{QrCode, render::unicode::Dense1x2};

use crate::{
    args::{Common, Offer},
    signal,
};

pub(crate) async fn http(builder: Builder, listen: Listen) -> Result<ExitCode> {
    let interrupted = signal::interrupted()?;
    let (lan, shared) = (listen.lan, Shared::new(builder, listen));
    match shared.open().await? {
        Role::Owner(spatial, instance) => announce(&instance, spatial.persona(), lan)?,
        Role::Guest(Instance { pid, link, .. }) => bail!(
            "process {pid} already serves this data folder, at {link}\n\
             To serve from here instead, end that process first."
        ),
    }
    interrupted.await;
    shared.close().await;
    Ok(ExitCode::SUCCESS)
}

fn announce(
    Instance { url, token, link, .. }: &Instance,
    persona: &Persona,
    lan: bool,
) -> Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "Link      {link}")?;
    writeln!(out, "MCP       {url}/mcp")?;
    writeln!(out, "Surfaces  {}/ws", url.replacen("http", "ws", 1))?;
    writeln!(out, "Header    Authorization: Bearer {token}")?;
    if let Some(shell) = &persona.shell {
        writeln!(out, "Shell     {shell}")?;
    }
    match persona.describe_mind() {
        Ok(Some(mind)) => writeln!(out, "Agent     {mind}")?,
        Ok(None) => {}
        Err(error) => writeln!(out, "Agent     cannot answer: {error}")?,
    }
    if lan {
        // Swapped, because a terminal's ink is usually the lighter colour.
        let code = QrCode::new(link).map_err(anyhow::Error::msg)?;
        let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
        writeln!(out, "\n{picture}\nThe certificate is self-signed, so a browser asks once.")?;
    }
    Ok(())
}

pub(crate) async fn stdio(common: &Common, Offer { groups }: Offer) -> Result<ExitCode> {
    let interrupted = signal::interrupted()?;
    let offered = groups.clone().unwrap_or(Group::ALL.into());
    let shared = Arc::new(Shared::new(common.builder()?, Listen { groups, ..common.listen() }));
    let server = McpServer::new(Arc::new(Selection::new(shared.clone(), offered)));

    // The tool list does not wait for the world. If that cannot be opened, each call says why.
    let open = async {
        match shared.open().await {
            Ok(Role::Owner(_, at) | Role::Guest(at)) => eprintln!("Watch at {}", at.link),
            Err(error) => eprintln!("error: {error}"),
        }
        std::future::pending().await
    };
    let serve = async {
        let served = tokio::select! {
            served = server.serve_stdio() => served,
            never = open => never,
        };
        shared.finish_for_others().await;
        served
    };
    let served = tokio::select! {
        served = serve => served,
        () = interrupted => Ok(()),
    };
    shared.close().await;
    Ok(served.map(|()| ExitCode::SUCCESS)?)
}
