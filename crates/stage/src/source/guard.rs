//! Decides which hosts may be fetched from. Pure: it opens no socket and resolves no name.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use super::FetchError;

/// The blocks of IANA's special-purpose registry that are not the open internet, with multicast.
const RESERVED_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Lets through public addresses, and any address of a host that was allowed by name.
#[derive(Debug, Default)]
pub(super) struct Guard {
    allowed: Vec<Host>,
}

impl Guard {
    pub(super) fn allow(&mut self, host: &str) -> Result<(), FetchError> {
        let parsed = host.parse().map(Host::Ipv6).or_else(|_| Host::parse(host)).map_err(|_| {
            FetchError(format!("{host:?} is not a host; give a name or an address, with no port"))
        })?;
        self.allowed.push(parsed);
        Ok(())
    }

    /// Checks what can be known before a name is resolved.
    pub(super) fn check_url(&self, url: &Url) -> Result<(), FetchError> {
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        match url.host().filter(|_| matches!(url.scheme(), "http" | "https") && !has_credentials) {
            Some(Host::Domain(_)) => Ok(()),
            Some(host @ Host::Ipv4(address)) => self.check(&host, address.into()),
            Some(host @ Host::Ipv6(address)) => self.check(&host, address.into()),
            None => Err(FetchError::new("only http(s) addresses without credentials are fetched")),
        }
    }

    /// Checks one of the addresses that `host` stands for.
    pub(super) fn check(&self, host: &Host<&str>, address: IpAddr) -> Result<(), FetchError> {
        if is_public(address) || self.allowed.iter().any(|allowed| allowed == host) {
            return Ok(());
        }
        Err(FetchError(format!(
            "{host} is not a public address; copy the file into the workspace, or have the user \
            start with --allow-host {host}"
        )))
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let differs =
        |(block, bits)| (address.to_bits() ^ u32::from_be_bytes(block)) >> (32 - bits) != 0;
    RESERVED_V4.into_iter().all(differs)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
        }
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => first >> 13 == 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(guard: &Guard, url: &str) -> bool {
        guard.check_url(&url.parse().unwrap()).is_ok()
    }

    #[test]
    fn only_public_addresses_pass_however_they_are_spelt() {
        let reserved = "0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 127.1 0x7f000001 \
            2130706433 017700000001 169.254.0.1 172.16.0.1 172.31.255.255 192.0.0.8 192.168.1.1 \
            198.19.0.1 203.0.113.5 224.0.0.1 255.255.255.255 [::] [::1] [::ffff:10.0.0.1] \
            [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:a00:1::] [2001::1] [2001:db8::1] \
            [fc00::1] [fe80::1] [ff02::1]";
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 \
            223.255.255.255 [::ffff:11.0.0.1] [64:ff9b::b00:1] [2001:200::1] [2a00::1]";
        for (hosts, expected) in [(reserved, false), (public, true)] {
            for host in hosts.split_whitespace() {
                assert_eq!(
                    passes(&Guard::default(), &format!("http://{host}/a")),
                    expected,
                    "{host}"
                );
            }
        }
    }

    #[test]
    fn other_schemes_and_credentials_do_not_pass() {
        for url in ["file:///a.glb", "ftp://example.com/a.glb", "https://me:pw@example.com/a.glb"] {
            assert!(!passes(&Guard::default(), url), "{url}");
        }
    }

    #[test]
    fn allowing_a_host_allows_no_other() {
        let mut guard = Guard::default();
        ["NAS.example", "10.0.0.7", "fd00::7"].iter().for_each(|host| guard.allow(host).unwrap());
        let private = IpAddr::from([10, 0, 0, 7]);

        assert!(guard.check(&Host::Domain("nas.example"), private).is_ok());
        assert!(guard.check(&Host::Domain("sub.nas.example"), private).is_err());
        assert!(passes(&guard, "http://10.0.0.7:8080/a") && passes(&guard, "http://[fd00::7]/a"));
        assert!(!passes(&guard, "http://10.0.0.8/a"));
        assert!(guard.allow("nas.example:8080").is_err());
    }
}
