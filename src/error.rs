//! The crate's one error type.

use std::fmt;
use std::path::{Path, PathBuf};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A result whose error is rastile's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A file is truncated, inconsistent or not what its name says.
    Malformed,
    /// A file is valid, but needs something that rastile lacks.
    Unsupported,
    /// An input is larger than a stated limit allows.
    Limit,
    /// An argument makes no sense, such as a zero size or an index out of range.
    Misuse,
    /// The work was cancelled.
    Cancelled,
    /// A thread that was doing the work panicked, ended or would have deadlocked.
    Thread,
}

/// A failure. Its `Display` form is a whole message: the file, the place and the cause.
///
/// [`source`](std::error::Error::source) is the cause alone: an [`std::io::Error`] if the system
/// refused something. Other causes' types, and the words of messages, may change in any release.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    path: Option<PathBuf>,
    /// Where in the file it happened, the innermost place first.
    places: Vec<String>,
    cause: Cause,
}

impl Error {
    /// Makes an error from a message or from another error.
    pub fn new(kind: ErrorKind, cause: impl Into<Cause>) -> Self {
        Self(Box::new(Details { kind, path: None, places: Vec::new(), cause: cause.into() }))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that the failure is about, if any.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// Names the file. A file named earlier, such as a model's buffer, stays in the message.
    #[must_use]
    pub fn in_file(mut self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        if let Some(inner) = self.0.path.take().filter(|inner| *inner != path) {
            self.0.places.push(inner.display().to_string());
        }
        self.0.path = Some(path);
        self
    }

    /// Names the place inside a file, such as `line 12` or `accessor 3`.
    #[must_use]
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.places.extend(self.0.path.take().map(|inner| inner.display().to_string()));
        self.0.places.push(place.to_string());
        self
    }

    /// Whether it must end a load even where a damaged part would only be left out.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self.kind(), ErrorKind::Limit | ErrorKind::Cancelled)
    }

    pub(crate) fn malformed(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Malformed, cause)
    }

    pub(crate) fn unsupported(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub(crate) fn limit(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub(crate) fn misuse(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Misuse, cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.0.path {
            write!(f, "{}: ", path.display())?;
        }
        for place in self.0.places.iter().rev() {
            write!(f, "{place}: ")?;
        }
        self.0.cause.fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.cause.as_ref())
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, cause)
    }
}

/// The one of `all` that has this name, or an error that lists the names of such `things`.
pub(crate) fn by_name<T: Copy>(
    thing: &str,
    name: &str,
    all: &[T],
    name_of: impl Fn(T) -> &'static str,
) -> Result<T> {
    all.iter().copied().find(|&one| name_of(one) == name).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name_of).collect();
        Error::misuse(format!("there is no {thing} `{name}`; choose from {}", names.join(", ")))
    })
}

/// The index of one of a model's `names`, given as that name or else as a number.
pub(crate) fn by_name_or_index<'a>(
    thing: &str,
    wanted: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<usize> {
    let names: Vec<_> = names.collect();
    let by_index = || wanted.parse().ok().filter(|&index| index < names.len());
    names.iter().position(|name| *name == wanted).or_else(by_index).ok_or_else(|| {
        let list = names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}"));
        let list = if names.is_empty() { "none".into() } else { Vec::from_iter(list).join(", ") };
        Error::misuse(format!("there is no {thing} {wanted:?}: the model has {list}"))
    })
}
