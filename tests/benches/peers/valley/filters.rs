//! What filters cost: 50 of them, over 500 areas of 64 tags.

use crate::report::{Target, judge, mean, no_slower};
use anyhow::Result;
use nav_stream::{
    Change, Effect, Filter, Obstacle, PathOptions, ProfileId, Shape, Tag, World, WorldPath,
};
use worldnav_tests::judge::Spot;

const TAGS: usize = 64;

/// The areas, 4 to 20 m wide, lie where the pairs of `places` end.
pub(super) fn run(
    world: &World,
    errands: &[(&str, &[[Spot; 2]])],
    places: &[[Spot; 2]],
) -> Result<()> {
    let (mut rng, transform) = (fastrand::Rng::with_seed(1), world.spec().transform());
    let name = |tag: usize| format!("tag {}", tag % TAGS);
    for (tag, &[_, spot]) in places.iter().cycle().take(500).enumerate() {
        let centre =
            transform.to_point([spot[0] + 30.0 * rng.f64(), 0.0, spot[2] + 30.0 * rng.f64()]);
        let size = [(); 2].map(|()| (4.0 + 16.0 * rng.f64()) / transform.cell_size());
        let area = Obstacle::new(Shape::Box { centre, size, angle: rng.f64() });
        world.apply(Change::AddObstacle(
            area.with_effect(Effect::Area { tag: Tag::new(&name(tag)) }),
        ))?;
    }
    world.commit()?;
    let (before, bytes) =
        (super::commit_obstacles(world, &places[..100])?, world.stats().edit_bytes);
    let filter = |first: usize| {
        let filter = Filter::default().closing(name(first)).closing(name(first + 7));
        world.filtered(ProfileId::DEFAULT, &filter.weighting(name(first + 14), 4.0))
    };
    let profiles = (0..50).map(filter).collect::<Result<Vec<_>, _>>()?;
    let megabytes = (world.stats().edit_bytes - bytes) as f64 / 1e6;
    let (mut searcher, mut path) = (world.searcher(), WorldPath::default());
    for (work, pairs) in errands {
        let mut time = |profiles: &[ProfileId]| {
            let asked: Vec<_> = pairs.iter().zip(profiles.iter().cycle()).collect();
            mean(5, &asked, |&(&[from, to], &profile)| {
                searcher.set_profile(profile)?;
                Ok(searcher.path(from, to, PathOptions::default(), &mut path)?)
            })
        };
        no_slower(
            &format!("filtered, {work}"),
            time(&profiles)?,
            time(&[ProfileId::DEFAULT])?,
            2.0,
        );
    }
    let after = super::commit_obstacles(world, &places[100..200])?;
    let measured =
        format!("{after:.0} µs against {before:.0} µs; the filters take {megabytes:.1} MB");
    judge("a commit with 50 filters", measured, after / before, "×", Target::AtMost(3.0));
    Ok(())
}
