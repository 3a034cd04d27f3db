use std::f64::consts::FRAC_PI_2;

use super::*;

pub(crate) fn bounds(world: &World, id: &str) -> [[f64; 3]; 2] {
    let mut bounds = seen(world, id)["bounds"].take();
    ["min", "max"].map(|corner| parse(bounds[corner].take()))
}

#[test]
fn a_child_stands_in_its_parents_space_and_counts_towards_its_bounds() {
    let pose = json!({"position": [10, 0, 0], "rotation": [0, FRAC_PI_2, 0], "scale": [2, 2, 2]});
    let world = world_of([
        json!({"id": "rig", "kind": "group", "transform": pose}),
        json!({"id": "bar", "parent": "rig", "transform": {"position": [1, 0, 0]}, "geometry": {"size": [1, 0.5, 0.1]}}),
        json!({"id": "lamp", "kind": "light"}),
    ]);
    assert_eq!(seen(&world, "bar")["worldPosition"], json!([10.0, 0.0, -2.0]));
    assert_eq!(bounds(&world, "rig"), [[9.9, -0.5, -3.0], [10.1, 0.5, -1.0]]);
    assert_eq!(seen(&world, "lamp")["bounds"], json!(null));
}

#[test]
fn euler_angles_turn_about_z_first_and_x_last() {
    let world = world_of([
        json!({"id": "rig", "kind": "group", "transform": {"rotation": [FRAC_PI_2, 0, FRAC_PI_2]}}),
        json!({"id": "tip", "parent": "rig", "transform": {"position": [1, 0, 0]}}),
    ]);
    assert_eq!(seen(&world, "tip")["worldPosition"], json!([0.0, 0.0, 1.0]));
}

#[test]
fn instances_are_scaled_by_the_entity_but_not_by_its_size() {
    let geometry = json!({"size": [0.5, 0.5, 0.5], "instances": [[-1, 0, 0], [2, 0, 0]]});
    let world =
        world_of([json!({"id": "row", "geometry": geometry, "transform": {"scale": [2, 1, 1]}})]);

    assert_eq!(bounds(&world, "row"), [[-2.5, -0.25, -0.25], [4.5, 0.25, 0.25]]);
    let figure = world.figures().next().unwrap();
    assert_eq!(ngram_model::Part::bounds_of(&figure.parts(), Default::default()), figure.bounds());
}

#[test]
fn new_vertices_replace_the_mesh_and_a_failed_edit_does_not() {
    let line = |length| json!({"geometry": {"shape": "line", "vertices": [0, 0, 0, length, 0, 0]}});
    let mut world = world_of([json!({"id": "a"})]);
    for length in [1.0, 2.0] {
        apply(&mut world, [patch("a", line(length))]).unwrap();
        assert_eq!(bounds(&world, "a")[1][0], length);
    }
    apply(&mut world, [patch("a", line(3.0)), delete("nothing")]).unwrap_err();
    assert_eq!(bounds(&world, "a")[1][0], 2.0);
}

#[test]
fn hiding_a_parent_hides_its_descendants() {
    let world = world_of([
        json!({"id": "rig", "kind": "group", "visible": false}),
        json!({"id": "part", "parent": "rig"}),
    ]);
    assert_eq!(world.figures().map(|figure| figure.visible).collect::<Vec<_>>(), [false, false]);
    assert!(!world.figures_under("part").next().unwrap().visible);
}
