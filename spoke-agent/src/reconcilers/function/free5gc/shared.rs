//! The functions whose files name no slice: NRF, UDR, UDM, AUSF and PCF.

use serde::Serialize;
use slicefed_crds::{
    problem::{Problem, require},
    spoke::NetworkFunctionSpec,
    values::{HttpUri, Plmn},
};

use super::{
    super::provider::{Function, required},
    file::{Sbi, nrf_uri, render},
};

#[derive(Serialize)]
struct Database<'a> {
    name: &'a str,
    url: &'a str,
}

impl<'a> Database<'a> {
    fn of(spec: &'a NetworkFunctionSpec) -> Result<Self, Problem> {
        let (url, name) = required(&spec.database_uri, "databaseUri")?.rsplit_once('/').unwrap_or_default();
        // The UDR parses it as a web address, whose last colon starts the port.
        let parses = url.rsplit_once(':').is_none_or(|(_, end)| end.starts_with("//") || !end.contains(','));
        require(parses, "databaseUri", "needs a port on its last host for free5GC")?;
        Ok(Self { name, url })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Nrf<'a> {
    sbi: Sbi,
    service_name_list: [&'a str; 2],
    #[serde(rename = "MongoDBName")]
    database_name: &'a str,
    #[serde(rename = "MongoDBUrl")]
    database_url: &'a str,
    /// For functions that register without one.
    #[serde(rename = "DefaultPlmnId")]
    default_plmn: &'a Plmn,
}

pub fn nrf(function: &Function) -> Result<String, Problem> {
    let database = Database::of(function.spec)?;
    let nrf = Nrf {
        sbi: Sbi::of(function),
        service_name_list: ["nnrf-nfm", "nnrf-disc"],
        database_name: database.name,
        database_url: database.url,
        default_plmn: &function.spec.plmns[0],
    };
    Ok(render("1.0.2", nrf))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Udr<'a> {
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    db_connector_type: &'a str,
    mongodb: Database<'a>,
}

pub fn udr(function: &Function) -> Result<String, Problem> {
    let (nrf_uri, mongodb) = (nrf_uri(function.spec)?, Database::of(function.spec)?);
    Ok(render("1.1.0", Udr { sbi: Sbi::of(function), nrf_uri, db_connector_type: "mongodb", mongodb }))
}

/// It has no SUCI profile, which would put a private key in a ConfigMap. UEs must use the null scheme.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Udm<'a> {
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    service_name_list: [&'a str; 5],
}

pub fn udm(function: &Function) -> Result<String, Problem> {
    let service_name_list = ["nudm-ee", "nudm-pp", "nudm-sdm", "nudm-ueau", "nudm-uecm"];
    Ok(render("1.0.3", Udm { sbi: Sbi::of(function), nrf_uri: nrf_uri(function.spec)?, service_name_list }))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Ausf<'a> {
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    service_name_list: [&'a str; 1],
    plmn_support_list: &'a [Plmn],
}

pub fn ausf(function: &Function) -> Result<String, Problem> {
    let ausf = Ausf {
        sbi: Sbi::of(function),
        nrf_uri: nrf_uri(function.spec)?,
        service_name_list: ["nausf-auth"],
        plmn_support_list: &function.spec.plmns,
    };
    Ok(render("1.0.3", ausf))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pcf<'a> {
    pcf_name: &'a str,
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    service_list: [PolicyService; 3],
    mongodb: Database<'a>,
    /// Like the next, required although no background transfers are offered.
    time_format: &'a str,
    default_bdt_ref_id: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PolicyService {
    service_name: &'static str,
    /// A bit mask in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    supp_feat: Option<&'static str>,
}

pub fn pcf(function: &Function) -> Result<String, Problem> {
    // Every optional feature that it has.
    let services = [
        ("npcf-am-policy-control", None),
        ("npcf-smpolicycontrol", Some("3fff")),
        ("npcf-policyauthorization", Some("3")),
    ];
    let pcf = Pcf {
        pcf_name: function.name,
        sbi: Sbi::of(function),
        nrf_uri: nrf_uri(function.spec)?,
        service_list: services.map(|(service_name, supp_feat)| PolicyService { service_name, supp_feat }),
        mongodb: Database::of(function.spec)?,
        time_format: "2006-01-02 15:04:05",
        default_bdt_ref_id: "bdt-",
    };
    Ok(render("1.0.2", pcf))
}
