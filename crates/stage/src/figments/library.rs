//! Publishing Figments, and moving them between the library, the workspace and the world.

use std::{
    collections::HashMap,
    convert::Infallible,
    hash::{BuildHasher, RandomState},
    io,
    sync::Arc,
    time::Duration,
};

use ngram_figment::{Edition, LooseModel, Package, PackageError, limits};
use ngram_protocol::{
    figment::{self, Import, Place},
    value::{AssetUrl, Id, Number, PackageId, Point},
    wire::{Failure, FailureCode},
};
use ngram_workspace::URL_PREFIX;
use ngram_world::{Actor, EventKind, World};
use serde_json::{Value, json};

use super::remark;
use crate::{
    fetcher::Age,
    shared::{Shared, State, blocking, now},
    source::beside,
    store::Figments,
};

/// How long a job may take to read and check.
const PATIENCE: Duration = Duration::from_secs(90);
/// The folder of the workspace that exports and sources go to.
const FOLDER: &str = "figments";
const IMPORT: &str = "That cannot be imported";
const PUBLISH: &str = "The Figment cannot be published";
/// How many packages a note names.
const LISTED: usize = 16;
/// Within reach of where the agent's body starts.
const DEFAULT_POSITION: Point = [Number::clamped(0.0), Number::clamped(1.0), Number::clamped(-1.0)];

pub(super) async fn list(shared: &Arc<Shared>) -> Result<Value, Failure> {
    Ok(json!(in_library(shared, Figments::editions).await?))
}

pub(super) async fn publish(shared: &Arc<Shared>, id: Id) -> Result<Value, Failure> {
    let pack = async {
        shared.await_fresh_loads(PATIENCE / 3).await;
        let assembly = shared.turn(move |state| state.world.assembly(&id)).await?;
        let (mut files, mut room) = (HashMap::new(), limits::FILE_BYTES);
        for address in assembly.addresses() {
            let bytes = fetch_whole(shared, &address, room).await?;
            room = room.saturating_sub(bytes.len());
            files.insert(address, bytes);
        }
        blocking(|| assembly.pack(files)).await.map_err(|error| refusal(PUBLISH, error))
    };
    let advice = "Raise its version with ar_figment configure, and publish again.";
    let package = keep(shared, job(shared, pack).await?, advice).await?;
    Ok(published(package.edition()))
}

pub(super) async fn import(
    shared: &Arc<Shared>,
    actor: Actor,
    import: Import,
) -> Result<Value, Failure> {
    let Import { url, package, place, position } = import;
    let read = |bytes: &[u8]| {
        let package = Package::read(bytes)?;
        World::check_package(&package)?;
        Ok::<_, PackageError>(package)
    };
    let check = async {
        match (url, package) {
            (Some(url), None) => {
                let package = shared.fetcher.load(&url, limits::PACKAGE_BYTES, Age::Fresh, read);
                package.await.map_err(|reason| refusal(IMPORT, reason).at("payload.url"))
            }
            (None, Some(figment::Package::Text(text))) if text.trim_end().ends_with(".json") => {
                let reason = "package takes the text of a file, and url its address";
                Err(refusal(IMPORT, reason).at("payload.package"))
            }
            (None, Some(package)) => {
                let read = move || match package {
                    figment::Package::Text(text) => read(text.as_bytes()),
                    figment::Package::Parsed(data) => {
                        read(Value::Object(data).to_string().as_bytes())
                    }
                };
                blocking(read).await.map_err(|error| refusal(IMPORT, error).at("payload.package"))
            }
            _ => Err(Failure::new(FailureCode::InvalidArgument, "Give either url or package.")
                .at("payload.url")),
        }
    };
    let advice = "Place that one, or have this one published again with another version.";
    let package = keep(shared, job(shared, check).await?, advice).await?;
    if place != Some(true) {
        let mut result = published(package.edition());
        if position.is_some() {
            result["note"] = "No copy was placed: position needs place: true.".into();
        }
        return Ok(result);
    }
    put(shared, actor, package, position).await.map_err(|mut failure| {
        failure.message += " The package is in the library.";
        failure
    })
}

