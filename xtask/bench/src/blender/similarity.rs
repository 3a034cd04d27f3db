//! The structural similarity index (SSIM) of two pictures.

use image::GrayImage;

const WINDOW: u32 = 8;
const STRIDE: usize = 2;
/// The index's usual constants, for values up to 255.
const STEADY_MEAN: f64 = 2.55 * 2.55;
const STEADY_VARIANCE: f64 = 7.65 * 7.65;
/// How far from the backdrop's grey a pixel of the subject is.
const SUBJECT_CONTRAST: u8 = 4;

/// The mean over the windows where `reference` shows its subject. A plain backdrop would flatter.
pub(super) fn similarity(reference: &GrayImage, picture: &GrayImage) -> f64 {
    let starts = |length: u32| (0..=length - WINDOW).step_by(STRIDE);
    let corners =
        starts(reference.height()).flat_map(|y| starts(reference.width()).map(move |x| (x, y)));
    let backdrop = reference[(0, 0)][0];
    let indices: Vec<_> = corners
        .map(|corner| [reference, picture].map(|it| window(it, corner)))
        .filter(|[seen, _]| seen.iter().any(|grey| grey.abs_diff(backdrop) > SUBJECT_CONTRAST))
        .map(|[a, b]| index(&a, &b))
        .collect();
    indices.iter().sum::<f64>() / indices.len() as f64
}

fn window(picture: &GrayImage, (x, y): (u32, u32)) -> Vec<u8> {
    (0..WINDOW * WINDOW).map(|at| picture[(x + at % WINDOW, y + at / WINDOW)][0]).collect()
}

fn index(a: &[u8], b: &[u8]) -> f64 {
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        a.iter().zip(b).map(|(&a, &b)| term(a.into(), b.into())).sum::<f64>() / a.len() as f64
    };
    let (mean_a, mean_b) = (mean(&|a, _| a), mean(&|_, b| b));
    let variances = mean(&|a, b| (a - mean_a).powi(2) + (b - mean_b).powi(2));
    let covariance = mean(&|a, b| (a - mean_a) * (b - mean_b));
    (2.0 * mean_a * mean_b + STEADY_MEAN) * (2.0 * covariance + STEADY_VARIANCE)
        / ((mean_a.powi(2) + mean_b.powi(2) + STEADY_MEAN) * (variances + STEADY_VARIANCE))
}
