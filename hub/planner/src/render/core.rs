//! The spoke objects of a core: its shared functions, configured for all its slices.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::Serialize;
use serde_json::json;
use slicefed_crds::{
    API_VERSION,
    hub::MobileCoreSpec,
    provider::Provider,
    spoke::{CORE_NAMESPACE, Exposure, NetworkFunctionSpec, Role, STAGE_ANNOTATION, ServedSlice},
    values::{Count, DatabaseUri, HttpUri, Image, Name, Plmn, Snssai, Tac},
    work::{Content, Manifest, ObjectKey},
};

use super::{interfaces, manifest, namespace};
use crate::state::{ClusterRef, CoreSite, Served};

/// Room for the shared functions themselves, among the peers that each must know.
const OWN_PEERS: usize = 64;

/// All of a core's spec that decides its content.
#[derive(Serialize)]
pub(crate) struct Core {
    name: Name,
    pub provider: Provider,
    /// The roles that slicefed runs.
    pub images: BTreeMap<Role, Image>,
    pub plmns: Vec<Plmn>,
    pub tacs: BTreeSet<Tac>,
    max_ues: Count,
    exposure: Exposure,
    nrf_uri: Option<HttpUri>,
    database_uri: DatabaseUri,
}

pub(crate) fn function_key(core: &Name, role: Role) -> ObjectKey {
    ObjectKey::new(API_VERSION, "NetworkFunction", CORE_NAMESPACE, &format!("{core}-{}", role.lowercase()))
}

pub(crate) fn central_smf_name(core: &Name, Snssai { sst, sd }: &Snssai) -> String {
    format!("{core:.48}-{sst}-{}-smf", sd.as_deref().unwrap_or("none"))
}

/// Whether going from one content to the other restarts a function that holds users of running slices.
pub(crate) fn drops_users(from: &Content, to: &Content) -> bool {
    let holds_users = |object: &&Manifest| {
        let key = object.key();
        key.kind == "NetworkFunction"
            && [Role::Amf, Role::Smf].iter().any(|role| key.name.ends_with(&format!("-{}", role.lowercase())))
    };
    from.objects.iter().filter(holds_users).any(|old| to.get(old.key()).is_some_and(|new| new != old))
}

/// Functions come up in this order, so that none is named before it is there.
fn stage(role: Role) -> u8 {
    match role {
        Role::Database => 0,
        Role::Nrf => 1,
        Role::Smf | Role::Upf => 3,
        Role::Nssf => 4,
        Role::Amf => 5,
        _ => 2,
    }
}

fn function(name: &str, spec: &NetworkFunctionSpec) -> Manifest {
    let metadata = json!({"name": name, "namespace": CORE_NAMESPACE, "annotations": {STAGE_ANNOTATION: stage(spec.role).to_string()}});
    manifest(json!({"apiVersion": API_VERSION, "kind": "NetworkFunction", "metadata": metadata, "spec": spec}))
}

impl Core {
    pub fn resolve(name: &Name, spec: &MobileCoreSpec) -> Self {
        let own_database = || {
            let (host, database) = (function_key(name, Role::Database).name, spec.provider.to_string().to_lowercase());
            format!("mongodb://{host}.{CORE_NAMESPACE}.svc:27017/{database}").parse().expect("a valid address")
        };
        Self {
            name: name.clone(),
            provider: spec.provider,
            images: spec
                .provider
                .shared_roles()
                .iter()
                .filter(|role| spec.runs(**role))
                .map(|role| (*role, spec.image(*role)))
                .collect(),
            plmns: spec.plmns.clone(),
            tacs: spec.tacs.iter().copied().collect(),
            max_ues: spec.max_ues,
            exposure: spec.exposure,
            nrf_uri: spec.nrf_uri.clone(),
            database_uri: spec.database_uri.clone().unwrap_or_else(own_database),
        }
    }

    pub fn roles(&self, is_home: bool) -> Vec<Role> {
        self.images.keys().copied().filter(|role| is_home || *role == Role::Amf).collect()
    }

    pub fn keys(&self) -> Vec<ObjectKey> {
        self.roles(true).into_iter().map(|role| function_key(&self.name, role)).collect()
    }

    /// Until the NRF has an address, only it and the database can be made.
    pub fn for_site(&self, cluster: ClusterRef, site: &CoreSite, nrf: Option<&HttpUri>) -> Vec<Manifest> {
        let roles = self
            .roles(site.is_home)
            .into_iter()
            .filter(|role| nrf.is_some() || matches!(role, Role::Database | Role::Nrf));
        let shared =
            roles.map(|role| function(&function_key(&self.name, role).name, &self.function(role, cluster, site, nrf)));
        let central = site.served.central_smfs.iter().filter(|_| nrf.is_some()).filter_map(|smf| {
            let name = central_smf_name(&self.name, &smf.smf.as_ref()?.snssai);
            Some(function(&name, &NetworkFunctionSpec { nrf_uri: nrf.cloned(), ..smf.clone() }))
        });
        shared.chain(central).chain([namespace(CORE_NAMESPACE)]).collect()
    }

    /// Each function gets only what it reads, so that a change restarts no other.
    fn function(&self, role: Role, cluster: ClusterRef, site: &CoreSite, nrf: Option<&HttpUri>) -> NetworkFunctionSpec {
        let mut spec = NetworkFunctionSpec {
            image: self.images.get(&role).cloned(),
            ..NetworkFunctionSpec::new(role, self.provider)
        };
        if role == Role::Database {
            return spec;
        }
        (spec.max_ues, spec.exposure, spec.plmns) = (self.max_ues, self.exposure, self.plmns.clone());
        spec.interfaces = interfaces(cluster, &site.addresses, role);
        spec.nrf_uri = nrf.filter(|_| role != Role::Nrf).cloned();
        let stores = matches!(role, Role::Udr | Role::Pcf) || (role == Role::Nrf && self.provider == Provider::Free5gc);
        spec.database_uri = stores.then(|| self.database_uri.clone());
        if self.provider == Provider::Open5gs {
            spec.max_peers = u32::try_from(site.served.smfs + OWN_PEERS).ok().and_then(|peers| peers.try_into().ok());
        }
        if matches!(role, Role::Amf | Role::Nssf) {
            let tacs = if role == Role::Amf { &site.served.tacs } else { &site.all_tacs };
            // Neither starts without a TAC and a slice.
            spec.tacs =
                if tacs.is_empty() { vec![1.try_into().expect("a valid TAC")] } else { tacs.iter().copied().collect() };
            spec.slices = self.slices(&site.served, role);
            spec.amf_set = (role == Role::Amf).then_some(site.amf_set);
        }
        spec
    }

    fn slices(&self, served: &Arc<Served>, role: Role) -> Vec<ServedSlice> {
        let placeholder = [(Snssai { sst: 1, sd: None }, ["internet".parse().expect("a valid DNN")].into())];
        let lists_dnns = role == Role::Amf && self.provider == Provider::Free5gc;
        let slices = if served.slices.is_empty() { &placeholder[..] } else { &served.slices[..] };
        slices
            .iter()
            .map(|(snssai, dnns)| ServedSlice {
                snssai: snssai.clone(),
                dnns: dnns.iter().filter(|_| lists_dnns).cloned().collect(),
            })
            .collect()
    }
}