pub(super) async fn place(
    shared: &Arc<Shared>,
    actor: Actor,
    place: Place,
) -> Result<Value, Failure> {
    let package = job(shared, in_library(shared, move |it| it.get(&place.package_id))).await?;
    put(shared, actor, package, place.position).await
}

pub(super) async fn export(
    shared: &Arc<Shared>,
    actor: Actor,
    id: PackageId,
) -> Result<Value, Failure> {
    let mut result = json!({"packageId": id, "downloadStarted": false});
    let read = move |library: &Figments| library.get(&id).map(|it| (it.filename(), it.to_bytes()));
    let (filename, bytes) = job(shared, in_library(shared, read)).await?;
    let file = deliver(shared, filename.clone(), bytes, &mut result).await?;
    remark(
        &mut result,
        "To use it with another data folder, copy the file into that one's workspace, and import \
        it there with url: /workspace/<name>.",
    );
    let event = EventKind::FigmentExported { file, filename };
    shared.turn(|state| state.world.announce(now(), actor, None, event)).await;
    Ok(result)
}

pub(super) async fn source(shared: &Arc<Shared>, id: Id) -> Result<Value, Failure> {
    let mut result = json!({"id": id});
    let find = move |State { world, .. }: &mut State| {
        let definition = world.definition(&id)?;
        let missing = || {
            let message = format!("\"{id}\" has no source: it was not made from a .blend file.");
            Failure::new(FailureCode::NotFound, message).at("payload.id")
        };
        let stem = ngram_figment::file_stem(definition.title.as_deref().unwrap_or_default());
        Ok::<_, Failure>((
            definition.source().ok_or_else(missing)?.url.clone(),
            format!("{stem}.blend"),
        ))
    };
    let (address, filename) = shared.turn(find).await?;
    let bytes = job(shared, fetch(shared, &address, limits::FILE_BYTES)).await?;
    deliver(shared, filename, bytes, &mut result).await?;
    result["note"] =
        "ar_blender create, with this file as blend_file, opens it as a new project.".into();
    Ok(result)
}

/// Says which packages the world needs and the library lacks, and how to get them.
pub(crate) fn note_missing_packages(State { world, store, .. }: &State, result: &mut Value) {
    let library = store.figments();
    let wanting = world.in_want(|address| library.lacks(address));
    if wanting.is_empty() {
        return;
    }
    let mut names: Vec<_> = wanting.iter().take(LISTED).cloned().collect();
    names.extend((wanting.len() > LISTED).then(|| format!("{} more", wanting.len() - LISTED)));
    let note = format!(
        "An exported world holds no Figment packages, and this library lacks the files of {}. \
        Where the world came from, export each with ar_figment_library (publish it first if \
        library does not list it). Copy those files into this workspace and import them: the \
        models then appear.",
        names.join(", ")
    );
    remark(result, &note);
}

/// What `work` gives, unless the world is told to pause first or it takes too long. It must change
/// nothing, because it may be dropped.
async fn job<T>(
    shared: &Arc<Shared>,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let pauses = async || shared.turn(|state| state.world.pauses()).await;
    let before = pauses().await;
    tokio::select! {
        outcome = work => return outcome,
        () = shared.wait_while(PATIENCE, |state| state.world.pauses() == before) => {}
    }
    Err(if pauses().await == before {
        Failure::new(FailureCode::Timeout, format!("It took over {PATIENCE:?}. Nothing changed."))
    } else {
        Failure::new(FailureCode::Cancelled, "The world was paused meanwhile. Nothing changed.")
    })
}

async fn in_library<T: Send + 'static>(
    shared: &Arc<Shared>,
    work: impl FnOnce(&Figments) -> T + Send + 'static,
) -> T {
    let library = shared.turn(|state| state.store.figments()).await;
    blocking(move || work(&library)).await
}

/// Adds a package to the library, and loads what was in want of its files. `advice` says what to do
/// if its title and version are taken.
async fn keep(
    shared: &Arc<Shared>,
    package: Package,
    advice: &'static str,
) -> Result<Package, Failure> {
    let add = move |library: &Figments| library.add(&package, advice).map(|()| package);
    let package = in_library(shared, add).await?;
    let addresses = package.addresses().collect();
    shared.turn(move |state| state.world.retry_files(&addresses)).await;
    Ok(package)
}

