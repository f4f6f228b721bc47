//! Reads an SMF's Prometheus metrics.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, anyhow, ensure};
use http_body_util::{BodyExt, Limited};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};

const DEADLINE: Duration = Duration::from_secs(2);
const LONGEST: usize = 1 << 20;

/// Uses no proxy and follows no redirect. The error names no address, so that like failures read alike.
pub(super) async fn fetch(address: SocketAddr) -> Result<String, String> {
    let read = async {
        let client = Client::builder(TokioExecutor::new()).pool_max_idle_per_host(0).build_http::<String>();
        let response = client.get(format!("http://{address}/metrics").parse()?).await?;
        ensure!(response.status().is_success(), "the answer was {}", response.status());
        let body = Limited::new(response.into_body(), LONGEST).collect().await.map_err(|error| anyhow!(error))?;
        Ok(String::from_utf8_lossy(&body.to_bytes()).into_owned())
    };
    let answer = tokio::time::timeout(DEADLINE, read).await.ok().context("no answer in time");
    answer.flatten().map_err(|error| format!("{:.200}", error.root_cause().to_string()))
}

/// The sum of a metric's series, if it has any.
pub(super) fn total(metrics: &str, name: &str) -> Option<f64> {
    let samples = metrics.lines().filter_map(|line| {
        let rest = line.strip_prefix(name).filter(|rest| rest.starts_with([' ', '\t', '{']))?;
        let value: f64 = rest.rsplit('}').next()?.split_whitespace().next()?.parse().ok()?;
        value.is_finite().then_some(value)
    });
    samples.reduce(|sum, value| sum + value)
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;

    #[test]
    fn a_metric_is_summed_over_its_own_series_only() {
        let metrics = "# HELP peers 9\npeers_total 9\npeers{a=\"x} 9\"} 1 1700000000\npeers 2\nbroken NaN\n";
        assert_eq!(["peers", "broken", "peer"].map(|name| total(metrics, name)), [Some(3.0), None, None]);
    }

    async fn fetch_from(answer: String) -> Result<String, String> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let serve = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            assert!(stream.read(&mut [0; 1024]).await.unwrap() > 0);
            stream.write_all(answer.as_bytes()).await.ok();
            std::future::pending().await
        };
        tokio::select! { result = fetch(address) => result, never = serve => never }
    }

    #[tokio::test]
    async fn an_answer_must_be_prompt_small_and_successful() {
        let answer = |status, body: &str| format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        assert_eq!(fetch_from(answer("200 OK", "peers 1")).await.unwrap(), "peers 1");
        assert_eq!(fetch_from(answer("302 Found", "")).await.unwrap_err(), "the answer was 302 Found");
        assert_eq!(fetch_from(answer("200 OK", &"x".repeat(LONGEST + 1))).await.unwrap_err(), "length limit exceeded");
        assert_eq!(fetch_from(String::new()).await.unwrap_err(), "no answer in time");
    }
}
