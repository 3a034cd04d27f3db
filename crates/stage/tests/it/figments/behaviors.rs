use super::*;

async fn start(stage: &Stage, id: &str, preset: &str, definition: Value) {
    let attach = json!({"id": id, "preset": preset, "definition": definition, "start": true});
    figment(stage, "attach", attach).await.unwrap();
}

async fn number(stage: &Stage, id: &str, pointer: &str) -> f64 {
    seen(stage, id).await.pointer(pointer).unwrap().as_f64().unwrap()
}

#[tokio::test]
async fn a_lantern_pulses_and_a_person_switches_it_off() {
    let (stage, _, _folder) = manual();
    let bulb = json!({"id": "bulb", "kind": "light", "parent": "lamp"});
    create(&stage, [json!({"id": "lamp", "kind": "group"}), bulb]).await;
    start(&stage, "lamp", "lantern", json!({"parts": {"light": "bulb"}})).await;
    let mut glows = Vec::new();
    for _ in 0..3 {
        stage.advance(25).await;
        glows.push(number(&stage, "bulb", "/material/glow").await);
    }
    assert!(glows[0] > 1.95 && glows[0] <= 2.0 && glows[2] < 1.05 && glows[2] >= 1.0, "{glows:?}");

    assert!(stage.activate("xr:left".parse().unwrap(), "bulb".parse().unwrap()).await.unwrap());
    stage.advance(4).await;
    assert_eq!(next_event(&stage, "action").await["actor"], "xr:left");
    assert_eq!(
        next_event(&stage, "property").await["actor"],
        "program:figment.lamp.46adaad9068fe7b"
    );
    assert_eq!((number(&stage, "lamp", "/material/glow").await, revision(&stage)), (0.0, 2));
    assert_eq!(seen(&stage, "bulb").await["visible"], false);
}

#[tokio::test]
async fn a_kinetic_figment_drives_its_motor_or_else_turns() {
    let (stage, _, _folder) = manual();
    let post =
        json!({"id": "post", "transform": {"position": [0, 2, 0]}, "physics": {"mode": "fixed"}});
    create(&stage, [post, ball("wheel", 2.0), json!({"id": "top"})]).await;
    let axle = json!({"op": "joint.create", "joint": {"id": "axle", "a": "post", "b": "wheel"}});
    apply(&stage, [axle]).await.unwrap();
    start(
        &stage,
        "post",
        "kinetic",
        json!({"parts": {"wheel": "wheel"}, "joints": {"motor": "axle"}}),
    )
    .await;
    start(&stage, "top", "kinetic", json!({})).await;
    act(&stage, "post", "reverse").await;
    stage.advance(60).await;
    assert!(number(&stage, "wheel", "/angularVelocity/2").await < -0.8);
    assert!((number(&stage, "top", "/transform/rotation/1").await - 1.0).abs() < 0.05);
}

#[tokio::test]
async fn an_impact_figment_flares_when_it_lands_and_fades() {
    let (stage, _, _folder) = manual();
    create(&stage, [ball("orb", 0.3)]).await;
    start(&stage, "orb", "impact", json!({})).await;
    stage.advance(6).await;
    assert_eq!(number(&stage, "orb", "/material/glow").await, 0.0);
    stage.advance(14).await;
    assert!(number(&stage, "orb", "/material/glow").await > 1.0);

    stage.advance(60).await;
    act(&stage, "orb", "excite").await;
    stage.advance(60).await;
    assert!((number(&stage, "orb", "/material/glow").await - 5.0).abs() < 0.2);
}

