//! One client, a message a line.

use std::sync::Arc;

use ngram_mcp::LONGEST_MESSAGE;
use ngram_tools::{Dialect, Group, Selection, TOOLS};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{Client, ERAS, Era, Puppet, initialize, notification, outcome};

fn puppet() -> Arc<Puppet> {
    Arc::default()
}

async fn assert_still_serves(client: &mut Client) {
    assert_eq!(outcome(&client.call("ar_go_idle", json!({})).await)["status"], "completed");
}

#[tokio::test]
async fn both_eras_are_taught_the_loop_and_offered_every_tool() {
    for era in ERAS {
        let mut client = Client::silent(era, puppet()).await;
        let greeting = client.greet().await["result"].take();
        let instructions = greeting["instructions"].as_str().unwrap();
        assert!(instructions.contains("ar_request_capture") && instructions.len() < 2_000);
        assert!(greeting["capabilities"]["tools"].is_object());

        let list = client.ask("tools/list", json!({})).await["result"].take();
        let declared: Value = TOOLS.iter().map(|tool| tool.declaration(Dialect::Mcp)).collect();
        assert_eq!(list["tools"], declared);
        assert!(list.to_string().len() < 28_000);
        for key in ["resultType", "ttlMs", "cacheScope"] {
            assert_eq!(list.get(key).is_some(), era == Era::Discover, "{key} in {era:?}");
        }
    }
}

#[tokio::test]
async fn an_old_client_gets_the_version_that_it_asks_for() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::silent(Era::Initialize, puppet()).await;
        client.send(&initialize(version)).await;
        let greeting = client.receive().await["result"].take();
        assert_eq!(greeting["protocolVersion"], version);
        assert_eq!(greeting["serverInfo"]["name"], "ngram-spatial");
        assert_still_serves(&mut client).await;
    }
}

#[tokio::test]
async fn instructions_name_only_the_tools_on_offer() {
    let selection = Selection::new(puppet(), [Group::World]);
    let greeting = Client::silent(Era::Discover, Arc::new(selection)).await.greet().await;
    let instructions = greeting["result"]["instructions"].as_str().unwrap();
    assert!(instructions.contains("ar_world") && !instructions.contains("ar_blender"));
}

#[tokio::test]
async fn a_failed_call_is_a_result_for_the_model() {
    for era in ERAS {
        let mut client = Client::open(era, puppet()).await;
        let answer = client.call("ar_emote", json!({"emotion": "happy"})).await;
        assert_eq!(answer["result"]["isError"], false);
        assert_eq!(outcome(&answer)["result"], json!({"emotion": "happy"}));

        let answer = client.call("ar_emote", json!({"emotion": "hapy"})).await;
        assert_eq!(answer["result"]["isError"], true);
        assert_eq!(outcome(&answer)["error"]["path"], "emotion");

        let answer = client.call("ar_emot", json!({})).await;
        assert_eq!(outcome(&answer)["error"]["code"], "unknown_tool");
    }
}

