//! Replaces unions by records, for providers that refuse unions.
//!
//! A union becomes its tag and the fields of all its variants. The tag's description then says
//! which variant takes which: `load(id) fork(id,name?)`.

use indexmap::{IndexMap, IndexSet};

use super::{Detail, Fields, Kind, PAYLOAD, Shape, Variant};

/// The shapes that one field has, each after the name of the variant where it has it.
type Uses<'a> = [(&'a str, &'a Shape)];

impl Shape {
    /// Replaces each union, at any depth, by a record of all its fields.
    pub(super) fn fold(self) -> Self {
        let kind = match self.kind {
            _ if self.is_closed() => self.kind,
            Kind::Tagged { tag, variants } => {
                Kind::Record(fold_variants(tag, variants, Detail::Brief))
            }
            Kind::Record(fields) => Kind::Record(fold_fields(fields)),
            Kind::List { item, min, max } => Kind::List { item: Box::new(item.fold()), min, max },
            other => other,
        };
        Self { kind, ..self }
    }
}

fn fold_fields(fields: Fields) -> Fields {
    let listed = fields.into_iter().filter(|(_, field)| !field.unlisted);
    let folded = listed.map(|(name, field)| match field.kind {
        // The commands of a command are explained only where there is room.
        Kind::Tagged { tag, variants } if name == PAYLOAD => {
            let kind = Kind::Record(fold_variants(tag, variants, Detail::Full));
            (name, Shape { kind, ..field })
        }
        _ => (name, field.fold()),
    });
    folded.collect()
}

fn fold_variants(tag: String, variants: IndexMap<String, Variant>, detail: Detail) -> Fields {
    let choice = Shape {
        doc: signatures(&variants),
        required: true,
        detail,
        ..Kind::Word(variants.keys().cloned().collect()).into()
    };
    let folded: Vec<_> =
        variants.into_iter().map(|(name, variant)| (name, fold_fields(variant.fields))).collect();
    let mut fields = Fields::from([(tag, choice)]);
    fields.extend(merge(folded.iter().map(|(name, fields)| (name.as_str(), fields)).collect()));
    fields
}

/// The fields that each variant takes, for those that take any: `pause|resume(id?)`.
fn signatures(variants: &IndexMap<String, Variant>) -> String {
    if variants.len() == 1 {
        return String::new();
    }
    let lists = variants.iter().map(|(name, variant)| (name.as_str(), field_list(&variant.fields)));
    let groups = group(lists.filter(|(_, list)| !list.is_empty()));
    let signatures = groups.iter().map(|(list, names)| format!("{}({list})", names.join("|")));
    signatures.collect::<Vec<_>>().join(" ")
}

fn field_list(fields: &Fields) -> String {
    let listed = fields.iter().filter(|(_, field)| !field.unlisted);
    let entries = listed.map(|(name, field)| match &field.kind {
        Kind::Record(fields) if name == PAYLOAD => field_list(fields),
        Kind::Tagged { tag, .. } if name == PAYLOAD => format!("{tag},…"),
        _ if field.required => name.clone(),
        _ => format!("{name}?"),
    });
    entries.collect::<Vec<_>>().join(",")
}

/// One record with the fields of all `variants`.
fn merge(variants: Vec<(&str, &Fields)>) -> Fields {
    let mut uses: IndexMap<&String, Vec<(&str, &Shape)>> = IndexMap::new();
    for (variant, fields) in &variants {
        for (name, field) in fields.iter().filter(|(_, field)| !field.unlisted) {
            uses.entry(name).or_default().push((variant, field));
        }
    }
    let merged = uses.into_iter().map(|(name, uses)| {
        let mut field = uses[0].1.clone();
        field.required = uses.iter().filter(|(_, field)| field.required).count() == variants.len();
        field.doc = meanings(&uses);
        match &mut field.kind {
            Kind::Word(words) => *words = all_words(&uses),
            Kind::Record(fields) if name == PAYLOAD => {
                let payloads = uses.iter().filter_map(|(variant, payload)| match &payload.kind {
                    Kind::Record(fields) => Some((*variant, fields)),
                    _ => None,
                });
                *fields = merge(payloads.collect());
            }
            _ => {}
        }
        (name.clone(), field)
    });
    merged.collect()
}

fn all_words(uses: &Uses) -> Vec<String> {
    let words = uses.iter().flat_map(|(_, field)| match &field.kind {
        Kind::Word(words) => words.as_slice(),
        _ => &[],
    });
    words.cloned().collect::<IndexSet<_>>().into_iter().collect()
}

/// A field's summary. If variants differ on it, each one's: `load|fork: World id. assets: …`
fn meanings(uses: &Uses) -> String {
    let groups = group(uses.iter().map(|(variant, field)| (*variant, field.summary().into())));
    let meanings = groups.iter().map(|(summary, variants)| match groups.len() {
        1 => summary.clone(),
        _ => format!("{}: {summary}", variants.join("|")),
    });
    meanings.collect::<Vec<_>>().join(" ")
}

/// Each distinct text, with the variants that have it.
fn group<'a>(texts: impl Iterator<Item = (&'a str, String)>) -> IndexMap<String, Vec<&'a str>> {
    texts.fold(IndexMap::new(), |mut groups, (variant, text)| {
        groups.entry(text).or_insert_with(Vec::new).push(variant);
        groups
    })
}
