//! `shell.yaml`: who the agent is, what body it wears and what thinks for it.

mod written;

use std::{
    fmt::{self, Display},
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use ngram_protocol::wire::{AnimationPack, Shell, VoiceConfig};
use ngram_workspace::Workspace;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Error, Mind, STAGE};
use written::{Animations, Binding, Kind, Voice, Written};

/// What a data folder, or a folder that is named as a shell, calls its file.
pub(crate) const SHELL_FILE: &str = "shell.yaml";
pub(crate) const DEFAULT_NAME: &str = "ngram-spatial";
const FILE_BYTES: u64 = 1 << 20;
/// A clip with one of these endings is a file. Any other is in the body's model.
const CLIP_ENDINGS: [&str; 4] = [".glb", ".gltf", ".vrma", ".fbx"];
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A `shell.yaml` that has been read and checked.
#[non_exhaustive]
pub struct ShellFile {
    /// Where it is.
    pub path: PathBuf,
    /// What surfaces are told, with addresses in place of files.
    pub shell: Shell,
    /// What the agent is told of itself.
    pub prompt: String,
    /// What thinks for it.
    pub mind: Option<Mind>,
    /// How long a turn may take.
    pub turn_deadline: Option<Duration>,
    /// The fields that it has and that change nothing here.
    pub unused: Vec<&'static str>,
    pub(crate) folder: Workspace,
}

impl ShellFile {
    /// Reads the file `path`, or the `shell.yaml` in the folder `path`. Blocks.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let path = file_of(path);
        Self::check(&path).map_err(|reason| Error::Shell { path, reason })
    }

    fn check(path: &Path) -> Result<Self, String> {
        let path = path.canonicalize().map_err(words)?;
        let folder = Workspace::open(path.parent().unwrap_or(&path)).map_err(words)?;
        let bytes = folder.find(&path.to_string_lossy()).and_then(|file| file.read(FILE_BYTES));
        let bytes = bytes.map_err(words)?;
        let text = crate::call_file::decode(&bytes).map_err(words)?;
        // A quotation of the lines around a mistake could show a key.
        let options = serde_saphyr::options! {
            with_snippet: false,
            strict_booleans: true,
            coerce_quoted_scalars: true,
        };
        let written: Option<Written> =
            serde_saphyr::from_str_with_options(&text, options).map_err(words)?;
        let mut written = written.unwrap_or_default();

        let unused = unused(&written);
        let binding = written.binding.take().unwrap_or_default();
        let name = stated(written.name);
        let introduction = name.as_ref().map(|name| format!("Your name is {name}."));
        let prompt = [introduction, written.description, written.prompt, binding.system.clone()];
        let seconds = binding.options.as_ref().and_then(|options| options.turn_timeout_seconds);
        let seconds = within("binding.options.turnTimeoutSeconds", seconds, 1.0..=86_400.0)?;
        let shell = Shell {
            slug: STAGE.into(),
            name: name.unwrap_or(DEFAULT_NAME.into()),
            model: Some(match stated(written.model).filter(|model| model != "default") {
                Some(file) => address(&folder, "model", &file)?,
                None => "default".into(),
            }),
            scale: within("scale", written.scale, 0.001..=1000.0)?,
            animation_pack: Some(animations(&folder, written.animation_pack)?),
            voice: written.voice.map(voice).transpose()?,
            behavior_pack: written.behavior_pack.unwrap_or_default(),
            ..Shell::default()
        };
        Ok(Self {
            path,
            shell,
            prompt: prompt.into_iter().filter_map(stated).collect::<Vec<_>>().join("\n\n"),
            mind: mind(binding)?,
            turn_deadline: seconds.map(Duration::from_secs_f64),
            unused,
            folder,
        })
    }
}

pub(crate) fn file_of(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(SHELL_FILE) } else { path.into() }
}

/// Its name and its file, and what it has to no effect.
impl Display for ShellFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, from {}", self.shell.name, self.path.display())?;
        match &*self.unused {
            [] => Ok(()),
            fields => write!(f, " (not used here: {})", fields.join(", ")),
        }
    }
}

