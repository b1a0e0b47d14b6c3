//! The render worker. It draws the newest request, and drops those that it had no time for.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::app::App;
use super::library::Subject;
use super::navigation::Eye;
use super::screen::Picture;
use crate::camera::{Framing, Orbit};
use crate::environment::Environment;
use crate::pipeline::Stats;
use crate::pool::{Job, Message, Pool, Port, Poster, Service};
use crate::renderer::{Model, Renderer, Settings};
use crate::scene::Moment;
use crate::simd::Level;
use crate::world::World;
use crate::{Result, Target, export, renderer};

/// Equal only to its own clones.
pub(super) struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A model in one pose and variant.
#[derive(Clone, PartialEq)]
pub(super) struct Posing {
    pub subject: Same<Subject>,
    pub moment: Option<Moment>,
    pub variant: Option<usize>,
}

/// Everything that a picture and its timing depend on. Nothing is drawn while it stays equal.
#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub posing: Posing,
    pub sky: Same<Environment>,
    pub eye: Eye,
    pub settings: Settings,
    pub size: [u32; 2],
    pub pool: Same<Pool>,
    pub is_paused: bool,
}

pub(super) enum Order {
    /// With each side divided by the number.
    Draw(Request, u32),
    Screenshot(Request, PathBuf),
    /// Finds the view that shows the whole model.
    Fit(Request, Framing),
}

pub(super) enum Report {
    Drawn(Frame),
    Fitted(Same<Subject>, Orbit),
    Failed(crate::Error),
}

pub(super) struct Frame {
    pub picture: Picture,
    pub divisor: u32,
    pub time: Duration,
    pub stats: Stats,
    /// What was drawn, and the model in that pose.
    pub subject: Same<Subject>,
    pub model: Model,
}

impl Message for Order {
    type Reply = ();
}

impl Message for Report {
    type Reply = ();
}

pub(super) struct RenderService {
    simd: Level,
    poster: Poster<App>,
    target: Target,
    renderer: Option<(Same<Pool>, Renderer)>,
    posed: Option<(Posing, Posed)>,
    newest: Option<(Request, u32)>,
    screenshots: Vec<Job<()>>,
}

/// The first model, and a world of it and its companions.
#[derive(Clone)]
struct Posed {
    model: Model,
    world: Arc<World>,
}

impl RenderService {
    pub fn new(simd: Level, poster: Poster<App>, target: Target) -> Self {
        let screenshots = Vec::new();
        Self { simd, poster, target, renderer: None, posed: None, newest: None, screenshots }
    }

    /// Keeps the last pose, and with it the renderer's shadow maps, unless another is asked for.
    fn pose(&mut self, Request { posing, pool, .. }: &Request) -> Result<Posed> {
        if let Some((_, posed)) = self.posed.as_ref().filter(|(last, _)| last == posing) {
            return Ok(posed.clone());
        }
        let Subject { model, companions, view, variant, .. } = &*posing.subject.0;
        // Once the panel changes them, each model takes the animation and variant of that number.
        let pose = |model: &Model| -> Result<Model> {
            let (scene, mut model) = (model.scene(), model.clone());
            if posing.moment != view.moment {
                let count = scene.animations().len();
                model.set_time(posing.moment.filter(|moment| moment.animation < count), &pool.0)?;
            }
            if posing.variant != *variant {
                model
                    .set_variant(posing.variant.filter(|&index| index < scene.variants().len()))?;
            }
            Ok(model)
        };
        let (model, mut world) = (pose(model)?, World::new());
        world.add(model.clone());
        for companion in companions {
            world.add(pose(companion)?);
        }
        let posed = Posed { model, world: world.into() };
        self.posed = Some((posing.clone(), posed.clone()));
        Ok(posed)
    }

    fn fit(&mut self, request: &Request, framing: Framing) -> Result<Orbit> {
        let Posed { world, .. } = self.pose(request)?;
        let models =
            world.objects().map(|object| world.model(object)).collect::<Result<Vec<_>>>()?;
        Ok(framing.fit_scenes(models.iter().map(|model| (model.scene(), model.pose()))).0)
    }

    fn draw(&mut self, request: &Request, divisor: u32) -> Result<Frame> {
        let start = Instant::now();
        let Posed { model, world } = self.pose(request)?;
        let [width, height] = request.size.map(|side| side.div_ceil(divisor));
        self.target.resize(width, height)?;

        self.renderer.take_if(|(pool, _)| *pool != request.pool);
        let (_, renderer) = self.renderer.get_or_insert_with(|| {
            (request.pool.clone(), Renderer::new(Arc::clone(&request.pool.0)).with_simd(self.simd))
        });
        let camera = request.eye.camera(&model)?;
        let drawn = renderer::Request::new(&world, &request.settings).sky(&request.sky.0);
        renderer.render_world(&drawn, &camera, &mut self.target)?;
        let (time, stats) = (start.elapsed(), renderer.stats().clone());
        let (picture, subject) = (Picture::of(&self.target), request.posing.subject.clone());
        Ok(Frame { picture, divisor, time, stats, subject, model })
    }

    /// Encoding and writing are a job, so that frames go on meanwhile.
    fn screenshot(&mut self, request: &Request, path: PathBuf) -> Result<()> {
        self.draw(request, 1)?;
        let (image, poster) = (self.target.to_image(), self.poster.clone());
        // The job keeps its pool alive, or replacing the pool would wait for the job.
        let pool = Arc::clone(&request.pool.0);
        self.screenshots.retain(|job| !job.is_done());
        self.screenshots.push(Job::start(&request.pool.0, move |_| {
            // The name was free when it was chosen, but the pool may have been paused since.
            let png = export::encode(&image, export::Format::Png, export::DEFAULT_QUALITY);
            let saved = png.and_then(|png| export::write_new(&path, &png)).map(|()| path);
            poster.post(move |app| app.screenshot_ended(saved));
            drop(pool);
            Ok(())
        }));
        Ok(())
    }
}

impl Service for RenderService {
    type Input = Order;
    type Output = Report;

    fn handle(&mut self, order: Order, window: &mut Port<Report>) {
        match order {
            Order::Draw(request, divisor) => self.newest = Some((request, divisor)),
            Order::Screenshot(request, path) => {
                if let Err(error) = self.screenshot(&request, path) {
                    report(window, Err(error));
                }
            }
            Order::Fit(request, framing) => {
                let orbit = self.fit(&request, framing);
                report(window, orbit.map(|orbit| Report::Fitted(request.posing.subject, orbit)));
            }
        }
    }

    fn caught_up(&mut self, window: &mut Port<Report>) {
        if let Some((request, divisor)) = self.newest.take() {
            report(window, self.draw(&request, divisor).map(Report::Drawn));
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
