//! The AMF's file.

use std::{collections::BTreeSet, net::Ipv4Addr};

use serde::Serialize;
use slicefed_crds::{
    problem::{Problem, require},
    spoke::Plane,
    values::{HttpUri, Plmn, Snssai},
};

use super::{
    super::provider::Function,
    file::{Sbi, Tai, Timer, listening, nrf_uri, render, tracking_areas},
};

const REGION: u32 = 1;
const RETRY: Timer = Timer::every("6s");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Amf<'a> {
    amf_name: &'a str,
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    service_name_list: [&'a str; 4],
    ngap_ip_list: [Ipv4Addr; 1],
    served_guami_list: [Guami<'a>; 1],
    support_tai_list: Vec<Tai<'a>>,
    plmn_support_list: [PlmnSupport<'a>; 1],
    support_dnn_list: BTreeSet<&'a str>,
    security: Security,
    network_name: NetworkName,
    /// In seconds, like the next two: the defaults of TS 24.501.
    t3502_value: u32,
    t3512_value: u32,
    non3gpp_dereg_timer_value: u32,
    t3513: Timer,
    t3522: Timer,
    t3550: Timer,
    t3555: Timer,
    t3560: Timer,
    t3565: Timer,
    t3570: Timer,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Guami<'a> {
    plmn_id: &'a Plmn,
    /// In hex: 8 bits of region, 10 of set and 6 of pointer.
    amf_id: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlmnSupport<'a> {
    plmn_id: &'a Plmn,
    snssai_list: Vec<&'a Snssai>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Security {
    integrity_order: [&'static str; 2],
    ciphering_order: [&'static str; 3],
}

#[derive(Serialize)]
struct NetworkName {
    full: &'static str,
}

pub fn config(function: &Function) -> Result<String, Problem> {
    let spec = function.spec;
    let [plmn_id] = &spec.plmns[..] else {
        let why = "free5GC's AMF derives keys for its first network only, so UEs of others fail to authenticate";
        return Err(Problem::at("plmns", format!("must name one network: {why}")));
    };
    let set = spec.amf_set.unwrap_or(1);
    require((1..=1023).contains(&set), "amfSet", "must be from 1 to 1023")?;
    let mut dnns: BTreeSet<&str> = spec.slices.iter().flat_map(|slice| &slice.dnns).map(|dnn| &**dnn).collect();
    // It will not start without one, though it uses only the first, when neither UE nor subscription names any.
    if dnns.is_empty() {
        dnns.insert("internet");
    }
    let dnn_room: usize = dnns.iter().map(|dnn| 1 + dnn.len() / 30).sum();
    let amf = Amf {
        amf_name: function.name,
        sbi: Sbi::of(function),
        nrf_uri: nrf_uri(spec)?,
        service_name_list: ["namf-comm", "namf-evts", "namf-loc", "namf-mt"],
        ngap_ip_list: [listening(function, Plane::N2)],
        served_guami_list: [Guami { plmn_id, amf_id: format!("{:06x}", REGION << 16 | u32::from(set) << 6) }],
        support_tai_list: tracking_areas(spec, 0, spec.slices.len() + dnn_room)?,
        plmn_support_list: [PlmnSupport {
            plmn_id,
            snssai_list: spec.slices.iter().map(|slice| &slice.snssai).collect(),
        }],
        support_dnn_list: dnns,
        security: Security { integrity_order: ["NIA2", "NIA1"], ciphering_order: ["NEA2", "NEA1", "NEA0"] },
        network_name: NetworkName { full: "slicefed" },
        t3502_value: 12 * 60,
        t3512_value: 54 * 60,
        non3gpp_dereg_timer_value: 54 * 60,
        t3513: RETRY,
        t3522: RETRY,
        t3550: RETRY,
        t3555: RETRY,
        t3560: RETRY,
        t3565: RETRY,
        t3570: RETRY,
    };
    Ok(render("1.0.9", amf))
}
