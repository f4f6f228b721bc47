//! Slices with their core: the catalog, allocation, admission, shared functions and hand-over.
//!
//! Faults that users of the cores have reported, and the test that shows each prevented or flagged:
//!
//! | Report on GitHub | Test |
//! |---|---|
//! | open5gs/open5gs#2557, nephio-project/nephio#243 | `each_site_has_its_own_smf_pool_and_tacs_from_one_allocation` |
//! | open5gs/open5gs#1906 | `a_core_without_a_plain_slice_is_flagged` |
//! | open5gs/open5gs#894, open5gs/open5gs#3766 | `the_hand_over_matches_the_core_and_says_what_nothing_enforces` |
//! | open5gs/open5gs#2760 | `limits_that_would_crash_a_core_are_refused`, and the agent's Open5GS tests |
//! | free5gc/free5gc#906 | `overlapping_pools_never_reach_a_cluster` |
//! | Orange-OpenSource/towards5gs-helm#59 | `a_free5gc_slice_waits_for_gtp5g_and_refuses_one_that_does_not_fit` |
//! | Orange-OpenSource/towards5gs-helm#24, Gradiant/5g-charts#112 | `a_central_smf_lists_the_upf_of_every_site` |

mod admission;
mod allocation;
mod catalog;
mod core;
mod evidence;

use serde_json::{Value, json};
use slicefed_crds::{
    condition::{self, Condition},
    hub::{Id, Kind},
    work::Allocation,
};

use super::{documents::*, sim::Sim};

/// On the clusters of the region `north` and `south`.
fn intent(name: &str, sd: &str) -> Value {
    let placement = json!({"clusterSelector": {"matchExpressions": [{"key": "region", "operator": "In", "values": ["north", "south"]}]}});
    object(
        Kind::NetworkIntent,
        name,
        json!({"template": "urllc", "snssai": {"sd": sd}, "dnn": name, "placement": placement}),
    )
}

fn site(cluster: &str, site: Value) -> Value {
    object(Kind::Cluster, cluster, json!({"site": site}))
}

/// The core `default`, run by slicefed on `central-0`.
fn managed_core(fields: Value) -> Value {
    let spec = json!({"plmns": [{"mcc": "001", "mnc": "01"}], "placement": {"clusterNames": ["central-0"]}});
    with(object(Kind::MobileCore, "default", spec), fields)
}

fn core_id() -> Id {
    Id::global(Kind::MobileCore, &name("default"))
}

impl Sim {
    /// Edges with the TAC of their number, and a core that runs.
    fn with_core(edges: usize, core: Value) -> Self {
        let mut sim = Self::new(edges);
        sim.join("central-0", "centre");
        (1..=edges).for_each(|number| drop(sim.apply(&site(&format!("edge-{number}"), json!({"tacs": [number]})))));
        sim.deploy(&managed_core(core));
        sim
    }

    /// The spec of an object that a cluster has been ordered to hold, or null.
    fn ordered(&self, work: &Id, cluster: &str, object: &str) -> Value {
        let objects = &self.world.works[work].sites[cluster].current.content.objects;
        objects.iter().find(|own| own.key().name == object).map_or(Value::Null, |own| own.to_value()["spec"].take())
    }

    fn shared(&self, role: &str) -> Value {
        self.ordered(&core_id(), "central-0", &format!("default-{role}"))
    }

    fn allocation(&self, work: &Id, cluster: &str) -> Allocation {
        self.world.works[work].sites[cluster].current.allocation.clone().unwrap()
    }

    fn condition(&self, work: &Id, kind: &str) -> Condition {
        condition::find(&self.status(work).conditions, kind).unwrap().clone()
    }

    #[track_caller]
    fn refuses(&mut self, document: &Value, parts: &[&str]) {
        let (before, refusal) = (self.world.clone(), self.try_apply(document).unwrap_err());
        assert!(parts.iter().all(|part| refusal.contains(part)), "{refusal}");
        assert!(self.world == before, "a refused apply changed something");
    }

    fn delete(&mut self, id: &Id) {
        self.change(|world, now| world.delete(std::slice::from_ref(id), now)).unwrap();
    }
}
