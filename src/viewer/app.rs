//! The viewer's state, and what the user can do to it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::canvas::Canvas;
use super::command::{self, Origins};
use super::library::{self, Subject};
use super::look::Look;
use super::navigation::Eye;
use super::picker::{Arrival, Picker};
use super::playback::Playback;
use super::render::{Order, Posing, RenderService, Report, Request, Same};
use super::watch::Alarm;
use super::{Viewer, catalogue};
use crate::batch::{Sky, Views};
use crate::camera::Framing;
use crate::environment::Environment;
use crate::pool::{Pool, Poster, Worker};
use crate::renderer::Model;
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
    pub models: Picker<(), Subject>,
    pub skies: Picker<Sky, Environment>,
    /// Lights the model if no sky could be loaded.
    plain_sky: Arc<Environment>,
    /// The models that are shown together with the first.
    companions: Vec<PathBuf>,
    pub canvas: Canvas,
    /// The size of the model's picture in pixels.
    pub size: [u32; 2],
    pub look: Look,
    pub eye: Option<Eye>,
    pub playback: Playback,
    pub variant: Option<usize>,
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
        let service = RenderService::new(options.simd, poster, target);
        let mut entries = catalogue::models(&options.models)?;
        // The last entry is the embedded model.
        let end = if options.together { entries.len().max(2) - 1 } else { 1 };
        Ok(Self {
            companions: entries.drain(1..end).filter_map(|entry| entry.path).collect(),
            models: Picker::new(entries, model_changed),
            skies: Picker::new(catalogue::skies(&options.sky, &options.sky_folders)?, sky_changed),
            plain_sky: Arc::new(Environment::uniform(glam::Vec3::splat(0.6), &pool)),
            canvas: Canvas::new(Worker::start("render", || service)?),
            size: options.size,
            look: Look::new(options.settings.clone()),
            eye: None,
            playback: Playback::default(),
            variant: None,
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
        let entry = &self.models.entries()[index];
        let companions = self.companions.iter().filter(|_| index == 0);
        let paths = entry.path.iter().chain(companions).cloned().collect();
        self.models.start(index, library::load_model(paths, &options, self.size, &self.pool));
    }

    pub fn load_sky(&mut self, index: usize) {
        let job = library::load_sky(&self.skies.entries()[index], &self.options, &self.pool);
        self.skies.start(index, job);
    }

    /// Takes over what has finished loading. A model that was only reloaded keeps its view.
    pub fn poll_loads(&mut self) {
        self.skies.poll();
        let arrival = self.models.poll();
        let (Some(arrival), Some(subject)) = (arrival, self.subject().cloned()) else { return };
        if arrival == Arrival::Another {
            self.playback = Playback::paused_at(subject.view.moment);
            self.variant = subject.variant;
        }
        let variants = subject.model.scene().variants().len();
        self.variant = self.variant.filter(|&variant| variant < variants);
        if arrival == Arrival::Another || self.eye.is_none_or(|e| e.camera(&subject.model).is_err())
        {
            self.reset_camera();
        }
    }

    pub fn subject(&self) -> Option<&Arc<Subject>> {
        self.models.shown().map(|(_, subject)| subject)
    }

    /// The model in the pose that was last drawn.
    pub fn model(&self) -> Option<&Model> {
        let subject = self.subject()?;
        let frame = self.canvas.frame().filter(|frame| Arc::ptr_eq(&frame.subject.0, subject));
        Some(frame.map_or(&subject.model, |frame| &frame.model))
    }

    /// The picture that the state calls for, once there is something to draw.
    pub fn request(&self) -> Option<Request> {
        let subject = self.subject()?;
        let sky = match self.skies.shown() {
            Some((_, sky)) => sky,
            None if self.skies.loading().is_some() => return None,
            None => &self.plain_sky,
        };
        let (moment, variant) = (self.playback.moment(), self.variant);
        Some(Request {
            posing: Posing { subject: Same(Arc::clone(subject)), moment, variant },
            sky: Same(Arc::clone(sky)),
            eye: self.eye?,
            settings: self.look.settings_for(subject.model.scene().bounds()),
            size: self.size,
            pool: Same(Arc::clone(&self.pool)),
            is_paused: self.pool.is_paused(),
        })
    }

    pub fn receive(&mut self, report: Report) {
        match report {
            Report::Drawn(frame) => self.canvas.accept(frame),
            Report::Fitted(subject, orbit) => {
                if self.subject().is_some_and(|shown| Arc::ptr_eq(shown, &subject.0)) {
                    self.eye = Some(Eye::Orbit(orbit));
                }
            }
            Report::Failed(error) => self.tell(Err(error)),
        }
    }

    pub fn reset_camera(&mut self) {
        self.eye = self.subject().map(|subject| Eye::of(&subject.view, &subject.model));
    }

    /// Fits the whole model into the picture, seen from the same side.
    pub fn frame_model(&mut self) {
        let Some(request) = self.request() else { return };
        let Some(orbit) = self.model().and_then(|model| request.eye.orbit(model)) else { return };
        let framing = Framing::new(self.size[0], self.size[1]).lens(orbit.lens);
        let framing = framing
            .margin(self.options.views.margin)
            .keep_outliers(self.options.views.keep_outliers);
        self.order(Order::Fit(request, framing.direction(orbit.direction)));
    }

    /// Saves the picture in the current folder, under a name that is not taken.
    pub fn screenshot(&mut self) {
        let (Some(request), Some((entry, _))) = (self.request(), self.models.shown()) else {
            return;
        };
        let stem = entry.path.as_deref().and_then(Path::file_stem).unwrap_or("rastile".as_ref());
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

    pub fn screenshot_ended(&mut self, saved: Result<PathBuf>) {
        self.tell(saved.map(|path| format!("Saved {}", path.display())));
    }

    pub fn print_command(&mut self) {
        let Some(request) = self.request() else { return };
        let origins = Origins {
            sky: self.skies.shown().map(|(entry, _)| &entry.source),
            options: &self.options,
        };
        let printed =
            writeln!(std::io::stdout(), "{}", command::render_command(&request, &origins));
        self.tell(printed.map(|()| "The command is in the terminal".into()).map_err(Into::into));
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
        self.pool.resume();
        self.canvas.worker.request_close()
    }

    pub fn tell(&mut self, message: Result<String>) {
        let is_error = message.is_err();
        let message = message.inspect_err(|error| log::warn!("{error}"));
        let text = message.unwrap_or_else(|error| error.to_string());
        self.notice = Some(Notice { text, is_error, until: Instant::now() + NOTICE_TIME });
    }

    fn order(&mut self, order: Order) {
        if let Err(error) = self.canvas.worker.post(order) {
            self.tell(Err(error));
        }
    }
}
