//! Join tokens: where the hub is, which CA to trust, and a secret that works once.

use std::{fmt, str::FromStr};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};

const PREFIX: &str = "slicefed1";

#[derive(Clone, PartialEq, Eq)]
pub struct JoinToken {
    pub hub_address: String,
    /// The only CA that the agent will trust.
    pub ca_der: Vec<u8>,
    pub secret: [u8; 32],
}

impl JoinToken {
    pub fn ca_pem(&self) -> String {
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(&self.ca_der))
    }
}

impl fmt::Display for JoinToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.hub_address.as_bytes(), &self.ca_der, &self.secret];
        write!(f, "{PREFIX}.{}", parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join("."))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this is not a whole join token; copy the one line that `slicefed token create` prints")]
pub struct MalformedToken;

impl FromStr for JoinToken {
    type Err = MalformedToken;

    fn from_str(text: &str) -> Result<Self, MalformedToken> {
        // Editors add byte-order marks and newlines, and terminals wrap long lines.
        let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != '\u{feff}').collect();
        let [PREFIX, address, ca, secret] = text.split('.').collect::<Vec<_>>()[..] else { return Err(MalformedToken) };
        let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).map_err(|_| MalformedToken);
        Ok(Self {
            hub_address: String::from_utf8(decode(address)?).map_err(|_| MalformedToken)?,
            ca_der: decode(ca)?,
            secret: decode(secret)?.try_into().map_err(|_| MalformedToken)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_token_reads_back_whole_or_not_at_all(hub_address: String, ca_der: Vec<u8>, secret: [u8; 32], cut: prop::sample::Index) {
            let token = JoinToken { hub_address, ca_der, secret };
            let text = token.to_string();
            let saved = format!("\u{feff}{text}\r\n");
            prop_assert!(saved.parse::<JoinToken>().unwrap() == token);
            prop_assert!(text[..cut.index(text.len())].parse::<JoinToken>().is_err());
        }
    }
}
