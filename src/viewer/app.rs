//! The viewer's state, and what the user can do to it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::canvas::Canvas;
use super::command::{self, Origins};
use super::look::Look;
use super::navigation::Eye;
use super::parts::Parts;
use super::picker::{Arrival, Picker};
use super::playback::Playback;
use super::render::{Frame, Order, Posing, RenderService, Report, Request};
use super::same::Same;
use super::subject::{Posed, Subject};
use super::tree::Tree;
use super::watch::Alarm;
use super::{Viewer, catalogue, loading};
use crate::batch::{Sky, Views};
use crate::camera::{Direction, Framing, Orbit};
use crate::environment::Environment;
use crate::load::Up;
use crate::pool::{Job, Pool, Poster, Worker};
use crate::scene::Image;
use crate::{Result, Target};

const NOTICE_TIME: Duration = Duration::from_secs(5);

/// A message that shows for a few seconds.
pub(super) struct Notice {
    pub text: String,
    pub is_error: bool,
    pub until: Instant,
}

pub(super) struct App {
    options: Viewer,
    pub pool: Arc<Pool>,
    pub models: Picker<Vec<PathBuf>, Subject>,
    pub skies: Picker<Sky, Environment>,
    /// Lights the model if no sky could be loaded.
    plain_sky: Arc<Environment>,
    /// Reads a picture for the background.
    pub background: Option<Job<(PathBuf, Image)>>,
    pub canvas: Canvas,
    /// The size of the model's picture in pixels.
    pub size: [u32; 2],
    pub look: Look,
    pub eye: Option<Eye>,
    pub playback: Playback,
    pub variant: Option<usize>,
    pub parts: Parts,
    /// The ends of the distance that is being measured. There are at most two.
    pub ruler: Vec<glam::DVec3>,
    pub notice: Option<Notice>,
    last_screenshot: usize,
    pub is_closing: bool,
}

impl App {
    pub fn new(options: Viewer, poster: Poster<Self>) -> Result<Self> {
        let pool = Arc::new(options.threads.map_or_else(|| Ok(Pool::default()), Pool::new)?);
        let alarm = |name, action| Alarm::new(name, poster.clone(), action);
        let model_changed = alarm("model", |app: &mut Self| app.load_model(app.models.wanted()));
        let sky_changed = alarm("sky", |app| app.load_sky(app.skies.wanted()));
        let target = Target::new(options.size[0], options.size[1])?;
        let on_screenshot = move |saved| _ = poster.post(|app| app.screenshot_ended(saved));
        let service = RenderService::new(options.simd, Arc::new(on_screenshot), target);
        Ok(Self {
            models: Picker::new(
                catalogue::models(&options.models, options.together)?,
                model_changed,
            ),
            skies: Picker::new(catalogue::skies(&options.sky, &options.sky_folders)?, sky_changed),
            plain_sky: Arc::new(Environment::uniform(glam::Vec3::splat(0.6), &pool)),
            background: None,
            canvas: Canvas::new(Worker::start("render", || service)?),
            size: options.size,
            look: Look::new(&options),
            eye: None,
            playback: Playback::default(),
            variant: None,
            parts: Parts::new(&Tree::default()),
            ruler: Vec::new(),
            notice: None,
            last_screenshot: 0,
            is_closing: false,
            options,
            pool,
        })
    }

    pub fn load_model(&mut self, index: usize) {
        let mut options = self.options.clone();
        if index > 0 {
            // A camera, an animation or a variant belongs to one model.
            (options.views, options.variant) = (Views::default(), None);
        }
        let paths = self.models.entries()[index].source.clone();
        self.models.start(index, loading::load_models(paths, &options, self.size, &self.pool));
    }

    /// Shows models together, and keeps them in the picker.
    pub fn open_models(&mut self, paths: Vec<PathBuf>) {
        let index = self.models.offer(catalogue::scene_entry(paths));
        self.load_model(index);
    }

    pub fn open_sky(&mut self, path: PathBuf) {
        let index = self.skies.offer(catalogue::sky_entry(Sky::Path(path)));
        self.load_sky(index);
    }

    pub fn up(&self) -> Option<Up> {
        self.options.up
    }

    /// Loads the models again, so that they are just what `render --up` draws.
    pub fn set_up(&mut self, up: Option<Up>) {
        self.options.up = up;
        self.load_model(self.models.wanted());
    }

