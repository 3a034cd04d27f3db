//! Panels and media.

use ngram_protocol::value::{NonBlank, Number, Text, WebUrl};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::VideoId;

/// Show the user a floating panel, for anything too long to say.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ShowPanel {
    /// Reuse to replace.
    pub panel_id: NonBlank<80>,
    /// Text, an image's address, or chart JSON: {type: bar|line|pie|doughnut|radar|scatter,
    /// labels, values}, or datasets of {label, data} for values.
    pub content: NonBlank<20_000>,
    /// Its heading.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub title: Text<160>,
    /// How content is read.
    #[serde(default)]
    pub panel_type: PanelContent,
}

/// How a panel's content is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PanelContent {
    /// Short plain text.
    Card,
    /// A description of a chart.
    Chart,
    /// Source code.
    Code,
    /// A page.
    Html,
    /// The address of a picture.
    Image,
    /// Markdown.
    #[default]
    Markdown,
}

/// Close a panel.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct HidePanel {
    /// Its id.
    #[schemars(extend("x-terse" = true))]
    pub panel_id: NonBlank<80>,
}

/// Print a short status line on a terminal panel. It only shows text and runs nothing.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Terminal {
    /// The text.
    #[schemars(extend("x-terse" = true))]
    pub output: Text<4000>,
    /// What produced it.
    #[serde(default)]
    pub tool: Text<120>,
    /// Show it as an error.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub error: bool,
    /// Empty the panel first.
    #[serde(default)]
    pub clear: bool,
}

/// Show the user a web page. You do not get its content. For YouTube use ar_play_youtube.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct OpenBrowser {
    /// An http(s) address.
    #[schemars(extend("x-terse" = true))]
    pub url: WebUrl,
    /// The panel's heading.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub title: Text<160>,
}

/// Play one YouTube video for the user. It does not search.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct PlayYoutube {
    /// A video's id or address.
    pub video: VideoId,
    /// The player's heading.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub title: Text<160>,
    /// Percent.
    #[serde(default = "half_volume")]
    pub volume: Number<0, 100>,
    /// Seconds into it.
    #[serde(default = "the_start")]
    pub start_at: Number<0, 1_000_000>,
}

fn half_volume() -> Number<0, 100> {
    Number::clamped(50.0)
}

fn the_start() -> Number<0, 1_000_000> {
    Number::clamped(0.0)
}
