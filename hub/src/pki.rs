//! The hub's CA, and what its certificates mean.

use std::sync::Arc;

use rcgen::{
    BasicConstraints, Certificate, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer,
    KeyPair, KeyUsagePurpose, PublicKeyData, SerialNumber,
};
use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use slicefed_crds::work::Digest;
use slicefed_planner::command::AgentIdentity;
use slicefed_proto::credentials::{Credentials, HUB_NAME};
use time::{Duration, OffsetDateTime};

const ADMINISTRATORS: &str = "slicefed:administrators";
const AGENTS: &str = "slicefed:agents";
const CA_LIFE: Duration = Duration::days(10 * 365);
const LEAF_LIFE: Duration = Duration::days(5 * 365);
/// A site's clock may be well behind the hub's.
const BACKDATING: Duration = Duration::days(1);

pub struct Authority {
    pub pem: String,
    pub der: CertificateDer<'static>,
    issuer: Issuer<'static, KeyPair>,
}

/// Whom a verified client certificate names.
pub enum Peer {
    Administrator(String),
    Agent(AgentIdentity),
}

pub fn fingerprint(public_key_info: &[u8]) -> Digest {
    Digest::of(blake3::hash(public_key_info).as_bytes())
}

impl Peer {
    pub fn named_by(certificate: &[u8]) -> Option<Self> {
        let (_, certificate) = x509_parser::parse_x509_certificate(certificate).ok()?;
        let subject = certificate.subject();
        let name = subject.iter_common_name().next()?.as_str().ok()?;
        match subject.iter_organization().next()?.as_str().ok()? {
            ADMINISTRATORS => Some(Self::Administrator(name.to_owned())),
            AGENTS => Some(Self::Agent(AgentIdentity {
                cluster: name.parse().ok()?,
                uid: subject.iter_organizational_unit().next()?.as_str().ok()?.to_owned(),
                key: fingerprint(certificate.public_key().raw),
            })),
            _ => None,
        }
    }
}

fn parameters(subject: &[(DnType, &str)], life: Duration) -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name = DistinguishedName::new();
    subject.iter().for_each(|(part, value)| parameters.distinguished_name.push(part.clone(), *value));
    parameters.serial_number = Some(SerialNumber::from_slice(&crate::keys::random::<16>()));
    let now = OffsetDateTime::now_utc();
    (parameters.not_before, parameters.not_after) = (now - BACKDATING, now + life);
    parameters
}

fn leaf(subject: &[(DnType, &str)], purpose: ExtendedKeyUsagePurpose) -> CertificateParams {
    let mut parameters = parameters(subject, LEAF_LIFE);
    parameters.is_ca = IsCa::ExplicitNoCa;
    parameters.use_authority_key_identifier_extension = true;
    parameters.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    parameters.extended_key_usages = vec![purpose];
    parameters
}

impl Authority {
    /// A new CA's certificate and key, as PEM.
    pub fn generate() -> Result<(String, String), rcgen::Error> {
        let key = KeyPair::generate()?;
        let mut parameters = parameters(&[(DnType::CommonName, "slicefed")], CA_LIFE);
        parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok((parameters.self_signed(&key)?.pem(), key.serialize_pem()))
    }

    pub fn new(pem: String, key_pem: &str) -> anyhow::Result<Self> {
        let der = CertificateDer::from_pem_slice(pem.as_bytes())?;
        Ok(Self { issuer: Issuer::from_ca_cert_der(&der, KeyPair::from_pem(key_pem)?)?, pem, der })
    }

    fn client(&self, subject: &[(DnType, &str)], key: &impl PublicKeyData) -> Result<Certificate, rcgen::Error> {
        leaf(subject, ExtendedKeyUsagePurpose::ClientAuth).signed_by(key, &self.issuer)
    }

    pub fn administrator(&self, name: &str, server: String) -> Result<Credentials, rcgen::Error> {
        let key = KeyPair::generate()?;
        let certificate =
            self.client(&[(DnType::OrganizationName, ADMINISTRATORS), (DnType::CommonName, name)], &key)?;
        Ok(Credentials { server, ca: self.pem.clone(), certificate: certificate.pem(), key: key.serialize_pem() })
    }

    /// Nothing of an agent's request but its public key reaches the certificate.
    pub fn agent(&self, agent: &AgentIdentity, key: &impl PublicKeyData) -> Result<String, rcgen::Error> {
        let subject = [
            (DnType::OrganizationName, AGENTS),
            (DnType::OrganizationalUnitName, &agent.uid),
            (DnType::CommonName, &agent.cluster),
        ];
        Ok(self.client(&subject, key)?.pem())
    }

    /// A client may come without a certificate, to join. One that brings a certificate must bring this CA's.
    pub fn server_config(&self) -> anyhow::Result<ServerConfig> {
        let key = KeyPair::generate()?;
        let mut parameters = leaf(&[(DnType::CommonName, HUB_NAME)], ExtendedKeyUsagePurpose::ServerAuth);
        parameters.subject_alt_names =
            CertificateParams::new([HUB_NAME, "localhost", "127.0.0.1"].map(String::from))?.subject_alt_names;
        let certificate = parameters.signed_by(&key, &self.issuer)?;

        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(self.der.clone())?;
        let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .allow_unauthenticated()
            .build()?;
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        config.send_tls13_tickets = 0;
        Ok(config)
    }
}
