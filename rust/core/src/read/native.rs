//! Instructions that a device or a simulator has under names of its own, and that come without a definition.

/// What such an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Native {
    /// IBM's `measure_2`: a measurement with other pulses.
    Measure,
    /// IBM's `reset_2`.
    Reset,
    /// IBM's `measure_reset`: a measurement, and then a reset.
    MeasureReset,
    /// One of Aer's `save_…`, which reports on the state and leaves it alone. Its `set_…` do not.
    Save,
}

const SAVED: &str = "amplitudes amplitudes_sq clifford density_matrix expval expval_var matrix_product_state \
                     probabilities probabilities_dict stabilizer state statevector statevector_dict superop unitary";

impl Native {
    /// The instruction of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(saved) = name.strip_prefix("save_") {
            return SAVED.split(' ').any(|known| known == saved).then_some(Self::Save);
        }
        match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "measure_" => Some(Self::Measure),
            "reset_" => Some(Self::Reset),
            "measure_reset" | "measure_reset_" => Some(Self::MeasureReset),
            _ => None,
        }
    }
}
