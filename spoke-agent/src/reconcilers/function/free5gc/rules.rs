//! What free5GC 4.0.0 to 4.2.2 demand of their files: in validation, or by using a value at start.

use std::net::Ipv4Addr;

use serde_json::Value;
use slicefed_crds::{spoke::Role, values::Cidr};

use self::Rule::*;

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    Text,
    /// One of these words, separated by spaces.
    Among(&'static str),
    Hex(usize),
    Address,
    /// An address, or the variable that holds the pod's.
    Binding,
    Range,
    Url(&'static str),
    Positive,
    Duration,
    Plmn,
    Snssai,
    Timer,
}

/// A dotted path, in which `*` is every item of a list or map that must not be empty.
type Table = &'static [(&'static str, Rule)];

const SBI: Table = &[
    // `https` would need a certificate.
    ("sbi.scheme", Among("http")),
    ("sbi.registerIPv4", Address),
    ("sbi.bindingIPv4", Binding),
    ("sbi.port", Positive),
];
const CLIENT: Table = &[("nrfUri", Url("http"))];
const DATABASE: Table = &[("mongodb.name", Text), ("mongodb.url", Url("mongodb"))];
const NRF: Table = &[
    ("MongoDBName", Text),
    ("MongoDBUrl", Url("mongodb")),
    ("DefaultPlmnId", Plmn),
    ("serviceNameList.*", Among("nnrf-disc nnrf-nfm")),
];
const UDR: Table = &[("dbConnectorType", Among("mongodb")), ("sbi.bindingIPv4", Address)];
const UDM: Table = &[("serviceNameList.*", Among("nudm-ee nudm-pp nudm-sdm nudm-ueau nudm-uecm"))];
const AUSF: Table = &[("serviceNameList.*", Among("nausf-auth")), ("plmnSupportList.*", Plmn)];
const PCF: Table = &[
    ("pcfName", Text),
    ("timeFormat", Among("2006-01-02 15:04:05")),
    ("defaultBdtRefId", Text),
    ("serviceList.0.serviceName", Among("npcf-am-policy-control")),
    ("serviceList.1.serviceName", Among("npcf-smpolicycontrol")),
    ("serviceList.1.suppFeat", Among("3fff")),
    ("serviceList.2.serviceName", Among("npcf-policyauthorization")),
    ("serviceList.2.suppFeat", Among("0 1 2 3")),
];
const NSSF: Table = &[
    ("sbi.bindingIPv4", Address),
    ("serviceNameList.*", Among("nnssf-nssaiavailability nnssf-nsselection")),
    ("supportedPlmnList.*", Plmn),
    ("supportedNssaiInPlmnList.*.plmnId", Plmn),
    ("supportedNssaiInPlmnList.*.supportedSnssaiList.*", Snssai),
    ("nsiList.*.snssai", Snssai),
    ("nsiList.*.nsiInformationList.*.nrfId", Url("http")),
    ("taList.*.tai.plmnId", Plmn),
    ("taList.*.tai.tac", Hex(6)),
    ("taList.*.accessType", Among("3GPP_ACCESS")),
    ("taList.*.supportedSnssaiList.*", Snssai),
];
const AMF: Table = &[
    ("amfName", Text),
    ("ngapIpList.*", Address),
    ("serviceNameList.*", Among("namf-comm namf-evts namf-loc namf-mt namf-oam")),
    ("servedGuamiList.*.plmnId", Plmn),
    ("servedGuamiList.*.amfId", Hex(6)),
    ("supportTaiList.*.plmnId", Plmn),
    ("supportTaiList.*.tac", Hex(6)),
    ("plmnSupportList.*.plmnId", Plmn),
    ("plmnSupportList.*.snssaiList.*", Snssai),
    ("supportDnnList.*", Text),
    ("security.integrityOrder.*", Among("NIA0 NIA1 NIA2 NIA3")),
    ("security.cipheringOrder.*", Among("NEA0 NEA1 NEA2 NEA3")),
    ("networkName.full", Text),
    ("t3502Value", Positive),
    ("t3512Value", Positive),
    ("t3513", Timer),
    ("t3522", Timer),
    ("t3550", Timer),
    ("t3555", Timer),
    ("t3560", Timer),
    ("t3565", Timer),
    ("t3570", Timer),
];
const SMF: Table = &[
    ("smfName", Text),
    ("serviceNameList.*", Among("nsmf-event-exposure nsmf-oam nsmf-pdusession")),
    ("plmnList.*", Plmn),
    ("snssaiInfos.*.sNssai", Snssai),
    ("snssaiInfos.*.dnnInfos.*.dnn", Text),
    ("snssaiInfos.*.dnnInfos.*.dns.ipv4", Address),
    ("pfcp.nodeID", Address),
    ("pfcp.listenAddr", Address),
    ("pfcp.externalAddr", Address),
    ("pfcp.heartbeatInterval", Duration),
    ("userplaneInformation.upNodes.*.type", Among("AN UPF")),
    ("userplaneInformation.links.*.A", Text),
    ("userplaneInformation.links.*.B", Text),
    ("t3591", Timer),
    ("t3592", Timer),
];
/// For each of an SMF's nodes that is a UPF.
pub const UPF_NODE: Table = &[
    ("nodeID", Address),
    ("addr", Address),
    ("sNssaiUpfInfos.*.sNssai", Snssai),
    ("sNssaiUpfInfos.*.dnnUpfInfoList.*.dnn", Text),
    ("sNssaiUpfInfos.*.dnnUpfInfoList.*.pools.*.cidr", Range),
    ("interfaces.*.interfaceType", Among("N3 N9")),
    ("interfaces.*.endpoints.*", Address),
    ("interfaces.*.networkInstances.*", Text),
];
const UPF: Table = &[
    ("version", Among("1.0.3")),
    ("pfcp.addr", Address),
    ("pfcp.nodeID", Address),
    ("pfcp.retransTimeout", Duration),
    ("gtpu.forwarder", Among("gtp5g")),
    ("gtpu.ifList.*.addr", Address),
    ("gtpu.ifList.*.type", Among("N3 N9")),
    ("dnnList.*.dnn", Text),
    ("dnnList.*.cidr", Range),
];
const LOGGER: Table = &[("logger.level", Among("trace debug info warn error fatal panic"))];

