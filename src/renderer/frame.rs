//! The renderer's calls, and how their work is spread over the pool.

use std::sync::{Arc, Mutex};

use glam::{DAffine3, DMat4, UVec2};

use super::backdrop::FittedImage;
use super::lighting::LightCache;
use super::meter::{Meter, Reading};
use super::picture::{CameraRenderer, Shared};
use super::section::Section;
use super::summary::Summary;
use super::{Buffers, Framebuffer, GroundTruth, ObjectMasks, OutputKind, Request, Settings};
use crate::Result;
use crate::camera::Camera;
use crate::environment::Environment;
use crate::pipeline::{Compare, Pipeline, Stats};
use crate::pool::{Pool, unpoisoned};
use crate::simd::Level;
use crate::target::{Target, checked_area};
use crate::world::{Model, World};

/// With fewer pixels than this for each thread, each thread is better off with a picture of its own.
const SMALL_PIXELS: usize = 512 * 256;

/// Draws worlds and models. It keeps its working memory and its shadow maps from frame to frame.
pub struct Renderer {
    /// Draws one picture at a time with the whole pool.
    main: CameraRenderer,
    /// Single-threaded renderers, one for each of the pool's threads, for small pictures.
    per_thread: Vec<CameraRenderer>,
    summary: Summary,
    light_cache: LightCache,
    image: FittedImage,
    /// Holds a lone model while it is drawn.
    lone: World,
    section: Section,
    pub(super) meter: Option<Meter>,
}

/// How to place draws of your own among a world's objects.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClipSpace {
    /// From the world's coordinates to the clip space of the colour pass. Multiply it by your own
    /// transform before you round it to `f32`.
    pub world_to_clip: DMat4,
    /// The test that lets the nearer surface win.
    pub depth_test: Compare,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pipeline = &self.main.list.pipeline;
        f.debug_struct("Renderer").field("pipeline", pipeline).finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer that uses every thread of `pool`, and the best SIMD level.
    pub fn new(pool: Arc<Pool>) -> Self {
        let (per_thread, summary, light_cache, image, lone, section, meter) = Default::default();
        let main = CameraRenderer::new(Pipeline::new(pool));
        Self { main, per_thread, summary, light_cache, image, lone, section, meter }
    }

    /// Uses another SIMD level. The pixels stay the same.
    #[must_use]
    pub fn with_simd(mut self, level: Level) -> Self {
        self.main.list.pipeline = self.main.list.pipeline.with_simd(level);
        self.per_thread.clear();
        self
    }

    /// The pipeline that it draws with, for passes of your own.
    pub fn pipeline(&mut self) -> &mut Pipeline {
        self.main.list.pipeline.watch(None);
        &mut self.main.list.pipeline
    }

    /// Where the time of the last call went. Pictures that were drawn side by side are left out.
    pub fn stats(&self) -> &Stats {
        self.main.list.pipeline.stats()
    }

    /// Draws a world from one camera, into a [`Framebuffer`], a [`Target`] or [`Buffers`].
    ///
    /// # Errors
    /// As for [`render_many`](Self::render_many).
    pub fn render_world<'a>(
        &mut self,
        request: &Request,
        camera: &Camera,
        buffers: impl Into<Buffers<'a>>,
    ) -> Result<()> {
        self.render_many(request, std::slice::from_ref(camera), buffers.into())
    }

    /// Draws a world from each camera. Small pictures are drawn side by side, a thread each, with
    /// the same pixels.
    ///
    /// # Errors
    /// If a setting is out of its range, a buffer is of the wrong length, colour is wanted with no
    /// sky, or the request is cancelled.
    pub fn render_many(
        &mut self,
        request: &Request,
        cameras: &[Camera],
        mut buffers: Buffers,
    ) -> Result<()> {
        request.check(cameras.len())?;
        buffers.check(cameras.len())?;
        if request.settings.clip.is_some()
            && (buffers.has(OutputKind::Barycentrics) || buffers.has(OutputKind::Motion))
        {
            return Err(crate::Error::misuse(
                "barycentrics and motion cannot be drawn with a clip plane",
            ));
        }
        let is_metered = request.settings.auto_exposure && buffers.has(OutputKind::Color);
        let reading = if is_metered { self.meter(request)? } else { Reading::NONE };
        let Self { main, per_thread, summary, light_cache, image, section, .. } = self;
        let request = &section.of(request, main.list.pipeline.pool())?;
        begin(request, &mut main.list.pipeline, summary);
        let mut lighting = None;
        if buffers.has(OutputKind::Color) {
            lighting = Some(light_cache.update(request, summary, &mut main.list)?);
            image.update(request.settings.background_image.as_ref(), buffers.size)?;
        }
        let shared = Shared { request, summary, lighting, image, reading };
        let pixels = buffers.size.element_product() as usize;
        let pairs = cameras.iter().zip(request.previous_cameras.unwrap_or(cameras));
        let pictures = pairs.map(|(now, before)| ([now, before], buffers.take_picture()));
        let is_small = pixels <= SMALL_PIXELS * main.list.pipeline.pool().threads();
        spread((main, per_thread), is_small, pictures, |renderer, (cameras, mut buffers)| {
            renderer.render(&shared, cameras, &mut buffers)
        })
    }

    /// Finds the box and the masks of each visible object that has a model, in the order of
    /// [`World::objects`].
    ///
    /// # Errors
    /// If the size or a setting is out of its range, or the request is cancelled.
    pub fn masks(
        &mut self,
        request: &Request,
        camera: &Camera,
        (width, height): (u32, u32),
    ) -> Result<Vec<ObjectMasks>> {
        request.settings.check()?;
        let Self { main, per_thread, summary, image, section, .. } = self;
        let request = &section.of(request, main.list.pipeline.pool())?;
        begin(request, &mut main.list.pipeline, summary);
        let shared = Shared { request, summary, lighting: None, image, reading: Reading::NONE };
        let view = shared.view(camera, UVec2::new(width, height), true);
        let owners = main.draw_owners(&shared, &view)?;
        let objects = Vec::from_iter(request.world.placed(0, usize::MAX).filter(|o| o.shown));
        let mut all = vec![None; objects.len()];
        spread(
            (main, per_thread),
            true,
            objects.into_iter().zip(&mut all),
            |renderer, (object, masks)| {
                renderer
                    .masks_of(object, (&shared, &view), &owners)
                    .map(|found| *masks = Some(found))
            },
        )?;
        Ok(all.into_iter().flatten().collect())
    }

    /// The clip space of a picture, for the [draws](Request::draws) that you add to it. Unless the
    /// camera has [planes of its own](Camera::with_clip), they follow from the world's objects.
    ///
    /// # Errors
    /// If the size is out of its range.
    pub fn clip_space(
        &mut self,
        request: &Request,
        camera: &Camera,
        (width, height): (u32, u32),
    ) -> Result<ClipSpace> {
        checked_area(width, height)?;
        self.summary.update(request.world, self.main.list.pipeline.pool());
        let shared = Shared {
            request,
            summary: &self.summary,
            lighting: None,
            image: &self.image,
            reading: Reading::NONE,
        };
        let view = shared.view(camera, UVec2::new(width, height), request.settings.reverse_z);
        let world_to_clip = view.stage_to_clip * view.stage.hold(&DAffine3::IDENTITY);
        Ok(ClipSpace { world_to_clip, depth_test: view.depth_test() })
    }

    /// Draws a picture of one model, of the size of `target`.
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
        self.with_lone(model, |this, world| {
            this.render_world(&Request::new(world, settings).sky(environment), camera, target)
        })
    }

    /// Finds the depth, the normal and the node at each pixel of the picture that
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
        let mut frame = Framebuffer::new(width, height, &GroundTruth::OUTPUTS)?;
        self.with_lone(model, |this, world| {
            this.render_world(&Request::new(world, settings), camera, &mut frame)
        })?;
        Ok(GroundTruth(frame))
    }

    fn with_lone<R>(&mut self, model: &Model, work: impl FnOnce(&mut Self, &World) -> R) -> R {
        let mut world = std::mem::take(&mut self.lone);
        let result = world.with_lone(model, |world| work(self, world));
        self.lone = world;
        result
    }
}

