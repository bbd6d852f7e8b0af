//! Level files as users bring them, good and bad.

mod config;
mod damage;
mod floors;
mod geotiff;
mod gltf;
mod heightmap;
mod map;
mod mask;
mod mesh;
mod obj;
mod places;
mod public_data;
mod rebake;
mod ros;
mod support;
mod tiled;
mod tiled_json;
