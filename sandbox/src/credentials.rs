//! A cluster's keys, certificates and kubeconfigs.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{KubeConfigOptions, Kubeconfig};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};

use crate::folder::{Folder, write_private};
use crate::state::Cluster;

pub const CA_CERTIFICATE: &str = "ca.crt";
pub const SERVER_CERTIFICATE: &str = "server.crt";
pub const SERVER_KEY: &str = "server.key";
pub const SERVICE_ACCOUNT_KEY: &str = "service-account.key";
pub const SERVICE_ACCOUNT_PUBLIC_KEY: &str = "service-account.pub";
pub const TOKENS: &str = "tokens.csv";

/// All are cluster administrators. Their names tell them apart in the audit log.
#[derive(Clone, Copy)]
pub enum User {
    Admin,
    Agent,
    Controllers,
    Simulator,
}

impl User {
    const ALL: [Self; 4] = [Self::Admin, Self::Agent, Self::Controllers, Self::Simulator];

    fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Agent => "slicefed-agent",
            Self::Controllers => "system:kube-controller-manager",
            Self::Simulator => "sandbox-simulator",
        }
    }

    pub fn kubeconfig(self, folder: &Folder, cluster: &str) -> PathBuf {
        folder.cluster(cluster).join(match self {
            Self::Admin => "kubeconfig",
            Self::Agent => "agent.kubeconfig",
            Self::Controllers => "controllers.kubeconfig",
            Self::Simulator => "simulator.kubeconfig",
        })
    }

    pub async fn client(self, folder: &Folder, cluster: &str) -> Result<kube::Client> {
        let path = self.kubeconfig(folder, cluster);
        let kubeconfig = Kubeconfig::read_from(&path).with_context(|| format!("no credentials for {cluster}"))?;
        let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
        config.proxy_url = None;
        // kube's own retries can hide a server that is down for many minutes.
        config.default_retry = false;
        Ok(config.try_into()?)
    }
}

pub fn create(folder: &Folder, cluster: &Cluster) -> Result<()> {
    let dir = folder.cluster(&cluster.name);
    std::fs::create_dir_all(&dir)?;

    let authority = authority(&cluster.name)?;
    let server_key = KeyPair::generate()?;
    let service_account_key = KeyPair::generate()?;
    write_private(&dir.join(CA_CERTIFICATE), authority.pem())?;
    write_private(&dir.join(SERVER_CERTIFICATE), server_params()?.signed_by(&server_key, &authority)?.pem())?;
    write_private(&dir.join(SERVER_KEY), server_key.serialize_pem())?;
    write_private(&dir.join(SERVICE_ACCOUNT_KEY), service_account_key.serialize_pem())?;
    write_private(&dir.join(SERVICE_ACCOUNT_PUBLIC_KEY), service_account_key.public_key_pem())?;

    let mut tokens = String::new();
    for user in User::ALL {
        let token = random_token()?;
        tokens += &format!("{token},{name},{name},system:masters\n", name = user.name());
        write_private(&user.kubeconfig(folder, &cluster.name), kubeconfig(cluster, &authority.pem(), user, &token))?;
    }
    write_private(&dir.join(TOKENS), tokens)
}

fn authority(cluster: &str) -> Result<CertifiedIssuer<'static, KeyPair>> {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, format!("{cluster} CA"));
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    Ok(CertifiedIssuer::self_signed(params, KeyPair::generate()?)?)
}

fn server_params() -> Result<CertificateParams> {
    let mut params = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?;
    params.distinguished_name.push(DnType::CommonName, "kube-apiserver");
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    // OpenSSL's strict mode, Python's default since 3.13, requires it.
    params.use_authority_key_identifier_extension = true;
    Ok(params)
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 24];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(hex::encode(bytes))
}

fn kubeconfig(cluster: &Cluster, authority: &str, user: User, token: &str) -> String {
    let Cluster { name, api_port, .. } = cluster;
    let authority = BASE64_STANDARD.encode(authority);
    // Unique per cluster, so that several kubeconfigs can be merged through $KUBECONFIG.
    let user = format!("{}@{name}", user.name());
    format!(
        r#"apiVersion: v1
kind: Config
current-context: "{name}"
contexts:
  - name: "{name}"
    context: {{cluster: "{name}", user: "{user}"}}
clusters:
  - name: "{name}"
    cluster:
      server: https://127.0.0.1:{api_port}
      certificate-authority-data: {authority}
users:
  - name: "{user}"
    user: {{token: "{token}"}}
"#
    )
}
