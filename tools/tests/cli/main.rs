//! Drives the `worldnav` binary as a user or a studio's script would.

mod agents;
mod bad_lines;
mod changes;
mod commands;
mod levels;
mod recording;
mod render;
mod routes;
mod scenarios;
mod support;
mod view;
