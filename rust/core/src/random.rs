//! Seeded pseudo-random numbers, the same on every machine.

use num_complex::Complex64;

/// A bijection that scatters its input (SplitMix64's finaliser).
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// A complex normal variate with E|z|² = 1.
pub fn gaussian(random: &mut fastrand::Rng) -> Complex64 {
    loop {
        let point = Complex64::new(2.0 * random.f64() - 1.0, 2.0 * random.f64() - 1.0);
        let square = point.norm_sqr();
        if square > 0.0 && square < 1.0 {
            return point * (-libm::log(square) / square).sqrt();
        }
    }
}
