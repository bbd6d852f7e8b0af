//! Draws the library's debug layers.

use super::{Canvas, Color, Floor, Key, Projector, Segment, Shapes};
use nav_agent::debug::{DrawOptions, Drawing, Layer, Style};
use nav_stream::{Error, World};

/// The most chunks that are tinted in one picture.
const MAX_CHUNKS: u64 = 1 << 20;

/// Draws the quads of `shapes`, then its lines.
pub(crate) fn draw_shapes(canvas: &mut Canvas, shapes: &Shapes) {
    for quad in &shapes.quads {
        let least = f64::from(quad.style.pixels());
        if least > canvas.scale() {
            let [first, _, last, _] = quad.corners();
            canvas.disc(first.towards(last, 0.5), least / 2.0, Color::GROUND.under(quad.color));
        } else {
            canvas.tint(quad.rect, quad.color);
        }
    }
    // A palette has no room for all the mixtures where translucent lines cross.
    for &Segment { ends: [from, to], style, is_covered } in &shapes.segments {
        match is_covered {
            true => canvas.line(from, to, 1.0, covered_color(style)),
            false => canvas.line(from, to, style.pixels().into(), Key::from(style).color),
        }
    }
}

/// The legend's entry for the thin, pale lines of what is covered.
pub(crate) fn covered_key() -> Key {
    Key { thickness: 2, ..Key::area("under a floor", covered_color(Style::Route)) }
}

fn covered_color(style: Style) -> Color {
    Key::from(style).color.mixed(Color::WHITE, 0.35)
}

/// Draws the layers cells and islands, if `options` has them. It goes chunk by chunk, so that a
/// region of any size takes little memory.
///
/// # Errors
/// If a file can't be loaded, or the region has over a million chunks.
pub(crate) fn draw_tints(
    canvas: &mut Canvas,
    world: &World,
    options: &DrawOptions,
    floor: Floor,
) -> Result<(), Error> {
    let mut part = *options;
    part.layers = options.layers.iter().filter(|&layer| layer <= Layer::Islands).collect();
    part.limit = usize::MAX;
    let (Some(layer), Some(area)) =
        (part.layers.iter().next(), options.area.intersection(world.bounds()))
    else {
        return Ok(());
    };
    if area.area() / u64::from(world.chunk_size()).pow(2) > MAX_CHUNKS {
        let name = layer.name();
        return Err(Error::Invalid(format!("the layer {name} covers at most {MAX_CHUNKS} chunks")));
    }
    let (mut drawing, mut searcher) = (Drawing::default(), world.searcher());
    searcher.set_profile(options.profile)?;
    for chunk in world.chunks_in(area).filter_map(|key| world.page_rect(key)?.intersection(area)) {
        part.area = chunk;
        drawing.clear();
        drawing.add_world(world, &part)?;
        let shapes = searcher.read(|it| Projector::new(it, floor, chunk).finish(&drawing))?;
        draw_shapes(canvas, &shapes);
    }
    Ok(())
}
