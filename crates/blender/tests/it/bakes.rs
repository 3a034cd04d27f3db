//! Procedural materials, as the world gets them.

use ngram_model::{AlphaMode, Encoding, Footprint, Part, Texture, glam::Vec3};

use crate::support::{Project, assert_mentions, revision};

/// A square from −1 to 1 without a UV map, in the material "Rust", and a way to wire that.
const TILE: &str = "
def tile():
    global tree, shader, surface
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials])
    bpy.ops.mesh.primitive_plane_add(calc_uvs=False)
    rust = bpy.context.object.active_material = bpy.data.materials.new('Rust')
    rust.use_nodes = True
    tree = rust.node_tree
    shader, surface = tree.nodes['Principled BSDF'].inputs, tree.nodes['Material Output'].inputs[0]
def feed(socket, kind, output=0):
    node = socket.id_data.nodes.new('ShaderNode' + kind)
    socket.id_data.links.new(node.outputs[output], socket)
    return node.inputs
tile()
";

/// A texture's colour at the point of the square that is `x` metres along, at Blender's y = 0.1.
fn at(part: &Part, texture: &Option<Texture>, x: f32) -> Vec3 {
    let vertices = part.mesh.vertices();
    let corner = |x, z| {
        let index = vertices.positions.iter().position(|it| *it == Vec3::new(x, 0.0, z));
        vertices.uvs[0][index.unwrap()]
    };
    let (across, along) =
        (corner(1.0, 1.0) - corner(-1.0, 1.0), corner(-1.0, -1.0) - corner(-1.0, 1.0));
    let uv = corner(-1.0, 1.0) + across * (x + 1.0) / 2.0 + along * 0.55;
    let is_finish = std::ptr::eq(texture, &part.material.metal_rough_texture);
    let encoding = if is_finish { Encoding::Linear } else { Encoding::Srgb };
    texture
        .as_ref()
        .unwrap()
        .sample(Footprint { uv, steps: Default::default() }, encoding)
        .truncate()
}

async fn baked(project: &Project, source: &str) -> (Part, String) {
    let status = project.execute(source).await;
    let part = project.preview(revision(&status)).await.parts()[0].clone();
    (part, status.snapshot.unwrap().warnings.join("\n"))
}

#[tokio::test]
async fn noise_inside_a_node_group_is_baked_once_and_again_only_when_it_changes() {
    let project = Project::new().await;
    let group = "group = bpy.data.node_groups.new('Speckle', 'ShaderNodeTree')
group.interface.new_socket('Tint', in_out='OUTPUT', socket_type='NodeSocketColor')
feed(group.nodes.new('NodeGroupOutput').inputs[0], 'TexNoise', 'Color')
node = tree.nodes.new('ShaderNodeGroup'); node.node_tree = group
tree.links.new(node.outputs[0], shader['Base Color'])";
    let (part, warnings) = baked(&project, &format!("{TILE}{group}")).await;
    let color = |x| at(&part, &part.material.base_color_texture, x);
    assert!(color(-0.5).distance(color(0.5)) > 0.02 && color(0.0).max_element() < 0.9);
    assert_eq!(warnings, "");

    let bakes =
        || project.root().join(project.id.as_str()).join(".bakes").read_dir().unwrap().count();
    let image = |part: &Part| part.material.base_color_texture.as_ref().unwrap().image.digest();
    let restarted = project.reopened();
    let (moved, _) = baked(&restarted, "bpy.data.objects[0].location.x = 3").await;
    assert_eq!((bakes(), image(&moved)), (1, image(&part)));
    assert_eq!(moved.matrix.w_axis.x, 3.0);
    let (again, _) = baked(&restarted, "bpy.data.meshes[0].vertices[0].co.z = 1").await;
    assert_eq!(again.matrix.w_axis.x, 3.0);

    let finer = "bpy.data.node_groups[0].nodes['Noise Texture'].inputs['Scale'].default_value = 9";
    assert_ne!(image(&baked(&restarted, finer).await.0), image(&again));
    assert_eq!(
        restarted.evaluate("[len(bpy.data.scenes), len(bpy.data.meshes)]").await,
        serde_json::json!([1, 1])
    );
}

