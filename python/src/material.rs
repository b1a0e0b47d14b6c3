//! Materials and their images.

use std::path::PathBuf;

use numpy::{PyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rastile::glam::Affine2;
use rastile::image::{self, DynamicImage, GrayAlphaImage, GrayImage, RgbImage, RgbaImage};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::scene::{self, AlphaMode, TextureRef};
use rastile::texture::{Filter, Sampler, Wrap};
use rastile::{Error, ErrorKind};

use crate::arrays::{Array, hand_over};
use crate::errors::exception;
use crate::first_use::from_attributes;
use crate::threads::detached;

#[pyclass(frozen, module = "rastile._core")]
pub struct Image(pub scene::Image);

#[pymethods]
impl Image {
    #[new]
    fn new(pixels: Array<'_, u8>) -> PyResult<Self> {
        scene::Image::new(to_image(&pixels)?).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || Loader::new(&Pool::new(1)?).image(path)).map(Self)
    }

    /// Reads the bytes of an image file.
    #[staticmethod]
    fn decode(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let malformed = |cause| Error::new(ErrorKind::Malformed, cause);
        let decode = || scene::Image::new(image::load_from_memory(bytes).map_err(malformed)?);
        detached(py, decode).map(Self)
    }

    /// A copy, H×W×C.
    fn pixels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
        let image = self.0.pixels();
        let (width, height) = (image.width() as usize, image.height() as usize);
        let shape = [height, width, image.color().channel_count().into()];
        hand_over(py, image.as_bytes().to_vec(), &shape)
    }
}

/// A copy of rows of pixels with one to four channels.
pub fn to_image(pixels: &Array<u8>) -> PyResult<DynamicImage> {
    let bytes = pixels.as_slice()?.to_vec();
    let image = match *pixels.shape() {
        [h, w] | [h, w, 1] => GrayImage::from_raw(w as u32, h as u32, bytes).map(Into::into),
        [h, w, 2] => GrayAlphaImage::from_raw(w as u32, h as u32, bytes).map(Into::into),
        [h, w, 3] => RgbImage::from_raw(w as u32, h as u32, bytes).map(Into::into),
        [h, w, 4] => RgbaImage::from_raw(w as u32, h as u32, bytes).map(Into::into),
        _ => None,
    };
    image
        .ok_or_else(|| PyValueError::new_err("an image must be H×W, or H×W×C with 1 to 4 channels"))
}

from_attributes! {
    /// A `rastile.Texture`.
    struct Texture<'py> {
        image as "_image": Bound<'py, Image>,
        wrap: [String; 2],
        filter: String,
        transform: [[f32; 3]; 2],
        uv_set: usize,
        channel: Option<usize>,
    }
}

impl Texture<'_> {
    fn reference(&self) -> TextureRef {
        let [u, v] = self.wrap.each_ref().map(|wrap| match wrap.as_str() {
            "clamp" => Wrap::Edge,
            "mirror" => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let sampler = match self.filter.as_str() {
            "nearest" => Sampler::TRILINEAR.filters(Filter::Nearest, Filter::Nearest).mipmaps(None),
            _ => Sampler::TRILINEAR,
        };
        let [[a, b, c], [d, e, f]] = self.transform;
        let mut texture = TextureRef::new(self.image.get().0.clone());
        texture.transform = Affine2::from_cols_array(&[a, d, b, e, c, f]);
        (texture.sampler, texture.uv_set) = (sampler.wrap(u, v), self.uv_set);
        texture.channel = self.channel;
        texture
    }
}

#[pyclass(frozen, module = "rastile._core")]
pub struct Material(pub scene::Material);

#[pymethods]
impl Material {
    /// Reads a `rastile.Material`, whose attributes have the names of the fields.
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut material = scene::Material::default();
        macro_rules! copy {
            ($type:ty: $($field:ident)*) => {$(
                material.$field = source.getattr(stringify!($field))?.extract::<$type>()?.into();
            )*};
        }
        copy!([f32; 4]: base_color);
        copy!([f32; 3]: emissive specular_color sheen_color attenuation_color
            diffuse_transmission_color);
        copy!([f32; 2]: iridescence_thickness);
        copy!(bool: double_sided unlit);
        copy!(Option<f32>: glossiness);
        copy!(f32: metallic roughness normal_scale occlusion_strength ior specular clearcoat
            clearcoat_roughness clearcoat_normal_scale sheen_roughness anisotropy anisotropy_rotation
            iridescence iridescence_ior transmission thickness attenuation_distance dispersion
            diffuse_transmission);
        material.alpha_mode = match source.getattr("alpha_mode")?.extract::<String>()?.as_str() {
            "mask" => AlphaMode::Mask(source.getattr("alpha_cutoff")?.extract()?),
            "blend" => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        for item in source.getattr("textures")?.call_method0("items")?.try_iter()? {
            let (map, texture): (String, Texture) = item?.extract()?;
            material.textures.insert(map.parse().map_err(exception)?, texture.reference());
        }
        Ok(Self(material))
    }
}