async fn put(
    shared: &Arc<Shared>,
    actor: Actor,
    package: Package,
    position: Option<Point>,
) -> Result<Value, Failure> {
    let (random, package_id) = (RandomState::new().hash_one(()), package.edition().id.clone());
    let copy =
        blocking(move || package.instance(random, position.unwrap_or(DEFAULT_POSITION))).await;
    let root = copy.root.clone();
    shared.turn(move |it| it.store.commit(it.world.draft_instance(actor, &copy)?)).await?;
    let mut view = super::view(shared, root).await?;
    (view["packageId"], view["placed"], view["paused"]) =
        (json!(package_id), true.into(), true.into());
    if view["physics"]["mode"] == "dynamic" {
        remark(&mut view, "Its body falls and collides whenever the world runs.");
    }
    Ok(view)
}

/// The file at `address`, or one GLB if that is a glTF document, which may have files beside it.
async fn fetch_whole(
    shared: &Arc<Shared>,
    address: &AssetUrl,
    limit: usize,
) -> Result<Vec<u8>, Failure> {
    let bytes = fetch(shared, address, limit).await?;
    let mut room = limit.saturating_sub(bytes.len());
    let model = match blocking(|| LooseModel::parse(&bytes).ok_or(bytes)).await {
        Ok(model) => model,
        Err(bytes) => return Ok(bytes),
    };
    let mut files = HashMap::new();
    for name in model.names() {
        let far = || refusal(PUBLISH, format!("{address} names a file that is not beside it"));
        let bytes = fetch(shared, &beside(address, &name).ok_or_else(far)?, room).await?;
        room = room.saturating_sub(bytes.len());
        files.insert(name, bytes);
    }
    blocking(move || model.into_glb(&files)).await.map_err(|error| refusal(PUBLISH, error))
}

async fn fetch(shared: &Arc<Shared>, address: &str, limit: usize) -> Result<Vec<u8>, Failure> {
    let copy = |bytes: &[u8]| Ok::<_, Infallible>(bytes.to_vec());
    shared.fetcher.load(address, limit, Age::Any, copy).await.map_err(|reason| {
        let message = format!("{address} cannot be read: {reason}. Nothing was stored.");
        Failure::new(FailureCode::Unavailable, message)
    })
}

/// Writes a file to the workspace, unless it is there already, and adds its names and size to
/// `result`. No other file is replaced. Returns its address.
async fn deliver(
    shared: &Arc<Shared>,
    filename: String,
    bytes: Vec<u8>,
    result: &mut Value,
) -> Result<String, Failure> {
    let Some(workspace) = shared.options.workspace.clone() else {
        return Err(Failure::new(FailureCode::Unsupported, "This stage was given no workspace."));
    };
    (result["filename"], result["bytes"]) = (json!(filename), json!(bytes.len()));
    let write = move || {
        let usual = format!("{URL_PREFIX}{FOLDER}/{filename}");
        let file = match workspace.find_url(&usual).and_then(|it| it.read(bytes.len() as u64)) {
            Ok(there) if there == bytes => usual,
            _ => workspace.add(FOLDER, &filename, &bytes)?,
        };
        let found = workspace.find_url(&file).map_err(io::Error::other)?;
        io::Result::Ok((file, found))
    };
    let (file, found) = blocking(write).await.map_err(|error| {
        Failure::new(FailureCode::Storage, format!("The workspace cannot be written: {error}."))
    })?;
    (result["file"], result["path"]) = (json!(file), json!(found.path().to_string_lossy()));
    Ok(file)
}

fn published(edition: &Edition) -> Value {
    let mut result = json!(edition);
    (result["published"], result["location"]) = (true.into(), "local-library".into());
    result
}

fn refusal(what: &str, reason: impl ToString) -> Failure {
    let message =
        format!("{what}: {}. Nothing was stored.", reason.to_string().trim_end_matches('.'));
    Failure::new(FailureCode::InvalidArgument, message)
}
