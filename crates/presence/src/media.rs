//! The browser panel, the video player and the sound player.
//!
//! Only a viewer knows how long a film or a sound is, so each stays until it is stopped.

use ngram_protocol::{
    Action,
    value::{AssetUrl, WebUrl},
    wire::{BrowserCommand, Failure, FailureCode, PlayerCommand},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    check::{invalid, known, parsed, refusal, stated, within},
    limits,
    outcome::{DONE, Handled, Outcome},
};

/// Longer than any video, in seconds.
const LATEST_START: f64 = 1e7;

/// What is open or playing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Media {
    /// The browser panel.
    pub browser: Option<Browser>,
    /// The video player.
    pub video: Option<Video>,
    /// The sound player.
    pub audio: Option<Audio>,
}

/// The browser panel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Browser {
    /// The page that it shows.
    pub url: WebUrl,
    /// Its heading.
    pub title: Option<String>,
    /// The pages before this one, nearest last.
    pub back: Vec<WebUrl>,
    /// The pages that it has gone back from, nearest last.
    pub forward: Vec<WebUrl>,
}

/// A YouTube video.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Video {
    /// Letters, digits, `_` and `-` only.
    pub id: String,
    /// The player's heading.
    pub title: Option<String>,
    /// From 0 to 100.
    pub volume: f64,
    /// Whether it waits.
    pub paused: bool,
    /// The second to play from.
    pub start_at: f64,
    /// Changes whenever a player should jump to that second.
    pub serial: u64,
}

/// A sound file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Audio {
    /// Where it is.
    pub url: AssetUrl,
    /// What to call it.
    pub title: Option<String>,
    /// From 0 to 1.
    pub volume: f64,
    /// Whether it waits.
    pub paused: bool,
    /// Whether it repeats.
    pub r#loop: bool,
    /// Whether it comes from the body.
    pub spatial: bool,
    /// Changes whenever a player should start it again.
    pub serial: u64,
}

impl Media {
    pub(crate) fn act(&mut self, action: &Action, serial: u64) -> Handled {
        Ok(Some(match action {
            Action::OpenBrowser { url, title } => self.browse(url, stated(title))?,
            Action::ControlBrowser { command, url } => {
                self.steer_browser(known("command", command)?, url.as_deref())?
            }
            Action::PlayYoutube { video_id, title, volume, start_at } => {
                let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
                if !(6..=32).contains(&video_id.len()) || !video_id.bytes().all(allowed) {
                    return Err(invalid("video", "Expected 6 to 32 letters, digits, _ and -."));
                }
                self.video = Some(Video {
                    id: video_id.clone(),
                    title: stated(title),
                    volume: within("volume", volume.unwrap_or(50.0), 0.0..=100.0)?,
                    paused: false,
                    start_at: within("start_at", start_at.unwrap_or(0.0), 0.0..=LATEST_START)?,
                    serial,
                });
                Outcome::Shown
            }
            Action::ControlYoutube { command, seek_to, volume } => {
                self.steer_video(known("command", command)?, *seek_to, *volume, serial)?;
                DONE
            }
            Action::PlayAudio { url, title, volume, r#loop, spatial } => {
                self.audio = Some(Audio {
                    url: parsed("url", url)?,
                    title: stated(title),
                    volume: within("volume", volume.unwrap_or(0.5), 0.0..=1.0)?,
                    paused: false,
                    r#loop: *r#loop == Some(true),
                    spatial: *spatial == Some(true),
                    serial,
                });
                Outcome::Played
            }
            Action::PauseAudio { resume } => {
                open(&mut self.audio, "sound")?.paused = *resume != Some(true);
                DONE
            }
            Action::SetAudioVolume { volume } => {
                open(&mut self.audio, "sound")?.volume = within("volume", *volume, 0.0..=1.0)?;
                DONE
            }
            Action::StopAudio => {
                self.audio = None;
                DONE
            }
            _ => return Ok(None),
        }))
    }

    fn browse(&mut self, url: &str, title: Option<String>) -> Result<Outcome, Failure> {
        let url = parsed("url", url)?;
        let mut back =
            self.browser.take().map_or(Vec::new(), |it| [it.back, vec![it.url]].concat());
        back.drain(..back.len().saturating_sub(limits::BROWSER_PAGES));
        self.browser = Some(Browser { url, title, back, forward: Vec::new() });
        Ok(Outcome::Shown)
    }

    fn steer_browser(
        &mut self,
        command: BrowserCommand,
        url: Option<&str>,
    ) -> Result<Outcome, Failure> {
        match command {
            BrowserCommand::Close => self.browser = None,
            BrowserCommand::Navigate => return self.browse(url.unwrap_or_default(), None),
            BrowserCommand::Back | BrowserCommand::Forward => {
                let Browser { url, title, back, forward } = open(&mut self.browser, "web page")?;
                let (from, to) =
                    if command == BrowserCommand::Back { (back, forward) } else { (forward, back) };
                let page = from.pop().ok_or_else(|| {
                    refusal(FailureCode::Conflict, "The browser has no page in that direction.")
                })?;
                to.push(std::mem::replace(url, page));
                *title = None;
            }
        }
        Ok(DONE)
    }

    fn steer_video(
        &mut self,
        command: PlayerCommand,
        seek_to: Option<f64>,
        volume: Option<f64>,
        serial: u64,
    ) -> Result<(), Failure> {
        let needed = |field, value: Option<f64>, most| {
            within(
                field,
                value.ok_or_else(|| invalid(field, "This command needs it."))?,
                0.0..=most,
            )
        };
        let video = open(&mut self.video, "video");
        match command {
            PlayerCommand::Stop => self.video = None,
            PlayerCommand::Pause => video?.paused = true,
            PlayerCommand::Resume => video?.paused = false,
            PlayerCommand::Volume => video?.volume = needed("volume", volume, 100.0)?,
            PlayerCommand::Seek => {
                let video = video?;
                (video.start_at, video.serial) = (needed("seekTo", seek_to, LATEST_START)?, serial);
            }
        }
        Ok(())
    }
}

fn open<'a, T>(player: &'a mut Option<T>, noun: &str) -> Result<&'a mut T, Failure> {
    player.as_mut().ok_or_else(|| refusal(FailureCode::NotFound, format!("No {noun} is open.")))
}
