//! The names that a program has declared, and the expansion of its gate definitions.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::expr::Expr;
use crate::circuit::{Gate, GateOp, Op, Opaque, Qubit, with_angles};
use crate::error::{Code, Error, Result};
use crate::read::qasm::v3;
use crate::{interrupt, limits};

/// The gates of the OpenQASM 2 paper's `qelib1.inc`. As in Qiskit, these need the include and may not be
/// defined again after it, while the rest of the library is always there and yields to a definition.
pub const QELIB1: [&str; 23] = [
    "u3", "u2", "u1", "cx", "id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "rx", "ry", "rz", "cz", "cy",
    "ch", "ccx", "crz", "cu1", "cu3",
];

#[derive(Clone, Copy)]
pub struct Register {
    pub quantum: bool,
    pub first: usize,
    pub size: usize,
}

/// Stands for any number of qubits.
pub const ANY: usize = usize::MAX;

/// Something that can be applied to qubits.
pub struct Callee {
    pub angles: usize,
    /// How many qubits it takes, or [`ANY`].
    pub qubits: usize,
    /// The work of one application, in gates, calls and long expressions.
    pub cost: usize,
    /// How many definitions lie within one another here.
    pub depth: usize,
    /// Whether it is a definition that makes no use of its arguments.
    pub ignores_angles: bool,
    pub meaning: Meaning,
}

pub enum Meaning {
    Library(Gate),
    Opaque(String),
    Body(Vec<Call>),
    Reset,
    /// A gate of another toolchain, under this many more controls.
    Toolchain(v3::Meaning, usize),
}

/// A statement in the body of a definition.
pub struct Call {
    pub callee: Arc<Callee>,
    pub angles: Vec<Expr>,
    /// Positions among the definition's qubits.
    pub qubits: Vec<usize>,
}

impl Callee {
    pub fn leaf(angles: usize, qubits: usize, meaning: Meaning) -> Arc<Self> {
        Arc::new(Self {
            angles,
            qubits,
            cost: 1 + (angles + qubits) / 10,
            depth: 0,
            ignores_angles: false,
            meaning,
        })
    }

    fn of_toolchain(meaning: v3::Meaning, controls: usize) -> Arc<Self> {
        let (angles, qubits) = meaning.shape();
        Arc::new(Self {
            angles,
            qubits: qubits.map_or(ANY, |own| own + controls),
            cost: 4 + 8 * controls * controls,
            depth: 0,
            ignores_angles: false,
            meaning: Meaning::Toolchain(meaning, controls),
        })
    }

    /// Appends what one application comes to.
    #[inline]
    pub fn expand(&self, angles: &[f64], qubits: &[Qubit], ops: &mut Vec<Op>) -> Result<()> {
        match &self.meaning {
            Meaning::Library(gate) => ops.push(Op::Gate(GateOp::new(*gate, qubits, angles))),
            Meaning::Opaque(name) => {
                let label = with_angles(name, angles);
                ops.push(Op::Opaque(Arc::new(Opaque { label, qubits: qubits.to_vec(), bits: Vec::new() })));
            }
            Meaning::Reset => ops.push(Op::Reset(qubits[0])),
            Meaning::Toolchain(meaning, controls) => {
                ops.extend(v3::expand(meaning, *controls, angles, qubits)?);
                limits::OPERATIONS.check(ops.len())?;
            }
            Meaning::Body(calls) => {
                interrupt::poll();
                for call in calls {
                    let angles: Option<SmallVec<[f64; 4]>> =
                        call.angles.iter().map(|expr| expr.evaluate(angles)).collect();
                    let qubits: SmallVec<[Qubit; 8]> =
                        call.qubits.iter().map(|position| qubits[*position]).collect();
                    call.callee.expand(&angles.ok_or_else(not_finite)?, &qubits, ops)?;
                }
            }
        }
        Ok(())
    }
}

pub fn not_finite() -> Box<Error> {
    Error::new(Code::Invalid, "an angle is not finite; look for a division by zero or an overflow")
}

/// A built-in gate, and whether it needs `qelib1.inc`.
type BuiltIn = (Arc<Callee>, bool);

