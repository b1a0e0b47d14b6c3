//! Pictures in the 256 colours of a GIF frame.

use color_quant::NeuQuant;
use glam::{IVec4, U8Vec4};

use super::Picture;

/// Reduces a picture to a palette of its own.
pub(super) fn gif_frame(picture: &Picture) -> gif::Frame<'static> {
    const TRANSPARENT: u8 = 255;
    const SAMPLES: usize = 30_000;
    let shown = |pixel: &[u8; 4]| (pixel[3] >= 128).then_some([pixel[0], pixel[1], pixel[2], 255]);
    let mut colors: Vec<_> = picture.as_chunks().0.iter().filter_map(shown).collect();
    let transparent = (colors.len() < picture.len() / 4).then_some(TRANSPARENT);
    if colors.len() < SAMPLES {
        // The palette is learnt, and a small picture alone is too short a lesson.
        colors = colors.iter().copied().cycle().take(SAMPLES).collect();
    }
    let stride = (colors.len() / SAMPLES).clamp(1, 30) as i32;
    let palette = NeuQuant::new(stride, TRANSPARENT.into(), colors.as_flattened());
    let indices = picture.enumerate_pixels().map(|(x, y, pixel)| {
        shown(&pixel.0).map_or(TRANSPARENT, |color| dithered(&palette, color, (x, y)))
    });
    let mut frame = gif::Frame {
        width: picture.width() as u16,
        height: picture.height() as u16,
        dispose: gif::DisposalMethod::Background,
        transparent,
        palette: Some(palette.color_map_rgb()),
        buffer: indices.collect(),
        ..gif::Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

/// Mixes the nearest colour with one on the other side of `color`, in the shares that give its mean.
/// The pattern is Bayer's, so it stays still in motion, and a colour of the palette stays flat.
fn dithered(palette: &NeuQuant, color: [u8; 4], (x, y): (u32, u32)) -> u8 {
    const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    let vector = |color| U8Vec4::from(color).as_ivec4();
    let nearest = |wanted: IVec4| {
        let index =
            palette.index_of(&wanted.clamp(IVec4::ZERO, IVec4::splat(255)).as_u8vec4().to_array());
        (index as u8, vector(palette.lookup(index).unwrap_or(color)))
    };
    let (first, near) = nearest(vector(color));
    let error = vector(color) - near;
    if error.abs().max_element() <= 1 {
        return first;
    }
    let (second, far) = nearest(near + 3 * error);
    let threshold = BAYER[y as usize % 4][x as usize % 4] + 1;
    if 17 * error.dot(far - near) > threshold * far.distance_squared(near) { second } else { first }
}
