//! Fetches assets over HTTP.

use std::{error::Error, iter, sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
use tokio::sync::OnceCell;
use url::{Host, Url};

use super::{AssetSource, FetchError, guard::Guard};

const REDIRECTS: usize = 8;
/// For a connection, and for each read from it.
const SILENCE: Duration = Duration::from_secs(20);
const WHOLE_FILE: Duration = Duration::from_secs(600);

/// Fetches from public http(s) addresses, and from hosts that were allowed by name.
///
/// A name is judged by the very addresses that are then dialled, on every redirect. No proxy is
/// used, whatever the environment says, because a proxy would resolve names unchecked.
#[derive(Debug, Default)]
pub struct Web {
    guard: Arc<Guard>,
    /// Built at the first fetch, because it reads the system's certificates.
    client: OnceCell<Client>,
}

impl Web {
    /// Also fetches from `hosts`, on any port, even if their addresses are private. Fails if one is
    /// neither a name nor an IP address.
    pub fn allowing(hosts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, FetchError> {
        let mut guard = Guard::default();
        hosts.into_iter().try_for_each(|host| guard.allow(host.as_ref()))?;
        Ok(Self { guard: Arc::new(guard), client: OnceCell::new() })
    }

    async fn client(&self) -> Result<&Client, FetchError> {
        let build = || async {
            let guard = self.guard.clone();
            let built = tokio::task::spawn_blocking(|| client(guard)).await;
            built.map_err(FetchError::new)?.map_err(explain)
        };
        self.client.get_or_try_init(build).await
    }
}

#[async_trait]
impl AssetSource for Web {
    async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError> {
        let url = Url::parse(address).map_err(FetchError::new)?;
        self.guard.check_url(&url)?;
        let mut response = self.client().await?.get(url).send().await.map_err(explain)?;
        if !response.status().is_success() {
            return Err(FetchError(format!("the server answered {}", response.status())));
        }
        let too_large = || FetchError(format!("the file has more than the limit of {limit} bytes"));
        if response.content_length().is_some_and(|length| length > limit) {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(explain)? {
            if (bytes.len() + chunk.len()) as u64 > limit {
                return Err(too_large());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes.into())
    }
}

fn client(guard: Arc<Guard>) -> reqwest::Result<Client> {
    // Fails only if the process has chosen a provider already, and that one will do.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let resolver = Resolver(guard.clone());
    let redirects = Policy::custom(move |attempt| match guard.check_url(attempt.url()) {
        Err(refusal) => attempt.error(refusal),
        Ok(()) => Policy::limited(REDIRECTS).redirect(attempt),
    });
    Client::builder()
        .no_proxy()
        .dns_resolver(resolver)
        .redirect(redirects)
        .referer(false)
        .user_agent(concat!("ngram-spatial/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(SILENCE)
        .read_timeout(SILENCE)
        .timeout(WHOLE_FILE)
        .pool_max_idle_per_host(0)
        .build()
}

struct Resolver(Arc<Guard>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0.clone();
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            let host = Host::Domain(name.as_str());
            found.iter().try_for_each(|address| guard.check(&host, address.ip()))?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

/// The innermost cause says what happened; those around it only say where.
fn explain(error: reqwest::Error) -> FetchError {
    let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
    FetchError::new(causes.last().unwrap_or(&error))
}
