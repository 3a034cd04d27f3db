//! What each API asks of a request.

use std::collections::HashSet;

use axum::http::HeaderMap;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

/// A piece of a conversation, whichever API carried it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    User(String),
    Assistant(String),
    Reasoning,
    /// By its id.
    Call(String),
    /// The id of its call, and its first text.
    Result(String, String),
    Image(Vec<u8>),
}

type Checked<T = ()> = Result<T, String>;

fn rule(holds: bool, complaint: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| complaint.into())
}

fn text(value: &Value) -> Checked<String> {
    let text = value.as_str().filter(|text| !text.trim().is_empty());
    text.map(Into::into).ok_or_else(|| format!("expected text that is not blank, not {value:.80}"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], |items| items)
}

fn name(value: &Value, longest: usize) -> Checked<String> {
    let name = text(value)?;
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    rule(is_plain && name.len() <= longest, "a name or an id is too long or odd").map(|()| name)
}

fn image(media_type: &str, data: &str) -> Checked<Part> {
    let bytes = BASE64_STANDARD.decode(data).map_err(|error| error.to_string())?;
    let fits = match media_type {
        "image/jpeg" => bytes.starts_with(&[0xff, 0xd8]),
        "image/png" => bytes.starts_with(b"\x89PNG"),
        _ => false,
    };
    rule(fits && data.len() <= 5 << 20, "a picture is not of its type, or too large")?;
    Ok(Part::Image(bytes))
}

fn data_url(url: &Value) -> Checked<Part> {
    let parts = url.as_str().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    parts.ok_or("expected a data URL".into()).and_then(|(media_type, data)| image(media_type, data))
}

/// A string, or a list of text parts of the type `kind` and of whatever `other` takes.
fn content(
    value: &Value,
    kind: &str,
    words: impl Fn(String) -> Part,
    other: impl Fn(&Value) -> Checked<Vec<Part>>,
) -> Checked<Vec<Part>> {
    if value.is_string() {
        return Ok(vec![words(text(value)?)]);
    }
    rule(!list(value).is_empty(), "content is empty")?;
    let part = |it: &Value| {
        if it["type"] == kind { Ok(vec![words(text(&it["text"])?)]) } else { other(it) }
    };
    Ok(list(value).iter().map(part).collect::<Checked<Vec<_>>>()?.concat())
}

fn nothing_else(part: &Value) -> Checked<Vec<Part>> {
    Err(format!("a part of the type {} has no place here", part["type"]))
}

/// The parts of a tool's output, as one result and its images.
fn result(id: String, parts: Vec<Part>) -> Vec<Part> {
    let Some(Part::User(text)) = parts.first().cloned() else { return parts };
    let images = parts.into_iter().filter(|it| matches!(it, Part::Image(_)));
    [Part::Result(id, text)].into_iter().chain(images).collect()
}

pub(super) fn check(
    path: &str,
    headers: &HeaderMap,
    body: &Value,
    no_user_after_tool: bool,
) -> Checked<Vec<Part>> {
    rule(body["stream"] == true && body["model"].is_string(), "expected a model and a stream")?;
    let (parts, declaration, schema) = match path {
        "/v1/responses" => (responses(body)?, "", "parameters"),
        "/v1/chat/completions" => (chat(body, no_user_after_tool)?, "/function", "parameters"),
        "/v1/messages" => (anthropic(headers, body)?, "", "input_schema"),
        _ => return Err(format!("there is no {path}")),
    };
    for tool in list(&body["tools"]) {
        let tool = tool.pointer(declaration).ok_or("a tool is not declared as a function")?;
        name(&tool["name"], 64)?;
        rule(tool[schema]["type"] == "object", "a tool's schema is not an object's")?;
    }

    let (mut ids, mut waiting) = (HashSet::new(), Vec::new());
    for part in &parts {
        match part {
            Part::Call(id) => {
                rule(ids.insert(id), "two calls have one id")?;
                waiting.push(id);
            }
            Part::Result(id, _) => {
                rule(waiting.contains(&id), "a result answers no call")?;
                waiting.retain(|it| *it != id);
            }
            Part::Image(_) => {}
            _ => rule(waiting.is_empty(), "a call is not followed by its result")?,
        }
    }
    let is_answered = matches!(parts.last(), Some(Part::Assistant(_)));
    rule(waiting.is_empty() && !is_answered, "the last message is not the user's or a tool's")?;
    Ok(parts)
}

