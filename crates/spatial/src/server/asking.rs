//! One turn of the served Entity, for this process or for another on its data folder.

use ngram_gateway::Entity;
use ngram_protocol::{Action, wire::AgentError};
use ngram_session::{Input, TurnError, fresh_id};
use serde::{Deserialize, Serialize};

use crate::{Builder, Error, Listen, Spatial};

#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    text: String,
    /// Takes this turn in place of the Entity's own mind, with these groups of tools.
    #[cfg(feature = "agent")]
    model: Option<(ngram_agent::Settings, Vec<ngram_tools::Group>)>,
}

impl Question {
    #[cfg_attr(not(feature = "agent"), expect(unused_variables))]
    pub(super) fn new(text: &str, builder: &Builder, listen: &Listen) -> Result<Self, Error> {
        #[cfg(feature = "agent")]
        let model = match builder.mind.as_ref().map(|_| builder.persona()).transpose()? {
            Some(crate::Persona { mind: Some(crate::Mind::Model(settings)), .. }) => {
                Some((settings, listen.groups.clone().unwrap_or(ngram_tools::Group::ALL.into())))
            }
            _ => None,
        };
        Ok(Self {
            text: text.into(),
            #[cfg(feature = "agent")]
            model,
        })
    }

    /// Whoever thinks, the turn is the Entity's: it queues with the others, adds to the one
    /// history, and ends on anyone's Stop.
    pub(super) async fn put(
        self,
        #[cfg_attr(not(feature = "agent"), expect(unused))] spatial: &Spatial,
        entity: &Entity,
        listener: &(dyn Fn(Action) + Send + Sync),
    ) -> Result<String, TurnError> {
        let switchboard = entity.switchboard().clone();
        #[cfg(feature = "agent")]
        let switchboard = match self.model {
            Some((settings, groups)) => switchboard.binding(spatial.agent_for(settings, &groups)?),
            None => switchboard,
        };
        if !switchboard.is_bound() && !ngram_session::is_stop_phrase(&self.text) {
            let why = "No model is named. Give --api and --model, or put them in shell.yaml.";
            return Err(TurnError::new(AgentError::AgentOffline, why));
        }
        let (peer, event) = (entity.peer(fresh_id().into()), Input::Speech(self.text).into());
        switchboard.hear_out(peer, event, listener).await
    }
}
