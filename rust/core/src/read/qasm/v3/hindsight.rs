//! What shows only at the end of a program, but changes what its earlier statements mean. A program that has any of it
//! is read a second time.

use foldhash::{HashMap, HashSet};

use super::libraries::is_standard_gate;
use super::state::{Interpreter, Symbol, invalid};
use super::syntax::Name;
use crate::circuit::{Bit, Op};
use crate::error::Result;

#[derive(Clone, Default, PartialEq)]
pub struct Hindsight {
    /// Whether `U` has Braket's global phase, and not the specification's.
    pub braket_phase: bool,
    /// The variables that are outputs without being declared so.
    pub outputs: HashSet<Name>,
    /// The names that parameters had before Qiskit exported them.
    pub parameters: HashMap<Name, String>,
}

impl Hindsight {
    /// From a first reading, whose operations are a flat list.
    pub fn of(first: &Interpreter) -> Result<Self> {
        let inputs = &first.findings.exported_inputs;
        let renamed = inputs.iter().cloned().zip(names_before_export(inputs));
        Ok(Self {
            braket_phase: first.depends_on_toolchain() && first.findings.is_braket,
            outputs: undeclared_outputs(first)?,
            parameters: renamed.filter(|(own, before)| own != before && first.globals.has_stdgates).collect(),
        })
    }
}

/// In a program that declares no `output`, each variable that ends with a measured value which nothing reads: it can
/// be there only as a result. One whose last value is read is a working variable.
fn undeclared_outputs(first: &Interpreter) -> Result<HashSet<Name>> {
    let mut outputs = HashSet::default();
    if first.findings.has_outputs || first.globals.hidden.count == 0 {
        return Ok(outputs);
    }
    let mut last_uses = HashMap::default();
    first.output.ops.iter().for_each(|op| note_uses(op, &mut last_uses));
    for name in &first.findings.variables {
        let Some(Symbol::Stored(_, bits)) = first.globals.symbols.get(name) else { continue };
        // A read of any of its bits counts.
        match bits.iter().filter_map(|bit| last_uses.get(bit)).max() {
            None | Some(Use::Read) => {}
            Some(Use::Written) if first.findings.is_not_qiskits => _ = outputs.insert(name.clone()),
            Some(Use::Written) => {
                return Err(invalid(format!(
                    "nothing reads the last value of '{name}', which is a result by the specification but not in \
                     Qiskit; declare it as an 'output' to have it compared, or else declare the bits so"
                )));
            }
        }
    }
    Ok(outputs)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Written,
    Read,
}

fn note_uses(op: &Op, last: &mut HashMap<Bit, Use>) {
    let all = |bits: Vec<Bit>, kind: Use| bits.into_iter().map(move |bit| (bit, kind));
    match op {
        Op::Measure(_, bit) => _ = last.insert(*bit, Use::Written),
        Op::Assign(assignment) => {
            last.extend(all(assignment.value.bits(), Use::Read));
            last.extend(all(assignment.bits.clone(), Use::Written));
        }
        Op::If(condition, inner) => {
            last.extend(condition.bits.iter().map(|(bit, _)| (*bit, Use::Read)));
            note_uses(inner, last);
        }
        Op::While(inner) => {
            // What one round writes, the next may read. Only an update of a variable by itself does not count.
            let mut read: Vec<_> = inner.test.bits();
            for op in &inner.body {
                let mut own = HashMap::default();
                note_uses(op, &mut own);
                read.extend(own.iter().filter(|(_, kind)| **kind == Use::Read).map(|(bit, _)| *bit));
                last.extend(own);
            }
            last.extend(all(read, Use::Read));
        }
        _ => {}
    }
}

const RESERVED: &str = "OPENQASM U angle array barrier bit bool box break cal complex const continue creg ctrl def \
                        defcal defcalgrammar delay duration durationof else end euler extern float for gate gphase \
                        if in include input int inv let measure mutable negctrl output pi pow qreg qubit reset \
                        return sizeof stretch tau uint while π τ";

/// The names that a program's parameters, in the order of their declarations, had before Qiskit exported it.
///
/// Qiskit writes the item `θ[3]` of a vector as `_θ_3_`. To each name that the language or `stdgates.inc` has taken it
/// adds a running number, so that `t` and `x` become `t_0` and `x_1`. That is undone only if it explains every name of
/// that form, which it does not for `t_0` beside `t_1`. No two parameters get one name.
pub fn names_before_export(names: &[impl AsRef<str>]) -> Vec<String> {
    fn numbered(name: &str) -> Option<(&str, usize)> {
        let (stem, digits) = name.rsplit_once('_')?;
        digits.parse().ok().filter(|number: &usize| number.to_string() == digits).map(|number| (stem, number))
    }
    fn clashing(name: &str) -> Option<(&str, usize)> {
        numbered(name)
            .filter(|(stem, _)| is_standard_gate(stem) || RESERVED.split(' ').any(|word| word == *stem))
    }
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    let mut stems = HashSet::default();
    let mut clashes = names.iter().filter_map(|name| clashing(name)).enumerate();
    let is_counted = clashes.all(|(count, (stem, number))| number == count && stems.insert(stem));
    let taken: HashSet<_> = names.iter().copied().collect();
    let before = |name: &str| match name.strip_prefix('_').and_then(|rest| numbered(rest.strip_suffix('_')?))
    {
        Some((vector, index)) => Some(format!("{vector}[{index}]")),
        None => clashing(name).filter(|_| is_counted).map(|(stem, _)| stem.to_owned()),
    };
    let free = |name: &&str| before(name).filter(|before| !taken.contains(before.as_str()));
    names.iter().map(|name| free(name).unwrap_or_else(|| (*name).to_owned())).collect()
}
