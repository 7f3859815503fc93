//! Providers sign other tokens with the same keys, often for the same audience.

use serde_json::Value;

const LOGOUT_EVENT: &str = "http://schemas.openid.net/event/backchannel-logout";

/// Refuses a token that says it is of another kind. Most access tokens do not state theirs.
pub(super) fn check(header_type: Option<&str>, claims: &Value) -> Result<(), &'static str> {
    // Keycloak states it in `typ`, and Cognito in `token_use`.
    let stated = [header_type, claims["typ"].as_str(), claims["token_use"].as_str()];
    let event = claims["events"].get(LOGOUT_EVENT).map(|_| "logout");
    stated.into_iter().chain([event]).flatten().try_for_each(|kind| {
        let kind = kind.to_ascii_lowercase();
        match kind.trim_start_matches("application/").trim_end_matches("+jwt") {
            "id" | "id_token" | "id-token" | "serialized-id" => {
                Err("the token is an ID token, not an access token")
            }
            "logout" => Err("the token is a logout token, not an access token"),
            "oauth-id-jag" | "authorization-grant" | "refresh" | "offline" => {
                Err("the token is a grant to exchange at the provider, not an access token")
            }
            _ => Ok(()),
        }
    })
}
