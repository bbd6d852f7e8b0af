//! Debug drawing shows what is there, and changes nothing.

use crate::scene::{Scene, ghost, ground};
use nav_agent::FrameBudget;
use nav_agent::debug::{DrawOptions, Drawing, Layer, Style};
use nav_core::{
    AStar, Budget, Cell, ExactOptions, ExactSearch, FlatGrid, Path, Rect, Surface, Terrain,
};
use nav_hpa::{Mode, Route};
use nav_stream::{Link, Obstacle, WorldSpec};
use std::collections::BTreeSet;

const AREA: Rect = Rect::new(0, 0, 127, 19);

fn draw(scene: &Scene, options: &DrawOptions) -> Drawing {
    let mut drawing = Drawing::default();
    drawing.add_world(scene.nav.world(), options).unwrap();
    drawing.add_agents(scene.nav.agents(), options);
    drawing
}

fn loading(layers: &[Layer]) -> DrawOptions {
    let mut options = DrawOptions::new(AREA, layers.iter().copied());
    options.load = true;
    options
}

fn styles(drawing: &Drawing) -> BTreeSet<Style> {
    let quads = drawing.quads().iter().map(|quad| quad.style);
    quads.chain(drawing.lines().iter().map(|line| line.style)).collect()
}

fn cells(drawing: &Drawing, style: Style) -> u64 {
    drawing.quads().iter().filter(|quad| quad.style == style).map(|quad| quad.rect.area()).sum()
}

#[test]
fn reads_no_file_unless_told_to() {
    let scene = Scene::open(128, 20);
    assert!(styles(&draw(&scene, &loading(&[]))).is_empty());
    let drawing = draw(&scene, &DrawOptions::new(AREA, Layer::ALL.iter().copied()));
    assert_eq!(styles(&drawing), [Style::OnDisk, Style::ChunkBorder].into());
    assert_eq!(scene.nav.world().stats().loads, 0);
}

#[test]
fn quads_cover_each_cell_once() {
    let mut scene = Scene::open(128, 20);
    scene.block([40, 0, 41, 19]);
    scene.block([50, 5, 52, 7]);
    scene.nav.commit().unwrap();
    let mut options = loading(&[Layer::Cells, Layer::Islands, Layer::Chunks]);
    options.islands_of = Some([Cell::new(0, 0), Cell::new(127, 0)]);
    let drawing = draw(&scene, &options);
    let counts = [Style::Impassable, Style::Plain, Style::StartIsland, Style::GoalIsland];
    assert_eq!(counts.map(|style| cells(&drawing, style)), [49, 2511, 800, 1711]);
    assert_eq!(cells(&drawing, Style::Changed), 32 * 20);

    options.limit = 10;
    let cut = draw(&scene, &options);
    assert!(cut.is_truncated() && cut.quads().len() == 10 && !drawing.is_truncated());
}

#[test]
fn one_floor_can_be_drawn_at_its_height() {
    let (mut patch, mut deck) = (ground(AREA), Surface::of(Terrain::GROUND));
    deck.height = Some(5.0);
    Rect::new(4, 4, 6, 5).cells().for_each(|cell| patch.set(cell.on(1), deck));
    let (scene, mut options) =
        (Scene::bake(&patch, &WorldSpec::default()), loading(&[Layer::Cells]));
    options.floor = Some(1);
    let mut drawing = draw(&scene, &options);
    drawing.drape(scene.nav.world());
    assert_eq!(cells(&drawing, Style::Plain), 6);
    assert!(drawing.quads().iter().all(|it| (it.style == Style::Plain) == (it.height == 5.0)));
}

