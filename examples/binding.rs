//! Your own mind behind the gateway: it stacks a block for each message, and says how many stand.
//!
//! `cargo run --example binding`, then paste the command that it prints. A surface that connects to
//! `/ws` is answered in the same way, and gets the blocks itself.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_spatial::{
    Caller, Spatial, Toolbox,
    gateway::{Access, Gateway, Server},
    session::{Binding, Turn, TurnError},
};
use serde_json::json;

struct Mason(Spatial);

#[async_trait]
impl Binding for Mason {
    async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
        // Acts on the surface of whoever spoke, if they have one.
        let caller = Caller::default().in_session(turn.conversation.clone());
        let world = async |command, payload| {
            let arguments = json!({"command": command, "payload": payload});
            self.0.call_as(&caller, "ar_world", arguments).await.ok()
        };

        let tower = world("observe", json!({"tag": "tower"})).await?.result;
        let height = tower["total"].as_u64().unwrap_or(0);
        let block = json!({
            "id": format!("block-{height}"),
            "name": format!("{:.160}", turn.input),
            "tags": ["tower"],
            "kind": "shape",
            "geometry": {"shape": "box", "size": [0.2, 0.2, 0.2]},
            "transform": {"position": [0.0, 0.1 + 0.2 * height as f64, -1.5]},
        });
        let operations = json!([{"op": "entity.create", "entity": block}]);
        world("apply", json!({"requestId": block["id"], "operations": operations})).await?;
        Ok(format!("The tower is {} high.", height + 1))
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let spatial = Spatial::builder().data_dir(&folder).build()?;
    let mason = spatial.entity("mason", "Mason")?.binding(Arc::new(Mason(spatial.clone())));

    let server = Server::loopback(0, Access::random())?;
    let (url, token) = (server.url(), server.access().token());
    println!(
        "curl -H 'Authorization: Bearer {token}' --json '{{\"text\": \"One more\"}}' \
         {url}/api/shells/mason/message"
    );
    let interrupted = async { drop(tokio::signal::ctrl_c().await) };
    Ok(Gateway::new(mason).serve(server, interrupted).await?)
}
