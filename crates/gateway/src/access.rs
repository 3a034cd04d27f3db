//! Who may come in: the token, and the Host and Origin that a request claims.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header, uri::Authority},
    middleware::{self, Next},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use ngram_session::fresh_id;
use subtle::ConstantTimeEq;
use url::form_urlencoded;

use crate::{Error, refusal::Refusal};

const COOKIE: &str = "ngram_ar_access";
const LINK_KEY: &str = "access";

/// The access rules. A request passes only if it meets all three:
///
/// - `Host` is a loopback address, `localhost`, or a name that was allowed. This stops a web page
///   whose own name has been made to resolve to this machine.
/// - `Origin`, if there is one, is that same host and port, or was allowed.
/// - It has the token: as `Authorization: Bearer`, in the cookie, or as `?access=`.
#[derive(Clone)]
pub struct Access {
    token: Arc<str>,
    hosts: Vec<String>,
    origins: Vec<String>,
}

/// The two contracts spell the same rules a little differently.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Door {
    Gateway,
    Bridge,
}

/// Marks a request that came over TLS.
#[derive(Clone)]
pub(crate) struct Secure;

impl Access {
    /// With a token that nobody can guess.
    pub fn random() -> Self {
        Self { token: fresh_id().into(), hosts: Vec::new(), origins: Vec::new() }
    }

    /// With a token of your own, so that links outlive a restart.
    pub fn with_token(token: &str) -> Result<Self, Error> {
        let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte);
        ((16..=256).contains(&token.len()) && token.bytes().all(fits))
            .then(|| Self { token: token.into(), ..Self::random() })
            .ok_or(Error::Token)
    }

    /// Also answers to `host`: a name or an IP address, without a port.
    #[must_use]
    pub fn allow_host(mut self, host: &str) -> Self {
        self.hosts.push(unbracketed(host).into());
        self
    }

    /// Also lets in pages from `origin`, such as `http://localhost:5173`. They need the token too.
    #[must_use]
    pub fn allow_origin(mut self, origin: &str) -> Self {
        self.origins.push(origin.trim_end_matches('/').into());
        self
    }

    /// The secret. Whoever has it can do everything.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The address that lets a browser in at `url`, which has no query of its own.
    pub fn link(&self, url: &str) -> String {
        let token: String = form_urlencoded::byte_serialize(self.token.as_bytes()).collect();
        format!("{url}/?{LINK_KEY}={token}")
    }

    /// Puts everything that `routes` has so far behind these rules, its fallback included.
    pub fn guard(&self, routes: axum::Router) -> axum::Router {
        self.guard_all(Door::Gateway, routes)
    }

    pub(crate) fn guard_all(&self, door: Door, routes: axum::Router) -> axum::Router {
        routes.layer(middleware::from_fn_with_state((Arc::new(self.clone()), door), admit))
    }

    /// Leaves the fallback alone, since merging would make it the embedder's.
    pub(crate) fn guard_routes(&self, door: Door, routes: axum::Router) -> axum::Router {
        routes.route_layer(middleware::from_fn_with_state((Arc::new(self.clone()), door), admit))
    }

    /// The request's host and port, if it may use them.
    pub(crate) fn check_host(&self, request: &Request) -> Result<Authority, Refusal> {
        let claimed = match request.headers().get(header::HOST) {
            Some(host) => Authority::try_from(host.as_bytes()).ok(),
            None => request.uri().authority().cloned(),
        };
        let allowed = |authority: &Authority| {
            let host = unbracketed(authority.host());
            !authority.as_str().contains('@')
                && (host.eq_ignore_ascii_case("localhost")
                    || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
                    || self.hosts.iter().any(|name| name.eq_ignore_ascii_case(host)))
        };
        claimed.filter(allowed).ok_or_else(|| {
            let why = "This server does not answer to that Host. Use the address that it printed.";
            Refusal::new(StatusCode::FORBIDDEN, why)
        })
    }

    /// The request's origin, if it is another site's and was allowed.
    fn check_origin(&self, request: &Request, host: &str) -> Result<Option<HeaderValue>, Refusal> {
        let Some(value) = request.headers().get(header::ORIGIN) else { return Ok(None) };
        let origin = value.to_str().unwrap_or_default();
        let plain = origin.strip_prefix("http://").filter(|_| !is_secure(request));
        if origin.strip_prefix("https://").or(plain).is_some_and(|at| at.eq_ignore_ascii_case(host))
        {
            Ok(None)
        } else if self.origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin)) {
            Ok(Some(value.clone()))
        } else {
            let why = "Pages from that Origin may not use this server. Open its own link instead.";
            Err(Refusal::new(StatusCode::FORBIDDEN, why))
        }
    }

    fn is_token(&self, candidate: &str) -> bool {
        self.token.as_bytes().ct_eq(candidate.as_bytes()).into()
    }

    fn in_query(&self, uri: &Uri, key: &str) -> bool {
        form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
            .any(|(name, value)| name == key && self.is_token(&value))
    }

    fn in_headers(&self, headers: &HeaderMap) -> bool {
        let texts =
            |name| headers.get_all(name).iter().map(|v| String::from_utf8_lossy(v.as_ref()));
        let is_bearer = |text: &str| {
            text.split_once(' ').is_some_and(|(scheme, token)| {
                scheme.eq_ignore_ascii_case("bearer") && self.is_token(token.trim())
            })
        };
        let is_ours = |cookie: &str| {
            cookie
                .trim()
                .split_once('=')
                .is_some_and(|(k, v)| k.starts_with(COOKIE) && self.is_token(v))
        };
        texts(header::AUTHORIZATION).any(|text| is_bearer(&text))
            || texts(header::COOKIE).any(|text| text.split(';').any(is_ours))
    }

    /// Moves the token from the address, where history and screenshots keep it, into a cookie.
    /// Servers on one host overwrite each other's, so a copy is kept under the port's name.
    fn trade_link_for_cookie(&self, request: &Request, host: &Authority) -> Response {
        let uri = request.uri();
        let mut query = form_urlencoded::Serializer::new(String::new());
        let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let query = query.extend_pairs(pairs.filter(|(name, _)| name != LINK_KEY)).finish();
        // To a browser, a location that starts with `//` or `/\` names another site.
        let path = uri.path().trim_start_matches(['/', '\\']);
        let location = format!("/{path}{}{query}", if query.is_empty() { "" } else { "?" });
        let secure = if is_secure(request) { "; Secure" } else { "" };
        let own = host.port().map(|port| format!("{COOKIE}_{port}"));
        let cookies = [COOKIE.into()].into_iter().chain(own).map(|name: String| {
            let cookie =
                format!("{name}={}; Path=/; HttpOnly; SameSite=Strict{secure}", self.token);
            (header::SET_COOKIE, cookie)
        });
        let private =
            [(header::CACHE_CONTROL, "no-store"), (header::REFERRER_POLICY, "no-referrer")];
        (AppendHeaders(cookies), private, Redirect::to(&location)).into_response()
    }
}

