//! The moves and links between the cells of a window.

use super::pages::{Node, Pages};
use crate::{Cell, Cost, Grid, LinkEnd, LinkId, Pause};

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// The cell at the other end.
    pub(super) cell: Cell,
    pub(super) node: Node,
    pub(super) cost: Cost,
    pub(super) link: Option<LinkId>,
}

/// Which of a cell's edges are wanted. They differ only at one-way links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Out,
    In,
}

/// The cost of a link's edge. The algorithm needs every edge to cost something.
pub(super) fn link_cost(end: &LinkEnd) -> Cost {
    end.cost.max(Cost::from_raw(1))
}

/// Lists the edges between `node` and other cells of the window, and says whether it is passable.
///
/// The far end of a link isn't read, so that no more than four leaves are. Were it impassable, it
/// would have no cost to pass on, and would take none.
#[inline]
pub(super) fn list(
    grid: &mut (impl Grid + ?Sized),
    pages: &Pages,
    node: Node,
    side: Side,
    out: &mut Vec<Edge>,
) -> Result<bool, Pause> {
    out.clear();
    let here = pages.cell(node);
    let tile = grid.tile(here.leaf())?;
    let Some(rate) = tile.cost(here) else { return Ok(false) };
    let (moves, costs) = (tile.moves(here), tile.min_cost() < tile.max_cost());
    let mut on_border = false;
    for (dir, cell) in moves.steps(here) {
        if cell.leaf() != here.leaf() {
            on_border = true;
        } else if let Some(far) = if costs { tile.cost(cell) } else { Some(rate) } {
            let cost = Cost::step(dir, rate, far);
            out.push(Edge { cell, node: node.beside(cell), cost, link: None });
        }
    }
    if tile.has_links() {
        let usable = |end: &LinkEnd| match side {
            Side::Out => end.leaves,
            Side::In => end.arrives,
        };
        for end in tile.links().filter(|end| end.here == here && usable(end)) {
            if let Some(node) = pages.node(end.there) {
                out.push(Edge { cell: end.there, node, cost: link_cost(&end), link: Some(end.id) });
            }
        }
    }
    if on_border {
        for (dir, cell) in moves.steps(here).filter(|(_, cell)| cell.leaf() != here.leaf()) {
            if let Some(node) = pages.node(cell)
                && let Some(far) = grid.cost(cell)?
            {
                out.push(Edge { cell, node, cost: Cost::step(dir, rate, far), link: None });
            }
        }
    }
    Ok(true)
}
