//! PDF and Word files, through the confined worker.

use crate::harness::*;
use serde_json::json;
use std::io::{Cursor, Write};

/// Pages of lines, each with its font size.
fn pdf(pages: &[&[(u32, &str)]]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
            .to_owned(),
    ];
    for (at, lines) in pages.iter().enumerate() {
        let mut text = format!(
            "BT /F 9 Tf 72 810 Td (Example handbook) Tj ET BT /F 9 Tf 290 30 Td ({}) Tj ET\n",
            at + 1
        );
        let mut height = 740;
        for (size, line) in *lines {
            height -= if *size > 11 { 2 * size } else { 14 };
            text += &format!("BT /F {size} Tf 72 {height} Td ({line}) Tj ET\n");
        }
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >> /Contents {} 0 R >>",
            5 + 2 * at
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{text}endstream", text.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (count, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {count}\n{table}trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n").into()
}

fn handbook() -> Vec<u8> {
    let filler =
        [(11, "Our couriers collect parcels on weekday mornings, and never on a holiday."); 20];
    pdf(&[
        &[&[(22, "Shop rules"), (16, "Collections")], &filler[..]].concat(),
        &[
            (16, "Refund of a damaged parcel"),
            (11, "Send us a picture of the parcel, and we will give you a complete reim-"),
            (11, "bursement within ten days."),
        ],
        &[&[(16, "Depots")], &filler[..]].concat(),
    ])
}

fn word(body: &str, header: &str) -> Vec<u8> {
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let spaces = format!(
        "xmlns:w='http://schemas.openxmlformats.org/wordprocessingml/2006/main' xmlns:r='{kind}'"
    );
    let related = |parts: &[(&str, &str)]| {
        let each = parts.iter().map(|(name, file)| {
            format!("<Relationship Id='{name}' Type='{kind}/{name}' Target='{file}'/>")
        });
        format!(
            "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>{}</Relationships>",
            each.collect::<String>()
        )
    };
    let style = |level| {
        format!(
            "<w:style w:type='paragraph' w:styleId='Titre{level}'><w:name w:val='heading {level}'/></w:style>"
        )
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", related(&[("officeDocument", "word/document.xml")])),
        (
            "word/_rels/document.xml.rels",
            related(&[("styles", "styles.xml"), ("header", "header1.xml")]),
        ),
        ("word/styles.xml", format!("<w:styles {spaces}>{}{}</w:styles>", style(1), style(2))),
        ("word/header1.xml", format!("<w:hdr {spaces}>{}</w:hdr>", paragraph("", header))),
        (
            "word/document.xml",
            format!(
                "<w:document {spaces}><w:body>{body}<w:sectPr><w:headerReference r:id='header'/></w:sectPr></w:body></w:document>"
            ),
        ),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn paragraph(style: &str, text: &str) -> String {
    format!("<w:p><w:pPr><w:pStyle w:val='{style}'/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
}

#[test]
fn documents_are_served_only_where_the_policy_asks_and_init_asks_when_it_sees_one() {
    let site = Site::of(&[("a.md", "# A\n\nText.")]);
    site.write("data/rules.pdf", handbook());
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["a"]));
    assert_has(&problems, &["ignored: rules.pdf", "data.documents = true"]);
    std::fs::remove_file(site.path("policy.toml")).unwrap();
    site.ctl(&["init", "."]).text(0);
    assert_eq!(site.check().0, json!(["a", "rules"]));
}

#[test]
fn a_pdf_answers_with_its_section_and_its_page() {
    let site =
        Site::empty().set("data.documents = true\ndata.url = 'https://example.org/{path}.pdf'");
    site.write("data/rules.pdf", handbook());
    let reply = site.ask("refund of a damaged parcel");
    assert_eq!(
        reply["answer"],
        "## Refund of a damaged parcel\n\nSend us a picture of the parcel, and we will give you a complete reimbursement within ten days."
    );
    assert_eq!(
        json!([reply["title"], reply["citation"]["page"], reply["citation"]["url"]]),
        json!(["Shop rules", 2, "https://example.org/rules.pdf#page=2"])
    );
}

#[test]
fn a_word_file_is_served_without_its_hidden_text_unless_it_is_a_draft() {
    let text = [
        paragraph("Titre1", "Retours"),
        paragraph("Titre2", "Délai"),
        paragraph("", "Trente jours."),
    ]
    .concat();
    let hidden = "<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Secret</w:t></w:r></w:p>";
    let changed = "<w:p><w:del><w:r><w:delText>Secret</w:delText></w:r></w:del></w:p>";
    let site = Site::empty().set("data.documents = true");
    site.write("data/open.docx", word(&[&text, hidden].concat(), "Draft invoices"));
    site.write("data/changed.docx", word(&[&text, changed].concat(), ""));
    site.write("data/stamped.docx", word(&text, "DRAFT – 2027"));
    site.write("data/staff.docx", word(&text, "Example | Usage interne"));
    site.write("data/note.docx", word(&(paragraph("", "CONFIDENTIAL") + &text), ""));
    site.write("data/big.docx", word(&(paragraph("Titre1", "CONFIDENTIAL") + &text), ""));
    site.write("data/locked.docx", [&b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"[..], &[0; 600]].concat());
    site.write("data/cut.pdf", &handbook()[..60]);
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["open"]), "{problems}");
    assert_has(
        &problems,
        &[
            "tracked changes",
            "says that it is a draft",
            "audience (internal)",
            "hidden text",
            "fault: locked.docx",
            "fault: cut.pdf",
        ],
    );
    let reply = site.serve().get("open");
    assert_eq!(
        json!([reply["title"], reply["body"]]),
        json!(["Retours", "## Délai\n\nTrente jours."])
    );
}

#[test]
fn a_stamp_in_other_words_withholds_and_a_sentence_does_not() {
    let site = Site::empty().set("data.documents = true");
    let text = [
        paragraph("Titre1", "Calls"),
        paragraph("", "Ring us."),
        paragraph("", "All calls are confidential."),
    ]
    .concat();
    let stamps = [
        "Draft for review",
        "Not for customers",
        "Confidential Page 1 of 2",
        "Example Corp Internal",
        "D R A F T",
        "Diffusion restreinte",
    ];
    for (at, header) in
        ["Your data stays confidential", "Not confidential"].iter().chain(&stamps).enumerate()
    {
        site.write(&format!("data/{at}.docx"), word(&text, header));
    }
    assert_eq!(site.check().0, json!(["0", "1"]));
}