#[tokio::test]
async fn mixed_and_other_shaders_keep_their_colour_finish_glow_and_holes() {
    let project = Project::new().await;
    let halves = "
def halves(left, right):
    tile()
    share, a, b = feed(surface, 'MixShader')
    step = feed(share, 'Math'); step[0].node.operation = 'GREATER_THAN'; step[1].default_value = 0
    feed(feed(step[0], 'SeparateXYZ')[0], 'TexCoord', 'Object')
    return feed(a, left), feed(b, right)
paint, metal = halves('BsdfDiffuse', 'BsdfAnisotropic')
paint[0].default_value, metal[0].default_value = (0.5, 0, 0, 1), (0, 0, 0.25, 1)
metal['Roughness'].default_value = 0.2";
    let close = |a: Vec3, b: [f32; 3]| assert!(a.abs_diff_eq(b.into(), 0.01), "{a} is not {b:?}");
    let (part, _) = baked(&project, &format!("{TILE}{halves}")).await;
    close(at(&part, &part.material.base_color_texture, -0.5), [0.5, 0.0, 0.0]);
    close(at(&part, &part.material.base_color_texture, 0.5), [0.0, 0.0, 0.25]);
    close(at(&part, &part.material.metal_rough_texture, -0.5), [0.0, 1.0, 0.0]);
    close(at(&part, &part.material.metal_rough_texture, 0.5), [0.0, 0.2, 1.0]);

    let lamp = "_, lamp = halves('BsdfTransparent', 'Emission')
lamp[0].default_value, lamp[1].default_value = (0, 1, 0, 1), 4";
    let (part, _) = baked(&project, lamp).await;
    close(
        at(&part, &part.material.emissive_texture, 0.5) * part.material.emissive,
        [0.0, 4.0, 0.0],
    );
    assert_eq!(part.material.alpha_mode, AlphaMode::Blend);

    let sums = "tile(); sum = feed(shader['Roughness'], 'Math'); sum[0].default_value = 0.2
bump = feed(shader['Normal'], 'Bump'); bump['Distance'].default_value = 0.1
feed(bump['Height'], 'TexVoronoi')";
    let (part, _) = baked(&project, sums).await;
    assert!((part.material.roughness - 0.7).abs() < 0.01 && part.material.normal_texture.is_some());

    let (glass, warnings) = baked(&project, "tile(); feed(surface, 'BsdfGlass')").await;
    assert_eq!((glass.material.transmission, glass.material.textures().count()), (1.0, 0));
    assert_eq!(warnings, "");
    let (_, warnings) = baked(&project, "tile(); feed(shader['Base Color'], 'Fresnel')").await;
    assert_mentions(&warnings, &["\"Rust\"", "Fresnel", "depends on the viewer"]);
}

#[tokio::test]
async fn a_scene_that_needs_the_stock_exporter_keeps_its_bakes_and_clips_and_tells_what_it_lost() {
    let source = "feed(shader['Base Color'], 'TexChecker')
tiled = bpy.context.object
for frame in (1, 25):
    tiled.location.x = frame - 1; tiled.keyframe_insert('location', frame=frame)
tiled.animation_data.nla_tracks.new().strips.new('Slide', 1, tiled.animation_data.action)
bpy.ops.mesh.primitive_cube_add(); stretched = bpy.context.object; stretched.scale.x = 3
bpy.ops.mesh.primitive_cone_add(rotation=(0, 0.7, 0)); bpy.context.object.parent = stretched
bpy.context.object.matrix_parent_inverse = stretched.matrix_world.inverted()";
    let project = Project::new().await;
    let snapshot = project.execute(&format!("{TILE}{source}")).await.snapshot.unwrap();
    assert_eq!(snapshot.warnings.len(), 1, "{:?}", snapshot.warnings);
    assert_mentions(&snapshot.warnings[0], &["did not keep the transform of \"Cone\""]);

    let model = project.preview(1).await;
    assert!(model.parts_of("Plane").unwrap()[0].material.base_color_texture.is_some());
    assert_eq!(model.parts_of("Cone").unwrap()[0].material.metalness, 0.0);
    assert!(model.rig().is_some());
}
