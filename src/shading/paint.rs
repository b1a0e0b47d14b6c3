//! The colours of surfaces at points that no camera need see.

use super::MaterialShader;
use super::maps::{CORE_VALUES, MapSet, MapValues};
use crate::math::{F32, I32, Simd, Transform, Vec2, Vec3, Vec4, vec2};
use crate::scene::Map;
use crate::texture::Coords;

/// How a surface is seen by other surfaces: as matte, whatever its gloss.
#[derive(Clone, Copy)]
pub struct Paint<S: Simd> {
    pub albedo: Vec3<S>,
    pub emission: Vec3<S>,
    /// The share of it that is not cut away.
    pub opacity: F32<S>,
}

impl MaterialShader<'_> {
    /// At the points with these weights in these triangles, each blurred over the share `extent` of
    /// its triangle's sides.
    #[inline(always)]
    pub fn paint<S: Simd>(&self, triangle: I32<S>, weights: Vec2<S>, extent: F32<S>) -> Paint<S> {
        /// About what a non-metal mirrors of light from all around.
        const GLOSS: f32 = 0.06;
        const MAPS: MapSet = MapSet::of(&[Map::BaseColor, Map::Alpha, Map::Emissive]);
        let (mesh, factors) = (&self.mesh, &self.material.factors);
        let [a, b, c, _] = (triangle * 3).gather(mesh.indices);
        // The two sets of texture coordinates, and the colour or two more sets.
        let colors = if mesh.colors.is_empty() { mesh.more_uvs } else { mesh.colors };
        let mut corners = [[Vec2::<S>::splat(0.0); 4]; 3];
        for (corner, vertex) in corners.iter_mut().zip([a, b, c]) {
            for (pair, (values, first)) in corner.iter_mut().zip([
                (bytemuck::cast_slice(mesh.uvs[0]), vertex * 2),
                (bytemuck::cast_slice(mesh.uvs[1]), vertex * 2),
                (bytemuck::cast_slice(colors), vertex * 4),
                (bytemuck::cast_slice::<_, u32>(colors), vertex * 4 + 2),
            ]) {
                if !values.is_empty() {
                    let [x, y, ..] = first.gather(values);
                    *pair = vec2(x.as_f32_bits(), y.as_f32_bits());
                }
            }
        }
        let [mut pairs, mut across, mut down] = corners;
        for pair in 0..4 {
            (across[pair], down[pair]) = (across[pair] - pairs[pair], down[pair] - pairs[pair]);
            pairs[pair] += across[pair] * weights.x + down[pair] * weights.y;
        }
        let mut values = [self.material.before_sampling::<S, CORE_VALUES>()];
        self.sample_maps(
            MAPS,
            #[inline(always)]
            |group, _| {
                let (set, to_map) = (group.uv_set.min(3), group.transform.unwrap_or_default());
                let (ddx, ddy) = (to_map.matrix2 * across[set], to_map.matrix2 * down[set]);
                Coords::new(to_map.apply(pairs[set]), ddx * extent, ddy * extent)
            },
            &mut values,
        );
        let (maps, mut tint) = (MapValues(&values[0]), Vec4::splat(factors.base_color));
        if !mesh.colors.is_empty() {
            tint *= pairs[2].extend(pairs[3].x).extend(pairs[3].y);
        }
        let color = (maps.vector(Map::BaseColor) * tint.xyz()).saturate();
        let opacity = match self.cutoff() {
            Some(cutoff) => (maps.number(Map::Alpha) * tint.w / cutoff).min(1.0),
            None => F32::splat(1.0),
        };
        if factors.unlit {
            return Paint { albedo: Vec3::splat(0.0), emission: color, opacity };
        }
        let gloss = GLOSS * factors.specular.min(1.0) * (1.0 - factors.metallic);
        let emission = (maps.vector(Map::Emissive) * factors.emissive).max(0.0);
        Paint { albedo: color.mix(1.0, gloss), emission, opacity }
    }
}
