//! What is remembered, where, and how it is made to fit.

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_agent::{History, Settings};
use ngram_protocol::Action;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::{
    server::{APIS, KEY, Server, Step, call, refuse, say},
    support::{Talk, assert_has, capture, jpeg, settings, together},
};

fn kept_in(file: &Path, settings: Settings) -> Talk {
    Talk::with(settings, |agent| agent.history(History::at(file)))
}

/// Its result has 3,000 bytes.
fn long(number: usize) -> Step {
    call("ar_terminal", json!({"output": number.to_string()}))
}

/// Room for the tools, the prompt and a few long results.
fn small(api: &str, server: &Server) -> Settings {
    Settings { context: Some(9_000), ..settings(api, server) }
}

#[tokio::test]
async fn it_survives_restarts_and_changes_of_provider_as_text_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("history.json");
    for (turn, api) in APIS.into_iter().cycle().take(4).enumerate() {
        // Each server issues the same ids again.
        let server = Server::start([capture(0), say("A cup.")]);
        kept_in(&file, settings(api, &server)).ask("Look").await.unwrap();
        let first = &server.asked()[0];
        assert_eq!((first.results().len(), first.images().len()), (turn, 0));
        first.results().iter().for_each(|result| assert_has(result, "They are gone now"));
    }
    let stored = fs::read_to_string(&file).unwrap();
    assert!(stored.starts_with(r#"{"version":1,"#));
    for secret in [&BASE64_STANDARD.encode(jpeg(1)), KEY, "signed"] {
        assert!(!stored.contains(secret), "{stored}");
    }
}

#[tokio::test]
async fn a_process_that_dies_in_a_call_leaves_it_marked_unknown() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("history.json");
    let server = Server::start([together("", [capture(0), call("ar_go_idle", "{}")]), say("Hm.")]);
    let mut person = kept_in(&file, settings("chat", &server)).surface().await;
    person.say("Work").await;
    person.until(|it| json!(it)["message"] == "Rendering").await;

    kept_in(&file, settings("chat", &server)).ask("And?").await.unwrap();
    assert_has(server.last().results()[0], "never reached you");
    assert_has(server.last().results()[1], "may or may not have happened");
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_reported_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (file, server) = (folder.path().join("history.json"), Server::start([say("Hello.")]));
    let talk = kept_in(&file, settings("chat", &server));
    for (content, reason) in [("{\"vers", "EOF"), (r#"{"version":2,"exchanges":0}"#, "version 2")] {
        fs::write(&file, content).unwrap();
        let message = talk.ask("Hi").await.unwrap_err();
        assert_has(&message, "history.json");
        assert_has(&message, reason);
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
    }
    fs::remove_file(&file).unwrap();
    assert_eq!(talk.ask("Hi").await.unwrap(), "Hello.");
}

#[tokio::test]
async fn a_file_that_cannot_be_written_costs_no_answer() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start([say("Hello.")]);
    let talk = kept_in(&folder.path().join("absent/history.json"), settings("chat", &server));
    assert_has(&talk.ask("Hi").await.unwrap(), "Hello.\n\n(The conversation could not be saved");
}

#[tokio::test]
async fn old_tool_calls_go_before_old_words() {
    let script = (0..8).flat_map(|turn| [long(turn), say("Done.")]);
    let server = Server::start(script);
    let talk = Talk::with(small("chat", &server), |agent| agent);
    for turn in 0..8 {
        talk.ask(&format!("Request {turn}")).await.unwrap();
    }
    assert!(server.last().mentions("Request 0"));
    assert!((1..6).contains(&server.last().results().len()));
}

#[tokio::test]
async fn a_model_that_takes_less_than_was_thought_gets_less() {
    let too_long = refuse(400, "prompt is too long: 9001 tokens > 9000 maximum");
    let script = [long(1), long(2), say("Done."), too_long.clone(), say("Yes.")];
    let server = Server::start([&script[..], &vec![too_long; 9]].concat());
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("history.json");
    let talk = kept_in(&file, settings("anthropic", &server));
    talk.ask("Work").await.unwrap();
    assert_eq!(talk.ask("Sure?").await.unwrap(), "Yes.");
    assert!(server.last().results().is_empty() && server.last().mentions("Done."));

    assert_has(&talk.ask("And?").await.unwrap_err(), "too long for the model");
    assert_has(&fs::read_to_string(&file).unwrap(), "Done.");
}

#[tokio::test]
async fn a_message_that_can_never_fit_is_refused_and_not_kept() {
    let server = Server::start([say("Hello.")]);
    let talk = Talk::with(small("chat", &server), |agent| agent);
    assert_has(&talk.ask(&"word ".repeat(9_000)).await.unwrap_err(), "did not hear that");
    talk.ask("Hi").await.unwrap();
    assert_eq!(server.last().parts.len(), 1);
}

#[tokio::test]
async fn compacting_keeps_the_words_and_costs_no_request() {
    let server = Server::start([long(1), say("Done."), say("Yes.")]);
    let talk = Talk::new("chat", &server);
    talk.ask("Work").await.unwrap();
    let mut person = talk.surface().await;
    person.say("/compact").await;
    let report = json!(person.until(|it| matches!(it, Action::ContextStatus(_))).await.pop());
    assert_eq!((&report["messagesBefore"], &report["messagesAfter"]), (&json!(4), &json!(2)));
    talk.ask("Sure?").await.unwrap();
    assert_eq!((server.asked().len(), server.last().parts.len()), (3, 3));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A turn is a number of long results, a length of input, and whether it fails at its end.
    #[test]
    fn every_request_is_valid_fits_and_has_its_input(
        api in prop::sample::select(&APIS[..]),
        turns in prop::collection::vec((0..12usize, 1..4_000usize, any::<bool>()), 1..6),
    ) {
        let script = turns.iter().flat_map(|&(rounds, _, fails)| {
            (0..rounds).map(long).chain([if fails { Step::Cut("I") } else { say("Done.") }])
        });
        let server = Server::start(script);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let talk = Talk::with(small(api, &server), |agent| agent);
        for (number, &(_, length, fails)) in turns.iter().enumerate() {
            let input = format!("Turn {number} {}", "x".repeat(length));
            prop_assert_eq!(runtime.block_on(talk.ask(&input)).is_err(), fails);
            prop_assert!(server.last().mentions(&input));
        }
        for asked in server.asked() {
            prop_assert!(asked.body.to_string().len() < 9_000 * 3);
        }
    }
}
