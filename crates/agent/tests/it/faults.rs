//! Providers that refuse, break off or are not there.

use ngram_agent::Settings;
use ngram_protocol::Action;
use serde_json::json;

use crate::{
    server::{APIS, KEY, Part, Server, Step, refuse, say},
    support::{Talk, assert_has, settings},
};

fn busy(status: u16, header: &'static str, value: &'static str) -> Step {
    Step::Refuse(status, vec![("retry-after-ms", "1"), (header, value)], json!({"message": "Busy"}))
}

#[tokio::test]
async fn what_may_pass_is_tried_twice_more() {
    for (api, status) in APIS.into_iter().cycle().zip([408, 409, 429, 500, 503, 529]) {
        let server = Server::start([busy(status, "a", "b"), busy(status, "a", "b"), say("Here.")]);
        assert_eq!(Talk::new(api, &server).ask("Hi").await.unwrap(), "Here.", "{status}");
    }
    let server = Server::start([busy(400, "x-should-retry", "true"), Step::Cut(""), say("Here.")]);
    assert_eq!(Talk::new("chat", &server).ask("Hi").await.unwrap(), "Here.");
}

#[tokio::test]
async fn a_failure_is_a_clear_message_and_the_conversation_goes_on() {
    let later = |when| Step::Refuse(429, vec![("retry-after", when)], json!({}));
    let quota = json!({"code": "insufficient_quota", "message": "Pay."});
    let overloaded = json!({"type": "overloaded_error", "message": format!("No room for {KEY}")});
    let redirect = Step::Refuse(307, vec![("location", "/v1/elsewhere")], json!({}));
    let cases = [
        (vec![busy(429, "a", "b"); 3], "rate limit"),
        (vec![later("3600")], "Try again in 3600 s"),
        (vec![later("Fri, 01 Jan 2100 00:00:00 GMT")], "rate limit"),
        (vec![Step::Refuse(429, vec![], quota)], "out of credit"),
        (vec![busy(503, "x-should-retry", "false")], "HTTP 503: Busy"),
        (vec![refuse(404, "No model test-model")], "no such model"),
        (vec![redirect], "HTTP 307"),
        (vec![refuse(400, &format!("Bad key {KEY} here"))], "Bad key … here"),
        (vec![Step::Cut("I was")], "cut off"),
        (vec![Step::Fail("I was", overloaded)], "busy or failing"),
    ];
    for (api, (steps, expected)) in APIS.iter().flat_map(|api| cases.clone().map(|it| (api, it))) {
        let requests = steps.len();
        let server = Server::start([vec![say("Noted.")], steps, vec![say("Blue.")]].concat());
        let talk = Talk::new(api, &server);
        talk.ask("I like blue").await.unwrap();
        let message = talk.ask("What do I like?").await.unwrap_err();
        assert_has(&format!("{api}: {message}"), expected);
        assert!(!message.contains(KEY));

        assert_eq!(talk.ask("Again").await.unwrap(), "Blue.");
        assert_eq!(server.asked().len(), requests + 2);
        let said = server.last().parts.into_iter().filter(|it| matches!(it, Part::User(_)));
        let expected = ["I like blue", "What do I like?", "Again"].map(|it| Part::User(it.into()));
        assert_eq!(said.collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn a_cut_stream_closes_its_caption_before_the_error() {
    let server = Server::start([Step::Cut("I was")]);
    let mut person = Talk::new("chat", &server).surface().await;
    person.say("Hi").await;
    let seen = person.until(|it| matches!(it, Action::Error { .. })).await;
    assert!(matches!(*seen, [.., Action::SpeakStreamEnd { .. }, _]), "{seen:?}");
}

#[tokio::test]
async fn a_wrong_key_names_its_variable_and_is_not_repeated() {
    for (api, variable) in APIS.into_iter().zip(["OPENAI", "OPENAI", "ANTHROPIC"]) {
        let server = Server::start([]);
        let wrong = Settings { key: Some("sk-wrong".into()), ..settings(api, &server) };
        assert!(!format!("{wrong:?}").contains("sk-wrong"));
        let message = Talk::with(wrong, |agent| agent).ask("Hi").await.unwrap_err();
        assert_has(&message, &format!("Check {variable}_API_KEY"));
        assert!(!message.contains("sk-"));
    }
}

#[tokio::test]
async fn a_server_that_is_down_is_named() {
    // Bound but not listening, so that nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    let base_url = Some(format!("http://{address}/v1"));
    let down = Settings { base_url, ..Settings::new("chat".parse().unwrap(), "m") };
    let message = Talk::with(down, |agent| agent).ask("Hi").await.unwrap_err();
    assert_has(&message, &format!("The link to the model at {address} failed"));
    assert_has(&message, "refused");
}
