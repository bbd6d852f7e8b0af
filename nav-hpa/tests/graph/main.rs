//! The graph and its searches, on seeded worlds, against a plain Dijkstra over cells.

mod bad_maps;
mod repair;
mod routes;
mod worlds;
