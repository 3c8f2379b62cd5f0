//! The distance of a window's matrix from the identity, up to phase, in operator norm.
//!
//! If the shortest arc that holds all eigenvalues has length α, the distance is 2·sin(α/4). The eigenvalues come
//! from Hermitian problems, which always converge: the real part of the matrix shows a stretch of the circle that
//! is free of them, and a Cayley transform with its pole there gives their phases to full precision.

use std::f64::consts::{PI, TAU};

use nalgebra::DMatrix;

use crate::budget::{AMPLITUDE_COST, Attempt, Meter, Obstacle};
use crate::circuit::matrix::{Complex, I, Matrix, distance_up_to_phase};
use crate::decide::bounds::{Bounds, is_lost_in};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::sim::Subcircuit;
use crate::verdict::Proof;

/// The work of multiplying out a window, and that of its eigenvalues.
fn work(window: &Subcircuit) -> [f64; 2] {
    let size = (window.qubits.len() as f64).exp2();
    [(20.0 + AMPLITUDE_COST * size * size) * window.gates.len() as f64, size.powi(3)]
}

/// Where a known state reaches the window, a vector is cheaper and shows more.
pub fn cost(pair: &Pair) -> Option<f64> {
    let window = &pair.window()?.operator;
    let has_rival = pair.prefix().is_some() && !window.is_small();
    (2 * window.qubits.len() <= super::MOST_DENSE_QUBITS && !has_rival).then(|| work(window)[0])
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let window = &pair.window().ok_or(Obstacle::NotTried)?.operator;
    Ok(Finding::from(distance(window, pair.tolerance(), &context.meter)?)
        .carried(pair.relation_to_operators(), 0.0))
}

/// A window's distance from the identity: exactly if the meter allows, and otherwise by the Frobenius norm, which
/// is no smaller.
pub fn distance(window: &Subcircuit, tolerance: f64, meter: &Meter) -> Attempt<Bounds> {
    let (size, [product, eigenvalues]) = ((window.qubits.len() as f64).exp2(), work(window));
    meter.afford(product)?;
    meter.hold(8.0 * size * size)?;
    meter.book(product);
    let matrix = window.matrix();
    let rounding = window.rounding() * size.sqrt();
    let frobenius = distance_up_to_phase(Matrix::identity(matrix.rows()).entries(), matrix.entries());
    // Eigenvalues are dear, and would add no digit to a distance that is all rounding.
    if !window.is_small() && frobenius <= rounding && is_lost_in(0.0, rounding) && 2.0 * rounding <= tolerance
    {
        return Ok(Bounds::computed(0.0, 2.0 * rounding, Proof::Window));
    }
    let exact = meter.spend(eigenvalues).and_then(|()| {
        // The operator norm is at least the root mean square of the singular values.
        let is_plausible =
            |(distance, error): &(f64, f64)| distance + error + rounding >= frobenius / size.sqrt();
        let (distance, error) =
            distance_from_identity(&matrix).filter(is_plausible).ok_or(Obstacle::Borderline)?;
        Ok(Bounds::computed(distance, error + rounding, Proof::Window))
    });
    let rough = Bounds::at_most(frobenius + rounding, Proof::Window);
    let is_decisive = exact.is_ok_and(|exact| exact.decisive(tolerance).is_ok());
    if rough.high <= tolerance && !is_decisive { Ok(rough) } else { exact }
}

/// The distance of a narrow window, for a report that draws no verdict from it.
pub fn exactly(window: &Subcircuit) -> Option<f64> {
    distance_from_identity(&window.matrix()).map(|(distance, _)| distance)
}

/// The middle and the length of the longest gap between phases on the circle.
fn widest_gap(mut phases: Vec<f64>) -> (f64, f64) {
    phases.sort_by(f64::total_cmp);
    phases.push(phases[0] + TAU);
    let gaps = phases.windows(2).map(|pair| ((pair[0] + pair[1]) / 2.0, pair[1] - pair[0]));
    gaps.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a matrix has eigenvalues")
}

