//! `path` on hills and among houses, judged against the true geometry.

mod floors;
mod judging;
mod openings;
mod public;
mod queries;
mod slopes;
mod stage;
mod valleys;
