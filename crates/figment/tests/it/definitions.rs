use ngram_figment::{capabilities, file_stem, limits, merge, preset, set_property};
use ngram_protocol::limits::RESULT_BYTES;

use super::*;

fn complete(given: Value) -> Value {
    json!(merge(None, parse(given)).unwrap())
}

#[test]
fn every_default_is_filled_in() {
    let given = json!({
        "anchors": {"tip": {}},
        "grips": {"hold": {"anchor": "tip"}},
        "properties": {"n": {}, "on": {"value": true}, "tint": {"type": "color"}},
        "actions": {"fire": {}},
        "source": {"url": "/workspace/a.blend"},
    });
    let expected = json!({
        "protocol": "ngram.figment/1", "title": "Figment", "description": "", "version": "1.0.0",
        "parts": {}, "joints": {},
        "anchors": {"tip": {"part": "self", "position": [0, 0, 0], "rotation": [0, 0, 0]}},
        "grips": {"hold": {"anchor": "tip", "hand": "either", "radius": 0.3, "twoHand": "aim"}},
        "properties": {
            "n": {
                "type": "number", "label": "n", "value": 0, "editable": true,
                "min": -10_000, "max": 10_000, "step": 0.01, "unit": "",
            },
            "on": {"type": "boolean", "label": "on", "value": true, "editable": true},
            "tint": {"type": "color", "label": "tint", "value": "#6e7dff", "editable": true},
        },
        "actions": {"fire": {"label": "fire"}},
        "behavior": null,
        "source": {"url": "/workspace/a.blend", "filename": "source.blend"},
    });
    assert_eq!(complete(given), expected);
    assert_eq!(complete(expected.clone()), expected);
}

#[test]
fn a_field_that_is_given_replaces_the_old_one_whole() {
    let given = parse(json!({"actions": {"dim": {}}, "behavior": null}));
    let merged = json!(merge(Some(preset(parse(json!("lantern")))), given).unwrap());
    assert_eq!(merged["actions"], json!({"dim": {"label": "dim"}}));
    assert_eq!((&merged["behavior"], &merged["title"]), (&json!(null), &json!("Lantern")));
}

#[test]
fn a_broken_rule_names_its_field() {
    let crowd: Value = (0..=limits::ACTIONS).map(|n| (format!("a{n}"), json!({}))).collect();
    let property = |fields| json!({"properties": {"p": fields}});
    for (given, path, hint) in [
        (json!({"protocol": "ngram.figment/2"}), "protocol", "ngram.figment/1"),
        (json!({"version": "1.0"}), "version", "three numbers"),
        (json!({"version": "1.02.0"}), "version", "three numbers"),
        (json!({"version": "1.0.0-rc1"}), "version", "three numbers"),
        (json!({"parts": {"self": "a"}}), "parts.self", "reserved"),
        (json!({"actions": crowd}), "actions", "at most 16"),
        (
            json!({"parts": {"lid": "a"}, "anchors": {"a": {"part": "lidd"}}}),
            "anchors.a.part",
            "\"lid\"?",
        ),
        (json!({"grips": {"g": {"anchor": "a"}}}), "grips.g.anchor", "no anchor"),
        (property(json!({"min": 1})), "properties.p.value", "from 1 to 10000"),
        (property(json!({"min": 1, "max": 1})), "properties.p.max", "above"),
        (property(json!({"min": 0, "max": 1, "step": 2})), "properties.p.step", "range"),
        (property(json!({"type": "string", "unit": "m"})), "properties.p.unit", "number"),
        (property(json!({"type": "color", "value": "bad"})), "properties.p.value", "#ff8800"),
        (
            json!({"behavior": {"dataSource": {"url": "/a.json"}}}),
            "behavior.dataSource.url",
            "feeds",
        ),
        (
            json!({"source": {"url": "/a.blend", "filename": "../a.blend"}}),
            "source.filename",
            "letters",
        ),
    ] {
        let failure = merge(None, parse(given)).unwrap_err();
        assert_eq!(failure.path.as_deref(), Some(path), "{failure}");
        assert!(failure.message.contains(hint), "{failure}");
    }
}

#[test]
fn a_property_takes_only_values_of_its_type_and_range() {
    let mut lantern = preset(parse(json!("lantern")));
    let mut set = |name, value| set_property(&mut lantern, name, parse(value)).map(drop);
    assert!(set("on", json!("false")).is_ok() && set("pulse", json!("2")).is_ok());
    assert!(set("brightness", json!(9.95)).is_ok(), "the step is only a hint");
    assert_eq!(set("brightness", json!(11)).unwrap_err().path.unwrap(), "value");
    assert_eq!(set("on", json!(1)).unwrap_err().path.unwrap(), "value");
    assert!(set("brigtness", json!(1)).unwrap_err().message.contains("\"brightness\"?"));
    assert_eq!(json!(lantern)["properties"]["brightness"]["value"], 9.95);
    assert_eq!(json!(lantern)["properties"]["on"]["value"], false);
}

#[test]
fn a_text_is_taken_for_the_one_value_that_it_can_mean() {
    for (kind, text, value) in [
        (json!("color"), "Red", json!("#ff0000")),
        (json!("color"), " rgb(0 128 255) ", json!("#0080ff")),
        (json!("color"), "#F80", json!("#ff8800")),
        (json!("color"), "#FF8800", json!("#FF8800")),
        (json!("boolean"), "False", json!(false)),
        (json!("string"), "5", json!("5")),
        (json!(null), "5", json!(5)),
        (json!(null), "Infinity", json!("Infinity")),
        (json!(null), "red", json!("red")),
    ] {
        let definition = complete(json!({"properties": {"p": {"type": kind, "value": text}}}));
        assert_eq!(definition["properties"]["p"]["value"], value);
    }
}

#[test]
fn capabilities_fit_in_a_result_and_give_the_presets() {
    let capabilities = capabilities();
    assert!(capabilities.to_string().len() < RESULT_BYTES / 2 + RESULT_BYTES / 4);
    for name in ["prop", "lantern", "kinetic", "impact"] {
        assert_eq!(
            complete(capabilities["presets"][name].clone()),
            json!(preset(parse(json!(name))))
        );
    }
}

#[test]
fn a_title_makes_a_plain_file_name() {
    assert_eq!(file_stem("Ship's  lantern - Ø/../x"), "Ship-s-lantern---x");
    assert_eq!(file_stem(&"a".repeat(160)).len(), 80);
}
