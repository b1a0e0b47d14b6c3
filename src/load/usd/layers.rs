//! Gives openusd its layers. It opens no file itself, so confinement and the limits hold for them.
//!
//! openusd wants a resolver that borrows nothing, and a load's [`Context`] is borrowed. So the
//! resolver sends its questions to a thread that holds the context, and waits for the answers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use openusd::ar::{self, Asset, ResolvedPath};

use super::screen;
use crate::load::archive::{self, Archive};
use crate::load::context::Context;
use crate::load::images::ImageSource;
use crate::load::limits::check_limit;
use crate::{Error, ErrorKind, Result};

/// openusd recurses once for each layer that brings in another.
pub(super) const MOST_LEVELS: u64 = 64;
const PREFIX: &str = "/layer/";

/// What openusd knows the asset of this number by. The extension makes it go by the content.
pub(super) fn identifier(asset: usize) -> String {
    format!("{PREFIX}{asset}.usd")
}

pub(super) fn number(identifier: &str) -> Option<usize> {
    identifier.strip_prefix(PREFIX)?.strip_suffix(".usd")?.parse().ok()
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// The model itself, which is in memory already.
    Root,
    File(PathBuf),
    /// An entry of the asset with this number.
    Packed {
        package: usize,
        entry: usize,
    },
}

/// Every layer, package and texture that has been named. The first is the model.
pub(super) struct Assets<'a> {
    context: &'a Context<'a>,
    root: &'a [u8],
    root_name: &'a Path,
    /// Each with the length of the chain of references that led to it.
    places: Vec<(Place, u64)>,
    numbers: HashMap<Place, usize>,
    packages: HashMap<usize, Archive<Arc<[u8]>>>,
    /// Layers that have been read, and that openusd has not yet asked for.
    previewed: HashMap<usize, Vec<u8>>,
    /// A limit or cancellation, or what is wrong with the model itself.
    pub failure: Option<Error>,
}

impl<'a> Assets<'a> {
    pub fn new(root: &'a [u8], root_name: &'a Path, context: &'a Context<'a>) -> Self {
        let (numbers, packages, previewed) = Default::default();
        let places = vec![(Place::Root, 0)];
        Self { context, root, root_name, places, numbers, packages, previewed, failure: None }
    }

