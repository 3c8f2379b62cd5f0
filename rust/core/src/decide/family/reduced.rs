//! Applies a [`Reduction`] to a whole family, so that its members share the sweeps of the reduced one.

use foldhash::HashMap;
use rayon::prelude::*;

use super::accounts::Accounts;
use super::member::{Member, Room};
use super::verdicts::{Family, LINK_WORK};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::pair::Pair;
use crate::decide::reduce::{Aim, Make, Reduction};
use crate::group::Link;
use crate::random::mix;

/// The share of the memory that reduced mutants may take. Any further ones are reduced again when they are needed.
const MUTANTS_SHARE: f64 = 1.0 / 4.0;

/// What a reduced family has shown, in the terms of the family itself.
#[derive(Default)]
pub struct Carried {
    /// For each member that was given, in their order.
    pub bounds: Vec<Attempt<Bounds>>,
    links: Vec<Link>,
    compared: Vec<(usize, u64)>,
}

impl Carried {
    /// Takes over the links. Those of a family whose distances may be smaller are only worth checking.
    pub fn link(&self, family: &mut Family, relation: Relation) {
        if relation == Relation::AtLeast {
            family.confirm(self.links.iter().map(|(a, b, _)| (*a, *b)).collect(), LINK_WORK);
            return;
        }
        family.links.extend(&self.links);
        self.compared.iter().for_each(|(member, space)| family.progress[*member].compared_in = Some(*space));
    }
}

/// Takes one case of a reduction that treats each circuit whole, and so is made for one member of each hash group.
pub fn run(family: &mut Family, make: Make, case: usize) {
    let Some(reduction) = family.is_pinned().then(|| make(family.subject, case)).flatten() else { return };
    let mut all = Carried::default();
    family.by_groups(family.open(), |family, members| {
        let Carried { bounds, links, compared } = through(family, &reduction, members);
        all.links.extend(links);
        all.compared.extend(compared);
        bounds.into_iter().map(|bounds| bounds.or(Err(Obstacle::NotTried))).collect()
    });
    all.link(family, reduction.relation);
}

/// What both a family and a reduction of it are worth, if anything.
fn common_aim(own: Aim, reduction: Aim) -> Option<Aim> {
    match (own, reduction) {
        (Aim::Everything, aim) | (aim, Aim::Everything) | (Aim::Shared, aim) | (aim, Aim::Shared) => {
            Some(aim)
        }
        _ => (own == reduction).then_some(own),
    }
}

/// Decides the reduced family of some members, at their cost.
pub fn through(family: &Family, reduction: &Reduction, members: &[usize]) -> Carried {
    let mut carried = Carried { bounds: vec![Err(Obstacle::NotTried); members.len()], ..Carried::default() };
    let Some(aim) = common_aim(family.aim, reduction.aim) else { return carried };
    let (accounts, original) = (&family.accounts, &reduction.original);
    let reduced =
        |member: usize, meter: &Meter| (reduction.mutant)(original, &*family.mutant(member)?, meter);
    let (room, allowed) = (
        Room::new(accounts.bytes * MUTANTS_SHARE),
        Vec::from_iter(members.iter().map(|member| accounts.allowed(*member))),
    );
    let enrol = |(index, member): (usize, &usize)| {
        let (mutant, slack) = accounts.spend(&[*member], |meter| reduced(*member, meter)).ok()?;
        Some(((index, slack), Member::new(original, mutant, family.members[*member].exact_angles, &room)))
    };
    let (sources, mut smaller): (Vec<_>, Vec<_>) = members.par_iter().enumerate().filter_map(enrol).unzip();
    let (source, slack) = (|k: usize| members[sources[k].0], |k: usize| sources[k].1);
    // Members stay in one hash group only where the reduction moves no circuit at all.
    let (mut groups, is_exact) = (HashMap::default(), sources.iter().all(|(_, slack)| *slack == 0.0));
    for (k, member) in smaller.iter_mut().enumerate() {
        let next = groups.len();
        let stays = is_exact && reduction.aim == Aim::Everything;
        member.group = *groups.entry(if stays { family.members[source(k)].group } else { k }).or_insert(next);
    }

    // With the same work as before, a member comes out the same again.
    let reread =
        |k: usize| Some(reduced(source(k), &Meter::of(allowed[sources[k].0], accounts.bytes)).ok()?.0);
    let qubits = smaller.iter().map(|member| member.qubits).fold(original.qubits, usize::max);
    let subject = Pair::of_family(original, qubits, reduction.question.clone()).after(reduction.done);
    let lent: Vec<_> = (0..smaller.len()).map(|k| accounts.allowed(source(k))).collect();
    let own_accounts = Accounts::new(lent.iter().copied(), accounts.bytes - room.taken());
    let mut own = Family::new(&subject, &smaller, &reread, own_accounts, family.schedules);
    own.aim = aim;
    own.decide();

    let salt = mix(members.len() as u64 ^ mix(members.first().map_or(0, |first| *first as u64)));
    for (k, bounds) in own.bounds.iter().enumerate() {
        accounts.pay(&[source(k)], lent[k] - own.accounts.left(k));
        let carry = |bounds| reduction.relation.carry(bounds, slack(k)).decisive(family.question.tolerance);
        carried.bounds[sources[k].0] = bounds.and_then(carry);
        carried.compared.extend(own.progress[k].compared_in.map(|space| (source(k), space ^ salt)));
    }
    carried.links =
        own.links.iter().map(|&(a, b, bound)| (source(a), source(b), bound + slack(a) + slack(b))).collect();
    _ = accounts.noted(if own.is_cut_short { Err(Obstacle::Work) } else { Ok(()) });
    carried
}
