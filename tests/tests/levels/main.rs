//! `path` on hills and among houses, judged against the true geometry.

mod floors;
mod judging;
mod openings;
mod public;
mod slopes;
mod stage;
mod valleys;
