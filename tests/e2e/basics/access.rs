//! Who may join, and who may call what.

use futures::{StreamExt, stream};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use slicefed_proto::{
    PROTOCOLS,
    contexts::Contexts,
    credentials::Credentials,
    token::JoinToken,
    v1::{AgentMessage, ApplyRequest, Hello, JoinRequest, agent_message::Body},
};
use slicefed_tests::{Daemon, Fleet, eventually, eventually_equal, manifests::*};
use tonic::{Code, Status};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest,
};

const UID: &str = "a-cluster";

fn administrator(fleet: &Fleet) -> Credentials {
    Contexts::load(&fleet.sandbox.config_path()).unwrap().contexts.remove("default").unwrap().hub
}

fn anonymous(fleet: &Fleet) -> Credentials {
    Credentials { certificate: String::new(), key: String::new(), ..administrator(fleet) }
}

fn token(fleet: &Fleet, arguments: &str) -> JoinToken {
    fleet.run(&format!("token create {arguments}")).parse().unwrap()
}

fn like_an_administrator() -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::OrganizationName, "slicefed:administrators");
    parameters.distinguished_name.push(DnType::CommonName, "central-1");
    parameters
}

fn like_an_authority() -> CertificateParams {
    let mut parameters = like_an_administrator();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters
}

fn foreign_authority() -> CertifiedIssuer<'static, KeyPair> {
    CertifiedIssuer::self_signed(like_an_authority(), KeyPair::generate().unwrap()).unwrap()
}

/// Every request asks for more than an agent may have.
fn join(fleet: &Fleet, token: &JoinToken, key: &KeyPair, uid: &str) -> Result<Credentials, Status> {
    let csr_pem = like_an_authority().serialize_request(key).unwrap().pem().unwrap();
    let request = JoinRequest { secret: token.secret.to_vec(), csr_pem, cluster_uid: uid.into() };
    let reply = fleet.runtime.block_on(async { anonymous(fleet).agent().await.unwrap().join(request).await })?;
    Ok(Credentials { certificate: reply.into_inner().certificate_pem, key: key.serialize_pem(), ..anonymous(fleet) })
}

/// A refused handshake may show on connecting, or on the first call.
fn unreachable(error: impl ToString) -> Status {
    Status::unavailable(error.to_string())
}

fn apply_as(fleet: &Fleet, caller: &Credentials) -> Result<(), Status> {
    let request = ApplyRequest { documents: vec![bundle("a", [config_map("a", "1")]).to_string().into()] };
    fleet.runtime.block_on(async { caller.admin().await.map_err(unreachable)?.apply(request).await.map(drop) })
}

/// Succeeds if the hub answers a hello.
fn sync_as(fleet: &Fleet, caller: &Credentials) -> Result<(), Status> {
    let (oldest_protocol, newest_protocol) = PROTOCOLS.into_inner();
    let hello = Hello { oldest_protocol, newest_protocol, cluster_uid: UID.into(), ..Hello::default() };
    let said = stream::iter([AgentMessage { body: Some(Body::Hello(hello)) }]).chain(stream::pending());
    fleet.runtime.block_on(async {
        let mut answers = caller.agent().await.map_err(unreachable)?.sync(said).await?.into_inner();
        answers.message().await.map(|answer| assert!(answer.is_some()))
    })
}

#[track_caller]
fn assert_denied<T>(result: Result<T, Status>, cause: &str) {
    let status = result.err().expect("a refusal");
    assert!(status.code() == Code::PermissionDenied && status.message().contains(cause), "{status}");
}

