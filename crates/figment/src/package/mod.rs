//! One file that holds a Figment with its models and its source.

mod assembly;
mod error;
mod file;
mod instance;
mod loose;
mod stringify;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use ngram_protocol::{
    figment::Definition,
    value::{AssetUrl, Change, Id, PackageId},
    world::Document,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use sha2::{Digest, Sha256};

pub use self::{
    assembly::{Assembly, addresses_of},
    error::PackageError,
    file::FileKind,
    instance::Instance,
    loose::LooseModel,
};
use self::{
    file::{Entry, File},
    stringify::{as_hashed, list, stringify},
};
use crate::limits;

const PROTOCOL: &str = "ngram.figment.package/1";

/// A published Figment.
#[derive(Debug, Clone)]
pub struct Package {
    edition: Edition,
    content: Content,
    document: Document,
}

/// What a package's id is the hash of.
#[derive(Debug, Clone)]
struct Content {
    root: Id,
    /// As JSON, since its keys and their order are hashed.
    world: Value,
    files: Vec<File>,
}

/// What a library lists of a package.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edition {
    /// The hash of its content.
    pub id: PackageId,
    /// What people call it.
    pub title: String,
    /// With the title, it names this content for good.
    pub version: String,
    /// What it is for.
    pub description: String,
    /// Of its files together.
    pub bytes: usize,
    /// Whether it has its `.blend` file.
    pub editable_source: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written<'a> {
    protocol: String,
    id: PackageId,
    root: Id,
    #[serde(borrow)]
    world: &'a RawValue,
    #[serde(borrow)]
    assets: Vec<Entry<'a>>,
}

impl Package {
    /// Reads and checks an exported file. Its spacing, line ends and byte-order mark do not count.
    /// Whether its entities fit together is for a world to check.
    pub fn read(bytes: &[u8]) -> Result<Self, PackageError> {
        let package = Self::parse(bytes, |hash, base64| {
            let problem = |error| PackageError::file(hash, format!("is not base64: {error}"));
            BASE64_STANDARD.decode(base64).map_err(problem)
        })?;
        for file in &package.content.files {
            file.check_content()
                .map_err(|problem| PackageError::file(&file.label.hash, problem))?;
        }
        Ok(package)
    }

    /// Puts a package together again from its [`manifest`](Self::manifest) and its
    /// [`files`](Self::files), which `read` gives by their hash. All hashes are checked.
    pub fn restore(
        manifest: &[u8],
        read: impl Fn(&PackageId) -> io::Result<Vec<u8>>,
    ) -> Result<Self, PackageError> {
        Self::parse(manifest, |hash, _| {
            read(hash).map_err(|error| PackageError::file(hash, format!("cannot be read: {error}")))
        })
    }

    /// What a library lists of it.
    pub fn edition(&self) -> &Edition {
        &self.edition
    }

