//! Telling an atlas whose background would bleed into its charts.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Affine2, UVec2, Vec2};
use image::GenericImageView;

use crate::scene::{Image, Primitive, TextureRef, Topology};
use crate::texture::{Usage, Wrap};

/// About this many triangles are looked at to tell.
const PROBES: usize = 512;
/// How far beside a triangle the background is looked for, as shares of the image: a pixel or so
/// of a thumbnail, and less, since the gutter between two charts may be narrower than that.
const REACHES: [f32; 3] = [1.0 / 256.0, 1.0 / 640.0, 1.0 / 1600.0];
/// The difference in some channel from which two colours are unlike.
const CONTRAST: u8 = 32;
/// The background must lie beside this share of the triangles.
const LEAST_SHARE: f32 = 0.02;

/// All the geometry that reads one stack.
#[derive(Default)]
pub(super) struct Charts<'a>(pub Vec<(&'a Primitive, &'a TextureRef)>);

impl Charts<'_> {
    /// Whether there is one colour that lies just beside many triangles of other colours, and is
    /// far rarer within them. Finding which texels are used takes long, and this does not.
    pub fn lie_on_a_background(&self, image: &Image) -> bool {
        let count: usize = self.0.iter().map(|(primitive, _)| primitive.triangle_count()).sum();
        let size = UVec2::from(image.size());
        let color = |uv: Vec2| {
            let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
            image.pixels().get_pixel(texel.x, texel.y).0
        };
        let rounded = |color: [u8; 4]| color.map(|value| value / 16);
        // For each colour, how many triangles have it beside them, and how many within.
        let (mut tallies, mut probes) = (BTreeMap::<_, [u32; 2]>::new(), 0.0);
        for (number, triangle) in self.triangles((count / PROBES) | 1).enumerate() {
            let Some(mut corners) = triangle else { return false };
            corners.rotate_left(number % 3);
            let [a, b, c] = corners;
            let reach = REACHES[number / 3 % 3].max(1.5 / size.max_element() as f32);
            let outward = (b - a).perp().normalize_or_zero() * (b - a).perp_dot(a - c).signum();
            let [within, beside] = [(a + b + c) / 3.0, a.midpoint(b) + outward * reach].map(color);
            if within.iter().zip(beside).any(|(one, other)| one.abs_diff(other) >= CONTRAST) {
                tallies.entry(rounded(beside)).or_default()[0] += 1;
            }
            tallies.entry(rounded(within)).or_default()[1] += 1;
            probes += 1.0;
        }
        (tallies.into_values())
            .any(|[beside, within]| beside as f32 >= LEAST_SHARE * probes && beside > 2 * within)
    }

    /// Which texels are used, unless the texture is tiled.
    pub fn usage(&self, image: &Image) -> Option<Usage> {
        let mut is_tiled = false;
        let triangles = self.triangles(1).inspect(|it| is_tiled |= it.is_none()).map_while(|it| it);
        Usage::of_triangles(image.size().into(), triangles).filter(|_| !is_tiled)
    }

    /// The same for any two that use the same texels for the same reason.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (primitive, texture) in &self.0 {
            let uvs: &[u32] = bytemuck::cast_slice(primitive.uvs(texture.uv_set));
            let transform = texture.transform.to_cols_array().map(f32::to_bits);
            (&primitive.indices, uvs, transform, texture.sampler.wraps()).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Every `step`th triangle within the unit square, or `None` for what is not one of a chart.
    fn triangles(&self, step: usize) -> impl Iterator<Item = Option<[Vec2; 3]>> {
        self.0.iter().flat_map(move |&(primitive, texture)| {
            let (uvs, is_surface) =
                (primitive.uvs(texture.uv_set), primitive.topology == Topology::Triangles);
            let repeats = texture.sampler.wraps() == [Wrap::Repeat; 2];
            primitive.indices.chunks(3).step_by(step).map(move |corners| {
                let corners =
                    <[u32; 3]>::try_from(corners).ok().filter(|_| is_surface && !uvs.is_empty())?;
                in_unit_square(corners.map(|at| uvs[at as usize]), &texture.transform, repeats)
            })
        })
    }
}

fn in_unit_square(uvs: [Vec2; 3], transform: &Affine2, repeats: bool) -> Option<[Vec2; 3]> {
    let [a, b, c] = uvs.map(|uv| transform.transform_point2(uv));
    let tile = if repeats { ((a + b + c) / 3.0).floor() } else { Vec2::ZERO };
    let corners = [a - tile, b - tile, c - tile];
    corners.iter().all(|corner| corner.abs_diff_eq(Vec2::splat(0.5), 0.501)).then_some(corners)
}
