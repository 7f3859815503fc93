use super::*;

const IMAGE: &str = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n";

/// `extra` goes into each page's dictionary.
fn file(pages: &[String], extra: &str) -> Vec<u8> {
    let font = |name: &str| format!("<</Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>");
    let letters =
        "5 beginbfchar <41> <f0fc> <42> <f0fb> <43> <e001> <44> <05d0> <45> <0915> endbfchar";
    let map = format!(
        "begincmap /CMapName /U def 1 begincodespacerange <00> <ff> endcodespacerange {letters} endcmap"
    );
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 5 + 2 * page)).collect();
    let layers =
        if pages.concat().contains("/OC") { "/OCProperties<</D<</OFF[4 0 R]>>>>" } else { "" };
    let mut objects = vec![
        format!("<</Type/Catalog/Pages 2 0 R/Lang(en-GB){layers}>>"),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Title(Refunds)/Author(Ann)/Status(Approved)>>".to_owned(),
        "<</Type/OCG/Name(Notes)>>".to_owned(),
    ];
    for content in pages {
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {} 0 R{extra}\
             /Resources<</Font<</R {}/B {}/U {}>>/Properties<</Notes 4 0 R>>>>>>",
            objects.len() + 2,
            font("Helvetica"),
            font("Helvetica-Bold"),
            font(&format!("Courier/ToUnicode {} 0 R", 5 + 2 * pages.len())),
        ));
        objects.push(format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()));
    }
    objects.push(format!("<</Length {}>>\nstream\n{map}\nendstream", map.len()));
    let (mut file, mut table) = ("%PDF-1.5\n".to_owned(), String::new());
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let (size, start) = (objects.len() + 1, file.len());
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{table}");
    file += &format!("trailer\n<</Size {size}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{start}\n%%EOF");
    file.into_bytes()
}

fn styled(font: &str, x: i32, y: i32, text: &str) -> String {
    format!("BT /{font} Tf {x} {y} Td ({text}) Tj ET\n")
}

fn at(x: i32, y: i32, text: &str) -> String {
    styled("R 10", x, y, text)
}

fn page(parts: &[String]) -> Document {
    read(&file(&[parts.concat()], "")).unwrap()
}

#[test]
fn reads_headings_lists_and_properties() {
    let document = page(&[
        styled("B 20", 72, 700, "Refunds"),
        styled("B 10", 72, 670, "Who can ask"),
        at(72, 658, "Anyone with a receipt can ask for a re-"),
        at(72, 646, "fund of *all* costs & fees, in store."),
        at(72, 620, "1. Pack it"),
        at(90, 608, "\\225"),
        at(108, 608, "Use the box"),
        at(72, 596, "2. Send it"),
        at(72, 560, "# of days: 30"),
    ]);
    let expected = "# Refunds\n\n## Who can ask\n\nAnyone with a receipt can ask for a refund of \
        \\*all\\* costs & fees, in store.\n\n1. Pack it\n   - Use the box\n2. Send it\n\n\\# of days: 30\n";
    assert_eq!(document.markdown, expected);
    assert_eq!(document.title.as_deref(), Some("Refunds"));
    let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
    assert_eq!(document.properties, [pair("language", "en-GB"), pair("Status", "Approved")]);
    assert!(!document.has_hidden_text);
}

#[test]
fn keeps_the_hyphen_of_a_compound() {
    let lines = ["Ask for in-store help, or get in-", "store advice on cutting-", "edge goods."];
    let document = page(&[0, 1, 2].map(|n| at(72, 700 - 12 * n, lines[n as usize])));
    let expected = "Ask for in-store help, or get in-store advice on cutting-edge goods.\n";
    assert_eq!(document.markdown, expected);
}

#[test]
fn keeps_a_wrapped_row_together() {
    let document = page(&[
        at(72, 700, "Item") + &at(200, 700, "Rule") + &at(400, 700, "Days"),
        at(72, 684, "Shoes") + &at(200, 684, "Unworn, in") + &at(200, 672, "their box"),
        at(400, 684, "30"),
        at(72, 656, "Books") + &at(200, 656, "Any") + &at(400, 656, "14"),
        at(72, 630, "Ask us."),
    ]);
    let expected = "| Item | Rule | Days |\n| --- | --- | --- |\n\
        | Shoes | Unworn, in their box | 30 |\n| Books | Any | 14 |\n\nAsk us.\n";
    assert_eq!(document.markdown, expected);
}

