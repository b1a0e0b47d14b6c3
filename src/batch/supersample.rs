//! Reducing a picture that was drawn larger than it is wanted.

use glam::{Vec3, Vec4};

use crate::color::nearest_srgb8;
use crate::pool::Pool;
use crate::target::{Format, Target};

/// Fills `reduced` with the mean of each square of `factor` pixels a side, in the target's format.
pub(crate) fn reduce(target: &Target, factor: u32, reduced: &mut [u32], pool: &Pool) {
    let (width, factor) = ((target.width() / factor) as usize, factor as usize);
    let words = target.format().color_words();
    pool.for_each_chunk(reduced, width * words, |y, row| {
        for (x, pixel) in row.chunks_exact_mut(words).enumerate() {
            let starts = (0..factor).map(|line| ((y * factor + line) * width + x) * factor);
            let samples = starts.flat_map(|start| start..start + factor);
            let mean = mean(samples.map(|index| target.pixel(index).into()));
            if target.format() == Format::Float {
                pixel.copy_from_slice(&mean.to_array().map(f32::to_bits));
            } else {
                let [red, green, blue] = mean.truncate().to_array().map(nearest_srgb8);
                pixel[0] = u32::from_ne_bytes([red, green, blue, (mean.w * 255.0 + 0.5) as u8]);
            }
        }
    });
}

/// Weights colours by their alpha, so that what is transparent leaves no dark fringe.
fn mean(samples: impl Iterator<Item = Vec4>) -> Vec4 {
    let (mut light, mut alpha, mut count) = (Vec3::ZERO, 0.0, 0.0);
    for sample in samples {
        light += sample.truncate() * sample.w;
        alpha += sample.w;
        count += 1.0;
    }
    if alpha > 0.0 { (light / alpha).extend(alpha / count) } else { Vec4::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reduced(samples: [[u8; 4]; 4]) -> [u8; 4] {
        let mut target = Target::new(2, 2).unwrap();
        target.color.copy_from_slice(&samples.map(u32::from_le_bytes));
        let mut pixel = [0];
        reduce(&target, 2, &mut pixel, &Pool::new(1).unwrap());
        pixel[0].to_ne_bytes()
    }

    #[test]
    fn a_flat_colour_stays_as_it_is() {
        assert!((0..=255).all(|byte| reduced([[byte, 0, 255, 255]; 4]) == [byte, 0, 255, 255]));
    }

    #[test]
    fn light_is_averaged_and_edges_keep_their_colour() {
        let (white, black, nothing) = ([255; 4], [0, 0, 0, 255], [0; 4]);
        assert_eq!(reduced([white, black, white, black]), [188, 188, 188, 255]);
        assert_eq!(reduced([white, nothing, nothing, nothing]), [255, 255, 255, 64]);
    }
}
