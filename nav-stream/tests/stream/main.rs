//! Baking, streaming and querying worlds through their files.

mod baking;
mod damage;
mod engine;
mod packs;
mod queries;
mod residency;
mod support;
