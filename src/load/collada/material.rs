//! Turns the effects of the common profile into metallic-roughness materials.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::Reader;
use super::document::Element;
use super::source::{number, numbers, vector};
use crate::Result;
use crate::load::assembly::{NO_MATERIAL, Reading, Surface, Texture, flip_transform};
use crate::load::images::ImageSource;
use crate::load::phong::phong_roughness;
use crate::load::soup::{linear, plastic, quoted, stand_in};
use crate::scene::{Map, Material};
use crate::texture::{Sampler, Wrap};

/// The `<instance_material>` for each symbol in a mesh.
pub(super) type Bindings<'a> = BTreeMap<&'a str, Element<'a>>;

/// An effect, and the `<phong>`, `<blinn>`, `<lambert>` or `<constant>` in it.
#[derive(Clone, Copy)]
struct Effect<'a> {
    whole: Element<'a>,
    shader: Element<'a>,
}

impl<'a> Effect<'a> {
    fn parameter(self, sid: &str) -> Option<Element<'a>> {
        self.whole.descendants("newparam").find(|parameter| parameter.get("sid") == Some(sid))
    }

    /// The numbers of a setting, which stand in it or in the parameter that it names.
    fn value(self, name: &'static str) -> Option<Vec<f64>> {
        let setting = self.shader.child(name)?;
        let holder = setting.child("param").and_then(|param| self.parameter(param.get("ref")?));
        let mut values = holder.unwrap_or(setting).children();
        let value = values.find(|it| it.name() == "color" || it.name().starts_with("float"))?;
        Some(numbers(value)).filter(|numbers| !numbers.is_empty())
    }

    fn color(self, name: &'static str) -> Option<Vec4> {
        let numbers = self.value(name)?;
        Some(vector(&numbers).as_vec3().extend(numbers.get(3).map_or(1.0, |&alpha| alpha as f32)))
    }

    fn scalar(self, name: &'static str) -> Option<f32> {
        Some(self.value(name)?[0] as f32)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn material(&mut self, material: Element<'a>) -> Result<usize> {
        if let Some(&known) = self.materials.get(&material.index) {
            return Ok(known);
        }
        let whole = material.child("instance_effect").and_then(|it| it.follow("url", "effect"));
        self.context.reserve(whole.map_or(0, Element::size) as u64 * 64)?;
        let effect = whole.and_then(|whole| {
            let mut kinds = whole.child("profile_COMMON")?.child("technique")?.children();
            let is_shader =
                |it: &Element| matches!(it.name(), "phong" | "blinn" | "lambert" | "constant");
            Some(Effect { whole, shader: kinds.find(is_shader)? })
        });
        let number = if let Some(effect) = effect {
            let surface = self.surface(material.label(), effect)?;
            self.assembly.add_surface(surface)
        } else {
            let name = quoted(material.label().as_bytes());
            self.context.warn(format_args!(
                "a stand-in replaces the material {name}: it has no effect in the common profile"
            ));
            NO_MATERIAL
        };
        self.materials.insert(material.index, number);
        Ok(number)
    }

    fn surface(&mut self, name: &str, effect: Effect<'a>) -> Result<Surface> {
        let is_blender = self.tool.contains("blender");
        let decode =
            |color: Vec4| if is_blender { color.truncate() } else { linear(color.truncate()) };
        let setting = |name| effect.shader.child(name);
        // A constant shader shows its emission. Some exporters give it a diffuse colour instead.
        let unlit = effect.shader.name() == "constant";
        let main = if unlit && setting("diffuse").is_none() { "emission" } else { "diffuse" };
        let color = match effect.color(main) {
            Some(color) => decode(color),
            // SketchUp gives its edges no colour but the one under `transparent`.
            None if unlit => effect.color("transparent").map_or(Vec3::ZERO, decode),
            None => stand_in().base_color.truncate(),
        };
        let specular = effect.color("specular").unwrap_or_default().truncate();
        let shininess = effect.scalar("shininess").unwrap_or(20.0);
        // Some exporters write a glossiness from 0 to 1, which Blinn's own formula takes too.
        let exponent = if shininess <= 1.0 { 128.0 * shininess } else { shininess };
        let two_sides = number(effect.whole, "double_sided").is_some_and(|flag| flag != 0.0);
        let mut surface = Surface::new(Material {
            unlit,
            roughness: phong_roughness(specular, exponent),
            emissive: effect.color("emission").map_or(Vec3::ZERO, decode),
            // SketchUp writes the back of a face as another face, in the same place.
            double_sided: two_sides || !self.tool.contains("sketchup"),
            ..plastic(name, color.extend(self.opacity(effect)))
        });
        surface.may_be_cut_out = true;
        surface.set(Map::BaseColor, self.texture(effect, setting(main))?);
        if !unlit {
            surface.set(Map::Emissive, self.texture(effect, setting("emission"))?);
            let bump = self.texture(effect, effect.whole.descendant("bump"))?;
            surface.set(Map::Normal, bump.map(|bump| bump.read_as(Reading::Bump)));
        }
        let mask = self.texture(effect, setting("transparent"))?.map(|mut mask| {
            let is_color = setting(main).and_then(texture_name)
                == setting("transparent").and_then(texture_name);
            (mask.reading, mask.reference.channel) = match opaque_mode(effect) {
                // The colours of the surface itself cannot be meant as a mask.
                _ if is_color => (Reading::AsIs, Some(3)),
                "RGB_ZERO" => (Reading::INVERTED, Some(1)),
                "A_ZERO" => (Reading::INVERTED, Some(3)),
                _ => (Reading::Opacity, None),
            };
            mask
        });
        surface.set(Map::Alpha, mask);
        Ok(surface)
    }

    /// The formulas of the specification's "Determining Transparency". Exporters disagree on which
    /// way `transparency` runs, so invisible is taken as opaque.
    fn opacity(&self, effect: Effect) -> f32 {
        let (color, mut factor) = (effect.color("transparent"), effect.scalar("transparency"));
        if self.has_inverted_transparency() {
            factor = factor.map(|factor| 1.0 - factor);
        }
        let factor = factor.unwrap_or(1.0);
        let luminance = |color: Vec4| color.truncate().dot(Vec3::new(0.2127, 0.7152, 0.0721));
        let opacity = match (color, opaque_mode(effect)) {
            (Some(color), "RGB_ZERO") => 1.0 - luminance(color) * factor,
            (Some(color), "RGB_ONE") => luminance(color) * factor,
            (Some(color), "A_ZERO") => 1.0 - color.w * factor,
            (Some(color), _) => color.w * factor,
            // Blender keeps alpha in the diffuse colour.
            (None, _) if self.tool.contains("blender") => {
                factor.min(effect.color("diffuse").map_or(1.0, |color| color.w))
            }
            (None, _) => factor,
        };
        if opacity > 0.0 && opacity < 0.999 { opacity } else { 1.0 }
    }

    /// SketchUp before version 7.1 wrote 0 for opaque.
    fn has_inverted_transparency(&self) -> bool {
        let version = self.tool.strip_prefix("google sketchup ").unwrap_or_default();
        ["5.", "6.", "7.0"].iter().any(|old| version.starts_with(old))
    }

    /// A texture names a sampler, which names a surface, which names an image. Exporters skip any
    /// of those steps, and version 1.5 has no surfaces.
    fn texture(
        &mut self,
        effect: Effect<'a>,
        setting: Option<Element<'a>>,
    ) -> Result<Option<Texture>> {
        let Some(texture) = setting.and_then(|it| it.child("texture")) else { return Ok(None) };
        let mut name = texture.get("texture").unwrap_or_default();
        let sampler = effect.parameter(name);
        if let Some(sampler) = sampler {
            let direct = sampler.descendant("instance_image").and_then(|it| it.get("url"));
            name = direct.or(sampler.descendant("source").map(Element::text)).unwrap_or(name);
        }
        let surface = effect.parameter(name).and_then(|it| it.descendant("init_from"));
        name = surface.map_or(name, Element::text);
        let Some(image) = texture.find("image", name) else {
            let name = quoted(name.as_bytes());
            self.context.warn(format_args!("a texture is left out: there is no image {name}"));
            return Ok(None);
        };

        let mut result =
            Texture::new(self.image(image)?, texture.get("texcoord").unwrap_or_default());
        let wrap = |name| match sampler.and_then(|it| it.descendant(name)).map(Element::text) {
            Some("MIRROR") => Wrap::Mirror,
            Some("CLAMP" | "BORDER") => Wrap::Edge,
            _ => Wrap::Repeat,
        };
        result.reference.sampler = Sampler::TRILINEAR.wrap(wrap("wrap_s"), wrap("wrap_t"));
        // Maya's placement, which the exporters of 3ds Max and Blender write too.
        let extra = |name, default| number(texture, name).map_or(default, |value| value as f32);
        result.reference.transform = flip_transform(Affine2::from_scale_angle_translation(
            Vec2::new(extra("repeatU", 1.0), extra("repeatV", 1.0)),
            extra("rotateUV", 0.0).to_radians(),
            Vec2::new(extra("offsetU", 0.0), extra("offsetV", 0.0)),
        ));
        Ok(Some(result))
    }

    fn image(&mut self, image: Element<'a>) -> Result<usize> {
        let (context, archive) = (self.context, self.archive);
        if let Some(digits) = image.descendant("hex").or(image.child("data")) {
            return self.assembly.image(format!("#{}", image.index), || {
                let digits: Vec<_> =
                    digits.text().chars().filter_map(|c| Some(c.to_digit(16)? as u8)).collect();
                let bytes = digits.chunks_exact(2).map(|pair| pair[0] << 4 | pair[1]).collect();
                Ok(ImageSource::Embedded { name: image.label().to_owned(), bytes })
            });
        }
        let url = image.descendant("ref").or(image.child("init_from")).map_or("", Element::text);
        self.assembly.image(url.to_owned(), || match archive {
            Some((archive, model)) => match archive.find(Some(model), url) {
                Ok(entry) => archive.image(entry, context),
                Err(error) => Ok(ImageSource::Missing(error)),
            },
            None => Ok(context.find(url).into()),
        })
    }
}

fn opaque_mode<'a>(effect: Effect<'a>) -> &'a str {
    effect.shader.child("transparent").and_then(|it| it.get("opaque")).unwrap_or("A_ONE")
}

fn texture_name(setting: Element<'_>) -> Option<&str> {
    setting.child("texture")?.get("texture")
}
