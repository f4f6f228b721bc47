//! Carves UE pools. What is in use is derived from the plan, so there is no second record to disagree with it.

use std::collections::{BTreeMap, HashMap};

use slicefed_crds::{
    hub::Id,
    values::{Cidr, Name},
    work::Allocation,
};

use crate::state::{Link, World};

/// Every allocation that a cluster holds, may return to, or is about to get.
pub(crate) fn reserved(world: &World) -> impl Iterator<Item = (&Id, &Name, &Allocation)> {
    let planned = world.works.iter().flat_map(|(id, work)| {
        let ordered =
            work.sites.iter().flat_map(|(cluster, site)| site.versions().map(move |version| (cluster, version)));
        let drafted = work.pending.iter().filter_map(|(cluster, pending)| Some((cluster, pending.draft()?)));
        ordered.chain(drafted).filter_map(move |(cluster, version)| Some((id, cluster, version.allocation.as_ref()?)))
    });
    let signed = world.strays.iter().flat_map(|(cluster, strays)| {
        strays.iter().filter_map(move |(id, stray)| Some((id, cluster, &stray.holding.receipt.as_ref()?.allocation)))
    });
    planned.chain(signed)
}

/// Lives for one replan, and reads the world only if it is asked for a pool.
#[derive(Default)]
pub(super) struct Allocator {
    space: Option<Space>,
    awaited: Option<Option<Name>>,
}

impl Allocator {
    /// A cluster that may hold addresses of which this hub knows nothing. A hub cannot tell that its
    /// store is an old copy, so after any start it first gives every agent a moment to speak.
    pub fn awaited(&mut self, world: &World) -> Option<Name> {
        let expected =
            || world.observed.iter().find(|(_, observed)| observed.link == Link::Expected).map(|(name, _)| name);
        self.awaited.get_or_insert_with(|| world.lineage.unheard.get_min().or_else(expected).cloned()).clone()
    }

    /// The lowest free pool for `ues` in `ranges` that keeps clear of `avoid`.
    pub fn carve(&mut self, world: &World, ranges: &[Cidr], ues: usize, avoid: &[Cidr]) -> Option<Cidr> {
        let space = self.space.get_or_insert_with(|| Space::using(reserved(world).map(|(_, _, held)| held.ue_pool)));
        space.carve(ranges, (ues as u64 + 3).next_power_of_two(), avoid)
    }
}

struct Space {
    /// Disjoint spans of addresses: start to end.
    used: BTreeMap<u64, u64>,
    /// For a range and a size, the address below which no such pool is free.
    searched: HashMap<(Cidr, u64), u64>,
}

impl Space {
    fn using(pools: impl Iterator<Item = Cidr>) -> Self {
        let mut spans: Vec<_> = pools.map(|pool| (pool.range().start, pool.range().end)).collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        Self { used: spans.into_iter().collect(), searched: HashMap::new() }
    }

    fn carve(&mut self, ranges: &[Cidr], size: u64, avoid: &[Cidr]) -> Option<Cidr> {
        for range in ranges {
            let searched = self.searched.entry((*range, size)).or_insert(range.range().start);
            let (mut start, mut full_so_far) = (*searched, true);
            while start + size <= range.range().end {
                let pool = Cidr::spanning(start, size)?;
                let used = self.used.range(..start + size).next_back().map(|(_, end)| *end).filter(|end| *end > start);
                let avoided = || avoid.iter().find(|other| other.overlaps(pool)).map(|other| other.range().end);
                full_so_far &= used.is_some();
                let Some(end) = used.or_else(avoided) else {
                    self.used.insert(start, start + size);
                    return Some(pool);
                };
                start = end.next_multiple_of(size);
                if full_so_far {
                    *searched = start;
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pool() -> impl Strategy<Value = Cidr> {
        (0u64..1024, 2u32..8).prop_map(|(start, power)| Cidr::spanning(start >> power << power, 1 << power).unwrap())
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn it_finds_the_lowest_free_pool_whenever_there_is_one(
            mut taken in prop::collection::vec(pool(), 0..12),
            requests in prop::collection::vec((2u32..8, prop::collection::vec(pool(), 0..3)), 1..30),
        ) {
            let mut space = Space::using(taken.iter().copied());
            for (power, avoid) in requests {
                let expected = (0..1024).step_by(1 << power).filter_map(|start| Cidr::spanning(start, 1 << power))
                    .find(|pool| taken.iter().chain(&avoid).all(|other| !other.overlaps(*pool)));
                prop_assert_eq!(space.carve(&[Cidr::spanning(0, 1024).unwrap()], 1 << power, &avoid), expected);
                taken.extend(expected);
            }
        }
    }
}
