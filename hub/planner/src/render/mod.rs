//! Turns an intent, bundle, core or policy into one cluster's objects.

mod core;
mod overrides;
pub(crate) mod policy;
mod slice;

use std::{collections::HashMap, sync::Arc};

use serde::Serialize;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    hub::{Id, Kind, Override, SmfPlacement, Spec},
    limits,
    problem::{Problem, require},
    spoke::{Interface, Role},
    values::HttpUri,
    work::{Address, Allocation, Content, Digest, Manifest, Policy, Stamp},
};

pub(crate) use self::{
    core::{Core, central_smf_name, drops_users, function_key},
    slice::{Slice, template_of},
};
use crate::state::{ClusterRef, CoreSite, HashKey, Hashed, World};

/// All that decides a work's content, clusters and wiring aside.
#[derive(Serialize)]
pub(crate) struct Recipe {
    pub base: Base,
    overrides: Vec<Override>,
    policy: Policy,
    /// Clusters that get the same edits share one rendering.
    #[serde(skip)]
    rendered: HashMap<String, Hashed<Content>>,
}

#[derive(Serialize)]
pub(crate) enum Base {
    Objects(Vec<Manifest>),
    Slice(Box<Slice>),
    Core(Box<Core>),
}

/// What the hub has decided for one site.
#[derive(Clone, Copy)]
pub(crate) struct Decided<'a> {
    pub allocation: Option<&'a Allocation>,
    pub core: Option<&'a CoreSite>,
    pub nrf: Option<&'a HttpUri>,
}

/// The objects that a spec draws on.
pub(crate) fn references(spec: &Spec) -> Vec<(&'static str, Id)> {
    let Spec::NetworkIntent(intent) = spec else { return Vec::new() };
    vec![
        ("spec.template", Id::global(Kind::SliceTemplate, &intent.template)),
        ("spec.core", Id::global(Kind::MobileCore, &intent.core)),
        ("spec.addressPool", Id::global(Kind::AddressPool, &intent.address_pool)),
    ]
}

/// The latest edit of anything that a work's recipe is made from. A template's versions never change.
pub(crate) fn latest_input(world: &World, id: &Id) -> Stamp {
    let object = &world.objects[id];
    let changeable = references(&object.spec).into_iter().filter(|(_, id)| id.kind != Kind::SliceTemplate);
    changeable.filter_map(|(_, id)| world.objects.get(&id)).map(|other| other.edited).fold(object.edited, Stamp::max)
}

impl Recipe {
    pub fn new(world: &World, id: &Id, spec: &Spec) -> Result<Self, Problem> {
        let base = match spec {
            Spec::FleetBundle(bundle) => Base::Objects(bundle.manifests.clone()),
            Spec::NetworkIntent(intent) => Base::Slice(Box::new(Slice::resolve(world, id, intent)?)),
            Spec::MobileCore(core) => Base::Core(Box::new(Core::resolve(&id.name, core))),
            Spec::TelecomPolicy(policy) => Base::Objects(vec![manifest(
                json!({"apiVersion": API_VERSION, "kind": id.kind, "metadata": {"name": id.name}, "spec": policy}),
            )]),
            Spec::Cluster(_) | Spec::SliceTemplate(_) | Spec::AddressPool(_) => unreachable!("only sources have work"),
        };
        let delivery = spec.delivery().expect("only sources have work");
        Ok(Self { base, overrides: delivery.overrides.to_vec(), policy: delivery.policy, rendered: HashMap::new() })
    }

    pub fn digest(&self, key: &HashKey) -> Digest {
        key.digest_json("recipe", self)
    }

    pub fn slice(&self) -> Option<&Slice> {
        if let Base::Slice(slice) = &self.base { Some(slice) } else { None }
    }