#[test]
fn reads_columns_in_turn_however_they_are_drawn() {
    let line = |n: i32| format!("words that go on in line {n}");
    for order in [[0, 1, 2, 3, 4, 5], [0, 3, 1, 4, 2, 5], [3, 4, 5, 0, 1, 2]] {
        let document = page(&order.map(|n| at(72 + n / 3 * 250, 700 - n % 3 * 12, &line(n))));
        assert_eq!(document.markdown.trim(), [0, 1, 2, 3, 4, 5].map(line).join(" "));
    }
}

#[test]
fn joins_pages_and_leaves_out_their_margins() {
    let stamp = "BT /R 60 Tf .7 .7 -.7 .7 200 300 Tm (DRAFT) Tj ET\n";
    let pages = [(1, "Goods come back"), (2, "within a month.")].map(|(n, text)| {
        at(72, 760, "Acme") + &at(72, 700, text) + stamp + &at(300, 30, &format!("Page {n}"))
    });
    let document = read(&file(&pages, "")).unwrap();
    assert_eq!(document.markdown, "Goods come back within a month.\n");
    assert_eq!(document.page_starts, [0, 16]);
    assert_eq!(document.margins, ["DRAFT", "Acme", "Page 1", "Page 2"]);
}

#[test]
fn keeps_content_that_repeats() {
    let pages = [1, 2].map(|_| at(72, 750, "No refunds.") + &at(72, 738, "Ask us."));
    assert_eq!(read(&file(&pages, "")).unwrap().markdown.matches("No refunds.").count(), 2);
}

#[test]
fn reads_links_on_a_rotated_page() {
    let link =
        "/Rotate 90/Annots[<</Subtype/Link/Rect[90 695 130 712]/A<</URI(https://a.example)>>>>]";
    let document = read(&file(&[at(72, 700, "See terms")], link)).unwrap();
    assert_eq!(document.markdown, "See [terms](https://a.example)\n");
}

#[test]
fn serves_no_hidden_text() {
    let secret = at(72, 600, "Secret");
    let marked = |kind| format!("/Annots[<</Subtype/{kind}/Rect[70 595 200 612]/IC[0]>>]");
    for (content, extra) in [
        (format!("1 g {secret}"), ""),
        (format!("3 Tr {secret}"), ""),
        (format!("{IMAGE} 3 Tr {secret}"), ""),
        (format!("{secret} 70 595 99 16 re f"), ""),
        (format!("70 595 99 16 re f {secret}"), ""),
        (format!("{secret} 14 w 70 603 m 200 603 l S"), ""),
        (format!("0 0 9 9 re W n {secret}"), ""),
        (format!("/OC /Notes BDC {secret} EMC"), ""),
        (styled("R 1", 72, 600, "Secret"), ""),
        (secret.clone(), "/CropBox[0 650 612 792]"),
        (secret.clone(), &marked("Square")),
        (secret.clone(), &marked("Redact")),
    ] {
        let content = format!("q {content} Q {}", at(72, 700, "Shown to all"));
        let document = read(&file(std::slice::from_ref(&content), extra)).unwrap();
        assert_eq!(document.markdown, "Shown to all\n", "{content} {extra}");
        assert!(document.has_hidden_text, "{content} {extra}");
    }
    let banner = page(&[format!("70 595 99 16 re f 1 g {secret}")]);
    assert_eq!(banner.markdown, "Secret\n");
}

#[test]
fn reads_ocr_and_marks_a_page_without_it() {
    let pages = [format!("{IMAGE} 3 Tr {}", at(72, 700, "Read by OCR.")), IMAGE.to_owned()];
    let document = read(&file(&pages, "")).unwrap();
    assert_eq!(document.markdown, "Read by OCR.\n\n[missing text]\n");
    assert!(!document.has_hidden_text);
}

