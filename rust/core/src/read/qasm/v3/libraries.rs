//! The gates that a program may use without defining them.
//!
//! Those of other toolchains are defined in the files of `toolchains/`, in terms of the library's gates. They have
//! the matrices that their own toolchain gives them, global phase included.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::parse_terms::Parser;
use super::state::Body;
use super::syntax::{Action, GateDefinition, Name};
use crate::circuit::Gate;
use crate::read::qasm::lex::Scanner;

/// How a gate's global phase differs from that of the library gate, which is Qiskit's.
#[derive(Clone, Copy)]
pub enum Phase {
    Same,
    /// The built-in `U(θ, φ, λ)` has a factor e^{iθ/2}.
    BuiltInU,
    /// `u2` and `u3` have determinant 1.
    Special,
}

#[derive(Clone)]
pub enum Meaning {
    /// The identity on any number of qubits.
    Nothing,
    GlobalPhase,
    Library(Gate, Phase),
    /// A gate on the last operand, under the control of all the others.
    Controlled(Gate),
    Defined {
        gate: Arc<GateDefinition>,
        same: Option<Gate>,
        body: Body,
        file: usize,
    },
}

impl Meaning {
    /// How many angles it takes, and how many qubits unless it takes any number.
    pub fn shape(&self) -> (usize, Option<usize>) {
        match self {
            Self::Nothing => (0, None),
            Self::GlobalPhase => (1, None),
            Self::Library(gate, _) => (gate.record().angles, Some(gate.record().qubits)),
            Self::Controlled(gate) => (gate.record().angles, None),
            Self::Defined { gate, .. } => (gate.angles.len(), Some(gate.qubits.len())),
        }
    }
}

pub type Library = HashMap<Name, Meaning>;

fn library(text: &str) -> Library {
    let mut parser = Parser { scanner: &mut Scanner { text: text.as_bytes(), at: 0 }, depth: 0 };
    let mut library = Library::default();
    while parser.scanner.peek().is_some() {
        let Ok(Action::Gate(gate)) = parser.statement().map(|statement| statement.action) else {
            unreachable!("a library holds only definitions");
        };
        library.insert(
            gate.name.clone(),
            Meaning::Defined { gate, same: None, body: Body::Toolchain, file: usize::MAX },
        );
    }
    library
}

static BRAKET: LazyLock<Library> = LazyLock::new(|| library(include_str!("toolchains/braket.inc")));
static COMMON: LazyLock<Library> = LazyLock::new(|| library(include_str!("toolchains/common.inc")));

/// What `include "hqslib1.inc";` adds to `qelib1.inc`, or changes in it.
pub static QUANTINUUM: LazyLock<Library> = LazyLock::new(|| {
    let mut gates = library(include_str!("toolchains/quantinuum.inc"));
    // Barriers that tell the device's compiler how to arrange ions.
    for name in (2..=20).flat_map(|size| [format!("order{size}"), format!("group{size}")]) {
        gates.insert(name.into(), Meaning::Nothing);
    }
    gates
});

/// What a file that Qibo has signed adds to `qelib1.inc`, or changes in it.
pub static QIBO: LazyLock<Library> = LazyLock::new(|| {
    let mut gates = library(include_str!("toolchains/qibo.inc"));
    gates.extend(["prx", "gpi", "gpi2", "ms"].map(|name| (name.into(), BRAKET[name].clone())));
    gates.insert("id".into(), Meaning::Nothing);
    gates
});

/// What toolchains write after `include "qelib1.inc";`, though that has no such gate.
pub static BESIDE_QELIB1: LazyLock<Library> = LazyLock::new(|| {
    let mut gates = library(include_str!("toolchains/bqskit_and_quafu.inc"));
    gates.extend(COMMON.clone());
    // PennyLane writes this, and Quafu the others.
    gates.insert("gphase".into(), Meaning::GlobalPhase);
    for gate in [Gate::X, Gate::Y, Gate::Z, Gate::Rx, Gate::Ry, Gate::Rz] {
        gates.insert(format!("mc{}", gate.record().name).into(), Meaning::Controlled(gate));
    }
    gates
});

static STDGATES: LazyLock<Library> = LazyLock::new(|| {
    let renamed = [("CX", Gate::Cx), ("phase", Gate::P), ("cphase", Gate::Cp)];
    let phase = |gate| if matches!(gate, Gate::U2 | Gate::U3) { Phase::Special } else { Phase::Same };
    // Cirq, MQT Core, PyZX and Stim also use the rest of the library here.
    let gates = Gate::ALL.iter().map(|gate| (gate.record().name, *gate)).chain(renamed);
    gates
        .map(|(name, gate)| (name.into(), Meaning::Library(gate, phase(gate))))
        .chain(COMMON.clone())
        .collect()
});

/// Whether `stdgates.inc` itself has a library gate of this name.
pub fn is_standard(name: &str) -> bool {
    !["sxdg", "u", "csx", "cu1", "cu3", "rxx", "rzz", "rccx", "c3x", "c3sqrtx", "rc3x", "c4x"].contains(&name)
}

/// Whether `stdgates.inc` itself defines this name.
pub fn is_standard_gate(name: &str) -> bool {
    matches!(STDGATES.get(name), Some(Meaning::Library(..))) && is_standard(name)
}

/// A gate that MQT Core writes with a `c` for each control in version 2. It has Qiskit's global phase.
pub fn controllable(name: &str) -> Option<Meaning> {
    within_toolchains(if name == "U" { "u" } else { name }).or_else(|| COMMON.get(name).cloned())
}

pub fn built_in(name: &str) -> Option<Meaning> {
    match name {
        "U" => Some(Meaning::Library(Gate::U, Phase::BuiltInU)),
        "gphase" => Some(Meaning::GlobalPhase),
        _ => None,
    }
}

pub fn with_stdgates(name: &str) -> Option<Meaning> {
    STDGATES.get(name).cloned().or_else(|| built_in(name))
}

/// Braket's programs include nothing.
pub fn braket(name: &str) -> Option<Meaning> {
    const AS_IN_THE_LIBRARY: [&str; 13] =
        ["h", "x", "y", "z", "s", "t", "rx", "ry", "rz", "cy", "cz", "swap", "cswap"];
    BRAKET
        .get(name)
        .cloned()
        .or_else(|| within_toolchains(name).filter(|_| AS_IN_THE_LIBRARY.contains(&name)))
}

/// What the files of `toolchains/` may use.
pub fn within_toolchains(name: &str) -> Option<Meaning> {
    Gate::named(name).map(|gate| Meaning::Library(gate, Phase::Same)).or_else(|| built_in(name))
}