fn begin(request: &Request, pipeline: &mut Pipeline, summary: &mut Summary) {
    pipeline.clear_stats();
    pipeline.watch(request.progress);
    let start = std::time::Instant::now();
    if summary.update(request.world, pipeline.pool()) {
        pipeline.stats_mut().parallel_time += start.elapsed();
    }
}

/// Does each job with the whole pool. Or, if they are small and there are enough to go round, gives
/// each to one thread.
fn spread<J: Send>(
    (main, per_thread): (&mut CameraRenderer, &mut Vec<CameraRenderer>),
    are_small: bool,
    mut jobs: impl ExactSizeIterator<Item = J> + Send,
    work: impl Fn(&mut CameraRenderer, J) -> Result<()> + Sync,
) -> Result<()> {
    let (pipeline, count) = (&main.list.pipeline, jobs.len());
    let pool = pipeline.pool();
    if !are_small || pool.threads() == 1 || count < pool.threads() {
        return jobs.try_for_each(|job| work(main, job));
    }
    while per_thread.len() < pool.threads() {
        let alone = Pipeline::new(Pool::new(1)?.into()).with_simd(pipeline.simd());
        per_thread.push(CameraRenderer::new(alone));
    }
    per_thread.iter_mut().for_each(|renderer| renderer.list.pipeline.watch(pipeline.watched()));
    // The first error takes the place of the jobs that are left.
    let queue = Mutex::new(Ok(jobs));
    let lock = || unpoisoned(queue.lock());
    pool.for_each_with(per_thread, count, |renderer, _| {
        let job = lock().as_mut().ok().and_then(Iterator::next);
        if let Some(Err(error)) = job.map(|job| work(renderer, job)) {
            *lock() = Err(error);
        }
    });
    unpoisoned(queue.into_inner()).map(drop)
}
