//! What is known of a slice beyond the health of its pods.

use jiff::Timestamp;
use slicefed_crds::{
    condition::{READY, Truth},
    hub::{Id, Kind, Qos, SmfPlacement, Spec},
    spoke::Role,
    values::{BitRate, Name},
    view::{Phase, SourceStatus},
    work::{Association, Health, Reading},
};

use super::sources::condition;
use crate::{
    render::{Slice, template_of},
    state::{Served, Wait, World},
};

/// The attributes that are asked for and that nothing enforces: each one's name, value and the reason.
pub(super) fn unenforced(qos: &Qos) -> Vec<(&'static str, String, &'static str)> {
    const IN_SUBSCRIBERS: &str = "it takes effect only through subscriber records, which slicefed does not write";
    const NOT_POLICED: &str = "it is signalled only through subscriber records, and Open5GS's UPF does not police it";
    const ADMISSION: &str = "it counts against the site's capacity, and reserves nothing on any link";
    let guaranteed = |rate: BitRate| (rate.0 > 0).then(|| rate.to_string());
    let attributes = [
        ("fiveQi", Some(qos.five_qi.to_string()), IN_SUBSCRIBERS),
        ("arpPriority", Some(qos.arp_priority.to_string()), IN_SUBSCRIBERS),
        ("uplinkPerUE", Some(qos.uplink_per_ue.to_string()), NOT_POLICED),
        ("downlinkPerUE", Some(qos.downlink_per_ue.to_string()), NOT_POLICED),
        ("guaranteedUplink", guaranteed(qos.guaranteed_uplink), ADMISSION),
        ("guaranteedDownlink", guaranteed(qos.guaranteed_downlink), ADMISSION),
        ("latencyMs", qos.latency_ms.map(|latency| latency.to_string()), "it is recorded only"),
        (
            "sharing",
            Some(format!("{:?}", qos.sharing)),
            "every slice has its own SMF and UPF, and shares the AMF and the RAN",
        ),
    ];
    attributes.into_iter().filter_map(|(name, value, reason)| Some((name, value?, reason))).collect()
}

impl World {
    pub(crate) fn slice(&self, id: &Id) -> Option<Slice> {
        let Spec::NetworkIntent(intent) = &*self.objects.get(id)?.spec else { return None };
        Slice::resolve(self, id, intent).ok()
    }

    /// What a connected cluster says of the functions of a work's latest order.
    pub(crate) fn readings(&self, id: &Id, cluster: &Name) -> &[Reading] {
        let outcome = self.site(id, cluster).and_then(|site| self.outcome(id, cluster, site.order));
        outcome.map_or(&[], |outcome| &outcome.functions)
    }

    /// The reading of the SMF that serves a site, wherever it runs.
    pub(crate) fn smf_reading(&self, id: &Id, slice: &Slice, cluster: &Name) -> Option<&Reading> {
        if slice.topology.smf == SmfPlacement::PerSite {
            return self.readings(id, cluster).iter().find(|reading| reading.role == Role::Smf);
        }
        let (core, _) = self.core_of(id)?;
        let (home, ..) = self.core_sites(&core).find(|(.., site)| site.is_home)?;
        let name = crate::render::central_smf_name(&core.name, &slice.snssai);
        self.readings(&core, home).iter().find(|reading| reading.name == name)
    }

    /// Whether the shared functions that have been Ready know all that `offer` needs.
    pub(crate) fn serves(&self, core: &Id, offer: &Served) -> bool {
        let proven: Option<Vec<_>> = self.core_sites(core).map(|(_, site, _)| site.proven()?.core.as_ref()).collect();
        proven.is_some_and(|sites| {
            let lists = |served: &Served| {
                offer.slices.iter().all(|(snssai, dnns)| served.dnns(snssai).is_some_and(|own| own.is_superset(dnns)))
            };
            sites.iter().all(|site| lists(&site.served))
                && sites.iter().any(|site| {
                    site.is_home && offer.central_smfs.iter().all(|smf| site.served.central_smfs.contains(smf))
                })
                && offer.tacs.iter().all(|tac| sites.iter().any(|site| site.served.tacs.contains(tac)))
        })
    }

    /// Whether the NSSF and the AMF name the slice: a truth, a reason and a message.
    pub(super) fn service(&self, id: &Id) -> (Truth, &'static str, String) {
        let Some((core_id, core)) = self.core_of(id).filter(|(_, core)| core.placement.is_some()) else {
            return (
                Truth::Unknown,
                "ExternalCore",
                "the AMF and NSSF run outside slicefed; add the slice to them".into(),
            );
        };
        let work = &self.works[&core_id];
        let Some(offer) = work.wiring.offers.get(id).filter(|offer| !offer.slices.is_empty()) else {
            return (
                Truth::False,
                "NotOffered",
                "the NSSF and AMF name a slice only while it has an SMF and a UPF that have been Ready".into(),
            );
        };
        let restart = work.pending.values().find(|pending| matches!(pending.wait, Wait::Restart(_)));
        match (self.serves(&core_id, offer), restart) {
            (true, _) if core.runs(Role::Amf) && core.runs(Role::Nssf) => {
                (Truth::True, "Served", "the NSSF and AMF have been Ready with it in their configuration".into())
            }
            (true, _) => {
                (Truth::Unknown, "ExternalCore", "the AMF or NSSF runs outside slicefed; add the slice to it".into())
            }
            (false, Some(pending)) => {
                (Truth::False, "AwaitingRestart", super::sites::describe_wait(&core_id, &pending.wait))
            }
            (false, None) => {
                let status = self.source_status(&core_id, false);
                let cause = status
                    .conditions
                    .iter()
                    .find(|condition| condition.kind == READY)
                    .map_or("", |ready| &ready.message);
                let reason = if status.rollout.phase == Phase::RolledBack { "CoreRolledBack" } else { "AwaitingCore" };
                (Truth::False, reason, format!("waiting for {core_id}: {cause}"))
            }
        }
    }

