//! Left-handed engines mirror the meshes that they import and export.

use crate::import::config::Axis;
use crate::import::job::Job;

/// The axis of the file's coordinates to negate, so that the level lies as it does in the engine.
/// Unreal, with Z up, swaps glTF's Y and Z. Unity, with Y up, negates X.
pub(super) fn axis(job: &mut Job, is_gltf: bool) -> Option<usize> {
    let (world, config) = (job.world, job.config);
    let first_up = world.source.iter().find_map(|source| source.up);
    let world_has_z_up = matches!(world.up.or(first_up), Some(Axis::Z));
    let file_has_z_up = config.up.map_or(world_has_z_up && !is_gltf, |up| matches!(up, Axis::Z));
    let is_in_centimetres = world.units_per_metre.is_some_and(|units| units.0 == 100.0);
    let is_for_unreal = is_gltf && world_has_z_up && !file_has_z_up && is_in_centimetres;
    if is_for_unreal && config.mirror.is_none() {
        job.notes.push(
            "assumed mirror = true, since Z up in centimetres is Unreal's left-handed space".into(),
        );
    }
    config.mirror.unwrap_or(is_for_unreal).then_some(match (world_has_z_up, file_has_z_up) {
        (false, _) => 0,
        (true, true) => 1,
        (true, false) => 2,
    })
}
