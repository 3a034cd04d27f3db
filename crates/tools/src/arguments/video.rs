//! The id of a YouTube video, from any of the ways in which people link to one.

use ngram_protocol::value::NonBlank;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

/// The id of one YouTube video.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "NonBlank<2048>")]
pub struct VideoId(String);

impl TryFrom<NonBlank<2048>> for VideoId {
    type Error = &'static str;

    fn try_from(text: NonBlank<2048>) -> Result<Self, Self::Error> {
        let text = text.trim();
        [Some(text.to_owned()), linked_id(text), linked_id(&format!("https://{text}"))]
            .into_iter()
            .flatten()
            .find(|id| is_id(id))
            .map(Self)
            .ok_or("expected the id or the address of one YouTube video, not a search or a channel")
    }
}

impl From<VideoId> for String {
    fn from(id: VideoId) -> Self {
        id.0
    }
}

fn is_id(text: &str) -> bool {
    (6..=32).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn linked_id(link: &str) -> Option<String> {
    let url = Url::parse(link).ok()?;
    let mut path = url.path_segments()?;
    match url.host_str()?.trim_start_matches("www.") {
        "youtu.be" => path.next().map(Into::into),
        "youtube.com" | "m.youtube.com" | "music.youtube.com" | "youtube-nocookie.com" => {
            match (url.query_pairs().find(|(key, _)| key == "v"), path.next()) {
                (Some((_, id)), _) => Some(id.into()),
                (None, Some("embed" | "shorts" | "live")) => path.next().map(Into::into),
                _ => None,
            }
        }
        _ => None,
    }
}
