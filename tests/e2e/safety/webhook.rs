//! A real mutating admission webhook, on loopback.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slicefed_tests::{Cluster, Fleet, eventually, manifests::deployment};
use tokio_stream::wrappers::TcpListenerStream;
use tonic::transport::{Identity, Server, ServerTlsConfig};

/// Returns once the cluster applies the JSON `patch` to every Deployment that is written.
pub fn mutate_deployments(fleet: &Fleet, cluster: &Cluster, patch: Value) {
    let review = async move |body: String| {
        let uid = serde_json::from_str::<Value>(&body).unwrap()["request"]["uid"].take();
        let patch = BASE64_STANDARD.encode(patch.to_string());
        let response = json!({"uid": uid, "allowed": true, "patchType": "JSONPatch", "patch": patch});
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response});
        ([("content-type", "application/json")], review.to_string())
    };
    let signed = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let tls =
        ServerTlsConfig::new().identity(Identity::from_pem(signed.cert.pem(), signed.signing_key.serialize_pem()));
    let listener = fleet.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    let routes = axum::Router::new().route("/", axum::routing::post(review));
    let server = Server::builder().accept_http1(true).tls_config(tls).unwrap().add_routes(routes.into());
    fleet.runtime.spawn(server.serve_with_incoming(TcpListenerStream::new(listener)));

    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "mutate"},
        "webhooks": [{
            "name": "mutate.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": url, "caBundle": BASE64_STANDARD.encode(signed.cert.pem())},
            "rules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"], "operations": ["CREATE", "UPDATE"]}],
        }],
    });
    cluster.apply("mutatingwebhookconfigurations.admissionregistration.k8s.io/v1 mutate", "test", &configuration);
    eventually("the webhook is called", || {
        let probe = deployment("probe", "probe:1");
        let made = cluster.request("POST", "deployments default/", "dryRun=All", "application/json", &probe).unwrap();
        made["spec"]["template"]["spec"]["containers"][0]["image"] != "probe:1"
    });
}
