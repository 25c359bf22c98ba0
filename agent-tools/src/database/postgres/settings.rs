//! From a URL to the driver's configuration, with TLS that always checks the server.

use std::{error::Error as StdError, net::IpAddr, sync::Arc};

use percent_encoding::percent_decode_str;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject as _},
};
use rustls_platform_verifier::BuilderVerifierExt as _;
use tokio_postgres::{
    Config, Error,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::describe;
use crate::database::failure::{Failure, Kind};

pub(super) struct Settings {
    pub config: Config,
    pub tls: MakeRustlsConnect,
}

impl Settings {
    pub fn parse(url: &str) -> Result<Self, Failure> {
        let (mut config, mode, authority) = split_url(url)?;
        let mode = match mode {
            None if authority.is_none() && is_local(&config) => SslMode::Disable,
            None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some("prefer") => SslMode::Prefer,
            Some("disable") => SslMode::Disable,
            Some(_) => {
                return Err(Failure::other(
                    "sslmode must be disable, prefer, require, verify-ca or verify-full",
                ));
            }
        };
        config.ssl_mode(mode);
        if config.get_application_name().is_none() {
            config.application_name("agent-tools");
        }
        let tls = tls_config(mode, authority).map_err(|error| {
            Failure::other(format!(
                "cannot load the certificates to trust (sslrootcert): {error}"
            ))
        })?;
        Ok(Self {
            config,
            tls: MakeRustlsConnect::new(tls),
        })
    }
}

/// Takes out `sslmode` and `sslrootcert`, which the driver knows in part and not at all.
fn split_url(url: &str) -> Result<(Config, Option<&str>, Option<&str>), Failure> {
    // As in the driver, a question mark before the first @ belongs to the password.
    let host = url.find('@').unwrap_or(0);
    let (base, query) = url.split_at(url[host..].find('?').map_or(url.len(), |at| host + at));
    let (mut mode, mut authority, mut others) = (None, None, Vec::new());
    for pair in query.trim_start_matches('?').split('&') {
        match pair.split_once('=') {
            Some(("sslmode", value)) => mode = Some(value),
            Some(("sslrootcert", value)) => authority = Some(value),
            _ => others.push(pair),
        }
    }
    let config = format!("{base}?{}", others.join("&"))
        .parse()
        .map_err(|error| {
            Failure::other(format!(
                "the PostgreSQL URL is not valid: {}",
                describe(&error)
            ))
            .advise("Percent-encode any @, / or ? in the password.")
        })?;
    Ok((config, mode, authority))
}

fn is_local(config: &Config) -> bool {
    let remote = |host: &Host| {
        matches!(host, Host::Tcp(name)
            if name != "localhost" && !name.parse().is_ok_and(|address: IpAddr| address.is_loopback()))
    };
    !config.get_hosts().iter().any(remote) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn tls_config(mode: SslMode, authority: Option<&str>) -> Result<ClientConfig, Box<dyn StdError>> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let mut roots = RootCertStore::empty();
    let builder = match authority {
        _ if mode == SslMode::Disable => builder.with_root_certificates(roots),
        None | Some("system") => builder.with_platform_verifier()?,
        Some(path) => {
            let path = percent_decode_str(path).decode_utf8()?;
            for certificate in CertificateDer::pem_file_iter(&*path)? {
                roots.add(certificate?)?;
            }
            if roots.is_empty() {
                return Err(format!("{path} holds no PEM certificate").into());
            }
            builder.with_root_certificates(roots)
        }
    };
    let mut config = builder.with_no_client_auth();
    // Servers insist on this name when the URL says `sslnegotiation=direct`.
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(config)
}

/// Says why connecting failed.
pub(super) fn explain(error: Error) -> Failure {
    let message = format!("cannot connect to PostgreSQL: {}", describe(&error));
    if message.contains("TLS handshake") {
        return Failure::other(message).advise(
            "Name the server's authority with sslrootcert=FILE in the URL, \
             or on a network that you trust, use sslmode=disable.",
        );
    }
    // Classes 53 and 57: too many connections, or a server that is starting or stopping.
    let passing = error
        .code()
        .is_none_or(|state| matches!(state.code().get(..2), Some("53" | "57")));
    Failure::new(
        if passing {
            Kind::Transient
        } else {
            Kind::Other
        },
        message,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_counts_as_local() {
        for (url, local) in [
            ("postgres://u@localhost/d", true),
            ("postgres://u@127.0.0.1:5433/d", true),
            ("postgres://u@[::1]/d", true),
            ("postgres://u@db.example/d", false),
            ("postgres://u@localhost.example/d", false),
            ("postgres://u@localhost,db.example/d", false),
            ("postgres://u@localhost/d?hostaddr=192.0.2.1", false),
        ] {
            assert_eq!(is_local(&split_url(url).unwrap().0), local, "{url}");
        }
    }

    #[test]
    fn tls_options_are_taken_out_and_the_rest_is_kept() {
        let url = "postgres://u:a?b@h/d?sslmode=verify-full&application_name=x&sslrootcert=ca.pem";
        let (config, mode, authority) = split_url(url).unwrap();
        assert_eq!(config.get_password(), Some(&b"a?b"[..]));
        assert_eq!(config.get_application_name(), Some("x"));
        assert_eq!((mode, authority), (Some("verify-full"), Some("ca.pem")));
    }
}
