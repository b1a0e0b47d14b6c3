//! Shading in short loops over a batch. Which stages run follows from the look and the outputs.
//!
//! For the core material, which most pixels have, the results are those of
//! [`Shader::fragment`](crate::shader::Shader::fragment), with no code for layers, but for
//! [coarse shadows](super::coarse_shadow).

use super::brdf::f0_of_ior;
use super::coarse_shadow::{CoarseShadow, Sites};
use super::dfg::{TableCell, ggx_table};
use super::layers::Layers;
use super::maps::{CORE_VALUES, CoreValues, MapSet, MapValues};
use super::pbr::{self, Lobes, Reflectance, lobe_direction, view_cosine};
use super::surface::{normal_variance, widened};
use super::surroundings::Surroundings;
use super::{KeyShadow, Look, MaterialShader, stage};
use crate::color::decode_srgb;
use crate::environment::fold;
use crate::math::{F32, Simd, Vec3};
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
            maps,
        );
        let count = if wanted.has(Map::Normal) { count } else { 0 };
        stage!(directions = for index in 0..count => {
            self.mapped_normal(&batch.fragment(index), MapValues(&maps[index]))
        });
        // On a flat face, whatever follows from the normal alone is found once.
        let count = if all_alike(directions) { count.min(1) } else { count };
        stage!(normals = for index in 0..count => directions[index].normalize());

        if self.frame.has_truth() {
            self.write_truth(batch, maps, normals);
        }
        match look {
            Look::Pbr => self.light_core_material(batch, maps, normals),
            Look::Unlit | Look::Glowing => {
                for index in 0..batch.len() {
                    let (maps, tint) = (MapValues(&maps[index]), self.tint(&batch.fragment(index)));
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
            Look::Channel(channel) => self.write_channel(channel, batch, maps),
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
        let (frame, len, last_normal) = (self.frame, batch.len(), normals.len() - 1);
        let maps = &maps[..len];
        let normal = |index: usize| &normals[index.min(last_normal)];
        stage!(variances = for index in 0..len => normal_variance(&batch.fragment(index)));
        stage!(roughnesses = for index in 0..len => {
            widened(self.given_roughness(MapValues(&maps[index])), variances[index])
        });
        // Not a closure, which would have to be inlined by hand and would borrow the batch.
        macro_rules! surface {
            ($index:ident) => {{
                let microsurface = (*normal($index), roughnesses[$index]);
                self.surface(&batch.fragment($index), MapValues(&maps[$index]), microsurface)
            }};
        }

        stage!(to_eye = for index in 0..len => {
            frame.toward_eye(self.stage_position(&batch.fragment(index)))
        });
        stage!(views = for index in 0..len => to_eye[index].normalize());
        stage!(cells = for index in 0..len => {
            TableCell::of(view_cosine(*normal(index), views[index]), roughnesses[index])
        });
        let mut lookups = Stack::<_, 16>::new();
        if let Some(sky) = &frame.sky {
            stage!(places = for index in 0..len => {
                fold(sky.turned(lobe_direction(views[index], *normal(index), roughnesses[index])))
            });
            for index in 0..len {
                lookups.push(sky.environment.glossy.aim(places[index], roughnesses[index]));
            }
        }
        let (table, glossy) = (ggx_table(), frame.sky.map(|sky| &sky.environment.glossy));
        stage!(albedos = for index in 0..len => {
            if let Some(glossy) = glossy {
                glossy.prefetch(&lookups[index]);
            }
            cells[index].read(table)
        });
        stage!(irradiances = for index in 0..normals.len() => frame.diffuse_light(normals[index]));
        stage!(reflections = for index in 0..len => match glossy {
            Some(glossy) => glossy.read(&lookups[index]) + frame.ambient,
            None => Vec3::splat(frame.ambient),
        });
        let (mut lit, mut in_surroundings) = (Stack::new(), Stack::<_, 16>::new());
        let key = self.key_shadow().filter(|key| key.sunless.is_some() || faces_any(normals, key));
        if let Some(key) = key {
            self.key_visibilities(key, batch, normals, &mut lit);
        }
        // A loop for each start lets the compiler drop what is constant in the open.
        macro_rules! surround {
            (|$index:ident, $sky:ident| $start:expr) => {
                for $index in 0..len {
                    let $sky = irradiances[$index.min(last_normal)];
                    let mut around = $start;
                    if let Some(key) = key {
                        around.add_shadow(key, *normal($index), $sky, lit[$index]);
                    }
                    let glossy = around.glossy_light(reflections[$index]);
                    in_surroundings.push((glossy, around.diffuse_light($sky), around.occlusion));
                }
            };
        }
        if self.has_patches() {
            surround!(|index, sky| {
                self.occluded(self.for_shadows(&batch.fragment(index), surface!(index)), sky)
            });
        } else if key.is_some() {
            surround!(|index, sky| Surroundings::open(surface!(index).occlusion));
        }
        let f0 = f0_of_ior(self.material.factors.ior);
        macro_rules! lobes {
            ($index:ident, $surface:ident) => {{
                let reflectance = Reflectance::plain(f0, $surface.color);
                Lobes::with_albedo(views[$index], &$surface, reflectance, albedos[$index])
            }};
        }
        stage!(lights = for index in 0..len => {
            let surface = surface!(index);
            let (glossy, diffuse, occlusion) = match in_surroundings.get(index) {
                Some(&shaded) => shaded,
                None => (reflections[index], irradiances[index.min(last_normal)], surface.occlusion),
            };
            lobes!(index, surface).reflect(glossy, diffuse) * occlusion
        });
        let near = self.near_lights(batch);
        if near.len() > 0 {
            let layers = Layers::none(self.material.factors.ior);
            for index in 0..len {
                let surface = self.for_shadows(&batch.fragment(index), surface!(index));
                let material = (&surface, &layers, &lobes!(index, surface));
                lights[index] = pbr::with_punctual(lights[index], (frame, &near), material);
            }
        }
        for index in 0..len {
            let surface = surface!(index);
            batch.set_color(index, self.finish(lights[index] + surface.emissive, surface.alpha));
        }
    }

    /// Adds to `lit` how much of the key light reaches each of the batch's fragments.
    #[inline(always)]
    fn key_visibilities<S: Simd>(
        &self,
        key: &KeyShadow,
        batch: &Batch<S, Self>,
        normals: &[Vec3<S>],
        lit: &mut Stack<F32<S>, 16>,
    ) {
        outlined!(S, {
            stage!(sites = for index in 0..batch.len() => {
                let pixels = &batch.fragment(index);
                let (position, normal) = (self.stage_position(pixels), self.seen_normal(pixels));
                Sites { pixel: pixels.position().xy(), position, normal }
            });
            let coarse = if batch.is_packed_reproducibly() && faces_any(normals, key) {
                CoarseShadow::new(&key.shadow, sites)
            } else {
                CoarseShadow::NONE
            };
            for (index, sites) in sites.iter().enumerate() {
                let normal = normals[index.min(normals.len() - 1)];
                lit.push(match coarse.visibility(index, sites) {
                    Some(lit) => lit,
                    None => key.visibility(sites.position, [normal, sites.normal.normalize()]),
                });
            }
        });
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

#[inline(always)]
fn faces_any<S: Simd>(normals: &[Vec3<S>], key: &KeyShadow) -> bool {
    for &normal in normals {
        if key.facing(normal).gt(0.0).any() {
            return true;
        }
    }
    false
}
