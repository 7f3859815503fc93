//! Each different set of audiences that some caller can have. The server keeps a view for each.

use super::keys::Keys;
use super::values::public;

/// Roles combine, so a few of them can make many sets.
pub(super) const MAX_ROLE_VIEWS: usize = 64;

/// The first is `data.audiences`. None where the roles make too many.
pub(super) fn of(keys: &Keys) -> Option<Vec<Vec<String>>> {
    let mut of_roles: Vec<Vec<String>> = Vec::new();
    for role in keys.roles() {
        let unions = of_roles.iter().map(|known| union([known, &role.audiences]));
        let new = Vec::from_iter(unions.chain([role.audiences.clone()]));
        add(&mut of_roles, new);
        if of_roles.len() > MAX_ROLE_VIEWS {
            return None;
        }
    }
    let mut views = vec![keys.data.audiences.clone()];
    add(&mut views, keys.clients.iter().map(|client| client.audiences.clone()));
    add(&mut views, keys.http.allow_anonymous.then(public));
    add(&mut views, of_roles);
    Some(views)
}

pub(super) fn union<'a>(lists: impl IntoIterator<Item = &'a Vec<String>>) -> Vec<String> {
    let mut all: Vec<String> = lists.into_iter().flatten().cloned().collect();
    all.sort();
    all.dedup();
    all
}

pub(super) fn place(views: &[Vec<String>], audiences: &[String]) -> Option<usize> {
    let holds = |all: &[String], some: &[String]| some.iter().all(|one| all.contains(one));
    views.iter().position(|view| holds(view, audiences) && holds(audiences, view))
}

fn add(views: &mut Vec<Vec<String>>, new: impl IntoIterator<Item = Vec<String>>) {
    for audiences in new {
        if place(views, &audiences).is_none() {
            views.push(audiences);
        }
    }
}
