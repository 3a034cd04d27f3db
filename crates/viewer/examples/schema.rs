//! Prints a JSON Schema of all that the page and the server send each other, from which
//! `cargo xtask codegen` makes the page's types.

use std::io::{self, Write};

use ngram_viewer::wire::{Arrays, FromPage, Held, Skeleton, ToPage};
use schemars::{JsonSchema, generate::SchemaSettings};

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Wire {
    ToPage(ToPage),
    FromPage(FromPage),
    Held(Held),
    Arrays(Arrays),
    Skeleton(Skeleton),
}

fn main() -> io::Result<()> {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Wire>();
    writeln!(io::stdout(), "{}", schema.to_value())
}