#[test]
fn a_route_over_a_bridge_is_drawn_on_the_bridge() {
    let (mut patch, mut surface) = (ground(AREA), Surface::of(Terrain::GROUND));
    for cell in AREA.cells() {
        let is_bridge = (40..60).contains(&cell.x);
        surface.height = Some(if is_bridge { -5.0 } else { 0.0 });
        patch.set(cell, surface);
        if is_bridge {
            surface.height = Some(0.0);
            patch.set(cell.on(1), surface);
        }
    }
    let scene = Scene::bake(&patch, &WorldSpec::default());
    let route = scene.nav.world().route(Cell::new(30, 5), Cell::new(70, 5)).unwrap();
    let length_on = |floor| {
        let (mut options, mut drawing) = (loading(&[Layer::Routes]), Drawing::default());
        options.floor = Some(floor);
        drawing.add_route(&route, &options);
        drawing.lines().iter().map(|line| line.from.at.distance(line.to.at)).sum::<f64>()
    };
    // The steps onto the bridge and off it are on both floors.
    assert_eq!([0, 1].map(length_on), [21.0, 21.0]);
}

#[test]
fn each_layer_draws_its_own_styles() {
    let mut scene = Scene::open(128, 20);
    scene.walker([2, 10], [120, 10], ghost(3.0));
    scene.nav.add_link(Link::new(Cell::new(0, 0), Cell::new(9, 0), 50.0)).unwrap();
    for frame in 0..8 {
        if frame == 5 {
            scene.nav.add_obstacle(Obstacle::new(Rect::new(15, 8, 15, 12))).unwrap();
        }
        scene.nav.update(0.1, FrameBudget::default()).unwrap();
    }
    for &layer in Layer::ALL.iter().filter(|&&layer| layer != Layer::Search) {
        let layers: BTreeSet<_> =
            styles(&draw(&scene, &loading(&[layer]))).into_iter().map(Style::layer).collect();
        assert_eq!(layers, [layer].into());
    }
    let all = styles(&draw(&scene, &loading(Layer::ALL)));
    let expected = [Style::Active, Style::Window, Style::Repaired, Style::Moving, Style::Velocity];
    assert!(all.is_superset(&expected.into()), "{all:?}");
}

#[test]
fn a_first_leg_shows_its_search_and_its_coarse_part() {
    let mut scene = Scene::open(600, 20);
    scene.block([300, 0, 300, 17]);
    scene.nav.commit().unwrap();
    let (mut searcher, mut route) = (scene.nav.world().searcher(), Route::default());
    searcher.route(Cell::new(0, 0), Cell::new(599, 0), Mode::FirstLeg, &mut route).unwrap();
    let options = DrawOptions::new(scene.nav.world().bounds(), [Layer::Routes, Layer::Search]);
    let mut drawing = Drawing::default();
    drawing.add_route(&route, &options);
    drawing.add_search(searcher.planner(), &options);
    assert!(
        styles(&drawing).is_superset(&[Style::Closed, Style::CoarseRoute, Style::Route].into())
    );
    assert!(drawing.lines().iter().any(|line| line.to.at == route.goal().centre()));
}

#[test]
fn a_search_of_cells_shows_areas_and_a_jump_point_search_spots() {
    let mut grid = FlatGrid::from_rows(&["....@.", "......"]);
    let (from, goals, mut path) = (Cell::new(0, 0), [Cell::new(5, 0)], Path::default());
    let (mut astar, mut jumps) = (AStar::default(), ExactSearch::default());
    astar.start(from, &goals, ExactOptions::default());
    astar.step(&mut grid, &mut Budget::unlimited(), &mut path).unwrap();
    jumps.start(from, &goals, ExactOptions::default());
    jumps.step(&mut grid, &mut Budget::unlimited(), &mut path).unwrap();

    let mut drawing = Drawing::default();
    drawing.add_cell_search(astar.visits(), &DrawOptions::new(AREA, [Layer::Routes]));
    assert!(drawing.quads().is_empty());

    let options = DrawOptions::new(AREA, [Layer::Search]);
    drawing.add_cell_search(astar.visits(), &options);
    let closed = astar.visits().filter(|visit| visit.closed).count() as u64;
    let counts = [Style::ClosedCells, Style::OpenCells].map(|style| cells(&drawing, style));
    assert_eq!(counts, [closed, 11 - closed]);
    assert_eq!(drawing.quads()[0].rect, Rect::new(0, 0, 3, 0));

    drawing.clear();
    drawing.add_cell_search(jumps.visits(), &options);
    assert_eq!(styles(&drawing), [Style::Closed, Style::Open].into());
    assert_eq!(cells(&drawing, Style::Closed), jumps.expanded());
}
