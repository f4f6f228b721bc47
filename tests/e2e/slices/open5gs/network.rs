//! A running core, and the questions that a gNB's sessions would put to it.

use std::path::Path;

use serde_json::{Value, json};
use slicefed_crds::spoke::{Plane, Role};
use slicefed_tests::{eventually, eventually_equal};

use super::{
    function::{Function, items, text},
    lab::{Lab, Pod},
};

/// The names that the agent reads as evidence.
const PEERS: &str = "pfcp_peers_active";
const SESSIONS: &str = "pfcp_sessions_active";

pub struct Network {
    pods: Vec<Pod>,
    lab: Lab,
}

impl Network {
    /// Starts every function that needs no MongoDB.
    pub fn start(binaries: &Path, mut functions: Vec<Function>) -> Self {
        functions.retain(|function| !matches!(function.spec.role, Role::Database | Role::Udr | Role::Pcf));
        functions.sort_by_key(|function| function.spec.role);
        let mut network = Self { pods: Vec::new(), lab: Lab::new(binaries) };
        for function in functions {
            let pod = network.lab.start(function);
            if pod.function.spec.role == Role::Amf {
                // The second is a refused socket of protocol 132, on a kernel without SCTP.
                let opens = || ["ngap_server() [", ":132) failed"].iter().any(|line| pod.log().contains(line));
                eventually("the AMF opens SCTP", opens);
            } else {
                eventually(&format!("{} is ready", pod.function.name), || pod.passes_probe());
            }
            assert!(!pod.log().contains("unknown key"), "{} ignores part of its file", pod.function.name);
            network.pods.push(pod);
        }
        network
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = &Pod> {
        self.pods.iter().filter(move |pod| pod.function.spec.role == role)
    }

    fn first(&self, role: Role) -> &Function {
        &self.all(role).next().unwrap().function
    }

    pub fn smf(&self, cluster: &str, sd: &str) -> &Pod {
        let serves = |pod: &&Pod| pod.function.spec.smf.as_ref().unwrap().snssai.sd.as_deref() == Some(sd);
        self.all(Role::Smf).filter(serves).find(|pod| pod.function.cluster == cluster).unwrap()
    }

    pub fn upf(&self, cluster: &str, dnn: &str) -> &Pod {
        let serves = |pod: &&Pod| &*pod.function.spec.upf.as_ref().unwrap().dnn == dnn;
        self.all(Role::Upf).filter(serves).find(|pod| pod.function.cluster == cluster).unwrap()
    }

    pub fn stop_upf(&mut self, cluster: &str, dnn: &str) {
        let address = self.upf(cluster, dnn).address.clone();
        self.pods.retain(|pod| pod.address != address);
    }

    pub fn peers(&self, pod: &Pod) -> Option<u32> {
        self.lab.metric(pod, PEERS)
    }

    /// With these UPFs and no other, by the metrics of both ends and by the SMF's log.
    #[track_caller]
    pub fn assert_associated(&self, smf: &Pod, upfs: &[&Pod]) {
        eventually_equal(|| self.peers(smf), upfs.len().try_into().ok());
        assert_eq!(self.lab.metric(smf, SESSIONS), Some(0));
        for upf in self.all(Role::Upf) {
            eventually_equal(|| self.peers(upf), Some(1));
            let n4 = format!("[{}]", upf.function.address(Plane::N4));
            let is_logged = smf.log().lines().any(|line| line.contains("PFCP associated") && line.contains(&n4));
            assert_eq!(is_logged, upfs.iter().any(|own| own.address == upf.address), "{n4}");
        }
    }

    /// The addresses that the NRF gives for a role.
    pub fn discover(&self, role: Role, requester: Role, filters: &[(&str, String)]) -> Vec<String> {
        let query = [&[("target-nf-type", role.to_string()), ("requester-nf-type", requester.to_string())], filters];
        let nrf = self.first(Role::Nrf).address(Plane::Sbi);
        let (status, found) = self.lab.ask(&nrf, "nnrf-disc/v1/nf-instances", &query.concat());
        assert_eq!(status, 200, "{found}");
        let addresses = items(&found["nfInstances"]).iter().flat_map(|profile| items(&profile["ipv4Addresses"]));
        addresses.map(|address| text(address).to_owned()).collect()
    }

    pub fn discover_smfs(&self, snssai: &Value, dnn: &str, tac: u32) -> Vec<String> {
        let tai = json!({"plmnId": self.first(Role::Nrf).spec.plmns[0], "tac": format!("{tac:06x}")});
        let filters = [("snssais", json!([snssai]).to_string()), ("dnn", dnn.to_owned()), ("tai", tai.to_string())];
        self.discover(Role::Smf, Role::Amf, &filters)
    }

    /// Waits until the NRF gives each function to those that need it.
    #[track_caller]
    pub fn assert_registered(&self) {
        use Role::{Amf, Ausf, Bsf, Nssf, Pcf, Smf, Udm};
        for (role, requester) in [(Smf, Amf), (Nssf, Amf), (Udm, Amf), (Ausf, Amf), (Bsf, Pcf)] {
            let mut wanted: Vec<_> = self.all(role).map(|pod| pod.function.address(Plane::Sbi)).collect();
            wanted.sort();
            assert!(!wanted.is_empty(), "there is no {role}");
            let found = || {
                let mut found = self.discover(role, requester, &[]);
                found.sort();
                found
            };
            eventually_equal(found, wanted);
        }
    }

    /// The status of the NSSF's answer. If it knows the slice, it must name the NRF.
    pub fn select(&self, snssai: &Value) -> u16 {
        let slice = json!({"sNssai": snssai, "roamingIndication": "NON_ROAMING"}).to_string();
        let asker = "00000000-0000-4000-8000-000000000001".to_owned();
        let query = [("nf-type", "AMF".to_owned()), ("nf-id", asker), ("slice-info-request-for-pdu-session", slice)];
        let nssf = self.first(Role::Nssf).address(Plane::Sbi);
        let (status, answer) = self.lab.ask(&nssf, "nnssf-nsselection/v2/network-slice-information", &query);
        let nrf = format!("http://{}:7777/", self.first(Role::Nrf).address(Plane::Sbi));
        assert!(status != 200 || text(&answer["nsiInformation"]["nrfId"]).starts_with(&nrf), "{answer}");
        status
    }
}
