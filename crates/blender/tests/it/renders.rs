use image::RgbImage;
use ngram_blender::{Artifact, ExecutionHost, Task};
use ngram_protocol::blender::{RenderRecord, State};
use ngram_protocol::wire::Failure;
use serde_json::{Value, json};

use crate::support::{Project, assert_mentions, revision};

/// Glowing balls: red at −X, and green at +X and twice as far behind the origin.
const BALLS: &str = "
for name, color, place in [('Red', (1, 0, 0, 1), (-2, 0, 0)), ('Green', (0, 1, 0, 1), (2, 4, 0))]:
    bpy.ops.mesh.primitive_ico_sphere_add(location=place)
    bpy.context.object.name = name
    paint = bpy.data.materials.new(name); paint.use_nodes = True
    inputs = paint.node_tree.nodes['Principled BSDF'].inputs
    inputs['Base Color'].default_value = inputs['Emission Color'].default_value = color
    inputs['Emission Strength'].default_value = 1
    inputs['Specular IOR Level'].default_value = 0
    bpy.context.object.data.materials.append(paint)
bpy.context.scene.view_settings.view_transform = 'Standard'
";
const RED: usize = 0;
const GREEN: usize = 1;

async fn balls() -> Project {
    let project = Project::new().await;
    project.execute(BALLS).await;
    project
}

fn task(mut options: Value) -> Task {
    let fields = options.as_object_mut().unwrap();
    fields.entry("size").or_insert(256.into());
    fields.insert("samples".into(), 1.into());
    Task::Render(serde_json::from_value(options).unwrap())
}

async fn fetch(project: &Project, record: &RenderRecord) -> RgbImage {
    let artifact = Artifact::Render(record.render_id.clone());
    let jpeg = project.host.fetch(&project.id, artifact).await.unwrap();
    let picture = image::load_from_memory(&jpeg).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (record.width, record.height));
    picture
}

async fn render(project: &Project, options: Value) -> RgbImage {
    fetch(project, &project.perform(task(options)).await.renders[0]).await
}

/// Where one colour is in a picture.
#[derive(Debug)]
struct Patch {
    pixels: f64,
    /// From 0 to 1, rightwards and downwards.
    x: f64,
    y: f64,
}

fn patch(picture: &RgbImage, channel: usize) -> Patch {
    let mut sum = [0.0; 3];
    for (x, y, pixel) in picture.enumerate_pixels() {
        if pixel[channel] > pixel[1 - channel].saturating_add(100) {
            sum = [sum[0] + 1.0, sum[1] + f64::from(x), sum[2] + f64::from(y)];
        }
    }
    let ([pixels, x, y], (width, height)) = (sum, picture.dimensions());
    Patch { pixels, x: x / pixels / f64::from(width), y: y / pixels / f64::from(height) }
}

#[track_caller]
fn assert_at(patch: &Patch, x: f64, y: f64) {
    assert!((patch.x - x).abs() < 0.02 && (patch.y - y).abs() < 0.02, "{patch:?}");
}

#[tokio::test]
async fn orbit_projection_and_distance_place_the_camera() {
    let project = balls().await;
    let front = render(&project, json!({"orbit": [0, 0]})).await;
    let (red, green) = (patch(&front, RED), patch(&front, GREEN));
    assert!(red.x < 0.5 && green.x > 0.5 && red.pixels > 1.5 * green.pixels);

    let far = render(&project, json!({"orbit": [0, 0], "distance": 40})).await;
    assert!((1.0..red.pixels / 4.0).contains(&patch(&far, RED).pixels));

    let top = render(&project, json!({"orbit": [0, 90], "projection": "orthographic"})).await;
    let (red, green) = (patch(&top, RED), patch(&top, GREEN));
    assert_at(&red, 0.3, 0.7);
    assert_at(&green, 0.7, 0.3);
}

#[tokio::test]
async fn objects_position_and_an_authored_camera_choose_what_is_seen() {
    let project = balls().await;
    let alone = render(&project, json!({"objects": ["Green"], "orbit": [-45, 0]})).await;
    assert_at(&patch(&alone, GREEN), 0.5, 0.5);
    assert_eq!(patch(&alone, RED).pixels, 0.0);

    let aimed = render(&project, json!({"position": [5, -9, 3], "look_at": [-2, 0, 0]})).await;
    assert_at(&patch(&aimed, RED), 0.5, 0.5);

    project.execute("bpy.ops.object.camera_add(location=(2, 4, 9), rotation=(0, 0, 0))").await;
    let status = project.perform(task(json!({"camera": "Camera"}))).await;
    assert_eq!(status.renders[0].camera_position, [2.0, 4.0, 9.0]);
    assert_at(&patch(&fetch(&project, &status.renders[0]).await, GREEN), 0.5, 0.5);
}

