//! Draws the library's debug layers.

use super::{Canvas, Color};
use nav_agent::debug::{DrawOptions, Drawing, Layer};
use nav_stream::{Error, World};

/// The most chunks that are tinted in one picture.
const MAX_CHUNKS: u64 = 1 << 20;

/// Draws the quads of `drawing`, then its lines.
pub(crate) fn draw_shapes(canvas: &mut Canvas, drawing: &Drawing) {
    for quad in drawing.quads() {
        let least = f64::from(quad.style.pixels());
        if least > canvas.scale() {
            let [first, _, last, _] = quad.corners();
            canvas.disc(first.towards(last, 0.5), least / 2.0, Color::GROUND.under(quad.color));
        } else {
            canvas.tint(quad.rect, quad.color);
        }
    }
    // A palette has no room for all the mixtures where translucent lines cross.
    for line in drawing.lines() {
        let color = Color::GROUND.under(line.style.color());
        canvas.line(line.from.at, line.to.at, line.style.pixels().into(), color);
    }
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
    let mut drawing = Drawing::default();
    for chunk in world.chunks_in(area).filter_map(|key| world.page_rect(key)?.intersection(area)) {
        part.area = chunk;
        drawing.clear();
        drawing.add_world(world, &part)?;
        draw_shapes(canvas, &drawing);
    }
    Ok(())
}