#[test]
fn each_certificate_opens_only_its_own_door() {
    let fleet = Fleet::bare(1);
    assert_eq!(apply_as(&fleet, &anonymous(&fleet)).unwrap_err().code(), Code::Unauthenticated);
    assert_eq!(sync_as(&fleet, &anonymous(&fleet)).unwrap_err().code(), Code::Unauthenticated);

    let key = KeyPair::generate().unwrap();
    let certificate = like_an_administrator().signed_by(&key, &foreign_authority()).unwrap().pem();
    let foreigner = Credentials { certificate, key: key.serialize_pem(), ..anonymous(&fleet) };
    assert!(apply_as(&fleet, &foreigner).is_err() && sync_as(&fleet, &foreigner).is_err());

    let agent = join(&fleet, &token(&fleet, "newcomer"), &key, UID).unwrap();
    let (_, pem) = x509_parser::pem::parse_x509_pem(agent.certificate.as_bytes()).unwrap();
    let certificate = pem.parse_x509().unwrap();
    assert_eq!(certificate.subject().to_string(), format!("O=slicefed:agents, OU={UID}, CN=newcomer"));
    assert!(!certificate.is_ca());
    assert_denied(apply_as(&fleet, &agent), "cannot use the admin API");
    assert_denied(sync_as(&fleet, &administrator(&fleet)), "only an agent's certificate");
    fleet.attempt("get bundle/a", "").refused("not found");
    sync_as(&fleet, &agent).unwrap();
    apply_as(&fleet, &administrator(&fleet)).unwrap();

    // Health is open to all, and reflection to administrators.
    let services = async |caller: Credentials| {
        let list = Some(MessageRequest::ListServices(String::new()));
        let request = stream::iter([ServerReflectionRequest { host: String::new(), message_request: list }]);
        let answers =
            ServerReflectionClient::new(caller.connect().await.unwrap()).server_reflection_info(request).await;
        Ok::<_, Status>(format!("{:?}", answers?.into_inner().message().await?))
    };
    fleet.runtime.block_on(async {
        assert_eq!(services(anonymous(&fleet)).await.unwrap_err().code(), Code::Unauthenticated);
        let listed = services(administrator(&fleet)).await.unwrap();
        let mut health = HealthClient::new(anonymous(&fleet).connect().await.unwrap());
        for service in ["slicefed.v1.Admin", "slicefed.v1.Agent"] {
            assert!(listed.contains(service), "{listed}");
            let answer = health.check(HealthCheckRequest { service: service.into() }).await.unwrap();
            assert_eq!(answer.get_ref().status(), ServingStatus::Serving);
        }
    });
}

#[test]
fn a_token_admits_one_key_for_a_short_time() {
    let fleet = Fleet::bare(1);
    let [key, other_key] = [(); 2].map(|()| KeyPair::generate().unwrap());
    let first = token(&fleet, "newcomer");
    assert_denied(join(&fleet, &JoinToken { secret: [0; 32], ..first.clone() }, &key, UID), "is unknown");
    let identity = join(&fleet, &first, &key, UID).unwrap();
    fleet.kill("hub-1");
    fleet.start("hub-1");
    assert_denied(join(&fleet, &first, &other_key, UID), "has been used");
    // As an agent does whose answer was lost.
    sync_as(&fleet, &join(&fleet, &first, &key, UID).unwrap()).unwrap();

    // Another Kubernetes cluster cannot take the name, so this token stays unused until it expires.
    let brief = token(&fleet, "newcomer --ttl 1s");
    let refusal = |token| join(&fleet, token, &other_key, "another-cluster").err().expect("a refusal");
    eventually("the token expires", || refusal(&brief).message().contains("has expired"));
    assert_denied(join(&fleet, &brief, &other_key, UID), "has expired");
    assert!(refusal(&token(&fleet, "newcomer")).message().contains("--replace"));

    join(&fleet, &token(&fleet, "newcomer --replace"), &other_key, "another-cluster").unwrap();
    assert_denied(sync_as(&fleet, &identity), "no longer trusted");
}

#[test]
fn a_forgotten_cluster_is_cut_off_and_rejoins_only_the_hub_that_its_token_pins() {
    let fleet = Fleet::bare(1);
    fleet.apply_until_ready(&bundle("a", [config_map("a", "1")]));
    let held = || fleet.cluster("central-1").get("configmaps default/a");
    let before = held();
    fleet.run("forget cluster/central-1 --yes");
    eventually("the agent says why", || fleet.log("agent-central-1").contains("no longer trusted"));
    eventually_equal(|| fleet.ops("agent-central-1").metric("slicefed_agent_connected"), Some(0.0));
    assert_eq!(held(), before);

    let (good, file) = (token(&fleet, "central-1"), fleet.folder.path().join("token"));
    std::fs::write(&file, JoinToken { ca_der: foreign_authority().der().to_vec(), ..good.clone() }.to_string())
        .unwrap();
    let agent = Daemon::agent(&fleet, "central-1", &["--token-file", file.to_str().unwrap()]);
    agent.logged("invalid peer certificate");

    // The secret was never sent, so it still works, and the agent needs no restart to see it.
    std::fs::write(&file, good.to_string()).unwrap();
    fleet.wait_ready("cluster/central-1");
    fleet.apply_until_ready(&bundle("a", [config_map("a", "2")]));
    assert_eq!((&held()["data"]["key"], &held()["metadata"]["uid"]), (&"2".into(), &before["metadata"]["uid"]));
}
