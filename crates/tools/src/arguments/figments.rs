//! The five Figment tools. Each takes its own share of the Figment commands.

use ngram_protocol::{
    figment::{
        Attach, Command, Edition, Import, Inspect, Place, SetBehavior, SetPhysics, SetProperties,
        Target, Trigger,
    },
    value::Empty,
};
use schemars::JsonSchema;
use serde::Deserialize;

macro_rules! figment_tools {
    ($($(#[$doc:meta])* $tool:ident { $($(#[$purpose:meta])* $command:ident($payload:ty),)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
        #[serde(tag = "command", content = "payload", rename_all = "snake_case")]
        pub enum $tool {
            $($(#[$purpose])* $command($payload),)*
        }

        impl From<$tool> for Command {
            fn from(call: $tool) -> Self {
                match call {
                    $($tool::$command(payload) => Self::$command(payload),)*
                }
            }
        }
    )*};
}

figment_tools! {
    /// Make a world entity a Figment: an interactive object with named parts, grips, properties,
    /// actions and a behaviour. Start with capabilities.
    Figment {
        /// Explain definitions, behaviours and presets.
        Capabilities(Empty),
        /// Report one Figment, or all.
        Inspect(Inspect),
        /// Make an entity a Figment.
        Attach(Box<Attach>),
        /// Change a Figment's definition.
        Configure(Box<Attach>),
        /// Make a Figment a plain entity again.
        Detach(Target),
    }

    /// Give any entity a rigid body, so that it falls and collides, or change or remove that body.
    FigmentPhysics {
        /// Give an entity a body, change it or remove it.
        Physics(SetPhysics),
    }

    /// Give a Figment JavaScript that runs by itself in the world, or pause, resume or reset it.
    FigmentBehavior {
        /// Set the behaviour, or control the present one.
        Behavior(SetBehavior),
    }

    /// Use a Figment as a person would: set its properties or trigger one of its actions.
    FigmentInteract {
        /// Set properties: all of them, or none.
        Properties(SetProperties),
        /// Trigger an action.
        Action(Trigger),
    }

    /// Keep and reuse Figments. publish stores a fixed version locally, export writes it to one
    /// file, import reads such a file, place adds a paused copy to the world, and source gives a
    /// copy's .blend file.
    FigmentLibrary {
        /// List the published Figments.
        Library(Empty),
        /// Store an immutable version in the library.
        Publish(Target),
        /// Write a published Figment to a file.
        Export(Edition),
        /// Add a package to the library.
        Import(Import),
        /// Put a paused copy of a published Figment into the world.
        Place(Place),
        /// Write a Figment's `.blend` file to the workspace, for `ar_blender create`.
        Source(Target),
    }
}
