//! Reducing a picture that was drawn larger than it is wanted.

use glam::{Vec3, Vec4};
use image::{ImageBuffer, Pixel, Rgba, Rgba32FImage, RgbaImage};

use crate::color::linear_table;
use crate::pool::Pool;
use crate::target::Target;

/// The mean of each square of `factor` pixels a side, as sRGB.
pub(super) fn to_srgb(target: &Target, factor: u32, pool: &Pool) -> RgbaImage {
    if factor == 1 {
        return target.to_image();
    }
    reduce(target, factor, pool, |mean| {
        let [red, green, blue] = mean.truncate().to_array().map(nearest_srgb);
        [red, green, blue, (mean.w * 255.0 + 0.5) as u8]
    })
}

/// The mean of each square of `factor` pixels a side, in linear light.
pub(super) fn to_linear(target: &Target, factor: u32, pool: &Pool) -> Rgba32FImage {
    reduce(target, factor, pool, |mean| mean.to_array())
}

fn reduce<T: Send>(
    target: &Target,
    factor: u32,
    pool: &Pool,
    store: impl Fn(Vec4) -> [T; 4] + Sync,
) -> ImageBuffer<Rgba<T>, Vec<T>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let mut picture = ImageBuffer::new(target.width() / factor, target.height() / factor);
    let (width, factor) = (picture.width() as usize, factor as usize);
    pool.for_each_chunk(picture.as_chunks_mut().0, width, |y, row| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let starts = (0..factor).map(|line| ((y * factor + line) * width + x) * factor);
            let samples = starts.flat_map(|start| start..start + factor);
            *pixel = store(mean(samples.map(|index| target.pixel(index).into())));
        }
    });
    picture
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

fn nearest_srgb(linear: f32) -> u8 {
    let table = linear_table();
    let above = table.partition_point(|&step| step < linear).clamp(1, 255);
    above as u8 - u8::from(linear - table[above - 1] < table[above] - linear)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reduced(samples: [[u8; 4]; 4]) -> [u8; 4] {
        let mut target = Target::new(2, 2).unwrap();
        target.color.copy_from_slice(&samples.map(u32::from_le_bytes));
        to_srgb(&target, 2, &Pool::new(1).unwrap())[(0, 0)].0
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
