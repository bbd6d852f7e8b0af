//! Agents with one goal share a flow field, which leads them in place of a search for each.
//!
//! New requests are mustered before they go out. Where enough of them have about the same goal, and
//! a field is cheaper than their searches, they form a host. A member whose own goal is only near
//! the field's is led most of the way, and searches the rest.

use super::Paths;
use super::lanes::Lanes;
use super::plan::{Lead, PathRequest, Plan, Reason};
use crate::agent::behaviour::{Behaviour, GoalKind};
use crate::agent::roster::{Agent, Roster};
use crate::agent::slots::{Cursor, Slot, SlotQueue, SlotSet};
use crate::agent::tuning::{
    COST_NOISE, ESTIMATE_NOISE, FIRST_LED_STEPS, HANDOVER, HOST_PATIENCE, HOST_RANGE, KINSHIP,
    LED_LEAVES, LEG_STEPS, MAX_FIELD_PORTALS, MAX_HOSTS, MIN_HOST, REPAIR_RATE, REPLAN_INTERVAL,
};
use crate::field::Field;
use crate::grids::{GridId, Grids};
use crate::history::Change;
use hashbrown::HashMap;
use nav_core::{Budget, Cell, Pause};
use nav_hpa::{Graph, Route};

/// What leading a member costs beside the field's own work, in units.
const MEMBER_WORK: u64 = 24;

#[derive(Debug)]
struct Host {
    field: Field,
    /// Those that it leads, and those that wait for a route or for more of theirs.
    members: SlotSet,
    waiting: SlotQueue,
    /// How far the members' ways have been held against the field since it last changed.
    review: Option<Cursor>,
    /// Those who waited when it last caught up with the world, and still do. It serves them first.
    owed: usize,
    /// When it last caught up, and its work since.
    caught_up: (f64, u64),
    /// When it last had a member.
    used_at: f64,
}

impl Host {
    fn grid(&self) -> GridId {
        GridId { profile: self.field.profile }
    }

    fn is_overgrown(&self) -> bool {
        self.field.size() > MAX_FIELD_PORTALS
    }

    fn takes(&self, recruit: &Recruit) -> bool {
        let gap = recruit.to.steps_to(self.field.goal);
        let is_kin = recruit.to == self.field.goal || gap < recruit.kinship();
        // What has cut its way may be what the field has yet to learn.
        let is_current = !recruit.is_cut || !self.field.is_behind();
        is_kin && is_current && recruit.grid == self.grid() && !self.is_overgrown()
    }

    /// Lends out the field, and the world as that knows it.
    fn read<T>(
        &mut self,
        grids: &mut Grids,
        read: impl FnOnce(&mut Field, &mut dyn Graph) -> T,
    ) -> T {
        let snapshot = self.field.snapshot.clone();
        grids.read_at(&snapshot, self.grid(), |graph| read(&mut self.field, graph))
    }
}

/// A request that a host could answer.
#[derive(Clone, Copy, Debug)]
struct Recruit {
    slot: Slot,
    grid: GridId,
    from: Cell,
    to: Cell,
    is_cut: bool,
}

impl Recruit {
    /// The steps by which a field's goal may be off its own. A short trip leaves none.
    fn kinship(&self) -> u32 {
        Some(self.from.steps_to(self.to) / KINSHIP).filter(|&it| it >= KINSHIP).unwrap_or(0)
    }

    /// The same for many whose goals are near each other.
    fn company(&self) -> (u8, u32, Cell) {
        let shift = self.kinship().checked_ilog2().unwrap_or(0);
        let cell = Cell { x: self.to.x >> shift, y: self.to.y >> shift, ..self.to };
        (self.grid.profile.0, shift, cell)
    }
}

#[derive(Debug, Default)]
pub(super) struct Hosts {
    hosts: [Option<Box<Host>>; MAX_HOSTS],
    /// Whose turn it is.
    turn: usize,
    recruits: Vec<Recruit>,
    /// How many recruits each company has, how many of them a field has to outweigh, and one.
    companies: HashMap<(u8, u32, Cell), (usize, usize, Recruit)>,
}

