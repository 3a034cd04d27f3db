//! Which names find a file, and which are turned away.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{fs, path::PathBuf};

use ngram_workspace::{Error, Workspace};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use tempfile::TempDir;

/// A workspace in the folder `home`, with secrets beside it.
struct Site {
    top: PathBuf,
    workspace: Workspace,
    _folder: TempDir,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let workspace = Workspace::open(&top.join("home")).unwrap();
        for (file, content) in [
            ("home/a.glb", "a"),
            ("home/props/oak chair 100%.glb", "chair"),
            ("home-too/secret", "secret"),
            ("secret", "secret"),
        ] {
            fs::create_dir_all(top.join(file).parent().unwrap()).unwrap();
            fs::write(top.join(file), content).unwrap();
        }
        #[cfg(unix)]
        for (link, target) in [
            ("home/inward", "props"),
            ("home/outward", "../home-too"),
            ("home/leak", "../secret"),
            ("home/dangling", "nowhere"),
            ("home/loop", "loop"),
            ("alias", "home"),
        ] {
            std::os::unix::fs::symlink(target, top.join(link)).unwrap();
        }
        Self { top, workspace, _folder: folder }
    }

    fn absolute(&self, path: &str) -> String {
        self.top.join(path).to_str().unwrap().into()
    }

    /// The content of the file called `name`, or the kind of refusal.
    fn answer(&self, name: &str) -> String {
        match self.workspace.find(name) {
            Ok(file) => String::from_utf8(file.read(100).unwrap()).unwrap(),
            Err(Error::Outside { .. }) => "outside".into(),
            Err(Error::Missing { .. }) => "missing".into(),
            Err(error) => error.to_string(),
        }
    }

    #[track_caller]
    fn check(&self, names: &[&str], answer: &str) {
        for name in names {
            assert_eq!(self.answer(name), answer, "{name:?}");
        }
    }
}

#[test]
fn a_file_is_found_by_any_of_its_names() {
    let site = Site::new();
    let absolute = site.absolute("home/a.glb");
    site.check(&["a.glb", "./a.glb", "props/../a.glb", "/workspace/a.glb", &absolute], "a");
}

#[test]
fn only_an_address_is_percent_decoded() {
    let site = Site::new();
    let file = site.workspace.find_url("/workspace/props/oak%20chair%20100%25.glb").unwrap();
    assert_eq!(file.read(5).unwrap(), b"chair");
    site.check(&["props/oak chair 100%.glb"], "chair");
    site.check(&["%61.glb"], "missing");
    for url in ["/workspace/%2e%2e/secret", "/workspace/..%2Fsecret"] {
        assert!(matches!(site.workspace.find_url(url), Err(Error::Outside { .. })));
    }
}

#[test]
fn what_is_outside_gets_one_answer_whether_it_exists_or_not() {
    let site = Site::new();
    for path in ["secret", "nothing", "home-too/secret", "home-too/nothing", "secret/below"] {
        let (absolute, climbing) = (site.absolute(path), format!("../{path}"));
        let addresses = [format!("/workspace/{climbing}"), format!("/workspace/{absolute}")];
        site.check(&[&absolute, &climbing, &addresses[0], &addresses[1]], "outside");
    }
}

#[test]
fn what_is_no_file_is_missing() {
    let (site, long, longer) = (Site::new(), "x".repeat(300), "x/".repeat(100_000));
    site.check(
        &["b.glb", "", "props", "props/../b.glb", "a.glb/b", "a\0", &long, &longer],
        "missing",
    );
    assert!(site.workspace.find(&longer).unwrap_err().to_string().len() < 500);
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_to_the_inside() {
    let site = Site::new();
    site.check(&["inward/oak chair 100%.glb"], "chair");
    site.check(&[&site.absolute("alias/a.glb")], "a");
    site.check(&["leak", "outward/secret", "outward/nothing", "outward/../secret"], "outside");
    site.check(&["dangling", &site.absolute("alias/b.glb")], "missing");
    assert!(matches!(site.workspace.find("loop"), Err(Error::Io { .. })));

    let through_link = Workspace::open(&site.top.join("alias")).unwrap();
    assert_eq!(through_link.root(), site.workspace.root());
}

#[cfg(unix)]
#[test]
fn a_socket_is_no_file() {
    let site = Site::new();
    let _socket = std::os::unix::net::UnixListener::bind(site.top.join("home/socket")).unwrap();
    site.check(&["socket"], "missing");
}

#[test]
fn reading_stops_at_the_limit_and_reports_a_file_that_went() {
    let site = Site::new();
    let file = site.workspace.find("props/oak chair 100%.glb").unwrap();
    assert_eq!(file.read(u64::MAX).unwrap(), b"chair");
    assert!(matches!(file.read(4), Err(Error::TooLarge { bytes: 5, limit: 4, .. })));
    fs::remove_file(file.path()).unwrap();
    assert!(matches!(file.read(5), Err(Error::Io { .. })));
}

#[test]
fn no_name_leads_out() {
    let site = Site::new();
    let steps = [
        "..",
        ".",
        "",
        "%2e%2e",
        "workspace",
        "home",
        "home-too",
        "alias",
        "props",
        "inward",
        "outward",
        "leak",
        "secret",
        "a.glb",
    ];
    let config = ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(steps in prop::collection::vec(select(steps.to_vec()), 1..5))| {
        let name = format!("/workspace/./{}", steps.join("/"));
        for file in [site.workspace.find(&name), site.workspace.find_url(&name)].into_iter().flatten() {
            prop_assert_ne!(file.read(100).unwrap(), b"secret");
        }
    });
}
