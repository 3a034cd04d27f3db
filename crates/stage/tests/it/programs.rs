use ngram_model::glam::{Quat, Vec3};
use ngram_protocol::wire::FailureCode;
use ngram_stage::Pose;

use super::*;

pub(crate) const COUNTER: &str = "return { tick() { api.state.n = (api.state.n ?? 0) + 1; } };";

async fn program(stage: &Stage, payload: Value) -> Result<Value, Failure> {
    world(stage, "program", payload).await
}

pub(crate) async fn install(
    stage: &Stage,
    id: &str,
    scope: &[&str],
    source: &str,
) -> Result<Value, Failure> {
    let record = json!({"id": id, "entityIds": scope, "source": source});
    program(stage, json!({"command": "install", "program": record})).await
}

pub(crate) async fn inspect(stage: &Stage, id: &str) -> Value {
    program(stage, json!({"command": "inspect", "id": id})).await.unwrap()[0].clone()
}

fn emitting(operation: Value) -> String {
    format!("return {{ tick() {{ api.emit([{operation}]); }} }};")
}

#[tokio::test]
async fn a_program_steps_at_its_rate_sees_the_world_and_changes_it_without_a_revision() {
    let (stage, _, _folder) = manual();
    create(&stage, [ball("ball", 9.0), json!({"id": "shadow"})]).await;
    let source = "return { tick() {
        const y = api.get('ball').worldPosition[1];
        api.emit([{op: 'entity.patch', id: 'shadow', patch: {transform: {position: [api.params.x ?? 0, y, 0]}}}]);
        console.log(api.get('shadow').transform.position[0]);
    } };";
    install(&stage, "follow", &["ball", "shadow"], source).await.unwrap();
    stage.advance(30).await;
    program(&stage, json!({"command": "parameters", "id": "follow", "params": {"x": 7}}))
        .await
        .unwrap();
    stage.advance(30).await;

    let info = inspect(&stage, "follow").await;
    assert_eq!(json!([info["status"], info["frames"], info["time"]]), json!(["running", 20, 1.0]));
    assert_eq!(info["log"][19]["text"], "7");
    let [ball, shadow] = [seen(&stage, "ball").await, seen(&stage, "shadow").await];
    assert_eq!((&shadow["worldPosition"][1], revision(&stage)), (&ball["worldPosition"][1], 1));
}

#[tokio::test]
async fn a_source_that_does_not_start_says_where_and_leaves_the_earlier_program() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "a"})]).await;
    install(&stage, "p", &["a"], COUNTER).await.unwrap();

    let failure = install(&stage, "p", &["a"], "\nreturn {;").await.unwrap_err();
    assert!(failure.message.contains("line 2, column"), "{failure}");
    let failure = install(&stage, "p", &["a", "b"], COUNTER).await.unwrap_err();
    assert_eq!(failure.path.unwrap(), "payload.program.entityIds[1]");
    stage.advance(6).await;
    assert_eq!(inspect(&stage, "p").await["state"]["n"], 2);
}

#[tokio::test]
async fn without_the_line_in_main_only_programs_are_refused() {
    let (stage, _, _folder) = fresh();
    create(&stage, [json!({"id": "a"})]).await;
    let failure = install(&stage, "p", &["a"], COUNTER).await.unwrap_err();
    assert!(
        failure.code == FailureCode::Unavailable && failure.message.contains("init_programs()")
    );
}

