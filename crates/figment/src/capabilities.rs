//! Explains Figments to a model.

use ngram_protocol::figment::Preset;
use serde_json::{Map, Value, json};

use crate::{PROTOCOL, limits, presets::outline};

/// The fields, script API, commands, limits and presets of Figments, with calls that run in order.
pub fn capabilities() -> Value {
    let presets = [Preset::Prop, Preset::Lantern, Preset::Kinetic, Preset::Impact];
    let named = |preset| Some((json!(preset).as_str()?.to_owned(), outline(preset)));
    json!({
        "protocol": PROTOCOL,
        "definition": definition(),
        "behavior": behavior(),
        "liveData": "behavior.dataSource: {url: \"/api/shells/stage/blender/<project>/feeds/\
            <name>.json\", intervalSeconds} keeps reading that file of a Blender project into \
            api.data. A package holds the address, not the file.",
        "publishing": "publish freezes the assembly with its poses, property values, models and \
            .blend source. A title and version never change: raise version to publish again. \
            export writes one file to the workspace, and import reads one and runs nothing. place \
            makes an independent copy whose behaviour is paused: read it with inspect \
            includeSource, then resume it with ar_figment_behavior. Its body is not paused. An \
            exported world holds no packages: export those too.",
        "physics": "ar_figment_physics merges a body into any entity that has no parent: {} makes \
            it fall and collide as it is drawn. A part with its own body has no parent, and is \
            linked by a joint. ar_world capabilities lists the fields of bodies and joints.",
        "example": example(),
        "commands": {
            "ar_figment": "inspect {id?, includeSource?}; attach or configure {id, definition?, \
                preset?, physics?, grabbable?, start?, requestId?}; detach {id}",
            "ar_figment_physics": "physics {id, physics, requestId?}",
            "ar_figment_behavior": "behavior {id, source, hz?, dataSource?, start?} or \
                {id, action: pause|resume|reset}",
            "ar_figment_interact": "properties {id, values}; action {id, action, data?}",
            "ar_figment_library": "library; publish {id}; export {packageId}; import {url or \
                package, place?, position?}; place {packageId, position?}; source {id} writes its \
                .blend to the workspace, for ar_blender create",
        },
        "limits": {
            "parts": limits::PARTS, "joints": limits::JOINTS, "anchors": limits::ANCHORS,
            "grips": limits::GRIPS, "properties": limits::PROPERTIES, "actions": limits::ACTIONS,
            "stepSignals": limits::STEP_SIGNALS, "dataChars": limits::DATA_CHARS,
            "packageRecords": limits::RECORDS, "packageFiles": limits::FILES,
            "packageFileBytes": limits::FILE_BYTES, "packageBytes": limits::PACKAGE_BYTES,
        },
        "presets": presets.into_iter().filter_map(named).collect::<Map<_, _>>(),
    })
}

fn definition() -> Value {
    json!({
        "about": "A Figment is an entity with no parent, and a definition. Its assembly is that \
            root, its parts and all their descendants. Each field that you give replaces the \
            current one whole; a preset replaces all of them first.",
        "title": "Defaults to the entity's name, or the preset's. With version, it names a package.",
        "description": "What it is for.",
        "version": "Three numbers. Default 1.0.0.",
        "parts": "{name: entity id}. The root is the part \"self\".",
        "joints": "{name: joint id}, with both ends in the assembly.",
        "anchors": "{name: {part?, node?, position?, rotation?}}: a pose on a part, or on a node of \
            its model by the name that it has in Blender. inspect shows where each is now.",
        "grips": "{name: {anchor, hand?: either|left|right, radius?: 0.3, twoHand?: aim|scale}}. A \
            hand that takes hold within radius snaps to the anchor.",
        "properties": "{name: {type?: number|boolean|string|color, value?, label?, editable?}}. A \
            number also has min, max, step and unit. editable: false stops only people.",
        "actions": "{name: {label?}}. A person's double-click fires the first.",
        "behavior": "{source, hz?: 20, dataSource?}, or null. A new or changed one is paused \
            unless you give start: true.",
        "source": "{url, filename?} of its .blend file, or null. On a Blender preview it is set \
            for you, and follows each revision.",
    })
}

fn behavior() -> Value {
    json!({
        "source": "The body of a JavaScript function of api that returns {tick(), event(e)}, both \
            optional. Use names, never entity ids, so that copies work.",
        "read": "api.self, api.part(name): as observe shows it. api.anchor(name): {ready, position, \
            quaternion}. api.property(name). api.time, api.dt: seconds. api.state: saved; change \
            it in place.",
        "write": "api.setProperty(name, value). api.patch(part, {transform, material, geometry, \
            control, text, visible, physics}). api.impulse(part, [x,y,z], torque?). \
            api.motor(joint, velocity, strength?). api.signal(name, data?). What would move a \
            held Figment is dropped.",
        "events": "e is {type, actor, target, data}: action {action, data}, property {name, value}, \
            signal {name, data}, grab, grip {grip, anchor}, release, control {value}, collision \
            {other, impulse}, sensor.enter and sensor.exit {other}.",
    })
}

fn example() -> Value {
    let call =
        |tool, command, payload| json!({"tool": tool, "command": command, "payload": payload});
    let orb = json!({"id": "orb", "geometry": {"shape": "sphere"}, "transform": {"position": [0, 1, -1]}});
    let operations = json!([{"op": "entity.create", "entity": orb}]);
    json!([
        call("ar_world", "apply", json!({"requestId": "orb", "operations": operations})),
        call(
            "ar_figment",
            "attach",
            json!({"id": "orb", "preset": "lantern", "physics": {}, "start": true})
        ),
        call(
            "ar_figment_interact",
            "properties",
            json!({"id": "orb", "values": {"tint": "#ffb040"}})
        ),
        call("ar_figment_interact", "action", json!({"id": "orb", "action": "toggle"})),
        call("ar_figment_library", "publish", json!({"id": "orb"})),
    ])
}