    /// The exported file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.written(true)
    }

    /// The exported file without the data of its files.
    pub fn manifest(&self) -> Vec<u8> {
        self.written(false)
    }

    /// Its models, pictures and source, each with its hash.
    pub fn files(&self) -> impl Iterator<Item = (&PackageId, &[u8])> {
        self.content.files.iter().map(|file| (&file.label.hash, &*file.bytes))
    }

    /// How entities name those: `figment:<hash>`.
    pub fn addresses(&self) -> impl Iterator<Item = AssetUrl> {
        self.content.files.iter().map(File::address)
    }

    /// What to call the exported file.
    pub fn filename(&self) -> String {
        format!("{}-{}.figment.json", file_stem(&self.edition.title), self.edition.version)
    }

    fn written(&self, with_data: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        let written = self.content.write(&mut bytes, Some(&self.edition.id), with_data);
        written.expect("writing to memory never fails");
        bytes
    }

    fn parse(
        bytes: &[u8],
        data: impl Fn(&PackageId, &str) -> Result<Vec<u8>, PackageError>,
    ) -> Result<Self, PackageError> {
        PackageError::check("bytes", bytes.len(), limits::PACKAGE_BYTES)?;
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let Written { protocol, id, root, world, assets } = parse(&text)?;
        if protocol != PROTOCOL {
            let reason = format!("this release reads {PROTOCOL:?}, not \"{protocol:.80}\"");
            return Err(PackageError::Malformed(reason));
        }
        PackageError::check("bytes of entities", world.get().len(), limits::WORLD_BYTES)?;
        PackageError::check("files", assets.len(), limits::FILES)?;
        let files = assets.into_iter().map(|Entry { label, base64 }| {
            data(&label.hash, &base64).and_then(|bytes| File::labelled(label, bytes))
        });
        let world = as_hashed(&parse(world.get())?).map_err(malformed)?;
        let content = Content { root, world, files: files.collect::<Result<_, _>>()? };
        if content.id() != id {
            let reason = "its id is not the hash of its values and the order of its keys";
            return Err(PackageError::Altered(reason.into()));
        }
        Self::new(id, content)
    }

    fn new(id: PackageId, content: Content) -> Result<Self, PackageError> {
        let bytes = content.files.iter().map(|file| file.bytes.len()).sum();
        PackageError::check("bytes of files", bytes, limits::FILE_BYTES)?;
        let document: Document = serde_path_to_error::deserialize(&content.world)?;
        let records = document.entities.len() + document.joints.len();
        PackageError::check("entities and joints", records, limits::RECORDS)?;

        let root = document.entities.iter().find(|entity| entity.id == content.root);
        let definition = match root.map(|root| &root.fields.figment) {
            _ if document.protocol != ngram_protocol::world::PROTOCOL => {
                return Err(PackageError::Malformed("its world has another protocol".into()));
            }
            Some(Change::Set(given)) => crate::merge(None, (**given).clone())?,
            _ => return Err(PackageError::Malformed("its root is no Figment of its world".into())),
        };
        check_addresses(&document, &definition, &content.files)?;
        let edition = Edition {
            id,
            editable_source: definition.source().is_some(),
            title: definition.title.map(Into::into).unwrap_or_default(),
            version: definition.version.map(Into::into).unwrap_or_default(),
            description: definition.description.map(Into::into).unwrap_or_default(),
            bytes,
        };
        Ok(Self { edition, content, document })
    }
}

impl Content {
    fn id(&self) -> PackageId {
        let mut hasher = Sha256::new();
        self.write(&mut hasher, None, true).expect("a hasher never fails");
        file::hex(hasher)
    }

    fn write(
        &self,
        out: &mut dyn Write,
        id: Option<&PackageId>,
        with_data: bool,
    ) -> io::Result<()> {
        write!(out, r#"{{"protocol":"{PROTOCOL}","#)?;
        id.iter().try_for_each(|id| write!(out, r#""id":"{id}","#))?;
        write!(out, r#""root":"{}","world":"#, self.root)?;
        stringify(out, &self.world)?;
        write!(out, r#","assets":"#)?;
        list(out, *b"[]", &self.files, |out, file| file.write(out, with_data))?;
        write!(out, "}}")
    }
}

/// `title` as the start of a file name: each run of other characters than letters, digits and `-`
/// becomes one `-`.
pub fn file_stem(title: &str) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    let runs = title.as_bytes().chunk_by(|a, b| !is_plain(a) && !is_plain(b));
    runs.map(|run| if is_plain(&run[0]) { char::from(run[0]) } else { '-' }).take(80).collect()
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, PackageError> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser)?;
    parser.end().map_err(malformed)?;
    Ok(value)
}

fn malformed(error: serde_json::Error) -> PackageError {
    PackageError::Malformed(error.to_string())
}

/// Checks that the package names each of its files, once stored, and nothing outside itself.
fn check_addresses(
    document: &Document,
    definition: &Definition,
    files: &[File],
) -> Result<(), PackageError> {
    let mut used = IndexMap::new();
    for file in files {
        if used.insert((file.address(), file.label.kind), false).is_some() {
            return Err(PackageError::file(&file.label.hash, "is in it twice"));
        }
    }
    let assets = document.entities.iter().filter_map(|entity| entity.fields.asset.as_ref());
    let assets =
        assets.filter_map(|it| Some((it.url.clone()?, it.format.unwrap_or_default().into())));
    for named in assets.chain(definition.source().map(|it| (it.url.clone(), FileKind::Blend))) {
        let missing = || PackageError::file(&named.0, "is not in it, or has another type");
        *used.get_mut(&named).ok_or_else(missing)? = true;
    }
    match used.into_iter().find(|(_, used)| !used) {
        Some(((address, _), _)) => Err(PackageError::file(&address, "is not used")),
        None => Ok(()),
    }
}
