//! Blender and surfaces on other machines.

use ngram_nats::{Broker, Driving, EntityName, Sharing};
use ngram_session::Router;
use ngram_tools::{Failure, FailureCode};
use serde::{Deserialize, Serialize};

use crate::Spatial;

/// Where the surfaces are, for a node on a NATS broker.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Surfaces {
    /// Here, and for this node alone.
    #[default]
    Private,
    /// Here, and other nodes may drive them as this Entity's.
    Share(EntityName),
    /// On the nodes that share this Entity's. This node has no stage.
    Drive(EntityName),
}

/// A node's place on a broker. It holds no credentials.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Membership {
    pub(crate) address: String,
    pub(crate) surfaces: Surfaces,
}

/// Keeps a node's surfaces in touch with the broker.
pub(crate) struct Node {
    pub(crate) membership: Membership,
    driving: Option<Driving>,
    _sharing: Option<Sharing>,
}

impl Node {
    pub(crate) fn new(broker: Broker, surfaces: Surfaces, router: Router) -> Self {
        let membership = Membership { address: broker.to_string(), surfaces: surfaces.clone() };
        let (driving, _sharing) = match surfaces {
            Surfaces::Private => (None, None),
            Surfaces::Share(entity) => (None, Some(Sharing::new(broker, entity, router))),
            Surfaces::Drive(entity) => (Some(Driving::new(broker, entity, router)), None),
        };
        Self { membership, driving, _sharing }
    }
}

impl Membership {
    /// What a node that stands like this lacks of the given settings, in words.
    pub(crate) fn lacking(own: Option<&Self>, asked: &(Broker, Surfaces)) -> Option<String> {
        let (broker, surfaces) = asked;
        let Some(own) = own.filter(|own| own.address == broker.to_string()) else {
            return Some(format!("the NATS broker {broker}"));
        };
        match surfaces {
            Surfaces::Share(entity) if *surfaces != own.surfaces => {
                Some(format!("sharing {entity}"))
            }
            Surfaces::Drive(entity) if *surfaces != own.surfaces => {
                Some(format!("driving {entity}"))
            }
            _ => None,
        }
    }
}

impl Spatial {
    /// Waits for the surfaces of other nodes to be known, if this one drives any.
    pub(crate) async fn reach_far_surfaces(&self) -> Result<(), Failure> {
        let node = self.0.faculties.node.as_ref();
        let Some(driving) = node.and_then(|node| node.driving.as_ref()) else { return Ok(()) };
        driving.reach().await.map_err(|error| {
            Failure::new(FailureCode::Unavailable, format!("Nothing was done, because {error}."))
        })
    }
}
