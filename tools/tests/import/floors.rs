//! Storeys, cellars and bridges, in baked worlds and under changes.

use crate::mesh::{block, face, floor, ramp};
use crate::support::{CENTIMETRES, Folder, raw, source};
use nav_core::{Point, Rect, Terrain};
use nav_hpa::Status;
use nav_stream::{Applied, Change, Effect, Obstacle, PathOptions, Shape, World, WorldPath};

const BODY: &str = "[profile.default]\nradius = 0.3\n";

struct Site(World, #[expect(dead_code, reason = "it holds the world's files")] Folder);

impl Site {
    fn bake(folder: Folder, toml: &str) -> Self {
        folder.world(toml).bake(&folder.path("world"));
        let world = World::open(folder.path("world")).unwrap();
        world.verify(1).unwrap();
        Self(world, folder)
    }

    fn of_mesh(obj: &str, cell_size: f64, keys: &str) -> Self {
        let folder = Folder::new();
        folder.write("a.obj", obj);
        Self::bake(
            folder,
            &format!("cell_size = {cell_size}\norigin = [0, 0, 0]\n{}", source("a.obj", keys)),
        )
    }

    /// A heightmap of 21 × 11 samples a metre apart, in centimetres, with a mesh and 0.25 m cells.
    fn on_land(land: impl Fn(u16, u16) -> u16, obj: &str, keys: &str) -> Self {
        let folder = Folder::new();
        folder.write("a.raw", raw([21, 11], land)).write("a.obj", obj);
        let land = source("a.raw", &format!("size = [21, 11]\nspacing = [1, 1]\n{CENTIMETRES}"));
        Self::bake(
            folder,
            &format!(
                "cell_size = 0.25\norigin = [-0.125, 0, -0.125]\n{land}{}{keys}",
                source("a.obj", "")
            ),
        )
    }

    fn path(&self, from: [f64; 3], to: [f64; 3]) -> WorldPath {
        let mut path = WorldPath::default();
        self.0.searcher().path(from, to, PathOptions::default(), &mut path).unwrap();
        path
    }

    /// Whether a path ends at `to` itself.
    fn reaches(&self, from: [f64; 3], to: [f64; 3]) -> bool {
        self.path(from, to).points().last() == Some(&to)
    }

    fn lay(&self, area: Rect, layer: u8, height: f32) {
        let ground = Effect::Ground { terrain: Terrain::GROUND, layer, height: Some(height) };
        self.0.apply(Change::AddObstacle(Obstacle::new(area).with_effect(ground))).unwrap();
        self.0.commit().unwrap();
    }
}

#[test]
fn a_point_belongs_to_its_own_storey_and_its_own_side_of_a_wall() {
    let obj = floor(12.0, 8.0, 0.0)
        + &block([0.0, 2.2, 0.0], [12.0, 2.4, 8.0])
        + &block([4.0, 0.0, 0.0], [4.3, 2.2, 8.0])
        + &block([8.0, 2.4, 0.0], [8.2, 5.0, 8.0])
        + &block([1.0, 0.7, 1.0], [1.9, 0.8, 1.9]);
    for (cell_size, keys) in [(0.25, ""), (0.25, BODY), (1.0, ""), (1.0, BODY)] {
        let site = Site::of_mesh(&obj, cell_size, keys);
        let mut searcher = site.0.searcher();
        for (point, storey, is_west_of) in [
            ([3.9, 0.0, 4.0], 0.0, Some(4.0)),
            ([3.9, 1.7, 4.0], 0.0, Some(4.0)),
            ([4.35, 0.0, 4.0], 0.0, None),
            ([1.45, 0.0, 1.45], 0.0, Some(4.0)),
            ([4.1, 2.3, 4.0], 2.4, Some(8.0)),
            ([7.9, 4.1, 4.0], 2.4, Some(8.0)),
            ([8.23, 2.4, 4.0], 2.4, None),
        ] {
            let cell = searcher.snap(point, 8).unwrap().unwrap();
            let [x, height, _] = searcher.position(cell).unwrap();
            assert!((height - storey).abs() < 1e-6, "{point:?} at {height} m, {cell_size} {keys}");
            assert!(
                is_west_of.map_or(x > point[0] - 0.5, |wall| x < wall),
                "{point:?} at {x}, {cell_size} {keys}"
            );
        }
    }
}

#[test]
fn a_path_ends_exactly_where_the_body_fits_and_else_clear_of_the_wall() {
    let wall = face(&[[5.0, 0.0, 0.0], [7.0, 0.0, 8.0], [7.0, 3.0, 8.0], [5.0, 3.0, 0.0]]);
    let site = Site::of_mesh(&(floor(10.0, 8.0, 0.0) + &wall), 0.25, BODY);
    let (rng, slant) = (&mut fastrand::Rng::with_seed(1), 1.0 / 4.0f64.hypot(1.0) * 4.0);
    for _ in 0..200 {
        let (z, gap) = (1.0 + 6.0 * rng.f64(), 0.1 + 0.5 * rng.f64());
        let goal = [5.0 + z / 4.0 - gap / slant, 0.0, z];
        let end @ [x, _, z] = *site.path([1.0, 0.0, 4.0], goal).points().last().unwrap();
        assert!(
            if gap >= 0.3 { end == goal } else { (5.0 + z / 4.0 - x) * slant > 0.19 },
            "{gap}: {end:?}"
        );
    }
}

#[test]
fn laid_ground_is_a_step_or_a_wall_and_takes_the_room_beneath() {
    for (cell_size, height, climbs, passes_under) in [
        (0.25, 0.2, true, false),
        (0.25, 0.6, false, false),
        (1.0, 0.6, false, false),
        (0.25, 2.0, false, true),
    ] {
        let site = Site::of_mesh(&floor(12.0, 12.0, 0.0), cell_size, BODY);
        let cells = (4.0 / cell_size) as i32;
        site.lay(Rect::new(cells, cells, 2 * cells - 1, 2 * cells - 1), 2, height);
        assert_eq!(site.reaches([1.0, 0.0, 6.0], [6.0, height.into(), 6.0]), climbs, "{height}");
        let under = nav_core::Cell::new(cells * 3 / 2, cells * 3 / 2);
        assert_eq!(
            site.0.route(nav_core::Cell::new(2, 2), under).unwrap().status().has_route(),
            passes_under
        );
    }
}

#[test]
fn laid_ground_bridges_a_gap_and_breaches_a_wall() {
    let gap = floor(4.0, 6.0, 0.0) + &ramp([6.0, 0.0], [10.0, 0.0], [0.0, 6.0]);
    let wall = floor(10.0, 6.0, 0.0) + &block([4.1, 0.0, 0.0], [5.9, 3.0, 6.0]);
    for obj in [gap, wall] {
        let site = Site::of_mesh(&obj, 0.25, "[profile.default]\nradius = 0.5");
        assert!(!site.reaches([1.0, 0.0, 3.0], [9.0, 0.0, 3.0]));
        site.lay(Rect::new(16, 8, 23, 15), 0, 0.0);
        assert_eq!(site.path([1.0, 0.0, 3.0], [9.0, 0.0, 3.0]).length(), 8.0);
    }
}

#[test]
fn a_deck_that_is_flush_with_a_cliff_leads_over_it() {
    let ravine = |x, _| if (8..=12).contains(&x) { 0 } else { 900 };
    for (deck, crosses) in [(9.0, true), (8.98, true), (9.5, false)] {
        let obj = block([7.0, deck - 0.2, 4.0], [13.0, deck, 6.5]);
        let site = Site::on_land(ravine, &obj, "[profile.default]\nradius = 0.8");
        assert_eq!(site.reaches([2.0, 9.0, 5.25], [18.0, 9.0, 5.25]), crosses, "{deck}");
    }
}

#[test]
fn a_cellar_is_reached_through_a_hole_and_leaves_the_land_its_layer() {
    let obj =
        ramp([5.0, 4.0], [11.0, 1.0], [4.0, 6.0]) + &ramp([11.0, 1.0], [17.0, 1.0], [2.0, 8.0]);
    let hole = "[[volume]]\nhole = true\nrect = { engine = [5, 4, 10, 6] }\n";
    for (keys, is_open) in [(BODY.to_owned(), false), (format!("{BODY}{hole}"), true)] {
        let site = Site::on_land(|_, _| 400, &obj, &keys);
        assert_eq!(site.reaches([2.0, 4.0, 5.0], [15.0, 1.0, 5.0]), is_open);
        assert!(
            site.reaches([2.0, 4.0, 5.0], [15.0, 4.0, 5.0])
                && site.reaches([12.0, 1.0, 3.0], [15.0, 1.0, 7.0])
        );
        assert_eq!(site.0.searcher().snap([15.0, 4.0, 5.0], 0).unwrap().unwrap().layer, 0);
    }
}

#[test]
fn a_solid_with_t_junctions_has_no_floor_inside() {
    let whole = block([2.0, 0.0, 2.0], [8.0, 5.0, 8.0]);
    let top = face(&[[2.0, 5.0, 2.0], [2.0, 5.0, 8.0], [8.0, 5.0, 8.0], [8.0, 5.0, 2.0]]);
    let strips =
        [[2.0, 3.1], [3.1, 6.0], [6.0, 8.0]].map(|[a, b]| ramp([a, 5.0], [b, 5.0], [2.0, 8.0]));
    assert!(whole.contains(&top));
    for (top, is_solid) in [(strips.concat(), true), (strips[..2].concat(), false)]
        .map(|(it, is)| (whole.replace(&top, &it), is))
    {
        let site = Site::of_mesh(&(floor(10.0, 10.0, 0.0) + &top), 0.25, "");
        assert_eq!(site.reaches([4.0, 0.0, 5.0], [5.0, 0.0, 5.0]), !is_solid);
    }
}

#[test]
fn planks_with_gaps_are_one_floor() {
    let planks: String = (0..20)
        .map(|n| 0.29 * f64::from(n))
        .map(|x| block([x, 2.0, 0.0], [x + 0.23, 2.1, 2.0]))
        .collect();
    let site = Site::of_mesh(&planks, 0.25, BODY);
    assert_eq!(site.path([0.5, 2.1, 1.0], [5.0, 2.1, 1.0]).points().len(), 2);
}

#[test]
fn an_obstacle_that_came_and_went_leaves_the_baked_world() {
    let hills = |x: u16, y: u16| 300 + x * x + (x * 7 + y * 13) % 30;
    let site = Site::on_land(
        hills,
        &block([6.0, 6.5, 3.0], [9.0, 6.7, 8.0]),
        "[profile.hiker]\nslope_cost = 1",
    );
    let wall = Shape::Box { centre: Point::new(30.0, 20.0), size: [0.01, 60.0], angle: 0.2 };
    let Applied::Obstacle(id) = site.0.apply(Change::AddObstacle(Obstacle::new(wall))).unwrap()
    else {
        panic!()
    };
    site.0.commit().unwrap();
    assert_eq!(site.path([2.0, 3.2, 5.0], [15.0, 5.4, 5.0]).status(), Status::Unreachable);
    site.0.apply(Change::RemoveObstacle(id)).unwrap();
    site.0.commit().unwrap();
    assert!(site.0.chunks_in(site.0.bounds()).all(|chunk| !site.0.snapshot().is_changed(chunk)));
}
