//! The end that dials: an Entity elsewhere, as a binding.

use std::{error::Error as StdError, io, sync::Arc, time::Duration};

use async_trait::async_trait;
use axum::{
    body::Body,
    http::{HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use ngram_protocol::{
    blender::Artifact,
    value::ProjectId,
    wire::bridge::{FromEntity, ToEntity},
};
use ngram_session::{Binding, Conversation, Peer, Router, Switchboard, Turn, TurnError};
use reqwest::{Certificate, Client, Upgraded};
use tokio_tungstenite::tungstenite::{
    Message,
    handshake::{client::generate_key, derive_accept_key},
    protocol::Role,
};
use url::Url;

use super::{FRAME_BYTES, relay::Relay};
use crate::{
    Error, MotionProvider, client,
    refusal::Refusal,
    socket::{KEEPALIVE, Socket, frame},
};

/// For the socket to open and the Entity to say `session.ready`.
const DIAL: Duration = Duration::from_secs(15);
/// For each read of a Blender file.
const READ: Duration = Duration::from_secs(120);
const FILE_BYTES: u64 = 512 << 20;
const ERROR_BYTES: usize = 64 << 10;

/// An Entity across a bridge. Give it to [`Entity::remote`](crate::Entity::remote).
///
/// Each conversation gets a socket of its own. When that is lost the surface stays connected and
/// is told so, and the socket is dialled again with the same session id. Nothing is sent twice.
#[derive(Clone)]
pub struct Remote {
    url: Arc<Url>,
    token: HeaderValue,
    client: Client,
    slug: Option<String>,
    keepalive: Duration,
    pub(super) motion: Option<Arc<dyn MotionProvider>>,
    pub(super) first_retry: Duration,
    pub(super) reply_deadline: Duration,
}

impl Remote {
    /// `url` is `ws`, `wss`, `http` or `https`. Nothing is dialled until a conversation begins.
    pub fn new(url: &str, token: &str) -> Result<Self, Error> {
        let token = client::bearer(token).map_err(Error::Remote)?;
        let url = client::base(url).map_err(Error::Remote)?;
        Ok(Self {
            client: client::build(&url, Some(&token), None, Some(READ)).map_err(Error::Remote)?,
            url: url.into(),
            slug: None,
            motion: None,
            token,
            keepalive: KEEPALIVE,
            first_retry: Duration::from_secs(1),
            reply_deadline: Duration::from_secs(600),
        })
    }

    /// Trusts this certificate and no other, for an Entity that signed its own.
    pub fn trust(self, certificate_pem: &str) -> Result<Self, Error> {
        let trusted = Certificate::from_pem_bundle(certificate_pem.as_bytes())
            .ok()
            .filter(|certificates| !certificates.is_empty())
            .ok_or_else(|| Error::Remote("the text to trust is not a PEM certificate".into()))?;
        let client = client::build(&self.url, Some(&self.token), Some(trusted), Some(READ));
        Ok(Self { client: client.map_err(Error::Remote)?, ..self })
    }

    /// The slug that the Entity is told, and so names its Blender projects by. By default, that of
    /// the conversation's shell. Another keeps them apart from projects of this machine. It is put
    /// before session ids too, so that our `stage` does not take the place of the Entity's own.
    #[must_use]
    pub fn slug(self, slug: &str) -> Self {
        Self { slug: Some(slug.into()), ..self }
    }

    /// Who makes the motions that the Entity asks its surfaces for. Without one they fail at once.
    #[must_use]
    pub fn motion(self, provider: Arc<dyn MotionProvider>) -> Self {
        Self { motion: Some(provider), ..self }
    }

    /// A file of one of the Entity's Blender projects, or in words why not.
    pub async fn file(
        &self,
        project: &ProjectId,
        file: &Artifact,
        limit: usize,
    ) -> Result<Bytes, String> {
        let response = self.fetch(&Method::GET, &format!("blender/{project}/{file}")).await;
        let body = response.map_err(|refusal| refusal.message)?.into_body();
        axum::body::to_bytes(body, limit).await.map_err(|error| client::cause(&error))
    }

    /// As [`Gateway::keepalive`](crate::Gateway::keepalive).
    #[must_use]
    pub fn keepalive(self, keepalive: Duration) -> Self {
        Self { keepalive, ..self }
    }

    /// The wait before dialling again; a second by default. It doubles up to 30 times as long.
    #[must_use]
    pub fn first_retry(self, first_retry: Duration) -> Self {
        Self { first_retry: first_retry.max(Duration::from_millis(1)), ..self }
    }

    /// How long a turn's answer may take; ten minutes by default. The far turn is not cancelled.
    #[must_use]
    pub fn reply_deadline(self, reply_deadline: Duration) -> Self {
        Self { reply_deadline, ..self }
    }

    /// Opens a socket and begins `peer`'s session on it, or says in words why not.
    pub(super) async fn dial(&self, peer: Peer) -> Result<Socket<Upgraded>, String> {
        match tokio::time::timeout(DIAL, self.start_session(peer)).await {
            Ok(socket) => socket.map_err(|error| client::cause(&*error)),
            Err(_) => Err(format!("no answer within {} s", DIAL.as_secs())),
        }
    }

    async fn start_session(
        &self,
        peer: Peer,
    ) -> Result<Socket<Upgraded>, Box<dyn StdError + Send + Sync>> {
        let key = generate_key();
        let request = self
            .client
            .get(Url::clone(&self.url))
            .header(header::CONNECTION, "upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &key);
        let response = request.send().await?;
        let status = response.status();
        let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
        if status != StatusCode::SWITCHING_PROTOCOLS
            || accept.is_none_or(|accept| *accept != derive_accept_key(key.as_bytes()))
        {
            return Err(format!("it answered {status}; check its address and its token").into());
        }
        let io = response.upgrade().await?;
        let mut socket = Socket::new(io, Role::Client, FRAME_BYTES, self.keepalive).await;
        let start = frame(&ToEntity::SessionStart {
            session_id: self
                .slug
                .as_ref()
                .map_or(peer.id.clone(), |it| format!("{it}.{}", peer.id).into()),
            shell_name: Some(peer.shell_name),
            shell_slug: self.slug.clone().or(Some(peer.shell)),
            system_prompt: Some(String::new()),
            ar_cognition_context_markdown: peer.briefing.as_deref().map(Into::into),
            surface_ready: peer.ready,
            work_status: Some(true),
        });
        socket.stream.send(Message::text(start)).await?;
        while let Some(message) = socket.stream.next().await {
            match serde_json::from_slice(&message?.into_data()) {
                Ok(FromEntity::SessionReady) => return Ok(socket),
                Ok(FromEntity::Error { message }) => return Err(message.into()),
                _ => {}
            }
        }
        Err("it hung up before the session began".into())
    }

    /// Streams what the Entity has at `path`, without its headers.
    pub(crate) async fn fetch(&self, method: &Method, path: &str) -> Result<Response, Refusal> {
        let url = format!("{}/{path}", self.url.as_str().trim_end_matches('/'));
        let request = self.client.request(method.clone(), url);
        let response = request.send().await.map_err(|error| {
            let why = format!("The Entity cannot be reached: {}.", client::cause(&error));
            Refusal::new(StatusCode::BAD_GATEWAY, why)
        })?;
        let status = response.status();
        if status != StatusCode::OK {
            let is_error = status.is_client_error() || status.is_server_error();
            let why = complaint(response).await;
            let why = why.unwrap_or_else(|| format!("The Entity answered {status}."));
            return Err(Refusal::new(if is_error { status } else { StatusCode::BAD_GATEWAY }, why));
        }
        let too_large = || format!("The file has more than {FILE_BYTES} bytes.");
        let length = response.content_length();
        if length.is_some_and(|length| length > FILE_BYTES) {
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, too_large()));
        }
        let mut passed = 0;
        let chunks = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(io::Error::other)?;
            passed += chunk.len() as u64;
            if passed > FILE_BYTES { Err(io::Error::other(too_large())) } else { Ok(chunk) }
        });
        let length = length.map(|length| [(header::CONTENT_LENGTH, length)]);
        Ok((length, Body::from_stream(chunks)).into_response())
    }
}

#[async_trait]
impl Binding for Remote {
    /// For a binding that hands some of its turns to a far Entity. Only the final words come back.
    async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
        let switchboard = Switchboard::new(Router::default()).binding(Arc::new(self.clone()));
        let peer = Peer::new(turn.conversation, "", "");
        let peer = Peer { briefing: turn.briefing, ..peer };
        switchboard.hear_out(peer, turn.input.into(), &drop).await
    }

    async fn converse(&self, conversation: Conversation) {
        Relay::new(self, conversation).run().await;
    }
}

/// The `error` of a JSON refusal, if that is what `response` is.
async fn complaint(response: reqwest::Response) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Complaint {
        error: String,
    }

    let body = client::read(response, ERROR_BYTES).await.ok()?;
    let Complaint { error } = serde_json::from_slice(&body).ok()?;
    Some(error)
}
