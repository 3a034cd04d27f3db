use ngram_physics::Error;

use crate::*;

#[test]
fn a_held_body_stays_in_the_hand_and_flies_when_thrown() {
    let mut physics = Physics::default();
    physics.put("ball", &ball(0.2), [0.0, 1.0, 0.0], json!({}));
    physics.hold("ball").unwrap();
    physics.put("ball", &ball(0.3), [0.0; 3], json!({}));
    physics.settle();
    assert_eq!(physics.position("ball"), Vec3::Y);
    assert!(matches!(physics.push("ball", Vec3::X, Vec3::ZERO), Err(Error::NotDynamic(_))));

    physics.carry("ball", &at([0.0, 2.0, 0.0])).unwrap();
    physics.release("ball", Vec3::new(30.0, 1.0, -30.0)).unwrap();
    assert_eq!(physics.get("ball").velocity, Vec3::new(8.0, 1.0, -8.0));
    physics.run(30);
    assert_near(physics.position("ball").x, 3.8, 0.1);
    assert_near(physics.position("ball").y, 1.3, 0.1);
    assert!(matches!(physics.release("ball", Vec3::ZERO), Err(Error::NotHeld(_))));
}

#[test]
fn a_carried_tray_lifts_what_is_on_it_and_stays_where_it_is_left() {
    let mut physics = Physics::default();
    physics.put("tray", &primitive(Shape::Box, [1.0, 0.02, 1.0]), [0.0, 1.0, 0.0], fixed());
    physics.put("cup", &cube(0.1), [0.0, 1.06, 0.0], json!({}));
    physics.settle();
    physics.hold("tray").unwrap();
    for tick in 1..=120 {
        let way = f64::from(tick) / 240.0;
        physics.carry("tray", &at([way, 1.0 + way, 0.0])).unwrap();
        physics.step();
    }
    physics.release("tray", Vec3::X).unwrap();
    physics.settle();
    assert_eq!(physics.position("tray"), Vec3::new(0.5, 1.5, 0.0));
    assert!(physics.position("cup").distance(Vec3::new(0.5, 1.56, 0.0)) < 0.08);
}