/// The paths at which a role's main file breaks a rule.
pub fn faults(role: Role, file: &Value) -> Vec<&'static str> {
    let (version, tables): (_, &[Table]) = match role {
        Role::Nrf => ("1.0.2", &[SBI, NRF]),
        Role::Udr => ("1.1.0", &[SBI, CLIENT, DATABASE, UDR]),
        Role::Udm => ("1.0.3", &[SBI, CLIENT, UDM]),
        Role::Ausf => ("1.0.3", &[SBI, CLIENT, AUSF]),
        Role::Pcf => ("1.0.2", &[SBI, CLIENT, DATABASE, PCF]),
        Role::Nssf => ("1.0.2", &[SBI, CLIENT, NSSF]),
        Role::Amf => ("1.0.9", &[SBI, CLIENT, AMF]),
        Role::Smf => ("1.0.7", &[SBI, CLIENT, SMF]),
        Role::Upf => return broken(&[UPF, LOGGER].concat(), file),
        Role::Bsf | Role::Database => panic!("{role} has no file"),
    };
    let outer = broken(&[LOGGER[0], ("info.version", Among(version))], file);
    [outer, broken(&tables.concat(), &file["configuration"])].concat()
}

pub fn broken(table: &[(&'static str, Rule)], value: &Value) -> Vec<&'static str> {
    let is_broken = |(path, rule): &&(&str, Rule)| !holds_at(&Vec::from_iter(path.split('.')), *rule, value);
    table.iter().filter(is_broken).map(|(path, _)| *path).collect()
}

fn holds_at(path: &[&str], rule: Rule, value: &Value) -> bool {
    match path {
        [] => holds(rule, value),
        ["*", rest @ ..] => {
            let entries = value.as_object().into_iter().flat_map(|map| map.values());
            let items = Vec::from_iter(value.as_array().into_iter().flatten().chain(entries));
            !items.is_empty() && items.iter().all(|item| holds_at(rest, rule, item))
        }
        [step, rest @ ..] => value.pointer(&format!("/{step}")).is_some_and(|inner| holds_at(rest, rule, inner)),
    }
}

fn holds(rule: Rule, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let digits = |key: &str| value[key].as_str().filter(|text| text.bytes().all(|b| b.is_ascii_digit())).map(str::len);
    match rule {
        Text => !text.is_empty(),
        Among(words) => text == words || words.split(' ').any(|word| word == text),
        Hex(length) => text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')),
        Address => text.parse::<Ipv4Addr>().is_ok(),
        Binding => text == "POD_IP" || holds(Address, value),
        Range => text.parse::<Cidr>().is_ok_and(|range| !range.is_ipv6()),
        Url(scheme) => text.split_once("://").is_some_and(|(found, host)| found == scheme && !host.is_empty()),
        Positive => value.as_u64() > Some(0),
        Duration => text.strip_suffix('s').is_some_and(|seconds| seconds.parse().is_ok_and(|n: u32| n > 0)),
        Plmn => digits("mcc") == Some(3) && matches!(digits("mnc"), Some(2 | 3)),
        Snssai => {
            value["sst"].as_u64().is_some_and(|sst| sst < 256) && value.get("sd").is_none_or(|sd| holds(Hex(6), sd))
        }
        Timer => value["enable"] == true && holds(Duration, &value["expireTime"]),
    }
}
