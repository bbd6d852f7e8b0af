use crate::level::{block, empty, spec, until};
use nav_core::Grid;
use nav_stream::{Profile, ProfileId};
use worldnav::{Agent, Event, Filter, Geometry, Leap, Navigation, Source, Status, Volume};

/// The default profile drops 3 m and jumps 2 m, and `cart` does neither.
fn world(sources: impl IntoIterator<Item = Source>) -> Navigation {
    let mut spec = spec();
    (spec.profiles[0].body.max_drop, spec.profiles[0].body.max_jump) = (3.0, 2.0);
    spec.profiles.push(Profile::new("cart"));
    let mut nav = empty(spec, 300.0);
    sources.into_iter().for_each(|source| _ = nav.add_source(source).unwrap());
    nav.commit().unwrap();
    nav
}

/// The kinds of the leaps on the path; none if there is no path.
fn leaps(nav: &mut Navigation, from: [f64; 3], to: [f64; 3]) -> Option<Vec<Leap>> {
    let path = nav.queries().path(from, to).unwrap();
    let kinds = path.links().iter().filter_map(|(_, link)| link.leap()).collect();
    (path.status() == Status::Found).then_some(kinds)
}

fn ledge(height: f64) -> [Source; 2] {
    [block([0.0, -1.0, 0.0], [20.0, 0.0, 10.0]), block([0.0, 0.0, 0.0], [10.0, height, 10.0])]
}

#[test]
fn a_gap_is_jumped_up_to_its_limit_at_any_angle() {
    for degrees in [0.0, 11.0, 30.0, 45.0, 77.0, 200.0f64] {
        for (gap, expected) in [(0.6, true), (1.85, true), (2.15, false)] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let middle = |side: f64| [cos, 0.0, -sin].map(|it| it * side * (3.0 + gap / 2.0));
            let roof = Source::new(Geometry::cuboid([6.0, 0.001, 6.0]).unwrap()).turned(1, degrees);
            let mut nav = world([-1.0, 1.0].map(|side| roof.clone().at(middle(side))));
            for side in [-1.0, 1.0] {
                let found = leaps(&mut nav, middle(side), middle(-side));
                assert_eq!(found, expected.then(|| vec![Leap::Jump]), "{gap} m at {degrees}°");
            }
        }
    }
}

#[test]
fn a_drop_leads_down_only_and_only_for_its_profile() {
    let (top, foot) = ([5.0, 2.9, 5.0], [15.0, 0.0, 5.0]);
    let mut nav = world(ledge(2.9));
    assert_eq!(
        (leaps(&mut nav, top, foot), leaps(&mut nav, foot, top)),
        (Some(vec![Leap::Drop]), None)
    );
    let path = nav.queries_for(Some("cart"), &Default::default()).unwrap().path(top, foot).unwrap();
    assert_eq!(path.status(), Status::Unreachable);
    assert_eq!(leaps(&mut world(ledge(3.1)), [5.0, 3.1, 5.0], foot), None);
}

#[test]
fn a_railing_a_pane_or_a_beam_in_the_arc_forbids_it() {
    let (top, foot) = ([5.0, 2.0, 5.0], [19.0, 0.0, 5.0]);
    for (low, high) in [
        ([9.9, 2.0, -1.0], [10.0, 3.0, 11.0]),
        ([10.2, 0.0, -1.0], [10.22, 6.0, 11.0]),
        ([10.0, 3.2, -1.0], [13.0, 3.4, 11.0]),
    ] {
        let mut nav = world(ledge(2.0));
        let bar = nav.add_source(block(low, high)).unwrap();
        nav.commit().unwrap();
        assert_eq!(leaps(&mut nav, top, foot), None, "{low:?}");
        nav.remove_source(bar).unwrap();
        nav.commit().unwrap();
        assert_eq!(leaps(&mut nav, top, foot), Some(vec![Leap::Drop]), "{low:?}");
    }
}

#[test]
fn an_obstacle_or_a_closed_area_in_the_gap_bars_the_jump() {
    let (west, east) = ([3.0, 0.0, 3.0], [12.0, 0.0, 3.0]);
    let mut nav = world([
        block([0.0, -1.0, 0.0], [7.0, 0.0, 6.0]),
        block([8.9, -1.0, 0.0], [15.0, 0.0, 6.0]),
    ]);
    let pane = Volume::cuboid([7.95, 2.0, 3.0], [0.1, 4.0, 9.0]);
    let wall = nav.add_obstacle(pane.clone()).unwrap();
    nav.commit().unwrap();
    assert_eq!([leaps(&mut nav, west, east), leaps(&mut nav, east, west)], [None, None]);
    nav.remove_volume(wall).unwrap();
    nav.add_area(pane, "ward").unwrap();
    nav.commit().unwrap();
    assert_eq!(leaps(&mut nav, west, east), Some(vec![Leap::Jump]));
    let mut wary = nav.queries_for(None, &Filter::default().closing("ward")).unwrap();
    assert_eq!(wary.path(west, east).unwrap().status(), Status::Unreachable);
}

#[test]
fn a_long_cliff_gets_a_drop_every_few_metres_and_a_short_way_round_none() {
    let count = |nav: &Navigation| {
        let mut reader = nav.navigator().world().snapshot().reader(ProfileId::DEFAULT);
        let starts = |leaf| reader.tile(leaf).unwrap().links().filter(|end| end.leaves).count();
        nav_core::Rect::new(0, 0, 127, 1023).leaves().map(starts).sum::<usize>()
    };
    let heights = Vec::from_iter((0..21 * 241).map(|n| if n % 21 < 10 { 2.5 } else { 0.0 }));
    let mut nav = world([Geometry::heightfield(&heights, 21, [1.0; 2]).unwrap().into()]);
    assert!((20..=70).contains(&count(&nav)), "{}", count(&nav));
    let path = nav.queries().path([5.0, 2.5, 100.0], [15.0, 0.0, 100.0]).unwrap();
    assert!(path.status() == Status::Found && path.length() < 15.0, "{path:?}");

    let pit =
        [[0.0, 9.0, 0.0, 4.0], [0.0, 9.0, 5.0, 9.0], [0.0, 4.0, 4.0, 5.0], [5.0, 9.0, 4.0, 5.0]];
    assert_eq!(count(&world(pit.map(|[a, b, c, d]| block([a, -1.0, c], [b, 0.0, d])))), 0);
}

#[test]
fn an_agent_drops_in_an_arc_that_clears_the_ledge() {
    let mut nav = world(ledge(2.5));
    let cat = nav.add_agent([5.0, 2.5, 5.0], Agent::new(2.0)).unwrap();
    nav.go(cat, [15.0, 0.0, 5.0]).unwrap();
    let poses = until(&mut nav, cat, Event::Arrived);
    let flight = Vec::from_iter(poses.iter().filter_map(|pose| Some((pose.at, pose.link?))));
    assert!(
        flight.iter().all(|(_, on)| on.leap == Some(Leap::Drop) && on.from[1] - on.to[1] > 2.4)
    );
    assert!(flight.iter().any(|(at, _)| at[1] > 2.6), "{flight:?}");
    assert!(poses.iter().all(|pose| pose.at[0] >= 10.0 || pose.at[1] > 2.45), "{flight:?}");
}
