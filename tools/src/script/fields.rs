//! Splits a line into its op and its other fields, and reads those with errors that name the field.

use anyhow::{Context, Result, anyhow, bail};
use serde::de::value::MapDeserializer;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// More than any op has.
const MAX_FIELDS: usize = 64;
/// Errors quote what they reject, which may be megabytes.
const MAX_MESSAGE_CHARS: usize = 500;

/// The fields of one line, still as text.
pub(super) struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Fields<'a> {
    /// The name of the op, and the other fields.
    pub(super) fn split(line: &'a str) -> Result<(String, Self)> {
        let mut fields: Self = serde_json::from_str(line).map_err(|error| {
            anyhow!("invalid JSON at column {}: {}", error.column(), describe(&error))
        })?;
        let op = fields.0.iter().position(|(name, _)| name == "op");
        let (_, op) = fields.0.remove(op.context("missing field `op`")?);
        let name = serde_json::from_str(op.get()).ok().context("field `op` must be a string")?;
        Ok((name, fields))
    }

    pub(super) fn parse<T: DeserializeOwned>(self) -> Result<T> {
        let fields = MapDeserializer::<_, serde_json::Error>::new(self.0.into_iter());
        serde_path_to_error::deserialize(fields).or_else(|error| {
            let cause = describe(error.inner());
            match error.path().to_string().as_str() {
                path if path == "." || cause.starts_with("unknown field") => bail!(cause),
                path => bail!("field `{path:.80}`: {cause}"),
            }
        })
    }
}

/// The error without its position, which counts from the field and not from the line.
fn describe(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    cause.chars().take(MAX_MESSAGE_CHARS).collect()
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"an object such as {"op": "stats"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, _>()? {
            if self.0.iter().any(|(known, _)| *known == name) {
                return Err(Error::custom(format!("duplicate field `{name}`")));
            }
            if self.0.len() == MAX_FIELDS {
                return Err(Error::custom("too many fields"));
            }
            self.0.push((name, value));
        }
        Ok(self)
    }
}
