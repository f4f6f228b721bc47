//! The spoke objects of a slice.

use std::net::Ipv4Addr;

use serde::Serialize;
use serde_json::json;
use slicefed_crds::{
    API_VERSION,
    hub::{
        Id, Kind, NetworkIntentSpec, Qos, REGION_LABEL, SessionType, Sizing, SliceTemplateSpec, SmfPlacement, Spec,
        Topology,
    },
    problem::{Problem, closest, decode, require},
    provider::Provider,
    spoke::{
        Exposure, NetworkFunctionSpec, NetworkSliceSpec, Rendering, Role, SLICES_PREFIX, SliceFunction, Smf, UpfPeer,
    },
    values::{Cidr, Count, Dnn, HttpUri, Image, Name, Plmn, Release, Snssai},
    work::{Allocation, Manifest, ObjectKey},
};

use super::{interfaces, manifest, namespace};
use crate::state::{ClusterRef, Object, World};

/// An intent with its template and core filled in.
#[derive(Serialize)]
pub(crate) struct Slice {
    name: Name,
    pub namespace: Manifest,
    pub provider: Provider,
    pub release: Release,
    pub smf_image: Image,
    pub upf_image: Image,
    pub plmns: Vec<Plmn>,
    pub snssai: Snssai,
    pub dnn: Dnn,
    pub session_type: SessionType,
    pub max_ues: Count,
    pub qos: Qos,
    pub topology: Topology,
    sizing: Sizing,
    exposure: Exposure,
    /// Only if the core names it, so that a change to it is rolled out in stages like any other edit.
    nrf_uri: Option<HttpUri>,
    dns: Vec<Ipv4Addr>,
    /// Pools never move, so the ranges that they come from are no part of the content.
    #[serde(skip)]
    pub ranges: Vec<Cidr>,
    /// Its placement can never choose a second cluster.
    #[serde(skip)]
    pub is_single_site: bool,
}

impl Object {
    /// Every version of a template, oldest first.
    pub(crate) fn template_versions(&self) -> impl DoubleEndedIterator<Item = &SliceTemplateSpec> {
        self.history
            .iter()
            .filter_map(|past| if let Spec::SliceTemplate(template) = &*past.spec { Some(template) } else { None })
    }
}

fn find<'a>(world: &'a World, field: &str, kind: Kind, name: &Name) -> Result<&'a Object, Problem> {
    world.global(kind, name).filter(|object| !object.is_deleting()).ok_or_else(|| {
        let known: Vec<&str> = world.of_kind(kind).map(|(id, _)| &*id.name).filter(|other| *other != &**name).collect();
        let fix = match closest(name, known.iter().copied()) {
            Some(meant) => format!("did you mean {meant}?"),
            None if known.is_empty() => "apply one first".to_owned(),
            None => format!("use one of {}", known[..known.len().min(8)].join(", ")),
        };
        Problem::at(field, format!("there is no {kind:?} named {name}; {fix}"))
    })
}

/// The version that an intent is pinned to, with its parameters filled in.
pub(crate) fn template_of(world: &World, intent: &NetworkIntentSpec) -> Result<SliceTemplateSpec, Problem> {
    let (name, entry) = (&intent.template, find(world, "spec.template", Kind::SliceTemplate, &intent.template)?);
    let pinned = entry
        .template_versions()
        .rfind(|template| intent.template_version.is_none_or(|version| version == template.version));
    let pinned = pinned.ok_or_else(|| {
        Problem::at("spec.templateVersion", format!("{name} has no such version; see `slicefed catalog show {name}`"))
    })?;
    pinned.with(&intent.parameters).map_err(|Problem { path, message }| {
        Problem {
            path,
            message: format!("{message} in version {} of {name}; see `slicefed catalog show {name}`", pinned.version),
        }
        .under("spec")
    })
}

impl Slice {
    pub fn resolve(world: &World, id: &Id, intent: &NetworkIntentSpec) -> Result<Self, Problem> {
        let template = template_of(world, intent)?;
        let (Spec::MobileCore(core), Spec::AddressPool(pool)) = (
            &*find(world, "spec.core", Kind::MobileCore, &intent.core)?.spec,
            &*find(world, "spec.addressPool", Kind::AddressPool, &intent.address_pool)?.spec,
        ) else {
            unreachable!("an object's id has its spec's kind")
        };
        let (placement, image) = (&intent.placement, |role| intent.image.clone().unwrap_or_else(|| core.image(role)));
        let slice = Self {
            name: id.name.clone(),
            namespace: namespace(&format!("{SLICES_PREFIX}{}", id.namespace)),
            provider: core.provider,
            release: core.release(),
            smf_image: image(Role::Smf),
            upf_image: image(Role::Upf),
            plmns: core.plmns.clone(),
            snssai: Snssai { sst: intent.snssai.sst.unwrap_or(template.sst), sd: intent.snssai.sd.clone() },
            dnn: intent.dnn.clone(),
            session_type: intent.session_type,
            max_ues: template.max_ues,
            qos: template.qos,
            topology: intent.topology.unwrap_or(template.topology),
            sizing: template.sizing,
            exposure: core.exposure,
            nrf_uri: core.nrf_uri.clone(),
            dns: core.dns.clone(),
            ranges: pool.cidrs.clone(),
            is_single_site: placement.count.is_some_and(|count| count.get() == 1)
                || placement.cluster_names.as_ref().is_some_and(|names| names.len() == 1),
        };
        let is_central = slice.topology.smf == SmfPlacement::Central;
        require(
            !is_central || core.placement.is_some(),
            "spec.topology.smf",
            "a central SMF runs with the core, which has no placement",
        )?;
        if slice.provider == Provider::Free5gc {
            require(
                slice.session_type == SessionType::IPv4,
                "spec.sessionType",
                "free5GC gives UEs IPv4 addresses only",
            )?;
            require(
                slice.snssai != Snssai { sst: 0, sd: None },
                "spec.snssai",
                "free5GC reads SST 0 with no SD as no slice; give an sd",
            )?;
            require(
                intent.image.is_none(),
                "spec.image",
                "free5GC has an image for each function; set the core's images, or use an override",
            )?;
            let is_told_apart = slice.topology.dnn_per_site || slice.topology.load_sharing || slice.is_single_site;
            let reason = "free5GC's AMF picks an SMF without regard to the tracking area, so a UE could get another site's; \
                set dnnPerSite, or loadSharing if any site will do";
            require(is_told_apart, "spec.topology", reason)?;
        }
        Ok(slice)
    }

