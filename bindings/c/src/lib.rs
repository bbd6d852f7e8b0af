//! The C ABI of worldnav. `docs/c.md` is its manual, and `include/worldnav.h` is generated from
//! this source, comments included.
//!
//! The functions that take points map [`worldnav::Navigation`]. Those that take cells map the
//! navigator inside it.
//!
//! # Safety
//! Every function has the same contract. A pointer is null, or aligned and valid during the call
//! for what its type, its count or its `size` field says. A string ends in a zero byte. No output
//! overlaps another argument. Handles, numbers and the fields of option structs may hold anything.

mod agent_options;
mod agent_status;
mod agents;
mod anchors;
mod answers;
mod changes;
mod crowds;
mod draw;
mod events;
mod filters;
mod frame;
mod game;
mod geometry;
mod handles;
mod land;
mod links;
mod log;
mod log_sink;
mod memory;
mod obstacles;
mod orders;
mod point_links;
mod poses;
mod queries;
mod reader;
mod recording;
mod requests;
mod routes;
mod saved_games;
mod saves;
mod sources;
mod space;
mod stats;
mod status;
mod survey;
mod volumes;
mod world;

pub use {
    agent_options::*, agent_status::*, agents::*, anchors::*, answers::*, changes::*, crowds::*,
    draw::*, events::*, filters::*, frame::*, geometry::*, handles::*, land::*, links::*, log::*,
    log_sink::*, obstacles::*, orders::*, point_links::*, poses::*, queries::*, reader::*,
    recording::*, requests::*, routes::*, saved_games::*, saves::*, sources::*, space::*, stats::*,
    status::*, survey::*, volumes::*, world::*,
};
