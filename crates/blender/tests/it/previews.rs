use ngram_model::glam::Vec3;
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
async fn noise_inside_a_node_group_is_named_in_a_warning() {
    let group = "group = bpy.data.node_groups.new('Speckle', 'ShaderNodeTree')
group.interface.new_socket('Tint', in_out='OUTPUT', socket_type='NodeSocketColor')
noise, out = group.nodes.new('ShaderNodeTexNoise'), group.nodes.new('NodeGroupOutput')
group.links.new(noise.outputs['Color'], out.inputs[0])
node = tree.nodes.new('ShaderNodeGroup'); node.node_tree = group
tree.links.new(node.outputs[0], shader.inputs['Base Color'])";
    let warnings = warnings(&Project::new().await, &(add("Can") + PAINT + group)).await;
    assert_mentions(&warnings, &["\"Rust\"", "\"Base Color\"", "Noise Texture"]);
}

#[tokio::test]
async fn arithmetic_projected_images_and_mixed_shaders_are_warned_of() {
    let project = Project::new().await;
    let fresh = "bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials])\n".to_owned()
        + &add("Can")
        + PAINT
        + "def feed(socket, kind, output=0):
    node = tree.nodes.new('ShaderNode' + kind)
    tree.links.new(node.outputs[output], socket)
    return node.inputs
color, surface = shader.inputs['Base Color'], tree.nodes['Material Output'].inputs[0]
";
    for (wiring, lost) in [
        ("feed(shader.inputs['Roughness'], 'Math')", "\"Roughness\" comes from a Math"),
        ("feed(feed(color, 'TexImage')[0], 'TexCoord', 'Object')", "Texture Coordinate"),
        ("for part in feed(surface, 'MixShader')[1:]: feed(part, 'BsdfPrincipled')", "Mix Shader"),
        ("feed(surface, 'BsdfGlass')", "Glass"),
    ] {
        assert_mentions(&warnings(&project, &format!("{fresh}{wiring}")).await, &[lost]);
    }
    let kept = "feed(feed(feed(color, 'TexImage')[0], 'Mapping')[0], 'TexCoord', 'UV')
feed(shader.inputs['Roughness'], 'Value')";
    assert_eq!(warnings(&project, &format!("{fresh}{kept}")).await, "");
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
async fn an_empty_scene_a_missing_image_and_a_volume_are_warned_of() {
    let project = Project::new().await;
    assert_mentions(&warnings(&project, "pass").await, &["the preview is empty"]);

    let missing = "node = tree.nodes.new('ShaderNodeTexImage')
node.image = bpy.data.images.new('Label', 2, 2)
node.image.source, node.image.filepath = 'FILE', '/nowhere/label.png'
bpy.ops.object.volume_add()";
    let warnings = warnings(&project, &(add("Can") + PAINT + missing)).await;
    assert_mentions(&warnings, &["/nowhere/label.png", "\"Volume\" has"]);
}

#[tokio::test]
async fn hidden_objects_are_left_out_and_stay_as_they_were() {
    let project = Project::new().await;
    let source = [
        add("Shown"),
        add("Cutter") + "bpy.context.object.hide_render = True\n",
        add("Guide") + "bpy.context.object.hide_set(True)\n",
    ];
    let warnings = warnings(&project, &source.concat()).await;
    assert!(warnings.starts_with("\"Guide\" is hidden in the preview") && !warnings.contains('\n'));
    assert_eq!(project.preview(1).await.names().collect::<Vec<_>>(), ["Shown"]);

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
