//! Drawing a world. The outputs and the settings are whichever the library's tables hold.

use std::sync::{Arc, Mutex};

use numpy::{PyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use rastile::Result;
use rastile::bindings::{self, Setting, SettingKind};
use rastile::glam::{DVec3, Vec3};
use rastile::renderer::{self, Buffers, OutputKind, PixelMask, Request, Settings};
use rastile::world::{Light, ObjectHandle};

use crate::arrays::hand_over;
use crate::camera::Camera;
use crate::errors::exception;
use crate::first_use::from_attributes;
use crate::material::Image;
use crate::sky::Sky;
use crate::threads::{detached, lock, pool};
use crate::world::{Handle, World};

/// Each output's name, type of number, count of channels and description.
#[pyfunction]
pub fn outputs() -> Vec<(&'static str, String, usize, &'static str)> {
    let describe = |output: &OutputKind| {
        (output.name(), format!("{:?}", output.element()), output.channels(), output.description())
    };
    OutputKind::ALL.iter().map(describe).collect()
}

/// Each setting's name, its opposite, the kind of text that it takes, and its help.
#[pyfunction]
pub fn settings() -> Vec<(String, Option<String>, &'static str, &'static str)> {
    let describe = |setting: &Setting| {
        let kind = match setting.kind() {
            SettingKind::Switch => "switch",
            SettingKind::Color => "color",
            SettingKind::Background => "background",
            _ => "other",
        };
        let opposite = setting.opposite().map(|flag| flag.replace('-', "_"));
        (setting.name(), opposite, kind, setting.help())
    };
    bindings::settings().iter().map(describe).collect()
}

from_attributes! {
    /// All that decides a picture, but for its camera and its size.
    struct Job {
        world: World,
        previous_world: Option<World>,
        sky: Option<Py<Sky>>,
        background: Option<Py<Image>>,
        /// Each with the object that carries it.
        lights: Vec<(Handle, Lamp)>,
        settings: Vec<(String, String)>,
    }
}

from_attributes! {
    /// A `rastile.Light`.
    struct Lamp {
        position as "_position": Option<[f64; 3]>,
        direction as "_direction": Option<[f64; 3]>,
        cone as "_cone": Option<[f32; 2]>,
        power as "_power": [f32; 3],
    }
}

/// A mask's left column and top row, and its pixels from there on.
type Patch<'py> = (u32, u32, Bound<'py, PyArrayDyn<bool>>);

#[pyclass(frozen, module = "rastile._core")]
pub struct Renderer {
    threads: usize,
    /// Made on first use, and again in a forked child.
    inner: Mutex<Option<renderer::Renderer>>,
}

#[pymethods]
impl Renderer {
    /// The settings are only checked, so that a wrong one fails where it was written.
    #[new]
    fn new(threads: usize, settings: Vec<(String, String)>) -> PyResult<Self> {
        apply(&settings, Settings::default()).map_err(exception)?;
        Ok(Self { threads, inner: Mutex::default() })
    }

    /// Draws into the bytes of one array for each output. `float_color` asks for linear floats.
    /// Returns the warnings about the colour.
    fn draw(
        &self,
        py: Python<'_>,
        job: Job,
        cameras: (Vec<Camera>, Option<Vec<Camera>>),
        size: (u32, u32),
        mut arrays: Vec<(String, PyReadwriteArrayDyn<'_, u8>)>,
        float_color: bool,
    ) -> PyResult<Vec<String>> {
        let mut buffers = Buffers::new(size.0, size.1).map_err(exception)?;
        for (name, array) in &mut arrays {
            let (output, bytes) = (name.parse().map_err(exception)?, array.as_slice_mut()?);
            buffers = match output {
                OutputKind::Color if float_color => buffers.with_float_color(bytes),
                _ => buffers.with(output, bytes),
            }
            .map_err(exception)?;
        }
        let plain = |cameras: Vec<Camera>| Vec::from_iter(cameras.iter().map(|camera| camera.0));
        let (cameras, previous) = (plain(cameras.0), cameras.1.map(plain));
        self.work(py, &job, |renderer, request| {
            let request = previous.as_ref().map_or(request, |it| request.previous_cameras(it));
            renderer.render_many(&request, &cameras, buffers)?;
            Ok(if job.sky.is_some() { request.warnings() } else { Vec::new() })
        })
    }

    /// For each object, its visible and its amodal mask.
    fn masks<'py>(
        &self,
        py: Python<'py>,
        job: Job,
        camera: Camera,
        size: (u32, u32),
    ) -> PyResult<Vec<(Handle, Patch<'py>, Patch<'py>)>> {
        let all =
            self.work(py, &job, |renderer, request| renderer.masks(&request, &camera.0, size))?;
        let patch = |mask: &PixelMask| {
            let bounds = mask.bounds().unwrap_or_default();
            let shape = [bounds.height as usize, bounds.width as usize];
            PyResult::Ok((bounds.x, bounds.y, hand_over(py, mask.pixels().to_vec(), &shape)?))
        };
        all.iter()
            .map(|it| Ok((Handle(it.object), patch(&it.visible)?, patch(&it.amodal)?)))
            .collect()
    }
}

impl Renderer {
    fn work<T: Send>(
        &self,
        py: Python<'_>,
        job: &Job,
        work: impl FnOnce(&mut renderer::Renderer, Request) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, || {
            let settings = job.settings()?;
            let mut request = Request::new(&job.world.0, &settings);
            if let Some(sky) = &job.sky {
                request = request.sky(&sky.get().0);
            }
            if let Some(previous) = &job.previous_world {
                request = request.previous_world(&previous.0);
            }
            let (pool, mut inner) = (pool(self.threads)?, lock(&self.inner));
            inner.take_if(|renderer| !Arc::ptr_eq(renderer.pipeline().pool(), &pool));
            work(inner.get_or_insert_with(|| renderer::Renderer::new(pool)), request)
        })
    }
}

impl Job {
    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        for (carrier, lamp) in &self.lights {
            if self.is_shown(carrier.0)? {
                settings
                    .lights
                    .push(lamp.light().transformed(&self.world.0.world_pose(carrier.0)?));
            }
        }
        let mut settings = apply(&self.settings, settings)?;
        settings.background_image = self.background.as_ref().map(|image| image.get().0.clone());
        Ok(settings)
    }

    fn is_shown(&self, object: ObjectHandle) -> Result<bool> {
        let (world, mut next) = (&self.world.0, Some(object));
        while let Some(object) = next {
            if !world.is_visible(object)? {
                return Ok(false);
            }
            next = world.parent(object)?;
        }
        Ok(true)
    }
}

fn apply(texts: &[(String, String)], mut settings: Settings) -> Result<Settings> {
    texts.iter().try_for_each(|(name, text)| settings.set(name, text)).map(|()| settings)
}

impl Lamp {
    fn light(&self) -> Light {
        let (direction, power) =
            (self.direction.unwrap_or_default().into(), Vec3::from(self.power));
        match (self.position.map(DVec3::from), self.cone) {
            (None, _) => Light::directional(direction, power),
            (Some(position), None) => Light::point(position, power),
            (Some(position), Some(cone)) => Light::spot(position, direction, power, cone),
        }
    }
}
