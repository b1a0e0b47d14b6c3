//! A target's pixels as pyrender's arrays, the right way up.

use rastile::Target;
use rastile::glam::{DMat4, DVec4, Vec3, dvec3, dvec4};
use rastile::pool::Pool;
use rastile::simd::{F32, I32, Kernel, LANES, Level, Simd};

use super::job::Options;

const ROWS_PER_TASK: usize = 32;

/// The colours, with three or four bytes to a pixel.
pub fn color(target: &Target, channels: usize, pool: &Pool) -> Vec<u8> {
    let width = target.width() as usize;
    flipped(target, width * channels, pool, |y, row| {
        let source = &target.as_bytes()[4 * width * y..][..4 * width];
        if channels == 4 {
            return row.copy_from_slice(source);
        }
        // Two pixels at a time are one shift and two stores.
        let ((pairs, last), (sources, odd)) = (row.as_chunks_mut::<6>(), source.as_chunks::<8>());
        for (pair, &source) in pairs.iter_mut().zip(sources) {
            let both = u64::from_le_bytes(source);
            let packed = both & 0xff_ffff | both >> 8 & !0xff_ffff;
            pair.copy_from_slice(&packed.to_le_bytes()[..6]);
        }
        last.copy_from_slice(&odd[..last.len()]);
    })
}

/// The distances along the view axis, and 0 where nothing is.
pub fn depth(target: &Target, options: &Options, projection: DMat4, pool: &Pool) -> Vec<f32> {
    let (width, height) = (target.width() as usize, f64::from(target.height()));
    let (stored, fraction) = (target.depths().unwrap_or_default(), distance(options, projection));
    let (step, first_x) = (2.0 / width as f64, 1.0 / width as f64 - 1.0);
    flipped(target, width, pool, |y, row| {
        let first = dvec4(first_x, 1.0 - (2 * y + 1) as f64 / height, 0.0, 1.0);
        let terms = fraction.map(|form| dvec3(form.dot(first), form.x * step, form.z).as_vec3());
        Level::best().run(Row { terms, depths: &stored[y * width..][..width], distances: row });
    })
}

/// A row of depths, and the zeros that are to become their distances.
struct Row<'a> {
    /// Above and below the line: the first pixel's constant, a step to the right, and the depth's factor.
    terms: [Vec3; 2],
    depths: &'a [f32],
    distances: &'a mut [f32],
}

impl Kernel for Row<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let (whole, rest) = self.depths.as_chunks::<LANES>();
        let (distances, last) = self.distances.as_chunks_mut::<LANES>();
        let mut padded = [[0.0; LANES]; 2];
        let [depths, results] = &mut padded;
        depths[..rest.len()].copy_from_slice(rest);

        let ([above, below], mut x) = (self.terms, I32::<S>::lane_index().to_f32());
        for (depths, results) in whole.iter().zip(distances).chain([(&*depths, &mut *results)]) {
            let depth = F32::load(depths);
            if depth.gt(0.0).any() {
                let distance = depth.mul_add(above.z, x.mul_add(above.y, above.x))
                    / depth.mul_add(below.z, x.mul_add(below.y, below.x));
                distance.if_else(depth.gt(0.0), 0.0).store(results);
            }
            x += LANES as f32;
        }
        last.copy_from_slice(&results[..rest.len()]);
    }
}

/// The distance as a fraction of two linear forms of a sample's x, y, depth and 1.
fn distance(options: &Options, projection: DMat4) -> [DVec4; 2] {
    let inverse = projection.inverse();
    let [above, below] = [-inverse.row(2), inverse.row(3)];
    let nearest = (above.z + above.w) / (below.z + below.w);
    if nearest > 0.0 && nearest.is_finite() {
        return [above, below];
    }
    // This camera sees behind itself, as weak-perspective ones do. A true distance could be 0 or
    // less, where programs take `depth > 0` for a mask, so they get the numbers that pyrender gives:
    // those of a perspective camera with the same `znear` and `zfar`.
    let ratio = options.zfar.map_or(0.0, |far| options.znear / far);
    [DVec4::W * options.znear, dvec4(0.0, 0.0, 1.0 - ratio, ratio)]
}

/// An image whose rows, of `len` elements each, are filled from the target's in reverse order.
fn flipped<T: Clone + Default + Send>(
    target: &Target,
    len: usize,
    pool: &Pool,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    let height = target.height() as usize;
    let mut image = vec![T::default(); len * height];
    pool.for_each_chunk(&mut image, len * ROWS_PER_TASK, |task, rows| {
        for (y, row) in (task * ROWS_PER_TASK..).zip(rows.chunks_exact_mut(len)) {
            fill(height - 1 - y, row);
        }
    });
    image
}
