//! The property groups of a 3MF part: base materials, colours, textures and mixtures of those.

use std::collections::HashMap;
use std::str::FromStr;

use glam::{Vec2, Vec3, Vec4};

use super::package::part_name;
use super::xml::Tag;
use crate::Result;
use crate::color::nearest_srgb8;
use crate::load::soup::{flip_uv, linear, plastic, stand_in};
use crate::scene::{AlphaMode, Map, Material, TextureRef};
use crate::texture::{Filter, Sampler, Wrap};

/// What one corner of a triangle is painted with.
#[derive(Clone, Copy, Default)]
pub(super) struct Paint {
    /// Index into [`Palette::materials`].
    pub material: usize,
    /// sRGB.
    pub color: Option<Vec4>,
    pub uv: Option<Vec2>,
}

/// `#RRGGBB` or `#RRGGBBAA`.
pub(super) struct Hex(pub Vec4);

impl FromStr for Hex {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let digits = text.trim_start_matches('#');
        let rgba = match (digits.len(), u32::from_str_radix(digits, 16)) {
            (6, Ok(rgb)) => rgb << 8 | 0xFF,
            (8, Ok(rgba)) => rgba,
            _ => return Err(()),
        };
        Ok(Self(Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0))
    }
}

pub(super) const UNPAINTED: usize = 0;
const OPAQUE_COLORS: usize = 1;
const CLEAR_COLORS: usize = 2;

/// The part that holds an image, and the sRGB colour that shows through it, if any does.
pub(super) type Picture = (String, Option<[u8; 3]>);

pub(super) struct Palette {
    /// The stand-in, the two that show colours, then the part's own.
    pub materials: Vec<Material<usize>>,
    pub images: Vec<Picture>,
    groups: HashMap<u32, Vec<Paint>>,
    /// The material of a texture's material over an sRGB colour.
    decals: HashMap<(usize, [u8; 3]), usize>,
    /// The material of each `<texture2d>`.
    textures: HashMap<u32, usize>,
    open: OpenGroup,
}

/// What the entries of the group being read refer to.
#[derive(Default)]
struct OpenGroup {
    id: u32,
    material: usize,
    /// The groups of a multi-property's layers, or of a composite's ingredients.
    groups: Vec<u32>,
    ingredients: Vec<usize>,
    /// For each layer after the first, whether it multiplies those below rather than covers them.
    multiplies: Vec<bool>,
}

impl Palette {
    pub fn new() -> Self {
        let colors = plastic("colours", Vec4::ONE);
        let clear =
            Material { alpha_mode: AlphaMode::Blend, ..plastic("clear colours", Vec4::ONE) };
        let (images, groups, decals, textures, open) = Default::default();
        Self { materials: vec![stand_in(), colors, clear], images, groups, decals, textures, open }
    }

    /// A colour's alpha counts only in a layer over another.
    pub fn get(&self, group: u32, index: usize) -> Option<Paint> {
        let paint = self.layer(group, index)?;
        let solid =
            |color: Vec4| if paint.material == CLEAR_COLORS { color } else { color.with_w(1.0) };
        Some(Paint { color: paint.color.map(solid), ..paint })
    }

    fn layer(&self, group: u32, index: usize) -> Option<Paint> {
        self.groups.get(&group)?.get(index).copied()
    }

    /// Takes note of `tag`, if it has to do with paint.
    pub fn read(&mut self, tag: &Tag) -> Result<()> {
        let paint = match tag.name {
            "basematerials" | "colorgroup" | "texture2dgroup" | "multiproperties"
            | "compositematerials" => return self.open_group(tag),
            "texture2d" => return self.add_texture(tag),
            "base" => self.add_base(tag)?,
            "color" => {
                let Hex(color) = tag.required("color")?;
                Paint { material: OPAQUE_COLORS, color: Some(color), uv: None }
            }
            "tex2coord" => {
                let uv = Some(flip_uv(tag.required("u")?, tag.required("v")?));
                Paint { material: self.open.material, color: None, uv }
            }
            "multi" => self.blend(&tag.list("pindices")?).unwrap_or_default(),
            "composite" => self.mixture(&tag.list("values")?).unwrap_or_default(),
            _ => return Ok(()),
        };
        self.groups.entry(self.open.id).or_default().push(paint);
        Ok(())
    }

    fn open_group(&mut self, tag: &Tag) -> Result<()> {
        let texture = tag.optional("texid")?.and_then(|id| self.textures.get(&id));
        self.open = OpenGroup {
            id: tag.required("id")?,
            material: texture.copied().unwrap_or_default(),
            groups: [tag.list("pids")?, tag.list("matid")?].concat(),
            ingredients: tag.list("matindices")?,
            multiplies: tag
                .list("blendmethods")?
                .iter()
                .map(|m: &String| m == "multiply")
                .collect(),
        };
        Ok(())
    }

