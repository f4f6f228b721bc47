//! What one cluster of a core holds.

use std::{collections::BTreeSet, sync::Arc};

use slicefed_crds::{
    hub::Id,
    provider::Provider,
    spoke::Role,
    values::{Name, Tac},
};

use super::{Allocator, stuck};
use crate::{
    render::Core,
    state::{ClusterRef, CoreSite, Pending, Wait, World},
};

const AMF_SETS: std::ops::RangeInclusive<u16> = 1..=1023;

impl Allocator {
    /// `serving` is what the cluster has been told.
    pub fn core(
        &mut self,
        world: &World,
        id: &Id,
        core: &Core,
        cluster: ClusterRef,
        serving: Option<&CoreSite>,
    ) -> Result<CoreSite, Wait> {
        let (work, name) = (&world.works[id], cluster.name());
        let held = work.versions_at(name).find_map(|version| version.core.as_ref());
        let amf_set = held.map(|held| held.amf_set).or_else(|| {
            let others = work.sites.keys().chain(work.pending.keys()).flat_map(|other| work.versions_at(other));
            let taken: BTreeSet<u16> = others.filter_map(|version| Some(version.core.as_ref()?.amf_set)).collect();
            AMF_SETS.into_iter().find(|set| !taken.contains(set))
        });
        let amf_set =
            amf_set.ok_or_else(|| stuck("spec.placement", format!("a core has at most {} AMFs", AMF_SETS.end())))?;
        let drafted_home = |(other, pending): (&Name, &Pending)| {
            other != name && pending.draft().and_then(|draft| draft.core.as_ref()).is_some_and(|site| site.is_home)
        };
        let is_home = match world.core_sites(id).find(|(.., site)| site.is_home) {
            Some((home, ..)) => home == name,
            None => !work.pending.iter().any(drafted_home),
        };
        if !is_home && work.wiring.nrf.is_none() {
            return Err(Wait::Nrf(id.clone()));
        }

        let mut served = work.wiring.served.clone();
        served.tacs.extend(&core.tacs);
        let mut all_tacs: BTreeSet<Tac> = served.tacs.union(&work.wiring.tacs_elsewhere).copied().collect();
        if is_home {
            served.tacs.retain(|tac| core.tacs.contains(tac) || !work.wiring.tacs_elsewhere.contains(tac));
        } else {
            (served.tacs, served.central_smfs, all_tacs) =
                (cluster.spec.site.tacs.clone(), Vec::new(), BTreeSet::new());
        }
        // A site that has left is no reason to restart anything. It is dropped with the next change that is.
        let covers = |serving: &&CoreSite| {
            let old = &serving.served;
            serving.declared_tacs == core.tacs
                && old.slices == served.slices
                && old.tacs.is_superset(&served.tacs)
                && old.smfs >= served.smfs
                && serving.all_tacs.is_superset(&all_tacs)
        };
        if let Some(serving) = serving.filter(covers) {
            (served.tacs, served.smfs, all_tacs) =
                (serving.served.tacs.clone(), serving.served.smfs, serving.all_tacs.clone());
        }
        let most = core.provider.amf_tacs(core.plmns.len(), served.slices.len());
        let tacs = if core.provider == Provider::Free5gc { all_tacs.len() } else { served.tacs.len() };
        if tacs > most && core.images.contains_key(&Role::Amf) {
            return Err(stuck(
                "spec.tacs",
                format!("the core would get {tacs} TACs, and cannot take more than {most}"),
            ));
        }
        let addresses =
            self.addresses(world, cluster, &core.roles(is_home), held.map_or(&[], |held| &held.addresses))?;
        Ok(CoreSite {
            is_home,
            amf_set,
            addresses,
            served: Arc::new(served),
            all_tacs,
            declared_tacs: core.tacs.clone(),
        })
    }
}
