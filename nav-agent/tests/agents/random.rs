//! Seeded worlds with floors, links, terrain and profiles, which change under their agents.

use crate::scene::Scene;
use fastrand::Rng;
use nav_agent::{AgentCommand, AgentId, AgentOptions, AgentState, Anchor, Command, FrameBudget};
use nav_agent::{Navigator, NavigatorConfig, Threads};
use nav_core::{Cell, Grid, Patch, Point, Rect, Surface, Terrain};
use nav_stream::{
    Change, Folder, Link, Obstacle, Profile, ProfileId, StreamConfig, World, WorldSpec,
};

const AREA: Rect = Rect::new(-70, -50, 89, 45);

fn cell(rng: &mut Rng) -> Cell {
    Cell::new(rng.i32(AREA.x0..=AREA.x1), rng.i32(AREA.y0..=AREA.y1))
}

fn area(rng: &mut Rng, corner: Cell) -> Rect {
    let [width, height] = [[20, 2], [2, 20], [6, 6]][rng.usize(..3)].map(|most| rng.u32(1..=most));
    Rect::sized(corner, width, height).intersection(AREA).unwrap_or(corner.into())
}

fn world(rng: &mut Rng, has_floors: bool) -> Scene {
    let (mut cells, mut spec) = (Patch::new(AREA), WorldSpec::default());
    let mut fill = |area: Rect, layer, terrain, height: &dyn Fn(Cell) -> f32| {
        for cell in area.cells() {
            let mut surface = Surface::of(terrain);
            surface.height = has_floors.then(|| height(cell));
            cells.set(cell.on(layer), surface);
        }
    };
    fill(AREA, 0, Terrain::GROUND, &|_| 0.0);
    for _ in 0..160 {
        let corner = cell(rng);
        let terrain =
            [Terrain::BLOCKED, Terrain::BLOCKED, Terrain::SWAMP, Terrain::WATER][rng.usize(..4)];
        fill(area(rng, corner), 0, terrain, &|_| 0.0);
    }
    // Bridges: a ramp at each end, and a deck over whatever lies between.
    for y in [-30, 0, 30].into_iter().filter(|_| has_floors) {
        let x = rng.i32(-60..20);
        let height = |at: Cell| ((at.x - x).min(x + 60 - at.x) as f32 * 0.3).min(3.0);
        fill(Rect::new(x, y, x + 10, y + 3), 0, Terrain::GROUND, &height);
        fill(Rect::new(x + 11, y, x + 49, y + 3), 1, Terrain::GROUND, &height);
        fill(Rect::new(x + 50, y, x + 60, y + 3), 0, Terrain::GROUND, &height);
    }
    let mut cart = Profile::new("cart");
    (cart.body.radius, cart.costs) = (1.2, [("swamp".into(), 4.0), ("water".into(), 0.5)].into());
    spec.profiles.push(cart);
    Scene::bake(&cells, &spec)
}

fn open_cell(scene: &Scene, rng: &mut Rng, profile: ProfileId) -> Cell {
    let mut grid = scene.nav.world().snapshot().reader(profile);
    let mut cells = std::iter::repeat_with(|| cell(rng).on(rng.u8(..2)));
    cells.find(|&cell| grid.cost(cell).unwrap().is_some()).unwrap()
}

fn spawn(scene: &mut Scene, rng: &mut Rng, may_avoid: bool) -> (AgentId, Cell) {
    let (mut options, is_cart) =
        (AgentOptions::with_speed(2.0 + rng.f64() * 8.0), rng.u8(..4) == 0);
    options.profile = is_cart.then(|| "cart".into());
    (options.avoid, options.smooth) = (may_avoid && rng.bool(), rng.u8(..5) > 0);
    options.radius = [0.0, 0.25, 0.4, 0.4][rng.usize(..4)];
    let [from, to] = [(); 2].map(|()| open_cell(scene, rng, ProfileId(is_cart.into())));
    let agent = scene.nav.spawn(from, options).unwrap();
    scene.nav.send(agent, to).unwrap();
    (agent, to)
}

/// Set `WORLDNAV_SEEDS` for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WORLDNAV_SEEDS").map_or(6, |count| count.parse().unwrap())
}

#[test]
fn walks_are_as_quick_as_the_best_routes() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut scene = world(&mut rng, seed % 2 == 1);
        for _ in 0..8 {
            let (agent, goal) = spawn(&mut scene, &mut rng, false);
            let options = scene.nav.agents().options(agent).unwrap().clone();
            // Only where all ground costs the same is the cheapest route the quickest.
            if let Some(best) = scene.optimum(agent, goal).filter(|_| options.profile.is_none()) {
                scene.finish(agent, 0.1, best / options.speed * 1.05 + 0.1);
            }
            scene.order(AgentCommand::Remove(agent));
        }
    }
}

