//! Packing materials' texture maps into as few stacks as their sizes allow.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use image::{DynamicImage, GenericImageView};

use super::atlas::Charts;
use super::maps::{MapGroup, PreparedMaterial, place};
use crate::Result;
use crate::color::linear_from_srgb8;
use crate::pool::Pool;
use crate::scene::{
    AlphaMode, Channels, Image, Map, Material, MipRule, Primitive, StackContents, TextureRef,
};
use crate::texture::{AlphaTest, StackBuilder, TextureStack};

/// Interleaving copies an image into each stack that it is part of. All stacks together may hold
/// this many times the texels that a stack for each map would; past that, shared maps stand alone.
const MAX_GROWTH: u64 = 2;

/// A map that varies across its image, and so must be sampled.
type Sampled<'a> = (Map, &'a TextureRef);

/// A group while it is being filled.
struct Draft<'a> {
    first: &'a TextureRef,
    builder: StackBuilder<'a>,
    contents: StackContents,
    places: [u8; 16],
    /// That of a cut-out if it holds its alpha, and otherwise plain.
    rule: MipRule,
}

/// `primitives` are all that will be drawn in these materials, or none if that is not known.
pub fn prepare_materials(
    materials: &[Material],
    primitives: &[Primitive],
    pool: &Pool,
) -> Result<Vec<PreparedMaterial>> {
    let textures = materials.iter().flat_map(|material| material.textures.values());
    let images: BTreeMap<_, _> = textures.map(|t| (t.image.serial(), &t.image)).collect();
    pool.map(&Vec::from_iter(images.into_values()), |image| image.flat_channels());

    let materials: Vec<_> = materials.iter().map(without_placeholders).collect();
    let maps: Vec<Vec<Sampled>> = materials.iter().map(sampled_maps).collect();
    let mut drafts = group_within_budget(&maps);
    for (material, drafts) in materials.iter().zip(&mut drafts) {
        drafts.iter_mut().for_each(|draft| draft.note_cut_out(material));
    }
    let mut distinct: HashMap<_, _> =
        drafts.iter().flatten().map(|draft| (draft.key(), (draft, Charts::default()))).collect();
    for primitive in primitives {
        let variants = primitive.variant_materials.iter().map(|&(_, material)| material);
        for draft in variants.chain([primitive.material]).flat_map(|material| &drafts[material]) {
            distinct
                .entry(draft.key())
                .and_modify(|(_, charts)| charts.0.push((primitive, draft.first)));
        }
    }
    let distinct = Vec::from_iter(distinct.into_values());
    let stacks =
        pool.map(&distinct, |(draft, charts)| Ok((draft.key(), draft.stack(charts, pool)?)));
    let stacks: HashMap<_, _> = stacks.into_iter().collect::<Result<_>>()?;

    let group = |draft: &Draft| MapGroup {
        stack: Arc::clone(&stacks[&draft.key()]),
        sampler: draft.first.sampler,
        uv_set: draft.first.uv_set,
        transform: Some(draft.first.transform).filter(|&it| it != glam::Affine2::IDENTITY),
        places: draft.places,
    };
    let pairs: Vec<_> = materials.iter().zip(&drafts).collect();
    Ok(pool.map(&pairs, |&(material, drafts)| {
        let groups = drafts.iter().map(group).collect();
        let mut prepared = PreparedMaterial::new(material.clone(), groups);
        for (map, texture) in maps_of(material) {
            let values = flat_values(map, texture).into_iter().flatten();
            (place(map)..).zip(values).for_each(|(at, value)| prepared.unsampled[at] = value);
        }
        prepared
    }))
}

/// Exporters often write a normal map that bends nothing. Bytes have no middle, so either
/// neighbour stands for zero.
fn without_placeholders(material: &Material) -> Material {
    let mut material = material.repaired(|image| Some(image.clone()));
    material.textures.retain(|&map, texture| {
        let [x, y, z, _] = texture.image.flat_channels();
        map != Map::Normal || !matches!((x, y, z), (Some(127 | 128), Some(127 | 128), Some(254..)))
    });
    material
}

fn maps_of(material: &Material) -> impl Iterator<Item = Sampled<'_>> {
    let maps = Map::ALL.iter().filter_map(|&map| Some((map, material.texture(map)?)));
    maps.filter(|&(map, texture)| {
        texture.channels(map) != Channels::One(3) || texture.image.pixels().color().has_alpha()
    })
}

fn sampled_maps(material: &Material) -> Vec<Sampled<'_>> {
    maps_of(material).filter(|&(map, texture)| flat_values(map, texture).is_none()).collect()
}

/// The values of a map that is the same all over, which then needs no texels. The alpha test reads
/// only its texture, so alpha never counts as such.
fn flat_values(map: Map, texture: &TextureRef) -> Option<Vec<f32>> {
    let pixel @ [red, green, blue, _] = texture.image.flat_channels();
    let unit = |byte: u8| f32::from(byte) / 255.0;
    Some(match texture.channels(map) {
        _ if map == Map::Alpha => return None,
        Channels::Color => linear_from_srgb8([red?, green?, blue?]).to_array().into(),
        Channels::Vector | Channels::Pair => [red?, green?, blue?].map(unit).into(),
        Channels::One(channel) => vec![unit(pixel[channel]?)],
    })
}

