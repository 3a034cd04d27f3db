//! Numbers within a range.

use schemars::json_schema;
use serde::{Deserialize, Serialize, Serializer};

use super::{Expected, inline_schema};

/// A finite number from `MIN / PER` to `MAX / PER`.
///
/// ```
/// use ngram_protocol::value::Number;
///
/// assert!(Number::<0, 20>::try_from(20.5).is_err());
/// assert_eq!(Number::<5, 300, 10>::MIN, 0.5);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Deserialize)]
#[serde(try_from = "f64")]
pub struct Number<const MIN: i64, const MAX: i64, const PER: u32 = 1>(f64);

/// From 0 to 1.
pub type Fraction = Number<0, 1>;
/// A position along one axis, or an angle: within ±10,000.
pub type Coordinate = Number<-10_000, 10_000>;
/// A length or a scale: from 0.001 to 100.
pub type Extent = Number<1, 100_000, 1000>;
/// How far something is: from 0.01 to 10,000.
pub type Distance = Number<1, 1_000_000, 100>;
/// `[x, y, z]`.
pub type Point = [Coordinate; 3];
/// Extents along x, y and z.
pub type Size = [Extent; 3];

impl<const MIN: i64, const MAX: i64, const PER: u32> Number<MIN, MAX, PER> {
    /// The least value allowed.
    pub const MIN: f64 = MIN as f64 / PER as f64;
    /// The greatest value allowed.
    pub const MAX: f64 = MAX as f64 / PER as f64;

    /// The allowed number nearest to `value`. For constants and computed values, not for input.
    pub const fn clamped(value: f64) -> Self {
        Self(value.max(Self::MIN).min(Self::MAX))
    }

    /// The number itself.
    pub const fn get(self) -> f64 {
        self.0
    }
}

impl<const MIN: i64, const MAX: i64, const PER: u32> TryFrom<f64> for Number<MIN, MAX, PER> {
    type Error = Expected;

    fn try_from(value: f64) -> Result<Self, Expected> {
        if (Self::MIN..=Self::MAX).contains(&value) {
            Ok(Self(value))
        } else {
            Err(Expected(format!("a number from {} to {}, not {value}", Self::MIN, Self::MAX)))
        }
    }
}

/// Whole numbers are written as `1`, not `1.0`: as they were given, and in fewer tokens.
impl<const MIN: i64, const MAX: i64, const PER: u32> Serialize for Number<MIN, MAX, PER> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

inline_schema!([const MIN: i64, const MAX: i64, const PER: u32] Number<MIN, MAX, PER>, |_| {
    json_schema!({"type": "number", "minimum": Self(Self::MIN), "maximum": Self(Self::MAX)})
});

/// A whole number from `MIN` to `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Count<const MIN: u32, const MAX: u32>(u32);

impl<const MIN: u32, const MAX: u32> Count<MIN, MAX> {
    /// The number itself.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl<const MIN: u32, const MAX: u32> TryFrom<u32> for Count<MIN, MAX> {
    type Error = Expected;

    fn try_from(value: u32) -> Result<Self, Expected> {
        if (MIN..=MAX).contains(&value) {
            Ok(Self(value))
        } else {
            Err(Expected(format!("a whole number from {MIN} to {MAX}, not {value}")))
        }
    }
}

inline_schema!([const MIN: u32, const MAX: u32] Count<MIN, MAX>, |_| {
    json_schema!({"type": "integer", "minimum": MIN, "maximum": MAX})
});