async fn admit(
    State((access, door)): State<(Arc<Access>, Door)>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let host = access.check_host(&request)?;
    let guest = access.check_origin(&request, host.as_str())?;
    let key = if door == Door::Bridge { "token" } else { LINK_KEY };
    let linked = access.in_query(request.uri(), key);
    if !linked && !access.in_headers(request.headers()) {
        let why = "This needs the server's token. Open the link that it printed, or send \
                   `Authorization: Bearer <token>`.";
        return Ok(match door {
            Door::Bridge => Refusal::new(StatusCode::FORBIDDEN, why).into_response(),
            Door::Gateway => {
                let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
                (challenge, Refusal::new(StatusCode::UNAUTHORIZED, why)).into_response()
            }
        });
    }
    // Only a browser that is opening a page keeps a cookie.
    let accepted = request.headers().get(header::ACCEPT).and_then(|kinds| kinds.to_str().ok());
    let wants_html = accepted.is_some_and(|kinds| kinds.contains("text/html"));
    let opens_page = request.method() == Method::GET
        && guest.is_none()
        && !request.headers().contains_key(header::UPGRADE)
        && (request.uri().path() == "/" || wants_html);
    if linked && opens_page && door == Door::Gateway {
        return Ok(access.trade_link_for_cookie(&request, &host));
    }
    let mut response = next.run(request).await;
    if let Some(origin) = guest {
        let headers = response.headers_mut();
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
    Ok(response)
}

/// Anyone can claim the header, and gains only a stricter check and a stricter cookie.
fn is_secure(request: &Request) -> bool {
    request.extensions().get::<Secure>().is_some()
        || request.headers().get("x-forwarded-proto").is_some_and(|scheme| scheme == "https")
}

fn unbracketed(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}