    /// The image that openusd `resolved` a `name` to, if it did.
    pub fn image(&mut self, resolved: Option<&str>, name: &str) -> Result<ImageSource<'static>> {
        let asset = resolved.and_then(number).filter(|&asset| asset < self.places.len());
        Ok(match asset.map_or_else(|| self.locate(0, name), Ok).map(|it| &self.places[it].0) {
            Ok(Place::Packed { package, entry }) => {
                self.packages[package].image(*entry, self.context)?
            }
            Ok(Place::File(path)) => ImageSource::File(path.clone()),
            Ok(Place::Root) => ImageSource::Missing(Error::malformed("the model is no image")),
            Err(error) => ImageSource::Missing(error),
        })
    }

    /// What to call the asset with this identifier in a message.
    pub fn name(&self, identifier: &str) -> String {
        match number(identifier).and_then(|asset| self.places.get(asset)) {
            Some((Place::Root, _)) => "the model".to_owned(),
            Some((Place::File(path), _)) => path.display().to_string(),
            Some((Place::Packed { package, entry }, _)) => {
                self.packages[package].name(*entry).into()
            }
            None => identifier.to_owned(),
        }
    }

    /// Finds what the asset `referrer` means by `name`, which may be `package.usdz[entry]`.
    pub fn locate(&mut self, referrer: usize, name: &str) -> Result<usize> {
        let level = self.places.get(referrer).map_or(0, |(_, level)| level + 1);
        let inner = name.strip_suffix(']').and_then(|name| name.split_once('['));
        // Of a tiled texture, the first tile stands for all.
        let outer = inner.map_or(name, |(outer, _)| outer).replace("<UDIM>", "1001");
        let place = match self.places.get(referrer).map(|(place, _)| place) {
            _ if self.packages.contains_key(&referrer) => {
                self.in_package(referrer, self.first_layer(referrer).ok(), &outer)?
            }
            Some(&Place::Packed { package, entry }) => {
                self.in_package(package, Some(entry), &outer)?
            }
            Some(Place::File(path)) => self.on_disk(Some(path), &outer)?,
            _ => self.on_disk(None, &outer)?,
        };
        let asset = self.add(place, level);
        let Some((_, entry)) = inner else { return Ok(asset) };
        if !self.packages.contains_key(&asset) {
            self.packages.insert(asset, Archive::open(self.read(asset)?.into())?);
        }
        Ok(self.add(self.in_package(asset, None, entry)?, level))
    }

    fn in_package(&self, package: usize, referrer: Option<usize>, name: &str) -> Result<Place> {
        Ok(Place::Packed { package, entry: self.packages[&package].find(referrer, name)? })
    }

    fn on_disk(&self, referrer: Option<&Path>, name: &str) -> Result<Place> {
        let found = self.context.find_beside(referrer, name)?;
        // When `geo/chair.usd` is missing, the search by file name must not end at its referrer.
        let own_name = referrer.unwrap_or(self.root_name).file_name().unwrap_or_default();
        let is_own = || {
            self.context
                .find_beside(referrer, &own_name.to_string_lossy())
                .is_ok_and(|own| own == found)
        };
        if name.trim_start_matches("./").contains('/')
            && found.file_name() == Some(own_name)
            && is_own()
        {
            return Err(Error::new(ErrorKind::Io, "no such file").in_file(name));
        }
        Ok(Place::File(found))
    }

    /// A file has one number however its path is spelt, or a cycle would never close.
    fn add(&mut self, place: Place, level: u64) -> usize {
        let key = match &place {
            Place::File(path) => path.canonicalize().map_or_else(|_| place.clone(), Place::File),
            other => other.clone(),
        };
        *self.numbers.entry(key).or_insert_with(|| {
            self.places.push((place, level));
            self.places.len() - 1
        })
    }

    fn first_layer(&self, package: usize) -> Result<usize> {
        (self.packages[&package].first_of(&["usd", "usda", "usdc"]))
            .ok_or_else(|| Error::malformed("this is a zip archive with no USD layer in it"))
    }

    fn read(&self, asset: usize) -> Result<Vec<u8>> {
        let (place, level) =
            self.places.get(asset).ok_or_else(|| Error::malformed("no such layer"))?;
        check_limit(*level, MOST_LEVELS, "levels of layers")?;
        let bytes = match place {
            Place::Root => self.root.to_vec(),
            Place::File(path) => self.context.read(path)?,
            Place::Packed { package, entry } => {
                return self.packages[package].read(*entry, self.context);
            }
        };
        self.context.reserve(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// Like [`layer`](Self::layer), which then does not read or count the file again.
    pub fn preview(&mut self, asset: usize) -> Result<&[u8]> {
        let bytes = self.layer(asset)?;
        Ok(self.previewed.entry(asset).or_insert(bytes))
    }

    /// A layer that is safe to parse. A package stands for its first layer.
    pub fn layer(&mut self, asset: usize) -> Result<Vec<u8>> {
        if let Some(bytes) = self.previewed.remove(&asset) {
            return Ok(bytes);
        }
        if !self.packages.contains_key(&asset) {
            let bytes = self.read(asset)?;
            if !bytes.starts_with(archive::SIGNATURE) {
                return screen::layer(bytes, self.context);
            }
            self.packages.insert(asset, Archive::open(bytes.into())?);
        }
        screen::layer(
            self.packages[&asset].read(self.first_layer(asset)?, self.context)?,
            self.context,
        )
    }
}

pub(super) fn lock<'m, 'a>(assets: &'m Mutex<Assets<'a>>) -> MutexGuard<'m, Assets<'a>> {
    assets.lock().unwrap_or_else(PoisonError::into_inner)
}

type Question = Box<dyn FnOnce(&mut Assets) + Send>;

pub(super) struct Resolver {
    questions: Sender<Question>,
    identifiers: RefCell<HashMap<(usize, String), String>>,
    /// openusd opens a layer several times in a row.
    latest: RefCell<Option<(usize, Arc<[u8]>)>>,
}

impl Resolver {
    /// Runs `read`, which must have dropped the resolver by the time that it returns.
    pub fn with<T>(assets: &Mutex<Assets>, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        let (questions, asked) = channel::<Question>();
        std::thread::scope(|scope| {
            let answer = || asked.into_iter().for_each(|question| question(&mut lock(assets)));
            std::thread::Builder::new().spawn_scoped(scope, answer)?;
            read(Self { questions, identifiers: RefCell::default(), latest: RefCell::default() })
        })
    }

    /// A failure that ends the load is kept for the reader, since openusd would carry on.
    fn ask<T: Send + 'static>(
        &self,
        is_vital: bool,
        question: impl FnOnce(&mut Assets) -> Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (answer, answered) = channel();
        _ = self.questions.send(Box::new(move |assets| {
            _ = answer.send(question(assets).map_err(|error| {
                let message = error.to_string();
                if is_vital || matches!(error.kind(), ErrorKind::Limit | ErrorKind::Cancelled) {
                    assets.failure.get_or_insert(error);
                }
                io::Error::other(message)
            }));
        }));
        answered.recv().map_err(io::Error::other)?
    }
}

impl ar::Resolver for Resolver {
    /// What cannot be found keeps its name, and so does not resolve.
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        if name.is_empty() || number(name).is_some() {
            return name.to_owned();
        }
        let referrer = anchor.and_then(|anchor| number(anchor.to_str()?)).unwrap_or(0);
        let mut known = self.identifiers.borrow_mut();
        let look_up = |(_, name): &(usize, String)| {
            let wanted = name.clone();
            let found = self.ask(false, move |assets| assets.locate(referrer, &wanted));
            found.map_or_else(|_| format!("missing:{name}"), identifier)
        };
        known.entry((referrer, name.to_owned())).or_insert_with_key(look_up).clone()
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        number(identifier).map(|_| ResolvedPath::new(identifier))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let asset = path.to_str().and_then(number).ok_or(io::ErrorKind::NotFound)?;
        let bytes = match self.latest.take() {
            Some((latest, bytes)) if latest == asset => bytes,
            _ => self.ask(asset == 0, move |assets| assets.layer(asset))?.into(),
        };
        self.latest.replace(Some((asset, Arc::clone(&bytes))));
        Ok(Box::new(Cursor::new(bytes.to_vec())))
    }

    fn get_modification_timestamp(&self, _: &str, _: &ResolvedPath) -> Option<SystemTime> {
        None
    }
}
