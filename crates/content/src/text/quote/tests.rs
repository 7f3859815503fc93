use super::pieces::{self, Kind};
use super::{Quote, symbols, widening};

const PAGE: &str = "## Fees\n\nRefunds are simple. Do not\nunplug the **router** while it restarts, e.g. \
    Monday. You can't pay by cheque at the desk.\n\n\
    1. Open [the settings](https://example.org/a/1) page\n1. Choose `Billing` &amp; tax\n1. 5 days later, pay\n\n\
    | Plan | Price | Limit |\n|---|---|---|\n| Team | 1.15 € | > 5 GB |\n|Solo|1|5|\n\n\
    The un**break**able C# build runs at -5 degrees for 10² days — “really”.\n\n\
    ![do not press here](a.png) Le délai est d’un mois après l’été.\n\n\
    Never do these:\n\n- Share the recovery code by mail\n\n如何在手机上重置密码和帐户请先打开设置页面然后选择安全。其他。";

fn found<'a>(quote: &str, page: &'a str) -> Option<&'a str> {
    Quote::new(quote).expect(quote).find_in(page).map(|span| &page[span])
}

#[test]
fn markup_space_case_and_styles_do_not_count() {
    for quote in [
        "UNPLUG  the router\u{a0}while",
        "unplug *the* `router` while",
        "> Refunds are simple. Do not",
        "Open the settings page Choose Billing & tax",
        "1. Open the settings page 2. Choose Billing & tax 3. 5 days",
        "• Open the settings (https://example.org/a/1) page",
        "settings](https://example.org/a/1) page 1. Choose `Billing` & tax",
        "Plan Price Limit Team 1.15€ > 5GB Solo 1 5",
        "Plan | Price | Limit\nTeam | 1.15 € | > 5 GB",
        "The unbreakable C# build runs",
        "at −5 degrees for 10² days -- \"really\".",
        "really”. Le de\u{301}lai est d'un mois",
        "really”. do not press here Le délai",
        "手机上重置密码和帐户请先打开设置页面然后选",
    ] {
        assert!(found(quote, PAGE).is_some(), "{quote}");
    }
}

#[test]
fn every_word_digit_and_sign_counts() {
    for quote in [
        "Do unplug the router while it restarts",
        "nplug the router while it restarts",
        "while it restarts, e.g. Monday. You can",
        "Refunds are simple. You can't pay by cheque",
        "Open [the settings](https://example.org/a/2) page",
        "Open [the settings](../a/1.md) page",
        "Open [the settings](//example.com/a/1) page",
        "Choose Billing & tax 3.5 days later",
        "Choose Billing & tax -5 days later",
        "Plan Price Limit Team 1",
        "15 € | > 5 GB |\n|Solo|1|5|",
        "Team 1.15 € < 5 GB Solo",
        "Team 1.15 € 5 GB Solo 1",
        "Team 1.15 € > 5 GB Solo 15",
        "> 5 days later, pay Plan Price",
        "The unbreakable C build runs",
        "build runs at 5 degrees",
        "5 degrees for 10² days",
        "at -5 degrees for 102 days",
        "really”. do press here Le délai",
        "Le delai est d’un mois après",
        "Re funds are simple. Do not",
    ] {
        assert_eq!(found(quote, PAGE), None, "{quote}");
    }
}

#[test]
fn what_comes_back_is_whole_sentences_of_the_source() {
    for (quote, sentences) in [
        (
            "unplug the router while",
            "Do not\nunplug the **router** while it restarts, e.g. Monday.",
        ),
        ("pay by cheque at the desk", "You can't pay by cheque at the desk."),
        ("Team 1.15 € > 5 GB |", "| Team | 1.15 € | > 5 GB |"),
        ("Share the recovery code", "Never do these:\n\n- Share the recovery code by mail"),
        ("Open the settings page", "1. Open [the settings](https://example.org/a/1) page"),
    ] {
        assert_eq!(found(quote, PAGE), Some(sentences));
    }
}

#[test]
fn padding_does_not_make_a_quote_long_enough() {
    for short in ["nineteen characters", "a                      b", "[a](https-or-any/other/path)"]
    {
        assert!(Quote::new(short).is_none(), "{short}");
    }
    assert!(Quote::new("just twenty of them.").is_some());
}

