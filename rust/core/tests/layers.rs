//! Imports run one way: a module uses only those that are declared before it.

use std::path::Path;

/// Checks the modules that `index` declares, which are `crate::{prefix}…`, and gives their number.
fn check(index: &str, prefix: &str) -> usize {
    let index = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(index);
    let (folder, text) = (index.parent().unwrap(), std::fs::read_to_string(&index).unwrap());
    let declared =
        |line: &'_ str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.replace(';', ""));
    let order: Vec<_> = text.lines().filter_map(declared).collect();
    for file in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(folder).unwrap().with_extension("");
        let Some(own) = order.iter().position(|module| path.starts_with(module)) else { continue };
        let text = std::fs::read_to_string(file.path()).unwrap_or_default();
        // Tests may borrow from anywhere, and so may links in comments.
        let code =
            text.split("#[cfg(test)]").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        let is_beside_the_index =
            path.components().count() == 1 || path == Path::new(&order[own]).join("mod");
        for (line, later) in code.flat_map(|line| order[own + 1..].iter().map(move |later| (line, later))) {
            let is_used = line.contains(&format!("crate::{prefix}{later}::"))
                || (is_beside_the_index && line.contains(&format!("super::{later}::")));
            assert!(
                !is_used || path.iter().any(|part| part == "testing" || part == "tests"),
                "{} uses {later}",
                path.display()
            );
        }
    }
    order.len()
}

#[test]
fn modules_use_only_earlier_ones() {
    assert!(check("lib.rs", "") > 10);
}

#[test]
fn so_do_those_that_decide() {
    assert!(check("decide/mod.rs", "decide::") > 10);
}
