use std::{env, fs, time::Duration};

use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};

use crate::{Error, Result, Retry};

/// Where `cardhall serve` listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";

/// How to reach a server. The default suits one on this machine.
///
/// ```
/// let config = cardhall::Config { address: "a:50051,b:50051".into(), ..Default::default() };
/// ```
#[derive(Clone)]
pub struct Config {
    /// A server's gRPC port, or several with commas between them.
    pub address: String,
    /// Sent with every call that has no token.
    pub api_key: Option<String>,
    /// `None` means no TLS.
    pub tls: Option<ClientTlsConfig>,
    /// When to try a call again.
    pub retry: Retry,
}

impl Default for Config {
    fn default() -> Self {
        Self { address: DEFAULT_ADDRESS.into(), api_key: None, tls: None, retry: Retry::default() }
    }
}

impl Config {
    /// The server at `CARDHALL_SERVER`, with the API key `CARDHALL_KEY`. `CARDHALL_TLS=1` connects
    /// with TLS, and `CARDHALL_TLS_CA` names the file of an authority to trust.
    pub fn from_env() -> Result<Self> {
        let wants_tls = variable("CARDHALL_TLS")
            .is_some_and(|it| ["1", "true", "yes", "on"].contains(&it.to_lowercase().as_str()));
        let tls = match variable("CARDHALL_TLS_CA") {
            Some(path) => {
                let pem = fs::read(&path)
                    .map_err(|error| Error::invalid(format!("cannot read {path}: {error}")))?;
                Some(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)))
            }
            None => wants_tls.then(|| ClientTlsConfig::new().with_native_roots()),
        };
        let address = variable("CARDHALL_SERVER").unwrap_or_else(|| DEFAULT_ADDRESS.into());
        Ok(Self { address, api_key: variable("CARDHALL_KEY"), tls, retry: Retry::default() })
    }

    pub(crate) fn addresses(&self) -> Vec<String> {
        self.address
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect()
    }

    pub(crate) fn channel_to(&self, address: &str) -> Result<Channel> {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        let endpoint = Endpoint::from_shared(format!("{scheme}://{address}"))
            .ok()
            .filter(|_| !address.contains('/'))
            .ok_or_else(|| {
                Error::invalid(format!(
                    "a gRPC address is like {DEFAULT_ADDRESS:?}, not {address:?}"
                ))
            })?;
        // A stream may rightly be silent for hours, so only pings can show that the server is
        // gone. With nowhere else to go, nothing is gained by giving up on a server early.
        let wait = match self.addresses().len() {
            1 => Duration::from_secs(15),
            _ => SHORTEST_PING.max(self.retry.silence / 2),
        };
        let mut endpoint =
            endpoint.connect_timeout(wait).http2_keep_alive_interval(wait).keep_alive_timeout(wait);
        if let Some(tls) = &self.tls {
            endpoint = endpoint
                .tls_config(tls.clone().timeout(wait))
                .map_err(|error| Error::invalid(format!("cannot set up TLS: {error:?}")))?;
        }
        Ok(endpoint.connect_lazy())
    }
}

/// A server drops a client that pings more than once a second.
const SHORTEST_PING: Duration = Duration::from_millis(1200);

pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}
