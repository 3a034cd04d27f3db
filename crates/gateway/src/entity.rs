//! An Entity as a gateway or a bridge sees it.

use std::{sync::Arc, time::Duration};

use ngram_protocol::{
    SessionId,
    blender::is_slug,
    wire::{AnimationPack, Shell},
};
use ngram_session::{Binding, Peer, Router, Switchboard};
use ngram_workspace::Workspace;

use crate::{Error, Previews, Remote, previews::Source};

/// One agent: its shell, its surfaces, its mind and its Blender projects.
///
/// Set it up first and clone it afterwards. Clones take turns together and hear the same Stop.
#[derive(Clone)]
pub struct Entity {
    pub(crate) shell: Shell,
    /// Where the files are that the shell names.
    pub(crate) wardrobe: Option<Workspace>,
    pub(crate) previews: Option<Source>,
    switchboard: Switchboard,
}

impl Entity {
    /// `slug` names it in addresses and `name` to people. Its surfaces go into `router`, which
    /// should be no other Entity's.
    pub fn new(slug: &str, name: &str, router: Router) -> Result<Self, Error> {
        if !is_slug(slug) {
            return Err(Error::Slug(slug.into()));
        }
        let shell = Shell {
            slug: slug.into(),
            name: name.into(),
            model: Some("default".into()),
            animation_pack: Some(AnimationPack::Named("standard".into())),
            ..Shell::default()
        };
        Ok(Self { shell, wardrobe: None, previews: None, switchboard: Switchboard::new(router) })
    }

    /// Its name, body and voice. It keeps its slug. Where `shell` has the address
    /// `/shells/<slug>/<path>` for its model or a clip, that file of `folder` is served, and no other.
    #[must_use]
    pub fn with_shell(self, shell: Shell, folder: Workspace) -> Self {
        Self { shell: Shell { slug: self.shell.slug, ..shell }, wardrobe: Some(folder), ..self }
    }

    /// What its mind is told of it with every turn, here or across a bridge.
    #[must_use]
    pub fn briefing(self, briefing: &str) -> Self {
        Self { switchboard: self.switchboard.briefing(briefing), ..self }
    }

    /// Who answers. Without a binding, surfaces still connect and tools still act on them.
    #[must_use]
    pub fn binding(self, binding: Arc<dyn Binding>) -> Self {
        Self { switchboard: self.switchboard.binding(binding), ..self }
    }

    /// Where its Blender files come from.
    #[must_use]
    pub fn previews(self, previews: Arc<dyn Previews>) -> Self {
        Self { previews: Some(Source::Local(previews)), ..self }
    }

    /// Both its mind and its Blender files are across a bridge.
    #[must_use]
    pub fn remote(self, remote: Remote) -> Self {
        Self { previews: Some(Source::Remote(remote.clone())), ..self.binding(Arc::new(remote)) }
    }

    /// How long a turn may run, tools included. Two minutes by default.
    #[must_use]
    pub fn turn_deadline(self, deadline: Duration) -> Self {
        Self { switchboard: self.switchboard.turn_deadline(deadline), ..self }
    }

    /// Runs `hook` on every Stop, once the turns are dropped, to end work that no turn owns.
    #[must_use]
    pub fn on_stop<F>(self, hook: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        Self { switchboard: self.switchboard.on_stop(hook), ..self }
    }

    /// Its name and its body, as surfaces are told them.
    pub fn shell(&self) -> &Shell {
        &self.shell
    }

    /// For joining peers of your own to it, and for stopping it.
    pub fn switchboard(&self) -> &Switchboard {
        &self.switchboard
    }

    /// A peer of this Entity that has said nothing yet.
    pub fn peer(&self, id: SessionId) -> Peer {
        Peer::new(id, &self.shell.slug, &self.shell.name)
    }
}
