//! Places and lengths, which `world.toml` gives in cells or as `{ engine = … }`.

use super::values::{CellValue, List, Number};
use nav_core::{Cell, Space, Up};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;
use std::marker::PhantomData;

/// A value in either system.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Placed<InCells, InEngine = InCells> {
    Cells(InCells),
    Engine(InEngine),
}

/// A cell, or a point in the engine's coordinates.
pub(crate) type Location = Placed<CellValue, List<Number, 3>>;

impl Location {
    pub(crate) fn cell(self) -> Option<Cell> {
        if let Self::Cells(cell) = self { Some(cell.0) } else { None }
    }

    pub(crate) fn position(self) -> Option<[f64; 3]> {
        if let Self::Engine(position) = self { Some(position.numbers()) } else { None }
    }
}

/// The engine's position that has `level` on its two level axes, and `height` on the other.
pub(crate) fn position(space: Space, [x, along_rows]: [f64; 2], height: f64) -> [f64; 3] {
    if space.up == Up::Y { [x, height, along_rows] } else { [x, along_rows, height] }
}

impl<'de, C: Deserialize<'de>, E: Deserialize<'de>> Deserialize<'de> for Placed<C, E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// Unlike an untagged enum, it keeps the message of the form that was meant.
struct Either<C, E>(PhantomData<(C, E)>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table<E> {
    engine: E,
}

impl<'de, C: Deserialize<'de>, E: Deserialize<'de>> Visitor<'de> for Either<C, E> {
    type Value = Placed<C, E>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("numbers in cells, or { engine = … }")
    }

    fn visit_i64<Fault: Error>(self, number: i64) -> Result<Self::Value, Fault> {
        C::deserialize(number.into_deserializer()).map(Placed::Cells)
    }

    fn visit_f64<Fault: Error>(self, number: f64) -> Result<Self::Value, Fault> {
        C::deserialize(number.into_deserializer()).map(Placed::Cells)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        C::deserialize(SeqAccessDeserializer::new(list)).map(Placed::Cells)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        Table::deserialize(MapAccessDeserializer::new(table)).map(|it| Placed::Engine(it.engine))
    }
}
