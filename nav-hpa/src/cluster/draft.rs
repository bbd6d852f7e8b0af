//! Packs a cluster into words.

use super::{CROWDED, Label, ONE_WAY, Portal};
use crate::toll;
use nav_core::{Cell, LinkId};

/// A cluster before it is packed into words.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    /// Region by region.
    pub(crate) portals: Vec<Portal>,
    /// One past each region's last portal.
    pub(crate) region_ends: Vec<u32>,
    /// Each region's square block of packed distances, in turn.
    pub(crate) matrix: Vec<u16>,
    pub(crate) label_starts: [u32; 17],
    pub(crate) labels: Vec<Label>,
    pub(crate) one_way: bool,
    /// If so, each region's links come after its steps, and its block leaves them out.
    pub(crate) is_crowded: bool,
}

impl Draft {
    pub(crate) fn clear(&mut self) {
        self.portals.clear();
        self.region_ends.clear();
        self.matrix.clear();
        self.labels.clear();
        (self.one_way, self.is_crowded) = (false, false);
    }

    pub(crate) fn write(&self, origin: Cell, out: &mut Vec<u32>) {
        let links = self.portals.iter().enumerate().filter_map(|(index, portal)| {
            let (LinkId(id), Cell { x, y, .. }) = (portal.link?, portal.beyond);
            Some([index as u32, id as u32, (id >> 32) as u32, x as u32, y as u32])
        });
        let flags = (u32::from(self.one_way) * ONE_WAY) | (u32::from(self.is_crowded) * CROWDED);
        out.extend([
            self.portals.len() as u32,
            self.region_ends.len() as u32,
            links.clone().count() as u32 | flags,
            self.matrix.len().div_ceil(2) as u32,
        ]);
        for axis in 0..2 {
            out.extend(self.portals.iter().map(|portal| portal.encode(origin)[axis]));
        }
        write_halves(&self.portals, |portal| portal.toll.map_or(toll::NO_WAY, toll::pack), out);
        write_halves(&self.matrix, |&code| code, out);
        let (mut first, mut block) = (0, 0);
        for &end in &self.region_ends {
            out.extend([end, block]);
            let portals = &self.portals[first..end as usize];
            let width = portals.partition_point(|portal| !self.is_crowded || portal.link.is_none());
            (first, block) = (end as usize, block + width.pow(2) as u32);
        }
        out.extend(links.flatten());
        if !self.labels.is_empty() {
            out.extend(self.label_starts);
            out.extend(self.labels.iter().map(|label| label.encode()));
        }
    }
}

fn write_halves<T>(items: &[T], half: impl Fn(&T) -> u16, out: &mut Vec<u32>) {
    let word = |pair: &[T]| pair.iter().rfold(0, |word, item| word << 16 | u32::from(half(item)));
    out.extend(items.chunks(2).map(word));
}
