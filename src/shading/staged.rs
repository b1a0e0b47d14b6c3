//! The core material, which most pixels have, in short loops and with no code for layers.
//!
//! The results are those of [`Shader::fragment`](crate::shader::Shader::fragment).

use super::brdf::f0_of_ior;
use super::dfg::{TableCell, ggx_table};
use super::layers::Layers;
use super::maps::{CORE_VALUES, MapValues};
use super::mesh::Attributes;
use super::pbr::{self, Lobes, Reflectance, lobe_direction, view_cosine};
use super::{MaterialShader, stage};
use crate::math::{Simd, Vec3};
use crate::shader::Batch;
use crate::simd::outlined;

impl MaterialShader<'_> {
    #[inline(always)]
    pub(super) fn shade_in_stages<S: Simd>(&self, batch: &mut Batch<S, Self>) {
        let (frame, all) = (self.frame, 0..batch.len());
        stage!(maps = for _ in all.clone() => self.material.before_sampling::<S, CORE_VALUES>());
        self.sample_maps(
            #[inline(always)]
            |group, index| group.coords(&batch.fragment(index)),
            &mut maps,
        );
        stage!(directions = for (index, maps) in maps.iter().enumerate() => {
            self.mapped_normal(&batch.fragment(index), MapValues(maps))
        });
        // On a flat face, whatever follows from the normal alone is found once.
        let last_normal = if all_alike(&directions) { 0 } else { batch.len() - 1 };
        stage!(normals = for direction in &directions[..=last_normal] => direction.normalize());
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

        let Some(sky) = frame.lone_sky() else {
            return outlined!(S, {
                let layers = Layers::none(self.material.factors.ior);
                for index in all {
                    let surface = surface!(index);
                    let light = pbr::shade(frame, &surface, &layers);
                    batch.set_color(index, self.finish(light, surface.alpha));
                }
            });
        };
        let (glossy, table) = (&sky.environment.glossy, ggx_table());
        stage!(views = for index in all.clone() => {
            frame.view(batch.fragment(index).field(Attributes::position))
        });
        stage!(lookups = for index in all.clone() => {
            let direction = lobe_direction(views[index], *normal(index), roughnesses[index]);
            glossy.aim(sky.turned(direction), roughnesses[index])
        });
        stage!(cells = for index in all.clone() => {
            glossy.prefetch(&lookups[index]);
            TableCell::of(view_cosine(*normal(index), views[index]), roughnesses[index])
        });
        stage!(albedos = for cell in &cells => cell.read(table));
        stage!(reflections = for lookup in &lookups => glossy.read(lookup));
        stage!(irradiances = for &normal in &normals => sky.environment.diffuse(sky.turned(normal)));
        let f0 = f0_of_ior(self.material.factors.ior);
        stage!(lights = for index in all.clone() => {
            let surface = surface!(index);
            let reflectance = Reflectance::plain(f0, surface.color);
            let lobes = Lobes::with_albedo(views[index], &surface, reflectance, albedos[index]);
            let light = lobes.reflect(reflections[index], irradiances[index.min(last_normal)]);
            (light * surface.occlusion + surface.emissive, surface.alpha)
        });
        for (index, &(light, alpha)) in lights.iter().enumerate() {
            batch.set_color(index, self.finish(light, alpha));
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
