//! Checks nav-core against references that share no code with it.

mod allocation;
mod cases;
mod damage;
mod geometry;
mod maps;
mod reference;
mod searches;
mod sight;
mod smoothing;
mod worlds;
