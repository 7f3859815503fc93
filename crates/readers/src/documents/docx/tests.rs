use super::read;
use crate::documents::document::Document;
use std::io::{Cursor, Write};

const NAMESPACES: &str = r#"xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main""#;

/// `parts` are kinds of relation, with what is inside the root element of each.
fn file(body: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        write!(zip, "<root {NAMESPACES}>{xml}</root>").unwrap();
    };
    let relation =
        |kind: &str| format!(r#"<Relationship Id="{kind}" Type="x/{kind}" Target="/w/{kind}"/>"#);
    let related: String = parts.iter().map(|part| relation(part.0)).collect();
    add("_rels/.rels", &(relation("officeDocument") + &related));
    add("w/officeDocument", &format!("<body>{body}</body>"));
    add(
        "w/_rels/officeDocument.rels",
        &(related + r#"<Relationship Id="web" Target="https://example.com/a b"/>"#),
    );
    parts.iter().for_each(|(kind, xml)| add(&format!("w/{kind}"), xml));
    zip.finish().unwrap().into_inner()
}

fn open(body: &str, parts: &[(&str, &str)]) -> Document {
    read(&file(body, parts)).unwrap()
}

fn run(properties: &str, text: &str) -> String {
    format!("<r><rPr>{properties}</rPr><t>{text}</t></r>")
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr>{}</p>", run("", text))
}

fn field(instruction: &str, result: &str) -> String {
    let [begin, separate, end] =
        ["begin", "separate", "end"].map(|at| format!(r#"<fldChar fldCharType="{at}"/>"#));
    format!("<r>{begin}<instrText>{instruction}</instrText>{separate}<t>{result}</t>{end}</r>")
}

#[test]
fn headings_come_from_styles_and_bold_questions_stay_bold() {
    let styles = r#"<style styleId="Titre"><name val="Title"/></style>
        <style styleId="Titre1"><name val="heading 1"/></style>
        <style styleId="Own"><basedOn val="Titre1"/></style><style styleId="Loop"><basedOn val="Loop"/></style>"#;
    let styled = |id| paragraph(&format!(r#"<pStyle val="{id}"/>"#), id);
    let question = format!("<p>{}{}{}</p>", run("<b/>", "Why"), run("", " "), run("<b/>", "not?"));
    let body = ["Titre", "Own", "Loop"].map(styled).concat() + &question;
    assert_eq!(
        open(&body, &[("styles", styles)]).markdown,
        "# Titre\n\n## Own\n\nLoop\n\n**Why not?**\n"
    );
}

#[test]
fn lists_go_on_and_restart_as_in_word() {
    let numbering = r#"<abstractNum abstractNumId="0">
        <lvl ilvl="0"><start val="1"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>
        <lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1%2)"/></lvl></abstractNum>
        <num numId="1"><abstractNumId val="0"/></num>
        <num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride></num>"#;
    let item = |(id, at)| {
        paragraph(&format!(r#"<numPr><ilvl val="{at}"/><numId val="{id}"/></numPr>"#), "x")
    };
    let body = [(1, 0), (1, 1), (0, 0), (1, 0), (1, 1), (2, 0), (2, 0)].map(item).concat();
    let expected = "1. x\n   - 1a) x\n\nx\n\n2. x\n   - 2a) x\n\n7. x\n8. x\n";
    assert_eq!(open(&body, &[("numbering", numbering)]).markdown, expected);
}

#[test]
fn merged_cells_are_filled_in() {
    let cell = |merge, text| format!("<tc><tcPr>{merge}</tcPr>{}</tc>", paragraph("", text));
    let top = cell(r#"<vMerge val="restart"/>"#, "A") + &cell(r#"<gridSpan val="2"/>"#, "B");
    let bottom = cell("<vMerge/>", "unseen") + &cell("", "c|d") + &cell("", "e");
    let markdown = open(&format!("<tbl><tr>{top}</tr><tr>{bottom}</tr></tbl>"), &[]).markdown;
    assert_eq!(markdown, "| A | B | B |\n| --- | --- | --- |\n| A | c\\|d | e |\n");
}

#[test]
fn what_a_reader_does_not_see_is_not_served() {
    let styles = r#"<style styleId="Base"><rPr><vanish/></rPr></style>
        <style styleId="Own"><basedOn val="Base"/></style>"#;
    let secret = run("", "secret");
    let notes = format!(r#"<footnote id="1"><p>{secret}</p></footnote>"#);
    let text_box = format!("<txbxContent><p>{secret}</p></txbxContent>");
    let hidden = [
        run("<vanish/>", "secret"),
        run(r#"<color val="FFFFFF"/>"#, "secret"),
        run(r#"<sz val="2"/>"#, "secret"),
        run(r#"<highlight val="black"/>"#, "secret"),
        run(r#"<shd val="clear" fill="000000"/>"#, "secret"),
        run(r#"<color val="1F3864"/><shd fill="1F3864"/>"#, "secret"),
        format!(
            "<tbl><tr><tc><p>{}</p></tc></tr></tbl>",
            run(r#"<color val="FEFEFE"/>"#, "secret")
        ),
        run(r#"<rStyle val="Own"/>"#, "secret"),
        paragraph(r#"<pStyle val="Own"/>"#, "secret"),
        format!(
            r#"<tbl><tblPr><tblStyle val="Own"/></tblPr><tr><tc><p>{secret}</p></tc></tr></tbl>"#
        ),
        format!(r#"<r><rPr><vanish/></rPr><footnoteReference id="1"/><pict>{text_box}</pict></r>"#),
        format!(r#"<r><drawing><anchor><docPr hidden="1"/>{text_box}</anchor></drawing></r>"#),
        format!("<oMath><f><num>{}</num><den/></f></oMath>", run("<vanish/>", "secret")),
    ];
    let changed = ["del", "moveFrom"].map(|name| format!("<{name}>{secret}</{name}>"));
    let other =
        [format!("<sdt><sdtPr><showingPlcHdr/></sdtPr>{secret}</sdt>"), field("TOC", "secret")];
    for xml in hidden.iter().chain(&changed).chain(&other) {
        let document =
            open(&(paragraph("", "Seen") + xml), &[("styles", styles), ("footnotes", &notes)]);
        assert_eq!(document.markdown, "Seen\n", "{xml}");
        assert_eq!(document.has_hidden_text, hidden.contains(xml), "{xml}");
        assert_eq!(document.has_pending_changes, changed.contains(xml), "{xml}");
    }
}

#[test]
fn links_notes_and_symbols_are_kept() {
    let body = format!(
        r#"<p><hyperlink id="web">{}</hyperlink>{}{}{}<r><sym font="Wingdings" char="F0FC"/>
        <sym font="Symbol" char="F0B3"/><footnoteReference id="5"/></r></p><altChunk/>"#,
        run("", "One! "),
        field(r#" HYPERLINK "https://example.com" \l "b" "#, "two "),
        run("<strike/>", "10"),
        run(r#"<vertAlign val="superscript"/>"#, "2"),
    );
    let notes = format!(r#"<footnote id="5">{}</footnote>"#, paragraph("", "Note"));
    let expected = "[One!](https://example.com/a%20b) [two](https://example.com#b) ~~10~~²✓≥[1]\n\n\
                    [1] Note\n\n[missing text]\n";
    assert_eq!(open(&body, &[("footnotes", &notes)]).markdown, expected);
}

#[test]
fn only_markup_is_escaped() {
    for (text, expected) in [
        (r"C:\Temp, a_b, 2 * 3, Q&amp;A (see [1])!", r"C:\Temp, a_b, 2 * 3, Q&A (see [1])!"),
        ("1. *a* &lt;b> [c](d) &amp;amp;", r"1\. \*a\* \<b> [c]\(d) \&amp;"),
        ("# a", r"\# a"),
        ("[a]: b", r"[a]\: b"),
    ] {
        assert_eq!(open(&paragraph("", text), &[]).markdown.trim_end(), expected);
    }
}

#[test]
fn margins_and_properties_are_reported_but_not_served() {
    let header = paragraph("", "Internal")
        + r#"<p><r><pict><shape><textpath string="DRAFT"/></shape></pict></r></p>"#;
    let core = "<title>Returns</title><contentStatus>Final</contentStatus>";
    let custom = r#"<property name="Audience"><lpwstr>staff</lpwstr></property>"#;
    let parts =
        [("header", header.as_str()), ("core-properties", core), ("custom-properties", custom)];
    let document = open(&paragraph("", "Seen"), &parts);
    assert_eq!(
        (document.markdown.as_str(), document.title.as_deref()),
        ("Seen\n", Some("Returns"))
    );
    assert_eq!(document.margins, ["Internal", "DRAFT"]);
    assert_eq!(
        document.properties,
        [("status".into(), "Final".into()), ("Audience".into(), "staff".into())]
    );
}

#[test]
fn a_refusal_names_its_cause() {
    let whole = file(&paragraph("", "Seen"), &[]);
    for (bytes, cause) in [
        (b"\xD0\xCF\x11\xE0".to_vec(), "old .doc"),
        (b"Hello".to_vec(), "not a zip"),
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (file(r#"<p><r><drawing><docPr descr="A scan"/></drawing></r></p>"#, &[]), "only pictures"),
        (file(&r#"<sdt a="/>">"#.repeat(100_000), &[]), "nested too deeply"),
        (file(&" ".repeat(33 << 20), &[]), "over 32 MiB"),
        (file(r#"<p><r><fldChar fldCharType="begin"/><t>Lost</t></r></p>"#, &[]), "never ends"),
    ] {
        assert!(read(&bytes).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn the_deepest_nesting_allowed_fits_the_stack() {
    let nest = |inner: &str| format!("{}{inner}{}", "<p>".repeat(123), "</p>".repeat(123));
    let notes = format!(
        r#"<footnote id="1">{}</footnote>"#,
        nest(r#"<r><t>Deep</t><footnoteReference id="1"/></r>"#)
    );
    let document = open(&nest(r#"<r><footnoteReference id="1"/></r>"#), &[("footnotes", &notes)]);
    assert_eq!(document.markdown, "[1]\n\n[1] Deep[missing text]\n");
}

#[test]
fn a_shape_a_grids_history_and_white_on_a_colour_are_ordinary() {
    let shape =
        r#"<r><drawing><moveTo xmlns="http://purl.oclc.org/ooxml/drawingml/main"/></drawing></r>"#;
    let cell = format!(
        r#"<tc><tcPr><shd fill="1F3864"/></tcPr><p>{}{shape}</p></tc>"#,
        run(r#"<color val="FFFFFF"/>"#, "Seen")
    );
    let document =
        open(&format!("<tbl><tblGrid><tblGridChange/></tblGrid><tr>{cell}</tr></tbl>"), &[]);
    assert_eq!((&*document.markdown, document.has_pending_changes), ("Seen\n", false));
}

fn large(size: usize, text: &str) -> String {
    format!("<p>{}</p>", run(&format!(r#"<b/><sz val="{size}"/>"#), text))
}

#[test]
fn large_phrases_are_headings_but_a_stamp_is_not() {
    let body = large(40, "Kettle")
        + &large(28, "Care")
        + &paragraph("", "Rinse it.")
        + &large(20, "Note")
        + &large(28, "Confidential");
    assert_eq!(
        open(&body, &[]).markdown,
        "# Kettle\n\n## Care\n\nRinse it.\n\n**Note**\n\n**Confidential**\n"
    );
}

#[test]
fn a_layout_table_keeps_its_sections_and_a_table_of_data_its_rows() {
    let row = |left: &str, right: &str| format!("<tr><tc>{left}</tc><tc>{right}</tc></tr>");
    let markdown = |rows: String| open(&format!("<tbl>{rows}</tbl>"), &[]).markdown;
    let (care, help, text) = (large(28, "Care"), large(28, "Help"), paragraph("", "Ask us."));
    let sections = "## Care\n\nAsk us.\n\n## Help\n\nAsk us.\n";
    assert_eq!(markdown(row(&(care.clone() + &text), &(help.clone() + &text))), sections);
    assert_eq!(markdown(row(&care, &text) + &row(&help, &text)), sections);
    assert!(
        markdown(row(&care, &help) + &row(&text, &text)).starts_with("| **Care** | **Help** |")
    );
}

#[test]
fn a_lifted_note_number_stays_out_of_the_amount() {
    let body = format!("<p>{}{}</p>", run("", "$50"), run(r#"<position val="6"/>"#, "4"));
    assert_eq!(open(&body, &[]).markdown, "$50⁴\n");
}
