//! Invents animations, through a service that the user runs or rents.

use std::{env, time::Duration};

use async_trait::async_trait;
use axum::http::header;
use ngram_protocol::{
    Action,
    wire::{ClipFormat, Failure, FailureCode, MotionConstraints, RootTarget},
};
use reqwest::Client;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::{Error, client};

const URL_VARIABLE: &str = "NGRAM_AR_MOTION_PROVIDER_URL";
const TOKEN_VARIABLE: &str = "NGRAM_AR_MOTION_PROVIDER_TOKEN";
const TIMEOUT_VARIABLE: &str = "NGRAM_AR_MOTION_PROVIDER_TIMEOUT_MS";
const SHORTEST_TIMEOUT_MS: u64 = 5_000;
const ANSWER_BYTES: usize = 1_000_000;

/// Turns a description of a movement into a clip for a humanoid.
#[async_trait]
pub trait MotionProvider: Send + Sync {
    /// The clip for `motion`. The future is dropped on Stop.
    async fn generate(&self, motion: &Motion) -> Result<Clip, Failure>;
}

/// A movement to invent.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Motion {
    /// Tells it from other requests.
    pub request_id: String,
    /// The movement, in at most 1,000 characters.
    pub prompt: String,
    /// From 0.5 to 30.
    pub duration_seconds: f64,
    /// Where it must take the body.
    pub constraints: MotionConstraints,
}

/// An animation on a Mixamo skeleton. The surface fetches it, not the gateway.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    /// Where its file is.
    pub url: String,
    /// What kind of file.
    pub format: ClipFormat,
    /// What to call it.
    pub name: Option<String>,
    /// Whether it repeats, if the action leaves that open.
    pub r#loop: Option<bool>,
}

/// What a surface is sent in place of `action`: the clip, if it asks for a generated motion.
pub async fn resolve_motion(
    provider: Option<&dyn MotionProvider>,
    action: Action,
) -> Result<Action, Failure> {
    let Action::GenerateMotion { request_id, prompt, duration_seconds, constraints, r#loop } =
        action
    else {
        return Ok(action);
    };
    let provider = provider.ok_or_else(|| {
        let why = format!(
            "No motion provider is set up, so nothing moved. Use ar_gesture instead, or have the \
             user set {URL_VARIABLE} to one and start again."
        );
        Failure::new(FailureCode::Unavailable, why)
    })?;
    let stationary =
        MotionConstraints { root_target: Some(RootTarget::Stationary.into()), waypoints: None };
    let motion = Motion {
        request_id,
        prompt: format!("{prompt:.1000}"),
        duration_seconds: duration_seconds.unwrap_or(4.0).clamp(0.5, 30.0),
        constraints: constraints.unwrap_or(stationary),
    };
    let clip = provider.generate(&motion).await?;
    Ok(Action::PlayMotionClip {
        request_id: motion.request_id,
        clip_url: clip.url,
        format: clip.format.into(),
        name: Some(clip.name.map_or("generated-motion".into(), |name| format!("{name:.120}"))),
        r#loop: r#loop.or(clip.r#loop),
    })
}

/// A [`MotionProvider`] that answers `POST <url>/v1/motion`.
pub struct HttpMotion {
    url: Url,
    client: Client,
    timeout: Duration,
}

impl HttpMotion {
    /// Nothing is contacted until a motion is asked for. `token` is sent as a bearer's.
    pub fn new(url: &str, token: Option<&str>) -> Result<Self, Error> {
        let url = client::base(url).map_err(Error::Motion)?;
        let token = token.map(client::bearer).transpose().map_err(Error::Motion)?;
        let client = client::build(&url, token.as_ref(), None, None).map_err(Error::Motion)?;
        Ok(Self { url, client, timeout: Duration::from_secs(120) })
    }

    /// How long a clip may take; two minutes by default.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The one that `NGRAM_AR_MOTION_PROVIDER_URL`, `…_TOKEN` and `…_TIMEOUT_MS` describe, if any.
    pub fn from_env() -> Result<Option<Self>, Error> {
        let read = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let Some(url) = read(URL_VARIABLE) else { return Ok(None) };
        let provider = Self::new(&url, read(TOKEN_VARIABLE).as_deref())?;
        Ok(Some(match read(TIMEOUT_VARIABLE).map(|text| text.trim().parse::<u64>()) {
            None => provider,
            Some(Ok(ms)) => provider.timeout(Duration::from_millis(ms.max(SHORTEST_TIMEOUT_MS))),
            Some(Err(_)) => return Err(Error::Motion(format!("{TIMEOUT_VARIABLE} is no number"))),
        }))
    }

    /// Where it is.
    pub fn url(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    async fn ask(&self, motion: &Motion) -> Result<Clip, String> {
        let mut body = json!(motion);
        body["protocolVersion"] = "1.0".into();
        body["output"] =
            json!({"skeleton": "mixamo-humanoid", "formats": ["glb", "fbx"], "delivery": "url"});
        let request = self.client.post(format!("{}/v1/motion", self.url()));
        let request = request.header(header::CONTENT_TYPE, "application/json");
        let response = request.body(body.to_string()).send().await;
        let response =
            response.map_err(|it| format!("cannot be reached: {}", client::cause(&it)))?;
        if !response.status().is_success() {
            return Err(format!("answered {}", response.status()));
        }
        let answer = client::read(response, ANSWER_BYTES).await;
        let answer = answer.map_err(|why| format!("gave an answer that cannot be read: {why}"))?;
        clip(&answer).map_err(|why| format!("gave no clip: {why:.200}"))
    }
}

#[async_trait]
impl MotionProvider for HttpMotion {
    async fn generate(&self, motion: &Motion) -> Result<Clip, Failure> {
        let late = |_| Err(format!("gave no answer within {} s", self.timeout.as_secs_f64()));
        let clip = tokio::time::timeout(self.timeout, self.ask(motion)).await.unwrap_or_else(late);
        clip.map_err(|what| {
            let why = format!("The motion provider {what}. Nothing moved. Try ar_gesture.");
            Failure::new(FailureCode::Unavailable, why)
        })
    }
}

fn clip(answer: &[u8]) -> Result<Clip, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Stated {
        url: Option<String>,
        clip_url: Option<String>,
        format: Option<String>,
        name: Option<String>,
        r#loop: Option<bool>,
    }

    let answer: Value = serde_json::from_slice(answer).map_err(|error| error.to_string())?;
    let stated = [&answer["clip"], &answer["output"]].into_iter().find(|it| it.is_object());
    let Stated { url, clip_url, format, name, r#loop } =
        Stated::deserialize(stated.unwrap_or(&answer)).map_err(|error| error.to_string())?;
    let url = url.or(clip_url).and_then(|url| Url::parse(&url).ok());
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("`url` must be an http or https address")?;
    let format = format.as_deref().or(url.path().rsplit('.').next()).unwrap_or_default();
    let format = ClipFormat::deserialize(Value::from(format.to_lowercase()));
    let format = format.or(Err("`format` must be fbx, glb or gltf"))?;
    Ok(Clip { url: url.into(), format, name, r#loop })
}
