//! A port of our own: where it is, before anything is served on it.

mod accept;
mod certificate;

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
    path::Path,
    time::Duration,
};

use crate::{Access, Error};
use certificate::Certificate;

/// A bound port with its access rules. Connections wait until a
/// [`Gateway`](crate::Gateway::serve) or a [`Bridge`](crate::Bridge::serve) is served on it.
///
/// If the wanted port is taken, a free one is used instead. Port 0 is any.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    /// Where other machines find it, likeliest first.
    public: Vec<IpAddr>,
    access: Access,
    certificate: Option<Certificate>,
    grace: Duration,
}

impl Server {
    /// Plain HTTP, for this machine only.
    pub fn loopback(port: u16, access: Access) -> Result<Self, Error> {
        Self::bind((Ipv4Addr::LOCALHOST, port).into(), access)
    }

    /// HTTPS and WSS on every IPv4 address of this machine, loopback included.
    ///
    /// The certificate is kept in `folder`, and made again when it is about to expire or lacks
    /// one of the addresses.
    pub fn lan(port: u16, access: Access, folder: &Path) -> Result<Self, Error> {
        let interfaces = if_addrs::get_if_addrs().map_err(Error::Addresses)?;
        let up = interfaces.iter().filter(|interface| interface.is_oper_up());
        let public = reachable(up.map(if_addrs::Interface::ip));
        Self::https((Ipv4Addr::UNSPECIFIED, port).into(), &public, access, folder)
    }

    /// Like [`lan`](Self::lan), but listens on `address` and answers to the `public` addresses.
    pub fn https(
        address: SocketAddr,
        public: &[IpAddr],
        access: Access,
        folder: &Path,
    ) -> Result<Self, Error> {
        let mut names = vec!["localhost".into(), Ipv4Addr::LOCALHOST.to_string()];
        let own = Some(address.ip()).filter(|ip| !ip.is_unspecified());
        for name in public.iter().chain(&own).map(IpAddr::to_string) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let certificate = Certificate::keep(folder, &names)?;
        let access = names.iter().fold(access, |access, name| access.allow_host(name));
        let server = Self::bind(address, access)?;
        Ok(Self { public: public.into(), certificate: Some(certificate), ..server })
    }

    fn bind(address: SocketAddr, access: Access) -> Result<Self, Error> {
        let listen = || {
            let listener = TcpListener::bind(address).or_else(|error| match error.kind() {
                io::ErrorKind::AddrInUse => TcpListener::bind((address.ip(), 0)),
                _ => Err(error),
            })?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = listen().map_err(|error| Error::Listen { address, error })?;
        let grace = Duration::from_secs(10);
        Ok(Self { listener, address, public: Vec::new(), access, certificate: None, grace })
    }

    /// How long requests in flight get to finish on shutdown. Ten seconds by default.
    #[must_use]
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// The port that it got.
    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// Where programs on this machine find it, without a trailing `/`.
    pub fn url(&self) -> String {
        let ip = self.address.ip();
        self.url_at(if ip.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { ip })
    }

    /// Where other machines find it, likeliest first. Empty on loopback, or with no network.
    pub fn lan_urls(&self) -> Vec<String> {
        self.public.iter().map(|ip| self.url_at(*ip)).collect()
    }

    /// The link to give a person, token included: the first LAN address, or else the local one.
    pub fn link(&self) -> String {
        self.access.link(&self.lan_urls().into_iter().next().unwrap_or_else(|| self.url()))
    }

    /// Its access rules, which now allow its own addresses.
    pub fn access(&self) -> &Access {
        &self.access
    }

    /// The certificate, for a client to trust. `None` without HTTPS.
    pub fn certificate_pem(&self) -> Option<&str> {
        self.certificate.as_ref().map(|certificate| &*certificate.pem)
    }

    fn url_at(&self, ip: IpAddr) -> String {
        let scheme = if self.certificate.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", SocketAddr::new(ip, self.port()))
    }
}

/// The addresses that another machine could use. Home networks come first, and 172.16/12, which
/// is usually a container bridge, after the other private ranges.
fn reachable(addresses: impl Iterator<Item = IpAddr>) -> Vec<IpAddr> {
    let mut addresses: Vec<_> = addresses
        .filter_map(|address| match address {
            IpAddr::V4(ip) if !ip.is_loopback() && !ip.is_link_local() => Some(ip),
            _ => None,
        })
        .collect();
    addresses.sort_by_key(|ip| (!ip.is_private(), ip.octets()[0] != 192, *ip));
    addresses.dedup();
    addresses.into_iter().map(IpAddr::V4).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_link_names_the_address_that_a_headset_most_likely_shares() {
        let found = "127.0.0.1 172.17.0.1 ::1 203.0.113.9 169.254.3.4 10.0.0.7 192.168.1.20";
        let ranked = super::reachable(found.split(' ').map(|ip| ip.parse().unwrap()));
        assert_eq!(format!("{ranked:?}"), "[192.168.1.20, 10.0.0.7, 172.17.0.1, 203.0.113.9]");
    }
}
