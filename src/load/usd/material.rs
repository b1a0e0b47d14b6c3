//! `UsdPreviewSurface` with its textures, and `displayColor` where there is no material.
//!
//! The main inputs of MaterialX's standard surface and of OmniPBR are read as other names for the
//! same things.

use glam::{Affine2, DVec3, Vec3, Vec4};
use openusd::sdf::{Path, Value};
use openusd::usd::Prim;

use super::Reader;
use super::mesh::{Finish, Paint, Site};
use super::prims::Scope;
use super::stage::{Numbers, text};
use crate::Result;
use crate::load::assembly::{NO_MATERIAL, Reading, Surface, Texture, flip_transform};
use crate::load::soup::plastic;
use crate::scene::{AlphaMode, Map, Material};
use crate::texture::{Sampler, Wrap};

/// How many connections are followed, which also ends a cycle.
const MOST_HOPS: usize = 16;

/// The inputs that can give each map.
const INPUTS: [(Map, &[&str]); 10] = [
    (Map::BaseColor, &["diffuseColor", "base_color", "diffuse_texture", "diffuse_color_constant"]),
    (Map::Alpha, &["opacity", "geometry_opacity"]),
    (Map::Normal, &["normal", "normalmap_texture"]),
    (Map::Roughness, &["roughness", "specular_roughness", "reflection_roughness_constant"]),
    (Map::Metallic, &["metallic", "metalness", "base_metalness", "metallic_constant"]),
    (Map::Occlusion, &["occlusion"]),
    (Map::Emissive, &["emissiveColor"]),
    (Map::SpecularColor, &["specularColor"]),
    (Map::Clearcoat, &["clearcoat", "coat"]),
    (Map::ClearcoatRoughness, &["clearcoatRoughness", "coat_roughness"]),
];

/// A material's number, and the primvar that gives its colour if one does.
pub(super) type Shading = (usize, Option<String>);

/// Where an input's connections lead.
#[derive(Default)]
struct Source {
    /// The last value on the way.
    value: Option<Value>,
    /// A shader, and the name of its output.
    shader: Option<(Prim, String)>,
}

