use crate::level::{DT, Level, UPSTAIRS, assert_at, until};
use nav_core::{Patch, Rect, Terrain, Up};
use worldnav::{
    Agent, Config, Event, Fixture, Geometry, Link, Navigation, Role, Source, Threads, Volume,
};

#[test]
fn a_tracked_agent_overrules_nudges_but_follows_jumps() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    let start = nav.try_ground([3.1, 500.0, 3.2]).unwrap().unwrap();
    let agent = nav.add_agent(start, Agent::new(4.0)).unwrap();
    assert!(nav.try_track(agent, [3.2, 0.0, 3.2]).unwrap());
    assert_at(&nav, agent, [3.2, 0.0, 3.2], 0.01);

    assert!(nav.try_go(agent, [26.3, -70.0, 3.2].into()).unwrap());
    for _ in 0..20 {
        let [x, y, z] = nav.pose(agent).unwrap().at;
        nav.try_track(agent, [x - 0.3, y + 0.1, z]).unwrap();
        nav.update(DT).unwrap();
    }
    assert!(nav.pose(agent).unwrap().at[0] > 6.5);
    until(&mut nav, agent, Event::Arrived);
    for floor in [[26.3, 0.0, 22.6], UPSTAIRS] {
        nav.try_track(agent, floor).unwrap();
        assert_at(&nav, agent, floor, 0.01);
    }
}

#[test]
fn on_a_flat_map_it_walks_on_at_the_height_of_its_object() {
    let (mut cells, folder) = (Patch::new(Rect::new(0, 0, 39, 9)), tempfile::tempdir().unwrap());
    (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
    nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default()).unwrap();
    let mut nav = Navigation::open_with(&folder, Config::lockstep(Threads::None)).unwrap();
    let agent = nav.add_agent([1.5, 0.0, 1.5], Agent::new(4.0).with_acceleration(8.0)).unwrap();
    nav.go(agent, [30.5, 0.0, 1.5]).unwrap();
    for height in (0..40).map(|frame| f64::from(frame) / 8.0) {
        let [x, _, z] = nav.pose(agent).unwrap().at;
        nav.try_track(agent, [x, height, z]).unwrap();
        nav.update(DT).unwrap();
        assert_eq!(nav.pose(agent).unwrap().at[1], height);
    }
    assert!(nav.pose(agent).unwrap().at[0] > 8.0);
}

#[test]
fn a_volume_round_edges_is_turned_as_they_are_and_a_fire_reaches_a_body() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    let beam = [[6.0, 0.0, -6.0], [0.0; 3], [1.0, 0.0, 1.0]];
    nav.add_obstacle(Volume::around([10.0, 50.0, 10.0], beam, false, Up::Y)).unwrap();
    let fire = Volume::cuboid([25.0, 1.2, 5.0], [4.0, 0.5, 4.0]);
    nav.add_volume(fire, Role::Cost(5.0)).unwrap();
    nav.commit().unwrap();
    let mut snap = |at| nav.queries().snap(at, Some(0.1)).unwrap();
    assert_eq!(
        [[12.0, 0.0, 8.0], [12.0, 0.0, 12.0]].map(&mut snap),
        [None, Some([12.0, 0.0, 12.0])]
    );
    assert!(nav.queries().path([24.5, 0.0, 5.0], [25.5, 0.0, 5.0]).unwrap().cost() > 4.0);
}

#[test]
fn a_link_waits_for_the_geometry_that_it_ends_on() {
    let mut nav = Navigation::empty(Default::default(), [[-20.0; 2], [20.0; 2]]).unwrap();
    let slab = Source::new(Geometry::cuboid([20.0, 2.0, 20.0]).unwrap());
    let link = Fixture::Link(Link::new([-5.0, 1.0, 0.0], [5.0, 1.0, 0.0]));
    nav.try_put(None, Fixture::Source(slab)).unwrap();
    let handle = loop {
        match nav.try_put(None, link.clone()).unwrap() {
            Some(handle) => break handle,
            None => nav.update(DT).unwrap(),
        };
    };
    assert_eq!(nav.try_put(Some(handle), link).unwrap(), Some(handle));
    assert!(nav.remove(handle).is_ok() && nav.remove(handle).is_err());
}