impl Hosts {
    pub(super) fn enrol(&mut self, host: usize, slot: Slot) {
        self.hosts[host].iter_mut().for_each(|host| _ = host.members.set(slot, true));
    }

    pub(super) fn discharge(&mut self, slot: Slot) {
        self.hosts.iter_mut().flatten().for_each(|host| _ = host.members.set(slot, false));
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let of = |host: &Host| host.field.heap_bytes() + host.waiting.len() * size_of::<Slot>();
        self.hosts.iter().flatten().map(|host| of(host)).sum::<usize>()
            + self.recruits.capacity() * size_of::<Recruit>()
            + self.companies.allocation_size()
    }

    /// Founds a host for the largest company of the recruits. False if none is worth one.
    fn found(&mut self, now: f64, grids: &Grids) -> bool {
        let free = self.hosts.iter().position(Option::is_none);
        let Some(free) = free.filter(|_| self.recruits.len() >= MIN_HOST) else { return false };
        self.companies.clear();
        for recruit in self.recruits.iter().filter(|recruit| !recruit.is_cut) {
            let (count, needed, _) =
                self.companies.entry(recruit.company()).or_insert((0, MIN_HOST, *recruit));
            // A field's cost grows with the square of the distance, and a search's hardly at all.
            let reach = (recruit.from.steps_to(recruit.to) / HOST_RANGE) as usize;
            (*count, *needed) = (*count + 1, (*needed).max(reach.saturating_mul(reach)));
        }
        let large = self.companies.values().filter(|(count, needed, _)| count >= needed);
        let Some(&(.., first)) = large.max_by_key(|(count, _, first)| (count, first.slot)) else {
            return false;
        };
        let field = Field::new(first.to, first.grid.profile, grids.snapshot().clone());
        let (members, waiting, review, owed) = Default::default();
        let (caught_up, used_at) = ((now, 0), now);
        let host = Host { field, members, waiting, review, owed, caught_up, used_at };
        self.hosts[free] = Some(Box::new(host));
        true
    }
}

impl Paths {
    /// How many agents are in hosts that some of them wait for.
    pub(crate) fn awaiting_hosts(&self) -> usize {
        let busy = self.hosts.hosts.iter().flatten().filter(|host| host.waiting.len() > 0);
        busy.map(|host| host.waiting.len() + host.members.len()).sum()
    }

    pub(super) fn tell_hosts(&mut self, change: &Change) {
        self.hosts.hosts.iter_mut().flatten().for_each(|host| host.field.notice(change));
    }

    /// Deals the new requests to hosts. The rest go out as searches.
    pub(crate) fn muster(
        &mut self,
        (roster, behaviour): (&Roster, &Behaviour),
        grids: &Grids,
        budget: &mut Budget,
    ) {
        if self.fresh.len() < MIN_HOST && self.hosts.hosts.iter().all(Option::is_none) {
            return;
        }
        if self.awaiting_hosts() == 0 {
            self.lanes.recount();
        }
        while let Some(slot) = self.fresh.pop() {
            let agent = roster.get(slot);
            let request = self.plans[slot].request.filter(|it| it.has_start || !agent.is_adrift());
            match request.zip(behaviour.goal(slot).filter(|goal| goal.kind == GoalKind::Ordered)) {
                Some((request, _)) if request.host.is_some() => {}
                Some((request, goal)) if request.sent.is_none() => {
                    self.hosts.recruits.push(Recruit {
                        slot,
                        grid: agent.grid,
                        from: agent.start(),
                        to: goal.place.cell,
                        is_cut: request.reason == Reason::Cut,
                    });
                }
                _ => self.unsent.push(slot),
            }
        }
        loop {
            budget.spend(self.hosts.recruits.len() as u64);
            for (number, host) in self.hosts.hosts.iter_mut().enumerate() {
                let Some(host) = host else { continue };
                self.hosts.recruits.retain(|recruit| {
                    let is_taken = host.takes(recruit);
                    if let Some(request) = &mut self.plans[recruit.slot].request
                        && is_taken
                    {
                        request.host = Some(number as u8);
                        host.waiting.push(recruit.slot);
                        self.lanes.count(roster.get(recruit.slot));
                    }
                    !is_taken
                });
            }
            if !self.hosts.found(roster.now, grids) {
                break;
            }
        }
        self.hosts.recruits.drain(..).for_each(|recruit| self.unsent.push(recruit.slot));
    }

