//! Ops that let time pass, and that measure it.

use super::names::Handle;
use super::path::with_kind;
use super::values::{JsonCell, JsonPoint, Whole};
use super::{NoFields, Reply, Session, micros};
use anyhow::{Result, bail, ensure};
use nav_agent::{AgentEventKind, AgentId, Command, Event, FrameBudget};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::Duration;

/// The most ticks in one op.
const MAX_TICKS: u32 = 1_000_000;
/// The most positions in the trace of one op.
const MAX_TRACE: usize = 5_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TickOp {
    dt: f64,
    count: Option<Whole<u32>>,
    trace: Option<Trace>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false or a list of agents' ids")]
enum Trace {
    All(bool),
    Some(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BudgetOp {
    work: Option<Whole<u64>>,
    micros: Option<Whole<u64>>,
}

impl Session {
    pub(super) fn tick(&mut self, op: TickOp) -> Result<Reply> {
        let count = op.count.map_or(1, |count| count.0);
        ensure!(count <= MAX_TICKS, "`count` is {count}; the most is {MAX_TICKS}");
        ensure!(op.dt >= 0.0, "`dt` is {}; time can't run backwards", op.dt);
        let traced = op.trace.map(|trace| self.traced(trace, count)).transpose()?.flatten();
        let mut traces: Vec<_> =
            traced.iter().flatten().map(|&agent| (agent, Vec::new())).collect();

        let (mut events, mut times) = (Vec::new(), Vec::new());
        let (repair_frames, mut longest) = self.finish_repairs(&mut events)?;
        for tick in 0..count {
            let time = self.frame(op.dt, tick, &mut events)?;
            times.push(micros(time.max(std::mem::take(&mut longest))));
            for (agent, trace) in &mut traces {
                let status = self.nav.navigator().agents().status(*agent);
                trace.extend(status.map(|status| JsonPoint(status.position)));
            }
        }

        let mut reply = Reply::ok().with("events", events).with("tick_micros", times);
        if repair_frames > 0 {
            reply = reply.with("repair_frames", repair_frames);
        }
        if traced.is_some() {
            let named = |(agent, trace)| (self.names.of(Handle::Agent(agent)), trace);
            reply = reply.with("trace", traces.into_iter().map(named).collect::<BTreeMap<_, _>>());
        }
        Ok(reply)
    }

    pub(super) fn budget(&mut self, op: BudgetOp) -> Result<Reply> {
        self.nav.set_budget(match (op.work, op.micros) {
            (Some(Whole(work @ 1..)), None) => FrameBudget::Work(work),
            (None, Some(Whole(micros @ 1..))) => FrameBudget::Time(Duration::from_micros(micros)),
            _ => bail!("give either `work` or `micros`, above 0"),
        });
        Ok(Reply::ok())
    }

    pub(super) fn stats(&mut self, _: NoFields) -> Result<Reply> {
        let (navigator, agents) = (self.nav.navigator(), self.nav.navigator().agents());
        let (memory, counters, active_chunks) = self
            .clock
            .time(|| (navigator.world().stats(), navigator.counters(), agents.active_chunks()));
        Ok(Reply::ok()
            .with("resident_bytes", memory.resident_bytes())
            .with("resident_chunks", memory.resident_chunks)
            .with("active_chunks", active_chunks)
            .with("loads", memory.loads)
            .with("evictions", memory.evictions)
            .with("dstar_expanded", agents.dstar_expanded())
            .with("streaming", memory)
            .with("counters", counters))
    }

    /// The events of the last frame, as scripts spell them.
    pub(super) fn events(&self) -> impl Iterator<Item = Value> {
        self.nav.navigator().events().iter().filter_map(|event| {
            let (mut fields, subject) = match *event {
                Event::Agent(event) => (self.agent_event(event.kind), Handle::Agent(event.agent)),
                Event::Answered(id) => (json!({ "event": "answered" }), Handle::Request(id)),
                Event::Failed(id) => (json!({ "event": "failed" }), Handle::Request(id)),
                Event::QueryDone(id) => (json!({ "event": "answered" }), Handle::Query(id)),
                Event::LoadFailed { ref message } => {
                    return Some(json!({ "event": "load_failed", "message": message }));
                }
                // A script knows when it commits.
                _ => return None,
            };
            fields["id"] = self.names.of(subject).into();
            Some(fields)
        })
    }

    fn agent_event(&self, kind: AgentEventKind) -> Value {
        let name = |link| self.names.of_link(link, self.nav.navigator().world());
        match kind {
            AgentEventKind::Rerouted { remaining } => {
                json!({ "event": "rerouted", "remaining": remaining })
            }
            AgentEventKind::LinkReached { link, from, to } => {
                let (from, to) = (JsonCell(from), JsonCell(to));
                with_kind(
                    json!({ "event": "link_reached", "link": name(link), "from": from, "to": to }),
                    link,
                )
            }
            AgentEventKind::LinkCrossed { link } => {
                with_kind(json!({ "event": "link_crossed", "link": name(link) }), link)
            }
            AgentEventKind::Stuck { before } => {
                json!({ "event": "stuck", "before": JsonCell(before) })
            }
            without_fields => json!({ "event": without_fields }),
        }
    }

    /// A game lets a large repair run over several frames. A script's tick must show all changes,
    /// so it first gives the repair frames in which no time passes. Returns how many, and the time
    /// of the longest.
    fn finish_repairs(&mut self, events: &mut Vec<Value>) -> Result<(u64, Duration)> {
        let (mut frames, mut longest) = (0, Duration::ZERO);
        while self.nav.navigator().world().has_uncommitted() {
            longest = longest.max(self.frame(0.0, 0, events)?);
            frames += 1;
            let failed = |event: &Event| matches!(event, Event::LoadFailed { .. });
            if self.nav.navigator().events().iter().any(failed) {
                self.forget_lost_sources();
                break;
            }
        }
        Ok((frames, longest))
    }

    /// Runs one frame, and returns its time without the waits for files and workers.
    fn frame(&mut self, dt: f64, tick: u32, events: &mut Vec<Value>) -> Result<Duration> {
        let (spent, waited) = (self.clock.0, self.nav.navigator().counters().waited);
        self.apply(Command::Update { dt, budget: self.nav.budget() })?;
        events.extend(self.events().map(|mut event| {
            event["tick"] = tick.into();
            event
        }));
        Ok((self.clock.0 - spent).saturating_sub(self.nav.navigator().counters().waited - waited))
    }

    /// The agents to trace over `count` ticks; none if there is to be no trace.
    fn traced(&self, trace: Trace, count: u32) -> Result<Option<Vec<AgentId>>> {
        let agents: Vec<_> = match trace {
            Trace::All(false) => return Ok(None),
            Trace::All(true) => {
                self.nav.navigator().agents().iter().map(|(agent, _)| agent).collect()
            }
            Trace::Some(ids) => ids.iter().map(|id| self.names.agent(id)).collect::<Result<_>>()?,
        };
        let positions = agents.len().saturating_mul(count as usize);
        ensure!(
            positions <= MAX_TRACE,
            "the trace would hold {positions} positions; the most is {MAX_TRACE}"
        );
        Ok(Some(agents))
    }
}
