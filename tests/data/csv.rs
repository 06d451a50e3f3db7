use std::fmt::Write;

use hessia::{
    Result,
    data::{Csv, Table},
};

use crate::{assert_refused, show};

fn read(contents: impl AsRef<[u8]>) -> Result<Table<'static>> {
    Csv::new().parse(contents)
}

#[test]
fn every_dialect_gives_the_same_table() {
    let clean = "x,g,n\n1.5,a b,1\n-2.25,c,NA\n3,a b,3\n";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect();
    let mut files: Vec<Vec<u8>> = vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    let texts = [
        clean,
        clean.trim_end(),
        &clean.replace('\n', "\r\n"),
        &clean.replace('\n', "\r"),
        &clean.replace('\n', ",\n"),
        &clean.replace('\n', "\n\n  \n,,\n"),
        &clean.replace(',', "\t"),
        &clean.replace(',', "|"),
        &clean.replace(',', ";"),
        &clean.replace(',', " , "),
        &clean.replace(',', ";").replace('.', ","),
        &clean.replace(',', "\t").replace('.', ","),
        &clean.replacen(' ', "\u{a0}", 1),
        &clean.replace("NA", ""),
        &clean.replace("NA", "."),
        &clean.replace("NA", "NaN"),
        &format!("\u{feff}{clean}"),
        &format!("sep=,\n{clean}"),
        &format!("Trial results\n{clean}"),
        &format!("\"Trial\" results; final\n\n{clean}"),
        &format!("Trial results,,\nRows,3,\n,,\n{clean}"),
        &format!("# made by us, today, here\n{clean}"),
        &format!("Measured,,Counted\n{clean}"),
        "\"x\", \"g\", \"n\"\n\"1.5\", \"a b\", \"1\"\n\"-2.25\", \"c\", \"NA\"\n\"3\", \"a b\", \"3\"\n",
        "x,g,n\n\"1,5\",a b,1\n\"-2,25\",c,NA\n3,a b,3\n",
        ",x,g,n\n0,1.5,a b,1\n1,-2.25,c,\n2,3.0,a b,3\n",
        "\"\";\"x\";\"g\";\"n\"\n\"1\";1,5;\"a b\";1\n\"2\";-2,25;\"c\";NA\n\"3\";3;\"a b\";3\n",
        "\"x\"\t\"g\"\t\"n\"\n\"1\"\t1.5\t\"a b\"\t1\n\"2\"\t-2.25\t\"c\"\tNA\n\"3\"\t3\t\"a b\"\t3\n",
        "x,g,n\n1.5,a b,1,\n-2.25,c,NA,\n3,a b,3,\n",
    ];
    files.extend(texts.map(Vec::from));
    for file in files {
        let shown = read(&file).map(|table| show(&table)).unwrap_or_else(|error| error.to_string());
        assert_eq!(shown, "x=1.5,-2.25,3 g='a b','c','a b' n=1,?,3", "{:?}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn unusual_tables_are_read_as_written() {
    for (file, expected) in [
        ("x\n1.5\n\"\"\n2\n", "x=1.5,?,2"),
        ("x\n1,5\n2,25\n", "x=1.5,2.25"),
        ("x\n1,5\n2\n3\n", "x=1.5,2,3"),
        ("Returns\n\nx\n1\n2\n", "x=1,2"),
        ("g,x\ncafe\u{301},1\ncaf\u{e9},2\n", "g='caf\u{e9}','caf\u{e9}' x=1,2"),
        ("x,y\n", "x= y="),
        (",x\n0,5\n1,6\n", "x=5,6"),
        ("0,1\n5,6\n7,8\n", "0=5,7 1=6,8"),
        ("Sales\nid,2023,2024\na,1,2\nb,3,4\n", "id='a','b' 2023=1,3 2024=2,4"),
        ("a,b\nu,v\n\nw,z\n", "a='u','w' b='v','z'"),
        ("a,,c\n1,2,3\n", "a=1 V2=2 c=3"),
        (
            "x,note\n1,\"two\nlines, \"\"quoted\"\"\"\n2,5\" nail\n",
            "x=1,2 note='two\nlines, \"quoted\"','5\" nail'",
        ),
        ("x,tags\n1,a;b\n2,c;d\n", "x=1,2 tags='a;b','c;d'"),
        ("kind,x\nTotal,1\nPart,2\nTotal,3\n", "kind='Total','Part','Total' x=1,2,3"),
        ("x,sex,flag\n1,F,True\n2,F,FALSE\n", "x=1,2 sex='F','F' flag=TRUE,FALSE"),
        ("x;y\n1,250;0,125\n3,500;4\n", "x=1.25,3.5 y=0.125,4"),
    ] {
        let shown = read(file).map(|table| show(&table)).unwrap_or_else(|error| error.to_string());
        assert_eq!(shown, expected, "{file:?}");
    }
}

#[test]
fn broken_files_name_the_line_and_the_cause() {
    for (file, expected) in [
        ("", ["line 1", "no header"]),
        ("1.5,2\n3,4\n", ["line 1", "no header"]),
        ("x,y,x\n1,2,3\n", ["line 1", "fields 1 and 3"]),
        ("x,y\n1,2\n\n3\n4,5\n", ["line 4", "1 fields where 2"]),
        ("x,y\n1,234.5,2\n3,4\n5,6\n", ["line 2", "thousands"]),
        ("x,y\n1,234.5,2\n2,345.6,4\n", ["line 2", "3 fields where 2"]),
        ("x,y,z\n1,2\n3,4\n", ["line 2", "2 fields where 3"]),
        ("x,g\n1,\"a\nb\"\n2,\"c\n3,d\n", ["line 4", "never closed"]),
        ("x,g\n1,\"a\n2,\"b\"\n", ["line 2", "closing quote"]),
        ("\"x,y\n1,2\n3,4\n", ["line 1", "never closed"]),
        ("g,x\na,1\nb,2\nTotal,3\n", ["line 4", "totals"]),
        ("PK\u{3}\u{4}\0\0", ["line 1", "not CSV"]),
    ] {
        assert_refused(read(file), &expected);
    }
    assert_refused(read("x,".repeat(200_000)), &["line 1", "limit of 100000 fields"]);
    assert_refused(Table::read_csv("no/such.csv"), &["no/such.csv"]);
    assert_refused(
        read(format!("x\n{}\"{}", "1\n".repeat(30), "2\n".repeat(20 << 20))),
        &["line 32", "limit"],
    );
}

#[test]
fn a_doubtful_column_is_refused_only_when_used() -> Result<()> {
    let weights: String = (1..20).map(|weight| format!("{weight} kg,1\n")).collect();
    for (file, expected) in [
        ("x,y\n1,1\n\n12o,2\n3,3\n".as_bytes(), ["\"12o\"", "row 2 (line 4"]),
        (b"x;y\n1,5;1\n12o;2\n3,5;3\n", ["\"12o\"", "line 3"]),
        (b"x,y\n\"1,234\",1\n\"2,345\",2\n", ["line 2", "thousands"]),
        (b"x,y\n12.5,1\n\"2,345.5\",2\n", ["line 3", "thousands"]),
        (b"x;y\n1,234;1\n2,345;2\n", ["line 2", "thousands"]),
        (b"x;y\n1.234;1\n2.345;2\n", ["line 2", "thousands"]),
        (b"x\ty\n1.234\t1,5\n2.345\t2\n", ["line 2", "thousands"]),
        (b"x\ty\n1,234\t1\n2,345\t2\n", ["line 2", "thousands"]),
        (b"x;y\n1 234,5;1\n2 345;2\n", ["line 2", "thousands"]),
        (b"x,y\n$5,1\n$7.50,2\n", ["line 2", "formatted"]),
        (format!("x,y\n{weights}").as_bytes(), ["line 2", "formatted"]),
        (b"x,y\ntea,1\ncaf\xe9,2\n", ["line 3", "windows-1252"]),
    ] {
        let table = read(file)?;
        assert!(table.numbers("y").is_ok());
        assert_refused(table.numbers("x"), &expected);
    }
    Ok(())
}

#[test]
fn options_state_the_dialect() -> Result<()> {
    let csv = Csv::new;
    for (options, file, expected) in [
        (csv().thousands(','), "x,y\n\"1,234.5\",\"12,34,567\"\n".as_bytes(), "x=1234.5 y=1234567"),
        (csv().thousands('.'), b"x;y\n1.234;2,5\n", "x=1234 y=2.5"),
        (csv().thousands(' '), "x;y\n1\u{a0}234,5;2,5\n".as_bytes(), "x=1234.5 y=2.5"),
        (csv().decimal('.'), b"x;y\n1.234;2\n", "x=1.234 y=2"),
        (csv().separator(' '), b"x y\n1 2\n", "x=1 y=2"),
        (csv().encoding("windows-1252"), b"x,g\n1,caf\xe9\n", "x=1 g='caf\u{e9}'"),
        (csv().missing(["-99", "n/a"]), b"x\n-99.0\nn/a\nNA\n1\n", "x=?,?,?,1"),
        (csv().only_missing(["-"]), b"x,g\n1,NA\n-,ZA\n", "x=1,? g='NA','ZA'"),
        (csv().first_line(2).last_line(4), b"a,b\ng,x\nu,1\nv,2\nTotal,3\nSource: us\n", "g='u','v' x=1,2"),
        (csv().names(["x", "y"]), b"1,2\n3,4\n", "x=1,3 y=2,4"),
        (csv().text(["id"]).columns(["x", "id"]), b"id,x,y\n007,1,2\n7,3,4\n", "x=1,3 id='007','7'"),
    ] {
        assert_eq!(show(&options.parse(file)?), expected);
    }
    assert_refused(csv().thousands(',').parse("x\ty\n1,5\t2\n")?.numbers("x"), &["1,5"]);
    assert_refused(csv().columns(["agee"]).parse("age,y\n1,2\n"), &["nearest name is `age`"]);
    assert_refused(csv().separator('é').parse("x\n"), &["separator"]);
    assert_refused(csv().encoding("klingon").parse("x\n"), &["klingon"]);
    Ok(())
}

#[test]
fn a_file_of_many_chunks_keeps_its_rows_lines_and_late_text() -> Result<()> {
    const ROWS: usize = 60_000;
    let mut text = "x,note,id,stray,name\r\n".to_owned();
    for row in 0..ROWS {
        write!(text, "{row}, \"a,\r\n\"\"{}\",007,1,n{row}\r\n", row % 7).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("many.csv");
    std::fs::write(&path, text + "-1,b,A7,oops,\r\n").unwrap();
    let table = Table::read_csv(&path)?;
    assert!(table.numbers("x")?.iter().copied().eq((0..ROWS as i32).chain([-1]).map(f64::from)));
    let notes = table.text("note")?;
    assert!((0..ROWS).all(|row| notes[row] == Some(format!("a,\r\n\"{}", row % 7))));
    assert_eq!(table.text("id")?[0].as_deref(), Some("007"));
    assert!(table.text("name")?.into_iter().eq((0..ROWS).map(|row| Some(format!("n{row}"))).chain([None])));
    assert_refused(table.numbers("stray"), &["oops", "row 60001 (line 120002 of", "many.csv"]);
    assert_eq!(Csv::new().last_line(100_001).read(&path)?.rows(), 50_000);
    assert_eq!(Table::read_columns(&path, ["x"])?.names(), ["x"]);
    Ok(())
}
