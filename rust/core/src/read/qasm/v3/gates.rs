//! Defines and applies gates, with their modifiers.

use std::sync::Arc;

use smallvec::SmallVec;

use super::control::Ending;
use super::libraries::{self, Meaning, Phase};
use super::state::{Body, Defined, Interpreter, Operand, Routine, Symbol, invalid};
use super::syntax::{Action, Call, GateDefinition, Modifier, Role, Term, walk};
use crate::circuit::classical::{Type, Value};
use crate::circuit::{Condition, Formula, Op, Qubit, repeated};
use crate::error::{Result, counted};
use crate::limits;
use crate::read::Native;
use crate::read::synthesis::{self, Unitary};

const PHASE_WARNING: &str = "U, u2 or u3 stands under a control or a fractional power. It is read with the global phase \
                             that the OpenQASM 3 specification gives it, which Qiskit's importer does not";
/// Up to this many controls in a row are put on one modifier at a time, which keeps gates within the library.
const STEPWISE_CONTROLS: usize = 3;

/// A modifier whose arguments have been worked out.
enum Change {
    Inverse,
    Power(Formula),
    /// The value that each control must have.
    Control(SmallVec<[bool; 8]>),
}

impl Interpreter<'_> {
    pub fn meaning(&mut self, name: &str) -> Result<Meaning> {
        if let Some(Defined { routine: Routine::Gate(gate, same), number, file }) = self.defined(name) {
            return Ok(Meaning::Defined {
                gate: gate.clone(),
                same: *same,
                body: Body::Gate(*number),
                file: *file,
            });
        }
        let meaning = match self.body {
            Body::Toolchain => libraries::within_toolchains(name),
            _ if self.globals.has_stdgates => libraries::with_stdgates(name),
            _ => libraries::built_in(name)
                .or_else(|| libraries::braket(name).inspect(|_| self.findings.is_braket = true)),
        };
        meaning.ok_or_else(|| {
            let advice = match libraries::with_stdgates(name) {
                Some(_) => "add include \"stdgates.inc\"; before it",
                None => "check its spelling, or define it",
            };
            invalid(format!("the gate '{name}' is not defined; {advice}"))
        })
    }

    pub fn define_gate(&mut self, gate: &Arc<GateDefinition>) -> Result<()> {
        let mut statements = Vec::new();
        walk(&gate.body, &mut |statement| statements.push(statement));
        for statement in statements {
            let is_gate = match &statement.action {
                Action::Call(call) => self.meaning(&call.name).map(|_| true),
                Action::Evaluate(terms) => Ok(!terms.iter().any(|term| matches!(term, Term::Measure(_)))),
                Action::Block(_) | Action::For(..) | Action::If(..) | Action::Declare(Role::Constant, ..) => {
                    Ok(true)
                }
                _ => Ok(false),
            };
            let fault = || invalid("a gate's definition may hold only gates, and loops over them");
            is_gate
                .and_then(|is_gate| is_gate.then_some(()).ok_or_else(fault))
                .inspect_err(|_| self.failed_at = Some(statement.at))?;
        }
        let same = self.recognise(gate);
        self.define(&gate.name, Routine::Gate(gate.clone(), same))
    }

    pub fn call(&mut self, call: &Call) -> Result<Ending> {
        let is_subroutine =
            matches!(self.defined(&call.name), Some(Defined { routine: Routine::Subroutine(_), .. }));
        if is_subroutine && call.modifiers.is_empty() {
            // The specification's examples also put a subroutine's qubits after the parentheses, as for a gate.
            self.call_subroutine(&call.name, &[&call.arguments[..], &call.operands].concat())?;
        } else if let Some(qubits) = self.native_reset(call) {
            self.reset(qubits)?;
        } else {
            self.apply_by_cases(call)?;
        }
        Ok(None)
    }

    /// The operand, if this is a device's own reset.
    fn native_reset<'c>(&self, call: &'c Call) -> Option<&'c Term> {
        let ([], [], [qubits]) = (&call.modifiers[..], &call.arguments[..], &call.operands[..]) else {
            return None;
        };
        (Native::named(&call.name) == Some(Native::Reset) && self.defined(&call.name).is_none())
            .then_some(qubits)
    }

    /// Whether the program means another circuit if it is Braket's.
    pub fn depends_on_toolchain(&self) -> bool {
        self.findings.phase_mattered && !self.globals.has_stdgates
    }

    /// Applies a gate. If its angles or operands depend on measured bits, it is written out for each of their values.
    fn apply_by_cases(&mut self, call: &Call) -> Result<()> {
        let start = self.output.ops.len();
        let Err(error) = self.apply(call) else { return Ok(()) };
        let bits = std::mem::take(&mut self.needed);
        if bits.is_empty() || self.output.ops.len() > start {
            return Err(error);
        }
        limits::DECIDING_BITS.check(self.assumed.len() + bits.len())?;
        self.needs_c2();
        for case in 0..1usize << bits.len() {
            let bits: Vec<_> = bits.iter().enumerate().map(|(k, bit)| (*bit, case >> k & 1 == 1)).collect();
            self.assumed.extend(bits.iter().copied());
            let start = self.output.ops.len();
            self.apply_by_cases(call)?;
            let condition = Arc::new(Condition { bits, negated: false });
            self.output.ops[start..]
                .iter_mut()
                .for_each(|op| *op = Op::If(condition.clone(), Arc::new(op.clone())));
        }
        self.assumed.retain(|bit, _| !bits.contains(bit));
        Ok(())
    }

    fn apply(&mut self, call: &Call) -> Result<()> {
        let meaning = self.meaning(&call.name)?;
        let angles =
            call.arguments.iter().map(|angle| self.angle(angle)).collect::<Result<SmallVec<[_; 4]>>>()?;
        let operands = call
            .operands
            .iter()
            .map(|operand| self.evaluate(operand))
            .collect::<Result<SmallVec<[_; 4]>>>()?;
        let changes = self.changes(&call.modifiers)?;
        let controls = changes
            .iter()
            .map(|change| if let Change::Control(values) = change { values.len() } else { 0 })
            .sum::<usize>();
        let (own_angles, own_qubits) = meaning.shape();
        let wanted = own_qubits.map_or(operands.len().max(controls), |own| own + controls);
        for (noun, needed, given) in [("angle", own_angles, angles.len()), ("qubit", wanted, operands.len())]
        {
            if needed != given {
                return Err(invalid(format!(
                    "{} takes {} but got {given}",
                    call.name,
                    counted(needed, noun)
                )));
            }
        }
        let mut sizes = operands.iter().filter_map(|operand| {
            if let Operand::Register(qubits) = operand { Some(qubits.len()) } else { None }
        });
        let rounds = sizes.next().unwrap_or(1);
        if let Some(other) = sizes.find(|size| *size != rounds) {
            return Err(invalid(format!(
                "{} pairs registers of {rounds} and {other} qubits; use one size",
                call.name
            )));
        }
        let start = self.output.ops.len();
        for round in 0..rounds {
            let qubit = |operand: &Operand| match operand {
                Operand::Qubit(qubit) => Ok(*qubit),
                Operand::Register(qubits) => Ok(qubits[round]),
                other => Err(other.is_not("a qubit")),
            };
            let qubits = operands.iter().map(qubit).collect::<Result<SmallVec<[_; 8]>>>()?;
            if repeated(&qubits).is_some() {
                return Err(invalid(format!(
                    "{} gets the same qubit twice; give it distinct qubits",
                    call.name
                )));
            }
            self.modified(&changes, &meaning, &angles, &qubits)?;
        }
        if !self.phase_matters {
            self.output.forget_phase(start);
        }
        Ok(())
    }

    fn changes(&mut self, modifiers: &[Modifier]) -> Result<Vec<Change>> {
        limits::NESTING.check(modifiers.len() / 2)?;
        let mut changes = Vec::new();
        for run in modifiers.chunk_by(|a, b| matches!((a, b), (Modifier::Control(..), Modifier::Control(..))))
        {
            let mut groups = Vec::new();
            for modifier in run {
                match modifier {
                    Modifier::Inverse => changes.push(Change::Inverse),
                    Modifier::Power(exponent) => changes.push(Change::Power(self.angle(exponent)?)),
                    Modifier::Control(count, value) => {
                        let count = count.as_ref().map_or(Ok(1), |count| self.count(count))?;
                        limits::QUBITS.check(count)?;
                        groups.push(vec![*value; count]);
                    }
                }
            }
            if groups.iter().map(Vec::len).sum::<usize>() > STEPWISE_CONTROLS {
                groups = vec![groups.concat()];
            }
            changes.extend(groups.into_iter().map(|values| Change::Control(values.into())));
        }
        Ok(changes)
    }

    /// Applies a gate under modifiers, outermost first.
    fn modified(
        &mut self,
        changes: &[Change],
        meaning: &Meaning,
        angles: &[Formula],
        qubits: &[Qubit],
    ) -> Result<()> {
        let Some((change, inner_changes)) = changes.split_first() else {
            return self.expand(meaning, angles, qubits);
        };
        let (controls, targets) =
            qubits.split_at(if let Change::Control(values) = change { values.len() } else { 0 });
        let shows_phase = match change {
            Change::Inverse => false,
            Change::Power(exponent) => exponent.number().is_none_or(|exponent| exponent.fract() != 0.0),
            Change::Control(_) => true,
        };
        let foreign_phases = self.foreign_phases;
        let inner = self.apart(self.phase_matters || shows_phase, |inner| {
            inner.modified(inner_changes, meaning, angles, targets)
        })?;
        if inner.ops.iter().any(|op| !matches!(op, Op::Gate(_) | Op::Symbolic(_) | Op::Opaque(_))) {
            return Err(invalid(
                "only gates can be modified, and this one's angles call a subroutine that measures",
            ));
        }
        if shows_phase && self.foreign_phases > foreign_phases {
            self.findings.phase_mattered = true;
            self.warn(PHASE_WARNING);
        }
        let changed = match change {
            Change::Inverse => inner.inverse(),
            Change::Power(exponent) => {
                // A matrix takes work in proportion to its entries, for each gate and for each of its rows.
                let entries =
                    if shows_phase { 1 << (2 * targets.len().min(limits::MATRIX_QUBITS.most)) } else { 0 };
                self.charge(entries * (inner.ops.len() + 256) / 256)?;
                let raised = synthesis::raised(inner, exponent, targets)?;
                if raised.ops.iter().any(|op| matches!(op, Op::Opaque(_))) {
                    self.needs_c2();
                }
                raised
            }
            Change::Control(values) => inner.controlled_on(controls, values)?,
        };
        self.charge(changed.ops.len())?;
        self.output.append(changed);
        Ok(())
    }

    /// What `work` writes, kept apart from the output.
    pub fn apart(
        &mut self,
        phase_matters: bool,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Unitary> {
        let outer =
            (std::mem::take(&mut self.output), std::mem::replace(&mut self.phase_matters, phase_matters));
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.phase_matters = outer.1;
        let inner = std::mem::replace(&mut self.output, outer.0);
        result.map(|()| inner)
    }

    pub fn expand(&mut self, meaning: &Meaning, angles: &[Formula], qubits: &[Qubit]) -> Result<()> {
        self.charge(1 + qubits.len() / 8)?;
        match meaning {
            Meaning::Nothing => {}
            Meaning::GlobalPhase => self.output.turn(&angles[0]),
            Meaning::Library(gate, phase) => {
                self.output.push(*gate, qubits, angles);
                let extra = match phase {
                    _ if !self.phase_matters => return Ok(()),
                    Phase::BuiltInU if !self.hindsight.braket_phase => angles[0].scaled(0.5),
                    Phase::Special => angles[angles.len() - 2].plus(&angles[angles.len() - 1]).scaled(-0.5),
                    _ => return Ok(()),
                };
                self.foreign_phases += usize::from(extra.number() != Some(0.0));
                self.output.turn(&extra);
            }
            Meaning::Controlled(gate) => {
                let (target, controls) =
                    qubits.split_last().ok_or_else(|| invalid("this gate needs a qubit"))?;
                let mut alone = Unitary::default();
                alone.push(*gate, &[*target], angles);
                self.output.append(alone.controlled(controls)?);
            }
            Meaning::Defined { same: Some(gate), .. } if !self.phase_matters => {
                self.output.push(*gate, qubits, angles)
            }
            Meaning::Defined { gate, body, file, .. } => self.called(*body, *file, |inner| {
                for (name, angle) in gate.angles.iter().zip(angles) {
                    let value = angle.number().map_or_else(
                        || Operand::Symbolic(angle.clone(), Type::FLOAT),
                        |number| Value::Real(number).into(),
                    );
                    inner.declare(name, Symbol::Fixed(value))?;
                }
                for (name, qubit) in gate.qubits.iter().zip(qubits) {
                    inner.declare(name, Symbol::Fixed(Operand::Qubit(*qubit)))?;
                }
                inner.run(&gate.body).map(drop)
            })?,
        }
        Ok(())
    }
}
