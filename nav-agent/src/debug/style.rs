//! What each line and quad stands for, and how to show it.

use super::Layer;

macro_rules! styles {
    ($($name:ident: $layer:ident, $color:literal, $pixels:literal, $label:literal;)*) => {
        /// What a line or quad stands for: one entry of a legend. Its number never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Style {
            $(#[doc = concat!("In [`Layer::", stringify!($layer), "`]: ", $label, ".")] $name,)*
        }

        impl Style {
            /// Every style, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The layer that it belongs to.
            pub const fn layer(self) -> Layer {
                match self { $(Self::$name => Layer::$layer,)* }
            }

            /// Red, green, blue and opacity.
            pub const fn color(self) -> [u8; 4] {
                u32::to_be_bytes(match self { $(Self::$name => $color,)* })
            }

            /// In pixels, a good width for a line, or the least side for a quad that marks a spot.
            /// It is 0 for a quad that tints an area.
            pub const fn pixels(self) -> f32 {
                match self { $(Self::$name => $pixels,)* }
            }

            /// A few words for a legend.
            pub const fn label(self) -> &'static str {
                match self { $(Self::$name => $label,)* }
            }
        }
    };
}

styles! {
    Impassable:    Cells,     0x1b1b22b0, 0.0, "impassable";
    Cheap:         Cells,     0x4cc9f0b0, 0.0, "cost below 1";
    Plain:         Cells,     0x80d070b0, 0.0, "cost 1";
    Dear:          Cells,     0xf5d142b0, 0.0, "cost up to 3";
    Dearer:        Cells,     0xf08a30b0, 0.0, "cost up to 10";
    Dearest:       Cells,     0xc8283cb0, 0.0, "cost above 10";
    Island:        Islands,   0x7a6ff090, 0.0, "island (one colour each)";
    StartIsland:   Islands,   0xb478ff80, 0.0, "island of the start";
    GoalIsland:    Islands,   0xff5028a0, 0.0, "island of the goal";
    OnDisk:        Chunks,    0x10101870, 0.0, "chunk on disk";
    Resident:      Chunks,    0x30d07030, 0.0, "resident chunk";
    Changed:       Chunks,    0xff8c0060, 0.0, "changed chunk";
    Active:        Chunks,    0x00a0ff50, 0.0, "active chunk";
    ChunkBorder:   Chunks,    0x20203080, 1.0, "chunk border";
    Edge:          Edges,     0x3c50b440, 1.0, "edge in a cluster";
    ClusterBorder: Portals,   0x28327860, 1.0, "cluster border";
    Portal:        Portals,   0x2832a0ff, 3.0, "portal";
    Obstacle:      Obstacles, 0xe6197dff, 2.0, "obstacle";
    CostVolume:    Obstacles, 0xc87800ff, 2.0, "cost volume";
    GroundVolume:  Obstacles, 0x008c78ff, 2.0, "ground volume";
    Link:          Links,     0x963cc8ff, 2.0, "link";
    ClosedLink:    Links,     0x78707dff, 1.0, "link that can't be taken";
    Closed:        Search,    0xff7800ff, 6.0, "expanded";
    Open:          Search,    0x00a0b4ff, 6.0, "still open";
    Window:        Repair,    0x00b4dc24, 0.0, "D* Lite window";
    Repaired:      Repair,    0xffd20078, 0.0, "repaired by D* Lite";
    CoarseRoute:   Routes,    0xf58c1eff, 2.0, "coarse route";
    Route:         Routes,    0xd62839ff, 2.5, "refined route";
    RouteLink:     Routes,    0x963cc8ff, 3.0, "link on a route";
    Corners:       Routes,    0x145adcff, 1.5, "an agent's next corners";
    Moving:        Agents,    0x145adcff, 3.0, "moving";
    Waiting:       Agents,    0xe69600ff, 3.0, "waiting";
    Arrived:       Agents,    0x148c46ff, 3.0, "arrived";
    Unreachable:   Agents,    0xdc1414ff, 3.0, "goal unreachable";
    Velocity:      Agents,    0x14141eff, 1.5, "velocity (half a second)";
    ClosedCells:   Search,    0xff780060, 0.0, "expanded cells";
    OpenCells:     Search,    0x00a0b490, 0.0, "cells still open";
}
