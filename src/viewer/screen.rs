//! Puts the model's picture and the panel together, as `0x00rrggbb` pixels.

use super::panel::PANEL;
use crate::Target;

/// What shows where there is no picture yet.
const EMPTY: u32 = 0x0f1115;
/// What is behind the side panel. Filling it here spares the painter most of its pixels.
const MARGIN: u32 = u32::from_be_bytes([0, PANEL.r(), PANEL.g(), PANEL.b()]);
const CHECKS: [u32; 2] = [0x5a5d64, 0x464950];
const CHECK_SIZE: usize = 12;

#[derive(Default)]
pub(super) struct Picture {
    pub pixels: Vec<u32>,
    pub size: [u32; 2],
}

impl Picture {
    /// Takes an 8-bit target with straight alpha, and shows what is transparent over checks.
    pub fn of(target: &Target) -> Self {
        let mut picture = Self { pixels: Vec::new(), size: [target.width(), target.height()] };
        target.copy_to_0rgb(&mut picture.pixels);
        let width = target.width() as usize;
        let rows = picture.pixels.chunks_mut(width).zip(rgba(target).chunks(width));
        for (y, (row, source)) in rows.enumerate().filter(|(_, (_, row))| !is_opaque(row)) {
            for (x, (pixel, &[.., alpha])) in row.iter_mut().zip(source).enumerate() {
                let check = CHECKS[(x / CHECK_SIZE + y / CHECK_SIZE) % 2];
                *pixel = scale(*pixel, alpha) + scale(check, 255 - alpha);
            }
        }
        picture
    }

    /// Stretches `scene` over all but the `left` columns, and lays a premultiplied `layer` on top.
    pub fn compose(&mut self, scene: Option<&Self>, left: usize, layer: &Target) {
        self.size = [layer.width(), layer.height()];
        let [width, height] = self.size.map(|side| side as usize);
        self.pixels.resize(width * height, 0);
        for (y, (row, over)) in
            self.pixels.chunks_mut(width).zip(rgba(layer).chunks(width)).enumerate()
        {
            let (margin, viewport) = row.split_at_mut(left.min(width));
            margin.fill(MARGIN);
            match scene {
                Some(scene) => stretch(scene.row(y * scene.size[1] as usize / height), viewport),
                None => viewport.fill(EMPTY),
            }
            overlay(over, row);
        }
    }

    fn row(&self, y: usize) -> &[u32] {
        let width = self.size[0] as usize;
        &self.pixels[y * width..][..width]
    }
}

fn rgba(target: &Target) -> &[[u8; 4]] {
    target.as_bytes().as_chunks().0
}

fn is_opaque(row: &[[u8; 4]]) -> bool {
    row.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24 == 255
}

fn overlay(layer: &[[u8; 4]], row: &mut [u32]) {
    const RUN: usize = 128;
    for (over, under) in layer.chunks(RUN).zip(row.chunks_mut(RUN)) {
        // Most of the layer is empty.
        if *over == [[0; 4]; RUN] {
            continue;
        }
        for (pixel, &[red, green, blue, alpha]) in under.iter_mut().zip(over) {
            // A channel above its alpha would carry into the next one.
            let color = [0, red.min(alpha), green.min(alpha), blue.min(alpha)];
            *pixel = u32::from_be_bytes(color) + scale(*pixel, 255 - alpha);
        }
    }
}

fn stretch(source: &[u32], row: &mut [u32]) {
    if source.len() == row.len() {
        return row.copy_from_slice(source);
    }
    let step = (source.len() << 16) / row.len().max(1);
    row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = source[(x * step) >> 16]);
}

/// Multiplies each channel by `factor` / 255, rounding down, and is exact at 0 and 255.
fn scale(pixel: u32, factor: u8) -> u32 {
    let factor = u32::from(factor) + 1;
    let red_and_blue = ((pixel & 0xff00ff) * factor) & 0xff00_ff00;
    (red_and_blue | ((pixel & 0x00ff00) * factor) & 0x00ff_0000) >> 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_white_leaves_exactly_the_room_that_alpha_needs() {
        for alpha in 0..=255 {
            assert_eq!(scale(0xffffff, 255 - alpha), u32::from(255 - alpha) * 0x010101);
        }
    }

    #[test]
    fn a_coarse_picture_fills_the_viewport() {
        let scene = Picture { pixels: vec![1, 2], size: [2, 1] };
        let mut screen = Picture::default();
        screen.compose(Some(&scene), 1, &Target::new(5, 2).unwrap());
        assert_eq!(screen.pixels, [MARGIN, 1, 1, 2, 2].repeat(2));
        screen.compose(Some(&scene), 9, &Target::new(2, 1).unwrap());
        assert_eq!(screen.pixels, [MARGIN; 2]);
    }
}