#[test]
fn a_repetitive_page_is_searched_to_its_end() {
    let page = format!("{}end", "again ".repeat(5000));
    assert!(found(&format!("{}end", "again ".repeat(1000)), &page).is_some());
    assert!(found(&format!("{}END", "AGAIN ".repeat(50)), &page).is_some());
    assert!(found(&format!("{}stop", "again ".repeat(1000)), &page).is_none());
}

/// Random Markdown, and the words that a reader sees of it. No word comes twice.
fn random_page(random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let (mut page, mut shown) = (String::new(), Vec::new());
    for _ in 0..8 {
        let mut run = || {
            let word = |_| {
                let (stems, marks) =
                    (["été", "Plan", "l’an", "x-", "4,", "€"], ["", "", ",", ".", " ?"]);
                let word = format!("{}{}", stems[random.usize(..6)], shown.len());
                shown.push(format!("{word}{}", marks[random.usize(..5)]));
                let written = match random.usize(..8) {
                    0 => format!("**{word}**"),
                    1 => format!("`{word}`"),
                    2 => format!("[{word}](https://example.org/not/7)"),
                    _ => word.clone(),
                };
                shown.last().unwrap().replace(&word, &written)
            };
            (0..4).map(word).collect::<Vec<_>>().join(" ")
        };
        let [a, b, c, d] = [run(), run(), run(), run()];
        page += &match random.usize(..5) {
            0 => format!("### {a}\n\n> {b}\n> {c}\n\n{d}\n\n"),
            1 => format!("- {a}\n  * {b}\n- {c}\n\n{d}\n\n"),
            2 => format!("1. {a}\n2. {b}\n\n   {c}\n3. {d}\n\n"),
            3 => format!("| {a} | {b} |\n|:--|--:|\n|{c}|{d}|\n\n"),
            _ => format!("{a}\n{b}  \n{c}\n\n---\n\n{d}\n\n"),
        };
    }
    (page, shown)
}

#[test]
fn any_honest_quote_verifies_and_no_altered_one() {
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..200 {
        let (page, shown) = random_page(&mut random);
        let start = random.usize(..shown.len() - 20);
        let mut words = shown[start..start + random.usize(7..20)].to_vec();
        assert!(found(&words.join(" "), &page).is_some(), "{words:?} in {page}");
        let at = random.usize(1..words.len() - 1);
        match random.usize(..4) {
            0 => words.insert(at, "not".to_owned()),
            1 => drop(words.remove(at)),
            2 => words[at] = words[at].replacen(char::is_numeric, "999", 1),
            _ => words[at] = "other".to_owned(),
        }
        assert_eq!(found(&words.join(" "), &page), None, "{words:?} in {page}");
    }
}

#[test]
fn any_text_is_found_in_itself_within_its_bounds() {
    let marks = [
        "é", "Word. ", "\n", "\n\n", "- ", "| a ", "|---|\n", "```", "`", "\t", "> ", "![", "](b)",
        "&amp;", "<b>", "\\", "1. ",
    ];
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..2000 {
        let mut noise = || (0..8).map(|_| marks[random.usize(..marks.len())]).collect::<String>();
        let page = format!("{} these plain words stand here {}", noise(), noise());
        let whole = found("These plain words stand here", &page);
        assert!(whole.is_none_or(|text| text.contains("these plain words stand here")), "{page}");
        assert!(Quote::new(&page).is_none_or(|quote| quote.find_in(&page).is_some()), "{page}");
    }
}

#[test]
fn markup_hides_no_change() {
    let page = "Text <STOP> to us, or [call the help desk](tel:1234) during the day.";
    assert!(found("Text <STOP> to us, or <b>call</b> the help desk", page).is_some());
    assert!(found("or <a href=\"tel:1234\">call the help desk</a> during", page).is_some());
    for quote in [
        "Text <START> to us, or call the help desk",
        "Text to us, or call the help desk",
        "or [call the help desk](tel:9999) during",
        "or <a href=\"tel:9999\">call the help desk</a> during",
        "to us, or <a href='tel:9999'>call the help desk",
        "call the help desk <not> during the day",
        "call the help desk ![not](a.png) during the day",
    ] {
        assert_eq!(found(quote, page), None, "{quote}");
    }
}

