//! A shape as Markdown tables.

use super::{Detail, Fields, Kind, PAYLOAD, Rule, Shape};

const HEADER: &str = "\n| Field | Value | Default | Meaning |\n|---|---|---|---|\n";

impl Shape {
    /// One table of a tool's arguments, or one for each of its commands.
    pub(crate) fn reference(&self) -> String {
        let mut page = Page::default();
        let Kind::Tagged { variants, .. } = &self.kind else { return page.tables(self) };
        let sections = variants.iter().map(|(command, variant)| {
            let tables = variant.fields.get(PAYLOAD).map(|payload| page.tables(payload));
            format!("\n### `{command}`\n\n{}\n{}", variant.doc, tables.unwrap_or_default())
        });
        sections.collect()
    }
}

/// What a tool's section has spelt out so far, so that it spells nothing out twice.
#[derive(Default)]
struct Page<'a> {
    /// Each record, and the path of its rows.
    records: Vec<(&'a Fields, String)>,
    rules: Vec<&'a Rule>,
}

/// The table of a record, followed by one for each variant of any union in it.
#[derive(Default)]
struct Tables {
    rows: String,
    variants: String,
}

impl<'a> Page<'a> {
    fn tables(&mut self, shape: &'a Shape) -> String {
        let mut tables = Tables::default();
        self.add(&mut tables, shape, "");
        tables.finish()
    }

    fn add(&mut self, tables: &mut Tables, shape: &'a Shape, path: &str) {
        match &shape.kind {
            Kind::Record(fields) => self.add_fields(tables, fields, path),
            Kind::List { item, .. } => self.add(tables, item, &format!("{path}[]")),
            Kind::Map { value, .. } => self.add(tables, value, &format!("{path}.<name>")),
            Kind::Tagged { tag, variants } => {
                for (name, variant) in variants {
                    let mut own = Tables::default();
                    self.add_fields(&mut own, &variant.fields, "");
                    tables.variants +=
                        &format!("\n#### `{tag}: {name}`\n\n{}\n{}", variant.doc, own.finish());
                }
            }
            _ => {}
        }
    }

    fn add_fields(&mut self, tables: &mut Tables, fields: &'a Fields, parent: &str) {
        for (name, field) in fields {
            let path = if parent.is_empty() { name.clone() } else { format!("{parent}.{name}") };
            let default = match &field.default {
                _ if field.required => "required".into(),
                Some(default) => format!("`{default}`"),
                None => String::new(),
            };
            let earlier = self.earlier(field, &path);
            let value = match &earlier {
                Some(path) => format!("as `{path}` above"),
                None => as_markdown(&self.expectation(field)),
            };
            let removal = if field.removable { ", or null to remove it" } else { "" };
            let (value, doc) = (cell(&value), cell(&field.doc));
            tables.rows += &format!("| `{path}` | {value}{removal} | {default} | {doc} |\n");
            if earlier.is_none() && field.detail != Detail::Verbatim {
                self.add(tables, field, &path);
            }
        }
    }

    /// Where the same record was listed before. If nowhere, it is now listed at `path`.
    fn earlier(&mut self, field: &'a Shape, path: &str) -> Option<String> {
        let Kind::Record(fields) = &field.kind else { return None };
        let earlier = self.records.iter().find(|(listed, _)| *listed == fields);
        let earlier = earlier.map(|(_, path)| path.clone());
        self.records.push((fields, path.into()));
        earlier
    }

    /// What `field` may be. An id or an address is explained the first time, and then only named.
    fn expectation(&mut self, field: &'a Shape) -> String {
        if let Kind::Text { rule: Some(rule @ Rule { noun: Some(noun), .. }), .. } = &field.kind {
            if self.rules.contains(&rule) {
                return noun.clone();
            }
            self.rules.push(rule);
        }
        field.expectation()
    }
}

impl Tables {
    fn finish(self) -> String {
        let header = if self.rows.is_empty() { "" } else { HEADER };
        format!("{header}{}{}", self.rows, self.variants)
    }
}

/// Plain `text` as Markdown, in which `<` would open a tag.
fn as_markdown(text: &str) -> String {
    text.replace('<', "\\<")
}

/// `markdown` as it must be written inside a table.
fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|").replace('\n', " ")
}