static BUILT_IN: LazyLock<HashMap<&[u8], BuiltIn>> = LazyLock::new(|| {
    let library =
        |gate: Gate| Callee::leaf(gate.record().angles, gate.record().qubits, Meaning::Library(gate));
    let nothing = || Callee::leaf(1, 1, Meaning::Body(Vec::new()));
    let gates = Gate::ALL.iter().map(|gate| (gate.record().name, library(*gate)));
    gates
        .chain([("U", library(Gate::U)), ("CX", library(Gate::Cx)), ("u0", nothing()), ("delay", nothing())])
        .map(|(name, callee)| (name.as_bytes(), (callee, QELIB1.contains(&name))))
        .collect()
});

type Callees = HashMap<&'static [u8], Arc<Callee>>;

fn toolchain(library: &'static v3::Library) -> Callees {
    library
        .iter()
        .map(|(name, meaning)| (name.as_bytes(), Callee::of_toolchain(meaning.clone(), 0)))
        .collect()
}

static QIBO: LazyLock<Callees> = LazyLock::new(|| toolchain(&v3::QIBO));
static QUANTINUUM: LazyLock<Callees> = LazyLock::new(|| toolchain(&v3::QUANTINUUM));
static BESIDE_QELIB1: LazyLock<Callees> = LazyLock::new(|| toolchain(&v3::BESIDE_QELIB1));

/// The built-in gate of this name, whether or not `qelib1.inc` is included.
pub fn built_in(name: &[u8]) -> Option<&'static Arc<Callee>> {
    BUILT_IN.get(name).map(|(callee, _)| callee)
}

#[derive(Clone, Default)]
pub struct Scope {
    pub has_qelib1: bool,
    pub has_hqslib1: bool,
    /// Whether the file opens with Qibo's signature.
    pub is_qibo: bool,
    pub qubits: usize,
    pub bits: usize,
    pub registers: HashMap<Box<[u8]>, Register>,
    pub defined: HashMap<Box<[u8]>, Arc<Callee>>,
}

impl Scope {
    #[inline]
    pub fn callee(&self, name: &[u8]) -> Option<&Arc<Callee>> {
        if let Some(callee) = self.defined.get(name) {
            return Some(callee);
        } else if self.has_hqslib1
            && let Some(callee) = QUANTINUUM.get(name)
        {
            return Some(callee);
        } else if self.is_qibo
            && let Some(callee) = QIBO.get(name)
        {
            return Some(callee);
        }
        match BUILT_IN.get(name) {
            Some((callee, needs_qelib1)) => (self.has_qelib1 || !needs_qelib1).then_some(callee),
            None => BESIDE_QELIB1.get(name).filter(|_| self.has_qelib1 && !self.has_hqslib1),
        }
    }

    /// A gate with a `c` before its name for each control, as MQT Core writes it.
    pub fn controlled(&self, name: &[u8]) -> Option<Arc<Callee>> {
        let controls = name.iter().take_while(|letter| **letter == b'c').count();
        if !self.has_qelib1 || !(1..=limits::QUBITS.most).contains(&controls) {
            return None;
        }
        let rest = std::str::from_utf8(&name[controls..]).ok()?;
        if self.defined.contains_key(rest.as_bytes()) {
            return None;
        }
        let (meaning, controls) = match rest {
            // A phase under one control is a phase gate.
            "gphase" => (v3::controllable("p")?, controls - 1),
            _ if rest.starts_with(|first: char| first.is_ascii_digit()) => {
                (v3::controllable(&format!("c{rest}"))?, controls - 1)
            }
            _ => (v3::controllable(rest)?, controls),
        };
        Some(Callee::of_toolchain(meaning, controls))
    }

    /// Whether a declaration of this name would clash with an earlier one.
    pub fn is_taken(&self, name: &[u8]) -> bool {
        self.registers.contains_key(name)
            || self.defined.contains_key(name)
            || matches!(name, b"U" | b"CX")
            || (self.has_qelib1 && BUILT_IN.get(name).is_some_and(|(_, needs_qelib1)| *needs_qelib1))
    }
}
