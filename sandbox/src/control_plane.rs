//! One cluster's etcd, kube-apiserver and kube-controller-manager.

use std::process::Command;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::{Node, ServiceAccount};
use kube::Api;

use crate::credentials::{self, User};
use crate::folder::write_private;
use crate::launcher::{Launcher, http_ok};
use crate::process::{self, SIMULATOR};
use crate::simulator;
use crate::state::Cluster;

/// Kubernetes' customary 10.96.0.0/12 lies inside the sandbox's AddressPool.
const SERVICE_RANGE: &str = "10.200.0.0/16";
const AUDIT_POLICY: &str = "audit-policy.yaml";

pub struct ControlPlane<'a> {
    launcher: &'a Launcher<'a>,
    cluster: &'a Cluster,
}

impl<'a> ControlPlane<'a> {
    pub fn new(launcher: &'a Launcher<'a>, cluster: &'a Cluster) -> Self {
        Self { launcher, cluster }
    }

    /// Starts whichever processes are not running.
    pub async fn start(&self) -> Result<()> {
        self.start_api_server().await?;
        self.start_controllers().await
    }

    pub async fn start_api_server(&self) -> Result<()> {
        let Self { launcher, cluster } = *self;
        launcher.launch(&cluster.etcd_process(), self.etcd().await)?;
        launcher.until_ready(&cluster.etcd_process(), || http_ok(cluster.etcd_port, "/health")).await?;

        launcher.launch(&cluster.api_server_process(), self.api_server()?)?;
        let client = User::Admin.client(launcher.folder, &cluster.name).await?;
        let ready = || async {
            client.request_text(http::Request::get("/readyz").body(Vec::new())?).await?;
            Ok(())
        };
        launcher.until_ready(&cluster.api_server_process(), ready).await
    }

    /// Returns once pods can run. Does nothing in a bare sandbox.
    pub async fn start_controllers(&self) -> Result<()> {
        let Self { launcher, cluster } = *self;
        if launcher.state.bare {
            return Ok(());
        }
        launcher.launch(&cluster.controllers_process(), self.controller_manager())?;
        let client = User::Admin.client(launcher.folder, &cluster.name).await?;

        // The controller manager has no port to ask, but it creates this account.
        let accounts = Api::<ServiceAccount>::default_namespaced(client);
        let has_account = || async { Ok(accounts.get("default").await.map(drop)?) };
        launcher.until_ready(&cluster.controllers_process(), has_account).await
    }

    pub async fn until_nodes_exist(&self) -> Result<()> {
        if self.launcher.state.bare {
            return Ok(());
        }
        let nodes = Api::<Node>::all(User::Admin.client(self.launcher.folder, &self.cluster.name).await?);
        let registered = || async {
            let count = nodes.list_metadata(&Default::default()).await?.items.len();
            ensure!(count >= simulator::NODES_PER_CLUSTER.into(), "{} has {count} nodes", self.cluster.name);
            Ok(())
        };
        self.launcher.until_ready(SIMULATOR, registered).await
    }

    async fn etcd(&self) -> Command {
        let tools = &self.launcher.state.tools;
        let peer_url = format!("http://127.0.0.1:{}", self.cluster.etcd_peer_port);
        let mut command = process::command(&tools.etcd);
        command.args([
            self.file_flag("data-dir", "etcd"),
            format!("--listen-client-urls={}", self.etcd_url()),
            format!("--advertise-client-urls={}", self.etcd_url()),
            format!("--listen-peer-urls={peer_url}"),
            format!("--initial-advertise-peer-urls={peer_url}"),
            format!("--initial-cluster=default={peer_url}"),
        ]);
        if tools.etcd_can_skip_fsync().await {
            command.arg("--unsafe-no-fsync");
        }
        if cfg!(target_arch = "aarch64") {
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        command
    }

    fn api_server(&self) -> Result<Command> {
        let Launcher { folder, state, .. } = self.launcher;
        let mut command = process::command(&state.tools.api_server);
        command.args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--allow-privileged",
            "--service-account-issuer=https://kubernetes.default.svc",
        ]);
        command.args([
            format!("--secure-port={}", self.cluster.api_port),
            format!("--etcd-servers={}", self.etcd_url()),
            format!("--service-cluster-ip-range={SERVICE_RANGE}"),
            self.file_flag("tls-cert-file", credentials::SERVER_CERTIFICATE),
            self.file_flag("tls-private-key-file", credentials::SERVER_KEY),
            self.file_flag("token-auth-file", credentials::TOKENS),
            self.file_flag("service-account-key-file", credentials::SERVICE_ACCOUNT_PUBLIC_KEY),
            self.file_flag("service-account-signing-key-file", credentials::SERVICE_ACCOUNT_KEY),
        ]);
        // Each of these plugins leaves work to a controller that does not run here.
        command.arg(if state.bare {
            "--disable-admission-plugins=TaintNodesByCondition,ServiceAccount,StorageObjectInUseProtection"
        } else {
            "--disable-admission-plugins=TaintNodesByCondition"
        });
        if state.audit {
            let policy = folder.cluster(&self.cluster.name).join(AUDIT_POLICY);
            write_private(&policy, include_str!("../manifests/audit-policy.yaml"))?;
            command.arg("--audit-policy-file").arg(policy);
            command.arg("--audit-log-path").arg(folder.audit_log(&self.cluster.name));
            // Readers count lines, so the file must not be rotated under them.
            command.arg("--audit-log-maxsize=100000");
        }
        Ok(command)
    }

    fn controller_manager(&self) -> Command {
        let mut command = process::command(&self.launcher.state.tools.controller_manager);
        command.arg("--kubeconfig").arg(User::Controllers.kubeconfig(self.launcher.folder, &self.cluster.name));
        command.args([
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=1000",
            "--kube-api-burst=2000",
            // Simulated nodes send no heartbeats.
            "--controllers=*,-nodelifecycle",
        ]);
        command.args([
            self.file_flag("root-ca-file", credentials::CA_CERTIFICATE),
            self.file_flag("service-account-private-key-file", credentials::SERVICE_ACCOUNT_KEY),
            // The default is a system folder, which it would try to create.
            self.file_flag("flex-volume-plugin-dir", "volume-plugins"),
        ]);
        command
    }

    fn etcd_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.cluster.etcd_port)
    }

    fn file_flag(&self, flag: &str, file: &str) -> String {
        format!("--{flag}={}", self.launcher.folder.cluster(&self.cluster.name).join(file).display())
    }
}
