//! Where pictures go, how long they stay, and what is said when they cannot.

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_agent::Settings;
use ngram_session::Input;

use crate::{
    server::{APIS, Part, Server, call, refuse, say},
    support::{Talk, assert_has, capture, jpeg, settings, together},
};

fn view(bytes: &[u8]) -> Input {
    let image = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes));
    Input::View { image, prompt: Some("What is this?".into()) }
}

#[tokio::test]
async fn the_latest_two_results_keep_their_pixels_and_none_goes_unseen() {
    for api in APIS {
        let three = together("", (0..3).map(capture));
        let server = Server::start([three, capture(3), say("Fine."), say("Yes.")]);
        let talk = Talk::new(api, &server);
        talk.ask("Look").await.unwrap();
        talk.ask("Sure?").await.unwrap();
        let asked = server.asked();
        assert_eq!(asked[1].images(), [1, 2, 3].map(jpeg), "{api}");
        assert_eq!(asked[2].images(), [3, 4].map(jpeg));
        let gone = asked[2].results().into_iter().map(|it| it.contains("They are gone now"));
        assert_eq!(gone.collect::<Vec<_>>(), [true, true, false, false]);
        assert!(asked[3].images().is_empty());
    }
}

#[tokio::test]
async fn a_reply_that_asks_for_too_many_pictures_gets_the_first_and_is_told() {
    let server = Server::start([together("", (0..14).map(capture)), say("Enough.")]);
    Talk::new("anthropic", &server).ask("Look").await.unwrap();
    assert_eq!(server.last().images().len(), 12);
    assert_has(server.last().results()[13], "was not run");
}

#[tokio::test]
async fn on_chat_pictures_follow_all_tool_replies_and_an_assistant_can_come_between() {
    let script =
        [together("", [capture(0), call("ar_gesture", r#"{"gesture":"nod"}"#)]), say("Ok.")];
    let server = Server::start(script.clone());
    Talk::new("chat", &server).ask("Look").await.unwrap();
    let parts = server.last().parts;
    use Part::*;
    assert!(
        matches!(*parts, [.., Result(..), Result(..), User(_), User(_), Image(_)]),
        "{parts:?}"
    );

    let server = Server::start(script.clone()).like_mistral();
    let refusal = Talk::new("chat", &server).ask("Look").await.unwrap_err();
    assert_has(&refusal, "--assistant-before-images");

    let server = Server::start(script).like_mistral();
    let between = Settings { assistant_before_images: true, ..settings("chat", &server) };
    Talk::with(between, |agent| agent).ask("Look").await.unwrap();
    let parts = server.last().parts;
    assert!(matches!(*parts, [.., Result(..), Assistant(_), User(_), User(_), Image(_)]));
}

#[tokio::test]
async fn a_model_without_eyes_and_the_person_are_both_told() {
    for api in APIS {
        // What llama.cpp answers without a vision adapter.
        let blind = refuse(500, "image input is not supported - hint: provide the mmproj");
        let server = Server::start([capture(0), blind, say("It is there.")]);
        let answer = Talk::new(api, &server).ask("Look").await.unwrap();
        assert_has(&answer, "test-model did not take the pictures");
        assert!(server.last().images().is_empty());
        assert_has(server.last().results()[0], "NOT sent");
    }
}

#[tokio::test]
async fn a_model_known_or_said_to_have_no_eyes_is_never_sent_pixels() {
    for (model, no_images) in [("o3-mini", false), ("test-model", true)] {
        let server = Server::start([say("I cannot see.")]);
        let blind = Settings { model: Some(model.into()), no_images, ..settings("chat", &server) };
        let answer = Talk::with(blind, |agent| agent).send(view(&jpeg(1))).await.unwrap();
        assert_has(&answer, "has not seen them");
        assert!(server.last().mentions("You cannot be sent pictures"));
        assert!(server.last().images().is_empty() && server.last().mentions("NOT sent"));
    }
}

#[tokio::test]
async fn a_shared_view_starts_a_turn_and_outlasts_one_that_fails() {
    for api in APIS {
        let server = Server::start([refuse(400, "No."), say("A cup."), say("Yes.")]);
        let talk = Talk::new(api, &server);
        assert_has(&talk.send(view(b"no picture")).await.unwrap_err(), "no JPEG");
        talk.send(view(&jpeg(7))).await.unwrap_err();
        assert_eq!(talk.ask("Try again").await.unwrap(), "A cup.");
        talk.ask("Sure?").await.unwrap();
        let pictures: Vec<_> = server.asked().iter().map(|it| it.images().concat()).collect();
        assert_eq!(pictures, [jpeg(7), jpeg(7), vec![]], "{api}");
    }
}
