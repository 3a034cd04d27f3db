//! Node stands in for the JavaScript that other surfaces write packages with.

use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use ngram_figment::{Package, PackageError, limits};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use sha2::{Digest, Sha256};

use super::*;

const BLEND: &[u8] = b"BLENDER-v405 and so on";
const UNSEALED: &str = "the id goes here";

/// Each package as it was written but with its id, and as JavaScript would write it.
fn seal(texts: &[String]) -> Vec<(String, String)> {
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/seal.mjs"));
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(node.stdin.take().unwrap()), texts).unwrap();
    let sealed: Vec<(String, String)> =
        serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(sealed.len(), texts.len());
    texts
        .iter()
        .zip(sealed)
        .map(|(text, (id, compact))| (text.replace(UNSEALED, &id), compact))
        .collect()
}

fn file(kind: &str, bytes: &[u8]) -> Value {
    let hash = format!("{:x}", Sha256::digest(bytes));
    json!({"data": BASE64_STANDARD.encode(bytes), "hash": hash, "type": kind})
}

fn address(file: &Value) -> String {
    format!("figment:{}", file["hash"].as_str().unwrap())
}

/// A mill: a root with a child, and a jointed wheel.
fn mill() -> Value {
    let source = file("blend", BLEND);
    let figment = json!({
        "title": "Mill", "parts": {"wheel": "wheel"}, "joints": {"motor": "axle"},
        "anchors": {"hub": {"part": "wheel", "node": null}}, "behavior": null,
        "source": {"url": address(&source)},
    });
    let entities = json!([
        {"id": "mill", "kind": "group", "figment": figment, "physics": {}},
        {"id": "roof", "parent": "mill", "transform": {"position": [0, 1, 0]}},
        {"id": "wheel", "physics": {}, "transform": {"position": [0.1, 0, 0]}},
    ]);
    let joints = json!([{"id": "axle", "a": "mill", "b": "wheel"}]);
    json!({
        "protocol": "ngram.figment.package/1", "id": UNSEALED, "root": "mill",
        "world": {"protocol": "ngram.world/1", "id": "figment", "entities": entities, "joints": joints},
        "assets": [source],
    })
}

fn sealed_mill() -> String {
    seal(&[mill().to_string()]).remove(0).0
}

/// JSON text with every spelling of numbers, strings and keys, and with repeated keys.
fn any_json() -> impl Strategy<Value = String> {
    let escaped =
        |text: String| text.encode_utf16().map(|it| format!("\\u{it:04X}")).collect::<String>();
    let text = || prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let string = move || {
        prop_oneof![
            text().prop_map(|it| json!(it).to_string()),
            text().prop_map(move |it| format!("\"{}\"", escaped(it))),
        ]
    };
    let leaf = prop_oneof![
        "null|true|false|-0|-0\\.0|1e21|1e-7|0\\.000001|123456789012345680000",
        "-?(0|[1-9][0-9]{0,24})(\\.[0-9]{1,20})?([eE][+-]?[0-9]{1,2})?",
        any::<f64>()
            .prop_filter("JSON is finite", |it| it.is_finite())
            .prop_map(|it| format!("{it:e}")),
        string(),
    ];
    leaf.prop_recursive(3, 40, 8, move |inner| {
        let key =
            prop_oneof![string(), "\"([+-]?[0-9]{1,2}|429496729[3-7]|1\\.0|__proto__|[ab])\""];
        let field = (key, inner.clone()).prop_map(|(key, value)| format!("{key} : {value}"));
        prop_oneof![
            prop::collection::vec(inner, 0..8).prop_map(|it| format!("[{}]", it.join(", "))),
            prop::collection::vec(field, 0..8).prop_map(|it| format!("{{{}}}", it.join(",\r\n"))),
        ]
    })
}

#[test]
fn the_id_is_what_javascript_makes_it() {
    let (mut runner, strategy, mut mill) = (TestRunner::deterministic(), any_json(), mill());
    mill["world"]["extra"] = "noise".into();
    let noisy = |_| {
        mill.to_string().replace("\"noise\"", &strategy.new_tree(&mut runner).unwrap().current())
    };
    for (text, compact) in seal(&(0..1_000).map(noisy).collect::<Vec<_>>()) {
        let package =
            Package::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}: {text}"));
        assert_eq!(String::from_utf8(package.to_bytes()).unwrap(), compact);
    }
}

#[test]
fn an_editor_may_indent_and_mark_it() {
    let compact = sealed_mill();
    let pretty = format!("{:#}\n", compact.parse::<Value>().unwrap()).replace('\n', "\r\n");
    let marked = format!("\u{feff}{pretty}");
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [pretty.as_bytes(), marked.as_bytes(), &wide] {
        assert_eq!(Package::read(bytes).unwrap().to_bytes(), compact.as_bytes());
    }
}

