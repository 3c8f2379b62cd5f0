//! Which inputs a test feeds, and which qubits it looks at.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::options::Level;
use super::outputs::{Output, output_list, qubit_list, spelled};
use crate::error::{Code, Error, Result, counted};

/// A product state in Qiskit's letters. Letter k is for qubit k, so it reads in the opposite order to its text.
pub type Label = Vec<u8>;

/// The letters of a label: the eigenstates of Z, X and Y.
pub const LETTERS: &[u8] = b"01+-rl";

/// A label as Qiskit writes it, with the highest qubit first.
pub fn label_text(label: &[u8]) -> String {
    label.iter().rev().map(|letter| char::from(*letter)).collect()
}

/// The inputs as they were asked for. Where no qubits are named, all are meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Inputs {
    /// Those of the level: every state at `unitary`, and otherwise |0…0⟩.
    #[default]
    Usual,
    /// Each computational basis state of these qubits.
    Basis(Option<Vec<u16>>),
    /// Every state of these qubits.
    Any(Option<Vec<u16>>),
    /// These product states, which are all of one length.
    Listed(Arc<[Label]>),
}

/// What narrows or widens the question that a level asks. Lists are in rising order, without repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// The states that the circuits are run on. Qubits that take no input start in |0⟩.
    pub inputs: Inputs,
    /// The qubits that are looked at. All others, and all classical bits, are then discarded.
    pub observe: Option<Vec<u16>>,
    /// Takes the place of `observe` where bits are among what is looked at. Entry k is read as bit k of the outcome.
    pub with_bits: Vec<Output>,
    /// For two circuits with different outputs, each of the first one's with the one that stands for it in the second.
    pub pairs: Vec<[Output; 2]>,
}

fn refusal(message: impl Into<String>) -> Box<Error> {
    Error::new(Code::Option, message.into())
}

fn qubit_set(text: &str, what: &str) -> Result<Vec<u16>> {
    let mut qubits = qubit_list(text, what)?;
    qubits.sort_unstable();
    qubits.dedup();
    Ok(qubits)
}

/// What `--observe` names in the first circuit, and its pairs if it has a list for each.
fn observed(text: &str) -> Result<(Vec<Output>, Vec<[Output; 2]>)> {
    let list = |text: &str| output_list(text, "--observe", true);
    let Some((first, second)) = text.split_once(':') else {
        return Ok((BTreeSet::from_iter(list(text)?).into_iter().collect(), Vec::new()));
    };
    let lists = [list(first)?, list(second)?];
    if lists[0].len() != lists[1].len() {
        let [a, b] = lists.map(|list| list.len());
        return Err(refusal(format!("--observe names {a} for A and {b} for B; give lists of one length")));
    }
    if lists.iter().any(|list| BTreeSet::from_iter(list).len() < list.len()) {
        return Err(refusal("--observe pairs a qubit or a bit twice; name each once"));
    }
    let pairs = BTreeSet::from_iter(lists[0].iter().zip(&lists[1]).map(|(ours, theirs)| [*ours, *theirs]));
    Ok((pairs.iter().map(|pair| pair[0]).collect(), pairs.into_iter().collect()))
}

fn labels(text: &str) -> Result<Vec<Label>> {
    let mut labels: Vec<Label> = text.split(',').map(|label| label.trim().bytes().rev().collect()).collect();
    let is_label = |label: &Label| !label.is_empty() && label.iter().all(|letter| LETTERS.contains(letter));
    if !labels.iter().all(|label| is_label(label) && label.len() == labels[0].len()) {
        return Err(refusal("the inputs must be labels of one length, in the letters 01+-rl"));
    }
    labels.sort_unstable();
    labels.dedup();
    Ok(labels)
}

impl Scope {
    /// The scope of a level by itself.
    pub const USUAL: &'static Self =
        &Self { inputs: Inputs::Usual, observe: None, with_bits: Vec::new(), pairs: Vec::new() };

    /// Reads the two options. Listed inputs are given as `states:01+,0-r`.
    pub fn new(level: Level, inputs: Option<&str>, observe: Option<&str>) -> Result<Self> {
        let mut scope = Self::default();
        if let Some((outputs, pairs)) = observe.map(observed).transpose()? {
            (scope.observe, scope.pairs) = (outputs.iter().map(Output::qubit).collect(), pairs);
            scope.with_bits = if scope.observe.is_none() { outputs } else { Vec::new() };
        }
        let Some(text) = inputs else { return Ok(scope) };
        let (kind, list) = text.split_once(':').map_or((text, None), |(kind, list)| (kind, Some(list)));
        let qubits = || list.map(|list| qubit_set(list, "--inputs")).transpose();
        let inputs = match (kind.trim(), list) {
            ("zero", None) => Inputs::Usual,
            ("basis", _) => Inputs::Basis(qubits()?),
            ("any", _) => Inputs::Any(qubits()?),
            ("states", Some(list)) => Inputs::Listed(labels(list)?.into()),
            _ => {
                let forms = "zero, basis[:QUBITS], any[:QUBITS] or a file of labels";
                return Err(refusal(format!("unknown inputs '{text}'; give {forms}")));
            }
        };
        if level == Level::Unitary && !matches!(inputs, Inputs::Any(_)) {
            return Err(refusal("the level unitary takes only --inputs any[:QUBITS]; use --level state"));
        }
        Ok(Self { inputs, ..scope })
    }