    /// Loads the models again, if the material for those that have none has been edited.
    pub fn apply_material(&mut self) {
        if std::mem::replace(&mut self.options.material, self.look.material) != self.look.material {
            self.load_model(self.models.wanted());
        }
    }

    /// Puts a picture behind the models, once it has been read.
    pub fn open_background(&mut self, path: PathBuf) {
        self.background = Some(loading::load_background(path, &self.options, &self.pool));
    }

    pub fn load_sky(&mut self, index: usize) {
        let job = loading::load_sky(&self.skies.entries()[index], &self.options, &self.pool);
        self.skies.start(index, job);
    }

    /// Takes over what has finished loading. A model that was only reloaded keeps its view.
    pub fn poll_loads(&mut self) {
        self.skies.poll();
        self.poll_background();
        let before = self.subject().cloned();
        let arrival = self.models.poll();
        let (Some(arrival), Some(subject)) = (arrival, self.subject().cloned()) else { return };
        let before = before.filter(|_| arrival == Arrival::Reloaded);
        if before.is_none() {
            self.playback = Playback::paused_at(subject.view.moment);
            self.variant = subject.variant;
        }
        if before.as_ref().is_none_or(|before| !before.tree.has_rows_of(&subject.tree)) {
            self.parts = Parts::new(&subject.tree);
        }
        self.variant = self.variant.filter(|&variant| variant < subject.variants().len());
        let has_eye = self.eye.is_some_and(|eye| eye.camera(&subject.opening).is_ok());
        if !has_eye || before.is_none_or(|before| before.up != subject.up) {
            self.ruler.clear();
            self.reset_camera();
        }
    }

    fn poll_background(&mut self) {
        let mut outcome = None;
        self.background.take_if(|job| {
            job.poll(|result| outcome = Some(result));
            outcome.is_some()
        });
        match outcome {
            Some(Ok((path, image))) => {
                self.look.settings.background_image = Some(image);
                self.look.background_file = Some(path);
            }
            Some(Err(error)) => self.tell(Err(error)),
            None => {}
        }
    }

    pub fn subject(&self) -> Option<&Arc<Subject>> {
        self.models.shown().map(|(_, subject)| subject)
    }

    /// The last frame, unless it is of other models.
    pub fn frame(&self) -> Option<&Frame> {
        let subject = self.subject()?;
        self.canvas.frame().filter(|frame| Arc::ptr_eq(&frame.request.posing.subject.0, subject))
    }

    /// The models in the pose that was last drawn.
    pub fn posed(&self) -> Option<&Arc<Posed>> {
        Some(self.frame().map_or(&self.subject()?.opening, |frame| &frame.posed))
    }

    /// The orbit that starts where the eye is.
    pub fn orbit(&self) -> Option<Orbit> {
        self.eye?.orbit(self.posed()?)
    }

    /// Changes the view. If it was a model's own camera, it is now a free one.
    pub fn steer(&mut self, change: impl FnOnce(&mut Orbit)) {
        if let Some(mut orbit) = self.orbit() {
            change(&mut orbit);
            self.eye = Some(Eye::Orbit(orbit));
        }
    }

    /// Changes the selection, or what is hidden or listed.
    pub fn edit_parts(&mut self, change: impl FnOnce(&mut Parts, &Tree)) {
        if let Some((_, subject)) = self.models.shown() {
            change(&mut self.parts, &subject.tree);
        }
    }

    /// Does something to the selected part, if there is one.
    pub fn edit_selected(&mut self, change: fn(&mut Parts, &Tree, usize)) {
        if let Some(row) = self.parts.selected {
            self.edit_parts(|parts, tree| change(parts, tree, row));
        }
    }

    /// The picture that the state calls for, once there is something to draw.
    pub fn request(&self) -> Option<Request> {
        let subject = self.subject()?;
        let sky = match self.skies.shown() {
            Some((_, sky)) => sky,
            None if self.skies.loading().is_some() => return None,
            None => &self.plain_sky,
        };
        let (moment, variant, hidden) =
            (self.playback.moment(), self.variant, self.parts.hidden.clone());
        Some(Request {
            posing: Posing { subject: Same(Arc::clone(subject)), moment, variant, hidden },
            sky: Same(Arc::clone(sky)),
            eye: self.eye?,
            settings: self.look.settings_for(subject.bounds()),
            refines: self.look.refines,
            size: self.size,
            pool: Same(Arc::clone(&self.pool)),
            is_paused: self.pool.is_paused(),
        })
    }

