//! Diffuse light as a formula, which is quicker than any lookup.
//!
//! Nine spherical harmonics capture a smooth sky (Ramamoorthi and Hanrahan, 2001) but ring around a
//! sun. A tenth term, the key light's own clamped cosine, takes the sun out of their hands.

use std::array::from_fn;

use glam::DVec3;

use crate::math::{F32, Simd, Vec3};
use crate::simd::Portable;

const TERMS: usize = 10;

#[derive(Clone)]
pub struct Irradiance {
    toward_key: glam::Vec3,
    factors: [glam::Vec3; TERMS],
}

#[inline(always)]
fn terms<S: Simd>(normal: Vec3<S>, toward_key: glam::Vec3) -> [F32<S>; TERMS] {
    let (Vec3 { x, y, z }, key) = (normal, normal.dot(toward_key).max(0.0));
    [F32::splat(1.0), x, y, z, x * y, y * z, z * x, x * x, z * z, key]
}

impl Irradiance {
    /// The least-squares fit to samples, each a unit normal, its light and its weight.
    pub fn fit(
        samples: impl Iterator<Item = (glam::Vec3, glam::Vec3, f32)>,
        toward_key: glam::Vec3,
    ) -> Self {
        let (mut matrix, mut sums) = ([[0.0; TERMS]; TERMS], [DVec3::ZERO; TERMS]);
        for (normal, light, weight) in samples {
            let terms = terms(Vec3::<Portable>::splat(normal), toward_key)
                .map(|term| f64::from(term.first()));
            for row in 0..TERMS {
                let weighted = terms[row] * f64::from(weight);
                matrix[row] = from_fn(|column| matrix[row][column] + weighted * terms[column]);
                sums[row] += light.as_dvec3() * weighted;
            }
        }
        // The normal equations are positive definite, so elimination needs no pivoting.
        for pivot in 0..TERMS {
            for row in (0..TERMS).filter(|&row| row != pivot) {
                let factor = matrix[row][pivot] / matrix[pivot][pivot];
                matrix[row] =
                    from_fn(|column| matrix[row][column] - factor * matrix[pivot][column]);
                sums[row] -= sums[pivot] * factor;
            }
        }
        Self { toward_key, factors: from_fn(|row| (sums[row] / matrix[row][row]).as_vec3()) }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, normal: Vec3<S>) -> Vec3<S> {
        let (terms, mut light) = (terms(normal, self.toward_key), Vec3::splat(self.factors[0]));
        for term in 1..TERMS {
            light = Vec3::splat(self.factors[term]).mul_add(terms[term], light);
        }
        light.max(0.0)
    }
}
