//! Your own surface: here, a body that lives in a terminal.
//!
//! `cargo run --example surface`

use std::sync::Arc;

use async_trait::async_trait;
use ngram_spatial::{
    Spatial, Toolbox,
    protocol::{Action, Envelope, Receipt},
    session::{Description, LinkLost, Surface},
    tools::{Failure, FailureCode},
};
use serde_json::json;

struct Terminal;

#[async_trait]
impl Surface for Terminal {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        match action.message {
            Action::Speak { text, .. } => println!("  “{text}”"),
            Action::Gesture { gesture } => println!("  *{}*", json!(gesture)),
            _ => {
                let message = "A terminal can only speak and gesture.";
                return Ok(Failure::new(FailureCode::Unsupported, message).into());
            }
        }
        Ok(Receipt::default())
    }

    fn describe(&self) -> Description {
        let tools = Some(vec!["ar_speak".into(), "ar_gesture".into()]);
        Description { tools, ..Description::new("terminal") }
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let spatial = Spatial::builder().data_dir(&folder).without_stage().build()?;
    let connection = spatial.router().connect("my-terminal".into(), Arc::new(Terminal));

    println!("{}", spatial.call("ar_gesture", json!({"gesture": "wave"})).await);
    println!("{}", spatial.call("ar_speak", json!({"text": "Hello."})).await);
    println!("{}", spatial.call("ar_move_to", json!({"target": "user"})).await);

    drop(connection);
    println!("{}", spatial.call("ar_speak", json!({"text": "Anyone there?"})).await);
    Ok(())
}
