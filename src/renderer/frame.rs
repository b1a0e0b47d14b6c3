//! The passes that make a picture: shadows, what is behind glass, and the picture itself.

use std::sync::Arc;

use glam::UVec2;

use super::draw_list::{Content, DrawList, Selection};
use super::props::Props;
use super::shadows::{MAX_CASTERS, Shadows};
use super::stage::{Stage, View};
use super::{Background, GroundTruth, Model, Settings, Shading, ToneMap};
use crate::Result;
use crate::camera::Camera;
use crate::color::linear_from_srgb8;
use crate::environment::Environment;
use crate::pipeline::{Pass, Pipeline, Stats};
use crate::pool::Pool;
use crate::shading::{Behind, Frame, Look, SkyLight, SkyShader, StageLight};
use crate::simd::Level;
use crate::target::{Format, Target};
use crate::texture::Texture;

/// The longest side of the picture of what is behind transmissive surfaces.
const MAX_BEHIND_SIZE: u32 = 1536;

/// Draws models. It keeps its working memory and its shadow maps from frame to frame.
pub struct Renderer {
    canvas: Canvas,
    props: Props,
    lights: Vec<StageLight>,
    shadows: Shadows,
    /// What is behind transmissive surfaces, as drawn and as sampled.
    behind: Option<(Target, Texture)>,
}

struct Canvas {
    pipeline: Pipeline,
    list: DrawList,
}

impl Renderer {
    /// A renderer that uses every thread of `pool`, and the best SIMD level.
    pub fn new(pool: Arc<Pool>) -> Self {
        Self {
            canvas: Canvas { pipeline: Pipeline::new(pool), list: DrawList::default() },
            props: Props::new(),
            lights: Vec::new(),
            shadows: Shadows::default(),
            behind: None,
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
    /// If a setting is out of its range, or a light's position is not finite while it casts shadows.
    pub fn render(
        &mut self,
        model: &Model,
        environment: &Environment,
        camera: &Camera,
        settings: &Settings,
        target: &mut Target,
    ) -> Result<()> {
        let Self { canvas, props, lights, shadows, behind } = self;
        canvas.pipeline.clear_stats();
        let stage = Stage::around(model.pose().bounds());
        let view = View::new(
            camera,
            &stage,
            UVec2::new(target.width(), target.height()),
            settings.reverse_z,
        );
        props.arrange(settings, &stage, model.pose().bounds());
        lights.clear();
        let all_lights = settings.lights.iter().map(|light| &light.0).chain(&model.pose().lights);
        lights.extend(all_lights.map(|light| StageLight::new(light, stage.centre, stage.radius)));

        let mut sky = SkyLight {
            environment,
            rotation: glam::Vec2::from_angle(settings.sky_rotation),
            shadow: None,
        };
        let mut light_shadows = &[][..];
        if settings.shadows && matches!(settings.shading, Shading::Pbr | Shading::Phong) {
            let casters = lights.iter().take(MAX_CASTERS).map(|light| light.place);
            let casters = std::iter::once(sky.key().toward.extend(0.0)).chain(casters);
            shadows.update(model, casters, (&mut canvas.list, &mut canvas.pipeline))?;
            (sky.shadow, light_shadows) = (shadows.maps.first(), &shadows.maps[1..]);
        }
        let sky_light = settings.image_light.then_some(sky);
        let mut frame =
            Frame { sky: sky_light, lights, shadows: light_shadows, ..base_frame(settings, &view) };
        let content = Content {
            model,
            props: Some(props),
            selection: Selection::All,
            stage,
            view: &view,
            frame: &Frame::UNLIT,
            settings,
            slope_bias: 0.0,
        };

        if settings.shading == Shading::Pbr && model.is_transmissive() {
            let picture =
                canvas.draw_behind(&Content { frame: &frame, ..content }, &sky, behind)?;
            let (stage_to_clip, stage_radius) = (view.stage_to_clip.as_mat4(), stage.radius as f32);
            frame.behind = Some(Behind { picture, stage_to_clip, stage_radius });
        }
        let pass = Pass::new().antialiasing(settings.antialiasing);
        canvas.draw(
            &Content { frame: &frame, ..content },
            (pass, settings.background, &sky),
            target,
        )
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
        [width, height]: [u32; 2],
    ) -> Result<GroundTruth> {
        let mut target = Target::with_format(width, height, Format::Float)?.with_depth();
        let stage = Stage::around(model.pose().bounds());
        let view = View::new(camera, &stage, UVec2::new(width, height), true);
        let frame = Frame { look: Look::Truth, ..base_frame(settings, &view) };
        let content = Content {
            model,
            props: None,
            selection: Selection::All,
            stage,
            view: &view,
            frame: &frame,
            settings,
            slope_bias: 0.0,
        };
        self.canvas.list.render(&content, Pass::new(), &mut self.canvas.pipeline, &mut target)?;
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

impl Canvas {
    fn draw(
        &mut self,
        content: &Content,
        (pass, background, sky): (Pass, Background, &SkyLight),
        target: &mut Target,
    ) -> Result<()> {
        let backdrop =
            SkyShader::new(sky, content.view.rays(), content.settings.sky_blur, content.frame);
        let pass = match background {
            Background::Sky => pass.backdrop(&backdrop),
            Background::Transparent => pass.straight_alpha(true),
            Background::Color(color) => pass.clear_color(linear_from_srgb8(color).extend(1.0)),
        };
        self.list.render(content, pass, &mut self.pipeline, target)
    }

    /// Draws all but the transmissive surfaces in scene light. Glass in front of nothing shows the sky.
    fn draw_behind<'a>(
        &mut self,
        content: &Content,
        sky: &SkyLight,
        memory: &'a mut Option<(Target, Texture)>,
    ) -> Result<&'a Texture> {
        let mut view = *content.view;
        view.size = (view.size / view.size.max_element().div_ceil(MAX_BEHIND_SIZE)).max(UVec2::ONE);
        let UVec2 { x: width, y: height } = view.size;
        let (target, texture) =
            match memory.take().filter(|(_, texture)| texture.size() == view.size) {
                Some(kept) => memory.insert(kept),
                None => memory.insert((
                    Target::with_format(width, height, Format::Float)?,
                    Texture::new(width, height, Format::Float)?,
                )),
            };
        let frame = Frame { tone_map: ToneMap::None, exposure: 1.0, ..*content.frame };
        let content = Content {
            selection: Selection::NotTransmissive,
            view: &view,
            frame: &frame,
            ..*content
        };
        let background = match content.settings.background {
            Background::Transparent => Background::Sky,
            other => other,
        };
        self.draw(&content, (Pass::new(), background, sky), target)?;
        texture.copy_from(target, 0, self.pipeline.pool())?;
        texture.make_mipmaps(self.pipeline.pool());
        Ok(texture)
    }
}
