//! The connection to NATS, which is made when it is first needed and mends itself.

use std::{fmt, sync::Arc, time::Duration};

use async_nats::{Client, ConnectOptions, Event, Request, RequestErrorKind, connection::State};
use ngram_session::fresh_id;
use percent_encoding::percent_decode_str;
use tokio::sync::{OnceCell, watch};
use url::{Position, Url};

use crate::Error;

/// How long the broker, or a node that is up, may take to answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(4);
const RECONNECT_DELAY: Duration = Duration::from_millis(250);

/// Where a NATS server is, and how to be let in. Clones share one connection.
#[derive(Clone)]
pub struct Broker(Arc<Shared>);

struct Shared {
    /// Free of credentials.
    address: String,
    secrets: Secrets,
    client: OnceCell<Client>,
    outages: watch::Sender<()>,
}

struct Secrets {
    user: Option<String>,
    password: Option<String>,
    token: Option<String>,
    credentials_file: Option<String>,
    seed_file: Option<String>,
    authority_file: Option<String>,
    certificate_and_key_files: Option<(String, String)>,
}

impl Broker {
    /// Like [`new`](Self::new), with this process's environment.
    pub fn from_env(url: &str) -> Result<Self, Error> {
        Self::new(url, |name| std::env::var(name).ok())
    }

    /// The server at a `nats://` or `tls://` address. Connects to nothing yet.
    ///
    /// `variable` is asked for `NATS_USER`, `NATS_PASSWORD` and `NATS_TOKEN`, which the address may
    /// hold instead, and for the files `NATS_CREDS`, `NATS_NKEY`, `NATS_CA`, `NATS_CERT` and
    /// `NATS_KEY`.
    pub fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        // An unescaped `/`, `?` or `#` in a secret would make a host of its first half.
        let is_bare = |url: &Url| matches!(&url[Position::BeforePath..], "" | "/");
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "nats" | "tls"));
        let url = url.filter(is_bare);
        let Some((url, host)) = url.as_ref().and_then(|url| Some((url, url.host_str()?))) else {
            // It is not repeated, because it may hold a password.
            let rule = "the NATS address must look like nats://host:4222 or tls://host:4222, \
                        with any credentials in it percent-encoded";
            return Err(Error::Setting(rule.into()));
        };
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let name = Some(url.username()).filter(|name| !name.is_empty()).map(decode);
        let password = url.password().map(decode).or_else(|| variable("NATS_PASSWORD"));
        let (user, token) = if password.is_some() { (name, None) } else { (None, name) };
        let (certificate, key) = (variable("NATS_CERT"), variable("NATS_KEY"));
        if certificate.is_some() != key.is_some() {
            return Err(Error::Setting("set both NATS_CERT and NATS_KEY, or neither".into()));
        }
        Ok(Self(Arc::new(Shared {
            address: format!("{}://{host}:{}", url.scheme(), url.port().unwrap_or(4222)),
            secrets: Secrets {
                user: user.or_else(|| variable("NATS_USER")),
                password,
                token: token.or_else(|| variable("NATS_TOKEN")),
                credentials_file: variable("NATS_CREDS"),
                seed_file: variable("NATS_NKEY"),
                authority_file: variable("NATS_CA"),
                certificate_and_key_files: certificate.zip(key),
            },
            client: OnceCell::new(),
            outages: watch::Sender::default(),
        })))
    }

    /// Refuses while the connection is down, because the client would queue what it is given.
    pub(crate) async fn client(&self) -> Result<&Client, Error> {
        let connect = || async { self.connect().await.map_err(|error| self.failure(error)) };
        let client = self.0.client.get_or_try_init(connect).await?;
        match client.connection_state() {
            State::Disconnected => Err(self.failure("it is down; reconnecting")),
            _ => Ok(client),
        }
    }

    async fn connect(&self) -> Result<Client, async_nats::Error> {
        let Shared { address, secrets, outages, .. } = &*self.0;
        let outages = outages.clone();
        let mut options = ConnectOptions::new()
            .name("ngram-spatial")
            .connection_timeout(PATIENCE)
            .ping_interval(Duration::from_secs(10))
            .reconnect_delay_callback(|attempt| RECONNECT_DELAY * (attempt.clamp(1, 5) as u32 - 1))
            .event_callback(move |event| {
                match event {
                    Event::Disconnected => outages.send_replace(()),
                    Event::ServerError(error) => tracing::warn!(%error, "NATS refused something"),
                    _ => {}
                }
                async {}
            });
        if let Some(user) = secrets.user.clone() {
            options = options.user_and_password(user, secrets.password.clone().unwrap_or_default());
        }
        if let Some(token) = secrets.token.clone() {
            options = options.token(token);
        }
        if let Some(file) = &secrets.credentials_file {
            options = options.credentials(&read("NATS_CREDS", file).await?)?;
        }
        if let Some(file) = &secrets.seed_file {
            options = options.nkey(read("NATS_NKEY", file).await?.trim().into());
        }
        if let Some(file) = &secrets.authority_file {
            options = options.add_root_certificates(file.into()).require_tls(true);
        }
        if let Some((certificate, key)) = &secrets.certificate_and_key_files {
            options =
                options.add_client_certificate(certificate.into(), key.into()).require_tls(true);
        }
        Ok(options.connect(address).await?)
    }

    /// Awaits `work`, unless the connection is down or breaks meanwhile.
    pub(crate) async fn while_up<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut outages = self.0.outages.subscribe();
        self.client().await?;
        tokio::select! {
            outcome = work => outcome,
            _ = outages.changed() => Err(self.failure("the connection broke")),
        }
    }

    /// Whether anybody listens to `subject`. The answer comes to an inbox under `scope`.
    pub(crate) async fn is_heard(&self, scope: &str, subject: String) -> Result<bool, Error> {
        let request = Request::new().inbox(inbox(scope)).timeout(Some(PATIENCE));
        self.while_up(async {
            match self.client().await?.send_request(subject, request).await {
                Ok(_) => Ok(true),
                Err(error) if error.kind() == RequestErrorKind::NoResponders => Ok(false),
                Err(_) => Err(self.failure(format!("it is silent, or does not permit {scope}.*"))),
            }
        })
        .await
    }

    pub(crate) fn failure(&self, reason: impl fmt::Display) -> Error {
        Error::Broker { address: self.0.address.clone(), reason: reason.to_string() }
    }
}

/// Its address, without credentials.
impl fmt::Display for Broker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.address.fmt(f)
    }
}

/// Inboxes are under their scope, so that one permission covers all of an Entity's traffic.
pub(crate) fn inbox(scope: &str) -> String {
    format!("{scope}.inbox.{}", fresh_id())
}

/// The path is not repeated, in case the variable holds the secret itself.
async fn read(variable: &str, file: &str) -> Result<String, String> {
    let content = tokio::fs::read_to_string(file).await;
    content.map_err(|error| format!("cannot read the file that {variable} names: {error}"))
}