    /// Works for the hosts in turn, until one has written a new `route` for an agent.
    pub(crate) fn lead_next(
        &mut self,
        agents: (&Roster, &Behaviour),
        route: &mut Route,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Option<(Slot, Lead, bool)>, Pause> {
        for _ in 0..MAX_HOSTS {
            let number = self.hosts.turn;
            if let Some(mut host) = self.hosts.hosts[number].take() {
                let before = budget.spent();
                let led = self.serve((number, &mut host), agents, route, grids, budget);
                host.caught_up.1 += budget.spent() - before;
                if host.members.len() + host.waiting.len() > 0 {
                    host.used_at = agents.0.now;
                }
                let is_kept = agents.0.now <= host.used_at + HOST_PATIENCE;
                self.hosts.hosts[number] = is_kept.then_some(host);
                match led {
                    Ok(None) | Err(Pause::NotResident) => {}
                    Ok(led) => return Ok(led),
                    Err(Pause::Budget) => {
                        self.hosts.turn = (number + 1) % MAX_HOSTS;
                        return Err(Pause::Budget);
                    }
                }
            }
            self.hosts.turn = (number + 1) % MAX_HOSTS;
        }
        Ok(None)
    }

    /// Adds a leg to the route of a member, if the field has it at hand. Otherwise that comes later.
    pub(super) fn lead_on(
        &mut self,
        slot: Slot,
        lead: Lead,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Some(mut host) = self.hosts.hosts[lead.host].take() else { return Ok(()) };
        let mut no_search = Budget::new(0);
        let extended = self.extend(slot, &mut host, grids, &mut no_search);
        budget.spend(no_search.spent());
        if extended == Err(Pause::Budget) {
            host.waiting.push(slot);
        }
        self.hosts.hosts[lead.host] = Some(host);
        extended.or_else(|pause| if pause == Pause::Budget { Ok(()) } else { Err(pause) })
    }

    fn serve(
        &mut self,
        (number, host): (usize, &mut Host),
        (roster, behaviour): (&Roster, &Behaviour),
        route: &mut Route,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Option<(Slot, Lead, bool)>, Pause> {
        // A field that is dear to mend waits longer, so that a busy world takes a bounded share.
        let (since, work) = host.caught_up;
        let rest = (work as f64 / REPAIR_RATE).clamp(REPLAN_INTERVAL[0] / 2.0, REPLAN_INTERVAL[1]);
        let is_due = roster.now >= since + rest && host.owed == 0 && host.review.is_none();
        if is_due || !host.field.is_behind() {
            if host.field.is_behind() {
                (host.caught_up, host.owed) = ((roster.now, 0), host.waiting.len());
            }
            if host.field.catch_up(grids.snapshot()) {
                host.review = Some(Cursor::default());
            }
        }
        while let Some(slot) = host.waiting.front() {
            budget.check()?;
            let (plan, mut led) = (&self.plans[slot], None);
            let is_asking = plan.request.is_some_and(|it| it.host == Some(number as u8));
            if let Some(goal) = behaviour.goal(slot).filter(|_| is_asking) {
                let trip = (roster.get(slot), goal.place.cell);
                let handover = match host.is_overgrown() {
                    true => None,
                    false => host.read(grids, |field, graph| {
                        set_off(field, trip, &mut self.lanes, route, graph, budget)
                    })?,
                };
                let is_stale = route.hops().iter().any(|it| host.field.is_behind_in(it.to.leaf()));
                let is_stale = is_stale && trip.0.is_distant();
                led = handover.map(|handover| (slot, Lead { host: number, handover }, is_stale));
            } else if plan.lead.is_some_and(|lead| lead.host == number) {
                self.extend(slot, host, grids, budget)?;
            }
            if let Some(request) = self.plans[slot].request.as_mut().filter(|_| is_asking) {
                request.host = None;
                if led.is_none() {
                    self.unsent.push(slot);
                }
            }
            budget.spend(MEMBER_WORK);
            host.waiting.pop();
            host.owed = host.owed.saturating_sub(1);
            if led.is_some() {
                return Ok(led);
            }
        }
        while let Some(mut cursor) = host.review {
            budget.check()?;
            let next = host.members.next(&mut cursor);
            if let Some(slot) = next {
                self.reconsider(roster.get(slot), host, grids, budget)?;
            }
            host.review = next.map(|_| cursor);
        }
        Ok(None)
    }

    fn extend(
        &mut self,
        slot: Slot,
        host: &mut Host,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Plan { route, lead: Some(lead), .. } = &mut self.plans[slot] else { return Ok(()) };
        if route.is_complete() || route.path().steps() > 0 {
            return Ok(());
        }
        let is_led = route.remaining_cost() > lead.handover
            && !host.is_overgrown()
            && host.read(grids, |it, graph| add_leg(it, route, LEG_STEPS, graph, budget))?;
        if !is_led {
            // It walks on along its corridor meanwhile.
            let reason = if lead.handover > 0.0 { Reason::Order } else { Reason::Stale };
            host.members.set(slot, false);
            self.drop_route(slot);
            self.plans[slot].request = Some(PathRequest::new(reason));
            self.unsent.push(slot);
        }
        Ok(())
    }

    /// Has a member ask again, if its way on costs more or less than it did.
    fn reconsider(
        &mut self,
        agent: Agent,
        host: &mut Host,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Plan { route, lead, .. } = &self.plans[agent.slot];
        let has_more = lead.is_some() && !route.is_complete() && !host.is_overgrown();
        budget.spend(2);
        let Some(end) = route.path().end().filter(|_| has_more) else { return Ok(()) };
        let (old, new) =
            (route.remaining_cost(), host.read(grids, |it, graph| it.cost(end, graph, budget))?);
        let (loss, noise) =
            (new.map_or(f64::INFINITY, |new| new - old), COST_NOISE + ESTIMATE_NOISE * old);
        if loss > noise {
            self.request(agent.slot, Reason::Stale);
        } else if loss < -noise {
            self.review(agent, Reason::Shortcut);
        }
        Ok(())
    }
}

/// Writes the beginning of an agent's way to `goal`. The answer is the cost left at which it has to
/// search for itself; none if it has to now.
fn set_off(
    field: &mut Field,
    (agent, goal): (Agent, Cell),
    lanes: &mut Lanes,
    route: &mut Route,
    graph: &mut dyn Graph,
    budget: &mut Budget,
) -> Result<Option<f64>, Pause> {
    let (from, mut handover) = (agent.start(), 0.0);
    let Some(cost) = field.cost(from, graph, budget)? else { return Ok(None) };
    if goal != field.goal {
        let Some(gap) = field.cost(goal, graph, budget)? else { return Ok(None) };
        handover = HANDOVER * gap + LEG_STEPS as f64;
    }
    route.set_off(from, field.goal);
    let is_led = match agent.is_distant() {
        _ if cost < 2.0 * handover => false,
        true => field.outline(route, (from, cost), LED_LEAVES, graph, budget).map(|()| true)?,
        false => add_leg(field, route, FIRST_LED_STEPS, graph, budget)?,
    };
    if is_led {
        lanes.deal(agent, || {
            let (walk, _) = field.descend(from, 2 * LEG_STEPS, graph, budget)?;
            Ok(walk.end().unwrap_or(from).centre())
        })?;
    }
    Ok(is_led.then_some(handover))
}

/// False if the field has no way on from the route's end.
fn add_leg(
    field: &mut Field,
    route: &mut Route,
    steps: u64,
    graph: &mut dyn Graph,
    budget: &mut Budget,
) -> Result<bool, Pause> {
    let Some(from) = route.path().end() else { return Ok(false) };
    let Some(cost) = field.cost(from, graph, budget)? else { return Ok(false) };
    let (walk, left) = field.descend(from, steps, graph, budget)?;
    route.walk_on(walk, cost - left, left);
    Ok(walk.steps() > 0 || route.is_complete())
}
