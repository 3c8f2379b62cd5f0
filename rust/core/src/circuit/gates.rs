//! The gate library: OpenQASM 2's `qelib1.inc` as Qiskit extends it, one record per gate.
//!
//! A record describes its gate twice, as a matrix and as a product of Pauli rotations. Simulation uses the
//! first and the canonical form the second; the tests hold them against each other and against Qiskit.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI};

use super::matrix::{Complex, I, Matrix, ONE, ZERO};

/// The angles of a gate, in radians. Those that it does not take are zero.
pub type Angles = [f64; 4];

/// All that is known of one gate.
pub struct Record {
    /// Its name in OpenQASM 2.
    pub name: &'static str,
    /// How many qubits it takes.
    pub qubits: usize,
    /// How many angles it takes.
    pub angles: usize,
    /// How many leading qubits must be |1⟩ for it to act.
    pub controls: usize,
    /// What it then does to the other qubits, global phase included.
    pub matrix: fn(&Angles) -> Matrix,
    /// The gate as controlled rotations, first one first, up to global phase.
    pub(super) factors: &'static [Factor],
    /// The library gate that undoes it.
    pub(super) inverse: Inverse,
}

/// exp(−iθ·`axis`/2) on the gate's last qubits, where its first `controls` are all |1⟩.
/// An empty axis is the identity, which makes the factor a controlled phase of −θ/2.
pub(super) struct Factor {
    pub controls: usize,
    pub axis: &'static str,
    pub amount: Amount,
}

/// The θ of a factor.
#[derive(Clone, Copy)]
pub(super) enum Amount {
    Fixed(f64),
    /// One of the gate's angles, times a power of two.
    Angle(usize, f64),
}

/// How to write a gate's inverse as a gate.
#[derive(Clone, Copy)]
pub(super) enum Inverse {
    /// The same gate with its angles, if any, negated.
    Negated,
    /// The same gate with (θ, φ, λ, γ) replaced by (−θ, −λ, −φ, −γ).
    Euler,
    Gate(Gate),
    NotInLibrary,
}

const fn fixed(controls: usize, axis: &'static str, radians: f64) -> Factor {
    Factor { controls, axis, amount: Amount::Fixed(radians) }
}

const fn angle(controls: usize, axis: &'static str, index: usize) -> Factor {
    Factor { controls, axis, amount: Amount::Angle(index, 1.0) }
}

/// A phase of `times` the angle, where the controls are all |1⟩.
const fn phase(controls: usize, index: usize, times: f64) -> Factor {
    Factor { controls, axis: "", amount: Amount::Angle(index, -2.0 * times) }
}

/// P^t = e^{iπt/2} exp(−iπt·P/2), for `radians` = πt.
const fn power(controls: usize, axis: &'static str, radians: f64) -> [Factor; 2] {
    [fixed(controls, axis, radians), fixed(controls, "", -radians)]
}

const fn swapping(controls: usize) -> [Factor; 4] {
    let quarter = FRAC_PI_2;
    [
        fixed(controls, "XX", quarter),
        fixed(controls, "YY", quarter),
        fixed(controls, "ZZ", quarter),
        fixed(controls, "", -quarter),
    ]
}

/// u(θ, φ, λ) = e^{i(φ+λ)/2} Rz(φ) Ry(θ) Rz(λ), and the extra phase γ of `cu`.
const fn euler(controls: usize) -> [Factor; 6] {
    let c = controls;
    [
        angle(c, "Z", 2),
        phase(c, 2, 0.5),
        angle(c, "Y", 0),
        angle(c, "Z", 1),
        phase(c, 1, 0.5),
        phase(c, 3, 1.0),
    ]
}

/// `rc3x` as `qelib1.inc` builds it, so that it cancels against its inverse written out.
const RC3X: [Factor; 14] = {
    const fn eighths(axis: &'static str, count: f64) -> Factor {
        fixed(0, axis, count * FRAC_PI_4)
    }
    #[rustfmt::skip]
    let factors = [
        eighths("X", 1.0), eighths("ZI", 2.0), eighths("Z", 2.0), eighths("ZZ", -2.0), eighths("X", -1.0),
        eighths("ZIIZ", 1.0), eighths("ZZIZ", -1.0), eighths("ZIZ", 1.0), eighths("Z", -1.0),
        eighths("X", 1.0), eighths("ZI", 2.0), eighths("Z", 2.0), eighths("ZZ", -2.0), eighths("X", -1.0),
    ];
    factors
};

