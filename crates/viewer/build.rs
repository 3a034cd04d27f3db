//! Builds the page with npm, unless this is a packaged crate that carries it, and lists its files.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::Command,
};

/// What the page is built from, besides `src`.
const SETTINGS: [&str; 5] =
    [".npmrc", "build.mjs", "package-lock.json", "package.json", "tsconfig.json"];

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error=The viewer's page cannot be built: {error}");
    }
}

fn embed() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(ErrorKind::NotFound)?);
    let is_packaged = Path::new("Cargo.toml.orig").exists() && Path::new("built").is_dir();
    let built = if is_packaged { std::path::absolute("built")? } else { build(&out)? };

    let mut files =
        fs::read_dir(built)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let (mut hasher, mut rows) = (DefaultHasher::new(), String::new());
    for file in files {
        fs::read(&file)?.hash(&mut hasher);
        let name = file.file_stem().unwrap_or_default();
        rows += &format!("({name:?}, include_bytes!({file:?})),\n");
    }
    let build = format!("pub(crate) const BUILD: &str = \"{:016x}\";", hasher.finish());
    fs::write(
        out.join("page.rs"),
        format!("{build}\nconst FILES: &[(&str, &[u8])] = &[\n{rows}];\n"),
    )
}

/// Installs the packages under `out`, since a build may not write beside its sources.
fn build(out: &Path) -> io::Result<PathBuf> {
    println!("cargo::rerun-if-changed=page/src");
    let (page, work, built) = (std::path::absolute("page")?, out.join("npm"), out.join("built"));
    fs::create_dir_all(&work)?;
    for name in SETTINGS {
        println!("cargo::rerun-if-changed=page/{name}");
        fs::copy(page.join(name), work.join(name))?;
    }
    let (wanted, record) =
        (fs::read(page.join("package-lock.json"))?, work.join("node_modules/.installed"));
    if !fs::read(&record).is_ok_and(|installed| installed == wanted) {
        npm(&work, &["ci".as_ref(), "--omit=dev".as_ref(), "--no-audit".as_ref()])?;
        fs::write(record, wanted)?;
    }
    npm(&work, &["run".as_ref(), "build".as_ref(), "--".as_ref(), &page.join("src"), &built])?;
    Ok(built)
}

fn npm(folder: &Path, arguments: &[&Path]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status =
        Command::new(program).args(arguments).current_dir(folder).stdout(io::stderr()).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(io::Error::other(
            "npm failed; `cargo build -vv` shows why. It needs Node.js 20 or newer.",
        )),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(io::Error::other(
            "npm is not on the PATH. Install Node.js 20 or newer, which includes it, or build \
             ngram-spatial without its feature \"viewer\".",
        )),
        Err(error) => Err(error),
    }
}
