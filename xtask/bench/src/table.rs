//! Figures beside their goals, as Markdown.

use std::fmt;

pub(crate) const HEADER: &str = "\
| Work | Baseline | Ours | Ratio | Goal | Met |
|---|---|---|---|---|---|";

pub(crate) struct Row {
    pub(crate) work: &'static str,
    pub(crate) unit: &'static str,
    pub(crate) baseline: Option<f64>,
    pub(crate) ours: f64,
    pub(crate) goal: Goal,
}

pub(crate) enum Goal {
    /// The baseline takes at least this many times as long.
    Faster(f64),
    /// Ours takes at most this many times as long.
    Within(f64),
    /// Ours is at most this, in the row's unit.
    AtMost(f64),
    /// Ours is at least this.
    AtLeast(f64),
    /// It is only reported.
    None,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, unit, baseline, ours, .. } = *self;
        let gain = baseline.map(|baseline| baseline / ours);
        let (ratio, goal, met) = match self.goal {
            Goal::Faster(times) => (gain, format!("at least {times}×"), gain >= Some(times)),
            Goal::Within(times) => {
                let loss = gain.map(f64::recip);
                (loss, format!("at most {times}×"), loss.is_some_and(|loss| loss <= times))
            }
            Goal::AtMost(most) => (gain, format!("at most {most} {unit}"), ours <= most),
            Goal::AtLeast(least) => (None, format!("at least {least} {unit}"), ours >= least),
            Goal::None => (gain, String::new(), false),
        };
        let digits = |value: f64| if value < 10.0 { 2 } else { usize::from(unit == "%") };
        let figure = |value: f64| format!("{value:.*} {unit}", digits(value));
        let baseline = baseline.map(figure).unwrap_or_default();
        let ratio = ratio.map(|ratio| format!("{ratio:.2}×")).unwrap_or_default();
        let met = if goal.is_empty() {
            ""
        } else if met {
            "yes"
        } else {
            "no"
        };
        write!(f, "| {work} | {baseline} | {} | {ratio} | {goal} | {met} |", figure(ours))
    }
}
