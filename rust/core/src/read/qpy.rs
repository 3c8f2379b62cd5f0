//! Reads the QPY files that are a flat list of library gates, without Qiskit.
//!
//! Loading a file in Qiskit takes many times as long as hashing it, and holds Python's lock. Most files of a corpus
//! use only a small part of the format, which is read here. At the first byte outside that part (a definition, a
//! label, a parameter, a condition, an open control, a layout, any damage) the whole file is left to Qiskit. So this
//! module gives no errors, and what it does not know it cannot misread.

use std::ops::RangeInclusive;

use crate::circuit::{Bit, Circuit, Gate, GateOp, Op, Qubit};

/// The versions of the format whose layout is known to be as it is read here.
const VERSIONS: RangeInclusive<u8> = 13..=18;
/// What follows the flag that says that there is no layout.
const EMPTY_LAYOUT_BYTES: usize = 20;

/// Qiskit's classes, with their names in the library.
const CLASSES: [(&str, &str); 36] = [
    ("CXGate", "cx"),
    ("RZGate", "rz"),
    ("HGate", "h"),
    ("CPhaseGate", "cp"),
    ("SXGate", "sx"),
    ("CZGate", "cz"),
    ("RYGate", "ry"),
    ("UGate", "u"),
    ("XGate", "x"),
    ("IGate", "id"),
    ("YGate", "y"),
    ("ZGate", "z"),
    ("SGate", "s"),
    ("SdgGate", "sdg"),
    ("TGate", "t"),
    ("TdgGate", "tdg"),
    ("SXdgGate", "sxdg"),
    ("RXGate", "rx"),
    ("PhaseGate", "p"),
    ("U1Gate", "u1"),
    ("U2Gate", "u2"),
    ("U3Gate", "u3"),
    ("CYGate", "cy"),
    ("CHGate", "ch"),
    ("CSXGate", "csx"),
    ("CRXGate", "crx"),
    ("CRYGate", "cry"),
    ("CRZGate", "crz"),
    ("CU1Gate", "cu1"),
    ("CU3Gate", "cu3"),
    ("SwapGate", "swap"),
    ("RXXGate", "rxx"),
    ("RZZGate", "rzz"),
    ("CCXGate", "ccx"),
    ("CSwapGate", "cswap"),
    ("RCCXGate", "rccx"),
];

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// What is left of a file.
struct Cursor<'a> {
    rest: &'a [u8],
    version: u8,
}

impl<'a> Cursor<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    /// A big-endian number of `N` bytes.
    fn number<const N: usize>(&mut self) -> Option<usize> {
        self.bytes(N)?.iter().fold(0u64, |number, byte| number << 8 | u64::from(*byte)).try_into().ok()
    }

    fn literal(&mut self, wanted: &[u8]) -> Option<()> {
        require(self.bytes(wanted.len())? == wanted)
    }

    fn text(&mut self, size: usize) -> Option<&'a str> {
        str::from_utf8(self.bytes(size)?).ok()
    }

    /// An empty list, whose length takes `size` bytes, if this version has that list.
    fn empty_list(&mut self, size: usize, versions: RangeInclusive<u8>) -> Option<()> {
        require(!versions.contains(&self.version) || self.bytes(size)?.iter().all(|byte| *byte == 0))
    }

    /// Registers that own their bits, and follow one another. Gives how many qubits and bits they hold.
    fn registers(&mut self, count: usize) -> Option<[usize; 2]> {
        let (mut held, mut names) = ([0, 0], foldhash::HashSet::default());
        for _ in 0..count {
            let next: &mut usize = match self.bytes(2)? {
                b"q\x01" => &mut held[0],
                b"c\x01" => &mut held[1],
                _ => return None,
            };
            let (size, name_size) = (self.number::<4>()?, self.number::<2>()?);
            // It is in the circuit, and from version 18 on only its first index is given.
            self.literal(if self.version >= 18 { b"\x01\x01" } else { b"\x01" })?;
            require(names.insert(self.text(name_size)?))?;
            let end = next.checked_add(size)?;
            match self.version {
                18.. => require(self.number::<4>()? == *next)?,
                _ => (*next..end).try_for_each(|index| require(self.number::<8>()? == index))?,
            }
            *next = end;
        }
        Some(held)
    }

    /// The index of a qubit or a bit, by its letter.
    fn operand<T: TryFrom<usize>>(&mut self, letter: u8) -> Option<T> {
        self.literal(&[letter])?;
        self.number::<4>()?.try_into().ok()
    }

    fn angle(&mut self) -> Option<f64> {
        self.literal(b"f\0\0\0\0\0\0\0\x08")?;
        let bytes = self.bytes(8)?.try_into().ok()?;
        Some(if self.version >= 18 { f64::from_be_bytes(bytes) } else { f64::from_le_bytes(bytes) })
    }

    /// Adds what an instruction does to `ops`. The circuit has `width` qubits.
    fn instruction(&mut self, width: usize, ops: &mut Vec<Op>) -> Option<()> {
        let name_size = self.number::<2>()?;
        // No label.
        self.literal(&[0; 2])?;
        let (angles, qubits, bits) = (self.number::<2>()?, self.number::<4>()?, self.number::<4>()?);
        // No condition or annotation.
        self.literal(&[0; 11])?;
        let (controls, control_state) = (self.number::<4>()?, self.number::<4>()?);
        match (self.bytes(name_size)?, [angles, qubits, bits, controls]) {
            (b"Measure", [0, 1, 1, 0]) => {
                ops.push(Op::Measure(self.operand(b'q')?, self.operand::<Bit>(b'c')?))
            }
            (b"Reset", [0, 1, 0, 0]) => ops.push(Op::Reset(self.operand(b'q')?)),
            (b"Barrier", [0, _, 0, 0]) => {
                (0..qubits).try_for_each(|_| require(self.operand::<usize>(b'q')? < width))?;
            }
            (class, shape) => {
                let gate = Gate::named(CLASSES.iter().find(|(known, _)| known.as_bytes() == class)?.1)?;
                let record = gate.record();
                // Qiskit does not take `rccx` for a controlled gate.
                let own_controls = if gate == Gate::Rccx { 0 } else { record.controls };
                require(shape == [record.angles, record.qubits, 0, own_controls])?;
                require(control_state == (1 << controls) - 1)?;
                let (mut operands, mut values) = ([0; Gate::MOST_QUBITS], [0.0; 4]);
                for operand in &mut operands[..qubits] {
                    *operand = self.operand::<Qubit>(b'q')?;
                }
                for value in &mut values[..angles] {
                    *value = self.angle()?;
                }
                ops.push(Op::Gate(GateOp::new(gate, &operands[..qubits], &values[..angles])));
            }
        }
        Some(())
    }
}