#[test]
fn whatever_happens_an_agent_arrives_if_a_way_exists() {
    for seed in seeds() {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut scene = world(&mut rng, seed % 2 == 1);
        let mut agents: Vec<_> = (0..24).map(|_| spawn(&mut scene, &mut rng, true)).collect();
        let (mut obstacles, mut links, mut anchor) = (Vec::new(), Vec::new(), None);
        for _ in 0..200 {
            let index = rng.usize(..agents.len());
            let (agent, goal) = agents[index];
            let near = scene.status(agent).position.cell().offset(rng.i32(-8..8), rng.i32(-8..8));
            let near = AREA.nearest(if rng.u8(..8) == 0 { goal.on(0) } else { near });
            let (is_sent, nav) = (scene.status(agent).goal.is_some(), &mut scene.nav);
            match rng.u8(..20) {
                0..=5 => {
                    obstacles.push(nav.add_obstacle(Obstacle::new(area(&mut rng, near))).unwrap())
                }
                6..=8 if !obstacles.is_empty() => {
                    let id = obstacles.swap_remove(rng.usize(..obstacles.len()));
                    nav.apply(Change::RemoveObstacle(id)).unwrap();
                }
                9 => {
                    let terrain = Terrain(rng.u8(..4));
                    nav.apply(Change::Fill { rect: area(&mut rng, near), layer: 0, terrain })
                        .unwrap();
                }
                10 | 11 => {
                    let mut link = Link::new(near, cell(&mut rng), rng.f64() * 20.0);
                    link.two_way = rng.bool();
                    links.extend(nav.add_link(link));
                }
                12 if !links.is_empty() => {
                    nav.apply(Change::RemoveLink(links.swap_remove(rng.usize(..links.len()))))
                        .unwrap();
                }
                13 if is_sent => {
                    let by = Point::new(rng.f64() * 8.0 - 4.0, rng.f64() * 8.0 - 4.0);
                    scene.order(AgentCommand::Push { agent, by });
                    scene.excused.insert(agent);
                }
                14 | 15 => {
                    agents[index].1 = open_cell(&scene, &mut rng, scene.profile(agent));
                    scene.nav.send(agent, agents[index].1).unwrap();
                }
                16 if seed % 3 == 2 => match anchor.take() {
                    Some(id) => _ = nav.apply(Command::RemoveAnchor(id)).unwrap(),
                    None => anchor = nav.add_anchor(Anchor::new(near.centre(), 10.0)).ok(),
                },
                17 => scene.budget = FrameBudget::Work([300, 5000, 40_000][rng.usize(..3)]),
                _ => {}
            }
            scene.nav.commit().unwrap();
            scene.tick([0.0, 0.02, 0.1, 0.1, 0.1, 0.3, 2.0][rng.usize(..7)]);
        }
        anchor.map(|id| scene.nav.apply(Command::RemoveAnchor(id)).unwrap());
        scene.budget = FrameBudget::default();
        scene.run(2.0);
        let deadline = scene.time + 400.0;
        for (agent, goal) in agents {
            while matches!(scene.status(agent).state, AgentState::Moving | AgentState::Waiting) {
                assert!(scene.time < deadline, "{agent:?} is late: {:?}", scene.status(agent));
                scene.tick(0.2);
            }
            if scene.status(agent).state == AgentState::Unreachable {
                assert_eq!(scene.optimum(agent, goal), None, "{:?}", scene.status(agent));
            }
        }
    }
}

#[test]
fn chasers_catch_up_in_a_world_that_changes() {
    for seed in seeds() {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut scene = world(&mut rng, seed % 2 == 1);
        let pairs = [(); 6].map(|()| {
            let (target, _) = spawn(&mut scene, &mut rng, true);
            let mut options = scene.nav.agents().options(target).unwrap().clone();
            options.speed += 1.0;
            let at = open_cell(&scene, &mut rng, scene.profile(target));
            let agent = scene.nav.spawn(at, options).unwrap();
            scene.order(AgentCommand::Chase { agent, target, intercept: rng.bool() });
            (agent, target)
        });
        for _ in 0..30 {
            let near = scene.status(pairs[rng.usize(..6)].0).position.cell();
            let near = AREA.nearest(near.offset(rng.i32(-8..8), rng.i32(-8..8)));
            scene.nav.add_obstacle(Obstacle::new(area(&mut rng, near))).unwrap();
            scene.run(0.5);
        }
        for (agent, target) in pairs {
            let is_busy = |scene: &Scene, agent| {
                matches!(scene.status(agent).state, AgentState::Moving | AgentState::Waiting)
            };
            while is_busy(&scene, agent) || is_busy(&scene, target) {
                assert!(scene.time < 400.0, "{:?}", [agent, target].map(|it| scene.status(it)));
                scene.run(3.0);
            }
            let [chaser, prey] = [agent, target].map(|it| scene.status(it));
            if chaser.position.distance(prey.position) > 1.5 {
                let there = prey.position.cell().on(prey.layer);
                assert_eq!(scene.optimum(agent, there), None, "{chaser:?} after {prey:?}");
            }
        }
    }
}

#[test]
fn agents_wait_for_chunks_that_come_late_and_go_early() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut scene = world(&mut rng, seed % 2 == 1);
        let files = Folder::mapped(scene.folder.path());
        let world = World::open_with(files, StreamConfig::with_memory(1)).unwrap();
        scene.nav = Navigator::new(world, NavigatorConfig::with_threads(Threads::None)).unwrap();
        for (agent, goal) in [(); 8].map(|()| spawn(&mut scene, &mut rng, true)) {
            if let Some(best) = scene.optimum(agent, goal) {
                scene.finish(agent, 0.1, best + 30.0);
            }
        }
        assert!(scene.nav.world().stats().evictions > 0);
    }
}