    /// The input qubits, if it names them, and what it observes, each in its one spelling.
    pub fn spelled(&self) -> [Option<String>; 2] {
        let of_qubits = |qubits: &[u16]| spelled(qubits.iter().copied().map(Output::Qubit));
        let inputs = match &self.inputs {
            Inputs::Basis(qubits) | Inputs::Any(qubits) => qubits.as_deref().map(of_qubits),
            _ => None,
        };
        let observe = match &self.observe {
            _ if !self.pairs.is_empty() => {
                Some([0, 1].map(|side| spelled(self.pairs.iter().map(|pair| pair[side]))).join(":"))
            }
            Some(qubits) => Some(of_qubits(qubits)),
            None => (!self.with_bits.is_empty()).then(|| spelled(self.with_bits.iter().copied())),
        };
        [inputs, observe]
    }

    /// The qubits that it looks at, in rising order.
    pub fn observed_qubits(&self) -> impl Iterator<Item = u16> {
        self.observe.iter().flatten().copied().chain(self.with_bits.iter().filter_map(Output::qubit))
    }

    /// Whether it looks at a bit of either circuit.
    pub fn has_bits(&self) -> bool {
        self.with_bits.iter().chain(self.pairs.iter().flatten()).any(|output| output.bit().is_some())
    }

    /// One more than the highest qubit that it names.
    pub fn width(&self) -> usize {
        self.input_width().max(self.observed_qubits().last().map_or(0, |last| usize::from(last) + 1))
    }

    fn input_width(&self) -> usize {
        match &self.inputs {
            Inputs::Usual => 0,
            Inputs::Basis(qubits) | Inputs::Any(qubits) => past(qubits.as_deref()),
            Inputs::Listed(labels) => labels[0].len(),
        }
    }

    /// Refuses a scope that does not fit an original of `own` qubits, which may be `padded` to match another circuit.
    pub fn check(&self, own: usize, padded: usize) -> Result<()> {
        let (has, inputs) = (counted(padded, "qubit"), self.input_width());
        let message = match &self.inputs {
            Inputs::Listed(_) if inputs != own && inputs != padded => {
                format!(
                    "the inputs have {} but the circuit has {has}; give one for each",
                    counted(inputs, "letter")
                )
            }
            _ if self.width() > padded => {
                let option = if inputs > padded { "--inputs" } else { "--observe" };
                let highest = if inputs > padded { inputs } else { self.width() } - 1;
                format!("{option} names qubit {highest} but the circuit has {has}; count them from 0")
            }
            _ => return Ok(()),
        };
        Err(refusal(message))
    }

    /// The same scope with its input qubits named, so that it stays the same when wires are added to a circuit.
    pub fn fixed_at(&self, level: Level, qubits: usize) -> Self {
        let all = || Some((0..qubits).map(|qubit| qubit as u16).collect());
        let inputs = match &self.inputs {
            Inputs::Usual if level == Level::Unitary => Inputs::Any(all()),
            Inputs::Any(None) => Inputs::Any(all()),
            Inputs::Basis(None) => Inputs::Basis(all()),
            named => named.clone(),
        };
        Self { inputs, ..self.clone() }
    }

    /// The same observed qubits, with the inputs of the level.
    pub fn without_inputs(&self) -> Self {
        Self { inputs: Inputs::Usual, ..self.clone() }
    }
}

fn past(qubits: Option<&[u16]>) -> usize {
    qubits.and_then(<[u16]>::last).map_or(0, |last| usize::from(*last) + 1)
}

/// The positions among `wires` of those `qubits` that are there.
pub fn positions(qubits: &[u16], wires: &[u16]) -> Vec<u16> {
    qubits.iter().filter_map(|qubit| Some(wires.binary_search(qubit).ok()? as u16)).collect()
}

/// The text that enters the canonical bytes. Different scopes have different texts.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |qubits: &Option<Vec<u16>>| {
            qubits.iter().flatten().map(u16::to_string).collect::<Vec<_>>().join(",")
        };
        let (kind, list) = match &self.inputs {
            Inputs::Usual => ("", String::new()),
            Inputs::Basis(qubits) => ("basis", listed(qubits)),
            Inputs::Any(qubits) => ("any", listed(qubits)),
            Inputs::Listed(labels) => {
                ("states", labels.iter().map(|label| label_text(label)).collect::<Vec<_>>().join(","))
            }
        };
        write!(f, "{kind}:{list};{}{}", listed(&self.observe), spelled(self.with_bits.iter().copied()))
    }
}

