//! Level files as users bring them, good and bad.

mod config;
mod damage;
mod gltf;
mod heightmap;
mod map;
mod mask;
mod mesh;
mod public_data;
mod rebake;
mod support;
mod tiled;
