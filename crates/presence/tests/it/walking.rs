use glam::DVec3;
use ngram_presence::{Presence, User};
use ngram_protocol::{
    wire::ReceiptStatus::{Accepted, Completed},
    world::Performance,
};
use serde_json::{Value, json};

use crate::{act, settle};

fn position(presence: &Presence) -> DVec3 {
    presence.state().body.position.into()
}

fn approach(presence: &mut Presence) -> Value {
    let receipt = presence.perform(
        Performance::Approach,
        &"sword".parse().unwrap(),
        DVec3::new(3.0, 1.0, 0.0),
    );
    assert_eq!(receipt.status, Accepted);
    receipt.result.unwrap()
}

#[test]
fn a_walk_takes_its_time_and_is_not_complete_until_then() {
    for (speed, seconds, status) in
        [("walk", 1.0, Accepted), ("fast", 2.0 / 3.5, Accepted), ("instant", 0.0, Completed)]
    {
        let mut presence = Presence::default();
        assert_eq!(
            act(&mut presence, "move_to", json!({"target": "away", "speed": speed})).status,
            status
        );
        assert!((settle(&mut presence) - seconds).abs() < 0.02, "{speed}");
        assert_eq!(position(&presence), DVec3::NEG_Z * 2.0);
        assert_eq!(presence.proximity().distance_meters, Some(4.5));
    }
}

#[test]
fn directions_are_as_the_user_sees_them() {
    for (target, [x, z]) in [
        ("left", [0.0, 1.5]),
        ("right", [0.0, -1.5]),
        ("away", [-2.0, 0.0]),
        ("forward", [1.5, 0.0]),
        ("user", [2.8, 0.0]),
    ] {
        let mut presence = Presence::default();
        presence.set_user(User { position: DVec3::new(4.0, 1.6, 0.0), gaze: DVec3::NEG_X });
        act(&mut presence, "move_to", json!({"target": target}));
        settle(&mut presence);
        assert!(position(&presence).abs_diff_eq(DVec3::new(x, 0.0, z), 1e-9), "{target}");
    }
}

#[test]
fn quick_moves_add_up_but_never_pass_through_the_user() {
    for (target, end) in [("left", DVec3::NEG_X * 4.5), ("forward", DVec3::Z * 1.9)] {
        let mut presence = Presence::default();
        for _ in 0..3 {
            act(&mut presence, "move_to", json!({"target": target}));
        }
        settle(&mut presence);
        assert!(position(&presence).abs_diff_eq(end, 1e-9), "{target}");
    }
}

#[test]
fn an_approach_stops_short_and_reports_its_task() {
    let mut presence = Presence::default();
    let task = approach(&mut presence);
    assert_eq!(presence.agent_context().animation.unwrap(), "walk");
    settle(&mut presence);
    assert_eq!(
        json!(presence.take_events()),
        json!([{"taskId": task["taskId"], "position": [2.3, 0.0, 0.0]}])
    );
    assert_eq!(presence.state().body.heading, std::f64::consts::FRAC_PI_2);
}

#[test]
fn whatever_interrupts_an_approach_cancels_it() {
    let interruptions: [fn(&mut Presence); _] = [
        Presence::cancel_approach,
        |it| drop(approach(it)),
        |it| drop(act(it, "move_to", json!({"target": "left"}))),
        |it| drop(act(it, "go_idle", json!({}))),
        |it| drop(act(it, "turn_cancelled", json!({}))),
    ];
    for interrupt in interruptions {
        let mut presence = Presence::default();
        let task = approach(&mut presence);
        presence.tick(0.1);
        interrupt(&mut presence);
        assert_eq!(json!(presence.take_events()), json!([{"taskId": task["taskId"]}]));
    }
}

#[test]
fn a_follower_rests_until_the_user_leaves() {
    let mut presence = Presence::default();
    act(&mut presence, "follow", json!({"target": "user"}));
    for z in [2.5, 9.0] {
        presence.set_user(User { position: DVec3::new(0.0, 1.2, z), ..User::default() });
        settle(&mut presence);
        assert_eq!(presence.proximity().distance_meters, Some(1.5));
    }
}

#[test]
fn the_user_is_approaching_for_two_seconds_after_a_step() {
    let mut presence = Presence::default();
    presence.set_user(User { position: DVec3::new(0.0, 1.2, 2.0), ..User::default() });
    assert!(presence.proximity().approaching);
    assert!((settle(&mut presence) - 2.0).abs() < 0.02);
    assert!(!presence.proximity().approaching);
}
