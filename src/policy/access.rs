//! What one caller may use, and on which articles. This is the only place that decides it.

use super::clients::{Client, ClientName};
use super::load::Policy;
use super::oauth::Role;
use super::values::public;
use super::views;
use crate::wire::{Operation, Prompt, Resource, Tool};
use std::collections::{BTreeMap, BTreeSet};

/// A view is a place in [`Policy::views`].
pub struct Access {
    name: ClientName,
    /// Each tool, with the view that it works on.
    tools: BTreeMap<Tool, usize>,
    /// The view of resources and prompts.
    beyond_tools: Option<usize>,
    resources: BTreeSet<Resource>,
    prompts: BTreeSet<Prompt>,
    calls_per_minute: usize,
}

impl Access {
    /// The client on stdio.
    pub fn local(policy: &Policy) -> Self {
        Self::new(policy, ClientName::local(), |_| Some(0))
    }

    pub fn anonymous(policy: &Policy) -> Option<Self> {
        let view = views::place(policy.views(), &public());
        policy.http.allow_anonymous.then(|| Self::new(policy, ClientName::anonymous(), |_| view))
    }

    pub fn of_client(policy: &Policy, client: &Client) -> Self {
        let view = views::place(policy.views(), &client.audiences);
        let calls_per_minute = policy.quota_of(client);
        Self { calls_per_minute, ..Self::new(policy, client.name.clone(), |_| view) }
    }

    /// A tool sees the audiences of the roles that have it, so two roles give no more than their sum.
    pub fn of_roles(policy: &Policy, is_held: impl Fn(&Role) -> bool) -> Option<Self> {
        let held: Vec<&Role> = policy.roles().iter().filter(|role| is_held(role)).collect();
        let view = |tool: Option<Tool>| {
            let has = |own: &BTreeSet<Tool>| tool.is_some_and(|tool| own.contains(&tool));
            let giving = held.iter().filter(|role| role.tools.as_ref().is_none_or(has));
            let audiences = Vec::from_iter(giving.map(|role| &role.audiences));
            audiences.first()?;
            views::place(policy.views(), &views::union(audiences))
        };
        let name = ClientName::joined(held.iter().map(|role| &role.name));
        (!held.is_empty()).then(|| Self::new(policy, name, view))
    }

    /// Whom the log calls `name`.
    pub fn named(policy: &Policy, name: &str) -> Option<Self> {
        match policy.clients.iter().find(|client| client.name.as_str() == name) {
            Some(client) => Some(Self::of_client(policy, client)),
            None if name == ClientName::anonymous().as_str() => Self::anonymous(policy),
            None => Self::of_roles(policy, |role| ClientName::has_role(name, role.name.as_str())),
        }
    }

    fn new(
        policy: &Policy,
        name: ClientName,
        view: impl Fn(Option<Tool>) -> Option<usize>,
    ) -> Self {
        let tools = policy.tools.allow.iter().filter_map(|tool| Some((*tool, view(Some(*tool))?)));
        let beyond_tools = view(None);
        Self {
            name,
            tools: tools.collect(),
            beyond_tools,
            resources: beyond_tools.map(|_| policy.resources.allow.clone()).unwrap_or_default(),
            prompts: beyond_tools.map(|_| policy.prompts.allow.clone()).unwrap_or_default(),
            calls_per_minute: policy.limits.calls_per_minute.get(),
        }
    }

    pub fn name(&self) -> &ClientName {
        &self.name
    }

    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        self.tools.keys().copied()
    }

    /// The tool for checking a quote, if it has one.
    pub fn cite(&self) -> Option<Tool> {
        self.tools().find(|tool| tool.operation() == Operation::Cite)
    }

    pub fn resources(&self) -> &BTreeSet<Resource> {
        &self.resources
    }

    pub fn prompts(&self) -> &BTreeSet<Prompt> {
        &self.prompts
    }

    pub fn view_of(&self, tool: Tool) -> Option<usize> {
        self.tools.get(&tool).copied()
    }

    pub fn view_beyond_tools(&self) -> Option<usize> {
        self.beyond_tools
    }

    pub fn calls_per_minute(&self) -> usize {
        self.calls_per_minute
    }
}

#[cfg(test)]
mod tests;
