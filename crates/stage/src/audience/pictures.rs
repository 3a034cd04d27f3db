//! Pictures of a person's own view, which only their viewer can take: it alone draws the body.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_protocol::{
    capture::{Capture, CaptureOptions, CapturedImage},
    wire::{Failure, FailureCode},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::{sync::oneshot, time::timeout};

use super::{Viewpoint, if_permitted};
use crate::{
    Stage,
    capture::{Photographer, is_own_view, receipt},
    commands::LOAD_PATIENCE,
    shared::{Shared, State},
};

/// How long a viewer has to take a picture.
const PATIENCE: Duration = Duration::from_secs(20);

/// The virtual scene as a person sees it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Picture {
    /// A JPEG, as a base64 `data:` URL.
    pub url: String,
    /// Where it was taken from.
    pub viewpoint: Viewpoint,
}

/// The agent's wish for a [`Picture`].
#[derive(Debug)]
pub struct PictureRequest {
    /// Pixels on its longer side.
    pub size: u32,
    /// Closed once the picture is no longer wanted.
    pub answer: oneshot::Sender<Picture>,
}

impl Picture {
    /// The bytes of its file, if it is what it should be.
    pub fn jpeg(&self) -> Result<Vec<u8>, Failure> {
        let text = self.url.strip_prefix("data:image/jpeg;base64,");
        let bytes = text.and_then(|text| BASE64_STANDARD.decode(text).ok());
        bytes.filter(|bytes| bytes.starts_with(&[0xff, 0xd8, 0xff])).ok_or_else(|| {
            Failure::new(FailureCode::SurfaceError, "The viewer's picture is not a JPEG.")
        })
    }

    fn into_capture(self, options: &CaptureOptions, revision: u64, label: &str) -> Capture {
        let image =
            CapturedImage { url: self.url, label: format!("{label} Virtual content only.") };
        receipt(options, revision, self.viewpoint.camera(), image)
    }
}

/// Carries out `ar_request_capture`, as far as people allow.
pub(crate) async fn capture(
    shared: &Arc<Shared>,
    photographer: &Photographer,
    options: CaptureOptions,
) -> Result<Capture, Failure> {
    if !is_own_view(&options) {
        return if_permitted(shared, photographer.capture(shared, options)).await;
    }
    let find = |State { audience, .. }: &mut State| {
        let is_live = audience.is_present() && audience.permits_captures();
        let offered = audience.consent.offered.take().filter(|_| !is_live);
        let user = audience.user.and_then(|(number, _)| audience.seats.get(&number));
        (offered, user.or(audience.seats.values().next()).map(|seat| seat.requests.clone()))
    };
    let viewer = match shared.turn(find).await {
        (Some(offered), _) => return Ok(offered),
        (None, None) => return if_permitted(shared, photographer.capture(shared, options)).await,
        (None, Some(viewer)) => viewer,
    };
    let ask = async {
        shared.await_fresh_loads(LOAD_PATIENCE).await;
        let revision = shared.peek(|state| state.world.revision()).await;
        let (answer, answered) = oneshot::channel();
        // If it cannot be delivered, `answered` says so.
        _ = viewer.try_send(PictureRequest { size: options.size(), answer });
        let picture = timeout(PATIENCE, answered).await.ok().and_then(Result::ok).ok_or_else(|| {
            let why = "The viewer did not send a picture; it may be closed or asleep. Try again, \
                       or give a target or a position, which need no viewer.";
            Failure::new(FailureCode::Unavailable, why)
        })?;
        picture.jpeg()?;
        Ok(picture.into_capture(&options, revision, "The world, as the user sees it."))
    };
    if_permitted(shared, ask).await
}

impl Stage {
    /// Keeps one view for the agent's next request for the user's own, though sharing be off or
    /// the person gone.
    pub async fn offer(&self, picture: Picture) {
        let offer = |State { audience, world, .. }: &mut State| {
            let (options, label) =
                (CaptureOptions::default(), "The view that the user last shared.");
            let capture = picture.into_capture(&options, world.revision(), label);
            audience.consent.offered = Some(Capture { size: None, ..capture });
            audience.consent.requested = false;
        };
        self.shared.turn(offer).await;
    }
}
