//! Actions as they come off the wire, and what a viewer and the agent then learn.
#![allow(clippy::unwrap_used)]

mod properties;
mod showing;
mod walking;

use ngram_presence::Presence;
use ngram_protocol::Receipt;
use serde_json::Value;

fn act(presence: &mut Presence, name: &str, mut fields: Value) -> Receipt {
    fields["type"] = format!("action:{name}").into();
    let action = serde_json::from_value(fields).expect("the action is well formed");
    presence.act(&action).expect("the action is the presence's")
}

/// Ticks until it is at rest, and gives the seconds that took.
fn settle(presence: &mut Presence) -> f64 {
    let mut seconds = 0.0;
    while !presence.is_at_rest() {
        presence.tick(0.01);
        seconds += 0.01;
        assert!(seconds < 120.0, "it never rests: {presence:?}");
    }
    seconds
}
