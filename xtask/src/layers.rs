//! Holds the crates to the table in `docs/architecture.md`.

use std::{collections::BTreeSet, fs};

use crate::{
    root,
    shell::{cargo, read},
};

/// The rows of the table: each crate, and the crates that it uses.
fn table() -> Vec<(String, BTreeSet<String>)> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Crates")).unwrap();
    let row = |line: &str| {
        let cells: Vec<_> = line.trim_matches('|').split('|').map(str::trim).collect();
        let uses = cells[cells.len() - 1].split(", ").filter(|name| !name.is_empty());
        (cells[0].trim_matches('`').to_owned(), uses.map(String::from).collect())
    };
    section.lines().filter(|line| line.starts_with("| `")).map(row).collect()
}

/// The packages that building `ngram-<name>` with these options compiles, besides itself.
fn dependencies(name: &str, options: &str) -> BTreeSet<String> {
    let tree = format!("tree --package ngram-{name} --edges normal --prefix none {options}");
    let tree = read(&mut cargo(&tree)).unwrap();
    tree.lines().skip(1).filter_map(|line| line.split(' ').next()).map(String::from).collect()
}

#[test]
fn the_table_lists_every_crate() {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let folders = fs::read_dir(root().join("crates")).unwrap().flatten().map(name);
    let listed = table().into_iter().map(|(name, _)| name);
    assert_eq!(listed.collect::<BTreeSet<_>>(), folders.collect());
}

#[test]
fn each_crate_uses_what_the_table_says_and_only_rows_above_it() {
    let mut above = BTreeSet::new();
    for (name, listed) in table() {
        let direct = dependencies(&name, "--depth 1 --all-features");
        let ours = direct.iter().filter_map(|package| package.strip_prefix("ngram-"));
        assert_eq!(ours.map(String::from).collect::<BTreeSet<_>>(), listed, "{name}");
        assert!(listed.is_subset(&above), "{name} uses a crate below it");
        above.insert(name);
    }
}

#[test]
fn the_pure_crates_compile_no_runtime() {
    for name in ["adapter", "world", "render"] {
        assert!(!dependencies(name, "--all-features").contains("tokio"), "{name}");
    }
}

#[test]
fn bringing_your_own_surface_compiles_no_heavy_layer() {
    let compiled = dependencies("spatial", "--no-default-features");
    for heavy in ["ngram-stage", "ngram-blender", "ngram-render", "axum", "rmcp", "reqwest"] {
        assert!(!compiled.contains(heavy), "{heavy}");
    }
}
