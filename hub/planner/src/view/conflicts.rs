//! Conflicts are derived from what is known now, so each clears as soon as its cause goes.

use jiff::Timestamp;
use slicefed_crds::{
    hub::Id,
    values::Name,
    view::Conflict,
    work::{Clash, ConflictKind},
};

use crate::{
    plan::reserved,
    state::{Fate, Stray, World},
};

impl World {
    pub fn conflicts(&self, now: Timestamp) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for (cluster, observed) in &self.observed {
            for (work, seen) in &observed.reports {
                conflicts
                    .extend(seen.report.outcome.conflicts.iter().map(|clash| self.over_object(cluster, work, clash)));
            }
            if let Some((other, _)) = observed.impostor.as_ref().filter(|(_, until)| *until > now) {
                let mut conflict = self.conflict(ConflictKind::DuplicateIdentity, cluster, None, "", other);
                conflict.message = format!("{other} presents this cluster's identity, and is refused");
                conflict.remedy =
                    "delete the Secret slicefed-identity in the copy, and join it under a name of its own".into();
                conflicts.push(conflict);
            }
        }
        for (cluster, strays) in &self.strays {
            let undecided =
                strays.iter().filter(|(_, stray)| matches!(stray.fate, Fate::Undecided | Fate::Removing(_)));
            conflicts.extend(undecided.filter_map(|(work, stray)| self.over_work(cluster, work, stray)));
        }
        conflicts.extend(self.overlaps());
        conflicts
    }

    fn conflict(&self, kind: ConflictKind, cluster: &Name, work: Option<&Id>, subject: &str, other: &str) -> Conflict {
        Conflict {
            name: format!("{:.10}", self.key.digest_json("conflict", &(kind, cluster, work, subject))),
            kind,
            cluster: cluster.clone(),
            work: work.cloned(),
            other: other.to_owned(),
            object: None,
            field: String::new(),
            message: String::new(),
            remedy: String::new(),
        }
    }

    fn over_object(&self, cluster: &Name, work: &Id, clash: &Clash) -> Conflict {
        let conflict = self.conflict(clash.kind, cluster, Some(work), &clash.object.to_string(), &clash.other);
        let resolve = format!("`slicefed resolve {}", conflict.name);
        let is_child = self.site(work, cluster).is_none_or(|site| site.current.content.get(&clash.object).is_none());
        let remedy = match clash.kind {
            ConflictKind::Ownership | ConflictKind::Preexisting | ConflictKind::Immutable if is_child => {
                "remove the object from the cluster, or from the other work".into()
            }
            ConflictKind::Ownership => format!("make the two agree, raise spec.priority, or let this one win with {resolve} --overwrite`"),
            ConflictKind::Preexisting => format!("remove the object, set `adopt: Always`, or take it over with {resolve} --adopt`"),
            ConflictKind::Immutable => {
                format!("undo the change, set `onImmutableChange: Recreate`, or delete and create the object with {resolve} --recreate`")
            }
            ConflictKind::Contested => "stop the other controller, or list the field under spec.ignoreFields".into(),
            _ => "put the object back, or let slicefed repair it: set `onDrift: Repair`, and resume repair if it is paused".into(),
        };
        Conflict {
            object: Some(clash.object.clone()),
            field: clash.field.clone(),
            message: clash.to_string(),
            remedy,
            ..conflict
        }
    }

    fn over_work(&self, cluster: &Name, work: &Id, stray: &Stray) -> Option<Conflict> {
        let is_planned = self.works.get(work).is_some_and(|work| work.pending.contains_key(cluster));
        let (kind, message, choices) = match (stray.holding.removed, is_planned) {
            (true, false) => return None,
            (true, true) => (
                ConflictKind::RemovedSince,
                "was removed, on an order that this hub has lost",
                "--adopt` to leave it so, or `--overwrite` to send it again",
            ),
            (false, true) => (
                ConflictKind::NewerRevision,
                "runs at a revision that this hub has lost",
                "--adopt` to keep it, `--overwrite` to send the hub's version, or `--remove`",
            ),
            (false, false) => (
                ConflictKind::UnknownWork,
                "runs, but this hub did not place it there",
                "--adopt` to keep it, or `--remove`",
            ),
        };
        let conflict = self.conflict(kind, cluster, Some(work), "", &format!("revision {}", stray.holding.revision));
        if matches!(stray.fate, Fate::Removing(_)) {
            let remedy = "wait for the cluster to confirm, or forget the cluster".into();
            return Some(Conflict { message: format!("{work} is being removed"), remedy, ..conflict });
        }
        let cordon = if self.cluster(cluster)?.spec.cordoned { "uncordon the cluster and " } else { "" };
        let remedy = format!("{cordon}apply its latest file, or run `slicefed resolve {} {choices}", conflict.name);
        Some(Conflict { message: format!("{work} {message}"), remedy, ..conflict })
    }

    /// A hub that lost history may have handed out a pool before it learnt who held it.
    fn overlaps(&self) -> Vec<Conflict> {
        if self.lineage.past.is_empty() && self.strays.is_empty() {
            return Vec::new();
        }
        let mut pools: Vec<_> = reserved(self)
            .flat_map(|(work, cluster, held)| held.pools().map(move |pool| (pool, work, cluster)))
            .collect();
        // Where a cluster holds a lost revision, the pool in the hub's own plan is not in use.
        pools.retain(|(pool, work, cluster)| {
            let receipt = |stray: &Stray| stray.holding.receipt.as_ref().map(|receipt| receipt.allocation.ue_pool);
            self.blocking_stray(work, cluster).is_none_or(|stray| receipt(stray) == Some(*pool))
        });
        pools.sort_unstable();
        pools.dedup();
        let (mut widest, mut conflicts) = (None::<(slicefed_crds::values::Cidr, &Id, &Name)>, Vec::new());
        for (pool, work, cluster) in pools {
            match widest.filter(|(earlier, ..)| earlier.overlaps(pool)) {
                Some((_, other, place)) if (other, place) == (work, cluster) => {}
                Some((theirs, other, place)) => conflicts.push(Conflict {
                    field: "/spec/uePool".into(),
                    message: format!("the UE pool {pool} of {work} overlaps {theirs} of {other} on {place}"),
                    remedy: "take one of the two off its cluster; placed again, it gets a new pool".into(),
                    ..self.conflict(
                        ConflictKind::AddressOverlap,
                        cluster,
                        Some(work),
                        "",
                        &format!("{other} on {place}"),
                    )
                }),
                None => widest = Some((pool, work, cluster)),
            }
        }
        conflicts
    }
}
