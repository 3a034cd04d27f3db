use std::{ops::Deref, sync::Arc};

use ngram_spatial::{
    Builder, Spatial, ToolResult, Toolbox,
    session::{Connection, Description, FarEnd, Link},
    tools::FailureCode,
};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A [`Spatial`] on a folder of its own.
pub(crate) struct Fixture {
    pub(crate) spatial: Spatial,
    pub(crate) folder: TempDir,
}

impl Fixture {
    pub(crate) fn new(builder: Builder) -> Self {
        let folder = tempfile::Builder::new().prefix("données 1 ").tempdir().unwrap();
        Self { spatial: builder.data_dir(&folder).build().unwrap(), folder }
    }

    /// With the Blender project `p`.
    pub(crate) async fn with_project(builder: Builder) -> Self {
        let fixture = Self::new(builder);
        done(blender(&*fixture, "create", json!({})).await);
        fixture
    }

    pub(crate) fn connect(&self, id: &str) -> (Connection, FarEnd) {
        let (link, far_end) = Link::new(Description::new("demo"));
        (self.router().connect(id.into(), Arc::new(link)), far_end)
    }
}

impl Deref for Fixture {
    type Target = Spatial;

    fn deref(&self) -> &Spatial {
        &self.spatial
    }
}

pub(crate) const CUBE: &str = "bpy.ops.mesh.primitive_cube_add(size=1)\n";

pub(crate) fn on_project(command: &str, mut payload: Value) -> Value {
    payload["project_id"] = "p".into();
    json!({"command": command, "payload": payload})
}

pub(crate) async fn blender(tools: &dyn Toolbox, command: &str, payload: Value) -> ToolResult {
    tools.call("ar_blender", on_project(command, payload)).await
}

pub(crate) async fn execute(tools: &dyn Toolbox, source: &str) -> ToolResult {
    blender(tools, "execute", json!({"source": source})).await
}

pub(crate) async fn world(tools: &dyn Toolbox, command: &str, payload: Value) -> ToolResult {
    tools.call("ar_world", json!({"command": command, "payload": payload})).await
}

pub(crate) async fn create(tools: &dyn Toolbox, entity: Value) -> ToolResult {
    let operations = json!([{"op": "entity.create", "entity": entity}]);
    world(tools, "apply", json!({"requestId": entity["id"], "operations": operations})).await
}

pub(crate) async fn entities(tools: &dyn Toolbox) -> Vec<Value> {
    done(world(tools, "observe", json!({})).await)["entities"].as_array().unwrap().clone()
}

#[track_caller]
pub(crate) fn done(outcome: ToolResult) -> Value {
    assert_eq!(json!(outcome.status), "completed", "{outcome}");
    outcome.result
}

/// The failure, as `path: message`.
#[track_caller]
pub(crate) fn refused(outcome: ToolResult, code: FailureCode) -> String {
    assert_eq!(json!(outcome.status), "failed", "{outcome}");
    let failure = outcome.error.unwrap();
    assert_eq!(failure.code, code, "{failure}");
    failure.to_string()
}
