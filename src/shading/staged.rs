//! Shading in short loops over a batch. Which stages run follows from the look and the outputs.
//!
//! For the core material, which most pixels have, the results are those of
//! [`Shader::fragment`](crate::shader::Shader::fragment), with no code for layers.

use super::brdf::f0_of_ior;
use super::dfg::{TableCell, ggx_table};
use super::layers::Layers;
use super::maps::{CORE_VALUES, CoreValues, MapSet, MapValues};
use super::pbr::{self, Lobes, Reflectance, lobe_direction, view_cosine};
use super::{Look, MaterialShader, stage};
use crate::color::decode_srgb;
use crate::math::{Simd, Vec3};
use crate::scene::Map;
use crate::shader::Batch;
use crate::simd::{Stack, outlined};

impl MaterialShader<'_> {
    /// Writes the ground truth, and the colour of a `look` that needs no layers.
    #[inline(always)]
    pub(super) fn shade_in_stages<S: Simd>(&self, look: Look, batch: &mut Batch<S, Self>) {
        let wanted = look.maps() | self.frame.truth_maps();
        let count = if wanted == MapSet::NONE { 0 } else { batch.len() };
        stage!(maps = for _ in 0..count => self.material.before_sampling::<S, CORE_VALUES>());
        self.sample_maps(
            wanted,
            #[inline(always)]
            |group, index| group.coords(&batch.fragment(index)),
            &mut maps,
        );
        let count = if wanted.has(Map::Normal) { count } else { 0 };
        stage!(directions = for (index, maps) in maps[..count].iter().enumerate() => {
            self.mapped_normal(&batch.fragment(index), MapValues(maps))
        });
        // On a flat face, whatever follows from the normal alone is found once.
        let count = if all_alike(&directions) { count.min(1) } else { count };
        stage!(normals = for direction in &directions[..count] => direction.normalize());

        if self.frame.has_truth() {
            self.write_truth(batch, &maps, &normals);
        }
        match look {
            Look::Pbr => self.light_core_material(batch, &maps, &normals),
            Look::Unlit | Look::Glowing => {
                for (index, maps) in maps.iter().enumerate() {
                    let (maps, tint) = (MapValues(maps), self.tint(&batch.fragment(index)));
                    let mut light = maps.vector(Map::BaseColor) * tint.xyz();
                    if look == Look::Glowing {
                        light += maps.vector(Map::Emissive) * self.material.factors.emissive;
                    }
                    batch.set_color(index, self.finish(light, maps.number(Map::Alpha) * tint.w));
                }
            }
            Look::Normals => {
                for index in 0..batch.len() {
                    let color = decode_srgb(normals[index.min(count - 1)].mul_add(0.5, 0.5));
                    batch.set_color(index, color.extend(1.0));
                }
            }
            Look::Channel(channel) => self.write_channel(channel, batch, &maps),
            Look::Shadow => outlined!(
                S,
                for index in 0..batch.len() {
                    batch.set_color(index, self.caught_shadow(&batch.fragment(index)));
                }
            ),
            Look::Phong | Look::None => {}
        }
    }

    /// There is a unit normal for each of the batch's fragments, or one for all.
    #[inline(always)]
    fn light_core_material<S: Simd>(
        &self,
        batch: &mut Batch<S, Self>,
        maps: &[CoreValues<S>],
        normals: &[Vec3<S>],
    ) {
        let (frame, all, last_normal) = (self.frame, 0..batch.len(), normals.len() - 1);
        let normal = |index: usize| &normals[index.min(last_normal)];
        stage!(roughnesses = for (index, maps) in maps.iter().enumerate() => {
            self.roughness(&batch.fragment(index), MapValues(maps))
        });
        // Not a closure, which would have to be inlined by hand and would borrow the batch.
        macro_rules! surface {
            ($index:ident) => {{
                let microsurface = (*normal($index), roughnesses[$index]);
                self.surface(&batch.fragment($index), MapValues(&maps[$index]), microsurface)
            }};
        }

        stage!(views = for index in all.clone() => {
            frame.view(self.stage_position(&batch.fragment(index)))
        });
        stage!(cells = for index in all.clone() => {
            TableCell::of(view_cosine(*normal(index), views[index]), roughnesses[index])
        });
        let mut lookups = Stack::<_, 16>::new();
        if let Some(sky) = &frame.sky {
            for index in all.clone() {
                let direction = lobe_direction(views[index], *normal(index), roughnesses[index]);
                lookups.push(sky.environment.glossy.aim(sky.turned(direction), roughnesses[index]));
            }
        }
        let (table, glossy) = (ggx_table(), frame.sky.map(|sky| &sky.environment.glossy));
        stage!(albedos = for index in all.clone() => {
            if let Some(glossy) = glossy {
                glossy.prefetch(&lookups[index]);
            }
            cells[index].read(table)
        });
        stage!(irradiances = for &normal in normals => frame.diffuse_light(normal));
        stage!(reflections = for index in all.clone() => match glossy {
            Some(glossy) => glossy.read(&lookups[index]) + frame.ambient,
            None => Vec3::splat(frame.ambient),
        });
        let shaded = if self.has_surroundings() { all.clone() } else { 0..0 };
        stage!(surroundings = for index in shaded => {
            let surface = self.for_shadows(&batch.fragment(index), surface!(index));
            self.look_around(&surface, &irradiances[index.min(last_normal)])
        });
        let f0 = f0_of_ior(self.material.factors.ior);
        macro_rules! lobes {
            ($index:ident, $surface:ident) => {{
                let reflectance = Reflectance::plain(f0, $surface.color);
                Lobes::with_albedo(views[$index], &$surface, reflectance, albedos[$index])
            }};
        }
        stage!(lights = for index in all.clone() => {
            let surface = surface!(index);
            let lobes = lobes!(index, surface);
            let (glossy, diffuse) = (reflections[index], irradiances[index.min(last_normal)]);
            match surroundings.get(index) {
                Some(around) => {
                    lobes.reflect(around.glossy_light(glossy), around.diffuse_light(diffuse))
                        * around.occlusion
                }
                None => lobes.reflect(glossy, diffuse) * surface.occlusion,
            }
        });
        let near = self.near_lights(batch);
        if near.len() > 0 {
            let layers = Layers::none(self.material.factors.ior);
            for index in all.clone() {
                let surface = self.for_shadows(&batch.fragment(index), surface!(index));
                let material = (&surface, &layers, &lobes!(index, surface));
                lights[index] = pbr::with_punctual(lights[index], (frame, &near), material);
            }
        }
        for index in all {
            let surface = surface!(index);
            batch.set_color(index, self.finish(lights[index] + surface.emissive, surface.alpha));
        }
    }
}

#[inline(always)]
fn all_alike<S: Simd>(vectors: &[Vec3<S>]) -> bool {
    for pair in vectors.windows(2) {
        let (a, b) = (pair[0], pair[1]);
        if !(a.x.eq(b.x) & a.y.eq(b.y) & a.z.eq(b.z)).all() {
            return false;
        }
    }
    true
}
