//! The calls that build geometry and generate land, and the way of their results into a commit.

use super::sources::Round;
use super::{Editor, Ledger};
use crate::error::require;
use crate::format::{Cells, Parts};
use crate::sources::{Generator, Rebuild};
use crate::{Error, Plot, Reader, Source, SourceError, SourceId, World};
use hashbrown::HashMap;
use nav_core::{Budget, Leaf, Pause};
use std::sync::Arc;

/// The units of a budget that it takes to enter a built leaf in the ledger.
const INTAKE_WORK: u64 = 30;

/// A finished round, whose leaves are entered in the ledger before the next commit begins.
#[derive(Debug, Default)]
pub(super) struct Intake {
    round: Option<Arc<Round>>,
    /// The piece, and the leaf in it, that come next.
    next: (usize, usize),
    /// The parts of the leaves that were entered since the last commit began.
    pub(super) parts: HashMap<Leaf, Parts>,
    pub(super) error: Option<Error>,
}

impl Intake {
    pub(super) fn is_busy(&self) -> bool {
        self.round.is_some()
    }

    /// Enters what has been built, and begins the next round.
    pub(super) fn step(
        &mut self,
        ledger: &mut Ledger,
        reader: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let base = &reader.snapshot().base().clone();
        if self.round.is_none() {
            let ended = ledger.sources.end_round(base);
            (self.round, self.next) =
                (ended.map_err(|error| self.error = Some(error)).ok().flatten(), (0, 0));
        }
        let just_loaded =
            ledger.sources.is_replaced || self.round.as_ref().is_some_and(|it| it.is_replaced);
        while let Some((Rebuild { changed, .. }, piece)) =
            self.round.as_ref().and_then(|it| it.pieces.get(self.next.0))
        {
            for (leaf, rebuilt) in piece.get().into_iter().flatten().flatten().skip(self.next.1) {
                budget.check()?;
                // Away from the changed cells only its links differ, which any area shows.
                let area = changed
                    .intersection(leaf.rect())
                    .unwrap_or(leaf.origin().offset(16, 16).into());
                let (old, new) =
                    (ledger.leaves.latest(*leaf), rebuilt.as_ref().map(|it| it.0.clone()));
                if !old.is_bare() || !old.ends(*leaf, base).is_empty() {
                    let (old, baked) = (old.built.clone(), reader.baked_record(*leaf)?.cells());
                    let [old, new] = [&old, &new]
                        .map(|it| it.as_ref().map_or(baked, |it| Cells::new(&it.cells)));
                    ledger.follow_floors(*leaf, [baked, old, new], just_loaded, base);
                }
                ledger.leaves.set_built(*leaf, area, new);
                match rebuilt {
                    Some((_, parts)) => self.parts.insert(*leaf, parts.clone()),
                    None => self.parts.remove(leaf),
                };
                self.next.1 += 1;
                budget.spend(INTAKE_WORK);
            }
            self.next = (self.next.0 + 1, 0);
        }
        self.round = None;
        if self.error.is_none() {
            ledger.sources.begin_round(base);
        }
        Ok(())
    }
}

impl Editor {
    /// Builds all geometry that waits, on this thread.
    pub(super) fn build_all(&mut self, reader: &mut Reader) -> Result<(), Error> {
        while self.intake.error.is_none()
            && (self.intake.is_busy() || self.ledger.sources.has_waiting())
        {
            self.ledger
                .sources
                .round
                .iter()
                .for_each(|round| round.finish(reader.snapshot().base()));
            reader.wait_for(|reader| {
                self.intake.step(&mut self.ledger, reader, &mut Budget::unlimited())
            })?;
        }
        self.intake.error.take().map_or(Ok(()), Err)
    }
}

impl World {
    /// Builds one piece of the geometry that [`step_commit`](Self::step_commit) waits for. Any threads
    /// may call it, and it holds no lock meanwhile. False if no piece was left to begin.
    pub fn build(&self) -> bool {
        let round = self.editor().ledger.sources.round.clone();
        round.is_some_and(|round| round.help(self.base()))
    }

    /// Whether [`build`](Self::build) has work.
    pub fn needs_building(&self) -> bool {
        self.editor().ledger.sources.round.as_ref().is_some_and(|round| round.needs_help())
    }

    /// Whether any geometry has yet to be built or committed.
    pub fn is_building(&self) -> bool {
        let Editor { ledger, intake, job, .. } = &*self.editor();
        let is_built =
            !intake.parts.is_empty() || job.as_ref().is_some_and(|it| !it.ready.is_empty());
        ledger.sources.has_waiting() || intake.is_busy() || is_built
    }

    /// Why building has failed, once. The next step of a commit then tries again: after a file
    /// couldn't be read, with the same sources, and else without those that were at fault.
    pub fn take_build_error(&self) -> Option<Error> {
        self.editor().intake.error.take()
    }

    /// A source as it was last set, committed or not; none if the handle is stale.
    pub fn source(&self, id: SourceId) -> Option<Source> {
        self.editor().ledger.sources.all.get(id).map(|(_, placed)| placed.source.clone())
    }

    /// The name of each removable part, and whether it stands, committed or not.
    pub fn parts(&self) -> Vec<(String, bool)> {
        let (missing, parts) = (&self.editor().ledger.sources.missing, &self.base().manifest.parts);
        (1..).zip(parts).map(|(part, (name, _))| (name.clone(), !missing.contains(&part))).collect()
    }

    /// Whether it has a generator.
    pub fn has_generator(&self) -> bool {
        self.base().generator.get().is_some()
    }

    /// Has `generator` make the land of a world that starts empty. [`Change::Generate`] brings land
    /// into being.
    ///
    /// It is called on any thread, and again for land that was evicted or that a save has, so it
    /// must always give a plot the same sources. Those may reach half a plot beyond their own.
    ///
    /// # Errors
    /// If the world has baked land, a source or a generator already.
    ///
    /// [`Change::Generate`]: crate::Change::Generate
    pub fn set_generator(
        &self,
        generator: impl Fn(Plot) -> Result<Vec<Source>, SourceError> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let (editor, base) = (self.editor(), self.base());
        require!(
            base.manifest.is_empty()
                && base.recipe.is_measured
                && editor.ledger.sources.all.is_empty(),
            "a generator needs a world that has an extent and no source yet"
        );
        let set = base.generator.set(Generator::new(Box::new(generator)));
        set.map_err(|_| Error::Invalid("the world has a generator already".into()))
    }
}
