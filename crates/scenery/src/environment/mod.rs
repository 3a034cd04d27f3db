//! The surroundings of a world: how they change, what is then in force, and how that is drawn.
//!
//! Each change gives the next [`Environment`] and leaves the last alone, so that a caller can load
//! a panorama and store the result before anything shows.

mod blocks;
mod effective;
mod presets;
mod rig;

use std::sync::Arc;

use ngram_model::{Panorama, PanoramaError, limits};
use ngram_protocol::{
    environment::{Blocks, Configure, Environment, Preset},
    value::{AssetUrl, Change},
    wire::{Failure, FailureCode, Open},
};
use serde::Serialize;
use serde_json::{Value, json};

pub use self::{
    blocks::{Dome, Fog, Sky},
    effective::{Backdrop, Effective, Glow, Hemisphere, Lamp, Lights, effective},
    rig::rig,
};

const UNCHANGED: &str = "The environment is as it was.";

/// How the loading of a panorama stands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Load {
    /// It has loaded, or there is none.
    #[default]
    Ready,
    /// It is on its way.
    Loading,
    /// It failed, for this reason.
    Failed(String),
}

/// What `ar_environment` answers.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// How many times the environment has been changed.
    pub revision: u64,
    /// `ready`, `loading` or `error`.
    pub status: &'static str,
    /// Why the last panorama did not load.
    pub error: Option<String>,
    /// What holds wherever no block is set.
    pub preset: Preset,
    /// The blocks that are set.
    pub config: Blocks,
    /// What is in force.
    pub effective: Effective,
}

/// A preset, with no blocks over it.
pub fn with_preset(last: &Environment, preset: &Open<Preset>) -> Result<Environment, Failure> {
    match preset {
        Open::Known(preset) => Ok(Environment { preset: *preset, ..cleared(last) }),
        Open::Other(name) => {
            let message = format!("{name:?} is not a preset. {UNCHANGED}");
            Err(Failure::new(FailureCode::InvalidArgument, message).at("preset"))
        }
    }
}

/// The same preset, with no blocks over it.
pub fn cleared(last: &Environment) -> Environment {
    let revision = last.revision.saturating_add(1);
    Environment { revision, preset: last.preset, config: Blocks::default() }
}

/// Replaces the blocks that are given, and fills in the defaults of sky and fog.
pub fn configured(last: &Environment, configure: &Configure) -> Result<Environment, Failure> {
    fn changed<T: Clone>(old: &Option<T>, change: &Change<T>) -> Option<T> {
        match change {
            Change::Keep => old.clone(),
            Change::Remove => None,
            Change::Set(new) => Some(new.clone()),
        }
    }

    let old = &last.config;
    let config = Blocks {
        sky: changed(&old.sky, &configure.sky).map(blocks::complete_sky).transpose()?,
        lighting: changed(&old.lighting, &configure.lighting),
        fog: changed(&old.fog, &configure.fog).map(blocks::complete_fog).transpose()?,
        exposure: changed(&old.exposure, &configure.exposure),
        ground: changed(&old.ground, &configure.ground),
    };
    let next = Environment { config, ..cleared(last) };
    let Lights { key, fill, rim, .. } = effective(&next).lights;
    for (name, lamp) in [("key", key), ("fill", fill), ("rim", rim)] {
        if lamp.position == lamp.target {
            let reason = "A light needs a direction, so its position and target must differ.";
            return Err(invalid(&format!("lighting.{name}.position"), reason));
        }
    }
    Ok(next)
}

/// The file that [`rig`] needs, if any.
pub fn panorama_url(environment: &Environment) -> Option<&AssetUrl> {
    environment.config.sky.as_ref()?.url.as_ref()
}

/// Decodes that file. A large one takes seconds.
pub fn decode_panorama(bytes: &[u8]) -> Result<Arc<Panorama>, Failure> {
    Panorama::decode(bytes).map(Arc::new).map_err(|error| {
        let code = match error {
            PanoramaError::FileSize(_) | PanoramaError::TooLarge(..) => FailureCode::LimitExceeded,
            _ => FailureCode::InvalidArgument,
        };
        Failure { code, ..invalid("sky.url", &format!("The sky did not load: {error}.")) }
    })
}

/// Whether the floor grid is drawn.
pub fn shows_ground(environment: &Environment) -> bool {
    environment.config.ground.unwrap_or(true)
}

/// What is set, and what is in force.
pub fn report(environment: &Environment, load: Load) -> Report {
    let (status, error) = match load {
        Load::Ready => ("ready", None),
        Load::Loading => ("loading", None),
        Load::Failed(reason) => ("error", Some(reason)),
    };
    let Environment { revision, preset, config } = environment.clone();
    Report { revision, status, error, preset, config, effective: effective(environment) }
}

/// Explains the blocks to a model.
pub fn capabilities() -> Value {
    json!({
        "commands": ["capabilities", "inspect", "configure", "clear"],
        "configure": "A block that is left out is kept, one that is given replaces the old one \
            whole, and null removes it. A call that fails changes nothing.",
        "sky": {
            "atmosphere": blocks::complete_sky(Default::default()).ok(),
            "sun": "elevation and azimuth are degrees; azimuth 0 is +Z and 90 is +X. The key light \
                follows the sun unless lighting.key sets its position.",
            "panorama": format!(
                "{{type: \"panorama\", url}}: a 2:1 JPEG, PNG, WebP, HDR or EXR, at most {} pixels \
                wide and {} MiB. Its middle faces +X until you set rotation, in radians.",
                limits::PANORAMA_WIDTH,
                limits::PANORAMA_BYTES >> 20,
            ),
        },
        "lighting": "key, fill and rim take {color, intensity, position, target, shadows}; hemi \
            takes {sky, ground, intensity}; ambient takes {color, intensity}. What is left out \
            comes from the preset.",
        "fog": {
            "exponential": Fog::of(&Default::default()),
            "linear": Fog::of(&blocks::linear_fog()),
            "note": "Fog colours objects but not the backdrop, so choose a colour near the backdrop's.",
        },
        "exposure": "Multiplies all light; about 1.",
        "ground": "false hides the floor grid and its shadows. The floor still holds bodies up.",
        "blender": "An equirectangular ar_blender render returns skybox, a payload for configure.",
        "example": {"sky": {"type": "atmosphere", "elevation": 6, "azimuth": 200}, "exposure": 1},
    })
}

fn invalid(field: &str, reason: &str) -> Failure {
    Failure::new(FailureCode::InvalidArgument, format!("{reason} {UNCHANGED}"))
        .at(format!("payload.{field}"))
}
