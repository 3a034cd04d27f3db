//! The defaults and rules of a definition.

use indexmap::IndexMap;
use ngram_protocol::{
    did_you_mean,
    figment::{Anchor, Behavior, Definition, Grip, GripHand, SourceFile, TwoHand},
    program::DEFAULT_RATE,
    value::{Change, Id, Number, Text},
    wire::{Failure, FailureCode},
    world::ORIGIN,
};

use crate::{limits, property};

/// Names this version of a definition.
pub const PROTOCOL: &str = "ngram.figment/1";
/// The part that is the root.
pub const ROOT: &str = "self";

/// Besides the root's, the names that every JavaScript object has.
const RESERVED: [&str; 3] = [ROOT, "constructor", "prototype"];

/// The field at fault, and what is wrong with it.
pub(crate) type Flaw = (&'static str, String);

/// `base` with each field that is `given` replaced. Maps are replaced whole.
pub fn overlay(base: Definition, given: Definition) -> Definition {
    Definition {
        protocol: given.protocol.or(base.protocol),
        title: given.title.or(base.title),
        description: given.description.or(base.description),
        version: given.version.or(base.version),
        parts: given.parts.or(base.parts),
        joints: given.joints.or(base.joints),
        anchors: given.anchors.or(base.anchors),
        grips: given.grips.or(base.grips),
        properties: given.properties.or(base.properties),
        actions: given.actions.or(base.actions),
        behavior: if given.behavior.is_keep() { base.behavior } else { given.behavior },
        source: if given.source.is_keep() { base.source } else { given.source },
    }
}

/// The definition once `given` is laid over `old`, or over the defaults. A refusal's path starts at
/// the definition.
pub fn merge(old: Option<Definition>, given: Definition) -> Result<Definition, Failure> {
    let mut it = overlay(old.unwrap_or_default(), given);
    if it.protocol.get_or_insert_with(|| PROTOCOL.into()) != PROTOCOL {
        return Err(refuse(("protocol", format!("This release reads {PROTOCOL:?} only."))));
    }
    it.title.get_or_insert_with(|| Text::truncated("Figment"));
    it.description.get_or_insert_default();
    it.version = it.version.or_else(|| String::from("1.0.0").try_into().ok());
    it.version.iter().try_for_each(|version| check_version(version)).map_err(refuse)?;

    let parts = fill("parts", limits::PARTS, &mut it.parts, |_, _| Ok(()))?;
    fill("joints", limits::JOINTS, &mut it.joints, |_, _| Ok(()))?;
    let anchors = fill("anchors", limits::ANCHORS, &mut it.anchors, |_, it| anchor(it, parts))?;
    fill("grips", limits::GRIPS, &mut it.grips, |_, it| grip(it, anchors))?;
    fill("properties", limits::PROPERTIES, &mut it.properties, property::complete)?;
    fill("actions", limits::ACTIONS, &mut it.actions, |name, action| {
        action.label.get_or_insert_with(|| Text::truncated(name));
        Ok(())
    })?;
    complete(&mut it.behavior, behavior)?;
    complete(&mut it.source, source)?;
    Ok(it)
}

pub(crate) fn refuse((field, message): Flaw) -> Failure {
    Failure::new(FailureCode::InvalidArgument, message).at(field)
}

/// Finds what a Figment declares as `name`, or says what it does declare.
pub(crate) fn declared<V>(noun: &str, name: &str, map: &IndexMap<Id, V>) -> Result<usize, String> {
    map.get_index_of(name).ok_or_else(|| {
        let names: Vec<_> = map.keys().map(Id::as_str).collect();
        let suggestion = did_you_mean(name, names.iter().copied());
        format!("The Figment declares no {noun} {name:?}.{suggestion} It has {names:?}.")
    })
}

/// Checks the size and names of a map, and completes each entry.
fn fill<'a, V>(
    field: &str,
    limit: usize,
    map: &'a mut Option<IndexMap<Id, V>>,
    complete: impl Fn(&Id, &mut V) -> Result<(), Flaw>,
) -> Result<&'a IndexMap<Id, V>, Failure> {
    let map = map.get_or_insert_default();
    if map.len() > limit {
        let message = format!("A Figment has at most {limit} {field}, not {}.", map.len());
        return Err(Failure::new(FailureCode::LimitExceeded, message).at(field));
    }
    for (name, entry) in map.iter_mut() {
        if RESERVED.contains(&name.as_str()) {
            let message = format!("The name \"{name}\" is reserved. Choose another.");
            return Err(refuse(("", message)).at(format!("{field}.{name}")));
        }
        complete(name, entry)
            .map_err(|flaw @ (inner, _)| refuse(flaw).at(format!("{field}.{name}.{inner}")))?;
    }
    Ok(map)
}

fn complete<T>(part: &mut Change<T>, rule: fn(&mut T) -> Result<(), Flaw>) -> Result<(), Failure> {
    match part {
        Change::Set(part) => rule(part).map_err(refuse)?,
        absent => *absent = Change::Remove,
    }
    Ok(())
}

fn check_version(version: &str) -> Result<(), Flaw> {
    let is_number = |text: &str| match text.as_bytes() {
        [] | [b'0', _, ..] => false,
        digits => digits.iter().all(u8::is_ascii_digit),
    };
    if version.split('.').count() == 3 && version.split('.').all(is_number) {
        return Ok(());
    }
    Err(("version", format!("A version is three numbers, such as 1.0.0, not {version:?}.")))
}

fn anchor(anchor: &mut Anchor, parts: &IndexMap<Id, Id>) -> Result<(), Flaw> {
    anchor.position.get_or_insert(ORIGIN);
    anchor.rotation.get_or_insert(ORIGIN);
    match anchor.part.as_deref() {
        None | Some(ROOT) => anchor.part = ROOT.parse().ok(),
        Some(part) => _ = declared("part", part, parts).map_err(|message| ("part", message))?,
    }
    Ok(())
}

fn grip(grip: &mut Grip, anchors: &IndexMap<Id, Anchor>) -> Result<(), Flaw> {
    grip.hand.get_or_insert(GripHand::Either);
    grip.radius.get_or_insert(Number::clamped(0.3));
    grip.two_hand.get_or_insert(TwoHand::Aim);
    declared("anchor", &grip.anchor, anchors).map(drop).map_err(|message| ("anchor", message))
}

fn behavior(behavior: &mut Behavior) -> Result<(), Flaw> {
    behavior.source.get_or_insert_default();
    behavior.hz.get_or_insert(DEFAULT_RATE);
    let mut feeds = behavior.data_source.iter();
    feeds.try_for_each(|feed| feed.check().map_err(|rule| ("behavior.dataSource.url", rule.into())))
}

fn source(SourceFile { filename, .. }: &mut SourceFile) -> Result<(), Flaw> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_ .-".contains(c);
    match filename {
        None => *filename = String::from("source.blend").try_into().ok(),
        Some(name) if name.ends_with(".blend") && name.chars().all(is_plain) => {}
        Some(_) => {
            let rule = "A file name has letters, digits, spaces and _ . - and ends in .blend.";
            return Err(("source.filename", rule.into()));
        }
    }
    Ok(())
}
