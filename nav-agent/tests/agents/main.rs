//! Agents, watched from outside: every update is checked by geometry that shares no code with them.

mod buried;
mod cases;
mod chasing;
mod cornered;
mod distant;
mod drawing;
mod floors;
mod following;
mod moving_goals;
mod random;
mod rerouting;
mod scene;
mod timing;
mod unyielding;
mod waiting;
