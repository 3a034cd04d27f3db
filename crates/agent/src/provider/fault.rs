//! What a provider's refusal means, and what to tell the person.

use std::{error::Error, iter, time::Duration};

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::header::HeaderMap;
use rig_core::{ProviderError, ProviderResponseError, http_client};
use serde_json::Value;

use super::Provider;
use crate::{Fault, ModelError};

// No code says these things on every server, so they are known by the words of the complaint.
const NO_MONEY: [&str; 5] =
    ["insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit"];
const TOO_LONG: [&str; 7] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "request_too_large",
];
const PICTURES: [&str; 4] = ["image", "vision", "multimodal", "multi-modal"];
const NO_ASSISTANT: [&str; 1] = ["after role 'tool'"];
/// Errors that arrive inside a stream, and so have no status of their own.
const BUSY: [&str; 4] = ["overloaded", "rate_limit", "server_error", "api_error"];

impl Provider {
    /// The advice comes before the provider's own words, since a long message is cut.
    pub(super) fn explain(&self, error: &ProviderError, had_images: bool) -> ModelError {
        let (fault, advice, quote) = match (error.provider_response(), error) {
            (Some(response), _) => self.refusal(response, had_images),
            (_, ProviderError::Http(cause)) if error.is_retryable() => {
                let place = self.address.authority();
                let advice = format!("The link to the model at {place} failed. Is it up?");
                (Fault::Passing(None), advice, root_cause(cause))
            }
            (_, ProviderError::Truncated) => {
                let advice = "The model's reply was cut off before its end. Try again.";
                (Fault::Passing(None), advice.into(), String::new())
            }
            _ => (Fault::Lasting, "The model gave no usable reply.".into(), error.to_string()),
        };
        // Some servers repeat the key that they were sent.
        let quote = if self.key().is_empty() { quote } else { quote.replace(self.key(), "…") };
        let quote = quote.split_whitespace().take(200).collect::<Vec<_>>().join(" ");
        let quote = if quote.is_empty() { quote } else { format!(" ({quote:.400})") };
        ModelError { fault, message: format!("{advice} The conversation is kept.{quote}") }
    }

    fn refusal(
        &self,
        response: &ProviderResponseError,
        had_images: bool,
    ) -> (Fault, String, String) {
        let status = response.status.filter(|it| !it.is_success()).map(|it| it.as_u16());
        let (details, complaint) = read(&response.body);
        let mentions = |words: &[&str]| words.iter().any(|word| details.contains(word));
        let headers = response.headers.clone().unwrap_or_default();
        let wait = retry_after(&headers);
        let passing = match headers.get("x-should-retry") {
            Some(verdict) => verdict == "true",
            None => status.map_or(mentions(&BUSY), |it| matches!(it, 408 | 409 | 429 | 500..)),
        };
        let fault = if passing { Fault::Passing(wait) } else { Fault::Lasting };
        let variable = self.api.key_variable();

        let (fault, advice) = match status {
            // Its words are left out, because they may hold a part of the key.
            Some(401) => {
                let advice = format!("The provider did not accept the key. Check {variable}.");
                return (Fault::Lasting, advice, String::new());
            }
            _ if status == Some(402) || mentions(&NO_MONEY) => {
                (Fault::Lasting, "The provider's account is out of credit, or at its cap.".into())
            }
            Some(429) => {
                let when = wait.map_or("soon".into(), |it| format!("in {} s", it.as_secs().max(1)));
                (fault, format!("The provider's rate limit was reached. Try again {when}."))
            }
            _ if status == Some(413) || mentions(&TOO_LONG) => {
                let advice = "The request is too long for the model. Offer fewer tools (--tools), \
                              or give the model a larger context.";
                (Fault::TooLong, advice.into())
            }
            _ if had_images && mentions(&NO_ASSISTANT) => {
                (Fault::Lasting, "This server needs --assistant-before-images.".into())
            }
            _ if had_images && mentions(&PICTURES) => {
                (Fault::Pictures, "The model takes no pictures.".into())
            }
            Some(403) => (fault, format!("The key in {variable} may not do this.")),
            Some(300..=399 | 404) => {
                (fault, "The server has no such model or address. Check both, and the API.".into())
            }
            _ if passing => (fault, "The provider is busy or failing. Try again soon.".into()),
            _ => (fault, "The provider refused the request.".into()),
        };
        let status = status.map(|status| format!("HTTP {status}: ")).unwrap_or_default();
        (fault, advice, status + &complaint)
    }
}

/// All that an error says, in lower case, and the part of it that is meant for people.
fn read(body: &str) -> (String, String) {
    let Ok(json) = serde_json::from_str::<Value>(body) else {
        return (body.to_lowercase(), body.into());
    };
    // A failed response also repeats the request's tools, whose words mean nothing here.
    let error = json.pointer("/response/error").or(json.get("error")).unwrap_or(&json);
    let message = error["message"].as_str().or(error.as_str()).unwrap_or(body);
    (error.to_string().to_lowercase(), message.into())
}

/// In milliseconds, in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let seconds = |name| Duration::try_from_secs_f64(text(name)?.trim().parse().ok()?).ok();
    let date = || DateTimeParser::new().parse_timestamp(text("retry-after")?).ok();
    (seconds("retry-after-ms").map(|wait| wait / 1000))
        .or_else(|| seconds("retry-after"))
        .or_else(|| Timestamp::now().duration_until(date()?).try_into().ok())
}

/// The outer errors say only that a request failed.
fn root_cause(error: &http_client::Error) -> String {
    let error: &(dyn Error + 'static) = error;
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