/// The circuit in a QPY file, or `None` if Qiskit must read it.
pub fn read_flat(content: &[u8]) -> Option<Circuit> {
    let (version, rest) = content.strip_prefix(b"QISKIT")?.split_first()?;
    require(VERSIONS.contains(version))?;
    let mut file = Cursor { rest, version: *version };
    // Qiskit's own version, then one program, an encoding of symbols, and the sign of a circuit.
    file.bytes(3)?;
    require(file.number::<8>()? == 1 && matches!(file.bytes(2)?, b"pq" | b"eq"))?;
    if *version >= 16 {
        require(file.number::<8>()? == content.len() - file.rest.len())?;
    }

    let name_size = file.number::<2>()?;
    // The global phase is a number.
    file.literal(b"f\0\x08")?;
    let (qubits, bits, metadata_size) = (file.number::<4>()?, file.number::<4>()?, file.number::<8>()?);
    let (registers, instructions, variables) =
        (file.number::<4>()?, file.number::<8>()?, file.number::<4>()?);
    file.text(name_size)?;
    require(f64::from_be_bytes(file.bytes(8)?.try_into().ok()?).is_finite())?;
    require(variables == 0 && file.bytes(metadata_size)? == b"{}")?;
    require(file.registers(registers)? == [qubits, bits])?;
    // Namespaces of annotations, vectors of parameters, and definitions.
    file.empty_list(4, 15..=18)?;
    file.empty_list(2, 18..=18)?;
    file.empty_list(8, VERSIONS)?;

    let mut ops = Vec::new();
    (0..instructions).try_for_each(|_| file.instruction(qubits, &mut ops))?;
    // Calibrations, and the layout.
    file.empty_list(2, 13..=17)?;
    file.literal(&[0])?;
    require(file.rest.len() == EMPTY_LAYOUT_BYTES)?;
    // A hidden bit would pass the circuit's own check.
    require(ops.iter().all(|op| !matches!(op, Op::Measure(_, bit) if *bit as usize >= bits)))?;
    Circuit::checked(qubits, bits, ops).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::qasm::tests::circuit;

    /// What Qiskit writes for `rx(0.5)` on the second of two qubits.
    fn file() -> Vec<u8> {
        let parts: [&[u8]; 12] = [
            b"QISKIT\x12\x02\x06\x03\0\0\0\0\0\0\0\x01pq\0\0\0\0\0\0\0\x1c",
            b"\0\x01f\0\x08\0\0\0\x02\0\0\0\x02\0\0\0\0\0\0\0\x02\0\0\0\x02\0\0\0\0\0\0\0\x01\0\0\0\0",
            b"n\0\0\0\0\0\0\0\0{}",
            b"q\x01\0\0\0\x02\0\x01\x01\x01q\0\0\0\0c\x01\0\0\0\x02\0\x01\x01\x01c\0\0\0\0",
            &[0; 14],
            b"\0\x06\0\0\0\x01\0\0\0\x01\0\0\0\0",
            &[0; 19],
            b"RXGateq\0\0\0\x01f\0\0\0\0\0\0\0\x08",
            &0.5f64.to_be_bytes(),
            &[0],
            &[0xff; 12],
            &[0; 8],
        ];
        parts.concat()
    }

    #[test]
    fn a_flat_file_is_read_and_a_damaged_one_never_panics() {
        let file = file();
        assert_eq!(read_flat(&file), Some(circuit(2, "rx(0.5) q[1];")));
        for at in 0..file.len() {
            assert_eq!(read_flat(&file[..at]), None);
            for byte in [0, 1, 0x40, 0xff] {
                read_flat(&[&file[..at], &[byte], &file[at + 1..]].concat());
            }
        }
    }

    #[test]
    fn every_class_is_in_the_library() {
        assert!(CLASSES.iter().all(|(_, name)| Gate::named(name).is_some()));
    }
}
