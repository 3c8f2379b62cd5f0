//! A gate under any number of controls, in a number of gates that grows with their square.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::unitary::{Unitary, parts};
use crate::circuit::{Formula, Gate, Qubit};
use crate::error::Result;
use crate::{interrupt, limits};

/// Each controlled gate of the library, and the gate that it controls.
#[rustfmt::skip]
const CONTROLLED: &[(Gate, Gate)] = {
    use Gate::*;
    &[
        (Cx, X), (Ccx, X), (C3x, X), (C4x, X), (Cy, Y), (Cz, Z), (Ch, H), (Csx, Sx), (C3sqrtx, Sx), (Cswap, Swap),
        (Crx, Rx), (Cry, Ry), (Crz, Rz), (Cp, P), (Cu1, U1), (Cu3, U3),
    ]
};

/// The most controls that the library's X takes.
const LIBRARY_CONTROLS: usize = 4;

fn library_gate(controls: usize, base: Gate) -> Option<Gate> {
    let fits = |(whole, part): &&(Gate, Gate)| *part == base && whole.record().controls == controls;
    if controls == 0 { Some(base) } else { CONTROLLED.iter().find(fits).map(|(whole, _)| *whole) }
}

impl Unitary {
    /// The same where the `controls` are all |1⟩, and nothing elsewhere.
    pub fn controlled(&self, controls: &[Qubit]) -> Result<Self> {
        // A phase under n controls takes about 8n² gates, so what is far too large is refused before it is made.
        limits::OPERATIONS.check(8 * controls.len().pow(2))?;
        let mut result = Self::default();
        for op in &self.ops {
            interrupt::poll();
            match parts(op) {
                Some((gate, angles)) => result.control(controls, gate, op.qubits(), &angles),
                None => result.push_opaque(
                    format!("ctrl({}) @ {}", controls.len(), op.label()),
                    [controls, op.qubits()].concat(),
                ),
            }
            limits::OPERATIONS.check(result.ops.len())?;
        }
        result.control_phase(controls, &self.phase);
        limits::OPERATIONS.check(result.ops.len()).map(|()| result)
    }

    /// The same where each of the `controls` has its value.
    pub fn controlled_on(&self, controls: &[Qubit], values: &[bool]) -> Result<Self> {
        let mut flips = Self::default();
        controls
            .iter()
            .zip(values)
            .filter(|(_, value)| !**value)
            .for_each(|(qubit, _)| flips.push(Gate::X, &[*qubit], &[]));
        let mut result = flips.clone();
        result.append(self.controlled(controls)?);
        result.append(flips);
        Ok(result)
    }

    /// Appends a phase on the state in which the `controls` are all |1⟩.
    pub(super) fn control_phase(&mut self, controls: &[Qubit], phase: &Formula) {
        let (mut controls, mut phase) = (controls, phase.clone());
        while phase.number() != Some(0.0) {
            match controls {
                [] => return self.turn(&phase),
                [_] => return self.push(Gate::P, controls, &[phase]),
                [_, _] => return self.push(Gate::Cp, controls, &[phase]),
                // p(θ) = e^{iθ/2} rz(θ), and that factor is a phase on the other controls.
                [others @ .., last] => {
                    self.control(others, Gate::Rz, &[*last], std::slice::from_ref(&phase));
                    (controls, phase) = (others, phase.scaled(0.5));
                }
            }
        }
    }

