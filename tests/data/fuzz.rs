use hessia::data::Csv;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

const FRAGMENTS: [&[u8]; 22] = [
    b",",
    b",",
    b";",
    b"\t",
    b"|",
    b"\n",
    b"\n",
    b"\r",
    b"\"",
    b" ",
    b"1",
    b"234",
    b".",
    b"-",
    b"x",
    b"y",
    b"NA",
    b"TRUE",
    b"Total",
    b"sep=",
    b"\xff\xfe",
    b"\xc2\xa0",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_give_a_table_or_a_message(
        fragments in vec(select(&FRAGMENTS[..]), 0..30),
        option in 0..8,
        line in 0..4u64,
    ) {
        let csv = match option {
            0 => Csv::new().first_line(line),
            1 => Csv::new().last_line(line),
            2 => Csv::new().thousands(' '),
            3 => Csv::new().names(["a", "b"]),
            _ => Csv::new(),
        };
        match csv.parse(fragments.concat()) {
            Ok(table) => {
                for name in table.names() {
                    prop_assert_eq!(table.text(name)?.len(), table.rows());
                }
            }
            Err(error) => prop_assert!(error.to_string().contains(", line "), "{}", error),
        }
    }

    #[test]
    fn numbers_are_read_as_the_standard_library_reads_them(
        text in r"[-+]?([0-9]{1,10}\.?[0-9]{0,10}|\.[0-9]{1,18})(e-?[0-9]{1,2})?",
        mark in select(&['.', ','][..]),
    ) {
        let table = Csv::new().decimal(mark).parse(format!("x;y\n{};1\n", text.replace('.', &mark.to_string())))?;
        prop_assert_eq!(table.numbers("x")?[0].to_bits(), text.parse::<f64>()?.to_bits());
    }

    #[test]
    fn a_table_survives_any_dialect(
        rows in vec((-99_999..99_999i32, "w[a-c,;|\t\"\n ]{0,5}z", proptest::option::of(0..2000u32)), 1..8),
        (separator, decimal) in select(&[(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")][..]),
        line_end in select(&["\n", "\r\n", "\r", "\n\n"][..]),
        padding in select(&["", " "][..]),
        missing in select(&["", "NA", "."][..]),
        title in select(&["", "Results\n", "Results, 2024; final\n\n"][..]),
        has_index: bool,
    ) {
        let line = |index: String, fields: [String; 3]| {
            let fields = has_index.then_some(index).into_iter().chain(fields);
            fields.collect::<Vec<_>>().join(&format!("{separator}{padding}")) + line_end
        };
        let mut text = title.to_owned() + &line(String::new(), ["x", "note", "count"].map(str::to_owned));
        for (index, (hundredths, note, count)) in rows.iter().enumerate() {
            let x = (f64::from(*hundredths) / 100.0).to_string().replace('.', decimal);
            let count = count.map_or(missing.to_owned(), |count| count.to_string());
            text += &line(index.to_string(), [x, format!("\"{}\"", note.replace('"', "\"\"")), count]);
        }
        let table = Csv::new().parse(&text).map_err(|error| TestCaseError::fail(format!("{error}: {text:?}")))?;
        prop_assert_eq!(table.names(), ["x", "note", "count"], "{:?}", text);
        prop_assert_eq!(table.numbers("x")?, rows.iter().map(|row| f64::from(row.0) / 100.0).collect::<Vec<_>>());
        prop_assert_eq!(table.text("note")?, rows.iter().map(|row| Some(row.1.clone())).collect::<Vec<_>>());
        let counts: Vec<_> = rows.iter().map(|row| row.2.map(|count| count.to_string())).collect();
        prop_assert_eq!(table.text("count")?, counts);
    }
}