/// Whether z follows from x and y, as it should, at nearly all of some scattered texels. Leaving it
/// out lets a normal, a roughness and a metalness share a word.
fn holds_unit_normals(image: &DynamicImage) -> bool {
    const SAMPLES: u32 = 256;
    let is_unit = |&sample: &u32| {
        let x = (u64::from(image.width()) * u64::from(sample.wrapping_mul(0x9e37_79b9))) >> 32;
        let y = u64::from(image.height()) * u64::from(sample) / u64::from(SAMPLES);
        let [x, y, z, _] =
            image.get_pixel(x as u32, y as u32).0.map(|byte| f32::from(byte) / 127.5 - 1.0);
        ((1.0 - x * x - y * y).max(0.0).sqrt() - z).abs() < 0.1
    };
    image.width().min(image.height()) >= 64 && (0..SAMPLES).filter(is_unit).count() >= 250
}

/// Groups each material's maps. While that takes too much memory, the images that stand in the most
/// stacks get stacks of their own, so that memory follows the pixels however materials pair them.
fn group_within_budget<'a>(maps: &[Vec<Sampled<'a>>]) -> Vec<Vec<Draft<'a>>> {
    let images: HashMap<u64, &Image> = maps
        .iter()
        .flatten()
        .map(|(_, texture)| (texture.image.serial(), &texture.image))
        .collect();
    let texels = |&(serial, channels): &(u64, Channels)| {
        let pixels = images[&serial].pixels();
        u64::from(pixels.width()) * u64::from(pixels.height()) * channels.count() as u64
    };
    let mut apart = BTreeSet::new();
    loop {
        let drafts: Vec<_> = maps.iter().map(|maps| group_maps(maps, &apart)).collect();
        let stacks: HashSet<_> = drafts.iter().flatten().map(|draft| &draft.contents).collect();
        let mut copies = HashMap::<_, u64>::new();
        stacks.into_iter().flatten().for_each(|part| *copies.entry(part).or_default() += 1);
        let least: u64 = copies.keys().map(|part| texels(part)).sum();
        let total: u64 = copies.iter().map(|(part, count)| texels(part) * count).sum();

        copies.retain(|(serial, _), _| !apart.contains(serial));
        let most = copies.values().copied().max().unwrap_or(0);
        if total <= MAX_GROWTH * least || most <= 1 {
            return drafts;
        }
        apart.extend(copies.iter().filter(|&(_, &count)| 2 * count > most).map(|(part, _)| part.0));
    }
}

/// The images whose serial numbers are in `apart` share a stack with no other.
fn group_maps<'a>(maps: &[Sampled<'a>], apart: &BTreeSet<u64>) -> Vec<Draft<'a>> {
    let class = |texture: &TextureRef| {
        let own = apart.get(&texture.image.serial());
        (texture.uv_set, texture.transform, texture.sampler, own)
    };
    let mut drafts: Vec<Draft> = Vec::new();
    for &(map, texture) in maps {
        let mut alike = drafts.iter_mut().filter(|draft| class(draft.first) == class(texture));
        if !alike.any(|draft| draft.add(map, texture).is_some()) {
            let (builder, contents) = Default::default();
            let mut draft = Draft {
                first: texture,
                builder,
                contents,
                places: [u8::MAX; 16],
                rule: MipRule::Plain,
            };
            draft.add(map, texture);
            drafts.push(draft);
        }
    }
    drafts
}

impl<'a> Draft<'a> {
    fn key(&self) -> (&StackContents, MipRule) {
        (&self.contents, self.rule)
    }

    fn note_cut_out(&mut self, material: &Material) {
        let AlphaMode::Mask(cutoff) = material.alpha_mode else { return };
        let cutoff = cutoff / material.base_color.w;
        let channel = self.places.iter().position(|&at| usize::from(at) == place(Map::Alpha));
        if let Some(channel) = channel.filter(|_| cutoff > 0.0 && cutoff <= 1.0) {
            self.rule = MipRule::CutOut(cutoff.to_bits(), channel);
        }
    }

    fn stack(&self, charts: &Charts, pool: &Pool) -> Result<Arc<TextureStack>> {
        let image = &self.first.image;
        let is_atlas = self.rule == MipRule::Plain && charts.lie_on_a_background(image);
        let rule = if is_atlas { MipRule::Atlas(charts.fingerprint()) } else { self.rule };
        image.stack(&(self.contents.clone(), rule), || match rule {
            MipRule::Plain => self.builder.build(pool),
            MipRule::Atlas(_) => self.builder.build_atlas(charts.usage(image), pool),
            MipRule::CutOut(cutoff, channel) => {
                let test = AlphaTest { channel, cutoff: f32::from_bits(cutoff) };
                self.builder.build_cut_out(test, pool)
            }
        })
    }

    /// Adds all of a map, or nothing.
    fn add(&mut self, map: Map, texture: &'a TextureRef) -> Option<()> {
        let (mut builder, image) = (self.builder.clone(), texture.image.pixels());
        let channels = match texture.channels(map) {
            Channels::Vector if map == Map::Normal && holds_unit_normals(image) => Channels::Pair,
            channels => channels,
        };
        let numbers = match channels {
            Channels::Color => builder.color(image).map(|first| (first..first + 3).collect()),
            Channels::Vector | Channels::Pair => {
                (0..channels.count()).map(|channel| builder.data(image, channel)).collect()
            }
            Channels::One(channel) => builder.data(image, channel).map(|number| vec![number]),
        }?;
        self.builder = builder;
        self.contents.push((texture.image.serial(), channels));
        for (number, place) in numbers.into_iter().zip(place(map) as u8..) {
            self.places[number] = place;
        }
        Some(())
    }
}
