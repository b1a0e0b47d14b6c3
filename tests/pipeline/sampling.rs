//! Sampling outside a draw, and the formulas of OpenGL 4.6, section 8.14, to compare with.

use rastile::glam::{self, DVec2, DVec4, IVec2};
use rastile::math::{F32, I32, Simd, Vec4};
use rastile::shader::Attribute;
use rastile::simd::{Kernel, LANES, Level};
use rastile::texture::{
    Coords, CubeTexture, Filter, Sampler, Texture, Texture3d, TextureArray, TextureStack, Wrap,
};

use crate::shaders::Picture;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Flat(&'a Texture),
    /// Compares with the third coordinate.
    Shadow(&'a Texture),
    Cube(&'a CubeTexture),
    /// Compares with the fourth coordinate.
    CubeShadow(&'a CubeTexture),
    /// In the layer that the third coordinate gives.
    Array(&'a TextureArray),
    /// The same, compared with a half.
    ArrayShadow(&'a TextureArray),
    Volume(&'a Texture3d),
    /// A colour and a channel of data, by their numbers.
    Stack(&'a TextureStack, usize, usize),
    /// The same through `add_samples`.
    StackBatch(&'a TextureStack, usize, usize),
    StackData(&'a TextureStack, usize),
}

#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub source: Source<'a>,
    pub sampler: Sampler,
    /// With gradients, a place's level is a bias.
    pub gradients: Option<[glam::Vec3; 2]>,
    pub offset: IVec2,
}

impl<'a> Lookup<'a> {
    pub fn new(source: Source<'a>, sampler: Sampler) -> Self {
        Self { source, sampler, gradients: None, offset: IVec2::ZERO }
    }

    /// Samples at three coordinates and a level each. Every SIMD level must give the same bits.
    pub fn at(&self, places: &[glam::Vec4]) -> Vec<DVec4> {
        let run = |level: Level| level.run(Sampling(self, places));
        let found = run(Level::SCALAR);
        assert!(Level::available().all(|level| run(level) == found), "the SIMD levels differ");
        found
    }
}

struct Sampling<'a>(&'a Lookup<'a>, &'a [glam::Vec4]);

impl Kernel for Sampling<'_> {
    type Output = Vec<DVec4>;

    #[inline(always)]
    fn run<S: Simd>(self) -> Vec<DVec4> {
        let (Lookup { source, sampler, gradients, offset }, mut found) = (self.0, Vec::new());
        for places in self.1.chunks(LANES) {
            let place = Attribute::gather(places, I32::<S>::lane_index());
            let [ddx, ddy] = gradients.unwrap_or_default();
            let (ddx, ddy) = (Vec4::splat(ddx.extend(0.0)), Vec4::splat(ddy.extend(0.0)));
            let coords = match gradients {
                Some(_) => Coords::new(place.xy(), ddx.xy(), ddy.xy()).bias(place.w),
                None => Coords::at_level(place.xy(), place.w),
            };
            let coords = coords.offset(*offset);
            let Vec4 { x, y, z, w } = match *source {
                Source::Flat(texture) => texture.sample(sampler, coords),
                Source::Shadow(texture) => Vec4::splat(texture.compare(sampler, coords, place.z)),
                Source::Cube(cube) if gradients.is_some() => {
                    cube.sample(sampler, place.xyz(), [ddx.xyz(), ddy.xyz()])
                }
                Source::Cube(cube) => cube.sample_level(sampler, place.xyz(), place.w),
                Source::CubeShadow(cube) => {
                    Vec4::splat(cube.compare(sampler, place.xyz(), place.w))
                }
                Source::Array(array) => array.sample(sampler, coords, place.z.to_i32()),
                Source::ArrayShadow(array) => {
                    Vec4::splat(array.compare(sampler, coords, place.z.to_i32(), F32::splat(0.5)))
                }
                Source::Volume(volume) if gradients.is_some() => {
                    volume.sample(sampler, place.xyz(), [ddx.xyz(), ddy.xyz()])
                }
                Source::Volume(volume) => volume.sample_level(sampler, place.xyz(), place.w),
                Source::Stack(stack, color, data) => {
                    let channels = stack.sample(sampler, coords);
                    channels.color(color).extend(channels.data(data))
                }
                Source::StackBatch(stack, color, data) => {
                    let (mut places, mut sums) = ([u8::MAX; 16], [[F32::splat(1.0); 4]; 2]);
                    places[color..color + 3].copy_from_slice(&[0, 1, 2]);
                    places[data] = 3;
                    stack.add_samples(sampler, |_| coords, &places, &mut sums);
                    let [x, y, z, w] = sums[1];
                    Vec4 { x, y, z, w } - 1.0
                }
                Source::StackData(stack, data) => {
                    Vec4::splat(stack.sample_data(sampler, coords, data))
                }
            };
            let channels = [x.to_array(), y.to_array(), z.to_array(), w.to_array()];
            let color = |lane: usize| DVec4::from(channels.map(|lanes| f64::from(lanes[lane])));
            found.extend((0..places.len()).map(color));
        }
        found
    }
}

/// A sampler whose settings can be read.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub magnify: Filter,
    pub minify: Filter,
    pub mipmaps: Option<Filter>,
    pub wrap: [Wrap; 2],
    pub border: glam::Vec4,
    pub offset: IVec2,
}

impl Mode {
    pub const TRILINEAR: Self = Self {
        magnify: Filter::Linear,
        minify: Filter::Linear,
        mipmaps: Some(Filter::Linear),
        wrap: [Wrap::Repeat; 2],
        border: glam::Vec4::ZERO,
        offset: IVec2::ZERO,
    };

    pub fn lookup<'a>(&self, source: Source<'a>) -> Lookup<'a> {
        let sampler = Sampler::default().filters(self.magnify, self.minify).mipmaps(self.mipmaps);
        let sampler = sampler.wrap(self.wrap[0], self.wrap[1]).border(self.border);
        Lookup { offset: self.offset, ..Lookup::new(source, sampler) }
    }

    pub fn sample(&self, levels: &[Picture], uv: DVec2, detail: f64) -> DVec4 {
        let in_level = |level: f64| {
            let filter = if detail <= 0.0 { self.magnify } else { self.minify };
            self.filter(&levels[(level.max(0.0) as usize).min(levels.len() - 1)], uv, filter)
        };
        match self.mipmaps {
            None => in_level(0.0),
            Some(Filter::Nearest) => in_level((detail + 0.5).ceil() - 1.0),
            _ => in_level(detail.floor()).lerp(in_level(detail.ceil()), detail - detail.floor()),
        }
    }

    fn filter(&self, level: &Picture, uv: DVec2, filter: Filter) -> DVec4 {
        let place = uv * level.size.as_dvec2() + self.offset.as_dvec2();
        if filter == Filter::Nearest {
            return self.texel(level, place.floor().as_ivec2());
        }
        let (first, share) = ((place - 0.5).floor().as_ivec2(), (place - 0.5).fract_gl());
        let texel = |x, y| self.texel(level, first + IVec2::new(x, y));
        texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
    }

    fn texel(&self, level: &Picture, place: IVec2) -> DVec4 {
        let wrapped = [0, 1].map(|axis| {
            let (texel, size) = (place[axis], level.size[axis] as i32);
            match self.wrap[axis] {
                Wrap::Repeat => Some(texel.rem_euclid(size)),
                Wrap::Mirror => {
                    Some(texel.rem_euclid(2 * size).min((-1 - texel).rem_euclid(2 * size)))
                }
                Wrap::Edge => Some(texel.clamp(0, size - 1)),
                _ => (0..size).contains(&texel).then_some(texel),
            }
        });
        let [Some(x), Some(y)] = wrapped else { return self.border.as_dvec4() };
        level.pixels[(y * level.size.x as i32 + x) as usize].as_dvec4()
    }
}
