use ngram_protocol::{
    limits,
    program::{FeedState, FeedStatus, Json, Level, Start, Step},
    wire::Millis,
};
use ngram_script::Host;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{at, data, logged, program, run, started, tick, ticking};

fn raw(value: Value) -> Json {
    Json::of(&value).expect("it is JSON")
}

#[test]
fn the_manuals_example_bobs_a_buoy() {
    let manual = include_str!("../../../../docs/programs.md");
    let source = manual.split("```js\n").nth(1).unwrap().split("```").next().unwrap();
    let step = Step {
        params: data(json!({"rest": 1})),
        entities: vec![(
            "buoy".parse().unwrap(),
            raw(json!({"transform": {"position": [3, 0, 4]}})),
        )],
        events: vec![raw(json!({"type": "control", "data": {"value": 0.5}}))],
        ..at(std::f64::consts::FRAC_PI_4)
    };
    let output = &run(program(source), [step])[0];
    let patch = json!({"transform": {"position": [3, 1.5, 4]}});
    assert_eq!(
        json!(output.operations),
        json!([{"op": "entity.patch", "id": "buoy", "patch": patch}])
    );
    assert_eq!(output.state, data(json!({"height": 0.5})));
}

#[test]
fn the_first_evaluation_has_state_and_params_but_no_world() {
    let source = r#"
        api.state.seen = [api.state.old, api.params.p, api.time, api.dt, api.get("a"), api.data];
        api.emit([{ op: "entity.delete", id: "a" }]);"#;
    let (state, params) = (data(json!({"old": 1})), data(json!({"p": 2})));
    let start = Start { state, params, time: 9.0, ..program(source) };
    let (instance, output) = Host::for_tests().start(start).wait().unwrap();
    assert_eq!(output.state["seen"], json!([1, 2, 0, 0, null, null]));
    assert_eq!(output.operations, []);
    assert_eq!(instance.step(at(9.05)).wait().unwrap().1.operations, []);
}

#[test]
fn events_then_tick_are_awaited_in_order_as_methods() {
    let source = r#"
        const handlers = {
            async event(e) { await null; await null; console.log(e.n, this === handlers); },
            async tick(...given) { await null; console.log("tick", given.length, this === handlers); },
        };
        return Promise.resolve(handlers);"#;
    let step = Step { events: vec![raw(json!({"n": 1})), raw(json!({"n": 2}))], ..at(1.0) };
    assert_eq!(logged(&run(program(source), [step])[0]), ["1 true", "2 true", "tick 0 true"]);
}

#[test]
fn inputs_are_fresh_each_step_and_a_snapshot_left_out_stays() {
    let body = r#"console.log(api.params.n++, api.get("a").n++, api.data.n++, api.get("b"))"#;
    let one = json!({"n": 1});
    let later = Step { params: data(one.clone()), data: Some(raw(one.clone())), ..at(1.0) };
    let with =
        |snapshot| Step { entities: vec![("a".parse().unwrap(), raw(snapshot))], ..later.clone() };
    let outputs = run(ticking(body), [with(one), later.clone(), with(json!({"n": 5}))]);
    let lines: Vec<_> = outputs.iter().flat_map(logged).collect();
    assert_eq!(lines, ["1 1 1 null", "1 1 1 null", "1 5 1 null"]);
}

#[test]
fn the_feeds_status_is_passed_on() {
    let (received_at, checked_at) = (Millis(1), Millis(2));
    let data_status =
        FeedStatus { status: FeedState::Error, received_at, checked_at, error: "gone".into() };
    let output =
        &run(ticking("api.state.is = api.dataStatus"), [Step { data_status, ..at(1.0) }])[0];
    let expected = json!({"status": "error", "receivedAt": 1, "checkedAt": 2, "error": "gone"});
    assert_eq!(output.state["is"], expected);
}

#[test]
fn an_operation_is_copied_when_it_is_emitted() {
    let body = r#"
        const push = { op: "body.impulse", id: "a", impulse: [0, 1, 0], torque: undefined };
        api.emit([push]);
        push.id = "b";
        api.emit([push]);"#;
    let push = |id| json!({"op": "body.impulse", "id": id, "impulse": [0, 1, 0]});
    assert_eq!(json!(tick(body).unwrap().operations), json!([push("a"), push("b")]));
}

#[test]
fn a_world_program_finds_no_figment() {
    let output =
        tick(r#"console.log(api.self, api.part("a"), api.anchor("a"), api.property("a"))"#);
    assert_eq!(logged(&output.unwrap()), ["null null null undefined"]);
    for writer in ["setProperty", "patch", "impulse", "motor", "signal"] {
        let fault = tick(&format!("try {{ api.{writer}('a', 1); }} catch {{}}")).unwrap_err();
        assert!(fault.message.contains(&format!("api.{writer} is for Figment")), "{fault}");
    }
}

#[test]
fn nothing_outside_the_realm_is_reachable() {
    let body = r#"
        const names = ["fetch", "process", "require", "std", "os", "WebSocket", "Worker", "print"];
        api.state.found = names.filter((name) => name in globalThis);
        for (const name of ["std", "os", "qjs:std", "./Cargo.toml"]) {
            await import(name).then(() => api.state.found.push(name), () => {});
        }"#;
    assert_eq!(tick(body).unwrap().state["found"], json!([]));
}

#[test]
fn the_log_shows_values_and_is_bounded() {
    let body = r#"
        const cycle = {}; cycle.self = cycle;
        console.warn("a", 1n, [{ b: 2 }], new Set([3]), new Error("e"), cycle, "\ud800");
        for (let i = 0; i < 1000; i++) console.log("é".repeat(5000));"#;
    let log = tick(body).unwrap().log;
    assert_eq!(log[0].level, Level::Warn);
    assert_eq!(log[0].text, "a 1 [{\"b\":2}] [3] Error: e [object Object] \u{fffd}");
    assert_eq!(log[1].text.chars().count(), limits::LOG_LINE_CHARS);
    assert_eq!(log.len(), limits::STEP_LOG_LINES + 1);
    assert_eq!(log[limits::STEP_LOG_LINES].text, "… and 969 more in this step");
}

#[test]
fn a_rejection_that_nothing_handles_is_logged() {
    let body = r#"Promise.reject(new Error("lost")); Promise.reject(1).catch(() => {});"#;
    assert_eq!(logged(&tick(body).unwrap()), ["Unhandled rejection: Error: lost"]);
}

#[test]
fn an_outcome_can_be_polled_for_and_is_given_once() {
    let mut pending = started(ticking("api.state.n = 1")).step(at(1.0));
    let outcome = std::iter::repeat_with(|| pending.try_take()).flatten().next().unwrap();
    assert_eq!(outcome.unwrap().1.state["n"], 1);
    assert!(pending.wait().unwrap_err().message.contains("already taken"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn text_and_numbers_cross_unchanged(
        name in prop::collection::vec(any::<char>(), 0..40),
        position in prop::array::uniform3(-10_000.0..10_000.0),
    ) {
        let patch = json!({"name": String::from_iter(name), "transform": {"position": position}});
        let params = data(json!({"op": "entity.patch", "id": "a", "patch": patch}));
        let body = "api.emit([api.params]); Object.assign(api.state, api.params);";
        let output = &run(ticking(body), [Step { params: params.clone(), ..at(1.0) }])[0];
        prop_assert_eq!(json!(output.operations), json!([params]));
        prop_assert_eq!(&output.state, &params);
    }
}
