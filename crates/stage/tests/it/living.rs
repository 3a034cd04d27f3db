use ngram_model::glam::{Quat, Vec3};
use ngram_stage::Pose;

use super::{
    assets::{LAMP, publish},
    glb::*,
    *,
};

async fn height(stage: &Stage, id: &str) -> f64 {
    seen(stage, id).await["worldPosition"][1].as_f64().unwrap()
}

#[tokio::test]
async fn the_clock_runs_only_while_something_moves() {
    let (stage, _, _folder) = fresh();
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    create(&stage, [ball("ball", 0.2)]).await;
    assert_eq!(tasks(), 1);
    assert_eq!(next_event(&stage, "collision").await["data"]["other"], "ground");
    while tasks() > 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(seen(&stage, "ball").await["sleeping"], true);
}

#[tokio::test(start_paused = true)]
async fn a_wait_for_an_event_that_never_comes_ends_empty() {
    let (stage, _, _folder) = fresh();
    let page = world(&stage, "events", json!({"wait": 30})).await.unwrap();
    assert_eq!(page["events"], json!([]));
}

#[tokio::test]
async fn one_patch_makes_a_blender_model_solid_and_it_follows_each_revision() {
    let (stage, shelf, folder) = manual();
    publish(&stage, &shelf, 1, squares(&[("Top", 0.0, RED)])).await;
    let level = json!({"position": [0, 1, 0], "rotation": [std::f64::consts::FRAC_PI_2, 0, 0]});
    patch(&stage, LAMP, json!({"transform": level, "physics": {"mode": "fixed"}})).await;
    create(&stage, [ball("ball", 1.2)]).await;
    stage.advance(90).await;
    assert!((height(&stage, "ball").await - 1.1).abs() < 0.01);
    drop(stage);

    let stage = reopen(&folder, &shelf);
    stage.advance(60).await;
    assert!((height(&stage, "ball").await - 1.1).abs() < 0.01);
    publish(&stage, &shelf, 2, squares(&[("Top", 3.0, RED)])).await;
    settled(&stage, LAMP).await;
    stage.advance(120).await;
    assert!(height(&stage, "ball").await < 0.2);

    patch(&stage, LAMP, json!({"physics": {"mode": "dynamic"}})).await;
    stage.advance(120).await;
    assert!(height(&stage, LAMP).await < 0.05);
}

#[tokio::test]
async fn a_restart_needs_no_network_and_a_retry_fetches_afresh() {
    const URL: &str = "https://example.com/a.glb";
    let (stage, shelf, folder) = manual();
    shelf.put(URL, squares(&[("A", 0.0, RED)]));
    create(&stage, [asset("a", URL)]).await;
    settled(&stage, "a").await;
    drop(stage);

    let offline = Arc::new(Shelf::default());
    let stage = reopen(&folder, &offline);
    assert_eq!(settled(&stage, "a").await["bounds"]["max"][0], 0.5);
    offline.put(URL, squares(&[("A", 2.0, RED)]));
    world(&stage, "assets", json!({"command": "retry", "id": "a"})).await.unwrap();
    assert_eq!(settled(&stage, "a").await["bounds"]["max"][0], 2.5);
}

#[tokio::test]
async fn an_approach_ends_in_the_event_of_its_task() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "far", "transform": {"position": [2, 0, 0]}})]).await;
    let approach = || world(&stage, "perform", json!({"action": "approach", "target": "far"}));

    let first = approach().await.unwrap();
    world(&stage, "pause", json!({})).await.unwrap();
    assert_eq!(next_event(&stage, "perform.cancelled").await["data"]["taskId"], first["taskId"]);
    let second = approach().await.unwrap();
    stage.advance(120).await;
    assert_eq!(next_event(&stage, "perform.completed").await["data"]["taskId"], second["taskId"]);
    assert_eq!(stage.describe().context.agent.unwrap().position.unwrap().x, 1.3);
}

#[tokio::test]
async fn a_toy_falls_and_clearing_objects_keeps_the_rest_and_undoes() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "table", "transform": {"position": [9, 0, 0]}})]).await;
    perform(&stage, json!({"type": "action:spawn_toy", "objectId": "die", "toyType": "dice"}))
        .await
        .unwrap();
    programs::install(&stage, "p", &["die"], "").await.unwrap();
    stage.advance(120).await;
    assert!(height(&stage, "die").await < 0.2);

    perform(&stage, json!({"type": "action:clear_objects"})).await.unwrap();
    assert_eq!(
        stage.read(|world| (world.entity_count(), world.programs(None, false).len())).await,
        (1, 0)
    );
    world(&stage, "undo", json!({})).await.unwrap();
    assert_eq!(programs::inspect(&stage, "p").await["entityIds"], json!(["die"]));
}

#[tokio::test]
async fn a_panorama_that_cannot_be_read_leaves_the_sky_as_it_was() {
    let (stage, shelf, folder) = manual();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(64, 32).write_to(&mut png, image::ImageFormat::Png).unwrap();
    shelf.put("/good.png", png.into_inner());
    shelf.put("/bad.png", "junk");
    let configure = |url| json!({"command": "configure", "sky": {"type": "panorama", "url": url}});
    let report = world(&stage, "environment", configure("/good.png")).await.unwrap();
    assert!(world(&stage, "environment", configure("/bad.png")).await.is_err());
    drop(stage);
    let page = world(&reopen(&folder, &shelf), "observe", json!({})).await.unwrap();
    assert_eq!(
        [&page["environment"]["config"], &page["environment"]["status"]],
        [&report["config"], &json!("ready")]
    );
}

#[tokio::test]
async fn a_hand_throws_catches_and_leaves_an_edit_that_is_stored() {
    let (stage, shelf, folder) = manual();
    create(&stage, [ball("ball", 1.0)]).await;
    let at = |height| Pose { position: Vec3::Y * height, rotation: Quat::IDENTITY };
    let grab = || stage.grab("xr:left".parse().unwrap(), "ball".parse().unwrap(), at(1.0));

    let grip = grab().await.unwrap();
    let second = grip.join("xr:right".parse().unwrap(), at(2.0)).await.unwrap();
    second.release(Vec3::ZERO).await.unwrap();
    grip.move_to(at(3.0)).await.unwrap();
    grip.release(Vec3::Y * 5.0).await.unwrap();
    stage.advance(20).await;
    let grip = grab().await.unwrap();
    let caught = height(&stage, "ball").await;
    stage.advance(20).await;
    assert!(caught > 4.0 && height(&stage, "ball").await == caught);
    grip.release(Vec3::ZERO).await.unwrap();
    drop(stage);

    let stage = reopen(&folder, &shelf);
    assert_eq!((height(&stage, "ball").await, revision(&stage)), (caught, 3));
}

#[tokio::test]
async fn a_late_viewer_can_read_where_the_body_went() {
    let (stage, _, _folder) = manual();
    perform(&stage, json!({"type": "action:move_to", "target": "left"})).await.unwrap();
    stage.advance(300).await;
    let state = stage.presence().await;
    assert!(state.body.position[0] < -1.0, "{state:?}");
}
