//! Where a preview is not what a render would show, in words.

use serde::Deserialize;

const LISTED_WARNINGS: usize = 16;
const LISTED_DETAILS: usize = 6;

/// What is lost, what it is lost from, and which part of that.
#[derive(Debug, Deserialize)]
pub(super) struct Loss(pub(super) Kind, pub(super) String, pub(super) String);

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Empty,
    Invalid,
    Dropped,
    Misplaced,
    MissingImage,
    Unsupported,
    Unbaked,
    Flattened,
    Unshaded,
    Imageless,
    NoAttribute,
    ByView,
    ByInstance,
    Undrawn,
    Frozen,
    LongClip,
    Light,
}

impl Loss {
    /// A loss that is listed with others of its kind.
    pub(super) fn of(kind: Kind, name: &str) -> Self {
        Self(kind, String::new(), name.into())
    }
}

pub(super) fn warnings(mut losses: Vec<Loss>) -> Vec<String> {
    losses.sort_by(|a, b| (a.0, &a.1, &a.2).cmp(&(b.0, &b.1, &b.2)));
    losses.dedup_by(|a, b| (a.0, &a.1, &a.2) == (b.0, &b.1, &b.2));
    let mut groups = losses.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
    let mut warnings: Vec<_> = groups.by_ref().take(LISTED_WARNINGS).map(warning).collect();
    if let more @ 1.. = groups.count() {
        warnings.push(format!("{more} more warnings are left out."));
    }
    warnings
}

fn warning(group: &[Loss]) -> String {
    let Loss(kind, subject, first) = &group[0];
    let quoted = |Loss(.., detail): &Loss| format!("{:?}", format!("{detail:.200}"));
    let mut these = group.iter().take(LISTED_DETAILS).map(quoted).collect::<Vec<_>>().join(", ");
    if group.len() > LISTED_DETAILS {
        these += &format!(" and {} more", group.len() - LISTED_DETAILS);
    }
    match kind {
        Kind::Empty => "No visible object has geometry: the preview is empty.".into(),
        Kind::Invalid => format!(
            "Left out of the preview, for a number that is not finite or an index that is out of \
             range: {these}. Check the arithmetic, and try mesh.validate()."
        ),
        Kind::Dropped => format!("Blender's exporter left out some or all of {these}."),
        Kind::Misplaced => format!(
            "Blender's exporter did not keep the transform of {these}. If a parent is scaled \
             unevenly, apply its scale."
        ),
        Kind::MissingImage => format!(
            "These images cannot be found: {these}. Load each from its full path, or pack it first."
        ),
        Kind::Unsupported => format!(
            "{subject:?} has geometry that the preview cannot hold: {these}. Make a mesh of it."
        ),
        Kind::Unbaked => format!(
            "There are too many procedural surfaces to bake at once, so {these} have their \
             viewport colours for now. Publish again to bake more, or share meshes."
        ),
        Kind::Flattened => format!(
            "Material {subject:?} is procedural, and shows as one colour on what has shape keys, \
             a skin or instances, because the scene has NLA tracks, spare actions or animated \
             shape keys."
        ),
        Kind::Unshaded => format!("Material {subject:?} has no surface shader, so it is black."),
        Kind::Imageless => format!("Material {subject:?}: the node {these} has no image."),
        Kind::NoAttribute => format!(
            "{subject:?} lacks the colour attribute {these} that its material reads, so it is \
             white in the preview and black in a render."
        ),
        Kind::ByView => format!(
            "Material {subject:?}: {these} depends on the viewer or the surroundings, and was \
             baked without them, so it looks different from a render."
        ),
        Kind::ByInstance => format!(
            "The instances of {subject:?} differ in a render, and share one baked look in the \
             preview. Realize them to keep the difference."
        ),
        Kind::Undrawn => format!("Material {subject:?}: renders show {these}; the world does not."),
        Kind::Frozen => format!(
            "The preview plays only the transforms of objects and bones, so the animation of \
             {these} stands at the current frame."
        ),
        Kind::LongClip => format!("The preview has only the first {first} frames of {subject:?}."),
        Kind::Light => format!(
            "The preview has no lights, so {these} will not shine in the world. Add a light \
             entity there, or use an emissive material."
        ),
    }
}
