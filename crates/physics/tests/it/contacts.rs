use ngram_physics::ContactKind;

use crate::*;

fn told(contacts: &[Contact], entity: &str) -> Vec<String> {
    let own = contacts.iter().filter(|it| it.own.entity.as_str() == entity);
    own.map(|Contact { own, other, kind }| {
        let kind = match kind {
            ContactKind::Collision(_) => "hit",
            ContactKind::CollisionEnd => "left",
            ContactKind::SensorEnter => "enter",
            ContactKind::SensorExit => "exit",
        };
        format!("{} {kind} {}.{}", own.collider, other.entity, other.collider)
    })
    .collect()
}

fn gate(height: f64) -> Value {
    json!({"mode": "fixed", "colliders": [{"id": "eye", "sensor": true, "size": [1, height, 1]}]})
}

#[test]
fn a_landing_tells_where_and_how_hard() {
    for height in [0.3, 0.52, 1.0, 1.37, 5.0] {
        let mut physics = Physics::default();
        let fields = json!({"mass": 2, "restitution": 0, "linearDamping": 0});
        physics.put("ball", &ball(0.2), [1.0, height + 0.1, 0.0], fields);
        let contacts = physics.settle();
        assert_eq!(told(&contacts, "ball"), ["body hit ground.ground"]);
        let [Contact { kind: ContactKind::Collision(impact), .. }] = contacts[..] else { panic!() };
        assert!(impact.point.distance(Vec3::X) < 0.05, "{impact:?}");
        assert!(impact.normal.distance(Vec3::NEG_Y) < 0.001, "{impact:?}");
        let momentum = 2.0 * (2.0 * 9.81 * height as f32).sqrt();
        assert_near(impact.impulse, momentum, momentum * 0.25);
    }
}

#[test]
fn both_bodies_hear_of_a_hit_and_of_its_end() {
    let mut physics = Physics::default();
    physics.put("table", &cube(1.0), [0.0, 0.5, 0.0], fixed());
    physics.put("cup", &cube(0.1), [0.0, 1.2, 0.0], json!({"restitution": 0}));
    let contacts = physics.run(30);
    for Contact { own, kind, .. } in &contacts[..2] {
        let ContactKind::Collision(impact) = kind else { panic!("{kind:?}") };
        assert_near(impact.normal.y, if own.entity.as_str() == "cup" { -1.0 } else { 1.0 }, 0.001);
    }
    assert_eq!(told(&contacts[..2], "table"), ["body hit cup.body"]);
    physics.settle();
    physics.remove_body("table");
    assert_eq!(told(&physics.run(1), "cup"), ["body left table.body"]);
}

#[test]
fn a_near_miss_is_no_event() {
    for speed in [1.0, 30.0] {
        let mut physics = Physics::default();
        physics.put("post", &cube(1.0), [0.0, 2.0, 0.0], fixed());
        physics.put("ball", &ball(0.2), [-1.0, 2.61, 0.0], weightless());
        physics.push("ball", Vec3::X * speed, Vec3::ZERO).unwrap();
        assert_eq!(physics.run(150), []);
    }
}

#[test]
fn a_sensor_feels_what_passes_however_fast() {
    for speed in [1.0, 200.0] {
        let mut physics = Physics::default();
        physics.put("gate", &Form::Nothing, [0.0, 2.0, 0.0], gate(0.02));
        physics.put("ball", &ball(0.1), [0.0, 1.0, 0.0], weightless());
        physics.push("ball", Vec3::Y * speed, Vec3::ZERO).unwrap();
        assert_eq!(told(&physics.run(90), "gate"), ["eye enter ball.body", "eye exit ball.body"]);
        assert_near(physics.get("ball").velocity.y, speed, 0.001);
    }
}

#[test]
fn what_is_in_a_sensor_stays_in_it_when_held_or_resized() {
    let mut physics = Physics::default();
    physics.put("gate", &Form::Nothing, [0.0, 2.0, 0.0], gate(1.0));
    physics.put("key", &cube(0.1), [0.0, 2.0, 0.0], weightless());
    assert_eq!(told(&physics.settle(), "key"), ["body enter gate.eye"]);
    physics.put("key", &cube(0.2), [0.0; 3], weightless());
    assert_eq!(physics.settle(), []);
    physics.hold("key").unwrap();
    assert_eq!(physics.settle(), []);
    physics.carry("key", &at([3.0, 2.0, 0.0])).unwrap();
    assert_eq!(told(&physics.settle(), "key"), ["body exit gate.eye"]);
}

#[test]
fn groups_choose_what_collides() {
    let mut physics = Physics::default();
    let sieve = json!([{"id": "mesh", "size": [4, 0.1, 4], "groups": 0x0001_0002}]);
    physics.put(
        "sieve",
        &Form::Nothing,
        [0.0, 1.0, 0.0],
        json!({"mode": "fixed", "colliders": sieve}),
    );
    for (id, x, groups) in [("stone", -1.0, 0x0002_ffff), ("sand", 1.0, 0x0004_ffff)] {
        let fields = json!({"colliders": [{"id": "grain", "groups": groups}]});
        physics.put(id, &Form::Nothing, [x, 2.0, 0.0], fields);
    }
    physics.settle();
    assert_near(physics.position("stone").y, 1.15, 0.005);
    assert_near(physics.position("sand").y, 0.1, 0.005);
}

#[test]
fn a_body_of_sensors_alone_keeps_its_mass() {
    let mut physics = Physics::default();
    let fields =
        json!({"mass": 5, "linearDamping": 0, "colliders": [{"id": "eye", "sensor": true}]});
    physics.put("ghost", &Form::Nothing, [0.0, 10.0, 0.0], fields);
    physics.run(60);
    assert_near(physics.get("ghost").velocity.y, -9.81, 0.01);
}
