use crate::harness::*;
use serde_json::json;
use std::io::{Cursor, Write};

/// Tabs of (name, state, rows), each row as its cells' XML. A row that starts with `!` is hidden.
/// A filter covers rows 1 and 2.
fn workbook(tabs: &[(&str, &str, Vec<String>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut part = |name: &str, xml: String| {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut listed, mut related) = (String::new(), String::new());
    for (at, (name, state, rows)) in tabs.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" state="{state}" sheetId="{at}" r:id="r{at}"/>"#);
        related += &format!(
            r#"<Relationship Id="r{at}" Type="{kind}/worksheet" Target="worksheets/s{at}.xml"/>"#
        );
        let row = |cells: &String| match cells.strip_prefix('!') {
            Some(cells) => format!("<row hidden='1'>{cells}</row>"),
            None => format!("<row>{cells}</row>"),
        };
        let rows: String = rows.iter().map(row).collect();
        let filter = "<autoFilter ref='A1:B2'><filterColumn colId='0'><filters/></filterColumn></autoFilter>";
        part(
            &format!("xl/worksheets/s{at}.xml"),
            format!(
                "<worksheet><sheetData>{rows}</sheetData>{filter}<mergeCells><mergeCell ref='C4:C5'/></mergeCells></worksheet>"
            ),
        );
    }
    part(
        "_rels/.rels",
        format!(
            r#"<Relationships><Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
        ),
    );
    part(
        "xl/workbook.xml",
        format!(r#"<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>"#),
    );
    part("xl/_rels/workbook.xml.rels", format!("<Relationships>{related}</Relationships>"));
    part("xl/styles.xml", r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$€-x-euro2]#,##0.00"/><numFmt numFmtId="165" formatCode="d mmmm yyyy"/></numFmts>
        <fonts><font><strike val="0"/></font><font><strike/></font></fonts><cellXfs><xf numFmtId="0" fontId="0"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="10"/><xf numFmtId="7"/><xf numFmtId="0" fontId="1"/></cellXfs></styleSheet>"#.to_owned());
    part("xl/sharedStrings.xml", "<sst><si><t>Plain</t></si><si><r><rPr><strike/></rPr><t>30</t></r><r><t>14 days</t></r></si></sst>".to_owned());
    archive.finish().unwrap().into_inner()
}

fn texts(cells: &[&str]) -> String {
    cells.iter().map(|text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)).collect()
}

#[test]
fn a_workbook_is_read_as_it_shows() {
    let header = texts(&["Question", "Réponse", "Date d’expiration"]);
    let rows = vec![
        texts(&["FAQ du support"]),
        header.clone(),
        texts(&["Quel taux ?"]) + r#"<c s="2"><v>0.2</v></c><c s="1"><v>73050</v></c>"#,
        texts(&["Périmée", "Texte"]) + r#"<c s="1"><v>43831</v></c>"#,
        texts(&["Périmée aussi", "Texte"]),
        texts(&["Calculée", "Texte"]) + "<c><f>DATE(2020,1,1)</f></c>",
        texts(&["Cassée"]) + r#"<c t="e"><v>#REF!</v></c>"#,
    ];
    let hidden = vec![header, texts(&["Interne", "Texte"])];
    let site = Site::empty();
    site.write("data/faq.xlsx", workbook(&[("FAQ", "visible", rows), ("Notes", "hidden", hidden)]));
    site.write("data/old.xlsx", "not a workbook");
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["faq/quel-taux"]), "{problems}");
    assert_has(
        &problems,
        &[
            "expired at 2020-01-01",
            "faq.xlsx:7: sheet \"FAQ\"",
            "\"Notes\" is hidden",
            "fault: old.xlsx",
        ],
    );
    assert_eq!(site.serve().get("faq/quel-taux")["body"], "20%");
}

#[test]
fn a_sheets_ids_survive_its_spelling_and_its_order() {
    for (name, sheet) in [
        ("faq.csv", "Question,Answer\nHow to pay?,\"By card, or cash\"\nC++?,Yes\n"),
        (
            "faq.csv",
            "sep=;\nFAQ;;\n;;\n; QUESTIONS ;RÉPONSES\n;C++ ?;Yes\n;;\n;How to pay ?;By card, or cash\n",
        ),
        ("faq.tsv", "answer\ttitle\rBy card, or cash\tHow to pay\rYes\tC++"),
        ("faq.txt", "Question\tAnswer\nHow to pay?\tBy card, or cash\nC++?\tYes"),
    ] {
        let site = Site::of(&[(name, sheet)]);
        assert_eq!(site.check().0, json!(["faq/c-plus-plus", "faq/how-to-pay"]), "{sheet}");
        assert_eq!(site.serve().get("faq/how-to-pay")["body"], "By card, or cash");
    }
}

