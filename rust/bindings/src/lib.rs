//! `qcanon._core`: conversions between Python and `qcanon-core`, and nothing else.
//!
//! `python/qcanon/_core.pyi` documents what is here.

mod canonical;
mod circuit;
mod comparison;
mod corpus;
mod errors;
mod formats;
mod index;
mod instructions;
mod ops;
mod reader;
mod run;
mod space;
mod statements;
mod suite;
mod table;
mod threads;

use std::collections::BTreeMap;

use pyo3::prelude::*;
use qcanon_core::Budget;
use qcanon_core::circuit::Gate;

/// A mutant takes a few dozen short-lived vectors, on which this is much quicker than the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let records = Gate::ALL.iter().map(|gate| gate.record());
    module.add(
        "GATES",
        records.map(|record| (record.name, (record.qubits, record.angles))).collect::<BTreeMap<_, _>>(),
    )?;
    module.add("FIRST_HIDDEN", qcanon_core::circuit::FIRST_HIDDEN)?;
    module.add_function(wrap_pyfunction!(formats::format_of, module)?)?;
    module.add_function(wrap_pyfunction!(formats::names_before_export, module)?)?;
    module.add_function(wrap_pyfunction!(formats::native_instruction, module)?)?;
    module.add_function(wrap_pyfunction!(formats::parse, module)?)?;
    module.add_function(wrap_pyfunction!(statements::normalised, module)?)?;
    module.add("TOOLCHAIN_GATES", qcanon_core::read::TOOLCHAIN_GATES)?;
    module.add("OVERLAP_SPREAD", qcanon_core::index::OVERLAP_SPREAD)?;
    module.add_function(wrap_pyfunction!(index::differences, module)?)?;
    module.add_function(wrap_pyfunction!(index::signatures, module)?)?;
    module.add_function(wrap_pyfunction!(run::misplaced, module)?)?;
    module.add("DEFAULT_BUDGET", Budget::DEFAULT.work)?;
    module.add("DEFAULT_MEMORY", Budget::DEFAULT.memory)?;
    module.add_class::<canonical::Canonical>()?;
    module.add_class::<circuit::Circuit>()?;
    module.add_class::<circuit::Options>()?;
    module.add_class::<corpus::Corpus>()?;
    module.add_class::<corpus::Finder>()?;
    module.add_class::<space::Space>()?;
    module.add_class::<table::Table>()?;
    module.add_function(wrap_pyfunction!(corpus::path_text, module)?)?;
    module.add_function(wrap_pyfunction!(corpus::text_path, module)?)?;
    module.add_function(wrap_pyfunction!(corpus::included_files, module)?)?;
    module.add_function(wrap_pyfunction!(corpus::read, module)?)?;
    module.add_function(wrap_pyfunction!(run::read_only, module)?)?;
    module.add_function(wrap_pyfunction!(suite::suite, module)?)?;
    module.add_function(wrap_pyfunction!(run::compare, module)?)?;
    module.add_function(wrap_pyfunction!(run::dedup, module)?)
}
