//! Changes, commits and saves, through the public API.

mod bad_input;
mod cases;
mod commits;
mod filters;
mod fresh_bake;
mod held_routes;
mod model;
mod obstacles;
mod saves;
mod support;
