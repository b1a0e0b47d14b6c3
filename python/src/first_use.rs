//! Keeps PyO3 from preparing anything on first use, where a fork could catch it.
//!
//! PyO3 fills its lazy cells with the interpreter's lock let go. If another thread forks just then,
//! the child finds the cell half filled, and waits for ever. So the few cells in PyO3 and rust-numpy
//! are filled on import, and this crate has none: it uses neither `intern!` nor the derived
//! `FromPyObject` of structs, which has a cell for each field's name.

use std::path::Path;

use numpy::PyArrayMethods;
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use pyo3::types::PySequence;

use crate::arrays::hand_over;

/// Uses each conversion that has a cell.
pub fn fill_cells(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    hand_over(py, vec![0u8], &[1])?.try_readonly()?;
    numpy::npyffi::is_numpy_2(py);
    py.import("numpy")?.getattr("True_")?.extract::<bool>()?;
    Path::new("").into_pyobject(py)?;
    for kind in [py.get_type::<PanicException>(), py.get_type::<PySequence>()] {
        drop([kind.name()?, kind.qualname()?, kind.module()?]);
    }
    // The error for an argument of the wrong type has one too.
    drop(module.call_method1("encode_png", (py.None(),)));
    Ok(())
}

/// Defines a struct that is read from an object's attributes. They have the names of its fields,
/// unless `as` gives another.
macro_rules! from_attributes {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident $(<$py:lifetime>)? {
            $($(#[$field_doc:meta])* $access:vis $field:ident $(as $other:literal)?: $type:ty,)*
        }
    ) => {
        $(#[$doc])*
        $visibility struct $name $(<$py>)? {
            $($(#[$field_doc])* $access $field: $type,)*
        }

        impl<'py> FromPyObject<'_, 'py> for $name $(<$py>)? {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                Ok(Self {
                    $($field: object.getattr([$($other,)? stringify!($field)][0])?.extract()?,)*
                })
            }
        }
    };
}
pub(crate) use from_attributes;
