//! Packing a material's texture maps into as few stacks as their sizes allow.

use std::collections::HashMap;
use std::sync::Arc;

use image::DynamicImage;

use super::maps::{Map, MapGroup, PreparedMaterial};
use crate::Result;
use crate::color::linear_from_srgb8;
use crate::pool::Pool;
use crate::scene::{self, AlphaMode, Material, TextureRef};
use crate::texture::{Filter, Sampler, StackBuilder, Wrap};

/// An image with more users than this is stacked only with images that have as many, or each of
/// its users would hold a copy of it.
const MAX_COPIES: usize = 4;

/// Which part of an image a map is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Color,
    Vector,
    Channel(usize),
}

impl Source {
    /// Its values, if the channels that it reads have one each.
    fn values(self, pixel @ [red, green, blue, _]: [Option<u8>; 4]) -> Option<Vec<f32>> {
        let unit = |byte: u8| f32::from(byte) / 255.0;
        Some(match self {
            Self::Color => linear_from_srgb8([red?, green?, blue?]).to_array().into(),
            Self::Vector => [red?, green?, blue?].map(unit).into(),
            Self::Channel(channel) => vec![unit(pixel[channel]?)],
        })
    }
}

/// A group while it is being filled.
struct Draft<'a> {
    first: TextureRef,
    builder: StackBuilder<'a>,
    /// The images and their parts, which identify the stack.
    contents: Vec<(usize, Source)>,
    places: [u8; 16],
}

pub fn prepare_materials(
    materials: &[Material],
    images: &[DynamicImage],
    pool: &Pool,
) -> Result<Vec<PreparedMaterial>> {
    let (mut maps, mut flat_maps) = (Vec::new(), Vec::new());
    let flat_channels = pool.map(images, flat_channels);
    let mut materials = materials.to_vec();
    for material in &mut materials {
        material.normal_texture.take_if(|texture| is_level(flat_channels[texture.image]));
        let (mut listed, mut flat) = (list_maps(material, images), Vec::new());
        // Exporters often write such placeholders. The alpha test reads only its texture.
        listed.retain(|&(map, texture, source)| {
            let values = source.values(flat_channels[texture.image]).filter(|_| map != Map::Alpha);
            flat.extend((map as usize..).zip(values.iter().flatten().copied()));
            values.is_none()
        });
        maps.push(listed);
        flat_maps.push(flat);
    }
    let mut users = vec![0; images.len()];
    for maps in &maps {
        let mut used: Vec<usize> = maps.iter().map(|(_, texture, _)| texture.image).collect();
        used.sort_unstable();
        used.dedup();
        used.into_iter().for_each(|image| users[image] += 1);
    }
    let drafts: Vec<Vec<Draft>> =
        maps.iter().map(|maps| group_maps(maps, images, &users)).collect();

    let (mut numbers, mut builders) = (HashMap::new(), Vec::new());
    for draft in drafts.iter().flatten() {
        numbers.entry(&draft.contents).or_insert_with(|| {
            builders.push(&draft.builder);
            builders.len() - 1
        });
    }
    let stacks = pool.map(&builders, |builder| builder.build(pool).map(Arc::new));
    let stacks: Vec<_> = stacks.into_iter().collect::<Result<_>>()?;

    let group = |draft: &Draft| MapGroup {
        stack: Arc::clone(&stacks[numbers[&draft.contents]]),
        sampler: sampler(draft.first.sampler),
        uv_set: draft.first.uv_set,
        transform: Some(draft.first.transform)
            .filter(|&transform| transform != glam::Affine2::IDENTITY),
        places: draft.places,
    };
    let mut prepared = Vec::new();
    for ((material, drafts), flat) in materials.into_iter().zip(&drafts).zip(flat_maps) {
        let mut material = PreparedMaterial::new(material, drafts.iter().map(group).collect());
        flat.into_iter().for_each(|(place, value)| material.unsampled[place] = value);
        prepared.push(material);
    }
    Ok(prepared)
}

/// The values of those of red, green, blue and alpha that are the same in every pixel.
fn flat_channels(image: &DynamicImage) -> [Option<u8>; 4] {
    let Some(image) = image.as_flat_samples_u8() else { return [None; 4] };
    let stride = usize::from(image.layout.channels);
    let flat = |place: usize| {
        let mut values = image.samples.iter().skip(place).step_by(stride);
        values.next().copied().filter(|first| values.all(|value| value == first))
    };
    match stride {
        1 => [flat(0), flat(0), flat(0), Some(255)],
        2 => [flat(0), flat(0), flat(0), flat(1)],
        3 => [flat(0), flat(1), flat(2), Some(255)],
        _ => [0, 1, 2, 3].map(flat),
    }
}

/// Whether a normal map bends nothing. Bytes have no middle, so either neighbour stands for zero.
fn is_level([x, y, z, _]: [Option<u8>; 4]) -> bool {
    matches!((x, y, z), (Some(127 | 128), Some(127 | 128), Some(254..)))
}

