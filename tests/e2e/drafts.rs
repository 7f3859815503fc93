use crate::harness::*;
use serde_json::{Value, json};

fn edit(id: &str, old: &str, new: &str) -> Value {
    json!({ "document_id": id, "old_str": old, "new_str": new })
}

fn read(session: &mut Session, id: &str) -> Value {
    session.call("read_doc_contents", json!({ "document_id": id }))
}

#[test]
fn a_draft_is_private_marked_and_never_searched_saved_or_logged() {
    let site = Site::example("documents");
    let (mut author, mut other, file) = (site.serve(), site.serve(), site.read("data/on-call.md"));
    let reply = author.call("edit_document", edit("on-call", "fifteen", "zorglub"));
    assert_eq!(
        reply["structuredContent"]["diff"],
        "--- a/on-call.md\n+++ b/on-call.md\n@@ -3,3 +3,3 @@\n A shift lasts one week and starts on Monday at 10:00.\n\
         -Acknowledge a page within fifteen minutes.\n+Acknowledge a page within zorglub minutes.\n \
         If you cannot take a shift, swap it in the rota and tell the team.\n"
    );
    let created =
        author.call("create_document", json!({ "document_id": "zorglub", "content": "Zorglub." }));
    assert_eq!(
        created["structuredContent"]["diff"],
        "--- /dev/null\n+++ b/zorglub.md\n@@ -0,0 +1,1 @@\n+Zorglub.\n"
    );
    for id in ["on-call", "zorglub"] {
        assert_eq!(read(&mut author, id)["structuredContent"]["draft"], true);
        assert_has(
            &author.resource(&format!("docs://documents/{id}")).to_string(),
            &["orglub", "unapproved draft"],
        );
        assert!(!read(&mut other, id).to_string().contains("orglub"));
    }
    assert_eq!(
        author.call("search_docs", json!({ "query": "zorglub" }))["structuredContent"]["result"],
        json!([])
    );
    assert!(
        site.read("data/on-call.md") == file && !site.read("logs/calls.log").contains("orglub")
    );

    std::fs::remove_file(site.path("data/on-call.md")).unwrap();
    eventually(|| read(&mut author, "on-call")["isError"] == true);
}

#[test]
fn a_doubtful_or_oversized_change_is_a_tool_error_and_changes_nothing() {
    let site = Site::example("documents").set("limits.max_draft_bytes = 300");
    site.write("data/a.md", "# A\n\naaa");
    let mut session = site.serve();
    for (tool, arguments, cause) in [
        ("edit_document", edit("on-call", "absent", "x"), "not found"),
        ("edit_document", edit("on-call", "", "x"), "not found"),
        ("edit_document", edit("on-call", "shift", "x"), "ambiguous"),
        ("edit_document", edit("a", "aa", "x"), "ambiguous"),
        ("edit_document", edit("none", "a", "x"), "not found"),
        ("edit_document", edit("on-call", "fifteen", &"x".repeat(200)), "300 bytes"),
        ("create_document", json!({ "document_id": "on-call", "content": "x" }), "already exists"),
        ("create_document", json!({ "document_id": "../up", "content": "x" }), "plain name"),
        ("read_doc_contents", json!({}), "document_id"),
    ] {
        assert_has(&session.tool_error(tool, arguments), &[cause]);
    }
    let page = read(&mut session, "on-call");
    assert!(
        site.read("data/on-call.md").trim().ends_with(page["content"][0]["text"].as_str().unwrap())
    );
}