#[tokio::test]
async fn arguments_may_be_absent_but_must_be_an_object() {
    for era in ERAS {
        let mut client = Client::open(era, puppet()).await;
        let absent = client.ask("tools/call", json!({"name": "ar_go_idle"})).await;
        assert_eq!(outcome(&absent)["status"], "completed");
        let text = client.call("ar_emote", json!("calm")).await;
        assert_eq!(text["error"]["code"], -32602);
        let nameless = client.ask("tools/call", json!({})).await;
        assert_eq!(nameless["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn progress_increases_and_stops_at_the_answer() {
    for era in ERAS {
        let toolbox = puppet();
        let mut client = Client::open(era, toolbox.clone()).await;
        client.start(1, json!({"name": "report", "_meta": {"progressToken": "t"}})).await;
        let mut reports = vec![];
        while let Some(report) = client.receive().await.get("params") {
            reports.push(report.clone());
            toolbox.step.notify_one();
        }
        assert_eq!(reports[0]["message"], "Fetching (90%)");
        assert_eq!(reports[1]["message"], "Unpacking");
        assert!(reports.len() <= 3, "a flood of reports is merged");
        assert!(reports.iter().all(|report| report["progressToken"] == "t"));
        assert!(reports.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()));
        assert_still_serves(&mut client).await;
    }
}

#[tokio::test]
async fn a_cancelled_call_is_dropped_and_never_answered() {
    for era in ERAS {
        let toolbox = puppet();
        let mut client = Client::open(era, toolbox.clone()).await;
        client.start(1, json!({"name": "hang"})).await;
        client.start(2, json!({"name": "hang"})).await;
        toolbox.until_hanging(2).await;
        // No progress arrives either, since no token asked for it.
        assert_still_serves(&mut client).await;

        client.send(&notification("cancelled", json!({"requestId": 1}))).await;
        toolbox.until_hanging(1).await;
        assert_still_serves(&mut client).await;
    }
}

#[tokio::test]
async fn closing_the_pipe_drops_calls_and_ends_the_server() {
    for era in ERAS {
        let toolbox = puppet();
        let mut client = Client::open(era, toolbox.clone()).await;
        client.start(1, json!({"name": "hang"})).await;
        toolbox.until_hanging(1).await;
        client.output.shutdown().await.unwrap();

        // A server that waited for the call instead would close without a word.
        assert_eq!(outcome(&client.receive().await)["status"], "unknown");
        client.server.await.unwrap().unwrap();
        assert_eq!(*toolbox.hanging.borrow(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_job_is_accepted_and_runs_on_until_the_pipe_closes() {
    let toolbox = puppet();
    let mut client = Client::open(Era::Initialize, toolbox.clone()).await;
    let publish = json!({"command": "publish", "payload": {"project_id": "lamp"}});
    let accepted = outcome(&client.call("ar_blender", publish).await);
    assert_eq!(accepted["status"], "accepted");
    assert!(accepted["result"]["job_id"].is_string());
    assert_eq!(*toolbox.hanging.borrow(), 1);

    client.output.shutdown().await.unwrap();
    toolbox.until_hanging(0).await;
}

#[tokio::test]
async fn a_client_may_leave_before_it_says_anything() {
    let Client { input, output, server, .. } = Client::silent(Era::Discover, puppet()).await;
    drop((input, output));
    server.await.unwrap().unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn a_script_piped_in_gets_its_answers() {
    use tokio::{io::AsyncReadExt, net::unix::pipe::pipe};

    for era in ERAS {
        let ((mut script, input), (output, mut answers)) = (pipe().unwrap(), pipe().unwrap());
        let list = era.request(1, "tools/list", json!({}));
        // A byte order mark, a Windows line end, a blank line and no last line end.
        script
            .write_all(format!("\u{feff}{}\r\n\n{list}", era.opening()).as_bytes())
            .await
            .unwrap();
        drop(script);

        let (server, mut text) = (ngram_mcp::McpServer::new(puppet()), String::new());
        let (served, read) =
            tokio::join!(server.serve(input, output), answers.read_to_string(&mut text));
        served.unwrap();
        read.unwrap();
        let answers: Vec<Value> = text.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
        assert_eq!(answers.len(), 2);
        assert_eq!(answers[1]["result"]["tools"].as_array().unwrap().len(), TOOLS.len());
    }
}

#[tokio::test]
async fn a_bad_line_is_refused_and_the_next_is_read() {
    let deep =
        format!(r#"{{"method": "x", "params": {}{}, "id": 6}}"#, "[".repeat(999), "]".repeat(999));
    let long = format!(r#"{{"id": 8, "method": "{}"}}"#, "x".repeat(LONGEST_MESSAGE));
    let cases: [(&[u8], i32, Value); 7] = [
        (b"hello", -32700, Value::Null),
        (b"\xff\xfe", -32700, Value::Null),
        (br#"{"jsonrpc": "2.0", "id": 4, "method": "tools/li"#, -32700, json!(4)),
        (br#"{"id": "five"}"#, -32600, json!("five")),
        (deep.as_bytes(), -32700, json!(6)),
        (b"[1, 2]", -32600, Value::Null),
        (long.as_bytes(), -32600, json!(8)),
    ];
    for era in ERAS {
        let mut client = Client::silent(era, puppet()).await;
        for greeted in [false, true] {
            client.send(&json!({"jsonrpc": "2.0", "id": 3, "result": {}})).await;
            for (line, code, id) in &cases {
                client.send_line(line).await;
                let refusal = client.receive().await;
                assert_eq!((&refusal["error"]["code"], &refusal["id"]), (&json!(code), id));
                assert!(refusal["error"]["message"].as_str().unwrap().contains("ignored"));
            }
            if !greeted {
                client.greet().await;
            }
            assert_still_serves(&mut client).await;
        }
    }
}

#[tokio::test]
async fn every_line_of_noise_gets_one_refusal() {
    let mut client = Client::open(Era::Initialize, puppet()).await;
    let noise = prop::collection::vec(b'!'..=u8::MAX, 1..200);
    let mut runner = TestRunner::deterministic();
    for _ in 0..200 {
        client.send_line(&noise.new_tree(&mut runner).unwrap().current()).await;
        assert!(client.receive().await["error"].is_object());
    }
    assert_still_serves(&mut client).await;
}

#[tokio::test]
async fn a_toolbox_that_panics_fails_one_call() {
    let mut client = Client::open(Era::Initialize, puppet()).await;
    assert_eq!(client.call("panic", json!({})).await["error"]["code"], -32603);
    assert_still_serves(&mut client).await;
}

#[tokio::test]
async fn calls_past_the_limit_are_refused_at_once() {
    let toolbox = puppet();
    let mut client = Client::open(Era::Discover, toolbox.clone()).await;
    for id in 1..=256 {
        client.start(id, json!({"name": "hang"})).await;
    }
    toolbox.until_hanging(256).await;
    assert_eq!(outcome(&client.call("hang", json!({})).await)["error"]["code"], "limit_exceeded");

    client.send(&notification("cancelled", json!({"requestId": 1}))).await;
    toolbox.until_hanging(255).await;
    assert_still_serves(&mut client).await;
}
