//! A mind across a bridge, and motions from a provider.

use std::{future::pending, sync::Arc};

use async_trait::async_trait;
use ngram_spatial::{
    Listen, Mind, Role, Shared, Spatial, Toolbox,
    gateway::{Access, Bridge, Clip, Motion, MotionProvider, Server},
    protocol::{Action, Receipt, wire::ClipFormat},
    session::{Binding, Turn, TurnError},
    tools::{Failure, FailureCode},
};
use serde_json::json;
use tokio::sync::Notify;

use crate::support::*;

/// Models a cube with tools of its own, and looks at it on whatever surface it has.
struct Sculptor(Spatial);

#[async_trait]
impl Binding for Sculptor {
    async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
        while self.0.router().sessions().is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
        execute(&self.0, CUBE).await.ok()?;
        let look = json!({"options": {"target": "blender.remote.p", "size": 256}});
        let seen = self.0.call("ar_request_capture", look).await.ok()?;
        Ok(format!("{} I saw {}.", turn.briefing.unwrap_or_default(), seen.images.len()))
    }
}

#[tokio::test]
async fn the_stage_is_the_surface_of_a_far_entity_and_loads_its_previews() {
    let far = Fixture::with_project(Spatial::builder().without_stage()).await;
    let entity = far.entity("far", "Far").unwrap().binding(Arc::new(Sculptor(far.clone())));
    let server = Server::loopback(0, Access::random()).unwrap();
    let mind =
        Mind::Bridge { url: Some(server.url()), token: Some(server.access().token().into()) };
    tokio::spawn(Bridge::new(entity).serve(server, pending()));

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("shell.yaml"), "name: Ada").unwrap();
    let builder = Spatial::builder().data_dir(&folder).mind(mind);
    let near = Shared::new(builder, Listen { port: Some(0), ..Listen::default() });
    assert_eq!(near.ask("Sculpt", &drop).await.unwrap(), "Your name is Ada. I saw 1.");
    assert_eq!(entities(&near).await[0]["id"], "blender.remote.p");

    let Ok(Role::Owner(spatial, _)) = near.open().await else { panic!("it lost its folder") };
    assert_eq!(spatial.router().sessions().len(), 1);
    done(create(&near, json!({"id": "ours"})).await);
}

/// Never finishes a motion called `forever`.
#[derive(Default)]
struct Animator(Notify);

#[async_trait]
impl MotionProvider for Animator {
    async fn generate(&self, motion: &Motion) -> Result<Clip, Failure> {
        if motion.prompt == "forever" {
            self.0.notify_one();
            pending::<()>().await;
        }
        let url = "http://127.0.0.1:1/bow.glb".into();
        Ok(Clip { url, format: ClipFormat::Glb, name: None, r#loop: None })
    }
}

#[tokio::test]
async fn a_motion_plays_on_the_stage_and_on_other_surfaces_and_can_be_stopped() {
    let animator = Arc::new(Animator::default());
    let tools = Fixture::new(Spatial::builder().motion(animator.clone()));
    let generate = |prompt| tools.call("ar_generate_motion", json!({"prompt": prompt}));
    generate("bow").await.ok().unwrap();
    let context = tools.router().choose(None).unwrap().describe().context;
    assert_eq!(json!(context)["agent"]["animation"], "generated-motion");

    let (_connected, mut surface) = tools.connect("headset");
    let play = async {
        let action = surface.next_action().await.unwrap();
        surface.settle(Receipt { completed_action_id: action.action_id, ..Receipt::accepted() });
        action.message
    };
    let (outcome, played) = tokio::join!(generate("bow"), play);
    assert!(outcome.error.is_none() && matches!(played, Action::PlayMotionClip { .. }));

    let stop = async {
        animator.0.notified().await;
        tools.stop().await;
    };
    refused(tokio::join!(generate("forever"), stop).0, FailureCode::Cancelled);
}

#[tokio::test]
async fn without_a_provider_a_motion_fails_at_once_and_says_how_to_set_one() {
    let tools = Fixture::new(Spatial::builder());
    let _never_answers = tools.connect("headset");
    let outcome = tools.call("ar_generate_motion", json!({"prompt": "bow"})).await;
    assert!(refused(outcome, FailureCode::Unavailable).contains("NGRAM_AR_MOTION_PROVIDER_URL"));
}
