//! The mutants of one order, numbered, so that any can be made from a table of single edits.
//!
//! A *site* is a place in the original at which one of several edits can be made, and a mutant of order k has an edit
//! at each of k sites. A table of counts turns a number into those edits. Their operations are already parsed, and
//! are spliced into the original's, so a mutant needs no text.

use std::ops::Range;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::DivRem;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::edit::Edits;
use super::mutant::Mutant;
use crate::circuit::{Bit, Circuit, FIRST_HIDDEN, Op, Scheme};
use crate::error::{Code, Error, Result};

/// The number of a mutant. High orders have more mutants than any machine word can count.
pub type Number = UBig;

/// A longer name might not do for a file.
const LONGEST_NAME: usize = 200;

/// An edit of one operation.
#[derive(Clone, Debug)]
pub struct SingleEdit {
    /// What mutants that have it are named after.
    pub name: Box<str>,
    /// Its position in the original.
    pub at: usize,
    /// Whether the operation there goes.
    pub removes: bool,
    /// What is put there.
    pub added: Option<Op>,
}

/// A [`SingleEdit`] as a space holds it. There are thousands for each program, with few operations among them.
#[derive(Clone)]
struct Held {
    /// A stretch of the space's names.
    name: Range<u32>,
    at: u32,
    removes: bool,
    /// A place among the space's operations.
    added: Option<u32>,
}

/// All ways to make a given number of edits at different sites.
#[derive(Clone)]
pub struct Space {
    sites: Vec<Vec<Held>>,
    names: String,
    ops: Vec<Op>,
    /// `ways[k][n]` counts the ways to make k + 1 edits within the first n sites.
    ways: Vec<Vec<Number>>,
    /// What the edits are spliced into, which has no control flow. Without it, they have only their names.
    original: Option<Arc<Circuit>>,
    /// How many of its gates have a parameter, or 0 if mutants keep its scheme even when they lose them all.
    symbolic: usize,
}

fn check(sites: &[Vec<SingleEdit>], original: &Circuit) -> Result<()> {
    let mut remover = vec![None; original.ops.len()];
    for (site, edits) in sites.iter().enumerate() {
        for edit in edits {
            let fits = match edit.removes {
                true => remover.get_mut(edit.at).is_some_and(|first| *first.get_or_insert(site) == site),
                false => edit.at <= original.ops.len(),
            };
            if !fits {
                return Err(Error::new(Code::Invalid, "edits overlap, or reach past the end of the circuit"));
            }
        }
        let added: Vec<_> = edits.iter().filter_map(|edit| edit.added.clone()).collect();
        Circuit::checked(original.qubits, bits_with(original, &added), added)?;
    }
    Ok(())
}

/// The edits of each site, with their names in one text, and each gate that they add once.
fn held(sites: &[Vec<SingleEdit>]) -> Result<(Vec<Vec<Held>>, String, Vec<Op>)> {
    let length = sites.iter().flatten().map(|edit| edit.name.len()).sum();
    u32::try_from(length)
        .map_err(|_| Error::new(Code::Limit, "there are too many edits; choose fewer operators"))?;
    let (mut names, mut ops, mut places) = (String::with_capacity(length), Vec::new(), HashMap::default());
    let mut place_of = |op: &Op| {
        let next = ops.len() as u32;
        let place = op.as_gate().map_or(next, |gate| *places.entry(gate.key()).or_insert(next));
        ops.extend((place == next).then(|| op.clone()));
        place
    };
    let mut hold = |edit: &SingleEdit| {
        let start = names.len() as u32;
        names.push_str(&edit.name);
        let added = edit.added.as_ref().map(&mut place_of);
        Held { name: start..names.len() as u32, at: edit.at as u32, removes: edit.removes, added }
    };
    let sites = sites.iter().map(|site| site.iter().map(&mut hold).collect()).collect();
    ops.shrink_to_fit();
    Ok((sites, names, ops))
}

/// How many bits a circuit declares once these operations are in it.
fn bits_with<'a>(original: &Circuit, added: impl IntoIterator<Item = &'a Op>) -> usize {
    let bits = added.into_iter().filter(|op| !matches!(op, Op::Gate(_))).flat_map(Op::bits);
    bits.filter(|bit| *bit < FIRST_HIDDEN).map(|bit: Bit| bit as usize + 1).fold(original.bits, usize::max)
}

fn count_symbolic(ops: &[Op]) -> usize {
    ops.iter().filter(|op| matches!(op, Op::Symbolic(_))).count()
}

impl Space {
    /// The mutants with `order` edits.
    ///
    /// Fails if the order is 0, if two sites remove one operation, or if an edit does not fit the original.
    pub fn new(sites: Vec<Vec<SingleEdit>>, order: usize, original: Option<Arc<Circuit>>) -> Result<Self> {
        if order == 0 {
            return Err(Error::new(Code::Invalid, "a mutant needs at least one edit"));
        }
        original.as_ref().map_or(Ok(()), |original| check(&sites, original))?;
        let mut ways = Vec::<Vec<Number>>::new();
        for _ in 0..order {
            let mut counts = vec![Number::ZERO];
            for (n, site) in sites.iter().enumerate() {
                let ending_here = ways.last().map_or(&Number::ONE, |fewer| &fewer[n]) * site.len();
                counts.push(&counts[n] + ending_here);
            }
            ways.push(counts);
        }
        let symbolic = original.as_ref().map_or(0, |original| count_symbolic(&original.ops));
        let (sites, names, ops) = held(&sites)?;
        Ok(Self { sites, names, ops, ways, original, symbolic })
    }

