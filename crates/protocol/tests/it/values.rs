//! Types that carry their own limits.

use ngram_protocol::{
    blender::Route,
    nearest,
    value::{AssetUrl, Color, Count, Extent, Id, List, NonBlank, PackageId, ProjectId, Text},
    world::{Material, MaterialPatch},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

/// Each of `good` is a `T` and is written as it was given. None of `bad` is.
#[track_caller]
fn check<T: Serialize + DeserializeOwned>(good: Value, bad: Value) {
    for value in good.as_array().unwrap() {
        assert_eq!(json!(T::deserialize(value).unwrap()), *value);
    }
    for value in bad.as_array().unwrap() {
        assert!(T::deserialize(value).is_err(), "{value} was accepted");
    }
}

#[test]
fn ranges_include_their_ends_and_nothing_beyond() {
    check::<Extent>(json!([0.001, 0.1, 100]), json!([0, 0.000_999, 100.001, "1", null]));
    check::<Count<1, 4>>(json!([1, 4]), json!([0, 5, 1.5, -1]));
    check::<List<bool, 1, 2>>(json!([[true], [true, false]]), json!([[], [true, true, true]]));
    assert!(Extent::try_from(f64::NAN).is_err());
    assert_eq!(Extent::clamped(f64::NAN).get(), Extent::MIN);
}

#[test]
fn text_is_measured_in_code_points() {
    check::<Text<2>>(json!(["", " ", "完成"]), json!(["abc", 1]));
    check::<NonBlank<2>>(json!([" a"]), json!(["", "\u{3000}\n"]));
    assert_eq!(&*Text::<2>::truncated("完成了"), "完成");
}

#[test]
fn names_are_safe_where_they_are_used() {
    let (longest, too_long) = ("a".repeat(96), "a".repeat(97));
    check::<Id>(
        json!(["a", "blender.demo.x:1-_", longest]),
        json!(["", ".a", "a b", "a\n", "é", too_long]),
    );
    check::<ProjectId>(json!(["-a_1"]), json!(["", "..", "a/b", "a\\b", "a.blend"]));
    check::<PackageId>(json!(["0f".repeat(32)]), json!(["0F".repeat(32), "0f"]));
    check::<Color>(json!(["#00ff7f"]), json!(["#0f7", "00ff7f", "#+0ff7f", "#ééé", "red"]));
}

#[test]
fn an_asset_address_names_no_credentials_and_no_other_scheme() {
    check::<AssetUrl>(
        json!(["/workspace/oak chair.glb", "https://example.com/a@2x.png?v=1"]),
        json!([
            "a.glb",
            "//example.com/a",
            "/\\example.com",
            "file:///a",
            "data:,",
            "https://me:pw@example.com/a"
        ]),
    );
}

#[test]
fn a_patch_changes_only_what_it_gives() {
    let patch = |fields| serde_json::from_value::<MaterialPatch>(fields).unwrap();
    let mut material = Material::from(patch(json!({"color": "#ff0000"})));
    assert_eq!(material, Material { color: Color::hex(0xff_00_00), ..Material::default() });
    material.merge(patch(json!({"glow": 2})));
    assert_eq!((material.color, material.glow.get()), (Color::hex(0xff_00_00), 2.0));
}

#[test]
fn a_route_is_split_as_it_was_joined() {
    let route = Route::new("demo-2", "lamp".parse().unwrap()).unwrap();
    assert_eq!(Route::split(&route.model(3)), Some((route.clone(), "3/preview.glb")));
    assert_eq!(Route::split(&route.to_string()), Some((route, "")));
    for url in ["/api/shells/a/b/blender/p", "/api/shells//blender/p", "/api/shells/a/blender/../x"]
    {
        assert_eq!(Route::split(url), None, "{url}");
    }
}

#[test]
fn a_suggestion_is_near_or_absent() {
    let names = ["position", "rotation", "lookAt", "id"];
    assert_eq!(nearest("look_at", names), Some("lookAt"));
    assert_eq!(nearest("pos", names), Some("position"));
    assert_eq!(nearest("roattion", names), Some("rotation"));
    assert_eq!(nearest("", names), None);
    assert_eq!(nearest(&"x".repeat(1_000_000), names), None);
}
