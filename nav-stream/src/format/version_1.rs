//! The manifest of version 1, in which a body has five numbers.

use super::manifest::Index;
use crate::{Link, Marker, Profile, WorldSpec};
use nav_core::{Rect, Space};
use std::collections::BTreeMap;

/// The world's description, bounds, chunk size and index.
pub(super) type Manifest = (Spec, Rect, u32, Index);
type Spec = (String, f64, Space, Vec<String>, Vec<OldProfile>, Vec<Link>, Vec<Marker>);
type OldProfile = (String, [f64; 5], BTreeMap<String, f64>, Option<Vec<String>>);

pub(super) fn spec(
    (name, cell_size, space, terrains, profiles, links, markers): Spec,
) -> WorldSpec {
    let profile = |(name, numbers, costs, link_kinds): OldProfile| {
        let mut body = nav_core::Body::default();
        [body.radius, body.height, body.max_slope, body.max_step, body.slope_cost] = numbers;
        Profile { name, body, costs, link_kinds }
    };
    let profiles = profiles.into_iter().map(profile).collect();
    WorldSpec { name, cell_size, space, terrains, profiles, links, markers }
}
