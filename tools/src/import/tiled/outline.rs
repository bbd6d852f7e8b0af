//! The outlines of Tiled's objects and tiles, in pixels.

use std::f64::consts::FRAC_PI_2;
use tiled::{ObjectAlignment, ObjectData, ObjectShape, Tile, Tileset};

pub(super) type Pixel = [f64; 2];

/// The corners of a polygon, or the ends of one stretch of a line.
pub(super) type Outline = Vec<Pixel>;

/// An object's own shape in its layer. Points and texts have none.
pub(super) fn of_object(object: &ObjectData) -> Vec<Outline> {
    let pixel = |x: f32, y: f32| [x, y].map(f64::from);
    let list = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| pixel(x, y)).collect();
    let outlines = match &object.shape {
        &ObjectShape::Rect { width, height } if width != 0.0 || height != 0.0 => {
            vec![rectangle(pixel(width, height))]
        }
        &ObjectShape::Ellipse { width, height } => {
            vec![rounded(pixel(width, height), pixel(width / 2.0, height / 2.0))]
        }
        &ObjectShape::Capsule { width, height } => {
            vec![rounded(pixel(width, height), [f64::from(width.min(height)) / 2.0; 2])]
        }
        ObjectShape::Polygon { points } => vec![list(points)],
        ObjectShape::Polyline { points } => points.windows(2).map(list).collect(),
        _ => Vec::new(),
    };
    mapped(outlines, place(object))
}

/// From an object's own coordinates to its layer's.
pub(super) fn place(object: &ObjectData) -> impl Fn(Pixel) -> Pixel + use<> {
    let (sin, cos) = libm::sincos(f64::from(object.rotation).to_radians());
    let [left, top] = [object.x, object.y].map(f64::from);
    move |[x, y]| [left + x * cos - y * sin, top + x * sin + y * cos]
}

pub(super) fn mapped(mut outlines: Vec<Outline>, map: impl Fn(Pixel) -> Pixel) -> Vec<Outline> {
    outlines.iter_mut().flatten().for_each(|point| *point = map(*point));
    outlines
}

pub(super) fn rectangle([width, height]: Pixel) -> Outline {
    vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]]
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

/// The size of a tile's image. A tileset needn't list the tiles that it has nothing to say about.
pub(super) fn tile_size(tileset: &Tileset, tile: Option<&Tile>) -> Pixel {
    let own =
        tile.and_then(|tile| tile.image_rect).map(|rect| [rect.width, rect.height].map(f64::from));
    own.unwrap_or([tileset.tile_width, tileset.tile_height].map(f64::from))
        .map(|side| side.max(1.0))
}

/// A tile's collision shapes as shares of its image, after its diagonal, horizontal and vertical
/// flips, which apply in that order.
pub(super) fn of_tile(tile: &Tile, [diagonal, horizontal, vertical]: [bool; 3]) -> Vec<Outline> {
    let [width, height] = tile_size(tile.tileset(), Some(tile));
    let objects = tile.collision.iter().flat_map(|layer| layer.object_data());
    mapped(objects.flat_map(of_object).collect(), |[x, y]| {
        let [x, y] = if diagonal { [y / height, x / width] } else { [x / width, y / height] };
        [if horizontal { 1.0 - x } else { x }, if vertical { 1.0 - y } else { y }]
    })
}

/// The point of a tile object's image that its position refers to, as shares of the image.
pub(super) fn anchor(alignment: ObjectAlignment) -> Pixel {
    match alignment {
        ObjectAlignment::TopLeft => [0.0, 0.0],
        ObjectAlignment::Top => [0.5, 0.0],
        ObjectAlignment::TopRight => [1.0, 0.0],
        ObjectAlignment::Left => [0.0, 0.5],
        ObjectAlignment::Center => [0.5, 0.5],
        ObjectAlignment::Right => [1.0, 0.5],
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => [0.0, 1.0],
        ObjectAlignment::Bottom => [0.5, 1.0],
        ObjectAlignment::BottomRight => [1.0, 1.0],
    }
}
