//! Core errors as `qcanon.errors.QcanonError`, and back.

use pyo3::prelude::*;
use qcanon_core::{Code, Error};

pyo3::import_exception!(qcanon.errors, QcanonError);
pyo3::import_exception!(qcanon.errors, QcanonWarning);

/// For use with `map_err`.
#[expect(clippy::boxed_local, reason = "the core boxes its errors")]
pub fn raise(error: Box<Error>) -> PyErr {
    let (line, column) = error.position.unzip();
    QcanonError::new_err((<&str>::from(error.code), error.message, error.path, line, column))
}

/// Issues a `QcanonWarning`.
pub fn warn(py: Python<'_>, warning: &Error) -> PyResult<()> {
    py.import("warnings")?
        .call_method1("warn", (warning.to_string(), py.get_type::<QcanonWarning>()))
        .map(drop)
}

/// An exception as the error of one file.
pub fn from_exception(exception: &Bound<'_, PyAny>) -> Box<Error> {
    let fields = || -> PyResult<Box<Error>> {
        let name: String = exception.getattr("code")?.extract()?;
        let code = name.parse().unwrap_or(Code::Invalid);
        let number = |name: &str| exception.getattr(name)?.extract::<Option<usize>>();
        let position = number("line")?.zip(number("column")?.or(Some(1)));
        let (message, path) =
            (exception.getattr("message")?.extract()?, exception.getattr("path")?.extract()?);
        Ok(Box::new(Error { code, message, path, position }))
    };
    fields().unwrap_or_else(|_| Error::new(Code::Invalid, format!("cannot be read: {exception:?}")))
}
