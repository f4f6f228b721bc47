//! Finds free ranges.

use std::collections::{BTreeMap, HashMap};

use slicefed_crds::values::Cidr;

pub(super) struct Space {
    /// Disjoint spans of slots: start to end.
    used: BTreeMap<u64, u64>,
    /// For a range and a size, the address below which no such pool is free.
    searched: HashMap<(Cidr, u64), u64>,
}

impl Space {
    pub fn using(pools: impl Iterator<Item = Cidr>) -> Self {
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

    /// The lowest free pool of `size` slots in `ranges` that keeps clear of `avoid`.
    pub fn carve(&mut self, ranges: &[Cidr], size: u64, avoid: &[Cidr]) -> Option<Cidr> {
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
