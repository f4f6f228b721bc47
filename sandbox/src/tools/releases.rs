//! Fetching from the Kubernetes and etcd projects' own releases.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use tokio::process::Command;

use super::{API_SERVER, CONTROLLER_MANAGER, ETCD, ETCD_VERSION, KUBECTL, KUBERNETES_VERSION, run};

pub struct Releases {
    kubernetes_url: String,
    etcd_url: String,
    /// The name of etcd's archive, less its extension, and of the folder inside.
    etcd_release: String,
}

impl Releases {
    pub fn official() -> Result<Self> {
        let arch = match std::env::consts::ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            other => bail!("no release is pinned for {other}"),
        };
        Ok(Self {
            kubernetes_url: format!("https://dl.k8s.io/release/v{KUBERNETES_VERSION}/bin/linux/{arch}"),
            etcd_url: format!("https://github.com/etcd-io/etcd/releases/download/v{ETCD_VERSION}"),
            etcd_release: format!("etcd-v{ETCD_VERSION}-linux-{arch}"),
        })
    }

    pub async fn fetch(&self, scratch: &Path, programs: &Path) -> Result<()> {
        let archive = format!("{}.tar.gz", self.etcd_release);
        let archive = download_verified(&self.etcd_url, &archive, "SHA256SUMS", scratch).await?;
        let mut unpack = Command::new("tar");
        unpack.arg("-xzf").arg(archive).arg("-C").arg(programs).args(["--no-same-owner", "--strip-components=1"]);
        run(unpack.arg(format!("{}/{ETCD}", self.etcd_release))).await?;

        for program in [API_SERVER, CONTROLLER_MANAGER, KUBECTL] {
            let file = download_verified(&self.kubernetes_url, program, &format!("{program}.sha256"), scratch).await?;
            fs::set_permissions(&file, Permissions::from_mode(0o755))?;
            fs::rename(file, programs.join(program))?;
        }
        Ok(())
    }
}

async fn download_verified(base_url: &str, name: &str, checksums: &str, folder: &Path) -> Result<PathBuf> {
    let listing = fs::read_to_string(download(base_url, checksums, folder).await?)?;
    let published = checksum_of(name, &listing).with_context(|| format!("{checksums} has no checksum for {name}"))?;
    let file = download(base_url, name, folder).await?;
    let mut hasher = Sha256::new();
    std::io::copy(&mut File::open(&file)?, &mut hasher)?;
    let actual = hex::encode(hasher.finalize());
    ensure!(
        actual.eq_ignore_ascii_case(published),
        "{name} has the SHA-256 {actual}, but {checksums} says {published}"
    );
    Ok(file)
}

async fn download(base_url: &str, name: &str, folder: &Path) -> Result<PathBuf> {
    let (url, file) = (format!("{base_url}/{name}"), folder.join(name));
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--silent", "--show-error", "--location", "--proto-redir", "=https", "--retry", "3"]);
    curl.args(["--connect-timeout", "30", "--speed-limit", "1000", "--speed-time", "60"]);
    run(curl.arg("--output").arg(&file).arg(&url)).await.with_context(|| format!("cannot download {url}"))?;
    Ok(file)
}

/// etcd lists checksums with file names, as `sha256sum` does. Kubernetes publishes each one alone.
fn checksum_of<'a>(name: &str, listing: &'a str) -> Option<&'a str> {
    listing.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let checksum = words.next()?;
        words.next().is_none_or(|file| file.rsplit(['/', '*']).next() == Some(name)).then_some(checksum)
    })
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    async fn publish() -> TempDir {
        let site = tempfile::tempdir().unwrap();
        let path = |name: &str| site.path().join(name);
        let checksum = |name: &str| hex::encode(Sha256::digest(fs::read(path(name)).unwrap()));
        for program in [API_SERVER, CONTROLLER_MANAGER, KUBECTL] {
            fs::write(path(program), program).unwrap();
            fs::write(path(&format!("{program}.sha256")), checksum(program)).unwrap();
        }
        fs::create_dir(path("etcd-test")).unwrap();
        fs::write(path("etcd-test/etcd"), ETCD).unwrap();
        run(Command::new("tar").current_dir(&site).args(["-czf", "etcd-test.tar.gz", "etcd-test"])).await.unwrap();
        let listing = format!("00  etcd-other.zip\n{}  etcd-test.tar.gz\n", checksum("etcd-test.tar.gz"));
        fs::write(path("SHA256SUMS"), listing).unwrap();
        site
    }

    async fn serve(listener: TcpListener, site: &Path) {
        loop {
            let (mut stream, _) = listener.accept().await.unwrap();
            let mut lines = BufReader::new(&mut stream).lines();
            let request = lines.next_line().await.unwrap().unwrap();
            while lines.next_line().await.unwrap().is_some_and(|header| !header.is_empty()) {}
            let reply = match fs::read(site.join(&request.split(' ').nth(1).unwrap()[1..])) {
                Ok(body) => [b"HTTP/1.0 200 OK\r\n\r\n".to_vec(), body].concat(),
                Err(_) => b"HTTP/1.0 404 Not Found\r\n\r\n".to_vec(),
            };
            stream.write_all(&reply).await.unwrap();
        }
    }

    async fn fetch_from(site: &TempDir) -> Result<TempDir> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let releases = Releases { kubernetes_url: url.clone(), etcd_url: url, etcd_release: "etcd-test".into() };
        let (scratch, programs) = (tempfile::tempdir()?, tempfile::tempdir()?);
        tokio::select! {
            outcome = releases.fetch(scratch.path(), programs.path()) => outcome?,
            () = serve(listener, site.path()) => {}
        }
        Ok(programs)
    }

    #[tokio::test]
    async fn verified_programs_are_installed() {
        let programs = fetch_from(&publish().await).await.unwrap();
        for program in [ETCD, API_SERVER, CONTROLLER_MANAGER, KUBECTL] {
            assert_eq!(fs::read_to_string(programs.path().join(program)).unwrap(), program);
        }
        assert_eq!(fs::metadata(programs.path().join(KUBECTL)).unwrap().permissions().mode() & 0o777, 0o755);
    }

    #[tokio::test]
    async fn a_file_that_differs_from_its_checksum_is_refused() {
        for name in ["etcd-test.tar.gz", KUBECTL] {
            let site = publish().await;
            fs::write(site.path().join(name), "damaged").unwrap();
            let error = fetch_from(&site).await.unwrap_err().to_string();
            assert!(error.starts_with(&format!("{name} has the SHA-256")), "{error}");
        }
    }

    #[tokio::test]
    async fn a_file_without_a_checksum_is_refused() {
        let site = publish().await;
        fs::remove_file(site.path().join("kube-apiserver.sha256")).unwrap();
        assert!(fetch_from(&site).await.unwrap_err().to_string().starts_with("cannot download"));
    }
}
