//! The render worker. It draws the newest request, and drops those that it had no time for.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::navigation::Eye;
use super::same::Same;
use super::screen::Picture;
use super::subject::{Posed, Subject};
use super::surfaces::Surfaces;
use crate::batch::supersample;
use crate::camera::{Camera, Framing, Orbit};
use crate::environment::Environment;
use crate::pipeline::Stats;
use crate::pool::{Job, Message, Pool, Port, Progress, Service};
use crate::renderer::{self, Antialiasing, Renderer, Settings, Shading};
use crate::scene::Moment;
use crate::simd::Level;
use crate::{ErrorKind, MAX_SIZE, Result, Target, export};

/// How many times as wide and high a refined picture is drawn.
const SUPERSAMPLE: u32 = 2;

/// Models in one pose and variant, with some parts hidden.
#[derive(Clone, PartialEq)]
pub(super) struct Posing {
    pub subject: Same<Subject>,
    pub moment: Option<Moment>,
    pub variant: Option<usize>,
    pub hidden: Same<Vec<bool>>,
}

/// Everything that a picture and its timing depend on. Nothing is drawn while it stays equal.
#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub posing: Posing,
    pub sky: Same<Environment>,
    pub eye: Eye,
    pub settings: Settings,
    pub refines: bool,
    pub size: [u32; 2],
    pub pool: Same<Pool>,
    pub is_paused: bool,
}

impl Request {
    /// The settings and the supersampling of the picture at rest.
    pub fn at_rest(&self) -> (Settings, u32) {
        let mut settings = self.settings.clone();
        let shows_it =
            matches!(settings.shading, Shading::Pbr | Shading::Phong | Shading::Occlusion);
        settings.ambient_occlusion |= self.refines && shows_it;
        // Whoever picks other anti-aliasing wants to see what it does.
        let smooths = self.refines && settings.antialiasing == Antialiasing::Msaa4;
        let fits = self.size.iter().all(|side| side * SUPERSAMPLE <= MAX_SIZE);
        (settings, if smooths && fits { SUPERSAMPLE } else { 1 })
    }

