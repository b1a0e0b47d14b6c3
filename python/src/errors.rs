//! The library's errors as Python's usual exceptions.

use std::error::Error as _;
use std::io;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use rastile::{Error, ErrorKind};

/// The exception for an error, with the library's whole message.
pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Io => match error.source().and_then(|cause| cause.downcast_ref::<io::Error>()) {
            // PyO3 picks the subclass of `OSError` by the kind.
            Some(cause) => io::Error::new(cause.kind(), message).into(),
            None => PyOSError::new_err(message),
        },
        ErrorKind::Cancelled => PyTimeoutError::new_err(message),
        ErrorKind::Thread => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// An argument makes no sense.
pub fn misuse(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Misuse, message.into())
}