/// The eigenvalues of the Hermitian part, if their squares add up as they must.
///
/// The solver squares entries, and gives nonsense once those underflow. Negligible entries are cleared first.
fn hermitian_eigenvalues(matrix: DMatrix<Complex>) -> Option<Vec<f64>> {
    let cleared = |part: f64| if part.abs() < 1e-20 { 0.0 } else { part / 2.0 };
    let hermitian =
        (&matrix + matrix.adjoint()).map(|entry| Complex::new(cleared(entry.re), cleared(entry.im)));
    let (values, weight) = (hermitian.symmetric_eigenvalues(), hermitian.norm_squared());
    ((values.norm_squared() - weight).abs() <= 1e-12 * weight).then(|| values.iter().copied().collect())
}

/// The distance and a bound on the rounding of this computation, unless the eigenvalues could not be had.
fn distance_from_identity(unitary: &Matrix) -> Option<(f64, f64)> {
    let size = unitary.rows();
    let unitary = DMatrix::from_row_slice(size, size, unitary.entries());
    let mirrored = hermitian_eigenvalues(unitary.clone())?
        .into_iter()
        .map(|cos| libm::acos(cos.clamp(-1.0, 1.0)))
        .flat_map(|phase| [phase, -phase]);
    let (pole, gap) = widest_gap(mirrored.collect());
    let (sin, cos) = libm::sincos(PI - pole);
    let (turned, identity) = (unitary * Complex::new(cos, sin), DMatrix::identity(size, size));
    let cayley = (&identity + &turned).lu().solve(&((identity - turned) * I))?;
    let phases = hermitian_eigenvalues(cayley)?.into_iter().map(|tangent| 2.0 * libm::atan(tangent));
    let arc = (TAU - widest_gap(phases.collect()).1).max(0.0);
    Some((2.0 * libm::sin(arc / 4.0), 8.0 * f64::EPSILON * size as f64 * (1.0 + 4.0 / gap)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::{Gate, GateOp};
    use crate::decide::testing::decides_windows;
    use crate::{Level, Verdict};

    #[test]
    fn it_decides_near_misses() {
        decides_windows(run, Level::Unitary, &[Verdict::Equivalent, Verdict::Distinct]);
    }

    #[test]
    fn distances_have_their_closed_forms() {
        for (gate, angle, expected) in [
            (Gate::Id, 0.0, 0.0),
            (Gate::Ccx, 0.0, 2f64.sqrt()),
            (Gate::Rx, 1e-9, 5e-10),
            (Gate::Rxx, TAU + 1e-9, 5e-10),
            (Gate::Cry, 1.0, 2.0 * 0.25f64.sin()),
            (Gate::Crz, 4.0 * PI / 3.0, 3f64.sqrt()),
        ] {
            let op = GateOp::new(gate, &[0, 1, 2][..gate.record().qubits], &[angle][..gate.record().angles]);
            let (distance, error) = distance_from_identity(&op.full_matrix()).unwrap();
            assert!((distance - expected).abs() <= error && error < 1e-13, "{gate:?}: {distance}");
        }
    }

    #[test]
    fn angles_whose_squares_underflow_change_nothing() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let (gate, angle) = random.choice([(Gate::Cry, PI), (Gate::Crx, 1.5e-8)]).unwrap();
            let mut gates = vec![GateOp::new(gate, &[1, 2], &[angle])];
            gates.extend(
                (0..3).map(|qubit| {
                    GateOp::new(Gate::Ry, &[qubit], &[10f64.powf(-16.0 - 160.0 * random.f64())])
                }),
            );
            let (distance, error) = distance_from_identity(&Subcircuit::new(gates).matrix()).unwrap();
            assert!((distance - 2.0 * (angle / 4.0).sin()).abs() <= error);
        }
    }
}
