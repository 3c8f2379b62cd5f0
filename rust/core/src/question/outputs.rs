//! Lists of qubits and bits, as users write them: `0-3,7,c0-2`.

use std::fmt::Write;

use crate::error::{Code, Error, Result};
use crate::limits;

/// Something that can be looked at once a circuit has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Output {
    /// A qubit, by its position.
    Qubit(u16),
    /// A classical bit, by its position.
    Bit(u32),
}

impl Output {
    pub(crate) fn qubit(&self) -> Option<u16> {
        if let Self::Qubit(qubit) = self { Some(*qubit) } else { None }
    }

    pub(crate) fn bit(&self) -> Option<u32> {
        if let Self::Bit(bit) = self { Some(*bit) } else { None }
    }

    fn parts(self) -> (&'static str, u32) {
        match self {
            Self::Qubit(qubit) => ("", qubit.into()),
            Self::Bit(bit) => ("c", bit),
        }
    }
}

/// Reads a list in its order. `option` names it in an error.
pub fn output_list(text: &str, option: &str, takes_bits: bool) -> Result<Vec<Output>> {
    let refusal = |fault: String| Err(Error::new(Code::Option, format!("{option} {fault}")));
    let (mut outputs, bare) = (Vec::new(), text.trim().trim_start_matches('[').trim_end_matches(']'));
    if bare.trim().is_empty() {
        return refusal("names no qubit; give a list, as in 0-3,7".to_owned());
    }
    for part in bare.split(',').map(str::trim) {
        let is_bit = takes_bits && part.starts_with(['c', 'C']);
        let number = |word: &str| {
            let digits = word.trim().strip_prefix(['c', 'C']).filter(|_| is_bit).unwrap_or(word.trim());
            digits.parse::<usize>().ok().filter(|_| !digits.starts_with('+'))
        };
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let Some((first, last)) = number(first).zip(number(last)).filter(|(first, last)| first <= last)
        else {
            let (shown, bits) = (part.chars().take(30).collect::<String>(), ", and bits as in c0-2");
            return refusal(format!(
                "has '{shown}' in its list of qubits; give numbers and rising ranges with commas between, as in 0-3,7{}",
                if takes_bits { bits } else { "" }
            ));
        };
        let (kind, most) = if is_bit { ("bit", limits::BITS.most) } else { ("qubit", limits::QUBITS.most) };
        if last >= most {
            return refusal(format!("names {kind} {last}; give 0 to {}", most - 1));
        }
        if outputs.len() > limits::BITS.most + limits::QUBITS.most {
            return refusal("has too long a list; name each qubit once".to_owned());
        }
        outputs.extend(
            (first..=last).map(|k| if is_bit { Output::Bit(k as u32) } else { Output::Qubit(k as u16) }),
        );
    }
    Ok(outputs)
}

/// Reads a list of qubits in its order.
pub fn qubit_list(text: &str, option: &str) -> Result<Vec<u16>> {
    Ok(output_list(text, option, false)?.iter().filter_map(Output::qubit).collect())
}

/// A list as text, with each run of neighbours as a range.
pub fn spelled(outputs: impl IntoIterator<Item = Output>) -> String {
    let (parts, mut text): (Vec<_>, _) = (outputs.into_iter().map(Output::parts).collect(), String::new());
    for run in parts.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
        _ = write!(text, "{}{}{}", if text.is_empty() { "" } else { "," }, run[0].0, run[0].1);
        if let [_, .., (_, last)] = run {
            _ = write!(text, "-{last}");
        }
    }
    text
}
