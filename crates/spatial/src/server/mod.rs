//! Everything on one port: the page, surfaces, MCP and files. Also the way in for other processes that
//! were started on the same data folder.

mod asking;
mod guests;
mod instance;
mod shared;

use std::{path::PathBuf, sync::Arc};

use ngram_mcp::McpServer;
use ngram_tools::{Group, Selection};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{Error, Spatial, folder::INSTANCE_FILE};
use guests::Reception;
pub use instance::Instance;
pub use shared::{Role, Shared};

const USUAL_PORT: u16 = 3000;

/// Where a [`Server`] listens, and what it offers.
#[derive(Debug, Clone, Default)]
pub struct Listen {
    /// 3000 if unset, and any if 0. If it is taken, a free one is used.
    pub port: Option<u16>,
    /// Accept other machines too, over HTTPS, instead of only this one over HTTP.
    pub lan: bool,
    /// Offer MCP clients, and the model, only these groups of tools.
    pub groups: Option<Vec<Group>>,
}

/// A running server. Dropping it begins a shutdown; [`close`](Self::close) waits for one.
pub struct Server {
    instance: Instance,
    instance_file: PathBuf,
    reception: Reception,
    shutdown: CancellationToken,
    tasks: TaskTracker,
    /// Last, so that the folder is owned until `instance_file` is gone.
    spatial: Spatial,
}

impl Spatial {
    /// Serves these tools until the [`Server`] is dropped. Call it inside a Tokio runtime.
    ///
    /// Every route needs the token, which is kept in the data folder from one run to the next.
    pub fn serve(&self, listen: &Listen) -> Result<Server, Error> {
        let folder = self.data_dir();
        let (port, access) = (listen.port.unwrap_or(USUAL_PORT), instance::access(folder)?);
        let port = if listen.lan {
            ngram_gateway::Server::lan(port, access.clone(), &folder.join("tls"))?
        } else {
            ngram_gateway::Server::loopback(port, access.clone())?
        };

        let (shutdown, tasks) = (CancellationToken::new(), TaskTracker::new());
        let groups = listen.groups.clone().unwrap_or(Group::ALL.into());
        let entity = self.served_entity(&groups)?;
        let mcp = McpServer::new(Arc::new(Selection::new(Arc::new(self.clone()), groups)));
        let routes = axum::Router::new().route("/mcp", mcp.unguarded_route(shutdown.clone()));
        #[cfg(feature = "viewer")]
        let routes = routes.merge(self.viewer_routes(&entity, &shutdown, &tasks));
        // With no page to talk from, the stage is still the surface of a far Entity.
        #[cfg(all(feature = "stage", not(feature = "viewer")))]
        if let Some(stage) = self.stage().filter(|_| self.persona().remote.is_some()) {
            let peer = entity.peer(crate::STAGE.into());
            let seat = ngram_session::Seat::take(entity.switchboard(), peer, stage.clone());
            let ended = shutdown.clone().cancelled_owned();
            tasks.spawn(async move { (ended.await, seat) });
        }
        let gateway = self.gateway(entity.clone())?.merge(routes);
        let guests = ngram_gateway::Server::loopback(0, access)?;

        let server = Server {
            instance: Instance::new(self, &port, &guests),
            instance_file: folder.join(INSTANCE_FILE),
            reception: Reception::new(self.clone(), entity, shutdown.clone()),
            shutdown,
            tasks,
            spatial: self.clone(),
        };
        server.spawn(gateway.serve(port, server.shutdown.clone().cancelled_owned()));
        let ended = server.shutdown.clone().cancelled_owned();
        server.spawn(guests.serve(server.reception.routes(), ended));
        server.instance.write(&server.instance_file)?;
        Ok(server)
    }
}

impl Server {
    /// Where it listens, and its token.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Closes every socket, cancels the calls that came through them, and waits for the end.
    pub async fn close(self) {
        self.shutdown.cancel();
        self.tasks.close();
        tokio::join!(self.tasks.wait(), self.reception.clone().close());
    }

    fn spawn(
        &self,
        serving: impl Future<Output = Result<(), ngram_gateway::Error>> + Send + 'static,
    ) {
        self.tasks.spawn(async {
            if let Err(error) = serving.await {
                tracing::error!(%error, "the server has stopped");
            }
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shutdown.cancel();
        // If it stays, the folder's next owner removes it.
        let _ = std::fs::remove_file(&self.instance_file);
    }
}
