//! Offering only some groups of tools.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_tools::{Caller, FailureCode, Group, Selection, TOOLS, Tool, ToolResult, Toolbox};
use serde_json::{Value, json};

struct Echo;

#[async_trait]
impl Toolbox for Echo {
    fn tools(&self) -> Vec<&'static Tool> {
        TOOLS.iter().collect()
    }

    async fn call_as(&self, caller: &Caller, name: &str, _: Value) -> ToolResult {
        ToolResult::completed(json!([name, caller.origin()]))
    }
}

#[test]
fn every_group_has_tools_and_is_read_from_its_name() {
    let listed = TOOLS.chunk_by(|a, b| a.group == b.group).map(|tools| tools[0].group);
    assert!(listed.eq(Group::ALL));
    for group in Group::ALL {
        assert_eq!(group.to_string().to_uppercase().parse(), Ok(group));
        assert_eq!(json!(group), group.name());
    }
    let unknown = "blendr".parse::<Group>().unwrap_err().to_string();
    assert!(unknown.contains("\"blendr\"") && unknown.contains("world, blender, figments"));
}

#[tokio::test]
async fn a_selection_passes_on_its_own_tools_and_refuses_the_rest() {
    let selection = Selection::new(Arc::new(Echo), [Group::Blender]);
    assert!(selection.tools().iter().map(|tool| tool.name).eq(["ar_blender"]));

    let caller = Caller::default().in_session("s1".into());
    let passed = selection.call_as(&caller, "ar_blender", json!({})).await;
    assert_eq!(passed.result, json!(["ar_blender", "s1"]));

    let left_out = selection.call("ar_speak", json!({})).await.ok().unwrap_err();
    assert_eq!(left_out.code, FailureCode::UnknownTool);
    assert!(left_out.message.contains("the group \"body\", which is switched off"));

    let misspelt = selection.call("ar_speek", json!({})).await.ok().unwrap_err();
    assert!(!misspelt.message.contains("ar_speak"), "it suggests only what is on offer");
}
