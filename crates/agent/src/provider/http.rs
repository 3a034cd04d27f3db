//! The HTTP client that rig sends with.

use std::{io, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::StreamExt;
use reqwest::{Client, redirect::Policy};
use rig_core::http_client::{
    BoxedStream, Error, HttpClientExt, LazyBody, MultipartForm, Request, Response, Result,
    StreamingResponse,
};
use rig_reqwest::ReqwestClient;
use url::{Host, Url};

const CONNECT: Duration = Duration::from_secs(15);
/// A model on a CPU may read its prompt for minutes before its first word.
const SILENCE: Duration = Duration::from_secs(600);
const REPLY_BYTES: usize = 64 << 20;

/// Follows no redirect, which would take the key elsewhere, and reads no endless reply.
/// If it cannot be built, every request says why.
#[derive(Clone)]
pub(super) struct Http(std::result::Result<ReqwestClient, Arc<reqwest::Error>>);

impl Http {
    pub(super) fn new(address: &Url) -> Self {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but builds far faster"
        )]
        // This fails only if the program has chosen a provider, which is then used.
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut client = Client::builder()
            .redirect(Policy::none())
            .connect_timeout(CONNECT)
            .read_timeout(SILENCE);
        if address.scheme() == "http" {
            // The system's certificates are not needed, and a container may have none.
            client = client.tls_certs_only([]);
        }
        let is_local = address.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        });
        let client = if is_local { client.no_proxy() } else { client };
        Self(client.build().map(Into::into).map_err(Arc::new))
    }

    fn client(&self) -> Result<&ReqwestClient> {
        self.0.as_ref().map_err(|error| Error::instance(error.clone()))
    }
}

impl HttpClientExt for Http {
    fn send<T: Into<Bytes> + Send, U: From<Bytes> + Send + 'static>(
        &self,
        request: Request<T>,
    ) -> impl Future<Output = Result<Response<LazyBody<U>>>> + Send + 'static {
        let sent = self.client().map(|client| client.send(request));
        async { sent?.await }
    }

    fn send_multipart<U: From<Bytes> + Send + 'static>(
        &self,
        request: Request<MultipartForm>,
    ) -> impl Future<Output = Result<Response<LazyBody<U>>>> + Send + 'static {
        let sent = self.client().map(|client| client.send_multipart(request));
        async { sent?.await }
    }

    async fn send_streaming<T: Into<Bytes> + Send>(
        &self,
        request: Request<T>,
    ) -> Result<StreamingResponse> {
        let mut received = 0;
        let bounded = move |chunk: Result<Bytes>| {
            received += chunk.as_ref().map_or(0, Bytes::len);
            let endless = || io::Error::other(format!("it is over {} MiB", REPLY_BYTES >> 20));
            if received > REPLY_BYTES { Err(Error::instance(endless())) } else { chunk }
        };
        let response = self.client()?.send_streaming(request).await?;
        Ok(response.map(|body| Box::pin(body.map(bounded)) as BoxedStream))
    }
}