#[tokio::test]
async fn what_is_forbidden_ends_that_program_alone_and_commits_nothing() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "mine"}), json!({"id": "theirs"}), json!({"id": "doomed"})]).await;
    let patch = |id, patch| json!({"op": "entity.patch", "id": id, "patch": patch});
    let cases = [
        (patch("theirs", json!({"visible": false})), "not in the program's entityIds"),
        (patch("mine", json!({"name": "x"})), "may patch only"),
        (json!({"op": "entity.delete", "id": "mine"}), "may emit only"),
        (json!({"op": "body.impulse", "id": "mine", "impulse": [0, 1, 0]}), "operations[1].id"),
    ];
    for (index, (operation, _)) in cases.iter().enumerate() {
        let hide = patch("mine", json!({"visible": false}));
        let source =
            format!("return {{ tick() {{ api.state.n = 1; api.emit([{hide}, {operation}]); }} }};");
        install(&stage, &format!("p{index}"), &["mine"], &source).await.unwrap();
    }
    install(&stage, "orphan", &["doomed"], COUNTER).await.unwrap();
    install(&stage, "sound", &["mine"], COUNTER).await.unwrap();
    apply(&stage, [json!({"op": "entity.delete", "id": "doomed"})]).await.unwrap();
    stage.advance(9).await;

    for (index, (_, reason)) in cases.iter().enumerate() {
        let info = inspect(&stage, &format!("p{index}")).await;
        assert!(
            info["error"].as_str().unwrap().contains(reason) && info["state"] == json!({}),
            "{info}"
        );
    }
    assert_eq!(inspect(&stage, "sound").await["state"]["n"], 3);
    assert_eq!(seen(&stage, "mine").await["visible"], true);

    create(&stage, [json!({"id": "doomed"})]).await;
    let receipt = world(&stage, "resume", json!({})).await.unwrap();
    assert!(receipt["note"].as_str().unwrap().contains("orphan"));
    assert_eq!(inspect(&stage, "orphan").await["status"], "failed");
    program(&stage, json!({"command": "resume", "id": "orphan"})).await.unwrap();
    stage.advance(3).await;
    assert_eq!(inspect(&stage, "orphan").await["state"]["n"], 1);
}

#[tokio::test]
async fn an_endless_loop_is_stopped_while_the_world_and_the_other_programs_go_on() {
    let folder = tempfile::tempdir().unwrap();
    // Long enough that whatever happens below happens while the loops still run.
    let budgets = Budgets { step: Duration::from_secs(3), ..Budgets::default() };
    let options = Options::default().programs(Host::for_tests().with_budgets(budgets));
    let stage = options.open(folder.path(), Arc::new(Shelf::default())).unwrap();
    create(&stage, [json!({"id": "a"})]).await;
    install(&stage, "sound", &["a"], COUNTER).await.unwrap();
    let stuck = "return { tick() { Array.prototype.reverse.call({ length: 2 ** 40 }); } };";
    install(&stage, "stuck", &["a"], stuck).await.unwrap();
    let frames = inspect(&stage, "sound").await["frames"].as_u64().unwrap();

    create(&stage, [ball("ball", 0.5)]).await;
    assert_eq!(next_event(&stage, "collision").await["target"], "ball");
    assert_eq!(inspect(&stage, "stuck").await["status"], "running");
    assert!(inspect(&stage, "sound").await["frames"].as_u64().unwrap() > frames);
    let failed = next_event(&stage, "program.failed").await;
    assert!(
        failed["target"] == "stuck"
            && failed["data"]["error"].as_str().unwrap().contains("stopped")
    );
}

#[tokio::test]
async fn a_restart_resumes_what_ran_and_only_that() {
    let (stage, shelf, folder) = manual();
    create(&stage, [ball("ball", 9.0)]).await;
    install(&stage, "on", &["ball"], COUNTER).await.unwrap();
    install(&stage, "off", &["ball"], COUNTER).await.unwrap();
    stage.advance(15).await;
    program(&stage, json!({"command": "pause", "id": "off"})).await.unwrap();
    stage.advance(15).await;
    let before = seen(&stage, "ball").await;
    drop(stage);

    let stage = reopen(&folder, &shelf);
    assert_eq!(seen(&stage, "ball").await["transform"], before["transform"]);
    stage.advance(15).await;
    let [on, off] = [inspect(&stage, "on").await, inspect(&stage, "off").await];
    assert_eq!(json!([on["state"], on["time"], off["state"]]), json!([{"n": 15}, 0.75, {"n": 5}]));
}

#[tokio::test]
async fn a_stop_pauses_the_world_and_a_time_out_does_not() {
    let (stage, shelf, folder) = manual();
    create(&stage, [json!({"id": "a"})]).await;
    install(&stage, "p", &["a"], COUNTER).await.unwrap();
    for (reason, status) in [("timeout", "running"), ("stopped", "paused")] {
        let action = json!({"type": "action:turn_cancelled", "reason": reason});
        stage.perform(serde_json::from_value(action).unwrap()).await.unwrap();
        assert_eq!(inspect(&stage, "p").await["status"], status);
    }
    drop(stage);
    assert_eq!(
        world(&reopen(&folder, &shelf), "observe", json!({})).await.unwrap()["paused"],
        true
    );
}

