//! Any bytes must parse or be refused, resume as they parse, and hash, with no panic.

#![no_main]

use qcanon_core::read::{decode, qasm};
use qcanon_core::{Level, Options, canon};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = decode(bytes).into_owned().into_bytes();
    let includes = |name: &str| if name == "self" { Ok(bytes.to_vec()) } else { qasm::no_includes(name) };
    let Ok(template) = qasm::Template::new(&text, &includes) else { return };
    let mut mutant = text.to_vec();
    mutant.remove(bytes.iter().map(|byte| usize::from(*byte)).sum::<usize>() % text.len());
    if let Some(resumed) = template.resume(&mutant) {
        assert_eq!(Ok(resumed.circuit(template.circuit())), qasm::parse(&mutant, &includes));
    }
    let circuit = template.circuit();
    if circuit.qubits <= 80 && circuit.ops.len() <= 500 {
        for level in [Level::Unitary, Level::State, Level::Outcome] {
            canon::hash(circuit, &Options { level, relabel: bytes.len().is_multiple_of(2), ..Options::default() });
        }
    }
});
