//! Whatever covers an agent, it never comes out beyond a wall that was there before.

use crate::scene::{Scene, ground};
use fastrand::Rng;
use nav_agent::{AgentOptions, AgentState};
use nav_core::{Cell, Point, Rect, Surface};
use nav_stream::{Change, Obstacle, Shape, WorldSpec};

/// Nine closed rooms of 11 × 11 cells. Their walls are baked, edited in, or obstacles.
fn rooms(kind: u64) -> Scene {
    let area = Rect::new(0, 0, 36, 36);
    let walls = (0..=36).step_by(12).flat_map(|at| [[at, 0, at, 36], [0, at, 36, at]]);
    let rect = |[x0, y0, x1, y1]: [i32; 4]| Rect::new(x0, y0, x1, y1);
    let mut cells = ground(area);
    for cell in walls.clone().filter(|_| kind == 0).flat_map(|wall| rect(wall).cells()) {
        cells.set(cell, Surface::default());
    }
    let mut scene = Scene::bake(&cells, &WorldSpec::default());
    for wall in walls {
        match kind {
            1 => scene.block(wall),
            2 => _ = scene.nav.add_obstacle(Obstacle::new(rect(wall))).unwrap(),
            _ => {}
        }
    }
    scene.nav.commit().unwrap();
    scene
}

fn room_of(at: Point) -> [i32; 2] {
    [at.cell().x / 12, at.cell().y / 12]
}

#[test]
fn carts_put_nobody_into_another_room() {
    for seed in 0..9 {
        let (mut scene, mut rng) = (rooms(seed % 3), Rng::with_seed(seed));
        scene.may_entomb = true;
        let corners = Rect::new(0, 0, 5, 5)
            .cells()
            .map(|at| [at.x, at.y].map(|it| it / 2 * 12 + 1 + it % 2 * 10));
        let agents = Vec::from_iter(corners.map(|[x, y]| {
            let agent = scene.nav.spawn(Cell::new(x, y), AgentOptions::with_speed(2.0)).unwrap();
            if rng.u8(..3) == 0 {
                scene.nav.send(agent, Cell::new(rng.i32(1..36), rng.i32(1..36))).unwrap();
            }
            (agent, room_of(Cell::new(x, y).centre()))
        }));
        let place = |rng: &mut Rng| Point::new(rng.f64() * 37.0, rng.f64() * 37.0);
        let mut carts = [(); 5].map(|()| {
            let id = scene.nav.add_obstacle(Obstacle::new(Rect::new(-9, -9, -9, -9))).unwrap();
            (id, place(&mut rng), place(&mut rng), 1.0 + rng.f64() * 3.0)
        });
        for _ in 0..250 {
            for (id, centre, to, radius) in &mut carts {
                *centre = centre.towards(*to, (0.3 / centre.distance(*to)).min(1.0));
                *to = if centre.distance(*to) < 0.1 { place(&mut rng) } else { *to };
                let shape = Shape::Circle { centre: *centre, radius: *radius };
                scene.nav.apply(Change::MoveObstacle { id: *id, shape }).unwrap();
            }
            scene.nav.commit().unwrap();
            scene.tick(0.05);
            for &(agent, room) in &agents {
                assert_eq!(room_of(scene.status(agent).position), room, "seed {seed}");
            }
        }
    }
}

#[test]
fn one_that_a_cart_has_cornered_comes_out_behind_it() {
    let mut scene = rooms(0);
    let agent = scene.nav.spawn(Cell::new(23, 23), AgentOptions::default()).unwrap();
    let id = scene.nav.add_obstacle(Obstacle::new(Rect::new(-9, -9, -9, -9))).unwrap();
    for step in 0..40 {
        let at = 19.0 + 0.1 * f64::from(step);
        let shape = Shape::Circle { centre: Point::new(at, at), radius: 2.0 };
        scene.nav.apply(Change::MoveObstacle { id, shape }).unwrap();
        scene.tick(0.05);
    }
    let at = scene.status(agent).position;
    assert!(room_of(at) == [1, 1] && at.cell() != Cell::new(23, 23), "{at:?}");
}

#[test]
fn one_whose_whole_room_is_covered_waits_there() {
    let mut scene = rooms(0);
    scene.may_entomb = true;
    let agent = scene.walker([14, 14], [22, 22], AgentOptions::default());
    scene.run(1.0);
    let lid = scene.nav.add_obstacle(Obstacle::new(Rect::new(11, 11, 25, 25))).unwrap();
    scene.run(1.0);
    assert_eq!(scene.status(agent).state, AgentState::Unreachable);
    scene.nav.apply(Change::RemoveObstacle(lid)).unwrap();
    scene.tick(0.1);
    scene.finish(agent, 0.1, 11.0);
}
