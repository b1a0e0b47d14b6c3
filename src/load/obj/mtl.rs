//! The statements of an MTL file.

use glam::{Affine2, Vec2, Vec3};

use crate::load::soup::Words;

/// The program that wrote a file, if it means something of its own by the statements.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Dialect {
    /// Phong's model, with colours in sRGB.
    #[default]
    Classic,
    /// The inputs of the Principled BSDF, under Phong's names and in linear light.
    Blender,
    /// Only `Kd`, `Tr` and `map_Kd` describe the model. The rest is the same in every file.
    MeshLab,
}

impl Dialect {
    fn named_in(comment: &[u8]) -> Option<Self> {
        let comment = String::from_utf8_lossy(comment).to_lowercase();
        let comment = comment.trim_start_matches(['#', ' ', '\t']);
        let is_blender = comment.starts_with("blender") && comment.contains("mtl file");
        is_blender.then_some(Self::Blender).or(comment.contains("meshlab").then_some(Self::MeshLab))
    }
}

/// One `newmtl`, as written.
#[derive(Clone, Default)]
pub(super) struct Definition {
    pub name: Vec<u8>,
    pub dialect: Dialect,
    pub ambient: Option<Vec3>,
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emissive: Option<Vec3>,
    pub exponent: Option<f32>,
    pub dissolve: Option<f32>,
    pub transparency: Option<f32>,
    pub transmission: Option<Vec3>,
    pub ior: Option<f32>,
    pub illumination: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub sheen: Option<Vec3>,
    pub clearcoat: Option<f32>,
    pub clearcoat_roughness: Option<f32>,
    pub anisotropy: Option<f32>,
    pub anisotropy_rotation: Option<f32>,
    pub maps: Maps<Option<Map>>,
}

/// Something for each kind of texture that is drawn.
#[derive(Clone, Default)]
pub(super) struct Maps<T> {
    pub color: T,
    pub opacity: T,
    pub emissive: T,
    pub roughness: T,
    pub metallic: T,
    pub specular: T,
    pub exponent: T,
    pub sheen: T,
    pub normal: T,
    pub bump: T,
}

impl<T> Maps<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Maps<U> {
        Maps {
            color: convert(&self.color),
            opacity: convert(&self.opacity),
            emissive: convert(&self.emissive),
            roughness: convert(&self.roughness),
            metallic: convert(&self.metallic),
            specular: convert(&self.specular),
            exponent: convert(&self.exponent),
            sheen: convert(&self.sheen),
            normal: convert(&self.normal),
            bump: convert(&self.bump),
        }
    }
}

/// A texture statement.
#[derive(Clone)]
pub(super) struct Map {
    pub file: String,
    /// Its scale and offset, restated for texture coordinates that start at the top left.
    pub transform: Affine2,
    pub clamp: bool,
    pub bump_scale: f32,
}

/// A statement that is unknown or unreadable is skipped: every exporter adds some of its own.
pub(super) fn parse(mut text: Words) -> Vec<Definition> {
    let (mut definitions, mut dialect) = (Vec::new(), Dialect::default());
    while !text.is_done() {
        let mut line = text;
        let keyword = text.word().to_ascii_lowercase();
        if keyword == b"newmtl" {
            let name = text.rest().to_vec();
            definitions.push(Definition { name, dialect, ..Definition::default() });
        } else if keyword.starts_with(b"#") {
            dialect = Dialect::named_in(line.rest()).unwrap_or(dialect);
        } else if let Some(definition) = definitions.last_mut() {
            definition.set(&keyword, &mut text);
        }
        text.next_line();
    }
    definitions
}

impl Definition {
    fn set(&mut self, keyword: &[u8], line: &mut Words) {
        let is_blender = self.dialect == Dialect::Blender;
        match keyword {
            b"ka" => self.ambient = color(line),
            b"kd" => self.diffuse = color(line),
            b"ks" => self.specular = color(line),
            b"ke" => self.emissive = color(line),
            b"ns" => self.exponent = number(line),
            b"d" => self.dissolve = number(line),
            b"tr" => self.transparency = number(line),
            b"tf" if is_blender => self.transmission = color(line),
            b"ni" => self.ior = number(line),
            b"illum" => self.illumination = number(line),
            b"pr" => self.roughness = number(line),
            b"pm" => self.metallic = number(line),
            b"ps" => self.sheen = color(line),
            b"pc" => self.clearcoat = number(line),
            b"pcr" => self.clearcoat_roughness = number(line),
            b"aniso" => self.anisotropy = number(line),
            b"anisor" => self.anisotropy_rotation = number(line),
            b"map_kd" => self.maps.color = map(line),
            b"map_d" | b"map_opacity" => self.maps.opacity = map(line),
            b"map_ke" => self.maps.emissive = map(line),
            b"map_pr" => self.maps.roughness = map(line),
            b"map_pm" => self.maps.metallic = map(line),
            // To other programs this is a picture of the surroundings.
            b"map_refl" | b"refl" if is_blender => self.maps.metallic = map(line),
            b"map_ks" => self.maps.specular = map(line),
            b"map_ns" => self.maps.exponent = map(line),
            b"map_ps" => self.maps.sheen = map(line),
            b"norm" | b"map_kn" | b"map_normal" => self.maps.normal = map(line),
            b"bump" | b"map_bump" => self.maps.bump = map(line),
            _ => {}
        }
    }
}

fn number(line: &mut Words) -> Option<f32> {
    line.number().map(|number| number as f32).filter(|number| number.is_finite())
}

/// Three channels, or one for all.
fn color(line: &mut Words) -> Option<Vec3> {
    let red = number(line)?;
    let [green, blue] = [(); 2].map(|()| number(line).unwrap_or(red));
    Some(Vec3::new(red, green, blue).max(Vec3::ZERO))
}

/// Up to three numbers, of which the last has no use in a flat image.
fn vector(line: &mut Words, default: f32) -> Vec2 {
    let [u, v, _] = [(); 3].map(|()| number(line).unwrap_or(default));
    Vec2::new(u, v)
}

/// A file name, which may hold spaces, with options before or after it.
fn map(line: &mut Words) -> Option<Map> {
    let (mut scale, mut offset, mut clamp, mut bump_scale) = (Vec2::ONE, Vec2::ZERO, false, 1.0);
    let (mut from_name, mut name): (Option<&[u8]>, &[u8]) = (None, b"");
    loop {
        let unread = line.unread();
        match &line.word().to_ascii_lowercase()[..] {
            b"" | b"#" => break,
            b"-s" => scale = vector(line, 1.0),
            b"-o" => offset = vector(line, 0.0),
            b"-t" | b"-mm" => _ = vector(line, 0.0),
            b"-bm" => bump_scale = number(line).unwrap_or(1.0),
            b"-clamp" => clamp = line.word().eq_ignore_ascii_case(b"on"),
            b"-blendu" | b"-blendv" | b"-cc" | b"-boost" | b"-texres" | b"-imfchan" | b"-type"
            | b"-colorspace" => _ = line.word(),
            _ => {
                let start = *from_name.get_or_insert(unread);
                name = &start[..start.len() - line.unread().len()];
            }
        }
    }
    let file = String::from_utf8_lossy(name).trim().trim_matches('"').to_owned();
    let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
    let transform = Affine2::from_cols(Vec2::X * scale.x, Vec2::Y * scale.y, offset);
    (!file.is_empty()).then_some(Map { file, transform, clamp, bump_scale })
}
