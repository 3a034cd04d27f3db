//! Ready-made definitions.

use ngram_protocol::{
    figment::{Definition, Preset},
    program::body_of,
};
use serde_json::{Value, json};

/// The whole definition of a preset.
pub fn preset(preset: Preset) -> Definition {
    let given = serde_json::from_value(outline(preset)).expect("a preset is a definition");
    crate::merge(None, given).expect("a preset obeys the rules")
}

/// A preset without its defaults.
pub(crate) fn outline(preset: Preset) -> Value {
    let behavior = |module, hz: u32| json!({"source": body_of(module), "hz": hz});
    let tint = json!({"type": "color", "label": "Tint"});
    match preset {
        Preset::Prop => json!({
            "title": "Prop",
            "description": "Something to pick up by its handle.",
            "anchors": {"handle": {}},
            "grips": {"hold": {"anchor": "handle"}},
        }),
        Preset::Lantern => json!({
            "title": "Lantern",
            "description": "Glows and pulses until it is switched off. A part called light follows.",
            "anchors": {"handle": {"position": [0, 0.15, 0]}},
            "grips": {"hold": {"anchor": "handle"}},
            "properties": {
                "on": {"type": "boolean", "label": "On", "value": true},
                "brightness": {"label": "Brightness", "value": 2, "min": 0, "max": 10, "step": 0.1},
                "pulse": {
                    "label": "Pulse", "value": 0.6, "min": 0, "max": 4, "step": 0.1, "unit": "Hz",
                },
                "tint": tint,
            },
            "actions": {"toggle": {"label": "On or off"}},
            "behavior": behavior(include_str!("../js/lantern.js"), 20),
        }),
        Preset::Kinetic => json!({
            "title": "Kinetic",
            "description": "Drives the joint called motor, or else turns on the spot.",
            "properties": {
                "running": {"type": "boolean", "label": "Running", "value": true},
                "speed": {
                    "label": "Speed", "value": 1, "min": -10, "max": 10, "step": 0.1, "unit": "rad/s",
                },
                "strength": {"label": "Strength", "value": 5, "min": 0, "max": 100, "step": 0.5},
            },
            "actions": {"toggle": {"label": "Start or stop"}, "reverse": {"label": "Reverse"}},
            "behavior": behavior(include_str!("../js/kinetic.js"), 30),
        }),
        Preset::Impact => json!({
            "title": "Impact",
            "description": "Flares when it is hit, and fades again.",
            "properties": {
                "sensitivity": {
                    "label": "Sensitivity", "value": 2, "min": 0.1, "max": 20, "step": 0.1,
                },
                "tint": tint,
            },
            "actions": {"excite": {"label": "Excite"}},
            "behavior": behavior(include_str!("../js/impact.js"), 30),
        }),
    }
}
