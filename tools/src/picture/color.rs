//! The colours that pictures share.

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

impl Color {
    /// Nothing to stand on, and whatever lies outside the world.
    pub const BLOCKED: Self = Self([74, 72, 78]);
    /// Plain ground.
    pub const GROUND: Self = Self([206, 220, 170]);
    /// A route.
    pub const ROUTE: Self = Self([214, 40, 57]);
    /// A route that is only coarse, or no longer followed.
    pub const FAINT_ROUTE: Self = Self([245, 160, 60]);
    /// A link that a route takes.
    pub const LINK: Self = Self([150, 60, 200]);
    /// Where a route starts.
    pub const START: Self = Self([20, 90, 220]);
    /// Sets marks off from the ground.
    pub const WHITE: Self = Self([255, 255, 255]);

    /// The usual colour of a terrain, if its name is a common one.
    pub fn of_terrain(name: &str) -> Option<Self> {
        Some(match name {
            "blocked" => Self::BLOCKED,
            "ground" => Self::GROUND,
            "swamp" => Self([140, 170, 140]),
            "water" => Self([110, 165, 215]),
            "road" => Self([250, 240, 215]),
            "bridge" => Self([150, 100, 50]),
            "forest" => Self([85, 135, 85]),
            "building" => Self([150, 105, 90]),
            _ => return None,
        })
    }

    /// This colour with `share` (0 to 1) of `other` mixed in.
    pub fn mixed(self, other: Self, share: f64) -> Self {
        let mix = |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * share).round();
        Self([0, 1, 2].map(|channel| mix(self.0[channel], other.0[channel]) as u8))
    }

    /// This colour under one of red, green, blue and opacity.
    pub fn under(self, [red, green, blue, opacity]: [u8; 4]) -> Self {
        self.mixed(Self([red, green, blue]), f64::from(opacity) / 255.0)
    }

    pub(super) fn difference(self, other: Self) -> u32 {
        self.0.iter().zip(other.0).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    }
}
