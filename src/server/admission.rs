//! From a request's token to who is calling, or to the reason why nobody is.

use super::network::Network;
use crate::audit::{Call, Identity, Method, Subject};
use crate::oauth::{self, KeyFile};
use crate::policy::{Access, ClientName, OAuth, Policy, TokenHash};
use crate::service::Service;
use crate::wire::Reason;
use hyper::header::{AUTHORIZATION, HeaderMap};
use jiff::Timestamp;
use std::net::IpAddr;
use std::sync::Arc;

pub struct Admitted {
    pub access: Access,
    pub subject: Option<Subject>,
    /// For a caller without a token at a public help centre.
    pub network: Option<Network>,
    /// When the token expires.
    pub until: Timestamp,
}

pub enum Denial {
    NoToken,
    BadToken(ClientName, &'static str),
    NoRole(Subject, &'static str),
    /// There is no quota to count the call against.
    NoAddress,
    /// The token cannot be judged.
    NoKeys,
}

impl Denial {
    fn unknown(cause: &'static str) -> Self {
        Self::BadToken(ClientName::anonymous(), cause)
    }

    pub fn cause(&self) -> &'static str {
        match self {
            Self::NoToken => "there is no token",
            Self::BadToken(_, cause) | Self::NoRole(_, cause) => cause,
            Self::NoAddress => "a proxy in http.proxies put no address in X-Forwarded-For",
            Self::NoKeys => {
                "oauth.jwks_file is missing or broken, or its folder was replaced since the start"
            }
        }
    }

    pub fn record(&self, service: &Service) {
        let nobody = Identity::from(ClientName::anonymous());
        let (who, reason) = match self {
            Self::NoToken => (nobody, Reason::Unauthorized),
            Self::BadToken(client, _) => (client.clone().into(), Reason::Unauthorized),
            Self::NoRole(subject, _) => {
                (Identity { subject: Some(subject.clone()), ..nobody }, Reason::Forbidden)
            }
            Self::NoAddress => (nobody, Reason::ProtocolError),
            Self::NoKeys => (nobody, Reason::InternalError),
        };
        let mut call = Call::refused(Method::UNKNOWN, reason);
        call.cause = Some(self.cause());
        service.record_refusal(who, call);
    }
}

pub async fn admit(
    service: &Arc<Service>,
    keys: Option<&Arc<KeyFile>>,
    headers: &HeaderMap,
    peer: IpAddr,
) -> Result<Admitted, Denial> {
    let policy = &service.policy;
    let Some(header) = headers.get(AUTHORIZATION) else {
        return without_token(policy, headers, peer);
    };
    let (_, token) = (header.to_str().ok())
        .and_then(|header| header.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or(Denial::NoToken)?;
    let token = token.trim().to_owned();
    // Hashes are compared, so the time that it takes tells nothing of a token.
    let hash = TokenHash::of(&token);
    if let Some(client) = policy.clients.iter().find(|client| client.token_sha256 == hash) {
        let until = client.expires.map_or(Timestamp::MAX, |day| day.end());
        if until <= Timestamp::now() {
            return Err(Denial::BadToken(client.name.clone(), "the token has expired"));
        }
        let access = Access::of_client(policy, client);
        return Ok(Admitted { access, subject: None, network: None, until });
    }
    let (service, keys) =
        (service.clone(), keys.ok_or(Denial::unknown("the token is unknown"))?.clone());
    let signed_in = tokio::task::spawn_blocking(move || {
        sign_in(&service, service.policy.oauth.as_ref().ok_or(Denial::NoKeys)?, &keys, &token)
    });
    signed_in.await.unwrap_or(Err(Denial::NoKeys))
}

fn without_token(policy: &Policy, headers: &HeaderMap, peer: IpAddr) -> Result<Admitted, Denial> {
    let access = Access::anonymous(policy).ok_or(Denial::NoToken)?;
    let network = (policy.http.is_public())
        .then(|| Network::of_caller(&policy.http.proxies, peer, headers).ok_or(Denial::NoAddress))
        .transpose()?;
    Ok(Admitted { access, subject: None, network, until: Timestamp::MAX })
}

fn sign_in(
    service: &Service,
    oauth: &OAuth,
    keys: &KeyFile,
    token: &str,
) -> Result<Admitted, Denial> {
    let keys = keys.current().or(Err(Denial::NoKeys))?;
    let token = oauth::verify(token, &keys, oauth).map_err(Denial::unknown)?;
    let subject = service.redactor.subject(token.subject());
    match Access::of_roles(&service.policy, |role| role.anyone || token.has(role.value())) {
        Some(access) => {
            Ok(Admitted { access, subject: Some(subject), network: None, until: token.expires() })
        }
        None => Err(Denial::NoRole(subject, token.why_no_role())),
    }
}