    /// Appends a library gate under more controls.
    pub(super) fn control(&mut self, controls: &[Qubit], gate: Gate, qubits: &[Qubit], angles: &[Formula]) {
        use Gate::*;
        let base = CONTROLLED.iter().find(|(whole, _)| *whole == gate).map_or(gate, |(_, base)| *base);
        let (own, targets) = qubits.split_at(qubits.len() - base.record().qubits);
        let controls = &[controls, own].concat()[..];
        let all = &[controls, targets].concat()[..];
        if let Some(whole) = library_gate(controls.len(), base) {
            return self.push(whole, all, angles);
        }
        // V†·G·V needs controls only on G.
        let mut between = |into: &[(Gate, &[Qubit], f64)], gate: Gate, on: &[Qubit], angles: &[Formula]| {
            let mut change = Self::default();
            into.iter().for_each(|(gate, on, angle)| {
                change.push(*gate, on, &[Formula::from(*angle)][..gate.record().angles])
            });
            let back = change.inverse();
            self.append(change);
            self.control(controls, gate, on, angles);
            self.append(back);
        };
        let (first, last) = (&targets[..1], &targets[targets.len() - 1..]);
        match base {
            Id => {}
            X => between(&[(H, last, 0.0)], P, last, &[PI.into()]),
            Y => between(&[(Sdg, last, 0.0)], X, last, &[]),
            H => between(&[(Ry, last, FRAC_PI_4)], X, last, &[]),
            Z if controls.len() <= LIBRARY_CONTROLS => between(&[(H, last, 0.0)], X, last, &[]),
            Sx => between(&[(H, last, 0.0)], S, last, &[]),
            Sxdg => between(&[(H, last, 0.0)], Sdg, last, &[]),
            Rx => between(&[(H, last, 0.0)], Rz, last, angles),
            Swap => between(&[(Cx, &[last[0], first[0]], 0.0)], Cx, targets, &[]),
            Rzz => between(&[(Cx, targets, 0.0)], Rz, last, angles),
            Rxx => between(&[(H, first, 0.0), (H, last, 0.0)], Rzz, targets, angles),
            Z => self.control_phase(all, &PI.into()),
            S => self.control_phase(all, &FRAC_PI_2.into()),
            Sdg => self.control_phase(all, &(-FRAC_PI_2).into()),
            T => self.control_phase(all, &FRAC_PI_4.into()),
            Tdg => self.control_phase(all, &(-FRAC_PI_4).into()),
            P | U1 => self.control_phase(all, &angles[0]),
            Ry | Rz => self.control_rotation(controls, base, last, &angles[0]),
            U2 => self.control(controls, U3, last, &[FRAC_PI_2.into(), angles[0].clone(), angles[1].clone()]),
            U if controls.len() == 1 => self.control(controls, U3, last, angles),
            U | U3 => {
                for (gate, k) in [(P, 2), (Ry, 0), (P, 1)] {
                    self.control(controls, gate, last, &angles[k..=k]);
                }
            }
            Cu => {
                self.control_phase(&all[..all.len() - 1], &angles[3]);
                self.control(&all[..all.len() - 1], U3, last, &angles[..3]);
            }
            // Where the operands before the last two are |1⟩, these apply Z and then, under the next operand, iX.
            Rccx | Rc3x => {
                let outer = &all[..all.len() - 2];
                self.control(outer, Z, last, &[]);
                self.control(&all[..all.len() - 1], Rx, last, &[(-PI).into()]);
                self.control_phase(outer, &if base == Rc3x { FRAC_PI_2 } else { 0.0 }.into());
            }
            _ => unreachable!("{base:?} is in the table of controlled gates"),
        }
    }

    /// X·R(−θ)·X = R(θ) for a rotation about Y or Z. So flips between rotations that would cancel make them add up.
    fn control_rotation(&mut self, controls: &[Qubit], gate: Gate, target: &[Qubit], angle: &Formula) {
        if controls.len() <= LIBRARY_CONTROLS {
            for share in [0.5, -0.5] {
                self.push(gate, target, &[angle.scaled(share)]);
                self.control(controls, Gate::X, target, &[]);
            }
            return;
        }
        let (low, high) = controls.split_at(controls.len() / 2);
        for (share, half, spare) in [(0.25, low, high), (-0.25, high, low)].repeat(2) {
            self.push(gate, target, &[angle.scaled(share)]);
            self.flip_borrowing(half, target[0], spare);
        }
    }

    /// X under `controls`, by a ladder of Toffoli gates over `spare` qubits, which are left as they were found
    /// (Barenco et al., 1995, lemma 7.2).
    fn flip_borrowing(&mut self, controls: &[Qubit], target: Qubit, spare: &[Qubit]) {
        let count = controls.len();
        if count <= LIBRARY_CONTROLS {
            return self.control(controls, Gate::X, &[target], &[]);
        }
        let rung = |k: usize| match k {
            0 => [controls[0], controls[1], spare[0]],
            _ => [controls[k + 1], spare[k - 1], if k == count - 2 { target } else { spare[k] }],
        };
        for top in [count - 2, count - 3] {
            (0..=top).rev().chain(1..=top).for_each(|k| self.push(Gate::Ccx, &rung(k), &[]));
        }
    }
}
