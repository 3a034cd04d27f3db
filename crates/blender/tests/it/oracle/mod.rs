//! Blender's own exporter, on a fresh load of each revision, says what its preview must hold.

use ngram_model::{
    Material, Model, Part,
    glam::{Mat3, Vec2, Vec3, Vec4},
};
use serde_json::json;

use crate::support::{Project, revision, unpublished};

/// In metres, and for normals, colours and texture coordinates.
const TOLERANCE: f32 = 2e-3;
/// Within the rig's animation.
const SECONDS: f64 = 4.0 / 24.0;

/// What a corner of a triangle looks like in the model.
fn corners(part: &Part) -> impl Iterator<Item = (Vec3, Vec3, Vec2, Vec4)> {
    let (vertices, turn) =
        (part.mesh.vertices(), Mat3::from_mat4(part.matrix).inverse().transpose());
    part.mesh.indices().iter().map(move |&index| {
        let index = index as usize;
        let texture = part.material.base_color_texture.as_ref();
        let uv = |it: &ngram_model::Texture| {
            it.transform.transform_point2(vertices.uvs[usize::from(it.second_uvs)][index])
        };
        (
            part.matrix.transform_point3(vertices.positions[index]),
            (turn * vertices.normals[index]).normalize(),
            texture.map_or(Vec2::ZERO, uv),
            vertices.colors.get(index).copied().unwrap_or(Vec4::ONE),
        )
    })
}

fn same_material(a: &Material, b: &Material) -> bool {
    let numbers = |it: &Material| {
        let finish = Vec4::new(it.opacity, it.metalness, it.roughness, it.transmission);
        [it.base_color.extend(0.0), it.emissive.extend(0.0), finish]
    };
    let rest = |it: &Material| {
        let images: Vec<_> = it.textures().map(|it| (it.image.digest(), it.wrap)).collect();
        (it.alpha_mode, it.double_sided, images)
    };
    rest(a) == rest(b)
        && numbers(a).iter().zip(numbers(b)).all(|(a, b)| a.abs_diff_eq(b, TOLERANCE))
}

fn same_part(a: &Part, b: &Part) -> bool {
    a.mesh.indices().len() == b.mesh.indices().len()
        && same_material(&a.material, &b.material)
        && corners(a).zip(corners(b)).all(|(a, b)| {
            a.0.abs_diff_eq(b.0, TOLERANCE)
                && a.1.abs_diff_eq(b.1, TOLERANCE)
                && a.2.abs_diff_eq(b.2, TOLERANCE)
                && a.3.abs_diff_eq(b.3, TOLERANCE)
        })
}

#[track_caller]
fn assert_same(ours: &Model, stock: &Model, after: &str) {
    let moving = (ours.parts_at(SECONDS), stock.parts_at(SECONDS));
    for (pose, mine, theirs) in
        [("rest", ours.parts(), stock.parts()), ("motion", &moving.0, &moving.1)]
    {
        let mut unmatched: Vec<_> = theirs.iter().collect();
        for (index, part) in mine.iter().enumerate() {
            let owner =
                ours.nodes().iter().rfind(|it| it.name.is_some() && it.parts.contains(&index));
            let found = unmatched.iter().position(|other| same_part(part, other));
            unmatched.swap_remove(
                found.unwrap_or_else(|| panic!("after {after}, in {pose}: {owner:?} differs")),
            );
        }
        assert_eq!(unmatched.len(), 0, "parts are missing after {after}");
    }
    for node in ours.nodes().iter().filter(|node| node.name.is_some()) {
        let is_twin = |it: &ngram_model::Node| it.name == node.name && it.intended == node.intended;
        assert!(stock.nodes().iter().any(is_twin), "after {after}: {node:?} has no twin");
    }
}

/// Makes every edit once, in an order that the seed picks, `together` at a time.
async fn follow(seed: u32, prelude: &str, together: usize) {
    let project = Project::new().await;
    let witness = project.sibling(Default::default()).await;
    witness.perform(unpublished(include_str!("witness.py"))).await;
    let glb = project.root().join("stock.glb");

    let start = format!("{}\nresult = start({seed})\n{prelude}", include_str!("edits.py"));
    let order: Vec<String> = serde_json::from_value(project.execute(&start).await.result).unwrap();
    for edits in order.chunks(together) {
        let source = format!("for name in {}: EDITS[name]()", json!(edits));
        let status = project.execute(&source).await;
        let export = format!("export(*{})", json!([status.project_file, glb]));
        witness.perform(unpublished(&export)).await;

        let stock = Model::from_glb(&std::fs::read(&glb).unwrap()).unwrap();
        assert_same(&project.preview(revision(&status)).await, &stock, &format!("{edits:?}"));
    }
}

#[tokio::test]
async fn after_each_edit_the_preview_is_what_the_stock_exporter_makes() {
    follow(1, "soften()", 1).await;
}

#[tokio::test]
async fn that_holds_among_booleans_nodes_and_instances_too() {
    follow(2, "entangle()", 2).await;
}
