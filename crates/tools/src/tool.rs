//! One tool: its name, its description and the shape of its arguments.

use std::sync::LazyLock;

use jsonschema::Validator;
use ngram_protocol::wire::{Failure, FailureCode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Group, shape::Shape};

/// A tool that a model can call.
pub struct Tool {
    /// What the model calls it.
    pub name: &'static str,
    /// What it is about.
    pub group: Group,
    /// The most that it can do.
    pub effect: Effect,
    /// How far it can reach.
    pub reach: Reach,
    /// The arguments of a small, valid call, as JSON.
    pub example: &'static str,
    pub(crate) shape: &'static LazyLock<Shape>,
    pub(crate) validator: &'static LazyLock<Validator>,
}

/// The most that a call of a tool can do, whichever command it names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It changes nothing.
    ReadOnly,
    /// It adds or moves things, and loses none.
    Additive,
    /// It may replace or remove something.
    Destructive,
}

/// How far a call of a tool can reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// No further than the world and its surface.
    Closed,
    /// To the web, another service or the user's machine.
    Open,
}

/// The ways in which APIs want a tool to be declared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `{name, description, parameters}`. Chat Completions takes this as a tool's `function`.
    Plain,
    /// An entry of MCP's `tools/list`.
    Mcp,
    /// A function tool of OpenAI's Responses API.
    OpenAi,
    /// A tool of Anthropic's Messages API.
    Anthropic,
}

impl Tool {
    /// What it does and when to use it, written for a model.
    pub fn description(&self) -> &str {
        self.shape.summary()
    }

    /// A JSON Schema of its arguments that every provider accepts.
    ///
    /// Providers refuse unions, so this lists the fields of all commands together. Which field
    /// goes with which command is checked when the tool is called.
    pub fn parameters(&self) -> Value {
        self.shape.portable_schema()
    }

    /// Its declaration for one API.
    pub fn declaration(&self, dialect: Dialect) -> Value {
        let (name, description, schema) = (self.name, self.description(), self.parameters());
        match dialect {
            Dialect::Plain => {
                json!({"name": name, "description": description, "parameters": schema})
            }
            Dialect::Mcp => json!({
                "name": name,
                "description": description,
                "inputSchema": schema,
                "annotations": self.annotations(),
            }),
            Dialect::Anthropic => {
                json!({"name": name, "description": description, "input_schema": schema})
            }
            // Unless told otherwise, Responses makes every optional field mandatory.
            Dialect::OpenAi => json!({
                "type": "function",
                "name": name,
                "description": description,
                "parameters": schema,
                "strict": false,
            }),
        }
    }

    /// MCP's hints. It defines `destructiveHint` only for tools that are not read-only.
    fn annotations(&self) -> Value {
        let (hint, value) = match self.effect {
            Effect::ReadOnly => ("readOnlyHint", true),
            Effect::Additive => ("destructiveHint", false),
            Effect::Destructive => ("destructiveHint", true),
        };
        json!({hint: value, "openWorldHint": self.reach == Reach::Open})
    }

    /// Its section of the reference, in Markdown.
    pub fn reference(&self) -> String {
        let Self { name, example, shape, .. } = self;
        format!("## {name}\n\n{}\n\n```json\n{example}\n```\n{}", shape.doc(), shape.reference())
    }

    /// Coerces `arguments`, validates them and reads them as the type that the shape came from.
    pub(crate) fn read<T: DeserializeOwned>(&self, mut arguments: Value) -> Result<T, Failure> {
        if arguments.is_null() || arguments == "" {
            arguments = json!({});
        }
        self.shape.coerce(&mut arguments);
        if let Err(mut refusal) = self.shape.validate(self.validator, &arguments) {
            if arguments == json!({}) {
                refusal.message += &format!(" No arguments arrived. Example: {}", self.example);
            }
            return Err(refusal);
        }
        serde_path_to_error::deserialize(arguments).map_err(|error| {
            Failure::new(FailureCode::InvalidArgument, format!("{}.", error.inner()))
                .at(error.path().to_string())
        })
    }
}
