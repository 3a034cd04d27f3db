//! A shape as Markdown tables.

use super::{Fields, Kind, PAYLOAD, Shape};

const HEADER: &str = "\n| Field | Value | Default | Meaning |\n|---|---|---|---|\n";

impl Shape {
    /// One table of a tool's arguments, or one for each of its commands.
    pub(crate) fn reference(&self) -> String {
        let Kind::Tagged { variants, .. } = &self.kind else { return self.tables() };
        let sections = variants.iter().map(|(command, variant)| {
            let tables = variant.fields.get(PAYLOAD).map(Self::tables).unwrap_or_default();
            format!("\n### `{command}`\n\n{}\n{tables}", variant.doc)
        });
        sections.collect()
    }

    /// The table of a record, followed by one for each variant of any union in it.
    fn tables(&self) -> String {
        let mut page = Page::default();
        page.add(self, "");
        page.finish()
    }
}

#[derive(Default)]
struct Page {
    rows: String,
    variants: String,
    /// The records that have their rows already, so that a second use can point to the first.
    listed: Vec<(Fields, String)>,
}

impl Page {
    fn add(&mut self, shape: &Shape, path: &str) {
        match &shape.kind {
            Kind::Record(fields) => self.add_fields(fields, path),
            Kind::List { item, .. } => self.add(item, &format!("{path}[]")),
            Kind::Map(value) => self.add(value, &format!("{path}.<name>")),
            Kind::Tagged { tag, variants } => {
                for (name, variant) in variants {
                    let mut page =
                        Self { listed: std::mem::take(&mut self.listed), ..Self::default() };
                    page.add_fields(&variant.fields, "");
                    self.listed = std::mem::take(&mut page.listed);
                    self.variants +=
                        &format!("\n#### `{tag}: {name}`\n\n{}\n{}", variant.doc, page.finish());
                }
            }
            _ => {}
        }
    }

    fn add_fields(&mut self, fields: &Fields, parent: &str) {
        for (name, field) in fields {
            let path = if parent.is_empty() { name.clone() } else { format!("{parent}.{name}") };
            let default = match &field.default {
                _ if field.required => "required".into(),
                Some(default) => format!("`{default}`"),
                None => String::new(),
            };
            let earlier = self.earlier(field, &path);
            let value = earlier.as_ref().map_or(field.expectation(), |path| format!("as `{path}`"));
            let removal = if field.removable { ", or null to remove it" } else { "" };
            let (value, doc) = (cell(&value), cell(&field.doc));
            self.rows += &format!("| `{path}` | {value}{removal} | {default} | {doc} |\n");
            // A brief field at the top is a whole document that another command produced.
            if earlier.is_none() && !(field.brief && field.doc.starts_with("As ")) {
                self.add(field, &path);
            }
        }
    }

    /// Where the same record was listed before. If nowhere, it is now listed at `path`.
    fn earlier(&mut self, field: &Shape, path: &str) -> Option<String> {
        let Kind::Record(fields) = &field.kind else { return None };
        let earlier = self.listed.iter().find(|(listed, _)| listed == fields);
        let earlier = earlier.map(|(_, path)| path.clone());
        self.listed.push((fields.clone(), path.into()));
        earlier
    }

    fn finish(self) -> String {
        let header = if self.rows.is_empty() { "" } else { HEADER };
        format!("{header}{}{}", self.rows, self.variants)
    }
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ").replace("/<file>", "/…")
}