impl Reader<'_> {
    /// How the faces of `prim` look under the material that `scope` binds.
    pub(super) fn finish(&mut self, prim: &Prim, scope: &Scope) -> Result<Finish> {
        let double_sided = self.stage.scalar(prim, "doubleSided") != Some(0.0);
        let shading = match &scope.material {
            Some(path) => self.material(path, double_sided)?,
            None => None,
        };
        let Some((material, color)) = shading else {
            return Ok(self.display_finish(self.paint(prim, "displayColor", scope), double_sided));
        };
        let names = self.assembly.uv_sets(material);
        let uvs = [0, 1].map(|at| names.get(at).map(|name| self.uv_set(prim, name)));
        let paint = color.map(|color| self.paint(prim, &color, scope)).unwrap_or_default();
        Ok(Finish { material, uvs: uvs.map(Option::unwrap_or_default), paint })
    }

    fn display_finish(&mut self, paint: Paint, double_sided: bool) -> Finish {
        let Some(color) = paint.color(Site::default()).filter(|_| !paint.is_varying()) else {
            return Finish { material: NO_MATERIAL, paint, ..Finish::default() };
        };
        let key = (color.to_array().map(f32::to_bits), double_sided);
        let material = *self.plain_colors.entry(key).or_insert_with(|| {
            let material = Material { double_sided, ..plastic("displayColor", color) };
            self.assembly.add_surface(Surface::new(material))
        });
        Finish { material, ..Finish::default() }
    }

    fn material(&mut self, path: &Path, double_sided: bool) -> Result<Option<Shading>> {
        let key = (path.clone(), double_sided);
        if let Some(known) = self.materials.get(&key) {
            return Ok(known.clone());
        }
        let prim = self.stage.prim(path);
        let outputs = ["outputs:surface", "outputs:mtlx:surface", "outputs:mdl:surface"];
        let shading = match outputs.iter().find_map(|name| self.source(&prim, name).shader) {
            Some((shader, _)) => {
                Some(self.surface(&shader, path.name().unwrap_or_default(), double_sided)?)
            }
            None => {
                let name = path.name().unwrap_or_default();
                self.context.warn(format_args!(
                    "a stand-in replaces the material {name:?}: it is missing, or has no known shader"
                ));
                None
            }
        };
        self.materials.insert(key, shading.clone());
        Ok(shading)
    }

    fn surface(&mut self, shader: &Prim, name: &str, double_sided: bool) -> Result<Shading> {
        let constant = |map| {
            let names =
                INPUTS.iter().filter(|(known, _)| *known == map).flat_map(|(_, names)| *names);
            names
                .filter_map(|name| self.constant(shader, name).vector(0))
                .map(DVec3::as_vec3)
                .next()
        };
        let scalar = |map, default| constant(map).map_or(default, |value| value.x);
        let setting = |name| self.constant(shader, name).scalar(0).map(|value| value as f32);
        let color = constant(Map::BaseColor).unwrap_or(Vec3::splat(0.18));
        let mut material = Material {
            double_sided,
            metallic: scalar(Map::Metallic, 0.0),
            roughness: scalar(Map::Roughness, 0.5),
            emissive: constant(Map::Emissive).unwrap_or_default(),
            clearcoat: scalar(Map::Clearcoat, 0.0),
            clearcoat_roughness: scalar(Map::ClearcoatRoughness, 0.01),
            ior: setting("ior").unwrap_or(1.5),
            transmission: setting("transmission").unwrap_or(0.0),
            ..plastic(name, color.extend(scalar(Map::Alpha, 1.0)))
        };
        if let Some(cutoff) = setting("opacityThreshold").filter(|&cutoff| cutoff > 0.0) {
            material.alpha_mode = AlphaMode::Mask(cutoff);
        }
        let is_specular = setting("useSpecularWorkflow") == Some(1.0);
        if is_specular {
            material.glossiness = Some(1.0 - material.roughness);
            material.specular_color = constant(Map::SpecularColor).unwrap_or_default();
        }
        let mut surface = Surface::new(material);
        for (map, names) in
            INPUTS.into_iter().filter(|(map, _)| is_specular || *map != Map::SpecularColor)
        {
            for name in names {
                let is_gloss = is_specular && map == Map::Roughness;
                surface.set(map, self.texture(shader, name, map, is_gloss)?);
            }
        }
        let reader = self.source(shader, "inputs:diffuseColor").shader;
        let primvar = reader.and_then(|(reader, _)| self.primvar_name(&reader));
        if primvar.is_some() {
            surface.material.base_color = Vec3::ONE.extend(surface.material.base_color.w);
            surface.reads_vertex_colors = true;
        }
        Ok((self.assembly.add_surface(surface), primvar))
    }

    /// Follows connections through the inputs and outputs of node graphs.
    fn source(&self, prim: &Prim, name: &str) -> Source {
        let (stage, mut source) = (self.stage, Source::default());
        let mut attribute = prim.attribute(name);
        for _ in 0..MOST_HOPS {
            source.value = stage.value(&attribute).or(source.value);
            let Some(next) = stage.ok(attribute.connections()).into_iter().next() else { break };
            let Some((owner, property)) = next.split_property() else { break };
            let owner = stage.prim(&owner);
            if let Some(output) =
                property.strip_prefix("outputs:").filter(|_| stage.kind(&owner) == "Shader")
            {
                source.shader = Some((owner, output.to_owned()));
                break;
            }
            attribute = owner.attribute(property);
        }
        source
    }

    fn input(&self, shader: &Prim, name: &str) -> Source {
        self.source(shader, &format!("inputs:{name}"))
    }

    fn constant(&self, shader: &Prim, name: &str) -> Numbers {
        self.input(shader, name).value.as_ref().and_then(Numbers::of).unwrap_or_default()
    }

    fn primvar_name(&self, reader: &Prim) -> Option<String> {
        ["varname", "geomprop"].iter().find_map(|name| text(self.input(reader, name).value?))
    }

    fn texture(
        &mut self,
        shader: &Prim,
        name: &str,
        map: Map,
        is_gloss: bool,
    ) -> Result<Option<Texture>> {
        let mut source = self.input(shader, name);
        // MaterialX puts nodes such as `normalmap` between an image and its use.
        let inner = source.shader.as_ref().and_then(|(node, _)| self.input(node, "in").shader);
        let (node, output) =
            inner.or(source.shader.take()).unwrap_or((shader.clone(), String::new()));
        let Some(Value::AssetPath(file)) = self.input(&node, "file").value.or(source.value) else {
            return Ok(None);
        };
        if file.is_empty() {
            return Ok(None);
        }
        if file.asset_path().contains("<UDIM>") {
            self.context.warn("of a UDIM texture, only the first tile is used");
        }
        let key = file.resolved_path().unwrap_or(file.asset_path()).to_owned();
        let open = || (self.find_image)(file.resolved_path(), file.asset_path());
        let image = self.assembly.image(key, open)?;
        let (uv_set, transform) = self.coordinates(&node);
        let mut texture = Texture::new(image, &uv_set);
        let wrap = |name| match self.input(&node, name).value.and_then(text).as_deref() {
            Some("clamp") => Wrap::Edge,
            Some("mirror") => Wrap::Mirror,
            Some("black") => Wrap::Border,
            _ => Wrap::Repeat,
        };
        texture.reference.sampler = Sampler::TRILINEAR.wrap(wrap("wrapS"), wrap("wrapT"));
        texture.reference.transform = flip_transform(transform);
        let channel = ["r", "g", "b", "a"].iter().position(|name| *name == output).unwrap_or(0);
        texture.reference.channel = Some(channel);

        let four = |name| {
            let numbers = self.constant(&node, name);
            Some(Vec4::from(numbers.all.first_chunk()?.map(|number| number as f32)))
        };
        let (scale, bias) = (four("scale"), four("bias"));
        let (scale, bias) = match (map, scale.unwrap_or(Vec4::ONE), bias.unwrap_or_default()) {
            // A normal map that is not told to run from -1 to 1 was meant to.
            (Map::Normal, _, bias) if bias == Vec4::ZERO => (Vec4::ONE, Vec4::ZERO),
            (Map::Normal, scale, bias) => (scale / 2.0, (bias + 1.0) / 2.0),
            (_, scale, bias) if is_gloss => (-scale, 1.0 - bias),
            (_, scale, bias) => (scale, bias),
        };
        match map {
            Map::BaseColor | Map::Emissive | Map::SpecularColor => {
                texture.factor = scale.truncate()
            }
            Map::Normal if (scale.truncate(), bias.truncate()) == (Vec3::ONE, Vec3::ZERO) => {}
            _ if bias[channel] == 0.0 && map != Map::Normal => {
                texture.factor = Vec3::splat(scale[channel])
            }
            _ => texture.reading = Reading::Remapped { scale, bias },
        }
        Ok(Some(texture))
    }

    /// The primvar that a texture is looked up by, and the transforms on the way.
    fn coordinates(&self, texture: &Prim) -> (String, Affine2) {
        let mut transform = Affine2::IDENTITY;
        let mut next = ["st", "texcoord"].iter().find_map(|name| self.input(texture, name).shader);
        for _ in 0..MOST_HOPS {
            let Some((node, _)) = next else { break };
            if let Some(name) = self.primvar_name(&node) {
                return (name, transform);
            }
            let part =
                |name, default| self.constant(&node, name).vector(0).unwrap_or(default).as_vec3();
            transform *= Affine2::from_scale_angle_translation(
                part("scale", DVec3::ONE).truncate(),
                part("rotation", DVec3::ZERO).x.to_radians(),
                part("translation", DVec3::ZERO).truncate(),
            );
            next = self.input(&node, "in").shader;
        }
        (String::new(), transform)
    }
}