#[tokio::test]
async fn a_program_hears_a_control_and_yields_to_a_hand() {
    let (stage, _, _folder) = manual();
    let id = |text: &str| text.parse().unwrap();
    let cart = json!({"id": "cart", "kind": "group"});
    create(
        &stage,
        [cart, json!({"id": "box", "parent": "cart"}), json!({"id": "go", "kind": "control"})],
    )
    .await;
    let drive = emitting(
        json!({"op": "entity.patch", "id": "cart", "patch": {"transform": {"position": [5, 0, 0]}}}),
    );
    install(&stage, "drive", &["cart"], &drive).await.unwrap();
    install(&stage, "ear", &["go"], "return { event(e) { api.state[e.type] = e.actor; } };")
        .await
        .unwrap();

    let pose = Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY };
    let grip = stage.grab(id("xr:left"), id("box"), pose).await.unwrap();
    stage.use_control(id("xr:right"), id("go"), None).await.unwrap();
    stage.advance(6).await;
    assert_eq!(inspect(&stage, "ear").await["state"], json!({"control": "xr:right"}));
    assert_eq!(seen(&stage, "cart").await["worldPosition"][0], 0.0);

    drop(grip);
    assert_eq!(next_event(&stage, "release").await["actor"], "xr:left");
    stage.advance(3).await;
    assert_eq!(seen(&stage, "cart").await["worldPosition"][0], 5.0);
}

#[tokio::test]
async fn a_feed_reaches_its_program() {
    const URL: &str = "/api/shells/stage/blender/p/feeds/tide.json";
    let (stage, shelf, _folder) = manual();
    create(&stage, [json!({"id": "a"})]).await;
    shelf.put(URL, r#"{"level": 3}"#);
    let source = "return { tick() { api.state.level = api.data?.level; } };";
    let install = |url| {
        let record =
            json!({"id": "p", "entityIds": ["a"], "source": source, "dataSource": {"url": url}});
        program(&stage, json!({"command": "install", "program": record}))
    };
    assert_eq!(
        install("/workspace/a.json").await.unwrap_err().path.unwrap(),
        "payload.program.dataSource.url"
    );
    install(URL).await.unwrap();
    while inspect(&stage, "p").await["dataStatus"]["status"] != "ready" {}
    stage.advance(3).await;
    assert_eq!(inspect(&stage, "p").await["state"]["level"], 3);
}

#[tokio::test]
async fn the_example_scenes_run_and_replay_exactly() {
    let run = async || {
        let (stage, _, _folder) = manual();
        for scene in ["workshop", "garden"] {
            world(&stage, scene, json!({})).await.unwrap();
            assert_eq!(
                world(&stage, scene, json!({})).await.unwrap_err().code,
                FailureCode::Conflict
            );
        }
        let start = world(&stage, "export", json!({})).await.unwrap();
        stage.advance(40).await;
        let end = world(&stage, "export", json!({})).await.unwrap();
        assert!(end["programs"].as_array().unwrap().iter().all(|it| it["error"].is_null()));
        assert!(start["world"] != end["world"]);
        end
    };
    assert!(run().await == run().await);
}

#[tokio::test(start_paused = true)]
async fn no_tick_of_the_real_clock_waits_for_a_program() {
    let folder = tempfile::tempdir().unwrap();
    let budgets = Budgets { step: Duration::from_secs(60), ..Budgets::default() };
    let options = Options::default().programs(Host::for_tests().with_budgets(budgets));
    let stage = options.open(folder.path(), Arc::new(Shelf::default())).unwrap();
    create(&stage, [json!({"id": "a"})]).await;
    install(&stage, "slow", &["a"], "return { tick() { for (;;); } };").await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(stage.read(|world| world.ticks()).await >= 60);
}

#[tokio::test]
async fn a_platform_that_a_program_lifts_keeps_its_load() {
    let (stage, _, _folder) = manual();
    let at = |height| json!({"position": [0, height, 0]});
    let (size, physics) = (json!({"size": [2, 0.2, 2]}), json!({"mode": "kinematic"}));
    let lift = json!({"id": "lift", "geometry": size, "transform": at(1.0), "physics": physics});
    let load = json!({"id": "load", "transform": at(1.2), "physics": {"restitution": 0}});
    create(&stage, [lift, load]).await;
    let source = "return { tick() {
        api.emit([{op: 'entity.patch', id: 'lift', patch: {transform: {position: [0, 1 + api.time, 0]}}}]);
    } };";
    install(&stage, "rise", &["lift"], source).await.unwrap();
    stage.advance(9).await;
    for _ in 0..30 {
        stage.advance(1).await;
        let speed = seen(&stage, "load").await["velocity"][1].as_f64().unwrap();
        assert!((speed - 1.0).abs() < 0.3, "{speed}");
    }
}
