//! Geometry in play: houses added to a valley, and land that is generated along a journey.

use super::site::{Errand, RELIEF, Site};
use crate::detour;
use crate::report::{Target, judge, mean, micros, no_slower, note, quantile, time};
use anyhow::{Context, Result, ensure};
use nav_stream::geometry::extent;
use nav_stream::{StreamConfig, World};
use std::time::Duration;
use worldnav::{
    Config, FrameBudget, Geometry, Level, Navigation, PathOptions, Plot, Source, SourceError,
    Status, Threads, WorldPath, WorldSpec,
};
use worldnav_tests::judge::{Spot, Walker};

/// The boxes of a house lie within this many metres of its room.
const HOUSE_REACH: f64 = 10.0;
const BUDGET_MICROS: f64 = 1000.0;

type Triangles = Vec<[Spot; 3]>;

pub(crate) fn houses() -> Result<()> {
    let site = Site::new(0.25)?;
    let (houses, rest) = take_houses(&site);
    let boxes = Vec::from_iter(houses.iter().map(|(_, house)| extent(house.as_flattened())));
    let (heights, props) = (site.folder.join("terrain.r16"), site.folder.join("props.obj"));
    let recast = detour::level(&[&heights, &RELIEF.to_string(), &props, &"--boxes"], &boxes)?.0;

    let hills = &site.valley.hills;
    let samples = hills.samples.iter().map(|&it| (f64::from(it) * RELIEF / 65535.0) as f32);
    let ground = Geometry::heightfield(&Vec::from_iter(samples), hills.side, [1.0; 2])?;
    let (mut level, folder) = (Level::new(spec(0.25)), site.folder.join("bare"));
    level.sources = vec![ground.into(), mesh(&rest)?.into()];
    level.bake(&folder)?;

    let mut nav = Navigation::open(&folder)?;
    nav.set_budget(FrameBudget::Time(Duration::from_micros(BUDGET_MICROS as u64)));
    let (mut commits, mut frames) = (Vec::new(), Vec::new());
    for (ends, house) in &houses {
        let (house, mut least) = (mesh(house)?, f64::INFINITY);
        for _ in 0..3 {
            let mut id = None;
            least = least.min(micros(|| {
                Ok(nav
                    .add_source(house.clone())
                    .map(|it| id = Some(it))
                    .and_then(|()| nav.commit())?)
            })?);
            nav.remove_source(id.context("a handle")?).and_then(|()| nav.commit())?;
        }
        commits.push(least);
        nav.add_source(house)?;
        while nav.is_changing() {
            frames.push(micros(|| Ok(nav.update(1.0 / 60.0)?))?);
            std::thread::sleep(Duration::from_millis(2));
        }
        ensure!(nav.queries().path(ends[0], ends[1])?.status() == Status::Found, "a shut house");
    }
    let work = "a house made walkable, against the tiles of 128 under it";
    no_slower(work, quantile(&mut commits, 0.5), recast["boxes"], 0.25);
    no_slower(
        "the longest frame meanwhile, against its budget",
        quantile(&mut frames, 1.0),
        BUDGET_MICROS,
        1.5,
    );

    level
        .sources
        .extend(houses.iter().map(|it| mesh(&it.1).map(Source::new)).collect::<Result<Vec<_>>>()?);
    level.bake(&folder)?;
    let mut played = Navigation::empty(spec(0.25), [[-9.0; 2], [f64::from(hills.side) + 9.0; 2]])?;
    level.sources.into_iter().try_for_each(|source| played.add_source(source).map(drop))?;
    note("the whole valley added in play", time(micros(|| Ok(played.commit()?))?));
    let mut worlds = [played, Navigation::open(&folder)?];
    for (work, errand) in [("across", Errand::Across), ("within 100 m", Errand::Within(100.0))] {
        let (pairs, mut path) = (site.pairs(errand), WorldPath::default());
        let [ours, baked] = worlds.each_mut().map(|nav| {
            mean(5, &pairs, |&[from, to]| {
                Ok(nav.queries().path_with(from, to, PathOptions::default(), &mut path)?)
            })
        });
        no_slower(&format!("paths over that, {work}, against a bake"), ours?, baked?, 1.25);
    }
    Ok(())
}

