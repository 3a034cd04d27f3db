//! `inspect` and `api`.

use ngram_blender::Task;
use serde_json::{Value, json};

use crate::support::{Project, add, assert_mentions, revision};

fn inspect(object: Option<&str>, offset: u32) -> Task {
    Task::Inspect { object: object.map(Into::into), offset }
}

fn api(name: &str) -> Task {
    Task::Api { name: name.into(), offset: 0 }
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("{name} is not in {list}"))
}

#[tokio::test]
async fn a_scene_is_read_a_page_at_a_time_or_one_object_in_depth() {
    let project = Project::new().await;
    let source = "leg = bpy.context.object; leg['load'] = 2.5; leg.location.z = 1
leg.modifiers.new('Twice', 'ARRAY')
leg.active_material = bpy.data.materials.new('Oak'); leg.active_material.use_nodes = True
bpy.ops.object.light_add(); bpy.ops.object.text_add(); bpy.ops.object.armature_add()
for n in range(46): bpy.context.scene.collection.objects.link(bpy.data.objects.new(f'Peg {n}', None))";
    project.execute(&(add("Leg") + source)).await;
    let ask = async |task| project.perform(task).await.result;

    let first = ask(inspect(None, 0)).await;
    assert_eq!((&first["total"], &first["next_offset"]), (&json!(50), &json!(40)));
    assert_eq!(
        named(&first["objects"], "Leg")["world_bounds"],
        json!([[-1.0, -1.0, 0.0], [3.0, 1.0, 2.0]])
    );
    let rest = ask(inspect(None, 40)).await;
    assert_eq!((rest["objects"].as_array().unwrap().len(), rest.get("next_offset")), (10, None));

    let leg = ask(inspect(Some("Leg"), 0)).await;
    assert_eq!((&leg["triangles"], &leg["properties"]), (&json!(24), &json!({"load": 2.5})));
    assert_eq!(named(&leg["modifiers"], "Twice")["count"], 2);
    assert_eq!(named(&leg["materials"][0]["nodes"], "Principled BSDF")["inputs"]["Roughness"], 0.5);
    assert_eq!(ask(inspect(Some("Text"), 0)).await["data"]["body"], "Text");
    assert_eq!(ask(inspect(Some("Point"), 0)).await["data"]["energy"], 10.0);
    assert_eq!(ask(inspect(Some("Armature"), 0)).await["data"]["bones"], json!(["Bone"]));

    let missed = project.run(project.job(inspect(Some("Lag"), 0))).await.unwrap();
    assert_mentions(missed.error.as_ref().unwrap(), &["Did you mean \"Leg\"", "unchanged"]);
    assert_eq!((revision(&missed), project.evaluate("leg.name").await), (1, json!("Leg")));
}

#[tokio::test]
async fn types_operators_and_nodes_are_looked_up_in_the_running_blender() {
    let project = Project::new().await;
    let ask = async |name| project.perform(api(name)).await.result;

    assert_eq!(
        named(&ask("bpy.ops.mesh.primitive_cube_add").await["entries"], "size")["default"],
        2.0
    );
    assert_eq!(named(&ask("ShaderNodeTexNoise").await["inputs"], "Scale")["default"], 5.0);
    assert_eq!(
        named(&ask("GeometryNodeSetPosition").await["outputs"], "Geometry")["type"],
        "GEOMETRY"
    );
    let bevel = ask("bpy.types.BevelModifier").await;
    assert_eq!(named(&bevel["entries"], "affect")["choices"], json!(["VERTICES", "EDGES"]));
    assert_eq!(ask("Object").await["next_offset"], 40);
    assert_mentions(&ask("Object.parent_type").await["entries"].to_string(), &["BONE"]);
    assert_eq!(named(&ask("Object.ray_cast").await["entries"], "origin")["type"], "FLOAT");
    assert_mentions(&ask("bmesh.ops.bevel").await.to_string(), &["segments"]);
    assert_mentions(&ask("torus add").await.to_string(), &["mesh.primitive_torus_add"]);

    let missed = project.run(project.job(api("ShaderNodeTexNoize"))).await.unwrap();
    assert_mentions(&missed.error.unwrap(), &["Did you mean \"ShaderNodeTexNoise\""]);
    assert_eq!(project.evaluate("len(bpy.data.node_groups)").await, 0);
}