/// What may be on a qubit at the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// |0⟩.
    Clean,
    /// |0⟩ or |1⟩.
    Classical,
    /// Any state.
    Free,
}

/// The inputs of circuits of a known width. |0…0⟩ alone is the basis of no qubits.
#[derive(Clone, Debug, PartialEq)]
pub enum InputSet {
    Basis(Vec<u16>),
    Any(Vec<u16>),
    Listed(Arc<[Label]>),
}

impl InputSet {
    pub const ZEROS: Self = Self::Basis(Vec::new());

    pub fn new(scope: &Scope, level: Level, qubits: usize) -> Self {
        let named = |list: &Option<Vec<u16>>| {
            list.clone().unwrap_or_else(|| (0..qubits).map(|qubit| qubit as u16).collect())
        };
        match &scope.inputs {
            Inputs::Usual if level == Level::Unitary => Self::Any(named(&None)),
            Inputs::Usual => Self::ZEROS,
            Inputs::Basis(list) => Self::Basis(named(list)),
            Inputs::Any(list) => Self::Any(named(list)),
            Inputs::Listed(labels) => Self::Listed(labels.clone()),
        }
    }

    /// What each of the first `qubits` may start as.
    pub fn starts(&self, qubits: usize) -> Vec<Start> {
        let of_qubit = |qubit: usize| match self {
            Self::Basis(list) if list.binary_search(&(qubit as u16)).is_ok() => Start::Classical,
            Self::Any(list) if list.binary_search(&(qubit as u16)).is_ok() => Start::Free,
            Self::Basis(_) | Self::Any(_) => Start::Clean,
            Self::Listed(labels) => {
                let all_among = |letters: &[u8]| {
                    labels.iter().filter_map(|label| label.get(qubit)).all(|letter| letters.contains(letter))
                };
                match (all_among(b"0"), all_among(b"01")) {
                    (true, _) => Start::Clean,
                    (_, true) => Start::Classical,
                    _ => Start::Free,
                }
            }
        };
        (0..qubits).map(of_qubit).collect()
    }

    /// The same inputs on just some wires, which are in rising order and are then named by their positions.
    pub fn on(&self, wires: &[u16]) -> Self {
        let letters = |label: &Label| {
            wires.iter().map(|wire| *label.get(usize::from(*wire)).unwrap_or(&b'0')).collect()
        };
        match self {
            Self::Basis(list) => Self::Basis(positions(list, wires)),
            Self::Any(list) => {
                Some(positions(list, wires)).filter(|list| !list.is_empty()).map_or(Self::ZEROS, Self::Any)
            }
            Self::Listed(labels) => Self::Listed(labels.iter().map(letters).collect()),
        }
    }

    /// How many inputs it has. For any state, this is the size of a basis.
    pub fn count(&self) -> f64 {
        match self {
            Self::Basis(list) | Self::Any(list) => (list.len() as f64).exp2(),
            Self::Listed(labels) => labels.len() as f64,
        }
    }

    /// One of the inputs that [`count`](Self::count) counts, on so many qubits.
    pub fn label(&self, index: usize, qubits: usize) -> Label {
        let mut label = vec![b'0'; qubits];
        match self {
            Self::Basis(list) | Self::Any(list) => {
                for (k, qubit) in list.iter().enumerate().take(usize::BITS as usize) {
                    label[usize::from(*qubit)] = b"01"[index >> k & 1];
                }
            }
            Self::Listed(labels) => {
                label.iter_mut().zip(&labels[index]).for_each(|(slot, letter)| *slot = *letter)
            }
        }
        label
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_is_read_as_a_set_and_refused_with_its_cause() {
        let read = |inputs: &str| Scope::new(Level::State, Some(inputs), Some("3,1,3"));
        assert_eq!(read("basis:2,0-1").unwrap().to_string(), "basis:0,1,2;1,3");
        assert_eq!(read("states:1+,0r,1+").unwrap().to_string(), "states:1+,0r;1,3");
        assert_eq!(read("zero").unwrap().inputs, Inputs::Usual);
        for (inputs, cause) in
            [("bases", "unknown inputs"), ("any:", "names no qubit"), ("states:0,00", "one length")]
        {
            assert!(read(inputs).unwrap_err().to_string().contains(cause));
        }
        assert!(
            read("any:4").unwrap().check(4, 4).unwrap_err().to_string().contains("--inputs names qubit 4")
        );
        assert!(
            read("any").unwrap().check(3, 3).unwrap_err().to_string().contains("--observe names qubit 3")
        );
        assert!(read("any").unwrap().check(3, 4).is_ok());
    }
}
