//! The passes that make a picture: shadows, occlusion, what is behind glass, and the picture itself.

use std::sync::Arc;

use glam::UVec2;

use super::behind::BehindGlass;
use super::canvas::Canvas;
use super::content::Content;
use super::occlusion::OcclusionMaps;
use super::props::Props;
use super::shadows::{MAX_CASTERS, Shadows};
use super::stage::View;
use super::{GroundTruth, Model, Settings, Shading};
use crate::Result;
use crate::camera::Camera;
use crate::environment::Environment;
use crate::pipeline::{Pass, Pipeline, Stats};
use crate::pool::Pool;
use crate::shading::{Frame, Look, SkyLight, StageLight};
use crate::simd::Level;
use crate::target::{Format, Target};

/// Draws models. It keeps its working memory and its shadow maps from frame to frame.
pub struct Renderer {
    canvas: Canvas,
    props: Props,
    lights: Vec<StageLight>,
    shadows: Shadows,
    occlusion: OcclusionMaps,
    behind: BehindGlass,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("pipeline", &self.canvas.pipeline).finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer that uses every thread of `pool`, and the best SIMD level.
    pub fn new(pool: Arc<Pool>) -> Self {
        Self {
            canvas: Canvas::new(Pipeline::new(pool)),
            props: Props::new(),
            lights: Vec::new(),
            shadows: Shadows::default(),
            occlusion: OcclusionMaps::default(),
            behind: BehindGlass::default(),
        }
    }

    /// Uses another SIMD level. The pixels stay the same.
    #[must_use]
    pub fn with_simd(mut self, level: Level) -> Self {
        self.canvas.pipeline = self.canvas.pipeline.with_simd(level);
        self
    }

    /// The pipeline that it draws with, for passes of your own.
    pub fn pipeline(&mut self) -> &mut Pipeline {
        &mut self.canvas.pipeline
    }

    /// Where the time of the last picture went.
    pub fn stats(&self) -> &Stats {
        self.canvas.pipeline.stats()
    }

    /// Draws a picture of the size of `target`. Near and far planes follow from the model.
    ///
    /// # Errors
    /// If a setting is out of its range.
    pub fn render(
        &mut self,
        model: &Model,
        environment: &Environment,
        camera: &Camera,
        settings: &Settings,
        target: &mut Target,
    ) -> Result<()> {
        settings.check()?;
        let Self { canvas, props, lights, shadows, occlusion, behind } = self;
        canvas.pipeline.clear_stats();
        let (stage, size) = (model.stage(), UVec2::new(target.width(), target.height()));
        let view = View::new(camera, &stage, size, settings.reverse_z);
        props.arrange(settings, model, &view);
        lights.clear();
        let all_lights = settings.lights.iter().map(|light| &light.0).chain(&model.pose().lights);
        lights.extend(all_lights.map(|light| StageLight::new(light, stage.centre, stage.radius)));
        lights.retain(StageLight::reaches_stage);

        let rotation = glam::Vec2::from_angle(settings.sky_rotation);
        let sky = SkyLight { environment, rotation, shadow: None };
        let mut frame = Frame {
            sky: settings.image_light.then_some(sky),
            lights,
            ..base_frame(settings, &view)
        };
        let is_lit = matches!(settings.shading, Shading::Pbr | Shading::Phong);
        if is_lit && settings.ambient_occlusion {
            frame.occlusion = Some(occlusion.update(model, &frame, canvas)?);
        }
        if is_lit && settings.shadows {
            // Ambient occlusion already holds all of the sky's shadows.
            let key = frame.sky.as_mut().filter(|_| !settings.ambient_occlusion);
            let casters = lights.iter().take(MAX_CASTERS).map(|light| light.place);
            let casters =
                key.as_ref().map(|sky| sky.key().toward.extend(0.0)).into_iter().chain(casters);
            frame.shadows = shadows.update(model, casters, canvas)?;
            if let Some(sky) = key {
                sky.shadow = frame.shadows.split_off_first();
            }
        }

        let content =
            Content { props: Some(props), ..Content::new(model, &view, &frame, settings) };
        let has_glass = settings.shading == Shading::Pbr && model.is_transmissive();
        let behind = if has_glass { Some(behind.update(&content, &sky, canvas)?) } else { None };
        let frame = Frame { behind, ..frame };
        let content = Content { frame: &frame, ..content };
        let backdrop = content.backdrop(&sky);
        let pass = settings.background.pass(&backdrop).antialiasing(settings.antialiasing);
        canvas.draw(&content, pass, target)
    }

    /// Finds the depth, the normal and the object at each pixel of the picture that
    /// [`render`](Self::render) draws at this width and height.
    ///
    /// # Errors
    /// If the size or a setting is out of its range.
    pub fn ground_truth(
        &mut self,
        model: &Model,
        camera: &Camera,
        settings: &Settings,
        (width, height): (u32, u32),
    ) -> Result<GroundTruth> {
        settings.check()?;
        let mut target = Target::with_format(width, height, Format::Float)?.with_depth();
        let stage = model.stage();
        let view = View::new(camera, &stage, UVec2::new(width, height), true);
        let frame = Frame { look: Look::Truth, ..base_frame(settings, &view) };
        self.canvas.draw(
            &Content::new(model, &view, &frame, settings),
            Pass::new(),
            &mut target,
        )?;
        Ok(GroundTruth::read(&target, &view, stage.radius))
    }
}

/// A frame with no light but the ambient one.
fn base_frame(settings: &Settings, view: &View) -> Frame<'static> {
    Frame {
        look: match settings.shading {
            Shading::Pbr => Look::Pbr,
            Shading::Phong => Look::Phong,
            Shading::Unlit => Look::Unlit,
            Shading::Normals => Look::Normals,
        },
        eye: view.eye.as_vec4(),
        ambient: settings.ambient,
        tone_map: settings.tone_map,
        exposure: settings.exposure,
        mipmaps: settings.mipmaps,
        anisotropy: settings.anisotropy,
        ..Frame::UNLIT
    }
}
