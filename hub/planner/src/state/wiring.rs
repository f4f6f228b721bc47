//! How slices and their core know of each other.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use slicefed_crds::{
    hub::Id,
    spoke::NetworkFunctionSpec,
    values::{Dnn, HttpUri, Name, Snssai, Tac},
    work::{Address, Allocation, Digest},
};

/// Room for SMFs grows in steps this large or larger, so that it seldom restarts the AMF.
const SMF_STEP: usize = 64;

/// What shared functions must know: of one slice, or of all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Served {
    /// In order. DNNs are listed only for a provider whose AMF needs them.
    pub slices: Vec<(Snssai, BTreeSet<Dnn>)>,
    pub tacs: BTreeSet<Tac>,
    pub central_smfs: Vec<NetworkFunctionSpec>,
    /// How many SMFs register with the NRF.
    pub smfs: usize,
}

impl Served {
    pub fn dnns(&self, snssai: &Snssai) -> Option<&BTreeSet<Dnn>> {
        self.slices.binary_search_by_key(&snssai, |(own, _)| own).ok().map(|index| &self.slices[index].1)
    }

    /// Whatever the order of `parts`, the result is the same.
    pub fn union<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut all, mut slices) = (Self::default(), BTreeMap::<_, BTreeSet<_>>::new());
        for part in parts {
            part.slices
                .iter()
                .for_each(|(snssai, dnns)| slices.entry(snssai.clone()).or_default().extend(dnns.iter().cloned()));
            if !part.tacs.is_subset(&all.tacs) {
                all.tacs.extend(&part.tacs);
            }
            all.central_smfs.extend(part.central_smfs.iter().cloned());
            all.smfs += part.smfs;
        }
        all.central_smfs.sort_by_key(|function| function.smf.as_ref().map(|smf| smf.snssai.clone()));
        Self { slices: slices.into_iter().collect(), smfs: all.smfs.max(SMF_STEP).next_power_of_two(), ..all }
    }
}

/// A core's inputs that no user writes. It is derived from stored sites, never from who is connected.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wiring {
    /// Without one, the next cluster to be rendered becomes it.
    pub has_home: bool,
    /// Absent until the NRF has an address.
    pub nrf: Option<HttpUri>,
    /// What each slice that runs needs of the shared functions.
    pub offers: BTreeMap<Id, Arc<Served>>,
    /// Their union.
    pub served: Served,
    /// Those that the AMFs of other clusters serve, and the first cluster's therefore need not.
    pub tacs_elsewhere: BTreeSet<Tac>,
    /// Names all that content is made from: everything but `offers`.
    pub digest: Digest,
}

/// What a core holds in one cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoreSite {
    /// One cluster, the home, has every shared function. Any other has an AMF alone.
    pub is_home: bool,
    pub amf_set: u16,
    pub addresses: Vec<Address>,
    /// `tacs` are this cluster's AMF's own.
    pub served: Arc<Served>,
    /// Those of the whole network, for the NSSF.
    pub all_tacs: BTreeSet<Tac>,
    /// Those that the core's spec listed.
    pub declared_tacs: BTreeSet<Tac>,
}

/// What a removed site held. Routes, caches and stray packets may still name it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quarantined {
    pub cluster: Name,
    pub allocation: Option<Allocation>,
    pub addresses: Vec<Address>,
    pub until: Timestamp,
}
