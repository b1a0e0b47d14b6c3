//! Cube textures, sampled by direction and without seams.

use glam::UVec3;
use image::DynamicImage;

use super::Sampler;
use super::coords::level_of_squared;
use super::encoding::{FourTexels, Sums};
use super::filter::LevelChoice;
use super::flat::Texels;
use super::mipmap::{Mipmap, WideLevel};
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec3, Vec4, vec2, vec3};
use crate::pool::Pool;
use crate::simd::{Widen, outlined};
use crate::target::{Format, Target};
use crate::{Error, Result};

/// A side of a cube, in the order and orientation of OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CubeFace {
    /// The face toward +X.
    PositiveX,
    /// The face toward −X.
    NegativeX,
    /// The face toward +Y.
    PositiveY,
    /// The face toward −Y.
    NegativeY,
    /// The face toward +Z.
    PositiveZ,
    /// The face toward −Z.
    NegativeZ,
}

impl CubeFace {
    /// All six, in order.
    pub const ALL: [Self; 6] = [
        Self::PositiveX,
        Self::NegativeX,
        Self::PositiveY,
        Self::NegativeY,
        Self::PositiveZ,
        Self::NegativeZ,
    ];

    /// The view matrix for drawing this face from the origin with a right-handed 90° projection.
    /// It mirrors, as the faces are laid out for a view from outside, so swap the front face.
    pub fn view(self) -> glam::Mat4 {
        use glam::Vec3 as V;
        let (right, up, forward) = match self {
            Self::PositiveX => (V::NEG_Z, V::Y, V::X),
            Self::NegativeX => (V::Z, V::Y, V::NEG_X),
            Self::PositiveY => (V::X, V::NEG_Z, V::Y),
            Self::NegativeY => (V::X, V::Z, V::NEG_Y),
            Self::PositiveZ => (V::X, V::Y, V::Z),
            Self::NegativeZ => (V::NEG_X, V::Y, V::NEG_Z),
        };
        glam::Mat4::from_mat3(glam::Mat3::from_cols(right, up, -forward).transpose())
    }
}

/// Six square images with mipmaps. Filtering crosses the edges, so wrap modes play no part.
#[derive(Clone)]
pub struct CubeTexture(Texels);

impl std::fmt::Debug for CubeTexture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CubeTexture").field("size", &self.size()).finish_non_exhaustive()
    }
}

impl CubeTexture {
    /// A cube of zeros with every mip level, to be filled by [`copy_from`](Self::copy_from).
    ///
    /// # Errors
    /// If the size is 0, or the cube would be too large.
    pub fn new(size: u32, format: Format) -> Result<Self> {
        Texels::new(UVec3::new(size, size, 1), format, 6).map(Self)
    }

    /// A cube of six images in the order of [`CubeFace`], with mipmaps made in linear light.
    ///
    /// # Errors
    /// Unless the images are squares of one allowed size.
    pub fn from_images(faces: &[DynamicImage; 6], format: Format, pool: &Pool) -> Result<Self> {
        let size = faces[0].width();
        if faces.iter().any(|face| (face.width(), face.height()) != (size, size)) {
            return Err(Error::misuse("the faces of a cube must be squares of one size"));
        }
        let mut cube = Self::new(size, format)?;
        for (face, image) in faces.iter().enumerate() {
            cube.0.write_image(face, image, pool);
        }
        cube.make_mipmaps(pool);
        Ok(cube)
    }

    /// Replaces one mip level of one face with what was drawn.
    ///
    /// # Errors
    /// As for [`Texture::copy_from`](super::Texture::copy_from).
    pub fn copy_from(
        &mut self,
        target: &Target,
        face: CubeFace,
        level: u32,
        pool: &Pool,
    ) -> Result<()> {
        self.0.write_target((face as usize, level as usize), target, pool)
    }

    /// Makes the smaller levels anew from the largest.
    pub fn make_mipmaps(&mut self, pool: &Pool) {
        (0..6).for_each(|face| self.0.mipmap.shrink_levels(face, pool));
    }

    /// The side of the largest level.
    pub fn size(&self) -> u32 {
        self.0.mipmap.layout.size.x
    }

