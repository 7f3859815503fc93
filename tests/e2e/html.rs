//! What a reader sees of an HTML page keeps its meaning as text.

use crate::harness::*;
use serde_json::json;

/// Each page's markup, and the body that it must give.
fn assert_bodies(cases: &[(&str, &str)]) {
    let site = Site::empty();
    for (at, (markup, _)) in cases.iter().enumerate() {
        // A style sheet of its own keeps each page from being compared with the others.
        site.write(
            &format!("data/{at}.html"),
            format!("<link rel=stylesheet href={at}.css><main><h1>T{at}</h1>{markup}</main>"),
        );
    }
    let mut session = site.serve();
    let bodies = (0..cases.len()).map(|at| session.get(&at.to_string())["body"].clone());
    assert_eq!(
        json!(Vec::from_iter(bodies)),
        json!(Vec::from_iter(cases.iter().map(|(_, body)| body)))
    );
}

#[test]
fn text_that_a_style_strikes_out_is_marked() {
    assert_bodies(&[
        ("<p>Pay <span style='text-decoration: line-through'>80 </span>55.", "Pay ~~80~~ 55."),
        (
            "<style>.old{text-decoration-line:line-through}</style><ul class=old><li>A <b>b</b> <s>c</s><li>D</ul>E",
            "- ~~A b c~~\n- ~~D~~\n\nE",
        ),
        (
            "<table><tr><th>Plan<tr class=line-through><td>Solo</table>",
            "| Plan |\n|---|\n| ~~Solo~~ |",
        ),
        ("<pre>run <del>--old</del></pre>", "```\nrun ~~--old~~\n```"),
    ]);
}

#[test]
fn a_box_shows_whether_it_is_ticked() {
    assert_bodies(&[
        (
            "<ul><li><input type=checkbox checked> Mail<li><label><input type=checkbox></label> Phone</ul>",
            "- [x] Mail\n- [ ] Phone",
        ),
        ("<p><span role=checkbox aria-checked=false></span>Chat", "[ ] Chat"),
        ("<input type=checkbox class=menu-toggle>Text.", "Text."),
    ]);
}

#[test]
fn roles_make_a_table() {
    assert_bodies(&[(
        "<div role=table><p>Plans</p><div role=rowgroup><div role=row><b role=columnheader>Plan</b><b role=columnheader>GB</b></div></div><div role=row><div><i role=cell>Solo</i><i role=cell>5</i></div></div></div>",
        "Plans\n| Plan | GB |\n|---|---|\n| Solo | 5 |",
    )]);
}

#[test]
fn code_loses_its_line_numbers_and_no_others() {
    let code = "```\nport\n8443\n```";
    assert_bodies(&[
        ("<table><tr><td class=linenos><pre>1\n2</pre><td><pre>port\n8443</pre></table>", code),
        ("<table><tr><td><pre>7\n8</pre><td><pre>port\n8443</pre></table>", code),
        (
            "<pre><span class=linenos>1 </span>port\n<span class=ln>2</span><span class=m>8443</span></pre>",
            code,
        ),
        ("<pre><span style='user-select:none'>1</span>port\n8443</pre>", code),
        (
            "<pre class=line-numbers><code>port\n8443<span class=line-numbers-rows><span></span></span></code></pre>",
            code,
        ),
        (
            "<pre><code><table><tr><td class=hljs-ln-numbers>1<td>port<tr><td class=hljs-ln-numbers>2<td>8443</table></code></pre>",
            code,
        ),
        ("<table><tr><td>404<td><code>gone</code></table>", "| 404 | `gone` |\n|---|---|"),
    ]);
}

#[test]
fn a_list_keeps_its_letters_and_numerals() {
    assert_bodies(&[
        ("<ol type=a start=26><li>X<li>Y</ol>", "z. X\naa. Y"),
        ("<ol style='list-style: upper-roman'><li value=4>X<li>Y</ol>", "IV. X\nV. Y"),
        (
            "<style>ol ol{list-style-type:lower-alpha}</style><ol><li>X<ol><li>Y</ol></ol>",
            "1. X\n   a. Y",
        ),
        ("<ol reversed><li>X<li>Y</ol>", "2. X\n1. Y"),
    ]);
}

#[test]
fn a_folded_question_starts_a_section() {
    let section = "###### Can I pause?\n\nYes.";
    assert_bodies(&[
        (
            "<button aria-expanded=false aria-controls=a>Can I pause?</button><div id=a hidden>Yes.</div>",
            section,
        ),
        (
            "<a data-bs-toggle=collapse href=#a>Can I pause?</a><div id=a style=display:none>Yes.</div>",
            section,
        ),
        ("<ul><li><button aria-expanded=false>Can I pause?</button><p hidden>Yes.</ul>", section),
        ("<dl><dt>Can I pause?<dd>Yes.</dl>", section),
        ("<dl><dt>Pause<dd>A break.</dl>", "Pause\n\nA break."),
    ]);
}

#[test]
fn a_heading_keeps_the_name_of_its_tab() {
    assert_bodies(&[(
        "<b role=tab>Windows</b><b role=tab>macOS</b><div role=tabpanel><h2>Remove</h2>Run it.</div><div role=tabpanel hidden>Drag it.</div>",
        "## Remove (Windows)\n\nRun it.\n\n## macOS\n\nDrag it.",
    )]);
}

