//! The property groups of a 3MF part: base materials, colours, textures and mixtures of those.

use std::collections::HashMap;
use std::str::FromStr;

use glam::{Vec2, Vec4};

use super::package::part_name;
use super::xml::Tag;
use crate::Result;
use crate::load::soup::{flip_uv, linear, plastic, stand_in};
use crate::scene::{AlphaMode, Map, Material, TextureRef};
use crate::texture::{Sampler, Wrap};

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
struct Hex(Vec4);

impl FromStr for Hex {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let digits = text.trim_start_matches('#');
        let rgba = match (digits.len(), u32::from_str_radix(digits, 16)) {
            (6, Ok(rgb)) => rgb << 8 | 0xFF,
            (8, Ok(rgba)) => rgba,
            _ => return Err(()),
        };
        let color = Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0;
        // Several programs write an alpha of zero for solid plastic.
        Ok(Self(if color.w == 0.0 { color.with_w(1.0) } else { color }))
    }
}

const OPAQUE_COLORS: usize = 1;
const CLEAR_COLORS: usize = 2;

pub(super) struct Palette {
    /// The stand-in, the two that show colours, then the part's own.
    pub materials: Vec<Material<usize>>,
    /// The part that holds each image.
    pub images: Vec<String>,
    groups: HashMap<u32, Vec<Paint>>,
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
}

impl Palette {
    pub fn new() -> Self {
        let colors = plastic("colours", Vec4::ONE);
        let clear =
            Material { alpha_mode: AlphaMode::Blend, ..plastic("clear colours", Vec4::ONE) };
        let (images, groups, textures, open) = Default::default();
        Self { materials: vec![stand_in(), colors, clear], images, groups, textures, open }
    }

    pub fn get(&self, group: u32, index: usize) -> Option<Paint> {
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
                let material = if color.w < 1.0 { CLEAR_COLORS } else { OPAQUE_COLORS };
                Paint { material, color: Some(color), uv: None }
            }
            "tex2coord" => {
                let uv = Some(flip_uv(tag.required("u")?, tag.required("v")?));
                Paint { material: self.open.material, color: None, uv }
            }
            "multi" => self.top_layer(&tag.list("pindices")?).unwrap_or_default(),
            "composite" => self.main_ingredient(&tag.list("values")?).unwrap_or_default(),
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
        };
        Ok(())
    }

    fn add_base(&mut self, tag: &Tag) -> Result<Paint> {
        let name = tag.text("name").unwrap_or_default();
        let color = match tag.optional("displaycolor")? {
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
        let sampler = Sampler::TRILINEAR.wrap(u, v);
        let texture = TextureRef { sampler, ..TextureRef::new(self.images.len()) };
        let path = tag.text("path").unwrap_or_default();
        self.images.push(part_name(&path));
        self.textures.insert(tag.required("id")?, self.materials.len());
        self.materials.push(plastic(&path, Vec4::ONE).with_texture(Map::BaseColor, texture));
        Ok(())
    }

    /// Layers are not blended: the topmost texture is shown, or else the top layer.
    fn top_layer(&self, indices: &[usize]) -> Option<Paint> {
        const MOST_LAYERS: usize = 16;
        let indices = indices.iter().copied().chain(std::iter::repeat(0));
        let layers = self.open.groups.iter().zip(indices).take(MOST_LAYERS);
        let layers = layers.filter_map(|(&group, index)| self.get(group, index));
        layers.max_by_key(|paint| paint.uv.is_some())
    }

    fn main_ingredient(&self, shares: &[f32]) -> Option<Paint> {
        let (_, &index) =
            shares.iter().zip(&self.open.ingredients).max_by(|a, b| a.0.total_cmp(b.0))?;
        self.get(*self.open.groups.first()?, index)
    }
}
