//! Draws egui's meshes with rastile's own pipeline, into a transparent layer.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, ImageData, ImageDelta, Mesh, Primitive};
use egui::{TextureId, TexturesDelta};
use image::{DynamicImage, RgbaImage};

use crate::math::{Simd, Vec2, Vec4, vec4};
use crate::pipeline::{Blend, Compare, Draw, Pass, Pipeline, Rect};
use crate::pool::Pool;
use crate::shader::{Fragment, Shader, Vertex};
use crate::texture::{Coords, Sampler, Texture, Wrap};
use crate::{Format, Result, Target};

/// egui's colours are premultiplied sRGB, and it expects them to be blended without decoding.
const FORMAT: Format = Format::Rgba8;
const SAMPLER: Sampler = Sampler::LINEAR.wrap(Wrap::Edge, Wrap::Edge);

pub(super) struct Painter {
    pipeline: Pipeline,
    layer: Target,
    /// egui updates parts of an image, so each texture's source is kept beside it.
    textures: HashMap<TextureId, (DynamicImage, Texture)>,
    freed: Vec<TextureId>,
}

impl Painter {
    pub(super) fn new() -> Result<Self> {
        // A pool of its own, so that the panel neither waits for the scene nor counts in its figures.
        let pipeline = Pipeline::new(Arc::new(Pool::new(1)?));
        Ok(Self {
            pipeline,
            layer: Target::with_format(1, 1, FORMAT)?,
            textures: HashMap::new(),
            freed: Vec::new(),
        })
    }

    /// What was last painted, with premultiplied alpha.
    pub(super) fn layer(&self) -> &Target {
        &self.layer
    }

    /// Call it before each `paint`.
    pub(super) fn update_textures(&mut self, changes: &TexturesDelta) -> Result<()> {
        // What egui frees may still be drawn once more, so it goes one turn later.
        self.textures.retain(|id, _| !self.freed.contains(id));
        self.freed.clone_from(&changes.free);
        changes.set.iter().try_for_each(|(id, delta)| self.update_texture(*id, delta))
    }

    /// `scale` is the number of pixels in one of egui's points.
    pub(super) fn paint(
        &mut self,
        primitives: &[ClippedPrimitive],
        [width, height]: [u32; 2],
        scale: f32,
    ) -> Result<()> {
        self.layer.resize(width, height)?;

        let size = glam::vec2(width as f32, height as f32);
        let mut parts = Vec::new();
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            if let Primitive::Mesh(mesh) = primitive
                && let Some((_, texture)) = self.textures.get(&mesh.texture_id)
            {
                let shader = MeshShader::new(mesh, texture, size / scale);
                parts.push((shader, mesh, scissor(*clip_rect * scale, size)));
            }
        }
        let draws = parts.iter().map(|(shader, mesh, scissor)| {
            let draw = Draw::new(shader, mesh.vertices.len()).indices(&mesh.indices);
            let flat = draw.depth_test(Compare::Always).depth_write(false);
            flat.blend(Blend::PREMULTIPLIED).scissor(*scissor)
        });
        self.pipeline.clear_stats();
        self.pipeline.render(&mut self.layer, &Pass::new(), &Vec::from_iter(draws))
    }

    fn update_texture(&mut self, id: TextureId, delta: &ImageDelta) -> Result<()> {
        let ImageData::Color(colors) = &delta.image;
        let [width, height] = colors.size.map(|side| side as u32);
        let texel = |x, y| colors[(x as usize, y as usize)].to_array().into();
        let mut image = DynamicImage::from(RgbaImage::from_fn(width, height, texel));
        if let Some([x, y]) = delta.pos
            && let Some((mut whole, _)) = self.textures.remove(&id)
        {
            image::imageops::replace(&mut whole, &image, x as i64, y as i64);
            image = whole;
        }
        let texture = Texture::from_image(&image, FORMAT, self.pipeline.pool())?;
        self.textures.insert(id, (image, texture));
        Ok(())
    }
}

fn scissor(clip: egui::Rect, size: glam::Vec2) -> Rect {
    let [min, max] = [clip.min, clip.max]
        .map(|corner| glam::vec2(corner.x, corner.y).round().clamp(glam::Vec2::ZERO, size));
    let extent = (max - min).as_uvec2();
    Rect::new(min.x as i32, min.y as i32, extent.x, extent.y)
}

struct MeshShader<'a> {
    /// The position in clip space, then the texture coordinates.
    places: Vec<[f32; 4]>,
    colors: Vec<[f32; 4]>,
    texture: &'a Texture,
}

impl<'a> MeshShader<'a> {
    fn new(mesh: &Mesh, texture: &'a Texture, size: glam::Vec2) -> Self {
        let place = |v: &egui::epaint::Vertex| {
            [2.0 * v.pos.x / size.x - 1.0, 1.0 - 2.0 * v.pos.y / size.y, v.uv.x, v.uv.y]
        };
        let colors = mesh.vertices.iter().map(|v| v.color.to_normalized_gamma_f32()).collect();
        Self { places: mesh.vertices.iter().map(place).collect(), colors, texture }
    }
}

impl Shader for MeshShader<'_> {
    type Varyings<S: Simd> = (Vec2<S>, Vec4<S>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let place = vertex.read(&self.places);
        let uv = Vec2 { x: place.z, y: place.w };
        (vec4(place.x, place.y, 0.0, 1.0), (uv, vertex.read(&self.colors)))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let (uv, color) = fragment.varyings();
        color * self.texture.sample(&SAMPLER, Coords::at_level(uv, 0.0))
    }
}

#[cfg(test)]
mod tests {
    use egui::{Color32, LayerId, pos2};

    use super::*;

    #[test]
    fn shapes_are_clipped_and_blended_as_egui_expects() {
        let rect = |left, right| egui::Rect::from_min_max(pos2(left, 0.0), pos2(right, 8.0));
        let context = egui::Context::default();
        let output = context.run(egui::RawInput::default(), |context| {
            let painter = context.layer_painter(LayerId::background());
            painter.rect_filled(rect(0.0, 16.0), 0.0, Color32::from_rgb(200, 100, 0));
            let shade = Color32::from_black_alpha(128);
            painter.with_clip_rect(rect(8.0, 24.0)).rect_filled(rect(0.0, 32.0), 0.0, shade);
        });
        let mut painter = Painter::new().unwrap();
        let primitives = context.tessellate(output.shapes, 1.0);
        painter.update_textures(&output.textures_delta).unwrap();
        painter.paint(&primitives, [32, 16], 1.0).unwrap();

        let picture = painter.layer().to_image();
        let row = [4, 12, 20, 28].map(|x| picture[(x, 4)].0);
        assert_eq!(row, [[200, 100, 0, 255], [100, 50, 0, 255], [0, 0, 0, 128], [0; 4]]);
        assert_eq!(picture[(4, 12)].0, [0; 4]);
    }
}
