//! What others must set up for slices to carry traffic: gNBs, subscriber records and routes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use slicefed_crds::{
    hub::{Id, Kind, SessionType},
    provider::Provider,
    spoke::{Plane, Role},
    values::{BitRate, Dnn, Name, Snssai},
    view::{GnbSettings, HandOver, ReturnRoute, SubscriberFragment, Unenforced},
};

use super::{SiteFilter, slices::unenforced};
use crate::{command::Rejected, render::Slice, state::World};

impl World {
    /// For one intent, or for all.
    pub fn hand_over(&self, only: Option<&Id>, filter: &SiteFilter) -> Result<HandOver, Rejected> {
        only.map(|id| self.find_slice(id)).transpose()?;
        let (mut out, mut radio, mut asked) =
            (HandOver::default(), BTreeMap::<(Name, Id), BTreeSet<Snssai>>::new(), BTreeSet::new());
        for (id, _) in self.of_kind(Kind::NetworkIntent).filter(|(_, object)| !object.is_deleting()) {
            let (Some(slice), Some((core, _))) = (self.slice(id), self.core_of(id)) else { continue };
            let (is_asked, mut dnns) = (only.is_none_or(|only| only == id), BTreeSet::new());
            for cluster in self.sites_matching(id, filter)? {
                let Some(site) = self.site(id, &cluster).filter(|site| site.removal.is_none()) else { continue };
                let Some(held) = &site.current.allocation else { continue };
                // A gNB's list is replaced whole, so it names the site's other slices too.
                radio.entry((cluster.clone(), core.clone())).or_default().insert(held.snssai.clone());
                if is_asked {
                    let has_n6 = self.cluster(&cluster).is_some_and(|cluster| {
                        cluster.spec.site.networks.iter().any(|network| network.plane == Plane::N6)
                    });
                    let via = site.address(Role::Upf, Plane::N6).filter(|_| has_n6);
                    let route = |destination| ReturnRoute {
                        intent: id.clone(),
                        cluster: cluster.clone(),
                        dnn: held.dnn.clone(),
                        destination,
                        via,
                    };
                    out.routes.extend(held.pools().map(route));
                    dnns.insert(held.dnn.clone());
                    asked.insert((cluster, core.clone()));
                }
            }
            if !dnns.is_empty() {
                out.subscribers.push(SubscriberFragment { intent: id.clone(), fragment: subscriber(&slice, &dnns) });
                out.unenforced.extend(unenforced(&slice.qos).into_iter().map(|(name, value, reason)| Unenforced {
                    intent: id.clone(),
                    attribute: format!("qos.{name}"),
                    value,
                    reason: reason.into(),
                }));
            }
        }
        let gnbs =
            radio.into_iter().filter(|(site, _)| asked.contains(site)).filter_map(|((cluster, core), slices)| {
                Some(GnbSettings {
                    amf: self
                        .amf_cluster(&core, &cluster)
                        .and_then(|home| self.site(&core, home)?.address(Role::Amf, Plane::N2)),
                    plmns: self.core_of(&core)?.1.plmns.clone(),
                    tacs: self.cluster(&cluster)?.spec.site.tacs.iter().copied().collect(),
                    slices: slices.into_iter().collect(),
                    cluster,
                    core: core.name,
                })
            });
        out.gnbs = gnbs.collect();
        Ok(out)
    }
}

fn subscriber(slice: &Slice, dnns: &BTreeSet<Dnn>) -> Value {
    match slice.provider {
        Provider::Open5gs => open5gs_subscriber(slice, dnns),
        Provider::Free5gc => free5gc_subscriber(slice, dnns),
    }
}

/// An entry of `slice` in the `subscribers` collection.
fn open5gs_subscriber(slice: &Slice, dnns: &BTreeSet<Dnn>) -> Value {
    let rate = |BitRate(bits): BitRate| {
        let unit = (0..=4).rev().find(|unit| bits > 0 && bits.is_multiple_of(1000u64.pow(*unit))).unwrap_or(0);
        json!({"value": bits / 1000u64.pow(unit), "unit": unit})
    };
    let kind = match slice.session_type {
        SessionType::IPv4 => 1,
        SessionType::IPv6 => 2,
        SessionType::IPv4v6 => 3,
    };
    let qos = &slice.qos;
    // 1 is "disabled" for both.
    let arp = json!({"priority_level": qos.arp_priority, "pre_emption_capability": 1, "pre_emption_vulnerability": 1});
    let ambr = json!({"uplink": rate(qos.uplink_per_ue), "downlink": rate(qos.downlink_per_ue)});
    let mut entry = json!(slice.snssai);
    entry["default_indicator"] = json!(true);
    entry["session"] = dnns
        .iter()
        .map(|dnn| json!({"name": dnn, "type": kind, "qos": {"index": qos.five_qi, "arp": arp}, "ambr": ambr}))
        .collect();
    json!({"slice": [entry]})
}

/// The slice's parts of a subscriber, as the web console's API takes them.
fn free5gc_subscriber(slice: &Slice, dnns: &BTreeSet<Dnn>) -> Value {
    let (qos, snssai) = (&slice.qos, &slice.snssai);
    let settings = json!({
        "pduSessionTypes": {"defaultSessionType": "IPV4", "allowedSessionTypes": ["IPV4"]},
        "sscModes": {"defaultSscMode": "SSC_MODE_1", "allowedSscModes": ["SSC_MODE_1"]},
        "5gQosProfile": {"5qi": qos.five_qi, "arp": {"priorityLevel": qos.arp_priority, "preemptCap": "", "preemptVuln": ""}, "priorityLevel": qos.arp_priority},
        "sessionAmbr": {"uplink": qos.uplink_per_ue, "downlink": qos.downlink_per_ue},
    });
    // The UDR looks a DNN up with its dots as underscores, and the console escapes only the policy data itself.
    let by_dnn: Map<_, _> = dnns.iter().map(|dnn| (dnn.replace('.', "_"), settings.clone())).collect();
    let policies: Map<_, _> = dnns.iter().map(|dnn| (dnn.to_string(), json!({"dnn": dnn}))).collect();
    let key = format!("{:02x}{}", snssai.sst, snssai.sd.as_deref().unwrap_or_default());
    json!({
        "AccessAndMobilitySubscriptionData": {"nssai": {"defaultSingleNssais": [snssai]}},
        "SessionManagementSubscriptionData": [{"singleNssai": snssai, "dnnConfigurations": by_dnn}],
        "SmPolicyData": {"smPolicySnssaiData": {&key: {"snssai": snssai, "smPolicyDnnData": policies}}},
        "SmfSelectionSubscriptionData": {"subscribedSnssaiInfos": {key: {"dnnInfos": dnns.iter().map(|dnn| json!({"dnn": dnn})).collect::<Value>()}}},
    })
}