fn unused(written: &Written) -> Vec<&'static str> {
    let voice = |has: fn(&Voice) -> bool| written.voice.as_ref().is_some_and(has);
    let options = written.binding.as_ref().and_then(|binding| binding.options.as_ref());
    let fields = [
        ("behaviorPack", written.behavior_pack.as_ref().is_some_and(|names| !names.is_empty())),
        ("voice.provider", voice(|it| !is_browsers(it))),
        ("voice.voice", voice(|it| !is_browsers(it) && it.voice.is_some())),
        ("voice.model", voice(|it| it.model.is_some())),
        ("voice.emotion", voice(|it| it.emotion.is_some())),
        ("voice.apiKey", voice(|it| it.api_key.is_some())),
        ("binding.options.connectionId", options.is_some_and(|it| it.connection_id.is_some())),
        ("memory", written.memory.is_some()),
        ("toolSurfaces", written.tool_surfaces.is_some()),
        ("placement", written.placement.is_some()),
        ("ambient", written.ambient.is_some()),
        ("appearance", written.appearance.is_some()),
        ("behaviors", written.behaviors.is_some()),
    ];
    fields.into_iter().filter_map(|(field, is_there)| is_there.then_some(field)).collect()
}

fn is_browsers(voice: &Voice) -> bool {
    voice.provider.as_ref().is_none_or(|provider| provider.eq_ignore_ascii_case("browser"))
}

fn voice(voice: Voice) -> Result<VoiceConfig, String> {
    let name = is_browsers(&voice).then_some(voice.voice).and_then(stated);
    let speed = within("voice.speed", voice.speed, 0.1..=10.0)?;
    Ok(VoiceConfig { voice: name.filter(|name| name != "default"), speed })
}

fn animations(folder: &Workspace, written: Option<Animations>) -> Result<AnimationPack, String> {
    let clips = match written {
        None => return Ok(AnimationPack::Named("standard".into())),
        Some(Animations::Named(name)) => return Ok(AnimationPack::Named(name)),
        Some(Animations::Clips(clips)) => clips,
    };
    let clips = clips.into_iter().map(|(state, clip)| {
        let is_file = CLIP_ENDINGS.iter().any(|ending| clip.to_lowercase().ends_with(ending));
        let field = format!("animationPack.{state}");
        Ok((state, if is_file { address(folder, &field, &clip)? } else { clip }))
    });
    clips.collect::<Result<_, _>>().map(AnimationPack::Clips)
}

/// Where the file `name` of the shell's folder is served.
fn address(folder: &Workspace, field: &str, name: &str) -> Result<String, String> {
    let root = folder.root();
    let file = folder.find(&name.replace('\\', "/")).map_err(|error| match error {
        ngram_workspace::Error::Outside { .. } | ngram_workspace::Error::Missing { .. } => {
            format!("{field}: {name:?} is no file inside {}; put it there", root.display())
        }
        error => format!("{field}: {error}"),
    })?;
    let steps = file.path().iter().skip(root.iter().count()).map(|step| step.to_string_lossy());
    let path = steps.collect::<Vec<_>>().join("/");
    Ok(format!("/shells/{STAGE}/{}", utf8_percent_encode(&path, ESCAPED)))
}

fn mind(mut binding: Binding) -> Result<Option<Mind>, String> {
    let options = binding.options.take().unwrap_or_default();
    let url = stated(options.bridge_url).or(stated(binding.bridge_url.take()));
    let names_a_model = binding.model.is_some() || binding.api.is_some();
    let is_bridge = match binding.r#type {
        Some(kind) => kind == Kind::NgramEntity,
        None if url.is_some() && names_a_model => {
            return Err("binding: it names both a model and a bridgeUrl; keep one".into());
        }
        None => url.is_some(),
    };
    if is_bridge {
        return match options.rest.keys().next() {
            Some(key) => Err(format!("binding.options: a bridge has no option {key:?}")),
            None => Ok(Some(Mind::Bridge { url, token: None })),
        };
    }
    #[cfg(feature = "agent")]
    if names_a_model || binding.r#type.is_some() {
        let api = binding.api.as_deref().unwrap_or("chat").parse();
        return Ok(Some(Mind::Model(ngram_agent::Settings {
            api: Some(api.or(Err("binding.api: it is responses, chat or anthropic"))?),
            model: stated(binding.model),
            base_url: stated(binding.base_url),
            key: None,
            context: binding.context,
            no_images: binding.images == Some(false),
            assistant_before_images: binding.assistant_before_images == Some(true),
            extra: options.rest,
        })));
    }
    Ok(None)
}

fn within(
    field: &str,
    number: Option<f64>,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>, String> {
    match number.filter(|number| !range.contains(number)) {
        Some(number) => {
            Err(format!("{field}: it is from {} to {}, not {number}", range.start(), range.end()))
        }
        None => Ok(number),
    }
}

fn stated(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn words(error: impl Display) -> String {
    error.to_string()
}