#[test]
fn withholds_what_it_cannot_read() {
    let error = |pages: &[String]| read(&file(pages, "")).unwrap_err();
    assert_eq!(error(&[IMAGE.to_owned()]), SCANNED);
    assert_eq!(error(&[at(72, 700, "\\001\\002\\003\\004")]), GARBLED);
    assert!(error(&vec![String::new(); MAX_PAGES + 1]).contains("over the limit"));
    let whole = file(&[at(72, 700, "Text")], "");
    for length in 0..whole.len() {
        assert_eq!(read(&whole[..length]).unwrap_err(), DAMAGED);
    }
}

#[test]
fn a_price_that_is_struck_out_says_so() {
    let price = at(72, 700, "Price 20 15 euros");
    let [strike, underline] = [703, 698].map(|y| format!("97.5 {y} m 108.7 {y} l S\n"));
    assert_eq!(page(&[price.clone(), strike]).markdown, "Price ~~20~~ 15 euros\n");
    assert_eq!(page(&[price, underline]).markdown, "Price 20 15 euros\n");
}

fn markdown(pages: &[String]) -> String {
    read(&file(pages, "")).unwrap().markdown
}

#[test]
fn ticks_crosses_and_unknown_signs_stay_apart() {
    let item = |y, sign| styled("U 10", 72, y, sign) + &at(92, y, "Covers faulty parts");
    let expected =
        ["✓", "✗", "[missing text]"].map(|sign| format!("- {sign} Covers faulty parts\n"));
    assert_eq!(page(&[item(700, "A"), item(686, "B"), item(672, "C")]).markdown, expected.concat());
}

#[test]
fn a_table_with_its_own_head_is_another_table() {
    let row = |font, y, [left, right]: [&str; 2]| {
        styled(font, 72, y, left) + &styled(font, 250, y, right)
    };
    let body = |y| row("R 10", y, ["Solo", "Five"]) + &row("R 10", y - 16, ["Team", "Nine"]);
    let table = |y, name| row("B 10", y, ["Plan", name]) + &body(y - 16);
    let count = |pages: &[String]| markdown(pages).matches("\n| --- ").count();
    assert_eq!(count(&[table(600, "Price"), table(600, "Fee")]), 2);
    assert_eq!(count(&[table(600, "Price") + &table(545, "Fee")]), 2);
    assert_eq!(count(&[table(600, "Price"), table(600, "Price"), body(600)]), 1);
}

#[test]
fn close_columns_stay_apart() {
    let row = |y, [a, b, c]: [&str; 3]| at(72, y, a) + &at(200, y, b) + &at(224, y, c);
    let text = page(&[
        at(72, 730, "What each of the plans has."),
        row(680, ["Feature", "Free", "Pro"]),
        row(664, ["Seats", "1", "50"]),
    ])
    .markdown;
    assert!(
        text.ends_with("| Feature | Free | Pro |\n| --- | --- | --- |\n| Seats | 1 | 50 |\n"),
        "{text}"
    );
}

#[test]
fn contents_are_left_out_and_a_price_list_is_not() {
    let guide = |[first, second]: [u8; 2]| {
        markdown(&[
            at(72, 600, &format!("Filter ........ {first}"))
                + &at(72, 586, &format!("Lid ........ {second}")),
            styled("B 14", 72, 600, "Filter") + &at(72, 580, "Rinse it weekly."),
            styled("B 14", 72, 600, "Lid") + &at(72, 580, "Wipe it daily."),
        ])
    };
    assert!(guide([2, 3]).starts_with("# Filter\n"));
    assert!(guide([4, 9]).contains("Lid ........ 9"));
}

#[test]
fn a_sideways_stamp_heads_nothing() {
    let stamp = "BT /B 30 Tf 0 1 -1 0 40 300 Tm (Received) Tj ET\n".to_owned();
    let text =
        page(&[styled("B 16", 72, 700, "Refunds"), at(72, 670, "Ask within a month."), stamp])
            .markdown;
    assert_eq!(text, "# Refunds\n\nAsk within a month.\n\nReceived\n");
}

#[test]
fn a_note_number_stays_out_of_the_amount() {
    for (size, rise) in [(6, 3), (6, 7), (9, 3), (10, 3)] {
        let amount = format!("BT /R 10 Tf 72 700 Td ($5) Tj /R {size} Tf {rise} Ts (12) Tj ET");
        assert_eq!(page(&[amount]).markdown, "$5¹²\n");
    }
}

