//! `ask`, and `serve` with a model.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    provider::{APIS, KEY, Server, Step, call, say},
    support::{Home, Process, assert_has, blender, capture, create, execute, http},
};

/// Starts a command whose model is on `server`.
fn start(home: &Home, command: &[&str], api: &str, server: &Server) -> Process {
    let mut command = home.command(command);
    command.args(["--api", api, "--model", "test-model", "--base-url", &server.url]);
    Process::start(command.env("OPENAI_API_KEY", KEY).env("ANTHROPIC_API_KEY", KEY))
}

fn message(home: &Home, text: &str) -> Value {
    let body = json!({"text": text}).to_string();
    let (status, response) = http(&home.instance(), "POST /api/shells/stage/message", &body);
    assert_eq!(status, 200, "{response}");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn on_each_api_a_turn_looks_edits_looks_again_and_answers() {
    for api in APIS {
        let home = Home::new();
        home.call("ar_world", &create(&["crate"])).succeeded();
        let picture = || {
            let taken = home.call("ar_request_capture", &capture("crate")).succeeded().json();
            fs::read(home.path(taken["files"][0].as_str().unwrap())).unwrap()
        };
        let before = picture();
        let red =
            json!({"op": "entity.patch", "id": "crate", "patch": {"material": {"color": "red"}}});
        let paint =
            json!({"command": "apply", "payload": {"requestId": "red", "operations": [red]}});
        let look = call("ar_request_capture", capture("crate"));
        let server =
            Server::start([look.clone(), call("ar_world", paint), look, say("It is \x1b[1mred.")]);

        let ended = start(&home, &["ask", "Paint it"], api, &server).finish().succeeded();
        assert_eq!(ended.stdout, ["It is [1mred."]);
        assert_has(&ended.stderr, "ar_request_capture\nar_world\n");
        let (asked, after) = (server.asked(), picture());
        assert!(before != after && asked.len() == 4);
        assert!(asked[1].images()[0] == before && asked[3].images()[2] == after, "{api}");
        let history = fs::read_to_string(home.path("data/history.json")).unwrap();
        assert!(
            history.contains("Paint it") && !history.contains("/9j/") && !history.contains(KEY)
        );
    }
}

#[test]
fn every_way_in_gets_its_own_answer_from_one_history() {
    let home = Home::new();
    let served = Server::start([say("One."), say("Two."), say("Four.")]);
    let mut owner = start(&home, &["serve"], "chat", &served);
    owner.line();
    assert_eq!(message(&home, "First")["actions"][0]["text"], "One.");
    assert_eq!(home.run(&["ask", "Second"]).succeeded().stdout, ["Two."]);

    let own = Server::start([call("ar_world", create(&["gift"])), say("Three.")]);
    let mut guest = start(&home, &["ask", "-", "--tools", "world"], "anthropic", &own);
    guest.write("Third");
    assert_eq!(guest.finish().succeeded().stdout, ["Three."]);
    assert!(own.last().mentions("Two.") && !own.last().mentions(r#""name":"ar_blender""#));
    assert_eq!(home.entities(), ["gift"]);
    let printed = owner.end_by(Signal::SIGINT).succeeded().stdout.join("\n");
    assert_has(&printed, &format!("test-model at {}", served.url));

    start(&home, &["ask", "Fourth"], "responses", &served).finish().succeeded();
    assert!(["First", "Second", "Third", "gift"].iter().all(|it| served.last().mentions(it)));
}

#[test]
fn a_guests_turn_ends_on_anyones_stop_and_on_ctrl_c() {
    let home = Home::new();
    let _owner = home.serve(&[]);
    let server = Server::start([Step::Hang("Once"), Step::Hang("Once"), say("Yes?")]);
    let mut asking = start(&home, &["ask", "Tell a story"], "chat", &server);
    server.await_hang();
    message(&home, "stop");
    server.await_hang();
    asking.finish().refused(1, "was stopped");

    let mut asking = start(&home, &["ask", "Another"], "chat", &server);
    server.await_hang();
    asking.end_by(Signal::SIGINT).exited(130);
    server.await_hang();
    start(&home, &["ask", "Hello"], "chat", &server).finish().succeeded();
    assert!(server.last().mentions("Another"));
}

#[test]
fn the_key_reaches_neither_blender_nor_the_log_and_a_job_costs_one_request() {
    let home = Home::new();
    let server = Server::start([
        call("ar_blender", blender("create", json!({}))),
        call("ar_blender", execute("import os, time\ntime.sleep(0.3)\nprint(dict(os.environ))")),
        Step::Fail("Well", json!({"message": format!("You sent {KEY}")})),
    ]);
    let ended = start(&home, &["ask", "Look around"], "chat", &server).finish().exited(1);
    assert_has(&ended.stderr, "You sent …");
    assert_has(server.last().results()[1], "PYTHONUTF8");
    assert!(!ended.stderr.contains(KEY) && !server.last().mentions(KEY));
    assert_eq!(server.asked().len(), 3);
}

#[test]
fn a_model_that_is_not_fully_named_is_refused_before_anything_starts() {
    let home = Home::new();
    let local = ["--base-url", "http://127.0.0.1:1"];
    home.run(&[&["serve", "--model", "m"], &local[..]].concat()).refused(1, "--api");
    home.run(&[&["ask", "Hi", "--api", "chat"], &local[..]].concat()).refused(1, "--model");
    home.run(&["serve", "--api", "gemini"]).refused(2, "responses, chat or anthropic");
    home.run(&["serve", "--bridge", "ws://127.0.0.1:1", "--model", "m"]).refused(2, "--bridge");
    home.run(&["serve", "--bridge", "127.0.0.1:1"]).refused(1, "not a URL");
    assert!(!home.path("data").exists());
    home.run(&["ask", "Hi"]).refused(1, "No model is named");
}

#[test]
fn a_shell_gives_the_model_the_prompt_and_only_the_files_that_it_names() {
    let (home, server) = (Home::new(), Server::start([say("I am Ada.")]));
    fs::create_dir_all(home.path("data/my bodies")).unwrap();
    fs::write(home.path("data/my bodies/ada #1.vrm"), "a body").unwrap();
    let shell = format!(
        "name: Ada\nprompt: Be brief.\nmodel: 'my bodies/ada #1.vrm'\nmemory: {{path: notes}}\n\
         binding:\n  api: responses\n  model: small\n  baseUrl: {}\n  options: {{temperature: 0.5}}",
        server.url
    );
    fs::write(home.path("data/shell.yaml"), shell).unwrap();
    let mut owner = Process::start(home.command(&["serve"]).env("OPENAI_API_KEY", KEY));
    owner.line();
    assert_eq!(message(&home, "Who are you?")["actions"][0]["text"], "I am Ada.");
    let asked = server.last().body;
    assert_has(asked["instructions"].as_str().unwrap(), "Your name is Ada.\n\nBe brief.");
    assert_eq!((&asked["temperature"], &asked["store"]), (&json!(0.5), &json!(false)));

    let get = |path| http(&home.instance(), &format!("GET /shells/stage/{path}"), "");
    let (status, response) = get("my%20bodies/ada%20%231.vrm");
    assert!(status == 200 && response.ends_with("a body"));
    assert_has(&response, "content-security-policy: sandbox");
    for private in ["token", "shell.yaml", "history.json", "my%20bodies/../token"] {
        assert_eq!(get(private).0, 404);
    }
    let report = home.run(&["doctor"]).stdout.join("\n");
    assert_has(&report, "(not used here: memory)");
    assert_has(&report, &format!("small at {}", server.url));

    fs::write(home.path("other.yaml"), "name: Bob").unwrap();
    home.run(&["ask", "Hi", "--shell", "other.yaml"]).refused(1, "without the shell other.yaml");
}
