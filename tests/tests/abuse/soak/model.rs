//! What a world should be like after random changes, kept without the product's help.

use fastrand::Rng;
use nav_agent::Navigator;
use nav_core::{LinkId, Rect, Terrain};
use nav_stream::{Change, Link, Obstacle, ObstacleId};
use worldnav_tests::{Level, random};

const MAX_OBSTACLES: usize = 24;
const MAX_LINKS: usize = 6;

#[derive(Clone)]
pub(super) struct Model {
    baked: Level,
    edited: Level,
    obstacles: Vec<(ObstacleId, Rect)>,
    links: Vec<(LinkId, Link)>,
}

impl Model {
    pub(super) fn new(baked: Level) -> Self {
        Self { edited: baked.clone(), baked, obstacles: Vec::new(), links: Vec::new() }
    }

    pub(super) fn area(&self) -> Rect {
        self.baked.cells.rect()
    }

    /// The level that a fresh bake would need to give the same answers.
    pub(super) fn level(&self) -> Level {
        let mut level = self.edited.clone();
        self.obstacles.iter().for_each(|&(_, rect)| level.paint(rect, Terrain::BLOCKED));
        level.spec.links.extend(self.links.iter().map(|(_, link)| link.clone()));
        level
    }

    /// Makes one change, here and in `navigator`. As much is taken back as is added.
    pub(super) fn change(&mut self, rng: &mut Rng, navigator: &mut Navigator) {
        let (area, block) = (self.area(), random::block(rng, self.area().grown(8)));
        let (obstacle, link) = (rng.usize(..MAX_OBSTACLES), rng.usize(..MAX_LINKS));
        let change = match rng.u8(..8) {
            0..=3 => match self.obstacles.get_mut(obstacle) {
                Some((id, rect)) if rng.u8(..3) > 0 => {
                    *rect = block;
                    Change::MoveObstacle { id: *id, shape: block.into() }
                }
                Some(_) => Change::RemoveObstacle(self.obstacles.swap_remove(obstacle).0),
                None => {
                    let id = navigator.add_obstacle(Obstacle::new(block)).unwrap();
                    return self.obstacles.push((id, block));
                }
            },
            4 => {
                let Some(rect) = block.intersection(area) else { return };
                let terrain = Terrain(rng.u8(..=random::ROAD.0));
                self.edited.paint(rect, terrain);
                Change::Fill { rect, layer: 0, terrain }
            }
            5 => {
                let rect = block.grown(8);
                rect.cells()
                    .for_each(|cell| self.edited.cells.set(cell, self.baked.cells.get(cell)));
                Change::Revert { rect }
            }
            _ if link < self.links.len() => Change::RemoveLink(self.links.swap_remove(link).0),
            _ => {
                let Some(link) = random::link(rng, area) else { return };
                return self.links.push((navigator.add_link(link.clone()).unwrap(), link));
            }
        };
        navigator.apply(change).unwrap();
    }
}
