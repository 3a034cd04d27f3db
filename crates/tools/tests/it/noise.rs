//! Calls that no model would make on purpose.

use ngram_tools::{Call, FailureCode, TOOLS, arguments::World};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

fn any_json() -> BoxedStrategy<Value> {
    let odd = json!(["", "null", "[1,2,3]", "{", "1e999", "-0", "~1/", "lamp", 1e300, u64::MAX]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
        select(odd.as_array().unwrap().clone()),
    ];
    let nest = |inner: BoxedStrategy<Value>| {
        let key = prop_oneof![any::<String>(), "x|y|z|0|id|op|command|payload"];
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..4).prop_map(Value::from_iter),
        ]
    };
    leaf.prop_recursive(3, 16, 4, nest).boxed()
}

/// Values that mostly follow `schema`, so that the noise gets past the first field.
fn roughly(schema: &Value) -> BoxedStrategy<Value> {
    let fitting = match schema["type"].as_str().unwrap() {
        _ if let Some(words) = schema["enum"].as_array() => select(words.clone()).boxed(),
        "boolean" => any::<bool>().prop_map(Value::from).boxed(),
        "integer" => (0..600).prop_map(Value::from).boxed(),
        "number" => (0.0..2.0).prop_map(Value::from).boxed(),
        "string" => "a|red|https://example\\.com/a".prop_map(Value::from).boxed(),
        "array" => {
            prop::collection::vec(roughly(&schema["items"]), 2..4).prop_map(Value::from).boxed()
        }
        _ => {
            let fields = schema["properties"].as_object().cloned().unwrap_or_default();
            let entries = fields.iter().map(|(name, field)| {
                let required =
                    schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
                let odds = if required { 0.97 } else { 1.5 / (1.0 + fields.len() as f64) };
                prop::option::weighted(odds, (Just(name.clone()), roughly(field)))
            });
            entries
                .collect::<Vec<_>>()
                .prop_map(|all| all.into_iter().flatten().collect::<Value>())
                .boxed()
        }
    };
    prop_oneof![12 => fitting, 1 => any_json()].boxed()
}

fn any_call() -> impl Strategy<Value = (&'static str, Value)> {
    // A larger schema has more corners, so it is tried more often.
    let calls = TOOLS.iter().map(|tool| {
        let schema = tool.parameters();
        (schema.to_string().len() as u32, (Just(tool.name), roughly(&schema)))
    });
    prop::strategy::Union::new_weighted(calls.collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_call_is_read_or_refused_in_a_few_sentences((name, arguments) in any_call()) {
        let as_text = Call::parse(name, arguments.to_string().into());
        let outcome = Call::parse(name, arguments.clone());
        if arguments.is_object() {
            prop_assert_eq!(&outcome, &as_text);
        }
        match outcome {
            Ok(Call::World(World(command))) => {
                prop_assert_eq!(Call::parse(name, json!(command)), Ok(Call::World(World(command))));
            }
            Ok(_) => {}
            Err(refusal) => {
                prop_assert_eq!(refusal.code, FailureCode::InvalidArgument);
                prop_assert!(refusal.path.is_some() || !arguments.is_object(), "{refusal}");
                prop_assert!(refusal.message.len() < 4_000, "{refusal}");
            }
        }
    }
}
