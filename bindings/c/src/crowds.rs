//! Many agents at once: groups, formations and flow fields.

use crate::game::with_world;
use crate::memory::{Growing, array, growing, required};
use crate::status::call;
use crate::{AgentId, FieldId, LinkId, Status, Vec3, WorldId};
use std::mem::MaybeUninit;

/// The shape that a group keeps.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formation {
    /// None: each goes at its own speed, to a place of its own round the goal.
    Loose,
    /// Side by side. More than 32 form several ranks.
    Line,
    /// One behind another. From 16 on, several walk abreast.
    Column,
    /// One in front, and one more in each rank behind.
    Wedge,
}

/// Where a group is to go, and how.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GroupOrder {
    /// The size of this struct.
    pub size: u32,
    /// Default: loose.
    pub formation: Formation,
    /// Where the middle of a loose group stops, or of a formation's first rank.
    pub point: Vec3,
    /// The direction to face there. Default zero: a formation faces the way that it came.
    pub facing: Vec3,
    /// The distance between neighbours' centres. Default 0: enough for a small gap.
    pub spacing: f64,
}

growing!(GroupOrder, formation <= Formation::Wedge);

/// What a flow field says at one point.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    /// The level direction to walk in, of length 1. Zero on the goal, and where no way leads there.
    pub direction: Vec3,
    /// About the length of that way, times the cost of its ground. Infinity if there is none.
    pub cost: f64,
    /// The link that begins here, if the way takes one. The direction is that of its far end.
    pub link: LinkId,
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_group_order_init(out: *mut GroupOrder, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { GroupOrder::ZERO.write(out, size) })
}

/// Sends agents to places of their own round a point, or in a formation. Give it once, since each
/// call deals the places anew. It finds the point's floor as `worldnav_agent_add` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_go_together(
    world: WorldId,
    agents: *const AgentId,
    count: usize,
    order: *const GroupOrder,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (agents, given) =
            unsafe { (array(agents, count, "agents")?, GroupOrder::read(order)?) };
        let given = required(given, "order")?;
        let mut order =
            worldnav::GroupOrder::to(given.point.into()).keeping(match given.formation {
                Formation::Loose => worldnav::Formation::Loose,
                Formation::Line => worldnav::Formation::Line,
                Formation::Column => worldnav::Formation::Column,
                Formation::Wedge => worldnav::Formation::Wedge,
            });
        order.facing = given.facing.direction();
        order.spacing = (given.spacing != 0.0).then_some(given.spacing);
        let agents = Vec::from_iter(agents.iter().map(|&agent| agent.into()));
        Ok(game.nav.go_together(&agents, order)?)
    })
}

/// Adds a flow field that leads to a point, for bodies that the game moves itself.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_field_add(
    world: WorldId,
    to: Vec3,
    profile: u8,
    out: Option<&mut MaybeUninit<FieldId>>,
) -> Status {
    with_world(world, |game| {
        let (out, (name, filter)) = (required(out, "out")?, game.walker(profile)?);
        out.write(game.nav.add_field(to.into(), name.as_deref(), &filter)?.into());
        Ok(())
    })
}

/// Samples a field. The first sample far from the goal searches and reads files, as may the first
/// after a change on its way.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_field_sample(
    world: WorldId,
    field: FieldId,
    at: Vec3,
    out: Option<&mut MaybeUninit<Flow>>,
) -> Status {
    with_world(world, |game| {
        let (out, flow) = (required(out, "out")?, game.nav.flow(field.into(), at.into())?);
        out.write(Flow {
            direction: flow.map(|flow| flow.direction.into()).unwrap_or_default(),
            cost: flow.map_or(f64::INFINITY, |flow| flow.cost),
            link: flow.and_then(|flow| flow.link).map(LinkId::from).unwrap_or_default(),
        });
        Ok(())
    })
}

/// Removes a flow field.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_field_remove(world: WorldId, field: FieldId) -> Status {
    with_world(world, |game| Ok(game.nav.remove_field(field.into())?))
}