macro_rules! library {
    ($($gate:ident $name:literal $qubits:literal $angles:literal $controls:literal $matrix:expr, $inverse:expr, $factors:expr;)+) => {
        /// A gate of the library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Gate { $(#[doc = concat!("`", $name, "`")] $gate,)+ }

        impl Gate {
            /// Every gate.
            pub const ALL: &[Gate] = &[$(Gate::$gate,)+];
        }

        static RECORDS: &[Record] = &[$(Record {
            name: $name, qubits: $qubits, angles: $angles, controls: $controls,
            matrix: $matrix, inverse: $inverse, factors: &$factors,
        },)+];
    };
}

use Inverse::{Euler, Negated, NotInLibrary};

library! {
    // name, qubits, angles, controls, matrix, inverse, factors
    Id "id" 1 0 0 |_| Matrix::identity(2), Negated, [];
    X "x" 1 0 0 x, Negated, power(0, "X", PI);
    Y "y" 1 0 0 y, Negated, power(0, "Y", PI);
    Z "z" 1 0 0 z, Negated, power(0, "Z", PI);
    H "h" 1 0 0 h, Negated, [fixed(0, "Z", PI), fixed(0, "Y", FRAC_PI_2)];
    S "s" 1 0 0 |_| diagonal(ONE, I), Inverse::Gate(Gate::Sdg), power(0, "Z", FRAC_PI_2);
    Sdg "sdg" 1 0 0 |_| diagonal(ONE, -I), Inverse::Gate(Gate::S), power(0, "Z", -FRAC_PI_2);
    T "t" 1 0 0 |_| p(&[FRAC_PI_4; 4]), Inverse::Gate(Gate::Tdg), power(0, "Z", FRAC_PI_4);
    Tdg "tdg" 1 0 0 |_| p(&[-FRAC_PI_4; 4]), Inverse::Gate(Gate::T), power(0, "Z", -FRAC_PI_4);
    Sx "sx" 1 0 0 sx, Inverse::Gate(Gate::Sxdg), power(0, "X", FRAC_PI_2);
    Sxdg "sxdg" 1 0 0 |a| sx(a).adjoint(), Inverse::Gate(Gate::Sx), power(0, "X", -FRAC_PI_2);
    Rx "rx" 1 1 0 rx, Negated, [angle(0, "X", 0)];
    Ry "ry" 1 1 0 ry, Negated, [angle(0, "Y", 0)];
    Rz "rz" 1 1 0 rz, Negated, [angle(0, "Z", 0)];
    P "p" 1 1 0 p, Negated, [angle(0, "Z", 0)];
    U1 "u1" 1 1 0 p, Negated, [angle(0, "Z", 0)];
    U2 "u2" 1 2 0 |a| u(&[FRAC_PI_2, a[0], a[1], 0.0]), NotInLibrary, [angle(0, "Z", 1), fixed(0, "Y", FRAC_PI_2), angle(0, "Z", 0)];
    U3 "u3" 1 3 0 u, Euler, euler(0);
    U "u" 1 3 0 u, Euler, euler(0);
    Cx "cx" 2 0 1 x, Negated, power(1, "X", PI);
    Cy "cy" 2 0 1 y, Negated, power(1, "Y", PI);
    Cz "cz" 2 0 1 z, Negated, power(1, "Z", PI);
    Ch "ch" 2 0 1 h, Negated, [fixed(0, "Y", -FRAC_PI_4), fixed(1, "Z", PI), fixed(1, "", -PI), fixed(0, "Y", FRAC_PI_4)];
    Csx "csx" 2 0 1 sx, NotInLibrary, power(1, "X", FRAC_PI_2);
    Crx "crx" 2 1 1 rx, Negated, [angle(1, "X", 0)];
    Cry "cry" 2 1 1 ry, Negated, [angle(1, "Y", 0)];
    Crz "crz" 2 1 1 rz, Negated, [angle(1, "Z", 0)];
    Cp "cp" 2 1 1 p, Negated, [phase(2, 0, 1.0)];
    Cu1 "cu1" 2 1 1 p, Negated, [phase(2, 0, 1.0)];
    Cu3 "cu3" 2 3 1 u, Euler, euler(1);
    Cu "cu" 2 4 1 u, Euler, euler(1);
    Swap "swap" 2 0 0 swap, Negated, swapping(0);
    Rxx "rxx" 2 1 0 rxx, Negated, [angle(0, "XX", 0)];
    Rzz "rzz" 2 1 0 rzz, Negated, [angle(0, "ZZ", 0)];
    Ccx "ccx" 3 0 2 x, Negated, power(2, "X", PI);
    Cswap "cswap" 3 0 1 swap, Negated, swapping(1);
    Rccx "rccx" 3 0 1 |_| z_or_y(ONE), Negated, [fixed(1, "Z", PI), fixed(1, "", -PI), fixed(2, "X", -PI)];
    C3x "c3x" 4 0 3 x, Negated, power(3, "X", PI);
    C3sqrtx "c3sqrtx" 4 0 3 sx, NotInLibrary, power(3, "X", FRAC_PI_2);
    Rc3x "rc3x" 4 0 2 |_| z_or_y(I), NotInLibrary, RC3X;
    C4x "c4x" 5 0 4 x, Negated, power(4, "X", PI);
}

