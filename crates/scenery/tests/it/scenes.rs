use ngram_model::glam::Vec3;
use ngram_protocol::world::Kind;
use ngram_scenery::scenes::{garden, workshop};
use serde_json::json;

use crate::{bench::Bench, parse};

#[test]
fn each_scene_has_its_ids_its_tag_and_three_controls() {
    for (scene, prefix, tag) in [
        (workshop(None), "kinetic.", "kinetic-workshop"),
        (garden(None), "garden.", "resonance-garden"),
    ] {
        let world = Bench::with(scene.unwrap()).world;
        assert!(world.entities().all(|it| it.id.starts_with(prefix) && *it.tags[0] == *tag));
        assert_eq!(world.entities().filter(|it| it.kind == Kind::Control).count(), 3);
    }
}

#[test]
fn an_origin_at_the_edge_of_the_world_is_refused() {
    let failure = workshop(Some(parse(json!([10_000, 0, 0])))).unwrap_err();
    assert_eq!(failure.path.unwrap(), "payload.origin");
}

#[test]
fn the_wheel_keeps_the_ball_swinging_and_the_links_follow() {
    let mut bench = Bench::with(workshop(Some(parse(json!([5, 0, 3])))).unwrap());
    bench.run(12.0);
    let mut fastest = 0.0_f32;
    for _ in 0..15 {
        bench.run(0.2);
        fastest = fastest.max(bench.physics.state("kinetic.ball").unwrap().velocity.length());
        for (link, body) in [("kinetic.cord", "kinetic.ball"), ("kinetic.coil", "kinetic.weight")] {
            let matrix =
                bench.world.figures_under(link).next().unwrap().world_from_entity.as_mat4();
            assert!(
                matrix.transform_point3(Vec3::NEG_Y / 2.0).distance(bench.position(body)) < 0.01
            );
        }
    }
    assert!(fastest > 0.3, "{fastest}");
}

#[test]
fn the_workshops_controls_work() {
    let mut bench = Bench::with(workshop(None).unwrap());
    let state = |bench: &Bench, id| bench.physics.state(id).unwrap();
    bench.patch("kinetic.speed", json!({"control": {"value": 4}}));
    bench.run(1.0);
    assert!((state(&bench, "kinetic.wheel").angular_velocity.z + 4.0).abs() < 0.5);

    let before = state(&bench, "kinetic.weight").velocity.y;
    bench.press("kinetic.kick");
    bench.run(1.0 / 30.0);
    assert!(state(&bench, "kinetic.weight").velocity.y < before - 1.0);

    bench.patch("kinetic.gravity", json!({"control": {"value": 0}}));
    bench.run(0.1);
    assert_eq!(
        bench.world.entity("kinetic.ball").unwrap().physics.as_ref().unwrap().gravity[1].get(),
        0.0
    );
}

#[test]
fn the_gardens_streams_follow_the_seed_and_its_controls() {
    let mut bench = Bench::with(garden(None).unwrap());
    let stream = |bench: &Bench| bench.world.bounds("garden.sky.motes").unwrap();
    bench.patch("garden.seed", json!({"transform": {"position": [3, 2.5, 0]}}));
    bench.patch("garden.flow", json!({"control": {"value": 0}}));
    bench.run(0.2);
    let still = stream(&bench);
    assert!(still.max.x > 2.9 && still.max.y > 2.4, "{still:?}");
    bench.run(0.2);
    assert_eq!(stream(&bench), still);

    bench.patch("garden.spread", json!({"control": {"value": 1}}));
    bench.run(0.1);
    let wide = stream(&bench).size().z;
    bench.press("garden.burst");
    bench.run(0.1);
    assert!(still.size().z < wide && wide < stream(&bench).size().z);
}
