//! The outlines of Tiled's objects and tiles, in pixels.

use crate::import::error::{Result, fault};
use crate::import::xml::Element;
use std::f64::consts::FRAC_PI_2;

pub(super) type Pixel = [f64; 2];

/// The corners of a polygon, or the ends of one stretch of a line.
pub(super) type Outline = Vec<Pixel>;

/// How a map's grid is shown on the screen, whose origin is the top corner of tile 0, 0.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The size of a tile on the screen.
    pub(super) tile: Pixel,
    pub(super) is_isometric: bool,
}

impl View {
    /// The size of a tile on the grid, where objects have their coordinates.
    pub(super) fn square(self) -> Pixel {
        if self.is_isometric { [self.tile[1]; 2] } else { self.tile }
    }

    fn to_screen(self, [x, y]: Pixel) -> Pixel {
        let [width, height] = self.tile;
        if self.is_isometric { [(x - y) * width / height / 2.0, (x + y) / 2.0] } else { [x, y] }
    }

    pub(super) fn to_grid(self, [x, y]: Pixel) -> Pixel {
        let across = x * self.tile[1] / self.tile[0];
        if self.is_isometric { [y + across, y - across] } else { [x, y] }
    }

    /// The ground under an image with this top left corner and size. An isometric image shows
    /// height too, and stands on a diamond as wide as itself.
    pub(super) fn footprint(self, [[left, top], [width, height]]: [Pixel; 2]) -> Outline {
        let (right, bottom) = (left + width, top + height);
        if !self.is_isometric {
            return vec![[left, top], [right, top], [right, bottom], [left, bottom]];
        }
        let (middle, half) = (left + width / 2.0, width * self.tile[1] / self.tile[0] / 2.0);
        vec![
            [middle, bottom - 2.0 * half],
            [right, bottom - half],
            [middle, bottom],
            [left, bottom - half],
        ]
    }

    /// The footprint of an image at tile 0, 0 of a layer. It is at least a tile, and is rounded to
    /// whole cells, so that an overhang of a few pixels doesn't take the neighbours.
    pub(super) fn footprint_on_layer(self, [corner, size]: [Pixel; 2], cell: Pixel) -> Outline {
        let [width, height] = self.tile;
        if self.is_isometric {
            let wide = (size[0] / width).round().max(1.0) * width;
            return self.footprint([[-wide / 2.0, 0.0], [wide, height]]);
        }
        let round = |axis: usize, pixels: f64| (pixels / cell[axis]).round() * cell[axis];
        let (left, bottom) = (round(0, corner[0]), round(1, corner[1] + size[1]));
        let right = round(0, corner[0] + size[0]).max(left + width);
        let top = round(1, corner[1]).min(bottom - height);
        self.footprint([[left, top], [right - left, bottom - top]])
    }
}

/// An object's own shape on the screen. Points and texts have none.
pub(super) fn of_object(object: &Element, view: View) -> Result<Vec<Outline>> {
    let size @ [width, height]: Pixel = object.pair(["width", "height"])?;
    let shape =
        object.children.iter().find(|child| child.name != "properties" && child.name != "image");
    let outlines = match shape.map(|shape| (shape.name.as_str(), shape)) {
        Some(("ellipse", _)) => vec![rounded(size, [width / 2.0, height / 2.0])],
        Some(("capsule", _)) => vec![rounded(size, [width.min(height) / 2.0; 2])],
        Some(("polygon", shape)) => vec![points(shape)?],
        Some(("polyline", shape)) => points(shape)?.windows(2).map(Vec::from).collect(),
        Some(("point" | "text", _)) => Vec::new(),
        _ if size == [0.0; 2] => Vec::new(),
        _ => vec![vec![[0.0, 0.0], [width, 0.0], size, [0.0, height]]],
    };
    let place = place(object, view)?;
    Ok(mapped(outlines, |point| place(view.to_screen(point))))
}

fn points(shape: &Element) -> Result<Outline> {
    let point = |text: &str| {
        let point =
            text.split_once(',').and_then(|(x, y)| Some([x.parse().ok()?, y.parse().ok()?]));
        point.ok_or_else(|| {
            shape.blame(fault!("\"{text:.30}\" is no point; save the map again in Tiled"))
        })
    };
    shape.get("points").unwrap_or_default().split_whitespace().map(point).collect()
}

/// Turns pixels of the screen round an object's position, and moves them there.
pub(super) fn place(object: &Element, view: View) -> Result<impl Fn(Pixel) -> Pixel + use<>> {
    let (sin, cos) = libm::sincos(object.number("rotation")?.unwrap_or(0f64).to_radians());
    let [left, top] = view.to_screen(object.pair(["x", "y"])?);
    Ok(move |[x, y]: Pixel| [left + x * cos - y * sin, top + x * sin + y * cos])
}

pub(super) fn mapped(mut outlines: Vec<Outline>, map: impl Fn(Pixel) -> Pixel) -> Vec<Outline> {
    outlines.iter_mut().flatten().for_each(|point| *point = map(*point));
    outlines
}

/// A rectangle whose corners are quarters of an ellipse.
fn rounded([width, height]: Pixel, [across, down]: Pixel) -> Outline {
    const STEPS: u8 = 16;
    let (right, bottom) = (width - across, height - down);
    let centres = [[right, bottom], [across, bottom], [across, down], [right, down]];
    let arc = |(quarter, [x, y]): (u8, Pixel)| {
        (0..=STEPS).map(move |step| {
            let (sin, cos) =
                libm::sincos(f64::from(quarter * STEPS + step) * FRAC_PI_2 / f64::from(STEPS));
            [x + across * cos, y + down * sin]
        })
    };
    (0..).zip(centres).flat_map(arc).collect()
}
