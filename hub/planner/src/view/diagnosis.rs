//! Follows a session's path at a site, to find the hop that fails.

use slicefed_crds::{
    condition::Truth,
    hub::{Id, Kind},
    spoke::Role,
    values::{Dnn, Name, Tac},
    view::{Diagnosis, Hop, SiteState},
    work::Reading,
};

use super::sites::describe_link;
use crate::{
    command::Rejected,
    render::Slice,
    state::{Link, World},
};

/// Narrows a slice to some of its sites.
#[derive(Clone, Debug, Default)]
pub struct SiteFilter {
    pub cluster: Option<Name>,
    pub tac: Option<Tac>,
    pub dnn: Option<Dnn>,
}

fn hop(name: impl ToString, works: Truth, message: impl Into<String>) -> Hop {
    Hop { name: name.to_string(), works, message: message.into() }
}

fn function_hop(role: Role, reading: Option<&Reading>, silence: &str) -> Hop {
    match reading {
        Some(reading) if reading.deployed => hop(role, Truth::True, "its pod is available"),
        Some(reading) => hop(role, Truth::False, &reading.message),
        None => hop(role, Truth::Unknown, silence),
    }
}

impl World {
    pub(super) fn find_slice(&self, id: &Id) -> Result<Slice, Rejected> {
        let not_a_slice = || {
            Rejected::Invalid(format!(
                "{} is not a slice whose core and template exist; name a NetworkIntent",
                id.argument()
            ))
        };
        self.find(id)?;
        self.slice(id).filter(|_| id.kind == Kind::NetworkIntent).ok_or_else(not_a_slice)
    }

    /// With a cluster or a TAC, also for a cluster that the slice is not on.
    pub(super) fn sites_matching(&self, id: &Id, filter: &SiteFilter) -> Result<Vec<Name>, Rejected> {
        let is_on = |name: &Name| self.works[id].sites.contains_key(name) || self.works[id].pending.contains_key(name);
        let matching = self.clusters().filter(|cluster| {
            filter.cluster.as_ref().is_none_or(|name| name == cluster.name())
                && filter.tac.is_none_or(|tac| cluster.spec.site.tacs.contains(&tac))
        });
        let (on, off): (Vec<_>, Vec<_>) = matching.map(|cluster| cluster.name().clone()).partition(is_on);
        match (on.is_empty(), off.is_empty(), filter.tac, &filter.cluster) {
            (true, true, Some(tac), _) => {
                Err(Rejected::NotFound(format!("no such cluster has TAC {} in spec.site.tacs", tac.get())))
            }
            (true, true, _, Some(name)) => Err(Rejected::NotFound(format!("cluster/{name} was not found"))),
            (true, ..) => Ok(off),
            _ => Ok(on),
        }
    }

    pub fn diagnose(&self, id: &Id, filter: &SiteFilter, now: jiff::Timestamp) -> Result<Vec<Diagnosis>, Rejected> {
        let (slice, placement) = (self.find_slice(id)?, self.explain(id, now)?);
        let (service, shared) = (self.service(id), self.shared_hops(id));
        let diagnoses = self.sites_matching(id, filter)?.into_iter().map(|cluster| {
            let explained =
                placement.iter().find(|explained| explained.cluster == cluster).expect("every cluster is explained");
            let mut hops = vec![hop("Placement", explained.chosen.into(), &explained.message)];
            let Some(site) = explained.site.as_ref().filter(|_| explained.chosen) else {
                return Diagnosis { cluster, hops };
            };
            if let (Some(asked), Ok(own)) = (&filter.dnn, slice.dnn_at(&cluster)) {
                hops.push(hop("DNN", (*asked == own).into(), format!("the site serves {own}")));
            }
            // The slice may well run on without its agent.
            let link = self.link(&cluster);
            hops.push(hop(
                "Agent",
                if *link == Link::Connected { Truth::True } else { Truth::Unknown },
                describe_link(link),
            ));
            let readings = self.readings(id, &cluster);
            let is_stuck = site.revision.is_none()
                || (site.state == SiteState::Failed && readings.iter().all(|reading| reading.deployed));
            hops.extend(is_stuck.then(|| hop("Delivery", Truth::False, &site.message)));

            let (smf, silence) = (self.smf_reading(id, &slice, &cluster), "nothing has been reported of it");
            hops.push(function_hop(Role::Upf, readings.iter().find(|reading| reading.role == Role::Upf), silence));
            hops.push(function_hop(Role::Smf, smf, silence));
            let association = smf.and_then(|smf| smf.association.as_ref());
            hops.push(association.map_or(hop("N4", Truth::Unknown, silence), |association| {
                hop("N4", association.status, &association.message)
            }));
            hops.extend(shared.iter().cloned());
            hops.push(hop("Slice list", service.0, &service.2));
            hops.extend(self.amf_hop(id, &cluster));
            hops.push(hop(
                "Outside",
                Truth::Unknown,
                format!(
                    "gNBs, subscriber records and N6 routes are not checked; see `slicefed export {}`",
                    id.argument()
                ),
            ));
            Diagnosis { cluster, hops }
        });
        Ok(diagnoses.collect())
    }

    fn core_hop(&self, id: &Id, role: Role, cluster: Option<&Name>) -> Option<Hop> {
        let (core_id, core) = self.core_of(id)?;
        let reading =
            cluster.and_then(|cluster| self.readings(&core_id, cluster).iter().find(|reading| reading.role == role));
        Some(function_hop(
            role,
            reading,
            if core.runs(role) { "nothing has been reported of it" } else { "it runs outside slicefed" },
        ))
    }

    fn shared_hops(&self, id: &Id) -> Vec<Hop> {
        let Some((core_id, core)) = self.core_of(id) else { return Vec::new() };
        let home = self.core_sites(&core_id).find(|(.., site)| site.is_home).map(|(name, ..)| name);
        let roles = core
            .provider
            .shared_roles()
            .iter()
            .filter(|role| **role != Role::Amf && (core.runs(**role) || matches!(role, Role::Nrf | Role::Nssf)));
        roles.filter_map(|role| self.core_hop(id, *role, home)).collect()
    }

    /// The cluster whose AMF a site's gNBs use: its own, or else the core's first.
    pub(super) fn amf_cluster(&self, core: &Id, cluster: &Name) -> Option<&Name> {
        self.core_sites(core)
            .filter(|(name, _, site)| *name == cluster || site.is_home)
            .max_by_key(|(name, ..)| *name == cluster)
            .map(|(name, ..)| name)
    }

    fn amf_hop(&self, id: &Id, cluster: &Name) -> Option<Hop> {
        self.core_hop(id, Role::Amf, self.amf_cluster(&self.core_of(id)?.0, cluster))
    }
}
