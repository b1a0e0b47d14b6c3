//! From a panorama or a cube to a sphere map.

use std::f32::consts::{PI, TAU};

use image::DynamicImage;

use super::image::Projection;
use super::shared_exponent::{Sum, encode};
use super::sphere_map::{Field, SphereMap, unfold};
use crate::color::linear_from_srgb8;
use crate::math::{F32, I32, Simd, Vec2, Vec3, vec2, vec3};
use crate::pool::Pool;
use crate::simd::{Buffer, LANES, Level, dispatch};
use crate::texture::face_coordinates;

/// The fewest and the most cells on a side of the sharp map.
pub const MIN_CELLS: u32 = 512;
const MAX_CELLS: u32 = 4096;

/// A panorama, or six faces one under the other, in words.
struct Pictures {
    words: Buffer,
    width: i32,
    height: i32,
    is_cube: bool,
}

pub fn resample(projection: &Projection, pool: &Pool) -> SphereMap {
    let (images, texels_around) = match projection {
        Projection::Panorama(image) => (std::slice::from_ref(image), image.width()),
        Projection::Cube(faces) => (&faces[..], faces[0].width().saturating_mul(4)),
    };
    let (width, height) = (images[0].width() as usize, images[0].height() as usize);
    let mut words = Buffer::zeroed(width * height * images.len() + 3);
    for (image, words) in images.iter().zip(words.chunks_exact_mut(width * height)) {
        pool.for_each_chunk(words, 1 << 14, |chunk, words| {
            dispatch!(Level::default(), |simd| encode_pixels(simd, image, chunk << 14, words));
        });
    }
    let pictures =
        Pictures { words, width: width as i32, height: height as i32, is_cube: images.len() == 6 };

    // The horizon is 2.8 sides long, so this keeps at least two texels for each of the picture's.
    let cells = (texels_around / 4 * 3).clamp(MIN_CELLS, MAX_CELLS).next_power_of_two();
    SphereMap::new(cells as i32, &pictures, pool)
}

#[inline(always)]
fn encode_pixels<S: Simd>(_: S, image: &DynamicImage, first: usize, words: &mut [u32]) {
    for (start, words) in (first..).step_by(LANES).zip(words.chunks_mut(LANES)) {
        let mut channels = [[0.0; LANES]; 3];
        for lane in 0..words.len() {
            [channels[0][lane], channels[1][lane], channels[2][lane]] = match image {
                DynamicImage::ImageRgb32F(floats) => floats.as_raw().as_chunks().0[start + lane],
                bytes => linear_from_srgb8(bytes.as_bytes().as_chunks().0[start + lane]).into(),
            };
        }
        let light =
            vec3::<S>(F32::load(&channels[0]), F32::load(&channels[1]), F32::load(&channels[2]));
        words.copy_from_slice(bytemuck::cast_slice(&encode(light).to_array()[..words.len()]));
    }
}

/// Which picture a direction is in, and where, from 0 to 1 from its top left.
#[inline(always)]
fn find<S: Simd>(Vec3 { x, y, z }: Vec3<S>, is_cube: bool) -> (I32<S>, Vec2<S>) {
    if is_cube {
        // OpenGL's cube is left-handed: seen from inside, every face would be mirrored.
        return face_coordinates(vec3(x, y, -z));
    }
    let from_top = vec2(x, z).length().atan2(y);
    (I32::splat(0), vec2(z.atan2(x).mul_add(1.0 / TAU, 0.5), from_top * (1.0 / PI)))
}

impl Field for Pictures {
    #[inline(always)]
    fn light<S: Simd>(&self, place: Vec2<S>) -> Vec3<S> {
        let (picture, uv) = find(unfold(place), self.is_cube);
        let position = uv.mul_add(glam::ivec2(self.width, self.height).as_vec2(), -0.5);
        let (x, y) = (position.x.floor().to_i32(), position.y.floor().to_i32());
        let (last, bottom) = (self.width - 1, self.height - 1);
        let (before_first, after_last) = if self.is_cube { (0, last) } else { (last, 0) };
        let columns =
            [x.min(last).if_else(x.gt(-1), before_first), (x + 1).if_else(x.lt(last), after_last)];
        let rows = [y.clamp(0, bottom), (y + 1).clamp(0, bottom)];
        let mut words = [I32::splat(0); 4];
        for (tap, word) in words.iter_mut().enumerate() {
            let row = picture * self.height + rows[tap / 2];
            *word = (row * self.width + columns[tap % 2]).gather(&self.words)[0];
        }
        let mut sum = Sum::zero();
        sum.add_bilinear(words, [position.x.fract(), position.y.fract()], F32::splat(1.0));
        sum.light()
    }
}
