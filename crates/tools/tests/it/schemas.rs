//! The list as it is sent. One schema that a provider refuses takes every tool down with it.

use ngram_tools::{Call, Dialect, Effect, Reach, TOOLS, Tool, find};
use serde_json::{Value, json};

const DIALECTS: [(Dialect, &str); 4] = [
    (Dialect::Plain, "parameters"),
    (Dialect::Mcp, "inputSchema"),
    (Dialect::OpenAi, "parameters"),
    (Dialect::Anthropic, "input_schema"),
];

/// What no known provider refuses. Unions, references, constants and formats are not among them.
const KEYWORDS: [&str; 9] = [
    "type",
    "description",
    "properties",
    "required",
    "items",
    "enum",
    "minimum",
    "maximum",
    "default",
];

fn assert_portable(schema: &Value, path: &str) {
    let keywords = schema.as_object().unwrap_or_else(|| panic!("{path} is not an object"));
    for keyword in keywords.keys() {
        assert!(KEYWORDS.contains(&keyword.as_str()), "{path} has {keyword}");
    }
    match schema["type"].as_str() {
        Some("array") => assert_portable(&schema["items"], &format!("{path}[]")),
        Some("object" | "string" | "number" | "integer" | "boolean") => {}
        _ => panic!("{path} needs one type"),
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        assert_portable(field, &format!("{path}.{name}"));
    }
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(schema["properties"].get(name.as_str().unwrap()).is_some(), "{path} lacks {name}");
    }
    if let Some(words) = schema["enum"].as_array() {
        assert!(schema["type"] == "string" && words.iter().all(Value::is_string), "{path}");
        assert!(schema.get("default").is_none_or(|word| words.contains(word)), "{path}");
    }
}

/// Whether `whole` has everything that `part` has.
fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| includes(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => part.iter().all(|item| whole.contains(item)),
        _ => whole == part,
    }
}

#[test]
fn every_provider_accepts_every_schema() {
    for ((dialect, key), tool) in DIALECTS.iter().flat_map(|d| TOOLS.iter().map(move |t| (d, t))) {
        let declaration = tool.declaration(*dialect);
        assert_eq!(declaration["name"], tool.name);
        assert!(
            tool.name.len() < 64 && tool.name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
        );
        assert!(declaration[key]["type"] == "object" && declaration[key]["properties"].is_object());
        assert_portable(&declaration[key], tool.name);
        assert!(declaration.get("outputSchema").is_none());
        assert_eq!(declaration["strict"] == false, *dialect == Dialect::OpenAi);
    }
}

#[test]
fn no_client_has_cause_to_cut_the_list() {
    for (dialect, _) in DIALECTS {
        for tool in TOOLS {
            let bytes = tool.declaration(dialect).to_string().len();
            assert!(bytes < 4_000, "{} has {bytes} bytes in {dialect:?}", tool.name);
            assert!((1..2_000).contains(&tool.description().len()), "{}", tool.name);
        }
        let list: Value = TOOLS.iter().map(|tool| tool.declaration(dialect)).collect();
        let bytes = json!({"tools": list}).to_string().len();
        assert!(bytes < 28_000, "the list has {bytes} bytes in {dialect:?}");
    }
}

/// `contract.json` holds the parameters that the spatial contract gives each tool.
#[test]
fn every_tool_of_the_contract_has_its_parameters() {
    let contract: serde_json::Map<_, Value> =
        serde_json::from_str(include_str!("contract.json")).unwrap();
    assert_eq!((contract.len(), TOOLS.len()), (29, 29));
    for (name, mut published) in contract {
        let ours = find(&name).unwrap().parameters();
        assert_eq!(*ours.get("required").unwrap_or(&json!([])), published["required"], "{name}");
        published.as_object_mut().unwrap().remove("required");
        assert!(includes(&ours, &published), "{name}: {ours} lacks some of {published}");
    }
}

#[test]
fn every_example_is_a_valid_call() {
    for tool in TOOLS {
        let example: Value = serde_json::from_str(tool.example).unwrap();
        assert_eq!(Call::parse(tool.name, example).err(), None, "{}", tool.name);
    }
}

#[test]
fn a_folded_union_says_which_command_takes_what() {
    let world = find("ar_world").unwrap().parameters()["properties"].take();
    let says = |field: &Value, words| field["description"].as_str().unwrap().contains(words);
    assert!(says(&world["command"], "apply(requestId,baseRevision?,operations)"));
    let operation = &world["payload"]["properties"]["operations"]["items"];
    assert!(says(&operation["properties"]["op"], "entity.delete|joint.delete(id)"));
    assert_eq!(operation["required"], json!(["op"]));

    let blender = find("ar_blender").unwrap().parameters()["properties"].take();
    assert!(says(&blender["payload"]["properties"]["request_id"], "stop: Stop only this job."));
}

#[test]
fn hints_claim_no_more_safety_than_a_tool_has() {
    let named = |keep: fn(&Tool) -> bool| TOOLS.iter().filter(move |t| keep(t)).map(|t| t.name);
    assert!(
        named(|t| t.effect == Effect::ReadOnly).eq(["ar_request_capture", "ar_inspect_surface"])
    );
    for name in named(|tool| tool.reach == Reach::Closed) {
        // A Figment only records such addresses; the library is what reads them.
        let fetches = find(name).unwrap().reference().contains("http") && name != "ar_figment";
        assert!(!fetches, "{name} takes an address");
    }
    let hints = |name| find(name).unwrap().declaration(Dialect::Mcp)["annotations"].take();
    assert_eq!(hints("ar_blender"), json!({"destructiveHint": true, "openWorldHint": true}));
    assert_eq!(hints("ar_gesture"), json!({"destructiveHint": false, "openWorldHint": false}));
    assert_eq!(hints("ar_request_capture"), json!({"readOnlyHint": true, "openWorldHint": false}));
}

#[test]
fn the_reference_spells_out_what_the_schema_abridges() {
    let page = find("ar_world").unwrap().reference();
    assert!(page.contains("| `joint.stiffness` | a number from 0 to 10000 | `20` |"));
    assert!(page.contains("| `patch.transform` | as `entity.transform` above |"));
    assert!(page.contains(r"/workspace/\<file>") && page.contains(r"hinge\|slider"));
    assert!(!page.contains("`world.entities`"), "an export is handed back as it is");
}