/// An anchor that reaches 100 m travels 50 km, under a budget of 64 MB.
pub(crate) fn endless() -> Result<()> {
    let (houses, _) = take_houses(&Site::new(1.0 / 16.0)?);
    let (([street, _], triangles), mut first) = (&houses[0], None);
    let moved =
        triangles.iter().map(|it| it.map(|at| [0, 1, 2].map(|axis| at[axis] - street[axis])));
    let house = mesh(&moved.collect())?;
    let world =
        World::empty(spec(0.5), [[-1e3; 2], [6e4, 1e3]], StreamConfig::with_memory(64 << 20))?;
    let mut nav = Navigation::new(world.clone(), Config::lockstep(Threads::None))?;
    nav.set_generator(move |plot| land(plot, &house))?;
    let (anchor, mut most) = (nav.add_anchor([0.0; 3], 100.0)?, 0);
    let travel = micros(|| {
        for metres in (0..=50_000).step_by(10) {
            nav.move_anchor(anchor, [metres.into(), 0.0, 0.0], 100.0)?;
            while nav.update(0.0).map(|_| nav.is_changing())? {}
            first = first.or((metres >= 10_000).then(|| world.stats()));
            most = most.max(world.stats().total_bytes());
        }
        Ok(())
    })?;
    let (first, last) = (first.context("a start")?, world.stats());
    // The anchor keeps two rows of chunks of 128 m.
    let (area, grown) = (40.0 * 0.256, (last.edit_bytes - first.edit_bytes) as f64);
    note("the journey", format!("{} for {} chunks", time(travel), last.chunk_loads));
    judge(
        "the most memory",
        format!("{} evictions", last.evictions),
        most as f64 / 1048576.0,
        " MB",
        Target::AtMost(64.0),
    );
    judge("what is kept of each km²", "", grown / area / 1e3, " KB", Target::AtMost(200.0));
    Ok(())
}

fn spec(cell_size: f64) -> WorldSpec {
    let (mut spec, Walker { radius, slope, .. }) = (WorldSpec::new("play"), Walker::PERSON);
    (spec.cell_size, spec.profiles[0].body.radius, spec.profiles[0].body.max_slope) =
        (cell_size, radius, slope);
    spec
}

/// Each house with a spot before it and one upstairs, and all other triangles.
fn take_houses(site: &Site) -> (Vec<([Spot; 2], Triangles)>, Triangles) {
    let all = Vec::from_iter(site.valley.villages.iter().flat_map(|village| &village.houses));
    let mut houses = Vec::from_iter(all.iter().map(|it| ([it.street, it.upstairs], Vec::new())));
    let mut rest = Vec::new();
    for block in Vec::from_iter(site.valley.triangles()).chunks(12) {
        let distance = |index: usize| {
            let room = all[index].room;
            block
                .as_flattened()
                .iter()
                .map(|at| (at[0] - room[0]).hypot(at[2] - room[2]))
                .fold(0.0, f64::max)
        };
        let nearest = (0..all.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let own = nearest.filter(|&index| distance(index) < HOUSE_REACH);
        own.map_or(&mut rest, |index| &mut houses[index].1).extend_from_slice(block);
    }
    (houses, rest)
}

/// Each box keeps its own vertices, and is a solid by itself.
fn mesh(triangles: &Triangles) -> Result<Geometry> {
    let vertices = Vec::from_iter(triangles.as_flattened().iter().map(|at| at.map(|it| it as f32)));
    let first = |index: usize| {
        (index / 36 * 36..).find(|&it| vertices[it] == vertices[index]).unwrap_or(index) as u32
    };
    Ok(Geometry::mesh(&vertices, Vec::from_iter((0..vertices.len()).map(first)).as_chunks().0)?)
}

/// Rolling hills, and a house on each plot.
fn land(
    Plot { corner: [x, z], side, .. }: Plot,
    house: &Geometry,
) -> Result<Vec<Source>, SourceError> {
    let height = |x: f64, z: f64| {
        25.0 * (x / 90.0).sin() * (z / 70.0).cos() + 2.0 * (x / 7.0).sin() * (z / 5.0).sin()
    };
    let count = side as u32 + 1;
    let heights = (0..count * count)
        .map(|n| height(x + f64::from(n % count), z + f64::from(n / count)) as f32);
    let hills = Geometry::heightfield(&Vec::from_iter(heights), count, [1.0; 2])?;
    let door = [x + side / 2.0, height(x + side / 2.0, z + side / 2.0), z + side / 2.0];
    Ok(vec![Source::new(hills).at([x, 0.0, z]), Source::new(house.clone()).turned(1, x).at(door)])
}
