//! The kinds of value in `world.toml`, each checked as it is read so that errors have a place.

use nav_core::{Cell, MAX_COORDINATE, MAX_LAYERS, Up};
use serde::Deserialize;
use toml::Value;

/// A finite number.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Number(pub(crate) f64);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        // Heights are kept as `f32`.
        let fits = (value as f32).is_finite();
        fits.then_some(Self(value))
            .ok_or_else(|| format!("expected a finite number, found {value:e}"))
    }
}

/// Exactly `N` values.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub(crate) struct List<T, const N: usize>(pub(crate) [T; N]);

impl<T, const N: usize> TryFrom<Vec<T>> for List<T, N> {
    type Error = String;

    fn try_from(values: Vec<T>) -> Result<Self, String> {
        let found = values.len();
        values.try_into().map(Self).map_err(|_| format!("expected {N} numbers, found {found}"))
    }
}

impl<const N: usize> List<Number, N> {
    pub(crate) fn numbers(self) -> [f64; N] {
        self.0.map(|number| number.0)
    }
}

/// A cell: `[x, y]` or `[x, y, layer]`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<i64>")]
pub(crate) struct CellValue(pub(crate) Cell);

impl TryFrom<Vec<i64>> for CellValue {
    type Error = String;

    fn try_from(values: Vec<i64>) -> Result<Self, String> {
        let (x, y, layer) = match values[..] {
            [x, y] => (x, y, 0),
            [x, y, layer] => (x, y, layer),
            _ => return Err(format!("a cell is [x, y] or [x, y, layer], not {values:?}")),
        };
        if x.unsigned_abs().max(y.unsigned_abs()) > MAX_COORDINATE as u64 {
            return Err(format!("{values:?} lies more than {MAX_COORDINATE} cells from zero"));
        }
        if !(0..MAX_LAYERS.into()).contains(&layer) {
            return Err(format!("the layer is {layer}; use 0 to {}", MAX_LAYERS - 1));
        }
        Ok(Self(Cell::new(x as i32, y as i32).on(layer as u8)))
    }
}

/// The side of a cell.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum CellSize {
    Metres(f64),
    Auto,
}

impl TryFrom<Value> for CellSize {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Float(metres) => Number::try_from(metres).map(|metres| Self::Metres(metres.0)),
            Value::Integer(metres) => Ok(Self::Metres(metres as f64)),
            Value::String(word) if word.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            _ => Err(format!("expected a number or \"auto\", found {value}")),
        }
    }
}

/// A cost, which is infinite for an impassable terrain.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct TerrainCost(pub(crate) f64);

impl TryFrom<Value> for TerrainCost {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Float(cost) => Ok(Self(cost)),
            Value::Integer(cost) => Ok(Self(cost as f64)),
            Value::String(word) if word == "blocked" => Ok(Self(f64::INFINITY)),
            _ => Err(format!("a cost is a number or \"blocked\", not {value}")),
        }
    }
}

/// One name, or a list of them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Names(pub(crate) Vec<String>);

impl TryFrom<Value> for Names {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let names = items.iter().map(|item| item.as_str().map(String::from));
        let names = names.collect::<Option<_>>().map(Self);
        names.ok_or_else(|| format!("expected a name or a list of names, found {value}"))
    }
}

/// What of a source can be removed in play.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum Removable {
    Whole,
    /// The pieces whose names fit these patterns, each by itself.
    Named(Vec<String>),
}

impl TryFrom<Value> for Removable {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Boolean(true) => Ok(Self::Whole),
            Value::Boolean(false) => Ok(Self::Named(Vec::new())),
            _ => Names::try_from(value).map(|names| Self::Named(names.0)),
        }
    }
}

/// The vertical axis.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Axis {
    #[serde(alias = "Y")]
    Y,
    #[serde(alias = "Z")]
    Z,
}

impl From<Axis> for Up {
    fn from(axis: Axis) -> Self {
        match axis {
            Axis::Y => Self::Y,
            Axis::Z => Self::Z,
        }
    }
}

/// `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Color(pub(crate) [u8; 3]);

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').unwrap_or(&text);
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, red, green, blue]) if is_hex => Ok(Self([red, green, blue])),
            _ => Err(format!("a colour is written \"#rrggbb\", not {text:?}")),
        }
    }
}

impl std::fmt::Display for Color {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
