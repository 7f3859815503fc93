use super::container::{PAGE_BYTES, Reader, Writer};
use super::fuzz::{in_memory, written};
use super::records::{self, Records};
use super::vectors;
use crate::search::{Sketches, Vector};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

fn open(bytes: &[u8]) -> anyhow::Result<Reader> {
    Reader::open(in_memory(bytes)?)
}

fn one_part(content: &[u8]) -> Vec<u8> {
    written(|output| output.part("a", content)).unwrap()
}

#[test]
fn any_span_of_a_part_reads_back_however_it_was_written() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [0, 1, PAGE_BYTES - 1, PAGE_BYTES, PAGE_BYTES + 1, 3 * PAGE_BYTES, 20_000] {
        let content = Vec::from_iter((0..length).map(|_| random.u8(..)));
        let pieces = content.chunks(random.usize(1..6000)).map(Ok);
        let bytes = written(|output| output.part_in_pieces("a", pieces)).unwrap();
        assert!(bytes == one_part(&content) && bytes[PAGE_BYTES..].starts_with(&content));
        let (index, mut buffer) = (open(&bytes).unwrap(), Vec::new());
        let part = index.part("a").unwrap();
        for _ in 0..20 {
            let start = random.usize(..=length);
            let span = start..random.usize(start..=length);
            assert_eq!(part.read(span.clone(), &mut buffer).unwrap(), &content[span]);
        }
        assert_eq!(part.whole().unwrap(), content);
        assert!(part.read(0..length + 1, &mut buffer).is_err() && index.part("b").is_err());
    }
}

#[test]
fn every_cut_and_every_change_outside_the_padding_is_noticed() {
    let (sound, padding) = (one_part(&[7; 100]), 20..PAGE_BYTES);
    for at in (0..sound.len()).filter(|at| !padding.contains(at)) {
        let mut changed = sound.clone();
        changed[at] ^= 1;
        assert!(open(&changed).and_then(|index| index.verify()).is_err(), "byte {at}");
        assert!(open(&sound[..at]).is_err(), "cut at {at}");
    }
}

#[test]
fn a_part_that_claims_more_than_the_file_holds_is_refused() {
    for (offset, length) in [(0, 17), (0, u64::MAX), (u64::MAX, 1), (21, 0)] {
        let table = format!(r#"[{{"name":"a","offset":{offset},"length":{length},"checksum":0}}]"#);
        let mut bytes = Vec::new();
        Writer::new(&mut bytes).unwrap().finish_with(table.as_bytes()).unwrap();
        assert!(open(&bytes).err().unwrap().to_string().contains("outside"), "{table}");
    }
}

#[test]
fn an_index_that_is_overwritten_or_cut_while_open_gives_errors() {
    let file = in_memory(&one_part(b"old text")).unwrap();
    let index = Reader::open(file.try_clone().unwrap()).unwrap();
    let part = index.part("a").unwrap();
    assert_eq!(part.whole().unwrap(), b"old text");
    file.write_all_at(&one_part(b"new text"), 0).unwrap();
    assert!(part.whole().is_err() && index.part("a").is_err());
    file.set_len(0).unwrap();
    assert!(part.whole().is_err() && index.part("a").is_err());
}

#[test]
fn a_record_is_read_alone_whatever_is_damaged_elsewhere() {
    let all = Vec::from_iter((0..300).map(|number| format!("{number:0500}")));
    let mut bytes = written(|output| records::write(output, "a", all.iter().map(Ok))).unwrap();
    let (index, mut found) = (open(&bytes).unwrap(), Vec::<String>::new());
    let keep = |record| {
        found.push(record);
        Ok(())
    };
    Records::open(&index, "a").unwrap().for_each(keep).unwrap();
    assert_eq!(found, all);

    bytes[PAGE_BYTES + 100] ^= 1;
    let index = open(&bytes).unwrap();
    let open = || Records::open(&index, "a").unwrap();
    for records in [open(), open().holding_offsets().unwrap()] {
        let record = |number| records.get::<String>(number);
        assert_eq!([record(20).unwrap(), record(299).unwrap()], [&*all[20], &all[299]]);
        assert!([0, 300, usize::MAX].into_iter().all(|number| record(number).is_err()));
    }
}

#[test]
fn vectors_come_back_sorted_by_key() {
    let mut random = fastrand::Rng::with_seed(2);
    for count in [0, 1, 1200] {
        let mut rows = Vec::from_iter((0..count).map(|_| {
            let vector = Vector::from_bytes(&random.u128(..).to_le_bytes()).unwrap();
            (random.u128(..).to_le_bytes(), Arc::new(vector))
        }));
        let unsorted = rows.iter().map(|(key, vector)| (key, vector));
        let bytes = written(|output| vectors::write(output, unsorted)).unwrap();
        let found = vectors::read(&open(&bytes).unwrap()).unwrap();
        rows.sort_by_key(|(key, _)| *key);
        let plain = |(key, vector): &([u8; 16], Arc<Vector>)| (*key, vector.to_bytes());
        assert!(found.iter().map(plain).eq(rows.iter().map(plain)));
    }
}

/// Vectors are the part that a later release takes over.
#[test]
fn the_vectors_of_a_released_index_are_still_unit_vectors() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-2.index");
    let found = vectors::read(&open(&std::fs::read(path).unwrap()).unwrap()).unwrap();
    assert_eq!(found.len(), 2);
    for bytes in found.iter().map(|(_, vector)| vector.to_bytes()) {
        let (scale, levels) = bytes.split_first_chunk().unwrap();
        let number = |level: &u8| f32::from_le_bytes(*scale) * f32::from(level.cast_signed());
        let length: f32 = levels.iter().map(|level| number(level).powi(2)).sum();
        assert!(levels.len() == 384 && (length - 1.0).abs() < 0.01, "{length}");
    }
}

/// 200 of the vectors are taken out, and stand for queries.
#[test]
#[ignore = "a measurement, which needs an index with many vectors: see docs/internals/performance.md"]
fn sketches_keep_the_exact_top_five_of_an_index() {
    let file = std::fs::File::open(std::env::var("SUPPORTKB_INDEX").unwrap()).unwrap();
    let mut all = vectors::read(&Reader::open(file).unwrap()).unwrap();
    let queries = all.split_off(all.len() - 200);
    let each = all.iter().map(|(_, vector)| std::slice::from_ref(vector));
    let (sketches, mut kept) = (Sketches::of(&Vec::from_iter(each)), 0);
    for (_, query) in queries {
        let mut exact = Vec::from_iter(all.iter().map(|(_, own)| own.cosine(&query)).enumerate());
        exact.sort_by(|left, right| right.1.total_cmp(&left.1));
        let shortlist = sketches.shortlist(&query);
        kept += exact[..5].iter().filter(|(place, _)| shortlist.contains(place)).count();
    }
    println!("{kept} of 1000 are kept, among {} vectors", all.len());
    assert!(kept >= 990);
}

#[test]
fn a_short_file_is_told_from_one_that_cannot_be_read() {
    let folder = std::fs::File::open(env!("CARGO_MANIFEST_DIR")).unwrap();
    let [short, unreadable] =
        [open(b"supportkb"), Reader::open(folder)].map(|index| index.err().unwrap().to_string());
    assert!(
        short.contains("cut short") && unreadable.contains("cannot be read"),
        "{short}; {unreadable}"
    );
}
