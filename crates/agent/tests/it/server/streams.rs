//! A reply as each API streams it. Responses and Messages reason before they call.

use serde_json::{Value, json};

type Calls = [(String, String)];

/// The events up to the last of `words`, and the rest. `number` makes the ids unique.
pub(super) fn events(
    path: &str,
    number: usize,
    words: &str,
    calls: &Calls,
) -> (Vec<String>, Vec<String>) {
    let (start, end) = match path {
        "/v1/responses" => responses(number, words, calls),
        "/v1/messages" => anthropic(number, words, calls),
        _ => chat(number, words, calls),
    };
    (start.iter().map(frame).collect(), end.iter().map(frame).collect())
}

pub(super) fn error(path: &str, error: Value) -> String {
    frame(&match path {
        "/v1/responses" => {
            let response = json!({"id": "resp", "status": "failed", "error": error, "output": []});
            json!({"type": "response.failed", "response": response})
        }
        "/v1/messages" => json!({"type": "error", "error": error}),
        _ => json!({"error": error}),
    })
}

fn frame(event: &Value) -> String {
    match (event["type"].as_str(), event.as_str()) {
        (Some(kind), _) => format!("event: {kind}\ndata: {event}\n\n"),
        (_, Some(word)) => format!("data: {word}\n\n"),
        _ => format!("data: {event}\n\n"),
    }
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', ':'])
}

fn chat(number: usize, words: &str, calls: &Calls) -> (Vec<Value>, Vec<Value>) {
    let chunk = |delta: Value, finish: Option<&str>| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
        json!({"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]})
    };
    let mut start = vec![chunk(json!({"role": "assistant"}), None)];
    start.extend(pieces(words).map(|piece| chunk(json!({"content": piece}), None)));
    let mut end = Vec::new();
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let id = format!("call_{number}_{index}");
        let head =
            json!({"index": index, "id": id, "type": "function", "function": {"name": name}});
        let more = |piece| json!({"index": index, "function": {"arguments": piece}});
        let deltas = [head].into_iter().chain(pieces(arguments).map(more));
        end.extend(deltas.map(|call| chunk(json!({"tool_calls": [call]}), None)));
    }
    let reason = if calls.is_empty() { "stop" } else { "tool_calls" };
    end.extend([chunk(json!({}), Some(reason)), "[DONE]".into()]);
    (start, end)
}

fn anthropic(number: usize, words: &str, calls: &Calls) -> (Vec<Value>, Vec<Value>) {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message =
        json!({"id": "msg", "role": "assistant", "model": "m", "content": [], "usage": usage});
    let (mut events, mut index) = (vec![json!({"type": "message_start", "message": message})], 0);
    let mut block = |block: Value, deltas: Vec<Value>| {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        let delta = |delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        events.extend(deltas.into_iter().map(delta));
        events.push(json!({"type": "content_block_stop", "index": index}));
        index += 1;
        events.len() - 1
    };
    let mut said = 1;
    if !calls.is_empty() {
        let thought = json!({"type": "thinking_delta", "thinking": "Hm."});
        let signature = json!({"type": "signature_delta", "signature": "signed"});
        block(json!({"type": "thinking", "thinking": ""}), vec![thought, signature]);
    }
    if !words.is_empty() {
        let deltas = pieces(words).map(|text| json!({"type": "text_delta", "text": text}));
        said = block(json!({"type": "text", "text": ""}), deltas.collect());
    }
    for (place, (name, arguments)) in calls.iter().enumerate() {
        let id = format!("toolu_{number}_{place}");
        let deltas =
            pieces(arguments).map(|it| json!({"type": "input_json_delta", "partial_json": it}));
        block(json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas.collect());
    }
    let reason = if calls.is_empty() { "end_turn" } else { "tool_use" };
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    let end = events.split_off(said);
    (events, end)
}

fn responses(number: usize, words: &str, calls: &Calls) -> (Vec<Value>, Vec<Value>) {
    let response = |status, output: &[Value]| json!({"id": "resp", "object": "response", "model": "m", "status": status, "output": output});
    let mut events =
        vec![json!({"type": "response.created", "response": response("in_progress", &[])})];
    let mut output = Vec::new();
    // An item is announced with `field` still empty, and `text` then arrives in pieces.
    let mut item = |item: Value, (field, empty): (&str, Value), kind: &str, text: &str| {
        let (index, mut begun) = (output.len(), item.clone());
        begun[field] = empty;
        events.push(
            json!({"type": "response.output_item.added", "output_index": index, "item": begun}),
        );
        events.extend(pieces(text).map(|delta| {
            json!({
                "type": format!("response.{kind}.delta"), "item_id": item["id"],
                "output_index": index, "content_index": 0, "delta": delta,
            })
        }));
        events.push(
            json!({"type": "response.output_item.done", "output_index": index, "item": item}),
        );
        output.push(item);
        events.len() - 1
    };
    let mut said = 1;
    if !calls.is_empty() {
        let id = format!("rs_{number}");
        let thought =
            json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": "x"});
        item(thought, ("summary", json!([])), "reasoning_text", "");
    }
    if !words.is_empty() {
        let content = json!([{"type": "output_text", "text": words, "annotations": []}]);
        let id = format!("msg_{number}");
        let message = json!({"type": "message", "id": id, "role": "assistant", "content": content});
        said = item(message, ("content", json!([])), "output_text", words);
    }
    for (place, (name, arguments)) in calls.iter().enumerate() {
        let call = json!({
            "type": "function_call", "id": format!("fc_{number}_{place}"),
            "call_id": format!("call_{number}_{place}"), "name": name, "arguments": arguments,
        });
        item(call, ("arguments", json!("")), "function_call_arguments", arguments);
    }
    events.push(json!({"type": "response.completed", "response": response("completed", &output)}));
    let end = events.split_off(said);
    (events, end)
}
