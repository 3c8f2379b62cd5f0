pub fn matching_wires() {}
