use ngram_model::{
    Part,
    glam::{Mat4, Vec3},
};
use serde_json::json;

use crate::support::{Project, add, assert_mentions};

/// Gives the active object the material "Rust", with `tree` and `shader` as globals.
const PAINT: &str = "
rust = bpy.data.materials.new('Rust'); rust.use_nodes = True
bpy.context.object.data.materials.append(rust)
tree = rust.node_tree; shader = tree.nodes['Principled BSDF']
";

async fn warnings(project: &Project, source: &str) -> String {
    project.execute(source).await.snapshot.unwrap().warnings.join("\n")
}

#[tokio::test]
async fn a_preview_is_y_up_at_true_size_with_names_modifiers_and_materials() {
    let project = Project::new().await;
    let edit = "leg = bpy.context.object; leg.location = (1, 2, 3)
leg.modifiers.new('Twice', 'ARRAY').relative_offset_displace = (0, 0, 1)
shader.inputs['Base Color'].default_value = (0.5, 0.25, 0, 1)";
    let snapshot = project.execute(&(add("Leg 2.001") + PAINT + edit)).await.snapshot.unwrap();
    assert_eq!((snapshot.object_count, snapshot.empty, snapshot.warnings), (1, false, vec![]));
    assert_eq!(snapshot.objects[0].location, [1.0, 2.0, 3.0]);
    assert_eq!(snapshot.objects[0].dimensions, [2.0, 2.0, 4.0]);

    let model = project.preview(1).await;
    let bounds = model.bounds().unwrap();
    assert_eq!((bounds.min, bounds.max), (Vec3::new(0.0, 2.0, -3.0), Vec3::new(2.0, 6.0, -1.0)));
    let leg = &model.parts_of("Leg 2.001").unwrap()[0];
    assert_eq!(leg.material.base_color, Vec3::new(0.5, 0.25, 0.0));
}

#[tokio::test]
async fn objects_that_are_subdivided_together_keep_their_modifiers_as_they_were() {
    let source = "for _ in range(2):
    bpy.ops.mesh.primitive_monkey_add(); stack = bpy.context.object.modifiers
    stack.new('Smooth', 'SUBSURF'); spare = stack.new('Spare', 'BEVEL')
    spare.show_viewport = spare.show_render = False; stack.active = stack[0]
publish()
result = [stack.keys(), stack.active.name, stack[0].levels]";
    let status = Project::new().await.execute(source).await;
    assert_eq!(status.result, json!([["Smooth", "Spare"], "Smooth", 1]));
    assert_eq!(status.snapshot.unwrap().triangles, 2 * 15_744);
}

#[tokio::test]
async fn a_sheared_child_and_custom_properties_arrive_as_they_are() {
    let project = Project::new().await;
    let source = "parent = bpy.context.object; parent.scale.x = 3
bpy.ops.mesh.primitive_cube_add(rotation=(0, 0, 0.785398)); child = bpy.context.object
child.parent = parent; child.matrix_parent_inverse = parent.matrix_world.inverted()
child['intended'] = True; child['odd'] = {'nan': float('nan'), 'of': parent}";
    assert_eq!(warnings(&project, &(add("Parent") + source)).await, "");
    let model = project.preview(1).await;
    let size = Part::bounds_of(model.parts_of("Cube").unwrap(), Mat4::IDENTITY).unwrap().size();
    assert!(size.abs_diff_eq(Vec3::new(8_f32.sqrt(), 2.0, 8_f32.sqrt()), 1e-4), "{size}");
    assert!(model.node("Cube").unwrap().intended && !model.node("Parent").unwrap().intended);
}

#[tokio::test]
async fn a_painted_image_is_exported_without_warning_and_survives_a_restart() {
    let project = Project::new().await;
    let paint = "node = tree.nodes.new('ShaderNodeTexImage')
node.image = bpy.data.images.new('Label', 2, 2); node.image.pixels = [0, 1, 0, 1] * 4
tree.links.new(node.outputs['Color'], shader.inputs['Base Color'])";
    assert_eq!(warnings(&project, &(add("Can") + PAINT + paint)).await, "");
    assert!(project.preview(1).await.parts()[0].material.base_color_texture.is_some());

    let pixel = project.reopened().evaluate("bpy.data.images['Label'].pixels[:4]").await;
    assert_eq!(pixel, json!([0.0, 1.0, 0.0, 1.0]));
}

#[tokio::test]
async fn whatever_the_preview_lacks_is_warned_of() {
    let project = Project::new().await;
    assert_mentions(&warnings(&project, "pass").await, &["the preview is empty"]);

    let missing = "node = tree.nodes.new('ShaderNodeTexImage')
node.image = bpy.data.images.new('Label', 2, 2)
node.image.source, node.image.filepath = 'FILE', '/nowhere/label.png'
shader.inputs['Coat Weight'].default_value = 1
bpy.ops.object.volume_add(); bpy.ops.object.light_add()
bpy.ops.mesh.primitive_cone_add(); bpy.context.object.data.vertices[0].co.x = float('nan')";
    let warnings = warnings(&project, &(add("Can") + PAINT + missing)).await;
    assert_mentions(
        &warnings,
        &[
            "/nowhere/label.png",
            "\"Volume\" has",
            "Coat",
            "\"Point\" will not shine",
            "range: \"Cone\"",
        ],
    );
    assert_eq!(project.preview(2).await.parts().len(), 1);
}

#[tokio::test]
async fn a_preview_has_what_a_render_would_show_and_what_is_hidden_stays_so() {
    let project = Project::new().await;
    let source = [
        add("Shown"),
        add("Cutter") + "bpy.context.object.hide_render = True\n",
        add("Guide") + "bpy.context.object.hide_set(True)\n",
    ];
    assert_eq!(warnings(&project, &source.concat()).await, "");
    assert_eq!(project.preview(1).await.names().collect::<Vec<_>>(), ["Shown", "Guide"]);
    project.execute("bpy.data.objects['Guide'].location.x = 5").await;
    assert_eq!(project.preview(2).await.bounds().unwrap().max.x, 6.0);

    let flags = "[[o.hide_get(), o.hide_render] for o in bpy.data.objects]";
    assert_eq!(
        project.evaluate(flags).await,
        json!([[false, true], [true, false], [false, false]])
    );
}

#[tokio::test]
async fn text_metaballs_and_instances_reach_the_preview() {
    let project = Project::new().await;
    let source = "bpy.ops.object.text_add(); bpy.ops.object.metaball_add()
bpy.context.object.name = 'Blob'
kit = bpy.data.collections.new('Kit'); bpy.context.scene.collection.children.link(kit)
bpy.ops.mesh.primitive_cone_add(); cone = bpy.context.object
cone.users_collection[0].objects.unlink(cone); kit.objects.link(cone)
bpy.context.view_layer.layer_collection.children['Kit'].exclude = True
bpy.ops.object.collection_instance_add(collection='Kit')";
    assert_eq!(warnings(&project, source).await, "");
    let model = project.preview(1).await;
    for name in ["Text", "Blob", "Kit"] {
        assert_eq!(model.parts_of(name).unwrap().len(), 1, "{name}");
    }
    assert_eq!(model.parts().len(), 3);
    assert_eq!(project.objects().await, json!(["Blob", "Cone", "Kit", "Text"]));
}
