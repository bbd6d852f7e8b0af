//! The C ABI of worldnav. `docs/c.md` is its manual, and `include/worldnav.h` is generated from
//! this source, comments included.
//!
//! # Safety
//! Every function has the same contract. A pointer is null, or aligned and valid during the call
//! for what its type, its count or its `size` field says. A string ends in a zero byte. No output
//! overlaps another argument. Handles, numbers and the fields of option structs may hold anything.

mod agent_options;
mod agent_status;
mod agents;
mod anchors;
mod changes;
mod draw;
mod events;
mod frame;
mod game;
mod ground;
mod handles;
mod links;
mod log;
mod log_sink;
mod memory;
mod obstacles;
mod queries;
mod reader;
mod recorder;
mod recording;
mod requests;
mod routes;
mod saves;
mod space;
mod stats;
mod status;
mod survey;
mod world;

pub use {
    agent_options::*, agent_status::*, agents::*, anchors::*, changes::*, draw::*, events::*,
    frame::*, handles::*, links::*, log::*, log_sink::*, obstacles::*, queries::*, reader::*,
    recording::*, requests::*, routes::*, saves::*, space::*, stats::*, status::*, survey::*,
    world::*,
};
