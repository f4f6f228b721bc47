//! The NSSF's file.

use serde::Serialize;
use slicefed_crds::{
    problem::Problem,
    values::{HttpUri, Plmn, Snssai},
};

use super::{
    super::provider::Function,
    file::{Sbi, Tai, nrf_uri, render, tracking_areas},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Nssf<'a> {
    nssf_name: &'a str,
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    service_name_list: [&'a str; 2],
    supported_plmn_list: &'a [Plmn],
    supported_nssai_in_plmn_list: Vec<Network<'a>>,
    nsi_list: Vec<Instances<'a>>,
    /// It rejects every slice in an area that is not listed.
    ta_list: Vec<Area<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Network<'a> {
    plmn_id: &'a Plmn,
    supported_snssai_list: &'a [&'a Snssai],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Instances<'a> {
    snssai: &'a Snssai,
    nsi_information_list: [Instance<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Instance<'a> {
    /// The AMF looks for an SMF at this scheme and host.
    nrf_id: &'a HttpUri,
    nsi_id: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Area<'a> {
    tai: Tai<'a>,
    access_type: &'a str,
    supported_snssai_list: &'a [&'a Snssai],
}

pub fn config(function: &Function) -> Result<String, Problem> {
    let spec = function.spec;
    let nrf_uri = nrf_uri(spec)?;
    let slices: &[_] = &spec.slices.iter().map(|slice| &slice.snssai).collect::<Vec<_>>();
    let instance_room = 4 + nrf_uri.len() / 30;
    let areas = tracking_areas(spec, slices.len(), slices.len() * (spec.plmns.len() + instance_room))?;

    let network = |plmn_id| Network { plmn_id, supported_snssai_list: slices };
    let area = |tai| Area { tai, access_type: "3GPP_ACCESS", supported_snssai_list: slices };
    let instances = slices.iter().map(|snssai| Instances {
        snssai,
        nsi_information_list: [Instance { nrf_id: nrf_uri, nsi_id: snssai.to_string() }],
    });
    let nssf = Nssf {
        nssf_name: function.name,
        sbi: Sbi::of(function),
        nrf_uri,
        service_name_list: ["nnssf-nssaiavailability", "nnssf-nsselection"],
        supported_plmn_list: &spec.plmns,
        supported_nssai_in_plmn_list: spec.plmns.iter().map(network).collect(),
        nsi_list: instances.collect(),
        ta_list: areas.into_iter().map(area).collect(),
    };
    Ok(render("1.0.2", nssf))
}
