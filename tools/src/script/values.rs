//! How scripts spell cells, positions and shapes.

use nav_core::{Cell, Point, Rect};
use nav_stream::Shape;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// A whole number. Languages with one number type write `3.0` for it, so that is accepted too.
#[derive(Clone, Copy, Debug)]
pub(super) struct Whole<T>(pub(super) T);

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = deserializer.deserialize_any(WholeVisitor)?;
        let whole = T::try_from(number as i64).ok().filter(|_| number.abs() < 1e18);
        whole.map(Self).ok_or_else(|| Error::custom(format!("{number} is out of range")))
    }
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        if number.fract() != 0.0 {
            return Err(E::invalid_value(Unexpected::Float(number), &self));
        }
        Ok(number)
    }
}

/// Reads a list of `N` numbers, of which those after the first `least` may be left out.
struct Numbers<T, const N: usize> {
    least: usize,
    form: &'static str,
    values: [T; N],
}

impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for Numbers<T, N> {
    type Value = [T; N];

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.form)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<[T; N], A::Error> {
        let mut count = 0;
        while count < N
            && let Some(value) = list.next_element()?
        {
            self.values[count] = value;
            count += 1;
        }
        while count >= N && list.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        if !(self.least..=N).contains(&count) {
            return Err(Error::invalid_length(count, &self));
        }
        Ok(self.values)
    }
}

/// `[x, y]` or `[x, y, layer]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct JsonCell(pub(super) Cell);

impl<'de> Deserialize<'de> for JsonCell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let form = "a cell, [x, y] or [x, y, layer]";
        let [Whole(x), Whole(y), Whole(layer)] =
            deserializer.deserialize_seq(Numbers { least: 2, form, values: [Whole(0); 3] })?;
        let fault = |_| Error::custom(format!("layer {layer} is out of range"));
        Ok(Self(Cell::new(x, y).on(layer.try_into().map_err(fault)?)))
    }
}

impl Serialize for JsonCell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Cell { x, y, layer: 0 } => (x, y).serialize(serializer),
            Cell { x, y, layer } => (x, y, layer).serialize(serializer),
        }
    }
}

/// `[x, y]`, in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct JsonPoint(pub(super) Point);

impl<'de> Deserialize<'de> for JsonPoint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let numbers = Numbers { least: 2, form: "a position, [x, y]", values: [0.0; 2] };
        let [x, y] = deserializer.deserialize_seq(numbers)?;
        Ok(Self(Point::new(x, y)))
    }
}

impl Serialize for JsonPoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.0.x, self.0.y].serialize(serializer)
    }
}

/// `[x0, y0, x1, y1]`, both corners included.
#[derive(Clone, Copy, Debug)]
pub(super) struct JsonRect(pub(super) Rect);

impl<'de> Deserialize<'de> for JsonRect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let numbers = Numbers { least: 4, form: "cells [x0, y0, x1, y1]", values: [Whole(0); 4] };
        let [x0, y0, x1, y1] = deserializer.deserialize_seq(numbers)?.map(|Whole(value)| value);
        Ok(Self(Rect::new(x0, y0, x1, y1)))
    }
}

/// `[x, y, radius]`, `[[x, y], radius]` or `{"centre": [x, y], "radius": r}`.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a circle, [x, y, radius]")]
pub(super) enum JsonCircle {
    Flat(f64, f64, f64),
    Nested(JsonPoint, f64),
    Named {
        #[serde(alias = "center", alias = "at")]
        centre: JsonPoint,
        #[serde(alias = "r")]
        radius: f64,
    },
}

impl From<JsonCircle> for Shape {
    fn from(circle: JsonCircle) -> Self {
        match circle {
            JsonCircle::Flat(x, y, radius) => Self::Circle { centre: Point::new(x, y), radius },
            JsonCircle::Nested(centre, radius) | JsonCircle::Named { centre, radius } => {
                Self::Circle { centre: centre.0, radius }
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `centre`, `size` and `degrees`")]
pub(super) struct JsonBox {
    #[serde(alias = "center")]
    centre: JsonPoint,
    size: [f64; 2],
    #[serde(default)]
    degrees: f64,
}

impl From<JsonBox> for Shape {
    fn from(JsonBox { centre, size, degrees }: JsonBox) -> Self {
        Self::Box { centre: centre.0, size, angle: degrees.to_radians() }
    }
}

/// An end of a route.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Cell(Cell),
    /// The name of one of the world's markers.
    Marker(String),
    /// A position in the engine's coordinates, which stands for the floor there.
    Engine([f64; 3]),
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PlaceVisitor)
    }
}

struct PlaceVisitor;

impl<'de> Visitor<'de> for PlaceVisitor {
    type Value = Place;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a cell [x, y], a marker's name or {"engine": [x, y, z]}"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Place, E> {
        Ok(Place::Marker(name.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Place, A::Error> {
        JsonCell::deserialize(SeqAccessDeserializer::new(list)).map(|cell| Place::Cell(cell.0))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Place, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Position {
            engine: [f64; 3],
        }
        Position::deserialize(MapAccessDeserializer::new(map)).map(|at| Place::Engine(at.engine))
    }
}