fn group_maps<'a>(
    maps: &[(Map, TextureRef, Source)],
    images: &'a [DynamicImage],
    users: &[usize],
) -> Vec<Draft<'a>> {
    let mut drafts: Vec<Draft> = Vec::new();
    for &(map, texture, source) in maps {
        let class = |texture: TextureRef| {
            (TextureRef { image: 0, ..texture }, users[texture.image].max(MAX_COPIES))
        };
        let add = |draft: &mut Draft<'a>| {
            draft.add(map, (texture.image, &images[texture.image]), source).is_some()
        };
        if !drafts.iter_mut().filter(|draft| class(draft.first) == class(texture)).any(add) {
            let mut draft = Draft {
                first: texture,
                builder: StackBuilder::default(),
                contents: vec![],
                places: [u8::MAX; 16],
            };
            add(&mut draft);
            drafts.push(draft);
        }
    }
    drafts
}

impl<'a> Draft<'a> {
    /// Adds all of a map, or nothing.
    fn add(
        &mut self,
        map: Map,
        (index, image): (usize, &'a DynamicImage),
        source: Source,
    ) -> Option<()> {
        let mut builder = self.builder.clone();
        let channels = match source {
            Source::Color => builder.color(image).map(|first| (first..first + 3).collect()),
            Source::Vector => (0..3).map(|channel| builder.data(image, channel)).collect(),
            Source::Channel(channel) => builder.data(image, channel).map(|number| vec![number]),
        }?;
        self.builder = builder;
        self.contents.push((index, source));
        for (channel, place) in channels.into_iter().zip(map as u8..) {
            self.places[channel] = place;
        }
        Some(())
    }
}

/// The maps that a material uses, and where glTF says each is found.
fn list_maps(material: &Material, images: &[DynamicImage]) -> Vec<(Map, TextureRef, Source)> {
    use Source::{Channel, Color, Vector};
    let (red, green, blue, alpha) = (Channel(0), Channel(1), Channel(2), Channel(3));
    let mut maps = vec![
        (Map::BaseColor, material.base_color_texture, Color),
        (
            Map::Alpha,
            material.base_color_texture.filter(|_| material.alpha_mode != AlphaMode::Opaque),
            alpha,
        ),
        (Map::Normal, material.normal_texture, Vector),
        (Map::Roughness, material.metallic_roughness_texture, green),
        (
            Map::Metallic,
            material.metallic_roughness_texture.filter(|_| material.metallic != 0.0),
            blue,
        ),
        (Map::Occlusion, material.occlusion_texture, red),
        (
            Map::Emissive,
            material.emissive_texture.filter(|_| material.emissive != glam::Vec3::ZERO),
            Color,
        ),
    ];
    if let Some(layer) = &material.specular_glossiness {
        maps.retain(|(map, ..)| ![Map::Roughness, Map::Metallic].contains(map));
        maps.extend([
            (Map::SpecularColor, layer.texture, Color),
            (Map::Roughness, layer.texture, alpha),
        ]);
    } else if let Some(layer) = &material.specular {
        maps.extend([
            (Map::Specular, layer.texture, alpha),
            (Map::SpecularColor, layer.color_texture, Color),
        ]);
    }
    if let Some(layer) = &material.clearcoat {
        maps.extend([
            (Map::Coat, layer.texture, red),
            (Map::CoatRoughness, layer.roughness_texture, green),
            (Map::CoatNormal, layer.normal_texture, Vector),
        ]);
    }
    if let Some(layer) = &material.sheen {
        maps.extend([
            (Map::SheenColor, layer.color_texture, Color),
            (Map::SheenRoughness, layer.roughness_texture, alpha),
        ]);
    }
    if let Some(layer) = &material.iridescence {
        maps.extend([
            (Map::Iridescence, layer.texture, red),
            (Map::FilmThickness, layer.thickness_texture, green),
        ]);
    }
    maps.extend(material.anisotropy.as_ref().map(|layer| (Map::Anisotropy, layer.texture, Vector)));
    maps.extend(
        material.transmission.as_ref().map(|layer| (Map::Transmission, layer.texture, red)),
    );
    maps.extend(
        material.volume.as_ref().map(|layer| (Map::Thickness, layer.thickness_texture, green)),
    );

    let present =
        maps.into_iter().filter_map(|(map, texture, source)| Some((map, texture?, source)));
    present
        .filter(|(_, texture, source)| {
            *source != alpha || images[texture.image].color().has_alpha()
        })
        .collect()
}

fn sampler(sampler: scene::Sampler) -> Sampler {
    let filter = |filter| match filter {
        scene::Filter::Nearest => Filter::Nearest,
        scene::Filter::Linear => Filter::Linear,
    };
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        scene::Wrap::Repeat => Wrap::Repeat,
        scene::Wrap::Mirror => Wrap::Mirror,
        scene::Wrap::Clamp => Wrap::Edge,
    });
    // NEAREST_MIPMAP_LINEAR is OpenGL's default, which exporters write without meaning it.
    let minify = sampler.mip.map_or(sampler.minify, |_| match sampler.magnify {
        scene::Filter::Linear => scene::Filter::Linear,
        scene::Filter::Nearest => sampler.minify,
    });
    let filters = Sampler::TRILINEAR.filters(filter(sampler.magnify), filter(minify));
    filters.mipmaps(sampler.mip.map(filter)).wrap(u, v)
}
