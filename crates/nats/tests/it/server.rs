//! A `nats-server` of one's own, on loopback.

use std::{
    env, fs,
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
};

/// It is killed on drop.
pub(crate) struct Server {
    process: Child,
    pub(crate) url: String,
}

impl Server {
    /// Runs in `folder` with JetStream, unless there is a `nats.conf` that says otherwise. Takes
    /// the address of an `earlier` one, or else a free port.
    pub(crate) fn start(folder: &Path, earlier: Option<&str>) -> io::Result<Self> {
        if !folder.join("nats.conf").exists() {
            fs::write(folder.join("nats.conf"), "jetstream { store_dir: store }")?;
        }
        let port = earlier.and_then(|url| url.rsplit(':').next()).unwrap_or("-1");
        let mut process = Command::new("nats-server")
            .env("PATH", env::var("PATH").unwrap_or_default() + ":/usr/sbin")
            .args(["--config", "nats.conf", "--addr", "127.0.0.1", "--port", port])
            .current_dir(folder)
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| io::Error::other(format!("cannot start nats-server: {error}")))?;
        let log = process.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (mut server, mut log) = (Self { process, url: String::new() }, BufReader::new(log));
        let mut said = String::new();
        while !said.contains("Server is ready") {
            if log.read_line(&mut said)? == 0 {
                return Err(io::Error::other(said));
            }
        }
        let address = said.lines().find_map(|line| line.split_once("client connections on "));
        server.url = format!("nats://{}", address.ok_or(io::ErrorKind::InvalidData)?.1);
        thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either fails only if it is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
