//! The proxies whose word on a caller's address is taken.

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::net::IpAddr;

/// One address, or a range of them.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
pub struct Proxy(IpNet);

impl Proxy {
    pub fn is_at(self, address: IpAddr) -> bool {
        self.0.contains(&address)
    }
}

impl TryFrom<String> for Proxy {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let range = (text.parse::<IpAddr>().map(IpNet::from).or_else(|_| text.parse())).or(Err(
            "expected an address such as \"127.0.0.1\", or a range such as \"10.0.0.0/24\"",
        ))?;
        if range.prefix_len() == 0 {
            Err("this range lets every caller choose its own address; name only the proxy")
        } else if range.addr().to_canonical() != range.addr() {
            Err("write an IPv4 address without ::ffff:")
        } else {
            Ok(Self(range.trunc()))
        }
    }
}

impl From<Proxy> for String {
    fn from(Proxy(range): Proxy) -> Self {
        let is_single = range.prefix_len() == range.max_prefix_len();
        if is_single { range.addr().to_string() } else { range.to_string() }
    }
}
