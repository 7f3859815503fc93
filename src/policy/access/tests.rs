use super::Access;
use crate::policy::tests::{OAUTH, client, policy};
use crate::policy::{ClientName, Policy};
use crate::wire::{Tool, name_of};

fn shared(allows_anonymous: bool) -> Policy {
    policy(&format!(
        "data.audiences = ['public', 'staff', 'board']
        tools.allow = ['cite_article', 'get_article']
        resources.allow = ['stats']
        prompts.allow = ['format']
        http.allow_anonymous = {allows_anonymous}
        {OAUTH}oauth.roles = [
            {{ name = 'agent', audiences = ['staff'] }},
            {{ name = 'chair', audiences = ['board'], tools = ['get_article'] }},
        ]\n{}{}",
        client("desk", "1", "audiences = ['staff', 'public']\ncalls_per_minute = 7"),
        client("till", "2", "audiences = ['public', 'staff']"),
    ))
}

/// Each thing that it may use, with the audiences that it sees there.
fn grants(policy: &Policy, access: &Access) -> String {
    let seen =
        |name, view: Option<usize>| format!("{name}: {}", policy.views()[view.unwrap()].join(" "));
    let tools = access.tools().map(|tool| seen(name_of(tool), access.view_of(tool)));
    let others = access.resources().iter().map(name_of).chain(access.prompts().iter().map(name_of));
    let others = others.map(|name| seen(name, access.view_beyond_tools()));
    Vec::from_iter(tools.chain(others)).join(", ")
}

fn everything(seen: &str) -> String {
    format!("cite_article: {seen}, get_article: {seen}, stats: {seen}, format: {seen}")
}

#[test]
fn each_set_of_audiences_has_one_view_whatever_its_order() {
    assert_eq!(
        Vec::from_iter(shared(true).views().iter().map(|view| view.join(" "))),
        ["public staff board", "staff public", "public", "staff", "board staff", "board"]
    );
}

#[test]
fn each_caller_has_its_own_tools_audiences_and_quota() {
    let policy = shared(true);
    assert_eq!(grants(&policy, &Access::local(&policy)), everything("public staff board"));
    for (name, expected, quota) in [
        ("anonymous", everything("public"), 600),
        ("desk", everything("staff public"), 7),
        ("till", everything("staff public"), 600),
        ("agent", everything("staff"), 600),
        ("chair", "get_article: board".to_owned(), 600),
        (
            "agent+chair",
            "cite_article: staff, get_article: board staff, stats: staff, format: staff".to_owned(),
            600,
        ),
    ] {
        let access = Access::named(&policy, name).expect(name);
        assert_eq!(grants(&policy, &access), expected);
        assert_eq!((access.name().as_str(), access.calls_per_minute()), (name, quota));
        let cite = expected.contains("cite_article").then_some(Tool::CiteArticle);
        assert!(access.cite() == cite, "{name}");
    }
}

#[test]
fn whoever_the_policy_does_not_name_gets_nothing() {
    let policy = shared(false);
    for name in ["anonymous", "local", "agents", "age", ""] {
        assert!(Access::named(&policy, name).is_none(), "{name}");
    }
    assert!(Access::local(&policy).name() == &ClientName::local());
}
