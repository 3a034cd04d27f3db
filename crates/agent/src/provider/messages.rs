//! Our conversation as rig's, and rig's reply as ours.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_tools::{Image, ImageFormat, Tool};
use rig_core::{
    completion::{CompletionResponse, ToolDefinition},
    message::{
        self, AssistantContent, AssistantMessage, DocumentSourceKind, ImageDetail, ImageMediaType,
        Message, StopReason, Text, ToolFunction, ToolName, ToolResultContent, UserContent,
    },
};
use serde_json::Value;

use super::{Api, Settings};
use crate::{Exchange, Reply, Round, ToolCall};

pub(super) fn declare(tools: &[&Tool]) -> Vec<ToolDefinition> {
    let declare = |tool: &&Tool| {
        let name = ToolName::new(tool.name).ok()?;
        Some(ToolDefinition::new(name, tool.description(), tool.parameters()))
    };
    tools.iter().filter_map(declare).collect()
}

pub(super) fn encode(exchanges: &[Exchange], api: Api, settings: &Settings) -> Vec<Message> {
    let mut messages = Vec::new();
    for Exchange { observation, input, rounds } in exchanges {
        let words = observation.iter().cloned().chain([input.to_string()]).map(UserContent::text);
        messages.push(Message::User { content: words.chain(shown(input.images())).collect() });

        for Round { reply, receipts } in rounds {
            let said = assistant(reply);
            let (mut results, mut pictures) = (Vec::new(), Vec::new());
            for (call, receipt) in said.tool_calls().zip(receipts) {
                let mut content = vec![ToolResultContent::text(receipt.content.to_string())];
                let images = receipt.content.images();
                if api != Api::Chat {
                    content.extend(labelled(
                        images,
                        ToolResultContent::Text,
                        ToolResultContent::Image,
                    ));
                } else if !images.is_empty() {
                    // A tool message holds only text, so pictures follow the last of them.
                    let (name, id) = (&call.function.name, &call.id);
                    pictures.push(UserContent::text(format!("The pictures from {name} ({id}):")));
                    pictures.extend(shown(images));
                }
                let result =
                    message::ToolResult { is_error: receipt.is_error, ..call.result(content) };
                results.push(UserContent::ToolResult(result));
            }
            let between = settings.assistant_before_images && !pictures.is_empty();
            let user = |content: Vec<_>| (!content.is_empty()).then_some(Message::User { content });
            messages.push(Message::Assistant(said));
            messages.extend(user(results));
            messages.extend(between.then(|| Message::assistant("I will look at the pictures.")));
            messages.extend(user(pictures));
        }
    }
    messages
}

/// The reply as the provider sent it, reasoning included, for as long as that is kept.
fn assistant(reply: &Reply) -> AssistantMessage {
    if let Some(sent) = reply.memo.as_deref().and_then(|it| it.downcast_ref::<AssistantMessage>()) {
        return sent.clone();
    }
    let calls = reply.calls.iter().filter_map(|ToolCall { id, name, arguments }| {
        let function = ToolFunction::new(ToolName::new(name).ok()?, arguments.clone());
        Some(AssistantContent::ToolCall(message::ToolCall::from_wire(id, function)))
    });
    AssistantMessage::new([AssistantContent::text(&reply.text)].into_iter().chain(calls).collect())
}

fn shown(images: &[Image]) -> impl Iterator<Item = UserContent> {
    labelled(images, UserContent::Text, UserContent::Image)
}

/// Each picture after its label.
fn labelled<T>(
    images: &[Image],
    text: fn(Text) -> T,
    picture: fn(message::Image) -> T,
) -> impl Iterator<Item = T> {
    images.iter().flat_map(move |Image { label, format, bytes }| {
        let image = message::Image {
            data: DocumentSourceKind::Base64(BASE64_STANDARD.encode(bytes)),
            media_type: Some(match format {
                ImageFormat::Jpeg => ImageMediaType::JPEG,
                ImageFormat::Png => ImageMediaType::PNG,
                ImageFormat::Webp => ImageMediaType::WEBP,
            }),
            detail: Some(ImageDetail::High),
            native: None,
        };
        [text(Text::new(format!("Picture: {label:.300}"))), picture(image)]
    })
}

/// The reply, or why the provider failed it.
pub(super) fn decode(response: &CompletionResponse) -> Result<Reply, String> {
    let stop = response.stop();
    if let StopReason::Error(reason) | StopReason::Aborted(reason) = stop {
        return Err(reason);
    }
    // rig guesses at arguments that are broken. A guess is never run.
    let calls = response.tool_calls().map(|message::ToolCall { id, function, .. }| ToolCall {
        id: id.to_string(),
        name: function.name.to_string(),
        arguments: (function.invalid_arguments.clone())
            .map_or_else(|| function.arguments_value(), Value::String),
    });
    Ok(Reply {
        text: response.text(),
        calls: calls.collect(),
        cut_short: stop == StopReason::Length,
        memo: Some(Arc::new(response.head().with_content(response.choice.clone()))),
    })
}