    /// Adds a slice's own conditions, and holds Ready back until the core serves it.
    pub(super) fn add_slice_status(&self, id: &Id, status: &mut SourceStatus, since: Option<Timestamp>) {
        let (Some(slice), object, work) = (self.slice(id), &self.objects[id], &self.works[id]) else { return };
        status.snssai = Some(slice.snssai.to_string());
        status.unenforced = unenforced(&slice.qos).into_iter().map(|(name, ..)| format!("qos.{name}")).collect();

        let (mut deployed, mut associated, mut doubt, mut without_tacs) = (0, 0, None::<(&Name, &Association)>, 0);
        let mut in_use = 0;
        for (cluster, site) in work.sites.iter().filter(|(_, site)| site.removal.is_none()) {
            let Some(outcome) = self.outcome(id, cluster, site.order) else { continue };
            let runs = |role| outcome.functions.iter().any(|reading| reading.role == role && reading.deployed);
            let smf = self.smf_reading(id, &slice, cluster);
            deployed += usize::from(outcome.health == Health::Ready || (runs(Role::Upf) && runs(Role::Smf)));
            let association = smf.and_then(|smf| smf.association.as_ref());
            in_use += usize::from(association.is_some_and(|association| association.has_sessions));
            match association {
                Some(association) if association.status == Truth::True => associated += 1,
                Some(association) if doubt.is_none_or(|(_, worst)| worst.status != Truth::False) => {
                    doubt = Some((cluster, association))
                }
                _ => {}
            }
        }
        if work.sites.len() > 1 && !slice.topology.dnn_per_site && !slice.topology.load_sharing {
            without_tacs = self
                .clusters()
                .filter(|cluster| cluster.spec.site.tacs.is_empty() && work.sites.contains_key(cluster.name()))
                .count();
        }
        let total = status.summary.total;
        let is_deployed = deployed == total && total > 0;
        let deployment = (
            is_deployed.into(),
            if is_deployed { "Deployed" } else { "NotDeployed" },
            format!("pods are available on {deployed} of {total} clusters"),
        );
        let association = match doubt {
            Some((cluster, Association { status: Truth::False, message, .. })) => {
                (Truth::False, "NotAssociated", format!("{cluster}: {message}"))
            }
            Some((_, Association { message, .. })) => (Truth::Unknown, "NoEvidence", message.clone()),
            None if associated == total && total > 0 => {
                (Truth::True, "Associated", "every SMF's own metrics count its UPFs as PFCP peers".into())
            }
            None => {
                (Truth::Unknown, "NoEvidence", format!("{associated} of {total} clusters have reported an association"))
            }
        };
        let service = self.service(id);
        if let Some(ready) =
            status.conditions.iter_mut().find(|condition| condition.kind == READY && condition.status == Truth::True)
        {
            match [&service, &association].into_iter().find(|(truth, ..)| *truth == Truth::False) {
                Some((_, reason, message)) => {
                    (ready.status, ready.reason, ready.message) = (Truth::False, (*reason).into(), message.clone())
                }
                None => {
                    let evidence =
                        if association.0 == Truth::True { "and associated" } else { "with no evidence of association" };
                    let served =
                        if service.0 == Truth::True { "the core names the slice" } else { "the core is not checked" };
                    ready.message = format!(
                        "on {}, the SMF and UPF pods are available, {evidence}; {served}; no UE session is checked",
                        super::clusters_in_words(total)
                    );
                }
            }
        }
        let usage = match in_use {
            0 => (Truth::Unknown, "NoEvidence", "no SMF is known to have a session, and slicefed opens none".into()),
            _ => (
                Truth::True,
                "Sessions",
                format!("the SMF's own metrics count sessions for {in_use} of {total} clusters"),
            ),
        };
        let own = [("Deployed", deployment), ("Associated", association), ("Served", service), ("InUse", usage)];
        status
            .conditions
            .extend(own.map(|(kind, (truth, reason, message))| condition(object, kind, truth, reason, message, since)));

        let lacks_multus = |name: &Name| {
            self.members.get(name).and_then(|member| member.facts.as_ref()).is_some_and(|facts| !facts.multus)
        };
        let mut attached = work.sites.iter().filter(|(_, site)| site.current.addresses().next().is_some());
        if let Some((cluster, _)) = attached.find(|(name, _)| lacks_multus(name)) {
            status.warnings.push(format!(
                "{cluster} has spec.site.networks but reports no Multus, so its functions would get no interfaces"
            ));
        }
        if without_tacs > 0 {
            status
                .warnings
                .push(format!("{without_tacs} site(s) have no spec.site.tacs, so their SMFs match UEs anywhere"));
        }
        if slice.snssai.sd.is_some() && !self.has_plain_slice(id, slice.snssai.sst) {
            status.warnings.push(format!(
                "the core has no slice with SST {} and no SD, so a UE or gNB that sends none is rejected",
                slice.snssai.sst
            ));
        }
    }

    fn has_plain_slice(&self, id: &Id, sst: u8) -> bool {
        let core = self.core_of(id).map(|(core, _)| core.name);
        self.of_kind(Kind::NetworkIntent).any(|(_, other)| match &*other.spec {
            Spec::NetworkIntent(other) if other.snssai.sd.is_none() && Some(&other.core) == core.as_ref() => {
                other.snssai.sst.or_else(|| template_of(self, other).ok().map(|template| template.sst)) == Some(sst)
            }
            _ => false,
        })
    }
}
