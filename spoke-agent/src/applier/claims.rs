//! What an owner wants, and who wins an object that several want.

use std::{
    cmp::Reverse,
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use slicefed_crds::{
    hub::Id,
    values::Name,
    work::{Content, ObjectKey, ObjectRef, Ruling, Stamp, Terms},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    /// The agent itself, for its CRDs.
    Agent,
    Work(Id),
    /// A locally reconciled resource.
    Parent(ObjectKey),
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent => f.write_str("slicefed-agent"),
            Self::Work(id) => id.fmt(f),
            Self::Parent(key) => key.fmt(f),
        }
    }
}

#[derive(Debug)]
pub struct Desired {
    /// Tells wishes apart.
    pub serial: u64,
    pub owner: Owner,
    /// Priority counts only within a tenant.
    pub tenant: Option<Name>,
    pub content: Content,
    pub terms: Terms,
    /// Objects that it once wanted, and that are to go.
    pub retired: Vec<ObjectRef>,
    /// An earlier run of the agent may have applied it.
    pub is_resumed: bool,
    /// An earlier run did apply all of it, so an object that is missing was deleted.
    pub is_settled: bool,
    /// Its inventory would survive a crash. Until then nobody may leave an object in its care.
    pub is_recorded: AtomicBool,
}

impl Desired {
    pub fn new(owner: Owner, content: Content) -> Self {
        let (terms, retired) = (Terms::default(), Vec::new());
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self {
            serial: NEXT.fetch_add(1, Ordering::Relaxed),
            owner,
            tenant: None,
            content,
            terms,
            retired,
            is_resumed: false,
            is_settled: false,
            is_recorded: true.into(),
        }
    }

    /// Everything that it has or may still have in the cluster.
    pub fn inventory(&self) -> impl Iterator<Item = &ObjectRef> {
        self.content.objects.iter().map(|object| object.reference()).chain(&self.retired)
    }

    /// Retires whatever of `earlier` it does not want.
    pub fn retire<'a>(&mut self, earlier: impl IntoIterator<Item = &'a ObjectRef>) {
        self.retired.extend(earlier.into_iter().filter(|old| self.content.get(&old.key).is_none()).cloned());
        self.retired.sort_by(|a, b| a.key.cmp(&b.key));
        self.retired.dedup_by(|a, b| a.key == b.key);
    }

    pub fn recorded(&self) -> bool {
        self.is_recorded.load(Ordering::Relaxed)
    }

    pub fn since(&self, key: &ObjectKey) -> Stamp {
        self.terms.added.get(key).copied().unwrap_or(self.terms.since)
    }

    pub(super) fn rulings(&self, key: &ObjectKey) -> impl Iterator<Item = Ruling> {
        self.terms.rulings.get(key).into_iter().flatten().copied()
    }

    /// The retired objects that may go now.
    pub fn due_to_go(&self) -> Vec<ObjectRef> {
        self.retired.iter().filter(|old| !self.terms.spared.contains(&old.key)).cloned().collect()
    }
}

/// Depends on the claims alone, never on the order in which they arrived.
pub(super) fn winner<'a>(claims: &'a [Arc<Desired>], key: &ObjectKey) -> Option<&'a Arc<Desired>> {
    let preferred = claims.iter().flat_map(|claim| {
        claim
            .rulings(key)
            .filter_map(move |ruling| if let Ruling::Prefer(at) = ruling { Some((at, claim)) } else { None })
    });
    if let Some((_, claim)) = preferred.max_by_key(|(at, _)| *at) {
        return Some(claim);
    }
    let incumbent = claims.iter().min_by_key(|claim| (claim.since(key), &claim.owner))?;
    let rivals = claims.iter().filter(|claim| claim.tenant == incumbent.tenant);
    rivals.min_by_key(|claim| (Reverse(claim.content.policy.priority), claim.since(key), &claim.owner))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use slicefed_crds::work::Policy;

    use super::*;

    fn claim(sequence: u64, tenant: u8, priority: i32) -> Arc<Desired> {
        let id: Id = format!("bundle/t{tenant}/w{sequence}").parse().unwrap();
        let terms = Terms { since: Stamp { epoch: 1, sequence }, ..Terms::default() };
        let content = Content::new(Policy { priority, ..Policy::default() }, Vec::new());
        Arc::new(Desired { tenant: Some(id.namespace.clone()), terms, ..Desired::new(Owner::Work(id), content) })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_winner_ignores_arrival_order_and_no_tenant_outbids_another(
            wishes in prop::collection::vec((0u8..2, -1..2), 1..6),
            seed: u64,
        ) {
            let key = "ConfigMap/a/b".parse().unwrap();
            let by_age: Vec<_> = wishes.iter().zip(0..).map(|((tenant, priority), age)| claim(age, *tenant, *priority)).collect();
            let mut shuffled = by_age.clone();
            fastrand::Rng::with_seed(seed).shuffle(&mut shuffled);
            let best = wishes.iter().filter(|(tenant, _)| *tenant == wishes[0].0).max().unwrap();
            let expected = &by_age[wishes.iter().position(|wish| wish == best).unwrap()];
            prop_assert_eq!(&winner(&shuffled, &key).unwrap().owner, &expected.owner);
        }
    }
}