#[test]
fn a_lead_in_comes_back_with_its_list_and_an_abbreviation_ends_nothing() {
    for page in [
        "These void the warranty:\n\n- Opening the case with a tool",
        "## What not to do\n\n- Opening the case with a tool",
        "Never trust Example Corp. Opening the case with a tool",
    ] {
        assert_eq!(found("Opening the case with a tool", page), Some(page));
    }
}

#[test]
fn ten_symbols_are_enough() {
    assert!(Quote::new("**a** **b** **c** **defghij**").is_some());
    assert!(Quote::new("**a** **b** **c** **defghi**").is_none());
}

#[test]
fn a_symbol_has_one_spelling_and_knows_whether_it_is_joined() {
    for (text, expected) in [
        ("Ab c1 23d", "ab c 1 23 d"),
        ("1.5 1,5 1.a a.5 1. 5", "1 .5 1 ,5 1 . a a . 5 1 . 5"),
        ("a -5 1-5 -a", "a -5 1 - 5 - a"),
        ("a--b -- c --force", "a - b - c - - force"),
        ("a\u{ad}b\u{200b}c\u{2013}«d»", "abc - ' d '"),
        ("É ﬁ ß 10² 密码", "e\u{301} fi ss 10 ^ 2 密 码"),
    ] {
        let mut spelt = String::new();
        for symbol in symbols::of(text) {
            spelt.extend((!symbol.is_joined).then_some(' ').into_iter().chain([symbol.letter]));
        }
        assert_eq!(spelt.trim_start(), expected);
    }
}

#[test]
fn a_quote_starts_and_ends_between_words() {
    let cutting = ["a|b", "a|1", "1|a", "1|.5", "1,|5", " -|5", "can|'t", "CAN|’T", "e|\u{301}"];
    let whole =
        ["|a", "a|", "a| b", "1|. 5", "a|.5", "1-|5", "Ann|'s", "l|'temps", "n| t", "密|码"];
    for (texts, expected) in [(&cutting[..], false), (&whole, true)] {
        for text in texts {
            let (at, text) = (text.find('|').unwrap(), text.replace('|', ""));
            for span in [0..at, at..text.len()] {
                assert_eq!(symbols::is_whole(&text, &span), expected, "{text} {span:?}");
            }
        }
    }
}

#[test]
fn each_piece_has_its_kind_and_its_source() {
    for (markdown, expected) in [
        ("a ``b`` c", "T(a )M(``=)K(b)M(``=)T( c)"),
        ("a &amp; *b*", "T(a & =a &amp; )M(*)T(b)M(*)"),
        ("a [b](c/d) ![e](f) g", "T(a )M([)T(b)M(]()A(c/d)M())T( )M(![)C(e)M(]()A(f)M())T( g)"),
        ("a <b>c <STOP>", "T(a )A(<b>)T(c )T(<STOP>)"),
        ("a\n:::tip b", "T(a)M(\n)A(:::tip)T( b)"),
        ("~~a~~", "S(~~a~~)"),
        ("- [x] a", "M(•=)M(- )A([x])M( )T(a)"),
    ] {
        let mut all = String::new();
        pieces::split(markdown, &mut |kind, piece, source| {
            let kind = match kind {
                Kind::Text => 'T',
                Kind::Code => 'K',
                Kind::Struck => 'S',
                Kind::Markup => 'M',
                Kind::Aside => 'A',
                Kind::Caption => 'C',
            };
            let shown = if piece.contains('•') { "•" } else { piece };
            match &markdown[source] {
                _ if piece.is_empty() => {}
                source if source == piece => all += &format!("{kind}({shown})"),
                source => all += &format!("{kind}({shown}={source})"),
            }
        });
        assert_eq!(all, expected);
    }
}

#[test]
fn a_list_goes_on_counting_after_one_inside_it() {
    let page = "7. Open the page\n   - of settings\n1. Choose billing";
    assert!(found("the page of settings 8. Choose", page).is_some());
    assert_eq!(found("the page of settings 9. Choose", page), None);
}

#[test]
fn a_quote_loses_its_markup_and_keeps_what_could_be_a_fact() {
    for (quote, expected) in [
        ("**a** <b>c</b> [d](../e.md)", "a c d e.md"),
        ("[a](tel:12)b", "a tel:12 b"),
        ("<a href=tel:12>a</a>b <a href='c.md'>d</a>", "a tel:12 b d c.md"),
        ("a <span style='color: red'>b</span>", "a b"),
        ("a![b](c.png)d", "a b c.png d"),
        ("3. a\n3. b", "3 a 3 b"),
        ("> 5 GB", "> 5 GB"),
        ("- **$5**", "- $5"),
        ("> a *5*", "a 5"),
        ("> 1. 5 GB", "1 5 GB"),
        ("* 5 GB", "5 GB"),
        ("> <b>5</b>", "> 5"),
    ] {
        let bare = pieces::without_markup(quote);
        assert_eq!(Vec::from_iter(bare.split_whitespace()).join(" "), expected, "{quote}");
    }
}