    /// The same mutants, all under the original's scheme. Unlike its file, one that has lost its last parameter can
    /// then share a hash with the others.
    pub fn under_one_scheme(&self) -> Self {
        Self { symbolic: 0, ..self.clone() }
    }

    /// How many mutants there are. The other methods take only numbers below this.
    pub fn size(&self) -> &Number {
        &self.ways[self.ways.len() - 1][self.sites.len()]
    }

    /// Each edit of a mutant, as its site and its place among that site's edits. The sites rise.
    pub fn choices(&self, number: &Number) -> SmallVec<[(usize, usize); 4]> {
        let (mut rest, mut choices) = (number.clone(), SmallVec::new());
        for counts in self.ways.iter().rev() {
            let site = counts.partition_point(|count| *count <= rest) - 1;
            let (earlier, choice) = (rest - &counts[site]).div_rem(self.sites[site].len());
            choices.push((site, choice));
            rest = earlier;
        }
        choices.reverse();
        choices
    }

    fn edits(&self, number: &Number) -> SmallVec<[&Held; 4]> {
        self.choices(number).into_iter().map(|(site, choice)| &self.sites[site][choice]).collect()
    }

    /// Appends a mutant's name: those of its edits joined by `+`, or its number if that is too long.
    pub fn write_name(&self, number: &Number, text: &mut String) {
        let start = text.len();
        for Held { name, .. } in self.edits(number) {
            text.extend([&self.names[name.start as usize..name.end as usize], "+"]);
        }
        text.pop();
        if text.len() - start > LONGEST_NAME {
            text.replace_range(start.., &format!("Order_{}_mutant_{number}", self.ways.len()));
        }
    }

    /// The original, if edits are spliced into it.
    pub fn original(&self) -> Option<&Circuit> {
        self.original.as_deref()
    }

    /// The mutant as a reader would find it in its file, if there is an original to splice its edits into.
    pub fn mutant(&self, number: &Number) -> Option<Mutant> {
        let (original, mut edits) = (self.original()?, self.edits(number));
        // What is added at a position goes before what replaces the operation there.
        edits.sort_by_key(|edit| (edit.at, edit.removes));
        let (start, added) = (edits[0].at as usize, |edit: &Held| Some(&self.ops[edit.added? as usize]));
        let (mut end, mut middle) = (start, SmallVec::<[Op; 1]>::new());
        for edit in &edits {
            middle.extend(original.ops[end..edit.at as usize].iter().cloned());
            middle.extend(added(edit).cloned());
            end = edit.at as usize + usize::from(edit.removes);
        }
        let loses_all_parameters = self.symbolic > 0
            && count_symbolic(&original.ops[start..end]) == self.symbolic
            && count_symbolic(&middle) == 0;
        Some(Mutant {
            qubits: original.qubits,
            bits: bits_with(original, edits.iter().flat_map(|edit| added(edit))),
            scheme: if loses_all_parameters { Scheme::C1 } else { original.scheme },
            edits: Edits::replacing(&original.ops, start..end, &middle),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(name: &str, at: usize, removes: bool, added: Option<Op>) -> SingleEdit {
        SingleEdit { name: name.into(), at, removes, added }
    }

    fn space(sites: Vec<Vec<SingleEdit>>, order: usize) -> Result<Space> {
        let original = Circuit::checked(3, 0, vec![Op::Reset(0), Op::Reset(1)])?;
        Space::new(sites, order, Some(original.into()))
    }

    #[test]
    fn each_number_is_another_mutant() {
        let sites = vec![
            vec![edit("a", 1, true, None), edit("b", 1, true, Some(Op::Reset(2)))],
            vec![],
            vec![edit("c", 1, false, Some(Op::Measure(0, 4)))],
            vec![edit("d", 0, true, None)],
        ];
        let space = space(sites, 2).unwrap();
        let name = |number: u8| {
            let mut text = String::new();
            space.write_name(&number.into(), &mut text);
            text
        };
        assert_eq!(*space.size(), Number::from(5u8));
        assert_eq!([0, 1, 2, 3, 4].map(name), ["a+c", "b+c", "a+d", "b+d", "c+d"]);
        let circuit = space.mutant(&Number::ONE).unwrap().circuit(space.original().unwrap());
        assert_eq!((circuit.bits, circuit.ops), (5, vec![Op::Reset(0), Op::Measure(0, 4), Op::Reset(2)]));
    }

    #[test]
    fn edits_that_do_not_fit_are_refused() {
        for sites in [
            vec![vec![edit("a", 2, true, None)]],
            vec![vec![edit("a", 3, false, None)]],
            vec![vec![edit("a", 0, false, Some(Op::Reset(3)))]],
            vec![vec![edit("a", 0, true, None)], vec![edit("b", 0, true, None)]],
        ] {
            assert!(space(sites, 1).is_err());
        }
    }
}