    pub fn receive(&mut self, report: Report) {
        match report {
            Report::Drawn(frame) => self.canvas.accept(frame),
            Report::Refined(picture) => self.canvas.accept_refined(picture),
            Report::Fitted(subject, orbit) => {
                if self.subject().is_some_and(|shown| Arc::ptr_eq(shown, &subject.0)) {
                    self.eye = Some(Eye::Orbit(orbit));
                }
            }
            Report::Failed(error) => self.tell(Err(error)),
        }
    }

    pub fn reset_camera(&mut self) {
        self.eye = self.subject().map(|subject| Eye::of(&subject.view, &subject.opening));
    }

    /// Fits one row of the tree, or else everything, into the picture: from `side`, or the same one.
    pub fn fit(&mut self, row: Option<usize>, side: Option<Direction>) {
        let (Some(request), Some(orbit)) = (self.request(), self.orbit()) else { return };
        let Views { margin, keep_outliers, .. } = self.options.views;
        let framing = Framing::new(self.size[0], self.size[1]).lens(orbit.lens);
        let framing = framing.margin(margin).keep_outliers(keep_outliers);
        let framing = framing.direction(side.unwrap_or(orbit.direction));
        self.order(Order::Fit(request, framing.into(), row));
    }

    /// Saves the picture in the current folder, under a name that is not taken.
    pub fn screenshot(&mut self) {
        let Some(request) = self.request() else { return };
        let first = request.posing.subject.0.paths.first().map(PathBuf::as_path);
        let stem = first.and_then(Path::file_stem).unwrap_or("rastile".as_ref());
        let path = loop {
            self.last_screenshot += 1;
            let mut name = stem.to_owned();
            name.push(format!("-{:03}.png", self.last_screenshot));
            if std::fs::symlink_metadata(&name).is_err() {
                break name.into();
            }
        };
        if self.pool.is_paused() {
            self.tell(Ok("The screenshot will be written when the pool resumes".into()));
        }
        self.order(Order::Screenshot(request, path));
    }

    fn screenshot_ended(&mut self, saved: Result<PathBuf>) {
        self.tell(saved.map(|path| format!("Saved {}", path.display())));
    }

    pub fn print_command(&mut self) {
        let Some(request) = self.request() else { return };
        let origins = Origins {
            sky: self.skies.shown().map(|(entry, _)| &entry.source),
            scene: self.options.scene.as_deref(),
            material: self.options.material,
            background: self.look.background_file.as_deref(),
        };
        let printed =
            writeln!(std::io::stdout(), "{}", command::render_command(&request, &origins));
        let mut message = String::from("The command is in the terminal");
        if self.parts.hides_any() {
            log::warn!("no flag hides parts, so the command draws the hidden ones too");
            message += ". No flag hides parts, so it draws the hidden ones too";
        }
        self.tell(printed.map(|()| message).map_err(Into::into));
    }

    /// Replaces the pool. Jobs finish on the old one, which the last of them drops.
    pub fn set_threads(&mut self, threads: usize) {
        match Pool::new(threads) {
            Ok(pool) => {
                if self.pool.is_paused() {
                    pool.pause();
                }
                std::mem::replace(&mut self.pool, Arc::new(pool)).resume();
            }
            Err(error) => self.tell(Err(error)),
        }
    }

    /// Says whether the window may go now. It may not while a screenshot is being written.
    pub fn try_to_close(&mut self) -> Result<bool> {
        self.models.give_up();
        self.skies.give_up();
        self.background = None;
        self.pool.resume();
        self.canvas.interrupt();
        self.canvas.worker.request_close()
    }

    pub fn tell(&mut self, message: Result<String>) {
        let is_error = message.is_err();
        let message = message.inspect_err(|error| log::warn!("{error}"));
        let text = message.unwrap_or_else(|error| error.to_string());
        self.notice = Some(Notice { text, is_error, until: Instant::now() + NOTICE_TIME });
    }

    fn order(&mut self, order: Order) {
        self.canvas.interrupt();
        if let Err(error) = self.canvas.worker.post(order) {
            self.tell(Err(error));
        }
    }
}