/// Braces mark the quote, and ⟦ ⟧ what it must be widened to.
#[track_caller]
fn assert_widens(marked: &str) {
    let (quoted, widened) = (marked.replace(['⟦', '⟧'], ""), marked.replace(['{', '}'], ""));
    let page = quoted.replace(['{', '}'], "");
    let span = quoted.find('{').unwrap()..quoted.find('}').unwrap() - 1;
    let expected = widened.split(['⟦', '⟧']).nth(1).unwrap();
    assert_eq!(&page[widening::to_sentences(&page, span)], expected, "{marked}");
}

#[test]
fn widening_stops_at_a_sentence_or_a_block() {
    for marked in [
        "Intro\n\nFirst words. ⟦{Then these}.⟧ Last words.",
        "Intro\n\nFirst words. ⟦Then {these.}⟧ Last words.",
        "Intro\n\nFirst words. ⟦Then {these. And} those!⟧ Last words.",
        "Intro\n\n⟦Then {these\n\nand} those⟧\n\nLast",
        "⟦{Then these}⟧\n\nLast",
        "Intro\n\n⟦10. Then {these}.⟧",
        "Stop! ⟦Then {these}⟧",
        "其他。⟦请{打开}设置。⟧其他。",
        "Intro\n\n⟦```\nFirst words. Then {these}. Last\n```⟧\n\nLast",
        "⟦- Then {these}⟧\n  - inner\n- next",
        "- outer\n  ⟦- {inner}⟧\n- next",
        "Intro\n\n⟦Never:\n\n- first\n- {second}⟧\n- third",
        "Never:\n\n- first\n\nOther\n\n⟦- {second}⟧",
    ] {
        assert_widens(marked);
    }
}

#[test]
fn widening_goes_no_further_than_its_reach() {
    let far = "a".repeat(1500);
    assert_widens(&format!("zz⟦{far}{{quote}}{far}⟧zz"));
    assert_widens(&format!("Never:\n\n- {far}\n⟦- {{quote}}⟧"));
    // With the seven bytes after it, this lead-in is just within reach.
    assert_widens(&format!("Intro\n\n⟦{}:\n\n- b {{quote}}⟧", &far[7..]));
}

#[test]
fn markup_that_carries_meaning_counts() {
    let page = "~~Refunds last 90 days. Shipping is free worldwide.~~ Returns now cost ~~5~~ 9 euros each.\n\n\
        - [x] Email support all week\n- [ ] Phone support at weekends\n\n\
        You must not run `rm -rf /tmp/cache` as root.\n\n```\ncp -r a/ b/ && echo copied them\n```\n";
    for quote in [
        "Returns now cost 9 euros each",
        "Returns now cost ~~5~~ 9 euros",
        "~~Refunds last 90 days. Shipping is free worldwide.~~",
        "Email support all week Phone support",
        "- [ ] PHONE support at weekends",
        "week - [ ] Phone support at weekends",
        "not run rm  -rf /tmp/cache as root",
        "CP -r a/ b/ && echo\ncopied",
    ] {
        assert!(found(quote, page).is_some(), "{quote}");
    }
    for quote in [
        "Shipping is free worldwide.",
        "shipping is free worldwide. Returns",
        "Returns now cost 5 9 euros",
        "Returns now cost 5 euros each",
        "You must ~~not~~ run `rm -rf /tmp/cache`",
        "- [x] Phone support at weekends",
        "- [ ] Email support all week",
        "not run `rm -rf / tmp/cache` as root",
        "cp -r a / b/ && echo copied",
    ] {
        assert_eq!(found(quote, page), None, "{quote}");
    }
}

#[test]
fn code_may_open_with_two_hyphens() {
    let quote = super::Quote::new("It treats -- and = in the same way.").unwrap();
    assert!(quote.find_in("It treats `--` and `=` in the same way.").is_some());
}