    /// The filtered linear colour in a direction of any length, at the level that follows from how
    /// the direction changes from pixel to pixel.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        sampler: &Sampler,
        direction: Vec3<S>,
        [ddx, ddy]: [Vec3<S>; 2],
    ) -> Vec4<S> {
        let major = direction.abs().max_element();
        let texels_per_unit = 0.5 * self.size() as f32 / major;
        let (across, down) = (on_face(direction, ddx), on_face(direction, ddy));
        let squared = across.dot(across).max(down.dot(down)) * texels_per_unit * texels_per_unit;
        self.sample_level(sampler, direction, level_of_squared(squared))
    }

    /// The filtered linear colour in a direction of any length, at a given mip level.
    #[inline(always)]
    pub fn sample_level<S: Simd>(
        &self,
        sampler: &Sampler,
        direction: Vec3<S>,
        level: impl Widen<F32<S>>,
    ) -> Vec4<S> {
        self.filter(sampler, direction, level.widen())
    }

    /// The filtered share of a depth cube's texels, in its largest level, against which `depth`
    /// passes the sampler's [`compare`](Sampler::compare) test: the shadow lookup of a point light.
    /// Other formats give 0.
    #[inline(always)]
    pub fn compare<S: Simd>(&self, sampler: &Sampler, direction: Vec3<S>, depth: F32<S>) -> F32<S> {
        if self.0.format != Format::Depth {
            return F32::splat(0.0);
        }
        outlined!(S, {
            let mut passed = F32::splat(0.0);
            self.for_each_texels(
                (sampler, direction, F32::splat(0.0)),
                #[inline(always)]
                |texels, weights| {
                    for (texel, weight) in texels.iter().zip(weights) {
                        let stored = texel[0].as_f32_bits();
                        passed += weight.if_else(sampler.compare.passes(depth, stored), 0.0);
                    }
                },
            );
            passed
        })
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, sampler: &Sampler, direction: Vec3<S>, level: F32<S>) -> Vec4<S> {
        outlined!(S, {
            let mut sums = Sums::zero();
            self.for_each_texels(
                (sampler, direction, level),
                #[inline(always)]
                |texels, weights| sums.add(&self.0.mipmap.layout.encodings, texels, weights),
            );
            self.0.color(&sums)
        })
    }

    /// Calls `visit` with the four texels of each level that a lookup reads, and their weights.
    #[inline(always)]
    fn for_each_texels<S: Simd>(
        &self,
        (sampler, direction, level): (&Sampler, Vec3<S>, F32<S>),
        mut visit: impl FnMut(&FourTexels<S>, [F32<S>; 4]),
    ) {
        let Mipmap { words, layout } = &self.0.mipmap;
        let (levels, place) =
            (LevelChoice::new(sampler, layout, level), face_coordinates(direction));
        levels.for_each(
            layout,
            #[inline(always)]
            |level, weight| {
                let ([a, b, c, d], weights) = self.taps(level, place, levels.linear, weight);
                visit(
                    &[a.gather(words), b.gather(words), c.gather(words), d.gather(words)],
                    weights,
                );
            },
        );
    }

    /// The offsets and weights of four texels. One beyond the edge is turned back into a direction,
    /// which finds the next face's texel.
    #[inline(always)]
    fn taps<S: Simd>(
        &self,
        level: &WideLevel<S>,
        (face, uv): (I32<S>, Vec2<S>),
        linear: Mask<S>,
        weight: F32<S>,
    ) -> ([I32<S>; 4], [F32<S>; 4]) {
        let size = level.width.to_f32();
        let position = uv.mul_add(size, -0.5).if_else(linear, (uv * size).floor().min(size - 1.0));
        let first = position.floor();
        let (mut offsets, mut weights) = ([I32::splat(0); 4], [weight; 4]);
        let (mut missing, mut exists) = (F32::splat(0.0), [Mask::splat(true); 4]);
        for tap in 0..4 {
            let texel = first + glam::vec2((tap % 2) as f32, (tap / 2) as f32);
            let nearness = 1.0 - (position - texel).abs();
            exists[tap] = (texel + 0.5 - size * 0.5).abs().min_element().lt(size * 0.5);
            let (face, uv) = face_coordinates(face_direction(face, (texel + 0.5) / size));
            let texel = (uv * size).min(size - 1.0);
            let face_start = face * self.0.mipmap.layout.face_len();
            offsets[tap] = face_start + level.offset(texel.x.to_i32(), texel.y.to_i32());
            weights[tap] *= nearness.x * nearness.y;
            missing = missing.if_else(exists[tap], weights[tap]);
        }
        // Only three texels meet at a corner, and they share the weight of the fourth.
        for (weight, exists) in weights.iter_mut().zip(exists) {
            *weight = missing.mul_add(1.0 / 3.0, *weight).if_else(exists, 0.0);
        }
        (offsets, weights)
    }
}

/// The part of a change of direction that moves along the cube's face.
#[inline(always)]
fn on_face<S: Simd>(direction: Vec3<S>, change: Vec3<S>) -> Vec3<S> {
    let major = direction.abs().max_element();
    let growth = change / direction;
    let growth_yz = growth.y.if_else(direction.y.abs().eq(major), growth.z);
    change - direction * growth.x.if_else(direction.x.abs().eq(major), growth_yz)
}

/// The face that a direction points at, and where in it (OpenGL 4.6, table 8.19).
#[inline(always)]
pub(crate) fn face_coordinates<S: Simd>(direction: Vec3<S>) -> (I32<S>, Vec2<S>) {
    let (Vec3 { x, y, z }, size) = (direction, direction.abs());
    let along_x = size.x.ge(size.y) & size.x.ge(size.z);
    let along_y = size.y.ge(size.z);
    let major = x.if_else(along_x, y.if_else(along_y, z));
    let sign = F32::splat(1.0).copysign(major);
    let place = vec2(-z * sign, -y)
        .if_else(along_x, vec2(x, z * sign).if_else(along_y, vec2(x * sign, -y)));
    let axis = I32::splat(0).if_else(along_x, I32::splat(2).if_else(along_y, 4));
    (axis + major.to_bits().shr_unsigned(31), place.mul_add(0.5 / major.abs(), 0.5).saturate())
}

/// The inverse of [`face_coordinates`].
#[inline(always)]
fn face_direction<S: Simd>(face: I32<S>, uv: Vec2<S>) -> Vec3<S> {
    let Vec2 { x: s, y: t } = uv.mul_add(2.0, -1.0);
    let sign = F32::splat(1.0).if_else((face & 1).eq(0), -1.0);
    let y_or_z = vec3(s, sign, t * sign).if_else(face.lt(4), vec3(s * sign, -t, sign));
    vec3(sign, -t, -s * sign).if_else(face.lt(2), y_or_z)
}
