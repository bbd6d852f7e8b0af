//! Where a volume lies, in cells and metres.

use super::config::{List, Placed, VolumeConfig, position};
use super::error::{ImportError, Result, ensure, fault};
use nav_core::{MAX_COORDINATE, Point, Rect, Up};
use nav_stream::{Shape, WorldSpec};

/// An edge that is this near to a cell's, in cells, lies on it.
const SLACK: f64 = 1e-6;

/// The volume's shape, and the heights that it is limited to.
pub(super) fn of(config: &VolumeConfig, spec: &WorldSpec) -> Result<(Shape, Option<[f64; 2]>)> {
    let (space, transform) = (spec.space, spec.transform());
    let point = |level| transform.to_point(position(space, level, 0.0));
    let height = |up| transform.to_height(position(space, [0.0; 2], up));
    let mut heights = config.heights.map(|heights| match heights {
        Placed::Cells(metres) => metres.numbers(),
        Placed::Engine(units) => units.numbers().map(height),
    });
    ensure!(heights.is_none_or(|[low, high]| low <= high), "`heights` must give the lower first");
    ensure!(
        config.centre.is_some() == config.size.is_some()
            && (config.size.is_some() || config.degrees.is_none()),
        "a box needs both `centre` and `size`"
    );
    let shape = match (config.rect, config.circle, &config.polygon, config.centre.zip(config.size))
    {
        // A baked rectangle may be larger than a change at run time, so it isn't validated.
        (Some(Placed::Cells(List([x0, y0, x1, y1]))), None, None, None) => {
            ensure!(x0 <= x1 && y0 <= y1, "`rect` must give its top left cell first");
            return Ok((Rect::new(x0, y0, x1, y1).into(), heights));
        }
        (Some(Placed::Engine(corners)), None, None, None) => {
            let [x0, y0, x1, y1] = corners.numbers();
            ensure!(x0 != x1 && y0 != y1, "`rect` has no area; give two opposite corners");
            let [a, b] = [point([x0, y0]), point([x1, y1])];
            if !config.hole {
                return Ok((cells_between(a, b).into(), heights));
            }
            // A hole takes only the cells whose centres it holds, so it needs its exact edges.
            let size = [(b.x - a.x).abs(), (b.y - a.y).abs()];
            Shape::Box { centre: a.towards(b, 0.5), size, angle: 0.0 }
        }
        (None, Some(Placed::Cells(circle)), None, None) => {
            let [x, y, radius] = circle.numbers();
            Shape::Circle { centre: Point::new(x, y), radius }
        }
        (None, Some(Placed::Engine(circle)), None, None) => {
            let [x, y, radius] = circle.numbers();
            Shape::Circle { centre: point([x, y]), radius: in_cells(radius, spec) }
        }
        (None, None, Some(Placed::Cells(corners)), None) => {
            Shape::Polygon(corners.iter().map(|&List([x, y])| Point::new(x.0, y.0)).collect())
        }
        (None, None, Some(Placed::Engine(corners)), None) => {
            Shape::Polygon(corners.iter().map(|corner| point(corner.numbers())).collect())
        }
        (None, None, None, Some((centre, size))) => {
            ensure!(heights.is_none(), "a box has its own heights; leave `heights` out");
            let (centre, [width, y, z]) = (centre.numbers(), size.numbers());
            let (depth, tall) = if space.up == Up::Y { (z, y) } else { (y, z) };
            ensure!(width.min(depth).min(tall) > 0.0, "each side of `size` must be above 0");
            let half = tall / 2.0 / space.units_per_metre;
            heights = Some([-half, half].map(|rise| transform.to_height(centre) + rise));
            // Columns, rows and heights are a mirror image of some engines' axes.
            let sense = if (space.up == Up::Y) != space.flip_rows { -1.0 } else { 1.0 };
            Shape::Box {
                centre: transform.to_point(centre),
                size: [width, depth].map(|side| in_cells(side, spec)),
                angle: sense * config.degrees.map_or(0.0, |degrees| degrees.0.to_radians()),
            }
        }
        _ => {
            return Err(fault!(
                "a volume needs exactly one of `rect`, `circle` and `polygon`, or `centre` and `size`"
            ));
        }
    };
    shape.validate().map_err(ImportError::new)?;
    Ok((shape, heights))
}

/// A length of the engine's in cells.
pub(super) fn in_cells(length: f64, spec: &WorldSpec) -> f64 {
    length / (spec.cell_size * spec.space.units_per_metre)
}

/// The cells that the rectangle between two opposite corners overlaps.
fn cells_between(a: Point, b: Point) -> Rect {
    let cell = |at: f64| at.floor().clamp(-f64::from(MAX_COORDINATE), MAX_COORDINATE.into()) as i32;
    let [x0, y0] = [a.x.min(b.x), a.y.min(b.y)].map(|low| cell(low + SLACK));
    let [x1, y1] = [a.x.max(b.x), a.y.max(b.y)].map(|high| cell(high - SLACK));
    Rect::new(x0, y0, x1.max(x0), y1.max(y0))
}
