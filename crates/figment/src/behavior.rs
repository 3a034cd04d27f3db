//! A behaviour is a program that belongs to a Figment.

use ngram_protocol::{
    figment::{Definition, Trigger},
    program::{Data, Program},
    value::{Id, Text},
    wire::{Failure, FailureCode},
};
use serde_json::json;

use crate::{definition::declared, limits};

/// The parameter that tells a behaviour its `root`, `parts` and `joints`.
const BINDING: &str = "__figment";

/// The id of the program of the Figment `root`.
///
/// ```
/// let id = ngram_figment::behavior::id(&"lamp".parse()?);
/// assert_eq!(id.as_str(), "figment.lamp.46adaad9068fe7b");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn id(root: &Id) -> Id {
    let fnv1a = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = root.bytes().fold(0xcbf2_9ce4_8422_2325, fnv1a);
    format!("figment.{:.60}.{hash:x}", root.as_str()).parse().expect("it has at most 85 characters")
}

/// The program of a Figment whose assembly is `members`, if it has a behaviour.
pub fn program(root: &Id, definition: &Definition, members: Vec<Id>) -> Option<Program> {
    let behavior = definition.behavior()?;
    let binding = json!({"root": root, "parts": definition.parts, "joints": definition.joints});
    Some(Program {
        id: id(root),
        name: definition.title.clone(),
        source: Text::truncated(behavior.source.as_deref().unwrap_or_default()),
        entity_ids: members.try_into().ok()?,
        params: Some(Data::from_iter([(BINDING.into(), binding)])),
        state: None,
        hz: behavior.hz,
        data_source: behavior.data_source.clone(),
        time: None,
    })
}

/// The Figment whose behaviour `program` is, if it is one.
pub fn owner(program: &Program) -> Option<Id> {
    let root = program.params.as_ref()?.get(BINDING)?["root"].as_str()?.parse().ok()?;
    (id(&root) == program.id).then_some(root)
}

/// Checks that the Figment declares the action, and that its data is short.
pub fn check_trigger(definition: &Definition, trigger: &Trigger) -> Result<(), Failure> {
    declared("action", &trigger.action, definition.actions.as_ref().unwrap_or(&Default::default()))
        .map_err(|message| Failure::new(FailureCode::NotFound, message).at("action"))?;
    trigger.data.iter().try_for_each(check_data)
}

/// Checks the size of the data of an action or a signal.
pub fn check_data(data: &Data) -> Result<(), Failure> {
    ngram_protocol::program::check_size(data, limits::DATA_CHARS).map_err(|it| it.at("data"))
}