fn responses(body: &Value) -> Checked<Vec<Part>> {
    let is_loose = list(&body["tools"]).iter().all(|tool| tool["strict"] == false);
    rule(is_loose, "without `strict: false`, every optional field becomes required")?;
    let picture = |part: &Value| match part["type"].as_str() {
        Some("input_image") => Ok(vec![data_url(&part["image_url"])?]),
        _ => nothing_else(part),
    };
    let mut parts = Vec::new();
    for item in list(&body["input"]) {
        let id = || name(&item["call_id"], 64);
        let read = match item["type"].as_str().unwrap_or("message") {
            "reasoning" => {
                let is_known = body["store"] != false || item["encrypted_content"].is_string();
                rule(is_known, "items are not kept when `store` is false")?;
                vec![Part::Reasoning]
            }
            "function_call" => {
                let has_reasoning = item["id"].is_null() || parts.contains(&Part::Reasoning);
                rule(has_reasoning, "a call came without its required reasoning item")?;
                text(&item["arguments"]).and(id()).map(|id| vec![Part::Call(id)])?
            }
            "function_call_output" => {
                result(id()?, content(&item["output"], "input_text", Part::User, picture)?)
            }
            "message" if item["role"] == "assistant" => {
                content(&item["content"], "output_text", Part::Assistant, nothing_else)?
            }
            "message" => content(&item["content"], "input_text", Part::User, picture)?,
            _ => nothing_else(item)?,
        };
        parts.extend(read);
    }
    Ok(parts)
}

fn chat(body: &Value, no_user_after_tool: bool) -> Checked<Vec<Part>> {
    let picture = |part: &Value| match part["type"].as_str() {
        Some("image_url") => Ok(vec![data_url(&part["image_url"]["url"])?]),
        _ => nothing_else(part),
    };
    let (mut parts, mut previous) = (Vec::new(), "");
    for message in list(&body["messages"]) {
        let (role, said) = (message["role"].as_str().unwrap_or_default(), &message["content"]);
        match role {
            "system" => rule(previous.is_empty(), "a system message is not the first")?,
            "user" if no_user_after_tool && previous == "tool" => {
                return Err("Unexpected role 'user' after role 'tool'".into());
            }
            "user" => parts.extend(content(said, "text", Part::User, picture)?),
            "tool" => {
                let id = name(&message["tool_call_id"], 40)?;
                parts.extend(result(id, content(said, "text", Part::User, nothing_else)?));
            }
            "assistant" => {
                let calls = list(&message["tool_calls"]);
                if !said.is_null() || calls.is_empty() {
                    parts.extend(content(said, "text", Part::Assistant, nothing_else)?);
                }
                for call in calls {
                    let arguments = text(&call["function"]["arguments"])?;
                    rule(arguments.parse::<Value>().is_ok(), "arguments are not JSON")?;
                    parts.push(Part::Call(name(&call["id"], 40)?));
                }
            }
            _ => return Err(format!("there is no role {role:?}")),
        }
        previous = role;
    }
    Ok(parts)
}

fn anthropic(headers: &HeaderMap, body: &Value) -> Checked<Vec<Part>> {
    rule(headers.contains_key("anthropic-version"), "anthropic-version is required")?;
    rule(body["max_tokens"].as_u64() > Some(0), "max_tokens is required")?;
    rule(body.to_string().matches("\"cache_control\"").count() <= 4, "too many cache marks")?;
    let picture = |block: &Value| match (block["type"].as_str(), &block["source"]) {
        (Some("image"), source) if source["type"] == "base64" => {
            Ok(vec![image(&text(&source["media_type"])?, &text(&source["data"])?)?])
        }
        _ => nothing_else(block),
    };
    let users = |block: &Value| match block["type"].as_str() {
        Some("tool_result") => {
            let output = content(&block["content"], "text", Part::User, picture)?;
            Ok(result(name(&block["tool_use_id"], 64)?, output))
        }
        _ => picture(block),
    };
    let assistants = |block: &Value| match block["type"].as_str() {
        Some("thinking") => text(&block["signature"]).map(|_| vec![Part::Reasoning]),
        Some("tool_use") if block["input"].is_object() => {
            Ok(vec![Part::Call(name(&block["id"], 64)?)])
        }
        _ => nothing_else(block),
    };
    let mut parts = Vec::new();
    for (message, role) in list(&body["messages"]).iter().zip(["user", "assistant"].iter().cycle())
    {
        rule(message["role"] == *role, "roles must alternate, from the user's on")?;
        parts.extend(match *role {
            "user" => content(&message["content"], "text", Part::User, users)?,
            _ => content(&message["content"], "text", Part::Assistant, assistants)?,
        });
    }
    Ok(parts)
}
