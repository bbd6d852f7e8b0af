//! The parts of a drawing that can be switched on and off.

/// A part of a drawing. Its number is its bit in [`Layers`], and never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// Cells by walkability and cost.
    Cells,
    /// The sets of cells between which there is no route.
    Islands,
    /// Chunks: on disk, resident, active for an agent, changed.
    Chunks,
    /// The costs that each cluster of one level holds, as lines between its portals.
    Edges,
    /// The clusters of one level, and the ways between them.
    Portals,
    /// Obstacles, committed or not.
    Obstacles,
    /// Links, committed or not.
    Links,
    /// What a search has expanded, and what was still open.
    Search,
    /// The windows of agents' D* Lite searches, and the cells that they repaired.
    Repair,
    /// Routes, coarse and refined.
    Routes,
    /// Agents' bodies and velocities.
    Agents,
}

impl Layer {
    /// Every layer, from the bottom up.
    pub const ALL: &[Self] = &[
        Self::Cells,
        Self::Islands,
        Self::Chunks,
        Self::Edges,
        Self::Portals,
        Self::Obstacles,
        Self::Links,
        Self::Search,
        Self::Repair,
        Self::Routes,
        Self::Agents,
    ];

    /// Its name in lower case, for a menu or a console command.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cells => "cells",
            Self::Islands => "islands",
            Self::Chunks => "chunks",
            Self::Edges => "edges",
            Self::Portals => "portals",
            Self::Obstacles => "obstacles",
            Self::Links => "links",
            Self::Search => "search",
            Self::Repair => "repair",
            Self::Routes => "routes",
            Self::Agents => "agents",
        }
    }

    /// The layer with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|layer| layer.name() == name)
    }
}

/// A set of [`Layer`]s; by default, none. Collect one from an iterator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layers(u32);

impl Layers {
    /// The set in which bit `layer as u32` stands for each layer. Other bits are ignored.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits & ((1 << Layer::ALL.len()) - 1))
    }

    /// Whether `layer` is on.
    pub const fn contains(self, layer: Layer) -> bool {
        self.0 >> layer as u32 & 1 == 1
    }

    /// The layers that are on, from the bottom up.
    pub fn iter(self) -> impl Iterator<Item = Layer> {
        Layer::ALL.iter().copied().filter(move |&layer| self.contains(layer))
    }
}

impl FromIterator<Layer> for Layers {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Self {
        Self(layers.into_iter().fold(0, |bits, layer| bits | 1 << layer as u32))
    }
}
