//! A self-signed certificate that is kept, so that a headset is asked to trust it only once.

use std::{
    error::Error as StdError,
    fs,
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair, date_time_ymd};
use rustls::{
    RootCertStore, ServerConfig,
    client::{WebPkiServerVerifier, danger::ServerCertVerifier},
    pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime, pem::PemObject},
};
use tempfile::NamedTempFile;

use crate::{Error, cryptography};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Apple's systems refuse a certificate that lasts much longer.
const DAYS_VALID: u32 = 365;
/// One with less than this left is renewed, so that it does not expire while it is being served.
const DAYS_SPARE: u32 = 30;

type Fault = Box<dyn StdError>;

pub(super) struct Certificate {
    pub(super) pem: String,
    pub(super) config: Arc<ServerConfig>,
}

impl Certificate {
    /// The certificate in `folder`, made first unless it is good for every one of `names`.
    pub(super) fn keep(folder: &Path, names: &[String]) -> Result<Self, Error> {
        Self::keep_at(folder, names, SystemTime::now())
    }

    fn keep_at(folder: &Path, names: &[String], now: SystemTime) -> Result<Self, Error> {
        let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let key = in_file(&folder.join("key.pem"), |path| match read(path)? {
            Some(pem) => Ok(KeyPair::from_pem(&pem)?),
            None => {
                let key = KeyPair::generate()?;
                write(folder, path, &key.serialize_pem())?;
                Ok(key)
            }
        })?;
        in_file(&folder.join("certificate.pem"), |path| {
            if let Some(pem) = read(path)? {
                let der = CertificateDer::from_pem_slice(pem.as_bytes())?;
                if check(&der, names, now).is_ok()
                    && let Ok(config) = config(der, &key)
                {
                    return Ok(Self { pem, config });
                }
            }
            let certificate = sign(&key, names, now)?;
            write(folder, path, &certificate.pem())?;
            Ok(Self { pem: certificate.pem(), config: config(certificate.into(), &key)? })
        })
    }
}

fn in_file<T>(path: &Path, work: impl FnOnce(&Path) -> Result<T, Fault>) -> Result<T, Error> {
    work(path).map_err(|fault| Error::Certificate { path: path.into(), reason: fault.to_string() })
}

fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some),
    }
}

/// All or nothing. A temporary file has mode 0600 from its first moment.
fn write(folder: &Path, path: &Path, text: &str) -> Result<(), Fault> {
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Asks what a client that trusts the certificate would ask, now and some weeks on.
fn check(der: &CertificateDer<'_>, names: &[String], now: Duration) -> Result<(), Fault> {
    let mut roots = RootCertStore::empty();
    roots.add(der.clone())?;
    let client =
        WebPkiServerVerifier::builder_with_provider(roots.into(), cryptography().into()).build()?;
    for name in names {
        let name = ServerName::try_from(&**name)?;
        for when in [now, now + DAY * DAYS_SPARE] {
            client.verify_server_cert(der, &[], &name, &[], UnixTime::since_unix_epoch(when))?;
        }
    }
    Ok(())
}

fn sign(key: &KeyPair, names: &[String], now: Duration) -> Result<rcgen::Certificate, Fault> {
    let mut params = CertificateParams::new(names)?;
    // From yesterday, for devices whose clocks are behind.
    params.not_before = date_time_ymd(1970, 1, 1) + now - DAY;
    params.not_after = params.not_before + DAY * DAYS_VALID;
    // The default comes from the key, and Firefox refuses two certificates with one serial.
    params.serial_number = Some(uuid::Uuid::new_v4().as_bytes().to_vec().into());
    params.distinguished_name.push(DnType::CommonName, "ngram-spatial");
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    Ok(params.self_signed(key)?)
}

/// Fails if `key` is not the certificate's.
fn config(der: CertificateDer<'static>, key: &KeyPair) -> Result<Arc<ServerConfig>, Fault> {
    let mut config = ServerConfig::builder_with_provider(cryptography().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![der], PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(config.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_renewed_shortly_before_it_expires_and_not_sooner() {
        let folder = tempfile::tempdir().unwrap();
        let on_day = |day| {
            let when = SystemTime::now() + DAY * day;
            Certificate::keep_at(folder.path(), &["localhost".into()], when).unwrap().pem
        };
        let first = on_day(0);
        assert_eq!(on_day(300), first);
        let second = on_day(350);
        assert_ne!(second, first);
        assert_ne!(on_day(2000), second);
    }
}
