//! pyrender's shading, to which its users have tuned their lights.
//!
//! It is the Cook-Torrance model of Karis, "Real Shading in Unreal Engine 4" (2013). There is no
//! tone mapping: light is clipped, and encoded with a power of 1/2.2 before it is blended.

use std::f32::consts::PI;

use arrayvec::ArrayVec;
use rastile::color::decode_srgb;
use rastile::glam::{self, DMat3, DMat4};
use rastile::math::{F32, Simd, Transform, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use rastile::shader::{Batch, Fragment, Shader, Vertex};
use rastile::texture::Coords;

use super::job::Primitive;
use super::light::Lamp;
use super::maps::{BASE_COLOR, EMISSIVE, NORMAL, OCCLUSION, ROUGHNESS_METALLIC, Texels};

/// What a dielectric reflects head on.
const DIELECTRIC: f32 = 0.04;
const LEAST_ROUGHNESS: f32 = 0.04;

rastile::varyings! {
    pub struct Attributes<S> {
        position: Vec3<S>,
        normal: Vec3<S>,
        uv: Vec2<S>,
        color: Vec4<S>,
    }
}

/// The ambient light, and the others.
pub type Lighting<'a> = (glam::Vec3, &'a [Lamp<'a>]);

/// A primitive with its material.
pub struct Lit<'a> {
    pub primitive: &'a Primitive<'a>,
    to_clip: glam::Mat4,
    /// To the lights' space, for points and for normals.
    place: glam::Affine3,
    turn: glam::Mat3,
    /// `None` shows the base colour as it is stored.
    lighting: Option<Lighting<'a>>,
}

/// What every light needs to know of a fragment.
#[derive(Clone, Copy)]
struct Surface<S: Simd> {
    position: Vec3<S>,
    normal: Vec3<S>,
    to_eye: Vec3<S>,
    color: Vec3<S>,
    roughness: F32<S>,
    metallic: F32<S>,
}

impl<'a> Lit<'a> {
    pub fn new(
        primitive: &'a Primitive<'a>,
        to_clip: DMat4,
        place: DMat4,
        lighting: Option<Lighting<'a>>,
    ) -> Self {
        let turn = DMat3::from_mat4(place).inverse().transpose();
        Self {
            primitive,
            to_clip: to_clip.as_mat4(),
            place: glam::Affine3::from_mat4(place.as_mat4()),
            turn: (turn / turn.x_axis.length()).as_mat3(),
            lighting,
        }
    }

    #[inline(always)]
    fn surface<S: Simd>(
        &self,
        fragment: &Fragment<S, Self>,
        map: Option<&Texels<S>>,
    ) -> Surface<S> {
        let material = self.primitive.material;
        let position = fragment.field(Attributes::position);
        let to_eye = -position.normalize();
        let mut normal = to_eye;
        if !self.primitive.normals.is_empty() {
            normal = fragment.field(Attributes::normal).normalize();
        }
        let mut color = Vec3::splat(glam::Vec3::from_slice(&material.base_color_factor));
        let mut roughness = F32::splat(material.roughness_factor);
        let mut metallic = F32::splat(material.metallic_factor);
        if let Some(map) = map {
            color *= decode_srgb(triple(map, BASE_COLOR));
            roughness *= map[ROUGHNESS_METALLIC];
            metallic *= map[ROUGHNESS_METALLIC + 1];
            if material.maps().is_some_and(|maps| maps.has_normals) {
                normal = bent(fragment, normal, triple(map, NORMAL) * 2.0 - 1.0);
            }
        }
        let roughness = roughness.max(LEAST_ROUGHNESS);
        Surface { position, normal, to_eye, color, roughness, metallic }
    }

    /// The encoded colour, from the light that the surface reflects.
    #[inline(always)]
    fn finish<S: Simd>(
        &self,
        fragment: &Fragment<S, Self>,
        map: Option<&Texels<S>>,
        mut light: Vec3<S>,
    ) -> Vec4<S> {
        let material = self.primitive.material;
        // pyrender applies the emissive factor twice.
        let factor = glam::Vec3::from(material.emissive_factor);
        let mut glow = Vec3::splat(factor * factor);
        let mut alpha = F32::splat(material.base_color_factor[3]);
        if let Some(map) = map {
            light *= map[OCCLUSION];
            glow *= decode_srgb(triple(map, EMISSIVE));
            alpha *= map[BASE_COLOR + 3];
        }
        let Vec4 { x, y, z, w } = self.tinted(fragment, (light + glow).extend(alpha));
        vec4(x.pow(1.0 / 2.2), y.pow(1.0 / 2.2), z.pow(1.0 / 2.2), w)
    }

    #[inline(always)]
    fn unlit<S: Simd>(&self, fragment: &Fragment<S, Self>, map: Option<&Texels<S>>) -> Vec4<S> {
        let mut color = Vec4::splat(glam::Vec4::from(self.primitive.material.base_color_factor));
        if let Some(map) = map {
            color *= triple(map, BASE_COLOR).extend(map[BASE_COLOR + 3]);
        }
        self.tinted(fragment, color)
    }

    #[inline(always)]
    fn tinted<S: Simd>(&self, fragment: &Fragment<S, Self>, color: Vec4<S>) -> Vec4<S> {
        if self.primitive.colors.is_empty() {
            return color;
        }
        color * fragment.field(Attributes::color)
    }
}

impl Shader for Lit<'_> {
    type Varyings<S: Simd> = Attributes<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Attributes<S>) {
        let Primitive { positions, normals, uvs, colors, .. } = *self.primitive;
        let position = vertex.read(positions);
        let mut attributes = Attributes {
            position: self.place.apply(position),
            normal: Vec3::splat(0.0),
            uv: vec2(0.0, 1.0),
            color: Vec4::splat(1.0),
        };
        if !normals.is_empty() {
            attributes.normal = (self.turn * vertex.read(normals)).normalize();
        }
        if !uvs.is_empty() {
            // pyrender's v runs up the image.
            let uv = vertex.read(uvs);
            attributes.uv = vec2(uv.x, 1.0 - uv.y);
        }
        if !colors.is_empty() {
            attributes.color = vertex.read(colors);
        }
        (self.to_clip.apply(position), attributes)
    }

    #[inline(always)]
    fn position<S: Simd>(&self, vertex: Vertex<S>) -> Vec4<S> {
        self.to_clip.apply(vertex.read(self.primitive.positions))
    }

    fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> Vec4<S> {
        unreachable!("only the default `batch` calls it")
    }

    /// Each stage is a short loop over the batch, so that the CPU can overlap its turns.
    #[inline(always)]
    fn batch<S: Simd>(&self, batch: &mut Batch<S, Self>) {
        let all = 0..batch.len();
        let mut texels = ArrayVec::<Texels<S>, 16>::new();
        if let Some(maps) = self.primitive.material.maps() {
            for _ in all.clone() {
                texels.push(maps.before_sampling());
            }
            maps.sample(
                #[inline(always)]
                |index| {
                    let fragment = batch.fragment(index);
                    let [ddx, ddy] = fragment.gradients(Attributes::uv);
                    Coords::new(fragment.field(Attributes::uv), ddx, ddy)
                },
                &mut texels,
            );
        }
        let Some((ambient, lamps)) = self.lighting else {
            for index in all {
                batch.set_color(index, self.unlit(&batch.fragment(index), texels.get(index)));
            }
            return;
        };

        let (mut surfaces, mut lights) = (ArrayVec::<_, 16>::new(), ArrayVec::<_, 16>::new());
        for index in all {
            let surface = self.surface(&batch.fragment(index), texels.get(index));
            lights.push(surface.color * ambient);
            surfaces.push(surface);
        }
        for lamp in lamps {
            for (surface, light) in surfaces.iter().zip(&mut lights) {
                let (to_light, mut share) = lamp.seen_from(surface.position);
                if let Some(shadow) = &lamp.shadow {
                    share *= shadow.lit(surface.position, surface.normal.dot(to_light).saturate());
                }
                *light += surface.reflects(to_light) * share * lamp.power;
            }
        }
        for (index, &light) in lights.iter().enumerate() {
            batch.set_color(index, self.finish(&batch.fragment(index), texels.get(index), light));
        }
    }
}

