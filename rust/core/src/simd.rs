//! Runs a loop with the widest instructions that the processor has.
//!
//! The loops are plain Rust that the compiler vectorises, compiled for each instruction set and chosen at run time by
//! `pulp`. No multiply and add are fused, so every width gives the same bits.

use pulp::{Arch, Simd, WithSimd};

/// Runs `work` as compiled for `arch`. Handing `pulp` the closure itself would call it through a shim that is
/// not inlined, and so is compiled for the baseline.
#[inline(always)]
pub fn vectorised(arch: Arch, work: impl FnMut()) {
    struct Work<F>(F);

    impl<F: FnMut()> WithSimd for Work<F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(mut self, _: S) {
            (self.0)();
        }
    }

    arch.dispatch(Work(work));
}
