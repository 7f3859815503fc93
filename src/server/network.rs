//! Where a request without a token comes from. This is the only place that decides it.

use crate::policy::Proxy;
use hyper::HeaderMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

/// An IPv4 address, or the /64 of an IPv6 one, since one subscriber has all of that.
/// It can be neither printed nor serialised, so it cannot reach the log.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Network(IpAddr);

impl Network {
    pub fn of(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            ipv4 => ipv4,
        })
    }

    /// Each proxy appends its own peer to X-Forwarded-For, so an entry counts only if a named proxy
    /// wrote it. None where a named proxy gave no address.
    pub fn of_caller(proxies: &[Proxy], peer: IpAddr, headers: &HeaderMap) -> Option<Self> {
        let is_named =
            |address: IpAddr| proxies.iter().any(|one| one.is_at(address.to_canonical()));
        if !is_named(peer) {
            return Some(Self::of(peer));
        }
        let lines = headers.get_all("x-forwarded-for").into_iter();
        let mut caller = None;
        for entry in lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b',')).rev() {
            if !is_named(*caller.insert(address_in(entry)?)) {
                break;
            }
        }
        caller.map(Self::of)
    }
}

/// Some proxies add the port.
fn address_in(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?.trim();
    entry.parse().or_else(|_| entry.parse().map(|socket: SocketAddr| socket.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::Network;
    use hyper::HeaderMap;

    #[test]
    fn only_what_a_named_proxy_wrote_counts() {
        let proxies = ["127.0.0.1", "10.0.0.0/24"].map(|one| one.to_owned().try_into().unwrap());
        for (peer, lines, expected) in [
            ("192.0.2.1", "198.51.100.1", Some("192.0.2.1")),
            ("127.0.0.2", "198.51.100.1", Some("127.0.0.2")),
            ("127.0.0.1", "198.51.100.1, 192.0.2.1", Some("192.0.2.1")),
            ("127.0.0.1", "198.51.100.1\n192.0.2.1", Some("192.0.2.1")),
            ("127.0.0.1", "é\",, 10.0.0.1, 192.0.2.1", Some("192.0.2.1")),
            ("127.0.0.1", "198.51.100.1, 192.0.2.1, 10.0.0.7", Some("192.0.2.1")),
            ("127.0.0.1", "10.0.0.8, 10.0.0.7", Some("10.0.0.8")),
            ("::ffff:127.0.0.1", "::ffff:192.0.2.1", Some("192.0.2.1")),
            ("127.0.0.1", "192.0.2.1:4000", Some("192.0.2.1")),
            ("127.0.0.1", "[2001:db8:0:1:2:3:4:5]:4000", Some("2001:db8:0:1::")),
            ("127.0.0.1", "", None),
            ("127.0.0.1", "198.51.100.1, unix:", None),
            ("127.0.0.1", "198.51.100.1,", None),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines.lines() {
                headers.append("x-forwarded-for", line.as_bytes().try_into().unwrap());
            }
            let found = Network::of_caller(&proxies, peer.parse().unwrap(), &headers);
            assert_eq!(found.map(|found| found.0.to_string()).as_deref(), expected, "{lines}");
        }
    }
}
