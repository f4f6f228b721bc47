//! The spoke objects of slices and cores.

use std::net::Ipv4Addr;

use serde::Serialize;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    hub::{Id, Kind, MobileCoreSpec, NetworkIntentSpec, Qos, Spec},
    problem::{Problem, closest, decode, require},
    spoke::{NetworkFunctionSpec, NetworkSliceSpec, Nrf, Provider, Rendering, Role},
    values::{Cidr, Count, Dnn, HttpUri, Image, Name, Plmn, Snssai},
    work::{Allocation, Manifest, ObjectKey},
};

use crate::state::{ClusterRef, World};

const CORE_NAMESPACE: &str = "slicefed-core";

/// An intent with its template and core filled in.
#[derive(Serialize)]
pub(crate) struct Slice {
    name: Name,
    pub namespace: Manifest,
    provider: Provider,
    image: Image,
    pub plmns: Vec<Plmn>,
    pub snssai: Snssai,
    dnn: Dnn,
    pub max_ues: Count,
    nrf_uri: HttpUri,
    dns: Vec<Ipv4Addr>,
    qos: Qos,
    /// Pools never move, so the ranges that they come from are no part of the content.
    #[serde(skip)]
    pub ranges: Vec<Cidr>,
}

impl Slice {
    pub fn resolve(world: &World, id: &Id, intent: &NetworkIntentSpec) -> Result<Self, Problem> {
        let find = |field: &str, kind: Kind, name: &Name| {
            world.global(kind, name).filter(|object| !object.is_deleting()).map(|object| &*object.spec).ok_or_else(
                || {
                    let known: Vec<&str> =
                        world.of_kind(kind).map(|(id, _)| &*id.name).filter(|other| *other != &**name).collect();
                    let fix = match closest(name, known.iter().copied()) {
                        Some(meant) => format!("did you mean {meant}?"),
                        None if known.is_empty() => "apply one first".to_owned(),
                        None => format!("use one of {}", known[..known.len().min(8)].join(", ")),
                    };
                    Problem::at(field, format!("there is no {kind:?} named {name}; {fix}"))
                },
            )
        };
        let (Spec::SliceTemplate(template), Spec::MobileCore(core), Spec::AddressPool(pool)) = (
            find("spec.template", Kind::SliceTemplate, &intent.template)?,
            find("spec.core", Kind::MobileCore, &intent.core)?,
            find("spec.addressPool", Kind::AddressPool, &intent.address_pool)?,
        ) else {
            unreachable!("an object's id has its spec's kind")
        };
        Ok(Self {
            name: id.name.clone(),
            namespace: namespace(&format!("slices-{}", id.namespace)),
            provider: core.provider,
            image: intent.image.as_ref().unwrap_or(&core.image).clone(),
            plmns: core.plmns.clone(),
            snssai: Snssai { sst: intent.snssai.sst.unwrap_or(template.sst), sd: intent.snssai.sd.clone() },
            dnn: intent.dnn.clone(),
            max_ues: intent.max_ues.unwrap_or(template.max_ues),
            nrf_uri: core.nrf_uri.clone(),
            dns: core.dns.clone(),
            qos: template.qos.clone(),
            ranges: pool.cidrs.clone(),
        })
    }

    pub fn key(&self) -> ObjectKey {
        ObjectKey::new(API_VERSION, "NetworkSlice", &self.namespace.key().name, &self.name)
    }

    pub fn for_site(&self, cluster: ClusterRef, allocation: &Allocation) -> Manifest {
        let spec = NetworkSliceSpec {
            provider: self.provider,
            rendering: Rendering::V1,
            image: self.image.clone(),
            plmns: self.plmns.clone(),
            snssai: self.snssai.clone(),
            dnn: self.dnn.clone(),
            ue_pool: allocation.ue_pool,
            max_ues: self.max_ues,
            tacs: cluster.spec.site.tacs.iter().copied().collect(),
            nrf_uri: self.nrf_uri.clone(),
            dns: self.dns.clone(),
            qos: Some(self.qos.clone()),
        };
        custom_resource("NetworkSlice", &self.namespace.key().name, &self.name, json!(spec))
    }

    /// An override may not break the slice, nor go behind the allocator's back.
    pub fn checked(edited: &Manifest, allocation: &Allocation) -> Result<Manifest, Problem> {
        let broken = |problem: Problem| {
            Problem::at("spec.overrides", format!("the NetworkSlice gets {}", problem.under("spec")))
        };
        let spec: NetworkSliceSpec = decode(edited.to_value()["spec"].take()).map_err(broken)?;
        let fits = spec.max_ues.get() as u64 <= spec.ue_pool.ue_capacity();
        let held = Allocation { plmns: spec.plmns, snssai: spec.snssai, ue_pool: spec.ue_pool };
        require(
            held == *allocation,
            "spec.overrides",
            "cannot change a slice's plmns, snssai or uePool: the hub allocates them",
        )?;
        require(fits, "spec.overrides", "cannot raise maxUEs past the site's UE pool: raise spec.maxUEs")?;
        Ok(edited.clone())
    }
}

pub(super) fn shared_functions(name: &Name, core: &MobileCoreSpec) -> Vec<Manifest> {
    let nrf = NetworkFunctionSpec {
        nrf: Some(Nrf { plmns: core.plmns.clone() }),
        ..NetworkFunctionSpec::new(Role::Nrf, core.provider, core.image.clone())
    };
    vec![
        custom_resource("NetworkFunction", CORE_NAMESPACE, &format!("{name}-nrf"), json!(nrf)),
        namespace(CORE_NAMESPACE),
    ]
}

fn namespace(name: &str) -> Manifest {
    manifest(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}))
}

fn custom_resource(kind: &str, namespace: &str, name: &str, spec: Value) -> Manifest {
    manifest(
        json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}),
    )
}

fn manifest(value: Value) -> Manifest {
    Manifest::from_value(value).expect("names were checked on admission")
}
