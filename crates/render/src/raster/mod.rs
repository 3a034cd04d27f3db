//! Finds what each sample sees. Knows nothing of light.
//!
//! Depth is kept as *nearness*, which grows towards the camera and is linear on screen: 1/depth in
//! perspective, −depth otherwise. As a float, 1/depth is as precise at any scale, so there is no
//! far plane and the near plane costs nothing.

mod band;
mod bins;
mod clip;
mod draw;
mod facet;
mod fill;
mod lens;

pub(crate) use self::band::{Band, Samples};
pub(crate) use self::bins::{BAND_ROWS, Bins};
pub(crate) use self::draw::{Draw, Pass};
pub(crate) use self::facet::{Facet, Hit};
pub(crate) use self::fill::Pattern;
pub(crate) use self::lens::{Lens, Ray};
