use crate::level::{DT, Lines, differences, empty, gap, spec, until};
use nav_core::Rect;
use nav_stream::{StreamConfig, World};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use worldnav::script::Session;
use worldnav::{
    Agent, Config, Event, Geometry, Level, Navigation, Plot, Source, SourceError, Status, Threads,
};

fn on_ground(x: f64, z: f64) -> [f64; 3] {
    [x, 4.0 * (x / 9.0).sin() * (z / 13.0).cos(), z]
}

/// Hills, and a wall that reaches into the next plot.
fn land(Plot { corner: [x, z], side, .. }: Plot) -> Result<Vec<Source>, SourceError> {
    let count = side as u32 / 2 + 1;
    let height = |n: u32| on_ground(x + f64::from(n % count * 2), z + f64::from(n / count * 2))[1];
    let heights = Vec::from_iter((0..count * count).map(|n| height(n) as f32));
    let hills = Source::new(Geometry::heightfield(&heights, count, [2.0; 2])?).at([x, 0.0, z]);
    let wall = Source::new(Geometry::cuboid([20.0, 14.0, 0.3])?).turned(1, 40.0);
    Ok(vec![hills, wall.at([x + 2.0, 0.0, z + 30.0])])
}

fn endless(memory: usize) -> Navigation {
    let world =
        World::empty(spec(), [[-9000.0; 2], [9000.0; 2]], StreamConfig::with_memory(memory));
    let mut nav = Navigation::new(world.unwrap(), Config::lockstep(Threads::None)).unwrap();
    nav.set_generator(land).unwrap();
    nav
}

#[test]
fn generated_land_equals_a_bake_in_any_order_and_after_eviction() {
    let (mut level, folder) = (Level::new(spec()), tempfile::tempdir().unwrap());
    let plots = Arc::new(std::sync::Mutex::new(std::collections::BTreeMap::new()));
    let (mut first, seen) = (empty(spec(), 9000.0), plots.clone());
    let noting = move |plot: Plot| {
        land(plot).inspect(|it| {
            _ = seen.lock().unwrap().insert([plot.index[1], plot.index[0]], it.clone())
        })
    };
    first.set_generator(noting).unwrap();
    first.generate([0.0; 3], 63.0).unwrap();
    level.sources = plots.lock().unwrap().values().flatten().cloned().collect();
    level.bake(folder.path()).unwrap();

    let mut frugal = endless(1);
    for [x, z] in [[9.0, 9.0], [-9.0, -9.0], [9.0, -9.0], [-9.0, 9.0]] {
        frugal.generate([x, 0.0, z], 0.0).unwrap();
    }
    let [ours, theirs] = [&first, &frugal].map(|nav| nav.navigator().world());
    assert_eq!(differences([ours, theirs], Rect::new(-260, -260, 260, 260)), []);
    assert!(theirs.stats().evictions > 0);
    let bake = World::open(folder.path()).unwrap();
    assert_eq!(differences([ours, &bake], Rect::new(-250, -250, 250, 250)), []);
}

#[test]
fn a_path_says_where_land_ends_and_an_agent_has_more_made() {
    let (mut nav, start, goal) = (endless(64 << 20), on_ground(9.0, 9.0), on_ground(270.0, 75.0));
    let lines = Lines::default();
    nav.record(lines.clone()).unwrap();
    nav.generate(start, 0.0).unwrap();
    let path = nav.queries().path(start, goal).unwrap();
    assert_eq!(path.status(), Status::NotGenerated);
    assert!(gap(*path.points().last().unwrap(), on_ground(64.0, 64.0)) < 2.0, "{path:?}");
    assert_eq!(nav.queries().distance(start, goal).unwrap(), None);

    let scout = nav.add_agent(start, Agent::new(8.0)).unwrap();
    nav.go(scout, goal).unwrap();
    let end = until(&mut nav, scout, Event::Arrived).pop().unwrap();
    assert_eq!(nav.queries().path(start, goal).unwrap().status(), Status::Found);

    let world = World::empty(spec(), [[-9000.0; 2], [9000.0; 2]], StreamConfig::default());
    let mut replay = Session::new(world.unwrap(), 0).unwrap();
    assert_eq!(replay.run(lines.text().as_bytes(), std::io::sink()).unwrap(), 0);
    assert_eq!(replay.navigator().pose(scout), Some(end));

    let save = nav.save_to_bytes(&[]).unwrap();
    assert!(save.len() < 4000, "{}", save.len());
    assert!(
        empty(spec(), 9000.0).load_from_bytes(&save).unwrap_err().to_string().contains("generator")
    );
    let mut later = endless(64 << 20);
    later.load_from_bytes(&save).unwrap();
    assert_eq!(later.queries().path(start, goal).unwrap().status(), Status::Found);
}

#[test]
fn a_source_and_an_obstacle_stay_on_generated_land() {
    let (mut nav, ends) = (endless(1), [on_ground(30.0, 5.0), on_ground(30.0, 15.0)]);
    let tower = Source::new(Geometry::cylinder(3.0, 30.0).unwrap()).at([30.0, 0.0, 10.0]);
    let tower = nav.add_source(tower).unwrap();
    nav.add_obstacle(worldnav::Volume::cuboid([35.0, 0.0, 10.0], [6.0, 30.0, 1.0])).unwrap();
    nav.commit().unwrap();
    nav.add_anchor(ends[0], 1.0).unwrap();
    nav.generate(ends[0], 40.0).unwrap();
    let path = nav.queries().path(ends[0], ends[1]).unwrap();
    assert!(
        path.status() == Status::Found && path.points().iter().any(|at| at[0] < 27.2),
        "{path:?}"
    );
    nav.remove_source(tower).unwrap();
    nav.commit().unwrap();
    assert_eq!(nav.queries().path(ends[0], ends[1]).unwrap().points().len(), 2);
}

#[test]
fn a_generator_that_fails_or_panics_is_reported_and_asked_again() {
    let (mut nav, mood) = (empty(spec(), 500.0), Arc::new(AtomicU8::new(0)));
    let shared = mood.clone();
    let moody = move |plot| match shared.load(Ordering::Relaxed) {
        0 => Err("no seed".into()),
        1 => panic!("out of rocks"),
        _ => land(plot),
    };
    nav.set_generator(moody).unwrap();
    assert!(nav.generate([9.0; 3], 0.0).unwrap_err().to_string().contains("no seed"));
    assert!(!nav.is_changing() && nav.navigator().world().snapshot().revision() == 0);

    mood.store(1, Ordering::Relaxed);
    nav.add_anchor([9.0; 3], 1.0).unwrap();
    let events = nav.update(DT).unwrap();
    assert!(
        matches!(&events[..], [Event::LoadFailed(why)] if why.contains("out of rocks")),
        "{events:?}"
    );
    mood.store(2, Ordering::Relaxed);
    (0..200).for_each(|_| drop(nav.update(DT).unwrap()));
    assert!(nav.queries().snap(on_ground(9.0, 9.0), None).unwrap().is_some());
}
