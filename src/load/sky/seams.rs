//! Turning and swapping the faces of a cube until their edges meet.
//!
//! Skybox sets disagree on which of two faces is the front, and on which way up the top, the
//! bottom and the back of a vertical cross are stored. Only the pictures can tell.

use glam::{Vec2, Vec3};
use image::{DynamicImage, GenericImageView};

use crate::environment::image::{FACES, cube_uv};

const TOP: usize = 2;
const BOTTOM: usize = 3;
const FRONT: usize = 4;
const BACK: usize = 5;

const SAMPLES_PER_EDGE: usize = 32;

/// Faces move only if that leaves less than this share of the mismatch along their edges.
const DECISIVE: f32 = 0.4;

/// For each side of the cube: the picture that it shows, and its clockwise quarter turns.
type Arrangement = [(usize, u8); 6];

const AS_NAMED: Arrangement = [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)];

/// Rearranges `faces` if another convention makes their edges meet far better.
pub(super) fn close(faces: &mut [DynamicImage; 6]) {
    let mismatch = |arrangement: &Arrangement| mismatch(faces, arrangement);
    let scored = conventions().map(|arrangement| (mismatch(&arrangement), arrangement));
    let best = scored.min_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, best)) = best.filter(|best| best.0 < DECISIVE * mismatch(&AS_NAMED)) else {
        return;
    };
    *faces = best.map(|(picture, turns)| {
        let picture = std::mem::take(&mut faces[picture]);
        match turns {
            1 => picture.rotate90(),
            2 => picture.rotate180(),
            3 => picture.rotate270(),
            _ => picture,
        }
    });
}

fn conventions() -> impl Iterator<Item = Arrangement> {
    (0..64).map(|choice: u8| {
        let mut arrangement = AS_NAMED;
        arrangement[TOP].1 = choice & 3;
        arrangement[BOTTOM].1 = choice >> 2 & 3;
        arrangement[BACK].1 = if choice & 32 != 0 { 2 } else { 0 };
        if choice & 16 != 0 {
            arrangement.swap(FRONT, BACK);
        }
        arrangement
    })
}

/// The sum of the differences in colour across the cube's edges.
fn mismatch(faces: &[DynamicImage; 6], arrangement: &Arrangement) -> f32 {
    let color = |direction| {
        let (side, uv) = cube_uv(direction);
        let (picture, turns) = arrangement[side];
        texel(&faces[picture], (0..turns).fold(uv, |uv, _| Vec2::new(uv.y, 1.0 - uv.x)))
    };
    let mut sum = 0.0;
    for face in FACES {
        for step in 0..SAMPLES_PER_EDGE {
            let t = (step as f32 + 0.5) / SAMPLES_PER_EDGE as f32;
            for uv in [[t, 0.0], [t, 1.0], [0.0, t], [1.0, t]] {
                let (edge, nudge) = (face.direction(uv.into()), face.forward * 1e-5);
                sum += (color(edge + nudge) - color(edge - nudge)).abs().element_sum();
            }
        }
    }
    sum
}

fn texel(picture: &DynamicImage, uv: Vec2) -> Vec3 {
    let side = picture.width();
    let [x, y] = uv.to_array().map(|t| ((t * side as f32) as u32).min(side - 1));
    match picture {
        // Compressed, so that a sun on an edge does not outvote the rest.
        DynamicImage::ImageRgb32F(linear) => Vec3::from(linear[(x, y)].0).map(|c| c / (1.0 + c)),
        _ => Vec3::from_slice(&picture.get_pixel(x, y).0.map(f32::from)),
    }
}