    /// Finds what is wrong whichever clusters there are.
    pub fn check(&self, world: &World, id: &Id) -> Result<(), Problem> {
        let keys = match &self.base {
            Base::Objects(objects) => objects.iter().map(|object| object.key().clone()).collect(),
            Base::Slice(slice) => vec![slice.key()],
            Base::Core(core) => core.keys(),
        };
        for (index, entry) in self.overrides.iter().enumerate() {
            let hint =
                keys.first().map_or(String::new(), |key| format!(", such as kind {} and name {}", key.kind, key.name));
            let message = format!("matches no object of this work; name one of them{hint}");
            require(
                keys.iter().any(|key| entry.target.matches(key)),
                &format!("spec.overrides.{index}.target"),
                &message,
            )?;
        }
        // An override may replace an image, so with one only each cluster's rendering can tell.
        let is_final = self.overrides.is_empty();
        world.check_policies(id, |limits| match &self.base {
            Base::Slice(slice) => {
                limits.check_profile(slice.snssai.sst, slice.max_ues, Some(&slice.qos))?;
                // It runs in the core's work, out of reach of the tenant's overrides and of its sites' checks.
                if slice.topology.smf == SmfPlacement::Central {
                    limits.check_image(&slice.smf_image)?;
                }
                [&slice.smf_image, &slice.upf_image]
                    .into_iter()
                    .filter(|_| is_final)
                    .try_for_each(|image| limits.check_image(image))
            }
            Base::Core(core) => {
                core.images.values().filter(|_| is_final).try_for_each(|image| limits.check_image(image))
            }
            Base::Objects(objects) => {
                objects.iter().filter(|_| is_final).try_for_each(|object| policy::check_object(limits, object))
            }
        })
    }

    pub fn render(
        &mut self,
        world: &World,
        id: &Id,
        cluster: ClusterRef,
        decided: Decided,
    ) -> Result<Hashed<Content>, Problem> {
        let edits = overrides::for_cluster(&self.overrides, cluster)?;
        let edit = |objects| overrides::apply(&self.overrides, &edits, objects);
        let (objects, shared_as) = match (&self.base, decided) {
            (Base::Objects(objects), _) => {
                let variant = json!(edits).to_string();
                if let Some(content) = self.rendered.get(&variant) {
                    return Ok(content.clone());
                }
                (edit(objects.clone())?, Some(variant))
            }
            (Base::Slice(slice), Decided { allocation: Some(allocation), nrf: Some(nrf), .. }) => {
                let plain = slice.for_site(cluster, allocation, nrf);
                let mut objects = edit(vec![plain.clone()])?;
                if objects[0] != plain {
                    Slice::check_edit(&plain, &objects[0])?;
                }
                objects.push(slice.namespace.clone());
                (objects, None)
            }
            (Base::Core(core), Decided { core: Some(site), nrf, .. }) => {
                (edit(core.for_site(cluster, site, nrf))?, None)
            }
            _ => unreachable!("a site is allocated and wired before it is rendered"),
        };
        let content = Content::new(self.policy.clone(), objects);
        world.check_policies(id, |limits| policy::check_content(limits, &content))?;
        let encoded = content.encode();
        let limit = format!("make the work larger than {} MiB", limits::WORK_BYTES >> 20);
        require(edits.is_empty() || encoded.len() <= limits::WORK_BYTES, "spec.overrides", &limit)?;
        let content = Hashed { digest: world.key.digest("content", encoded.as_bytes()), value: Arc::new(content) };
        self.rendered.extend(shared_as.map(|variant| (variant, content.clone())));
        Ok(content)
    }
}

/// A function's interfaces, on those of the site's networks on which it has an address.
fn interfaces(cluster: ClusterRef, addresses: &[Address], role: Role) -> Vec<Interface> {
    let own = addresses.iter().filter(|address| address.role == role).filter_map(|address| {
        let network = cluster.spec.site.networks.iter().find(|network| network.plane == address.plane)?;
        Some(Interface {
            plane: address.plane,
            attachment: network.attachment.clone(),
            address: address.ip,
            subnet: network.subnet(),
        })
    });
    own.collect()
}

fn namespace(name: &str) -> Manifest {
    manifest(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}))
}

fn manifest(value: Value) -> Manifest {
    Manifest::from_value(value).expect("names were checked on admission")
}
