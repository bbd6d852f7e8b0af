//! Reachability without a search.

use crate::cluster::Label;
use crate::flood::Flood;
use crate::{ClusterId, Graph};
use nav_core::{Cell, Leaf, Pause};
use std::collections::BTreeSet;

/// Names a set of cells that are all connected, if one-way links count as two-way.
///
/// There is no route between two different islands. Names hold for one state of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Island {
    home: ClusterId,
    number: u32,
}

/// Where on its island a cell lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) island: Island,
    /// Whether no one-way link lies between it and the rest. Two such sites of one island are sure
    /// to have routes to each other. The island alone can't tell, as it leaves out its pockets.
    pub(crate) two_way: bool,
}

/// The island of `cell`; none if it is impassable. It costs a flood in one leaf and one look-up
/// for each level.
pub fn island(graph: &mut dyn Graph, cell: Cell) -> Result<Option<Island>, Pause> {
    Ok(site(graph, cell)?.map(|site| site.island))
}

/// Like [`island`], and whether one-way links have a part in getting there.
pub(crate) fn site(graph: &mut dyn Graph, cell: Cell) -> Result<Option<Site>, Pause> {
    let flood = Flood::new(graph.tile(cell.leaf())?, cell);
    site_of(graph, &flood)
}

/// Calls `visit` for each connected part of `leaf`, with its island and its cells: for each layer,
/// bit x of row y. Parts that meet outside the leaf have the same island.
pub fn leaf_islands(
    graph: &mut dyn Graph,
    leaf: Leaf,
    mut visit: impl FnMut(Island, &[[u32; 32]]),
) -> Result<(), Pause> {
    let tile = graph.tile(leaf)?;
    let mut left: Vec<[u32; 32]> = (0..tile.layers()).map(|layer| *tile.rows(layer)).collect();
    while let Some(row) = left.as_flattened().iter().position(|&bits| bits != 0) {
        let column = left.as_flattened()[row].trailing_zeros() as usize;
        let seed = leaf.cell(row % 32 * 32 + column, (row / 32) as u8);
        let flood = Flood::new(graph.tile(leaf)?, seed);
        for (bits, reached) in left.as_flattened_mut().iter_mut().zip(flood.rows().as_flattened()) {
            *bits &= !reached;
        }
        if let Some(site) = site_of(graph, &flood)? {
            visit(site.island, flood.rows());
        }
    }
    Ok(())
}

fn site_of(graph: &mut dyn Graph, flood: &Flood) -> Result<Option<Site>, Pause> {
    let layout = graph.layout();
    let Some(first) = flood.cells().next() else { return Ok(None) };
    let mut id = layout.id(first, 0);
    let leaf = graph.cluster(id)?;
    let portal = leaf.portals(layout.origin(id)).position(|portal| flood.contains(portal.cell));
    let Some(mut region) = portal.map(|portal| leaf.region_of(portal).index) else {
        let number = u32::from(first.layer) << 10 | first.index() as u32;
        return Ok(Some(Site { island: Island { home: id, number }, two_way: true }));
    };
    let mut two_way = true;
    // A pocket hangs on a region that is none, so each level takes two turns at the most.
    for _ in 0..2 * layout.top() {
        let parent = graph.cluster(id.parent())?;
        match parent.label(id.slot(), region) {
            Some(Label::Region(index)) => (id, region) = (id.parent(), index as usize),
            Some(Label::Island(number)) => {
                two_way &= !parent.has_one_way();
                return Ok(Some(Site { island: Island { home: id.parent(), number }, two_way }));
            }
            Some(Label::Pocket(portal)) => {
                two_way &= !graph.cluster(id)?.has_one_way();
                let Some(host) = beyond(graph, id, portal as usize)? else { break };
                (id, region) = host;
            }
            None => break,
        }
        if id.level >= layout.top() {
            break;
        }
    }
    // Only clusters that don't belong together lead here.
    Ok(Some(Site { island: Island { home: id, number: u32::MAX }, two_way: false }))
}

/// Which regions of other clusters each region of `id` meets. While that stays equal, the cluster
/// has the same part in every island, wherever its portals lie.
#[doc(hidden)]
pub fn connections(graph: &mut dyn Graph, id: ClusterId) -> Result<Connections, Pause> {
    let mut pairs = BTreeSet::new();
    for portal in 0..graph.cluster(id)?.len() {
        pairs.insert((graph.cluster(id)?.region_of(portal).index, beyond(graph, id, portal)?));
    }
    Ok(Connections { pairs, has_one_way: graph.cluster(id)?.has_one_way() })
}

#[derive(Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Connections {
    pairs: BTreeSet<(usize, Option<(ClusterId, usize)>)>,
    has_one_way: bool,
}

/// The cluster and region on the other side of a portal.
fn beyond(
    graph: &mut dyn Graph,
    id: ClusterId,
    portal: usize,
) -> Result<Option<(ClusterId, usize)>, Pause> {
    let layout = graph.layout();
    let cluster = graph.cluster(id)?;
    if portal >= cluster.len() {
        return Ok(None);
    }
    let portal = cluster.portal(portal, layout.origin(id));
    let id = layout.id(portal.beyond, id.level);
    let cluster = graph.cluster(id)?;
    let mirror = cluster.find(&portal.mirrored(), layout.origin(id));
    Ok(mirror.map(|mirror| (id, cluster.region_of(mirror).index)))
}