    fn draw_at_rest(
        &self,
        posed: &Posed,
        renderer: &mut Renderer,
        progress: &Progress,
    ) -> Result<Target> {
        let ((mut settings, factor), [width, height]) = (self.at_rest(), self.size);
        settings.pixel_ratio *= factor as f32;
        let request = renderer::Request::new(&posed.world, &settings);
        let request = request.sky(&self.sky.0).progress(progress);
        let mut large = Target::new(width * factor, height * factor)?;
        renderer.render_world(&request, &self.eye.camera(posed)?, &mut large)?;
        if factor == 1 {
            return Ok(large);
        }
        let mut reduced = Target::new(width, height)?;
        supersample::reduce(&large, factor, &mut reduced.color, &self.pool.0);
        Ok(reduced)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quality {
    /// With each side divided by the number. Surfaces are found only if a part is to be outlined.
    Draft {
        divisor: u32,
        outlines: bool,
    },
    Full,
    Refined,
}

/// A picture to draw.
#[derive(Clone)]
pub(super) struct Task {
    pub request: Request,
    pub quality: Quality,
    pub progress: Progress,
}

pub(super) enum Order {
    Draw(Task),
    Screenshot(Request, PathBuf),
    /// Finds the view that shows one row of the tree, or else everything.
    Fit(Request, Box<Framing>, Option<usize>),
}

pub(super) enum Report {
    Drawn(Box<Frame>),
    /// A better picture for the last frame.
    Refined(Picture),
    Fitted(Same<Subject>, Orbit),
    Failed(crate::Error),
}

pub(super) struct Frame {
    pub request: Request,
    pub quality: Quality,
    pub picture: Picture,
    pub camera: Camera,
    pub posed: Arc<Posed>,
    pub surfaces: Option<Same<Surfaces>>,
    /// How long it took to pose the models and draw the colour, before any refinement.
    pub time: Duration,
    pub stats: Stats,
}

impl Message for Order {
    type Reply = ();
}

impl Message for Report {
    type Reply = ();
}

/// Is told, on any thread, where a screenshot was written or why it was not.
pub(super) type OnScreenshot = Arc<dyn Fn(Result<PathBuf>) + Send + Sync>;

pub(super) struct RenderService {
    simd: Level,
    on_screenshot: OnScreenshot,
    target: Target,
    renderer: Option<(Same<Pool>, Renderer)>,
    posed: Option<(Posing, Arc<Posed>)>,
    newest: Option<Task>,
    screenshots: Vec<Job<()>>,
}

impl RenderService {
    pub fn new(simd: Level, on_screenshot: OnScreenshot, target: Target) -> Self {
        let screenshots = Vec::new();
        Self { simd, on_screenshot, target, renderer: None, posed: None, newest: None, screenshots }
    }

    /// Keeps the last pose, and with it the renderer's shadow maps, unless another is asked for.
    fn pose(&mut self, Request { posing, pool, .. }: &Request) -> Result<Arc<Posed>> {
        if let Some((_, posed)) = self.posed.as_ref().filter(|(last, _)| last == posing) {
            return Ok(Arc::clone(posed));
        }
        let Posing { subject, moment, variant, hidden } = posing;
        let posed = Arc::new(subject.0.pose((*moment, *variant), &hidden.0, &pool.0)?);
        self.posed = Some((posing.clone(), Arc::clone(&posed)));
        Ok(posed)
    }

    fn draw(&mut self, Task { request, quality, progress }: Task) -> Result<Report> {
        let start = Instant::now();
        let posed = self.pose(&request)?;
        self.renderer.take_if(|(pool, _)| *pool != request.pool);
        let (_, renderer) = self.renderer.get_or_insert_with(|| {
            (request.pool.clone(), Renderer::new(Arc::clone(&request.pool.0)).with_simd(self.simd))
        });
        let (divisor, needs_surfaces) = match quality {
            Quality::Draft { divisor, outlines } => (divisor, outlines),
            Quality::Full => (1, true),
            Quality::Refined => {
                let refined = request.draw_at_rest(&posed, renderer, &progress)?;
                return Ok(Report::Refined(Picture::of(&refined)));
            }
        };
        let size = request.size.map(|side| side.div_ceil(divisor));
        self.target.resize(size[0], size[1])?;
        let camera = request.eye.camera(&posed)?;
        let pixel_ratio = request.settings.pixel_ratio / divisor as f32;
        let settings = Settings { pixel_ratio, ..request.settings.clone() };
        let what = renderer::Request::new(&posed.world, &settings);
        let what = what.sky(&request.sky.0).progress(&progress);
        renderer.render_world(&what, &camera, &mut self.target)?;
        let (time, stats) = (start.elapsed(), renderer.stats().clone());

        let surfaces = needs_surfaces.then(|| Surfaces::find(renderer, &what, camera, size));
        let surfaces = surfaces.transpose()?.map(|surfaces| Same(Arc::new(surfaces)));
        let picture = Picture::of(&self.target);
        let frame = Frame { request, quality, picture, camera, posed, surfaces, time, stats };
        Ok(Report::Drawn(Box::new(frame)))
    }

    /// It is drawn and written by a job, so that frames go on meanwhile.
    fn screenshot(&mut self, request: Request, path: PathBuf) -> Result<()> {
        let (posed, on_screenshot, simd) =
            (self.pose(&request)?, self.on_screenshot.clone(), self.simd);
        self.screenshots.retain(|job| !job.is_done());
        // The request keeps its pool alive, or replacing the pool would wait for the job.
        let pool = Arc::clone(&request.pool.0);
        self.screenshots.push(Job::start(&pool, move |progress| {
            let mut renderer = Renderer::new(Arc::clone(&request.pool.0)).with_simd(simd);
            let picture = request.draw_at_rest(&posed, &mut renderer, progress);
            let png = picture.and_then(|picture| {
                export::encode(&picture.to_image(), export::Format::Png, export::DEFAULT_QUALITY)
            });
            // The name was free when it was chosen, but the pool may have been paused since.
            let saved = png.and_then(|png| export::write_new(&path, &png));
            on_screenshot(saved.map(|()| path));
            Ok(())
        }));
        Ok(())
    }

    fn fit(&mut self, request: Request, framing: Framing, row: Option<usize>) -> Result<Report> {
        let (posed, subject) = (self.pose(&request)?, request.posing.subject);
        let part = row.map(|row| posed.vertices(&subject.0.tree, row));
        let orbit = match part.filter(|vertices| vertices.clone().next().is_some()) {
            Some(vertices) => framing.fit_points(vertices),
            None => framing.fit_scenes(posed.models.iter().map(|m| (m.scene(), m.pose()))).0,
        };
        Ok(Report::Fitted(subject, orbit))
    }
}

impl Service for RenderService {
    type Input = Order;
    type Output = Report;

    fn handle(&mut self, order: Order, window: &mut Port<Report>) {
        match order {
            Order::Draw(task) => self.newest = Some(task),
            Order::Screenshot(request, path) => {
                if let Err(error) = self.screenshot(request, path) {
                    report(window, Err(error));
                }
            }
            Order::Fit(request, framing, row) => report(window, self.fit(request, *framing, row)),
        }
    }

    fn caught_up(&mut self, window: &mut Port<Report>) {
        match self.newest.take().map(|task| self.draw(task)) {
            Some(Err(error)) if error.kind() == ErrorKind::Cancelled => {}
            Some(outcome) => report(window, outcome),
            None => {}
        }
    }

    fn may_close(&mut self) -> bool {
        self.screenshots.iter().all(Job::is_done)
    }
}

fn report(window: &mut Port<Report>, outcome: Result<Report>) {
    // If the window has gone, so has any interest in this.
    let _ = window.post(outcome.unwrap_or_else(Report::Failed));
}
