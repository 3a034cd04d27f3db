//! Credentials and TLS, on the server configuration of the manual.

use std::fs;

use ngram_blender::{ExecutionHost, NewProject};
use ngram_nats::{Broker, Driving, Pool};
use ngram_session::Router;
use proptest::{prelude::*, test_runner::RngSeed};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::{support::*, surfaces::Routers};

const MANUAL: &str = include_str!("../../../../docs/nats.md");

/// The pair whose private bytes are 0 to 31.
const SEED: &str = "SUAAAAICAMCAKBQHBAEQUCYMBUHA6EARCIJRIFIWC4MBSGQ3DQOR4H776Y";
const NKEY: &str = "UAB2CB576PHBBPQ5ODORRZ2LYCMWPZGWGCN2KDK7DXOIMZASKUY3RLKK";

fn guarded_site() -> Site {
    let secret = |user: &str| format!("{}_PASSWORD: \"s3cret/{user}\"\n", user.to_uppercase());
    let config = MANUAL.split("```conf").nth(1).unwrap().split("```").next().unwrap();
    site_with(secret("worker") + &secret("ada") + config)
}

fn site_with(config: String) -> Site {
    let folder = tempfile::tempdir().unwrap();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let (key, names) = (KeyPair::generate().unwrap(), CertificateParams::new(["127.0.0.1".into()]));
    let certificate = names.unwrap().signed_by(&key, &authority).unwrap();
    for (name, content) in [
        ("nats.conf", config),
        ("seed", SEED.into()),
        ("ca.pem", authority.pem()),
        ("server.pem", certificate.pem()),
        ("server-key.pem", key.serialize_pem()),
    ] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    Site::in_folder(folder)
}

fn sign_in(site: &Site, user: &str) -> Broker {
    let variable = |name: &str| match name {
        "NATS_USER" => Some(user.into()),
        "NATS_PASSWORD" => Some(format!("s3cret/{user}")),
        "NATS_CA" => Some(site.folder.path().join("ca.pem").display().to_string()),
        _ => None,
    };
    Broker::new(&site.url, variable).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_documented_permissions_are_enough() {
    let site = guarded_site();
    let worker = async || join(&sign_in(&site, "worker"), site.folder.path()).await.unwrap();
    let (first, pool) = (worker().await, Pool::new(sign_in(&site, "ada")));
    // It does not compress, so that reading it back needs flow control.
    let noise = (0..200_000).flat_map(|_| ngram_session::fresh_id().into_bytes());
    let blend = Some(b"BLENDER".iter().copied().chain(noise).collect());
    pool.create(NewProject { blend, ..chair() }).await.unwrap();

    drop(first);
    let _second = worker().await;
    eventually(async || pool.status(&id()).await.ok()).await;
    assert_eq!(pool.projects().await.unwrap().len(), 1);
    pool.delete(&id()).await.unwrap();

    let routers = Routers::across("ada", sign_in(&site, "ada"), sign_in(&site, "ada"));
    let (mut far_end, _connected) = routers.connect("headset", "a").await;
    routers.echo(None, &mut far_end, "hello").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_documented_permissions_give_no_more() {
    let site = guarded_site();
    let reach = async |user, entity: &str| {
        Driving::new(sign_in(&site, user), entity.parse().unwrap(), Router::default()).reach().await
    };
    let ada = sign_in(&site, "ada");
    let (own, foreign, by_worker, joined) = tokio::join!(
        reach("ada", "ada"),
        reach("ada", "bob"),
        reach("worker", "ada"),
        join(&ada, site.folder.path())
    );
    assert_eq!(own, Ok(()));
    assert_has(foreign.unwrap_err(), "does not permit");
    assert_has(by_worker.unwrap_err(), "does not permit");
    assert_has(joined.err().unwrap(), "JetStream cannot be used");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refusal_names_its_cause_and_no_secret() {
    let site = guarded_site();
    let authority = site.folder.path().join("ca.pem").display().to_string();
    let refusal = async |credentials: &str, trusts: bool| {
        let url = site.url.replace("nats://", &format!("tls://{credentials}@"));
        let variable = |name: &str| (trusts && name == "NATS_CA").then(|| authority.clone());
        let pool = Pool::new(Broker::new(&url, variable).unwrap());
        let refusal = pool.projects().await.unwrap_err().to_string();
        assert!(!refusal.contains("s3cret"), "{refusal}");
        refusal
    };
    assert_has(refusal("ada:s3cret%2Fada", true).await, "no Blender worker");
    assert_has(refusal("ada:s3cret", true).await, "authorization violation");
    assert_has(refusal("ada:s3cret%2Fada", false).await, "cert");
    let malformed = Broker::new("http://ada:s3cret@127.0.0.1", |_| None).err().unwrap();
    assert!(!malformed.to_string().contains("s3cret"));
}

#[tokio::test]
async fn a_token_an_nkey_or_a_client_certificate_lets_a_node_in() {
    let tls =
        "tls { cert_file: server.pem, key_file: server-key.pem, ca_file: ca.pem, verify: true }";
    let files =
        [("NATS_CERT", "server.pem"), ("NATS_KEY", "server-key.pem"), ("NATS_CA", "ca.pem")];
    for (config, variables) in [
        ("authorization { token: s3cret }".into(), &[("NATS_TOKEN", "s3cret")][..]),
        (format!("authorization {{ users: [{{ nkey: {NKEY} }}] }}"), &[("NATS_NKEY", "seed")]),
        (tls.into(), &files),
    ] {
        let site = site_with(config);
        let variable = |name: &str| {
            let (_, value) = variables.iter().find(|(known, _)| *known == name)?;
            let file = site.folder.path().join(value);
            Some(if file.exists() { file.display().to_string() } else { value.to_string() })
        };
        let admitted = Pool::new(Broker::new(&site.url, variable).unwrap());
        assert_has(admitted.projects().await.unwrap_err(), "no Blender worker");
        assert_has(site.pool().projects().await.unwrap_err(), "cannot be reached");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_address_shows_its_secret(user in "(ada:)?", around in "[ -~]{0,3}", after in "[ -~]{0,3}") {
        let url = format!("nats://{user}{around}s3cret{after}@127.0.0.1:4222");
        let shown = Broker::new(&url, |_| None).map_or_else(|it| it.to_string(), |it| it.to_string());
        prop_assert!(!shown.contains("s3cret"), "{shown}");
    }
}
