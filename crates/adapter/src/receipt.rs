//! From a surface's receipt to what the model reads and sees.

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_protocol::{Receipt, capture::CapturedImage, wire::ReceiptStatus};
use ngram_tools::{Failure, FailureCode, Image, ImageFormat, Status, ToolResult};
use serde_json::{Value, json};

const MOST_IMAGES: usize = 4;
const LARGEST_IMAGE_BYTES: usize = 4 << 20;

/// The result of the call that `receipt` answers.
///
/// Images move out of the JSON and beside it. A surface may wrap unfinished or failed work in a
/// `completed` receipt; the result's status says how the work really stands.
pub fn result(receipt: Receipt) -> ToolResult {
    let Receipt { status, result, error, error_code, error_path, .. } = receipt;
    let mut result = result.unwrap_or_default();
    let failed = |message: Option<&str>, code| Failure {
        code: error_code.unwrap_or(code),
        path: error_path,
        message: message.unwrap_or("The surface gave no reason.").into(),
    };
    let images = detach_images(&mut result);
    let outcome = match status {
        ReceiptStatus::Failed => failed(error.as_deref(), FailureCode::SurfaceError).into(),
        ReceiptStatus::Unknown => ToolResult::unknown(failed(
            Some("The surface answered with a status that means nothing here."),
            FailureCode::SurfaceError,
        )),
        _ if result["saved"] == false => {
            failed(result["error"].as_str(), FailureCode::Storage).into()
        }
        _ if result["ok"] == false => {
            failed(result["error"].as_str(), FailureCode::SurfaceError).into()
        }
        _ => match images {
            Ok(images) => {
                let started = status == ReceiptStatus::Accepted || result["status"] == "accepted";
                let status = if started { Status::Accepted } else { Status::Completed };
                ToolResult { status, images, ..ToolResult::completed(Value::Null) }
            }
            Err(reason) => Failure::new(
                FailureCode::SurfaceError,
                format!("The surface sent a picture that cannot be used: {reason}."),
            )
            .into(),
        },
    };
    ToolResult { result, ..outcome }
}

/// Takes the images out of a capture's result, and leaves their labels in their place.
fn detach_images(result: &mut Value) -> Result<Vec<Image>, String> {
    let Some(slot) = result.get_mut("images").filter(|images| images.is_array()) else {
        return Ok(vec![]);
    };
    let sent: Vec<CapturedImage> = serde_json::from_value(slot.take())
        .or(Err("it is not an object with a url and a label"))?;
    if sent.len() > MOST_IMAGES {
        return Err(format!("there are {}, and the limit is {MOST_IMAGES}", sent.len()));
    }
    let images = sent.into_iter().map(decode).collect::<Result<Vec<_>, _>>()?;
    *slot = images.iter().map(|image| json!({"label": image.label, "attached": true})).collect();
    Ok(images)
}

fn decode(CapturedImage { url, label }: CapturedImage) -> Result<Image, String> {
    let (_, data) = url
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(";base64,"))
        .ok_or("it is not a base64 data URL")?;
    if data.len() / 4 * 3 > LARGEST_IMAGE_BYTES {
        return Err(format!("it is larger than {} MiB", LARGEST_IMAGE_BYTES >> 20));
    }
    let bytes = BASE64_STANDARD.decode(data).map_err(|error| error.to_string())?;
    let format = ImageFormat::of(&bytes).ok_or("it is not a JPEG, PNG or WebP")?;
    Ok(Image { label, format, bytes })
}
