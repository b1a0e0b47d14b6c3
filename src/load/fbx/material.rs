//! Lambert and Phong materials, and the physically based ones that ufbx brings to one form.

use glam::{Affine2, DVec3, Vec3};
use ufbx::{Exporter, MaterialMap, ShaderType};

use super::Reader;
use crate::Result;
use crate::load::assembly::{Reading, Surface, Texture, flip_transform};
use crate::load::images::ImageSource;
use crate::load::phong::phong_roughness;
use crate::load::soup::{linear, plastic, quoted, stand_in};
use crate::scene::{Map, Material};
use crate::texture::{Sampler, Wrap};

impl<'a> Reader<'a> {
    pub(super) fn material(&mut self, source: &'a ufbx::Material) -> Result<usize> {
        if let Some(&known) = self.materials.get(&source.element.element_id) {
            return Ok(known);
        }
        let (fbx, pbr) = (&source.fbx, &source.pbr);
        let is_phong = matches!(
            source.shader_type,
            ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong
        );
        let mut surface =
            Surface::new(if is_phong { self.phong(source) } else { physical(source) });
        surface.may_be_cut_out = true;
        let mut add = |map, reading, sources: &[&'a MaterialMap]| -> Result<()> {
            let Some(texture) = sources.iter().find_map(|it| texture_of(it)) else { return Ok(()) };
            surface.set(map, self.texture(texture)?.map(|texture| texture.read_as(reading)));
            Ok(())
        };
        add(Map::BaseColor, Reading::AsIs, &[&pbr.base_color, &fbx.diffuse_color])?;
        let opacities = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor];
        add(Map::Alpha, Reading::Opacity, &opacities)?;
        add(Map::Normal, Reading::Bump, &[&pbr.normal_map, &fbx.normal_map, &fbx.bump])?;
        add(Map::Emissive, Reading::AsIs, &[&pbr.emission_color, &pbr.emission_factor])?;
        if !is_phong {
            add(Map::Metallic, Reading::AsIs, &[&pbr.metalness])?;
            add(Map::Roughness, Reading::AsIs, &[&pbr.roughness])?;
            add(Map::Roughness, Reading::INVERTED, &[&pbr.glossiness])?;
            add(Map::Occlusion, Reading::AsIs, &[&pbr.ambient_occlusion])?;
        }
        let number = self.assembly.add_surface(surface);
        self.materials.insert(source.element.element_id, number);
        Ok(number)
    }

    fn phong(&self, source: &ufbx::Material) -> Material<usize> {
        let fbx = &source.fbx;
        let exporter = self.file.metadata.exporter;
        let is_linear = matches!(exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
        let product = |map: &MaterialMap, factor: &MaterialMap| {
            let color = color(map).map(|color| if is_linear { color } else { linear(color) });
            color.map(|color| color * scalar(factor).unwrap_or(1.0))
        };
        let diffuse = product(&fbx.diffuse_color, &fbx.diffuse_factor);
        let diffuse = diffuse.unwrap_or(stand_in().base_color.truncate());
        let specular =
            color(&fbx.specular_color).filter(|_| source.shader_type != ShaderType::FbxLambert);
        let specular = specular.unwrap_or_default() * scalar(&fbx.specular_factor).unwrap_or(1.0);
        Material {
            roughness: phong_roughness(specular, scalar(&fbx.specular_exponent).unwrap_or(20.0)),
            emissive: product(&fbx.emission_color, &fbx.emission_factor).unwrap_or_default(),
            ..plastic(&source.element.name, diffuse.extend(phong_opacity(source)))
        }
    }

    /// A layered or procedural texture stands for the first image under it.
    fn texture(&mut self, texture: &'a ufbx::Texture) -> Result<Option<Texture>> {
        let Some(file) = texture.file_textures.first().map(AsRef::<ufbx::Texture>::as_ref) else {
            let name = quoted(texture.element.name.as_bytes());
            self.context.warn(format_args!("a texture is left out: {name} has no image"));
            return Ok(None);
        };
        let names = [&file.relative_filename, &file.absolute_filename, &file.filename];
        let Some(name) = names
            .iter()
            .find(|name| !name.is_empty())
            .or(names.first().filter(|_| !file.content.is_empty()))
        else {
            return Ok(None);
        };
        let key: &[u8] = if file.content.is_empty() { name.as_bytes() } else { &file.content };
        let (context, model) = (self.context, &self.file.metadata.original_file_path);
        let image = self.assembly.image(key, || {
            if !file.content.is_empty() {
                let name = quoted(name.as_bytes());
                return Ok(ImageSource::Embedded { name, bytes: key.into() });
            }
            // Autodesk's programs unpack embedded images into a folder that is named for the model.
            let last = |path: &'a str| path.rsplit(['/', '\\']).next().unwrap_or(path);
            let unpacked = format!("{}.fbm/{}", last(model).trim_end_matches(".fbx"), last(name));
            let elsewhere =
                |_| context.find(&file.absolute_filename).or_else(|_| context.find(&unpacked));
            Ok(context.find(name).or_else(|error| elsewhere(()).map_err(|_| error)).into())
        })?;
        // Exporters leave a set's name empty, or write this, when they mean the first.
        let uv_set = if file.uv_set == "default" { "" } else { &file.uv_set };
        let mut result = Texture::new(image, uv_set);
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Edge } else { Wrap::Repeat };
        result.reference.sampler = Sampler::TRILINEAR.wrap(wrap(file.wrap_u), wrap(file.wrap_v));
        if file.has_uv_transform {
            let m = &file.texture_to_uv;
            let columns = [m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|x| x as f32);
            result.reference.transform = flip_transform(Affine2::from_cols_array(&columns));
        }
        Ok(Some(result))
    }
}

