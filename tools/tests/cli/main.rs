//! Drives the `worldnav` binary as a user or a studio's script would.

mod agents;
mod bad_lines;
mod changes;
mod commands;
mod recording;
mod render;
mod routes;
mod scenarios;
mod support;
mod view;