#[test]
fn a_reordered_script_is_a_hole_or_withholds_the_file() {
    for word in ["DDDD", "EEEE"] {
        let name = styled("U 10", 110, 700, word);
        assert_eq!(read(&file(std::slice::from_ref(&name), "")).unwrap_err(), REORDERED);
        let text =
            page(&[at(72, 700, "Ask for"), name, at(138, 700, "at the front desk.")]).markdown;
        assert_eq!(text, "Ask for [missing text] at the front desk.\n");
    }
}

/// Lines from one point to another.
fn rules(lines: &[[i32; 4]]) -> String {
    lines.iter().map(|[x, y, to_x, to_y]| format!("{x} {y} m {to_x} {to_y} l S\n")).collect()
}

#[test]
fn a_merged_cell_is_repeated_wherever_its_text_stands() {
    let grid = rules(&[
        [70, 714, 370, 714],
        [70, 694, 370, 694],
        [170, 674, 370, 674],
        [70, 654, 370, 654],
        [70, 634, 370, 634],
        [70, 714, 70, 634],
        [170, 714, 170, 634],
        [270, 714, 270, 654],
        [370, 714, 370, 634],
    ]);
    let row = |y, cells: [&str; 3]| {
        String::from_iter((0..).zip(cells).map(|(n, cell)| at(76 + 100 * n, y, cell)))
    };
    for y in [680, 670, 660] {
        let document = page(&[
            grid.clone(),
            row(700, ["Region", "Plan", "Price"]),
            at(76, y, "Europe"),
            row(680, ["", "Basic", "5"]),
            row(660, ["", "Pro", "9"]),
            row(640, ["Asia", "Ask us", ""]),
        ]);
        let expected = "| Region | Plan | Price |\n| --- | --- | --- |\n\
            | Europe | Basic | 5 |\n| Europe | Pro | 9 |\n| Asia | Ask us | Ask us |\n";
        assert_eq!(document.markdown, expected, "{y}");
    }
}

#[test]
fn the_last_row_stays_in_its_table_when_a_cell_wraps() {
    let document = page(&[
        rules(&[714, 694, 674, 642].map(|y| [70, y, 400, y])),
        at(76, 700, "Problem") + &at(176, 700, "Do this") + &at(276, 700, "Never do this"),
        at(76, 680, "Hot battery") + &at(176, 680, "Unplug it") + &at(276, 680, "Pierce it"),
        at(76, 660, "Wet device")
            + &at(176, 660, "Switch it off")
            + &at(276, 660, "Dry it in an oven or with"),
        at(276, 648, "a hair dryer"),
    ]);
    let last = "| Wet device | Switch it off | Dry it in an oven or with a hair dryer |\n";
    assert!(document.markdown.ends_with(last), "{}", document.markdown);
}

#[test]
fn a_footnote_follows_its_call_and_a_pale_watermark_joins_no_sentence() {
    let document = page(&[
        format!("q .9 g {} Q\n", styled("R 70", 72, 700, "DRAFT")),
        at(72, 700, "We refund every order.") + &styled("R 6", 175, 704, "1"),
        styled("B 14", 72, 660, "Shipping"),
        at(72, 640, "We ship to all countries in Europe within five days."),
        styled("R 8", 72, 120, "1 Except sale items."),
    ]);
    let expected = "We refund every order.¹\n\n1 Except sale items.\n\n# Shipping\n\n";
    assert!(document.markdown.starts_with(expected), "{}", document.markdown);
    assert_eq!(document.margins, ["DRAFT"]);
}

#[test]
fn a_footer_that_says_so_in_a_sentence_is_a_stamp() {
    for (footer, is_stamp) in [
        ("This document is confidential and intended for Acme employees only.", true),
        ("This document contains confidential information of Acme Ltd.", true),
        ("This document explains how we keep your calls confidential.", false),
    ] {
        let document = Document { margins: vec![footer.to_owned()], ..Document::default() };
        assert_eq!(document.into_page().markings.len(), usize::from(is_stamp), "{footer}");
    }
}
