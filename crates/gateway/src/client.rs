//! Requests to a service that the user has named. What goes wrong is said in words.

use std::{error::Error, iter, time::Duration};

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, header},
};
use bytes::Bytes;
use reqwest::{Certificate, Client, Response, redirect::Policy};
use url::Url;

use crate::cryptography;

const CONNECT: Duration = Duration::from_secs(15);

/// `url` as http or https, if it is only an address.
pub(crate) fn base(url: &str) -> Result<Url, String> {
    let mut url = Url::parse(url).map_err(|error| format!("its address is not a URL: {error}"))?;
    let scheme = match url.scheme() {
        "ws" | "http" => "http",
        "wss" | "https" => "https",
        _ => return Err("its address must start with ws://, wss://, http:// or https://".into()),
    };
    if url.query().or(url.fragment()).or(url.password()).is_some() || !url.username().is_empty() {
        return Err("its address has a query or credentials; give the token on its own".into());
    }
    url.set_scheme(scheme).expect("all four are special schemes, which can replace each other");
    Ok(url)
}

pub(crate) fn bearer(token: &str) -> Result<HeaderValue, String> {
    let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim()))
        .or(Err("the token does not fit in a header"))?;
    value.set_sensitive(true);
    Ok(value)
}

/// The token goes to the address that was given and nowhere else: no redirects and no proxy.
/// `silence` is how long one read may take.
pub(crate) fn build(
    url: &Url,
    token: Option<&HeaderValue>,
    trusted: Option<Vec<Certificate>>,
    silence: Option<Duration>,
) -> Result<Client, String> {
    // This fails only if the program has chosen a provider, which is then used.
    let _ = cryptography().install_default();
    let headers = HeaderMap::from_iter(token.map(|token| (header::AUTHORIZATION, token.clone())));
    let builder = Client::builder()
        .default_headers(headers)
        .redirect(Policy::none())
        .no_proxy()
        .http1_only()
        .connect_timeout(CONNECT);
    // Without TLS the system's certificates are not needed, and a container may have none.
    let trusted = trusted.or((url.scheme() == "http").then(Vec::new));
    let builder = trusted.into_iter().fold(builder, |builder, only| builder.tls_certs_only(only));
    let builder = silence.into_iter().fold(builder, |builder, limit| builder.read_timeout(limit));
    builder.build().map_err(|error| cause(&error))
}

/// The whole body, unless it has more than `limit` bytes.
pub(crate) async fn read(response: Response, limit: usize) -> Result<Bytes, String> {
    let body = Body::from_stream(response.bytes_stream());
    axum::body::to_bytes(body, limit).await.map_err(|error| cause(&error))
}

/// The outer errors say only that a request failed.
pub(crate) fn cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
