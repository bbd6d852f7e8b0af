//! Checks nav-core against references that share no code with it.

mod reference;
mod searches;
mod worlds;