    fn add_base(&mut self, tag: &Tag) -> Result<Paint> {
        let name = tag.text("name").unwrap_or_default();
        let color = match tag.optional("displaycolor")? {
            // Several programs write an alpha of zero for solid plastic.
            Some(Hex(color)) if color.w == 0.0 => linear(color.truncate()).extend(1.0),
            Some(Hex(color)) => linear(color.truncate()).extend(color.w),
            None => stand_in().base_color,
        };
        self.materials.push(plastic(&name, color));
        Ok(Paint { material: self.materials.len() - 1, ..Paint::default() })
    }

    fn add_texture(&mut self, tag: &Tag) -> Result<()> {
        let [u, v] = ["tilestyleu", "tilestylev"].map(|style| match tag.text(style).as_deref() {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Edge,
            _ => Wrap::Repeat,
        });
        let is_nearest = tag.text("filter").is_some_and(|filter| filter == "nearest");
        let filter = if is_nearest { Filter::Nearest } else { Filter::Linear };
        let sampler = Sampler::TRILINEAR.filters(filter, filter).wrap(u, v);
        let has_stated_filter = tag.text("filter").is_some_and(|filter| filter != "auto");
        let texture =
            TextureRef { sampler, has_stated_filter, ..TextureRef::new(self.images.len()) };
        let path = tag.text("path").unwrap_or_default();
        self.images.push((part_name(&path), None));
        self.textures.insert(tag.required("id")?, self.materials.len());
        self.materials.push(plastic(&path, Vec4::ONE).with_texture(Map::BaseColor, texture));
        Ok(())
    }

    /// The colour of a paint in linear light. A texture's is white.
    fn light(&self, paint: Paint) -> Vec4 {
        let own = paint.color.map_or(Vec4::ONE, |color| linear(color.truncate()).extend(color.w));
        own * self.materials[paint.material].base_color
    }

    /// Blends the layers of a multi-property. Of several textures, only the topmost shows.
    fn blend(&mut self, indices: &[usize]) -> Option<Paint> {
        const MOST_LAYERS: usize = 16;
        let mut result =
            self.get(*self.open.groups.first()?, indices.first().copied().unwrap_or(0))?;
        for position in 1..self.open.groups.len().min(MOST_LAYERS) {
            let index = indices.get(position).copied().unwrap_or(0);
            let Some(layer) = self.layer(self.open.groups[position], index) else { continue };
            // Whatever the method, a layer covers a material.
            let is_on_material = position == 1 && result.color.is_none() && result.uv.is_none();
            let multiplies =
                self.open.multiplies.get(position - 1) == Some(&true) && !is_on_material;
            let (under, over) = (self.light(result), self.light(layer));
            result = match (result.uv, layer.uv) {
                (None, Some(_)) if multiplies => {
                    Paint { color: colored(under.with_w(1.0)).color, ..layer }
                }
                (None, Some(_)) => {
                    Paint { material: self.decal(layer.material, under.truncate()), ..layer }
                }
                (Some(_), Some(_)) => layer,
                (Some(_), None) if multiplies => {
                    Paint { color: colored(under * over.with_w(1.0)).color, ..result }
                }
                (None, None) if multiplies => colored(under * over.with_w(1.0)),
                (_, None) if over.w == 1.0 => layer,
                (Some(_), None) => result,
                (None, None) => colored(under + (over.with_w(1.0) - under) * over.w),
            };
        }
        Some(result)
    }

    /// The material of a texture through which a colour shows. Each costs a copy of the image, so
    /// after a few the texture is shown alone.
    fn decal(&mut self, material: usize, under: Vec3) -> usize {
        const MOST_DECALS: usize = 16;
        let key = (material, under.to_array().map(nearest_srgb8));
        if self.decals.len() < MOST_DECALS && !self.decals.contains_key(&key) {
            let mut decal = self.materials[material].clone();
            for texture in decal.textures.values_mut() {
                self.images.push((self.images[texture.image].0.clone(), Some(key.1)));
                texture.image = self.images.len() - 1;
            }
            self.decals.insert(key, self.materials.len());
            self.materials.push(decal);
        }
        self.decals.get(&key).copied().unwrap_or(material)
    }

    /// A composite's colour is the mean of its ingredients', by their shares or else evenly.
    fn mixture(&self, shares: &[f32]) -> Option<Paint> {
        const MOST_INGREDIENTS: usize = 64;
        let is_even = !shares.iter().any(|&share| share > 0.0);
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for (position, &index) in self.open.ingredients.iter().enumerate().take(MOST_INGREDIENTS) {
            let share =
                if is_even { 1.0 } else { shares.get(position).map_or(0.0, |s| s.max(0.0)) };
            sum += self.light(self.get(*self.open.groups.first()?, index)?) * share;
            total += share;
        }
        (total > 0.0).then(|| colored(sum / total))
    }
}

/// The paint of a colour in linear light.
fn colored(light: Vec4) -> Paint {
    let srgb = light.truncate().map(|channel| f32::from(nearest_srgb8(channel)) / 255.0);
    let material = if light.w < 0.999 { CLEAR_COLORS } else { OPAQUE_COLORS };
    Paint { material, color: Some(srgb.extend(light.w)), uv: None }
}
