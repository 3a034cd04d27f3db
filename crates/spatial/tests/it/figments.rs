use ngram_spatial::{Spatial, Toolbox};
use serde_json::json;

use crate::support::*;

/// Blender renames the second leg. A bone may share an object's name.
const LEGS: &str = "
for name, x in ('Leg 2', -1), ('Leg 2', 1), ('Foot', 0):
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=(x, 0, 0.5))
    bpy.context.object.name = name
bpy.ops.object.armature_add()
bpy.context.object.data.bones[0].name = 'Foot'
";

#[tokio::test]
async fn anchors_find_the_objects_of_a_preview_by_name_and_so_do_those_of_a_copy() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let call = async |tool, command, payload| {
        done(spatial.call(tool, json!({"command": command, "payload": payload})).await)
    };
    done(blender(&*spatial, "execute", json!({"source": LEGS, "position": [0, 0, 0]})).await);
    let anchors = json!({"leg": {"node": "Leg 2.001"}, "twins": {"node": "Foot"}});
    let attach = json!({"id": "blender.stage.p", "definition": {"anchors": anchors}});
    call("ar_figment", "attach", attach).await;
    let edition = call("ar_figment_library", "publish", json!({"id": "blender.stage.p"})).await;
    let place = json!({"packageId": edition["id"], "position": [0, 0, 0]});
    let copy = call("ar_figment_library", "place", place).await;

    for id in [&json!("blender.stage.p"), &copy["id"]] {
        let anchors = loop {
            let mut view = call("ar_figment", "inspect", json!({"id": id})).await;
            if view[0]["status"] != "loading" {
                break view[0]["anchors"].take();
            }
        };
        assert_eq!(anchors["leg"]["position"], json!([1.0, 0.5, 0.0]));
        assert!(
            anchors["twins"]["error"].as_str().unwrap().contains("Armature > Foot"),
            "{anchors}"
        );
    }
}