impl<S: Simd> Surface<S> {
    /// The share of a light's irradiance that goes to the eye.
    #[inline(always)]
    fn reflects(&self, to_light: Vec3<S>) -> Vec3<S> {
        let half = (to_light + self.to_eye).normalize();
        let light_cosine = self.normal.dot(to_light).clamp(0.001, 1.0);
        let eye_cosine = self.normal.dot(self.to_eye).abs().clamp(0.001, 1.0);
        let (half_cosine, cosines) = (self.normal.dot(half).saturate(), light_cosine * eye_cosine);

        // GGX's distribution and the Schlick-Smith shadowing, over one common denominator.
        let alpha = self.roughness * self.roughness;
        let spread = (half_cosine * half_cosine).mul_add(alpha.mul_add(alpha, -1.0), 1.0);
        let k = (self.roughness + 1.0) * (self.roughness + 1.0) * 0.125;
        let shadowing = eye_cosine.mix(1.0, k) * light_cosine.mix(1.0, k);
        let specular = alpha * alpha * cosines
            / (spread * spread * shadowing * cosines.mul_add(4.0 * PI, 0.001 * PI));

        let grazing = (1.0 - self.to_eye.dot(half)).saturate();
        let grazing = (grazing * grazing) * (grazing * grazing) * grazing;
        let fresnel = Vec3::splat(DIELECTRIC).mix(self.color, self.metallic).mix(1.0, grazing);
        let diffuse = self.color * ((1.0 - self.metallic) * ((1.0 - DIELECTRIC) / PI));
        diffuse.mix(specular, fresnel) * light_cosine
    }
}

/// A normal map's vector in the lights' space. The tangent is the way in which u grows; pyrender
/// ignores a primitive's own tangents.
#[inline(always)]
fn bent<S: Simd>(fragment: &Fragment<S, Lit>, normal: Vec3<S>, stored: Vec3<S>) -> Vec3<S> {
    let [across, down] = fragment.gradients(Attributes::position);
    let [uv_across, uv_down] = fragment.gradients(Attributes::uv);
    let area = uv_across.x * uv_down.y - uv_down.x * uv_across.y;
    let tangent = (across * uv_down.y - down * uv_across.y) / area;
    let tangent = (tangent - normal * normal.dot(tangent)).normalize();
    let bent = tangent * stored.x + normal.cross(tangent) * stored.y + normal * stored.z;
    bent.normalize().if_else(area.abs().gt(0.0), normal)
}

#[inline(always)]
fn triple<S: Simd>(texels: &Texels<S>, first: usize) -> Vec3<S> {
    vec3(texels[first], texels[first + 1], texels[first + 2])
}
