use futures::future::join_all;
use ngram_protocol::{limits::RESULT_BYTES, wire::FailureCode};

use super::*;

#[tokio::test]
async fn the_examples_in_capabilities_run_in_order() {
    let (folder, shelf) = (tempfile::tempdir().unwrap(), Arc::new(Shelf::default()));
    let stage =
        Options::default().programs(Host::for_tests()).open(folder.path(), shelf.clone()).unwrap();
    shelf.put("/workspace/vase.glb", glb::squares(&[("Vase", 0.0, glb::RED)]));
    let capabilities = world(&stage, "capabilities", json!({})).await.unwrap();
    assert!(capabilities.to_string().len() < RESULT_BYTES);

    for example in capabilities["examples"].as_array().unwrap() {
        let command = example["command"].as_str().unwrap();
        let result = world(&stage, command, example["payload"].clone()).await.unwrap();
        assert!(result["findings"][0].is_null(), "{result}");
    }
    let (table, vase) = (seen(&stage, "table").await, settled(&stage, "vase").await);
    assert!(seen(&stage, "blade").await["angularVelocity"][2].as_f64().unwrap() > 1.0);
    assert_eq!(table["bounds"]["min"][1], 0.0);
    assert_eq!(table["bounds"]["max"][1], vase["bounds"]["min"][1]);
}

#[tokio::test]
async fn the_fullest_page_fits_in_a_result() {
    let (stage, _, _folder) = fresh();
    create(&stage, (0..3000).map(|n| json!({"id": format!("{n:096}")}))).await;
    let mut ids: Vec<_> = (0..3000).map(|n| format!("{n:096}")).collect();
    ids.extend((0..9).map(|n| format!("x{n:095}")));

    for query in [json!({}), json!({"limit": 512, "ids": ids})] {
        let page = world(&stage, "observe", query).await.unwrap();
        assert!(page.to_string().len() < RESULT_BYTES - 200);
        assert!(page["total"] == 3000 && page["nextOffset"].is_number());
        assert_eq!(page["surface"]["scene"]["creations"]["count"], 3000);
    }
}

#[tokio::test]
async fn remove_object_deletes_an_entity_or_offers_the_nearest_id() {
    let (stage, _, _folder) = fresh();
    create(&stage, [json!({"id": "crate"})]).await;
    let remove = |id| perform(&stage, json!({"type": "action:remove_object", "objectId": id}));

    let failure = remove("a crate").await.unwrap_err();
    assert_eq!((failure.code, failure.path.as_deref()), (FailureCode::NotFound, Some("object_id")));
    assert!(failure.message.contains("Did you mean \"crate\"?"));
    assert_eq!(remove("crate").await.unwrap()["changed"], json!(["crate"]));
    assert_eq!(stage.describe().context.scene.unwrap().object_count, 0);
}

#[tokio::test]
async fn what_is_unsupported_says_what_works() {
    let (stage, _, _folder) = fresh();
    for (action, name) in [
        (
            json!({"type": "action:spawn_image", "objectId": "a", "url": "/a.png"}),
            "\"spawn_image\"",
        ),
        (json!({"type": "action:from_a_newer_peer"}), "support"),
    ] {
        let Failure { code, message, .. } = perform(&stage, action).await.unwrap_err();
        assert_eq!(code, FailureCode::Unsupported);
        assert!(message.contains(name), "{message}");
        assert!(stage.describe().tools.unwrap().iter().all(|tool| message.contains(tool)));
    }
}

#[tokio::test]
async fn of_edits_that_race_from_one_revision_exactly_one_wins() {
    let (stage, _, _folder) = fresh();
    let edit = |n| {
        let operations = [json!({"op": "entity.create", "entity": {"id": format!("e{n}")}})];
        let payload =
            json!({"requestId": format!("r{n}"), "baseRevision": 0, "operations": operations});
        world(&stage, "apply", payload)
    };
    let outcomes = join_all((0..16).map(edit)).await;
    assert_eq!((outcomes.iter().flatten().count(), revision(&stage)), (1, 1));
}