#[test]
fn no_cut_and_no_change_of_one_byte_goes_unnoticed() {
    let whole = sealed_mill().into_bytes();
    for at in 0..whole.len() {
        let cut = Package::read(&whole[..at]).unwrap_err();
        assert!(matches!(cut, PackageError::Truncated) || whole[at - 1] == b'.', "{at}: {cut}");
        let mut altered = whole.clone();
        altered[at] ^= 1;
        assert!(Package::read(&altered).is_err(), "{}", String::from_utf8_lossy(&altered));
    }
}

#[test]
fn a_right_id_does_not_excuse_wrong_content() {
    let with = |change: &dyn Fn(&mut Value)| {
        let mut mill = mill();
        change(&mut mill);
        mill.to_string()
    };
    let source = |kind, bytes: &'static [u8]| {
        with(&|it| {
            it["assets"][0] = file(kind, bytes);
            it["world"]["entities"][0]["figment"]["source"]["url"] =
                address(&it["assets"][0]).into();
        })
    };
    let model = |url: &str, files: Value| {
        with(&|it| {
            it["world"]["entities"][1] =
                json!({"id": "roof", "kind": "asset", "asset": {"url": url}});
            it["assets"] = files.clone();
        })
    };
    let (blend, junk) = (file("blend", BLEND), file("glb", b"junk"));
    let crowd = |n| json!({"id": format!("e{n}")});
    let cases = [
        (with(&|it| it["extra"] = 1.into()), "unknown field `extra`"),
        (with(&|it| it["assets"][0]["name"] = "a".into()), "assets[0]"),
        (with(&|it| it["protocol"] = "ngram.figment.package/2".into()), "this release reads"),
        (with(&|it| it["root"] = "roof".into()), "no Figment"),
        (
            with(&|it| it["world"]["entities"][0]["figment"]["version"] = "1".into()),
            "three numbers",
        ),
        (with(&|it| it["assets"][0]["data"] = "AAAA".into()), "another hash"),
        (with(&|it| it["assets"] = json!([])), "is not in it"),
        (with(&|it| it["assets"] = json!([blend, blend])), "twice"),
        (with(&|it| it["assets"] = json!([blend, junk])), "is not used"),
        (
            with(&|it| it["assets"] = vec![blend.clone(); limits::FILES + 1].into()),
            "the limit is 257",
        ),
        (
            with(&|it| it["world"]["entities"] = (0..limits::RECORDS).map(crowd).collect()),
            "the limit is 4096",
        ),
        (source("glb", BLEND), "another type"),
        (source("blend", b"#!/bin/sh"), "not a .blend"),
        (model("/workspace/roof.glb", json!([blend])), "is not in it"),
        (model(&address(&junk), json!([blend, junk])), "cannot be loaded"),
    ];
    let (texts, reasons): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    for ((text, _), reason) in seal(&texts).into_iter().zip(reasons) {
        let error = Package::read(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(reason), "{reason}: {error}");
    }
}

#[test]
fn a_package_past_the_limit_is_refused_unread() {
    let error = Package::read(&vec![0; limits::PACKAGE_BYTES + 1]).unwrap_err();
    assert!(matches!(error, PackageError::TooLarge { .. }), "{error}");
}

#[test]
fn a_manifest_and_its_files_make_the_package_again() {
    let package = Package::read(sealed_mill().as_bytes()).unwrap();
    let restore = |bytes: &[u8]| Package::restore(&package.manifest(), |_| Ok(bytes.into()));
    assert_eq!(restore(BLEND).unwrap().to_bytes(), package.to_bytes());
    assert!(matches!(restore(b"BLENDER"), Err(PackageError::Altered(_))));
    assert_eq!(package.filename(), "Mill-1.0.0.figment.json");
    assert_eq!((package.edition().bytes, package.edition().editable_source), (BLEND.len(), true));
}

#[test]
fn a_copy_has_ids_of_its_own_and_stands_where_it_is_put() {
    let package = Package::read(sealed_mill().as_bytes()).unwrap();
    let copy = package.instance(0xabc, parse(json!([0.2, 1, 0])));
    let [root, roof, wheel, axle] =
        &copy.operations.iter().map(|it| json!(it)).collect::<Vec<_>>()[..]
    else {
        panic!("{copy:?}");
    };
    let id = |suffix| format!("f-000000000abc-{suffix}");
    assert_eq!(*copy.root, id("0"));
    assert_eq!(root["entity"]["figment"]["parts"], json!({"wheel": id("2")}));
    assert_eq!(root["entity"]["figment"]["joints"], json!({"motor": id("j0")}));
    assert_eq!(
        roof["entity"],
        json!({"id": id("1"), "parent": id("0"), "transform": {"position": [0, 1, 0]}})
    );
    assert_eq!(wheel["entity"]["transform"]["position"], json!([0.3, 1, 0]));
    assert_eq!((&axle["joint"]["a"], &axle["joint"]["b"]), (&json!(id("0")), &json!(id("2"))));
}