/// `Opacity` is what the exporter made of the rest. Exporters disagree on which way transparency
/// runs, so invisible is taken as opaque.
fn phong_opacity(source: &ufbx::Material) -> f32 {
    let stated = ufbx::find_prop(&source.element.props, "Opacity");
    let tint = color(&source.fbx.transparency_color).map_or(1.0, |tint| tint.element_sum() / 3.0);
    let transparency = tint * scalar(&source.fbx.transparency_factor).unwrap_or(0.0);
    let opacity = stated.map_or(1.0 - transparency, |prop| prop.value_vec4.x as f32);
    if opacity > 0.0 && opacity < 0.999 { opacity } else { 1.0 }
}

fn physical(source: &ufbx::Material) -> Material<usize> {
    let (pbr, features) = (&source.pbr, &source.features);
    let weight = |map, feature: &ufbx::MaterialFeatureInfo| {
        scalar(map).filter(|_| feature.enabled).unwrap_or(0.0)
    };
    let base = color(&pbr.base_color).or(color(&source.fbx.diffuse_color)).unwrap_or(Vec3::ONE);
    let opacity = scalar(&pbr.opacity).filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
    let base = base * scalar(&pbr.base_factor).unwrap_or(1.0);
    let plain = plastic(&source.element.name, base.extend(opacity));
    let glow = color(&pbr.emission_color).unwrap_or_default();
    Material {
        metallic: scalar(&pbr.metalness).unwrap_or(0.0),
        roughness: scalar(&pbr.roughness).unwrap_or(plain.roughness),
        emissive: glow * scalar(&pbr.emission_factor).unwrap_or(1.0),
        ior: scalar(&pbr.specular_ior).filter(|ior| (1.1..=3.0).contains(ior)).unwrap_or(plain.ior),
        transmission: weight(&pbr.transmission_factor, &features.transmission),
        clearcoat: weight(&pbr.coat_factor, &features.coat),
        clearcoat_roughness: scalar(&pbr.coat_roughness).unwrap_or(0.0),
        sheen_color: color(&pbr.sheen_color).unwrap_or_default()
            * weight(&pbr.sheen_factor, &features.sheen),
        sheen_roughness: scalar(&pbr.sheen_roughness).unwrap_or(0.5),
        unlit: features.unlit.enabled,
        ..plain
    }
}

fn texture_of(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref().filter(|_| map.texture_enabled)
}

fn scalar(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

fn color(map: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let color = if map.value_components == 1 { DVec3::splat(x) } else { DVec3::new(x, y, z) };
    map.has_value.then_some(color.as_vec3())
}
