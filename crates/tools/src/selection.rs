//! Part of a toolbox, for a model that is short of context.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use crate::{Caller, Failure, FailureCode, Group, Tool, ToolResult, Toolbox, catalog, find};

/// A toolbox that offers only some groups of another's tools, and refuses calls of the rest.
pub struct Selection {
    toolbox: Arc<dyn Toolbox>,
    groups: Vec<Group>,
}

impl Selection {
    /// The tools of `toolbox` that are in one of `groups`.
    pub fn new(toolbox: Arc<dyn Toolbox>, groups: impl IntoIterator<Item = Group>) -> Self {
        Self { toolbox, groups: groups.into_iter().collect() }
    }
}

#[async_trait]
impl Toolbox for Selection {
    fn tools(&self) -> Vec<&'static Tool> {
        let mut tools = self.toolbox.tools();
        tools.retain(|tool| self.groups.contains(&tool.group));
        tools
    }

    async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> ToolResult {
        match find(name).map(|tool| tool.group) {
            Some(group) if self.groups.contains(&group) => {
                self.toolbox.call_as(caller, name, arguments).await
            }
            Some(group) => {
                let message = format!(
                    "{name} is in the group \"{group}\", which is switched off here. Nothing \
                     changed. Use a listed tool, or ask the user to switch that group on."
                );
                Failure::new(FailureCode::UnknownTool, message).into()
            }
            None => catalog::unknown_tool(name, self.tools()).into(),
        }
    }
}
