//! Imports run one way: a module uses only those that `lib.rs` declares before it.

use std::path::Path;

#[test]
fn modules_use_only_earlier_ones() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared =
        |line: &'_ str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.replace(';', ""));
    let order: Vec<_> = lib.lines().filter_map(declared).collect();
    assert!(order.len() > 10);
    for file in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&source).unwrap().with_extension("");
        let Some(own) = order.iter().position(|module| path.starts_with(module)) else { continue };
        let text = std::fs::read_to_string(file.path()).unwrap_or_default();
        // Tests may borrow from anywhere.
        let code = text.split("#[cfg(test)]").next().unwrap();
        for later in &order[own + 1..] {
            assert!(!code.contains(&format!("crate::{later}::")), "{} uses {later}", path.display());
        }
    }
}