#[test]
fn a_footnote_goes_with_each_section_that_calls_it() {
    assert_bodies(&[(
        "<h2>A</h2><p>$50<sup><a href=#fn1>1</a></sup></p><h2>B</h2>Free<sup><a href=#fn1>1</a></sup> too.<h2>C</h2><p>End.</p><ol><li id=fn1><p>Charities only. <a href=#r>↩</a></ol>",
        "## A\n\n$50[1]\n\n[1] Charities only.\n\n## B\n\nFree[1] too.\n\n[1] Charities only.\n\n## C\n\nEnd.",
    )]);
}

#[test]
fn a_page_laid_out_in_a_table_keeps_its_anchors() {
    let page = "<table role=presentation><tr><td><h2 id=reset>Start again</h2><p>Hold it.</table>";
    let site = Site::with(json!([article("export", "Router", page)]));
    site.write("data/page.html", format!("<h1>Modem</h1>{page}"));
    let mut session = site.serve();
    for id in ["export", "page"] {
        assert_eq!(session.get(id)["sections"][0]["id"], "reset");
    }
}

#[test]
fn tangled_markup_is_still_read() {
    let site = Site::of(&[(
        "a.html",
        "<h1>A</h1>Text<a class=footnote role=doc-backlink href=#n>1</a><p id=n>Note.</p><ac:task-status><input type=checkbox disabled></ac:task-status>",
    )]);
    assert_eq!(site.check().0, json!(["a"]));
}

#[test]
fn an_icon_beside_words_says_what_it_shows() {
    assert_bodies(&[
        (
            "<ul><li><i class='fa fa-check'></i> Mail<li><i class='fa fa-times'></i> Phone</ul>",
            "- ✓ Mail\n- ✗ Phone",
        ),
        ("<ul><li><svg aria-label='Not included'></svg> Phone</ul>", "- [Not included] Phone"),
        ("<table><tr><th>Phone<tr><td><img src=/img/cross.png></table>", "| Phone |\n|---|\n| ✗ |"),
        (
            "<ul><li><svg class=icon-check style='display:none'></svg><i class='fa fa-times' aria-hidden=true></i> Phone</ul>",
            "- ✗ Phone",
        ),
        ("<p>Ask <i class=icon data-audience=internal aria-label='Code 7'></i>us.", "Ask us."),
        ("<p><i class='fa fa-user-check'></i> Ask <img src=check-mail.png> us.", "Ask us."),
    ]);
}

#[test]
fn a_layout_or_a_mark_joins_and_changes_no_words() {
    assert_bodies(&[
        (
            "<div style='display:flex'><span>Seats</span><span>1</span><span>50 GB</span></div>",
            "Seats 1 50 GB",
        ),
        ("<p class=flex><span>$</span><span>9</span><span>.99</span>", "$9.99"),
        ("<p>Acme<sup>®</sup> Cloud", "Acme® Cloud"),
        ("<p>API <ac:emoticon ac:name=blue-star ac:emoji-fallback=❌ />", "API ❌"),
        ("<p><ac:task-uuid>a-b</ac:task-uuid>Back up", "Back up"),
        ("<p>&gt; 50 seats", "\\> 50 seats"),
        (
            "<table><tr><th>5<br>100 €<br>net<th><pre>cd a\nrm b</pre></table>",
            "| 5 <br> 100 € net | ``` cd a <br> rm b ``` |\n|---|---|",
        ),
        (
            "<p class=tabs-menu><span class=tabs-link>iOS</span><span class=tabs-link>Android</span></p><div class=tab>Tap.</div><div class=tab>Hold.</div>",
            "iOS: Tap.\n\nAndroid: Hold.",
        ),
        (
            "<div class=accordion__item-title>Fees</div><div style='display:none'>None.</div>",
            "###### Fees\n\nNone.",
        ),
        ("<p>CO<sub>2</sub> costs $50<sub>4</sub>", "CO2 costs $50_4"),
        ("<p># of seats<br> <b>##</b> two<br><b>#</b>general", "\\# of seats\n\\## two\n#general"),
        ("<p><code># root</code><h2># of seats</h2>Two", "`# root`\n\n## # of seats\n\nTwo"),
        ("<del><p>Old.</p><p>Older.</p></del><p>New.", "~~Old.~~\n\n~~Older.~~\n\nNew."),
        (
            "<pre><code><span class='line diff remove'>off</span>\n<span class='line diff add'>on</span></code></pre>",
            "```\n~~off~~\non\n```",
        ),
    ]);
}

#[test]
fn a_footnote_by_hand_or_from_word_follows_its_call() {
    assert_bodies(&[
        (
            "<p>Free<sup><a href=#n1>1</a></sup>.<h2>B</h2><p>b<p id=n1><sup>1</sup> If small.",
            "Free[1].\n\n[1] ^1 If small.\n\n## B\n\nb",
        ),
        (
            "<p>Free<a href=#_ftn1 name=_ftnref1>[1]</a>.<h2>B</h2><p>b</p><div id=ftn1><p><a href=#_ftnref1 name=_ftn1>[1]</a> If small.</div>",
            "Free[1].\n\n[1] If small.\n\n## B\n\nb",
        ),
    ]);
}
