//! Answers of baked, mapped worlds against the reference and against published lengths.

mod allocation;
mod cases;
mod lengths;
mod properties;
mod scenarios;