impl Gate {
    /// The most qubits that any gate takes.
    pub const MOST_QUBITS: usize = 5;

    /// The gate's record.
    #[inline]
    pub fn record(self) -> &'static Record {
        &RECORDS[self as usize]
    }

    /// The library gate that undoes it, once its angles are negated and any Euler angles put in reverse order.
    pub fn inverse(self) -> Option<Self> {
        match self.record().inverse {
            Negated | Euler => Some(self),
            Inverse::Gate(other) => Some(other),
            NotInLibrary => None,
        }
    }

    /// The gate with this OpenQASM name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|gate| gate.record().name == name)
    }
}

fn cis(radians: f64) -> Complex {
    let (sin, cos) = libm::sincos(radians);
    Complex::new(cos, sin)
}

/// cos(θ/2) and sin(θ/2).
fn half(radians: f64) -> (Complex, Complex) {
    let turned = cis(radians / 2.0);
    (turned.re.into(), turned.im.into())
}

fn diagonal(low: Complex, high: Complex) -> Matrix {
    Matrix::square([[low, ZERO], [ZERO, high]])
}

fn x(_: &Angles) -> Matrix {
    Matrix::square([[ZERO, ONE], [ONE, ZERO]])
}

fn y(_: &Angles) -> Matrix {
    Matrix::square([[ZERO, -I], [I, ZERO]])
}

fn z(_: &Angles) -> Matrix {
    diagonal(ONE, -ONE)
}

fn h(_: &Angles) -> Matrix {
    let root = ONE * FRAC_1_SQRT_2;
    Matrix::square([[root, root], [root, -root]])
}

fn sx(_: &Angles) -> Matrix {
    let (plus, minus) = (Complex::new(0.5, 0.5), Complex::new(0.5, -0.5));
    Matrix::square([[plus, minus], [minus, plus]])
}

fn p(angles: &Angles) -> Matrix {
    diagonal(ONE, cis(angles[0]))
}

fn rx(angles: &Angles) -> Matrix {
    let (cos, sin) = half(angles[0]);
    Matrix::square([[cos, -I * sin], [-I * sin, cos]])
}

fn ry(angles: &Angles) -> Matrix {
    let (cos, sin) = half(angles[0]);
    Matrix::square([[cos, -sin], [sin, cos]])
}

fn rz(angles: &Angles) -> Matrix {
    let turned = cis(angles[0] / 2.0);
    diagonal(turned.conj(), turned)
}

fn u(&[theta, phi, lambda, gamma]: &Angles) -> Matrix {
    let (cos, sin) = half(theta);
    let (phi, lambda, gamma) = (cis(phi), cis(lambda), cis(gamma));
    Matrix::square([[gamma * cos, -gamma * lambda * sin], [gamma * phi * sin, gamma * phi * lambda * cos]])
}

fn swap(_: &Angles) -> Matrix {
    Matrix::from_fn(4, 4, |row, column| if row == [0, 2, 1, 3][column] { ONE } else { ZERO })
}

fn rxx(angles: &Angles) -> Matrix {
    let (cos, sin) = half(angles[0]);
    Matrix::from_fn(4, 4, |row, column| [cos, ZERO, ZERO, -I * sin][row ^ column])
}

fn rzz(angles: &Angles) -> Matrix {
    let odd = cis(angles[0] / 2.0);
    Matrix::from_fn(
        4,
        4,
        |row, column| if row == column { [odd.conj(), odd, odd, odd.conj()][row] } else { ZERO },
    )
}

/// `scale` times Z on the second qubit where the first is |0⟩, and times Y where it is |1⟩.
fn z_or_y(scale: Complex) -> Matrix {
    Matrix::square([
        [scale, ZERO, ZERO, ZERO],
        [ZERO, ZERO, ZERO, -I * scale],
        [ZERO, ZERO, -scale, ZERO],
        [ZERO, I * scale, ZERO, ZERO],
    ])
}