    pub fn key(&self) -> ObjectKey {
        ObjectKey::new(API_VERSION, "NetworkSlice", &self.namespace.key().name, &self.name)
    }

    pub fn dnn_at(&self, cluster: &Name) -> Result<Dnn, String> {
        if self.topology.dnn_per_site { format!("{}.{cluster}", self.dnn).parse() } else { Ok(self.dnn.clone()) }
    }

    pub fn for_site(&self, cluster: ClusterRef, allocation: &Allocation, nrf: &HttpUri) -> Manifest {
        let function = |role, image: &Image, requests| SliceFunction {
            image: Some(image.clone()),
            requests: self.provider.sized(requests, self.max_ues),
            interfaces: interfaces(cluster, &allocation.addresses, role),
        };
        let remote_smf = self.topology.smf == SmfPlacement::Central;
        let spec = NetworkSliceSpec {
            provider: self.provider,
            rendering: Rendering::V1,
            plmns: self.plmns.clone(),
            snssai: self.snssai.clone(),
            dnn: allocation.dnn.clone(),
            ue_pool: allocation.ue_pool,
            second_ue_pool: allocation.second_ue_pool,
            max_ues: self.max_ues,
            tacs: cluster.spec.site.tacs.iter().copied().collect(),
            nrf_uri: nrf.clone(),
            dns: self.dns.clone(),
            exposure: self.exposure,
            remote_smf,
            smf: if remote_smf {
                SliceFunction::default()
            } else {
                function(Role::Smf, &self.smf_image, self.sizing.smf)
            },
            upf: function(Role::Upf, &self.upf_image, self.sizing.upf),
            qos: Some(self.qos.clone()),
            region: cluster.labels().get(REGION_LABEL).cloned(),
        };
        let metadata = json!({"name": self.name, "namespace": self.namespace.key().name});
        manifest(json!({"apiVersion": API_VERSION, "kind": "NetworkSlice", "metadata": metadata, "spec": spec}))
    }

    /// The one SMF of all its sites. The core adds the NRF's address.
    pub fn central_smf(&self, upfs: Vec<UpfPeer>) -> NetworkFunctionSpec {
        let ues =
            u32::try_from(self.max_ues.get() * upfs.len()).ok().and_then(|ues| ues.min(1_000_000).try_into().ok());
        NetworkFunctionSpec {
            image: Some(self.smf_image.clone()),
            max_ues: ues.unwrap_or(self.max_ues),
            requests: self.provider.sized(self.sizing.smf, ues.unwrap_or(self.max_ues)),
            exposure: self.exposure,
            plmns: self.plmns.clone(),
            smf: Some(Smf { snssai: self.snssai.clone(), dns: self.dns.clone(), upfs, central: true }),
            ..NetworkFunctionSpec::new(Role::Smf, self.provider)
        }
    }

    /// An override may not break the slice, nor go behind the back of the allocator or of admission.
    pub fn check_edit(plain: &Manifest, edited: &Manifest) -> Result<(), Problem> {
        let broken = |problem: Problem| {
            Problem::at("spec.overrides", format!("the NetworkSlice gets {}", problem.under("spec")))
        };
        let [before, after] =
            [plain, edited].map(|object| decode::<NetworkSliceSpec>(object.to_value()["spec"].take()).map_err(broken));
        let (before, after) = (before?, after?);
        let free =
            |own: SliceFunction, edited: &SliceFunction| SliceFunction { interfaces: own.interfaces, ..edited.clone() };
        let allowed = NetworkSliceSpec {
            smf: free(before.smf.clone(), &after.smf),
            upf: free(before.upf.clone(), &after.upf),
            dns: after.dns.clone(),
            exposure: after.exposure,
            nrf_uri: after.nrf_uri.clone(),
            ..before
        };
        let rule = "of a slice's spec, only dns, exposure, nrfUri and each function's image and requests can be overridden: the hub allocates or admits the rest";
        require(after == allowed, "spec.overrides", rule)
    }
}