#[tokio::test]
async fn scene_shows_the_authored_world_studio_replaces_it_and_clay_hides_materials() {
    let project = balls().await;
    let sky = "nodes = bpy.context.scene.world.node_tree.nodes
nodes['Background'].inputs['Color'].default_value = (0, 0, 1, 1)";
    project.execute(sky).await;

    assert!(render(&project, json!({"style": "scene"})).await[(30, 30)][2] > 240);
    let studio = render(&project, json!({})).await;
    assert!(studio[(30, 30)][2] < 128 && patch(&studio, RED).pixels > 500.0);
    let clay = render(&project, json!({"style": "clay"})).await;
    assert_eq!(patch(&clay, RED).pixels + patch(&clay, GREEN).pixels, 0.0);
    let brighter_than = |level| clay.pixels().filter(|pixel| pixel[0] > level).count();
    assert!(brighter_than(120) > 500.max(10 * brighter_than(245)), "clay is lit, not burnt out");
}

#[tokio::test]
async fn a_draft_shows_an_edit_that_blender_was_not_told_of_whole_on_an_even_backdrop() {
    let project = balls().await;
    let source = "red = bpy.data.objects['Red'].data; bpy.context.view_layer.update()
red.vertices.foreach_set('co', [n + 2 * (i == 2) for v in red.vertices for i, n in enumerate(v.co)])
render_view(size=256, quality='draft', projection='orthographic', orbit=[0, 0])";
    let picture = fetch(&project, &project.execute(source).await.renders[0]).await;
    let (red, green) = (patch(&picture, RED), patch(&picture, GREEN));
    assert!(red.y < green.y - 0.1 && (red.pixels / green.pixels - 1.0).abs() < 0.1, "{red:?}");
    let outside = picture[(2, 2)][2];
    assert!((0..256).all(|y| picture[(128, y)][2].abs_diff(outside) < 4));
}

#[tokio::test]
async fn a_panorama_needs_only_a_world_and_has_plus_y_at_its_centre() {
    let project = Project::new().await;
    let sky = render(&project, json!({"projection": "equirectangular"})).await;
    assert_eq!(sky.dimensions(), (256, 128));

    project.execute(BALLS).await;
    let around = render(&project, json!({"projection": "equirectangular", "position": [2, 0, 0]}));
    let around = around.await;
    assert_at(&patch(&around, GREEN), 0.5, 0.5);
    assert_at(&patch(&around, RED), 0.25, 0.5);
}

#[tokio::test]
async fn an_eevee_project_is_rendered_with_cycles_and_nothing_in_it_changes() {
    let project = balls().await;
    project.execute("bpy.ops.object.light_add(type='SUN')").await;
    let state = "[
        (s := bpy.context.scene).render.engine, s.render.resolution_x, s.cycles.samples,
        s.world.name, str(s.camera), str(bpy.context.view_layer.material_override),
        [o.hide_render for o in s.objects], sorted(block.name for block in bpy.data.user_map()),
    ]";
    let before = project.evaluate(state).await;
    assert_mentions(before[0].as_str().unwrap(), &["EEVEE"]);

    let status = project.perform(task(json!({"style": "clay", "objects": ["Red"]}))).await;
    let record = &status.renders[0];
    assert_eq!((&*record.engine, record.source_revision), ("Cycles on the CPU", 2));
    assert_eq!((revision(&status), &status.result), (2, &json!(record)));
    assert_eq!(project.evaluate(state).await, before);
}

#[tokio::test]
async fn a_script_sees_its_unpublished_edits_and_its_last_four_pictures_are_kept() {
    let project = balls().await;
    let source = "red = bpy.data.objects['Red']; red.location.z = 50
for size in range(256, 261):
    result = render_view(size=size, samples=1, look_at=red.location, distance=6)";
    let status = project.execute(source).await;
    assert_eq!(status.renders.iter().map(|it| it.size).collect::<Vec<_>>(), [257, 258, 259, 260]);
    assert_eq!(status.result, json!(status.renders[3]));
    assert_at(&patch(&fetch(&project, &status.renders[3]).await, RED), 0.5, 0.5);
}

#[tokio::test]
async fn bad_options_are_named_and_a_failed_render_costs_no_variables() {
    let project = Project::new().await;
    let refusal = project.run(project.job(task(json!({"size": 2048})))).await.unwrap_err();
    assert_eq!(Failure::from(refusal.clone()).path.unwrap(), "payload.options.size");

    let failure = async |options| {
        let status = project.run(project.job(task(options))).await.unwrap();
        assert_eq!(status.state, State::Failed);
        status.error.unwrap()
    };
    assert_mentions(&failure(json!({})).await, &["nothing to render"]);
    project.execute(BALLS).await;
    assert_mentions(&failure(json!({"objects": ["Gren"]})).await, &["Did you mean \"Green\""]);
    assert_mentions(&failure(json!({"camera": "Red"})).await, &["camera", "unchanged"]);
    assert_eq!(project.evaluate("name").await, "Green");

    assert_mentions(&project.fail("render_view(sise=512)").await, &["sise", "`size`", "line 1"]);
    assert_mentions(&project.fail("render_view(samples=True)").await, &["samples"]);
}
