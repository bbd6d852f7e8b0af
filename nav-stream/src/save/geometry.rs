//! What a save holds of sources, removable parts and generated land. Version 1 has none of it.

use super::Misfit;
use crate::base::Base;
use crate::change::{Ledger, admit};
use crate::error::require;
use crate::{Error, Geometry, PageKey, Source, SourceId};
use hashbrown::HashMap;
use nav_core::{Point, Rect};
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;
use std::collections::BTreeSet;

/// All is in the engine's coordinates, so it fits any later bake.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct SavedGeometry {
    /// Each is stored once, however often it is placed.
    models: Vec<Geometry>,
    /// The handles, whose slots must stay as they are.
    handles: SlotMap<SourceId, ()>,
    sources: Vec<SavedSource>,
    missing_parts: Vec<String>,
    /// Two corners of each generated chunk, just inside it.
    land: Vec<[[f64; 3]; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedSource {
    id: SourceId,
    rank: u64,
    model: u32,
    transform: [[f64; 4]; 3],
    terrain: String,
    water_level: Option<f64>,
}

impl SavedGeometry {
    pub(super) fn of(ledger: &Ledger, land: BTreeSet<PageKey>, base: &Base) -> Self {
        let (mut saved, mut numbers) = (Self::default(), HashMap::new());
        saved.handles = ledger.sources.handles.clone();
        for (id, &(rank, ref placed)) in &ledger.sources.all {
            let Source { geometry, transform, terrain, water_level } = placed.source.clone();
            let model = *numbers.entry(geometry.identity()).or_insert_with(|| {
                saved.models.push(geometry);
                saved.models.len() as u32 - 1
            });
            saved.sources.push(SavedSource { id, rank, model, transform, terrain, water_level });
        }
        let name = |&part: &u32| base.manifest.parts[part as usize - 1].0.clone();
        saved.missing_parts.extend(ledger.sources.missing.iter().map(name));
        saved.land.extend(land.into_iter().map(|key| {
            let Rect { x0, y0, x1, y1 } = base.paging.rect(key);
            let centre = |[x, y]: [i32; 2]| Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5);
            [[x0, y0], [x1, y1]].map(|cell| base.spec().transform().to_engine(centre(cell), 0.0))
        }));
        saved
    }

    pub(super) fn has_land(&self) -> bool {
        !self.land.is_empty()
    }

    /// Enters all that fits `base`. An error means that no world could have written this.
    pub(super) fn restore(
        &self,
        ledger: &mut Ledger,
        misfits: &mut Vec<Misfit>,
        base: &Base,
    ) -> Result<(), Error> {
        let ids = self.sources.iter().map(|source| source.id);
        require!(ids.eq(self.handles.keys()), "its sources don't match their handles");
        ledger.sources.handles = self.handles.clone();
        for &SavedSource { id, rank, model, transform, ref terrain, water_level } in &self.sources {
            let geometry = self.models.get(model as usize).cloned();
            let geometry =
                geometry.ok_or_else(|| Error::Invalid("a source has no geometry".into()))?;
            match admit(Source { geometry, transform, terrain: terrain.clone(), water_level }, base)
            {
                Ok(placed) => _ = ledger.sources.all.insert(id, (rank, placed)),
                Err(why) => {
                    ledger.sources.handles.remove(id);
                    misfits.push(Misfit::SourceRemoved { id, reason: why.to_string() });
                }
            }
        }
        for name in &self.missing_parts {
            let is_gone = ledger.sources.switch_part(name, false, base).is_err();
            misfits.extend(is_gone.then(|| Misfit::PartGone(name.clone())));
        }
        for corners in &self.land {
            let [a, b] = corners.map(|corner| base.spec().transform().to_point(corner).cell());
            require!(
                base.paging.count_in(0, Rect::spanning(a, b)) <= 1 << 12,
                "a plot is too large"
            );
            ledger.new_land.extend(base.paging.pages_in(0, Rect::spanning(a, b)));
        }
        Ok(())
    }
}