#[test]
fn the_policy_maps_other_columns_and_encodings() {
    let site = Site::empty();
    site.write("data/faq.csv", b"Demande;Traitement;Texte\nCl\xe9 perdue;Voir l'accueil;interne");
    assert_has(&site.check().1, &["line 2 is not UTF-8", "data.encoding"]);
    let site = site.set("data.encoding = 'windows-1252'");
    assert_has(&site.check().1, &["no header", "[data.columns]"]);
    let site = site.set("data.columns = { title = 'demande', body = 'Traitement' }");
    assert_eq!(site.serve().get("faq/cle-perdue")["body"], "Voir l'accueil");
}

#[test]
fn a_doubtful_row_is_withheld_with_its_line() {
    let sheet = "Question,Answer\nGood,\"Two\nlines\"\nComma,Yes, but no\nEmpty,\nQuote,\"open\nSwallowed,Text\n";
    let (ids, problems) = Site::of(&[("faq.csv", sheet)]).check();
    assert_eq!(ids, json!(["faq/good"]));
    assert_has(
        &problems,
        &[
            "faq.csv:4: this row",
            "faq.csv:5: Empty is withheld: it has no body",
            "faq.csv:6: this row",
        ],
    );
}

#[test]
fn a_workbook_of_too_many_sheets_is_refused() {
    let rows = vec![texts(&["Question", "Answer"]), texts(&["A", "B"])];
    let site = Site::sample();
    site.write("data/many.xlsx", workbook(&vec![("FAQ", "visible", rows); 257]));
    assert_has(&site.check().1, &["fault: many.xlsx:1:", "limit of 256 sheets"]);
}

#[test]
fn a_cell_is_served_in_its_own_format() {
    let cells = [
        (3, "9.9", "€9.90"),
        (4, "46418", "31 January 2027"),
        (5, "0.155", "15.50%"),
        (1, "46418", "2027-01-31"),
        (6, "9.9", "$9.90"),
    ];
    let row = |(style, value, _): &(u8, &str, &str)| {
        texts(&[&format!("Q{style}")]) + &format!("<c s='{style}'><v>{value}</v></c>")
    };
    let rows = [texts(&["Question", "Answer"])].into_iter().chain(cells.iter().map(row)).collect();
    let site = Site::empty();
    site.write("data/faq.xlsx", workbook(&[("FAQ", "visible", rows)]));
    let mut session = site.serve();
    for (style, _, shown) in cells {
        assert_eq!(session.get(&format!("faq/q{style}"))["body"], shown);
    }
}

#[test]
fn a_row_hidden_by_hand_is_doubted_and_a_filtered_one_is_served() {
    let hidden = |title| format!("!{}", texts(&[title, "Text"]));
    let rows = vec![
        texts(&["Question", "Answer"]),
        hidden("Filtered"),
        hidden("Hidden"),
        texts(&["Shown", "Text"]),
    ];
    let site = Site::empty();
    site.write("data/faq.xlsx", workbook(&[("FAQ", "visible", rows)]));
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["faq/filtered", "faq/shown"]));
    assert_has(&problems, &["its row is hidden"]);
}

#[test]
fn a_sheet_that_is_named_for_staff_is_doubted() {
    let rows = |title| vec![texts(&["Question", "Answer"]), texts(&[title, "Text"])];
    let site = Site::empty();
    site.write(
        "data/faq.xlsx",
        workbook(&[("FAQ", "visible", rows("Hours")), ("Internal", "visible", rows("Codes"))]),
    );
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["faq/hours"]));
    assert_has(&problems, &["its sheet is called"]);
}

#[test]
fn a_row_whose_font_changes_its_meaning_is_withheld() {
    let raised = |before| {
        format!(
            "<c t='inlineStr'><is><r><t>{before}</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>2</t></r></is></c>"
        )
    };
    let answers = [
        ("Plain", "<c s='0' t='s'><v>0</v></c><c s='7'/>".to_owned()),
        ("Area", raised("5 m")),
        ("Note", raised("$50")),
        ("Run", "<c t='s'><v>1</v></c>".to_owned()),
        ("Cell", "<c s='7' t='s'><v>0</v></c>".to_owned()),
    ];
    let rows = answers.map(|(title, answer)| texts(&[title]) + &answer);
    let site = Site::empty();
    site.write(
        "data/faq.xlsx",
        workbook(&[("FAQ", "visible", [&[texts(&["Question", "Answer"])], &rows[..]].concat())]),
    );
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["faq/area", "faq/plain"]));
    assert_has(&problems, &["struck-out text or a raised number"]);
}
