//! The library's errors as Python's usual exceptions.

use std::borrow::Borrow;
use std::error::Error as _;
use std::io;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use rastile::{Error, ErrorKind};

/// The exception for an error, with the library's whole message.
pub fn exception(error: impl Borrow<Error>) -> PyErr {
    let (error, message) = (error.borrow(), error.borrow().to_string());
    // PyO3 picks the subclass of `OSError` by the kind.
    if let Some(cause) = error.source().and_then(|cause| cause.downcast_ref::<io::Error>())
        && error.kind() == ErrorKind::Io
    {
        return io::Error::new(cause.kind(), message).into();
    }
    match error.kind() {
        ErrorKind::Io => PyOSError::new_err(message),
        ErrorKind::Thread => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// The exception for the command's options. An unknown one is a `TypeError`, as a keyword would be.
pub fn bad_option(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Unsupported => PyTypeError::new_err(error.to_string()),
        _ => exception(error),
    }
}

/// An argument makes no sense.
pub fn misuse(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Misuse, message.into())
}