#[tokio::test]
async fn a_behaviour_works_by_name_and_others_hear_its_signals() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "gun"}), ball("shot", 5.0)]).await;
    let source = r#"return {
        event({type, data}) {
            if (type !== "action") return;
            api.setProperty("shots", api.property("shots") + data.data.count);
            api.impulse("shot", [3, 0, 0]);
            api.signal("fired", {total: api.property("shots"), from: api.part().id});
        },
        tick() {
            api.state.gap = api.anchor("shot").position[1] - api.part("shot").worldPosition[1];
            api.state.none = [api.part("constructor"), api.anchor("toString"), api.property("x") ?? null];
        },
    };"#;
    let definition = json!({
        "parts": {"shot": "shot"}, "anchors": {"shot": {"part": "shot"}}, "actions": {"fire": {}},
        "properties": {"shots": {"editable": false}}, "behavior": {"source": source},
    });
    figment(&stage, "attach", json!({"id": "gun", "definition": definition})).await.unwrap();
    let listener = "return {event(e) { if (e.type === 'signal') api.state.heard = e.data; }}";
    let program = json!({"id": "ear", "source": listener, "entityIds": ["gun"]});
    world(&stage, "program", json!({"command": "install", "program": program})).await.unwrap();

    let fire = json!({"id": "gun", "action": "fire", "data": {"count": 2}});
    let event = figment(&stage, "action", fire).await.unwrap();
    assert!(event["note"].as_str().unwrap().contains("paused"), "{event}");
    control(&stage, "gun", "resume").await;
    stage.advance(20).await;
    let programs = control(&stage, "gun", "pause").await;
    assert_eq!(programs[0]["state"], json!({"gap": 0, "none": [null, null, null]}));
    assert_eq!(
        programs[1]["state"]["heard"],
        json!({"name": "fired", "data": {"total": 2, "from": "gun"}})
    );
    assert!(number(&stage, "shot", "/velocity/0").await > 2.0);

    let reset = control(&stage, "gun", "reset").await;
    assert_eq!(
        (&reset["behavior"]["frames"], property(&stage, "gun", "shots").await),
        (&json!(0), json!(2))
    );
}

#[tokio::test]
async fn a_behaviour_that_breaks_a_rule_fails_alone() {
    let (stage, _, _folder) = manual();
    let other = json!({"id": "other", "figment": {"properties": {"n": {}}}});
    create(&stage, [json!({"id": "toy", "figment": {"properties": {"n": {"max": 1}}}}), other])
        .await;
    let set = |source: String| {
        figment(&stage, "behavior", json!({"id": "toy", "source": source, "start": true}))
    };
    let failure = set("return {".into()).await.unwrap_err();
    assert!(failure.message.contains("did not start"), "{failure}");
    assert_eq!(view(&stage, "toy").await["definition"]["behavior"]["sourceChars"], 8);

    for (body, reason) in [
        ("api.patch('lid', {})", "\"lid\" is not among its parts"),
        ("api.setProperty('n', 2)", "from -10000 to 1"),
        (
            "api.emit([{op: 'figment.property', id: 'other', name: 'n', value: 1}])",
            "only the behaviour of",
        ),
        ("api.emit([{op: 'figment.signal', id: 'other', name: 'n'}])", "only the behaviour of"),
        ("for (let n = 0; n < 17; n++) api.signal('s')", "16 signals"),
        ("api.signal('s', {text: 'a'.repeat(2048)})", "the limit is 2048"),
    ] {
        set(format!("return {{tick() {{ {body}; }}}}")).await.unwrap();
        stage.advance(4).await;
        let error = view(&stage, "toy").await["behavior"]["error"].to_string().replace('\\', "");
        assert!(error.contains(reason), "{body}: {error}");
    }
}

#[tokio::test]
async fn starting_one_figment_in_a_paused_world_wakes_no_other() {
    let (stage, shelf, folder) = manual();
    create(&stage, [json!({"id": "a"}), json!({"id": "b"})]).await;
    start(&stage, "a", "lantern", json!({})).await;
    world(&stage, "pause", json!({})).await.unwrap();
    start(&stage, "b", "lantern", json!({})).await;
    drop(stage);

    let stage = reopen(&folder, &shelf);
    stage.advance(4).await;
    assert_eq!(number(&stage, "a", "/material/glow").await, 0.0);
    assert!(number(&stage, "b", "/material/glow").await > 1.0);
}
