use hessia::{Result, data::Table};

use crate::{assert_refused, show};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/fixtures/types.parquet");

#[test]
fn every_flat_type_is_read() -> Result<()> {
    let expected = [
        &format!("double=0.1,?,-2.5,{},4", 1e300),
        "float=0.5,1.5,?,?,-3",
        "small=1,-2,3,?,5",
        "long=1000000000000,-1,0,1,2",
        "unsigned=4000000000,0,1,2,3",
        "money=1.25,-0.01,?,-300,7",
        "day=0,1,2,3,4",
        "time=0,1.5,?,3,4",
        "flag=TRUE,FALSE,?,TRUE,TRUE",
        "plan='pro','free',?,'pro','équipe'",
    ];
    assert_eq!(show(&Table::read_parquet(FILE)?), expected.join(" "));
    assert_eq!(show(&Table::read_columns(FILE, ["day", "small"])?), [expected[6], expected[2]].join(" "));
    Ok(())
}

#[test]
fn what_cannot_be_read_is_named() {
    assert_refused(Table::read_columns(FILE, ["nested"]), &["`nested` is not numbers"]);
    assert_refused(Table::read_columns(FILE, ["monee"]), &["`money`"]);
    let folder = tempfile::tempdir().unwrap();
    let cut = folder.path().join("cut.parquet");
    std::fs::write(&cut, &std::fs::read(FILE).unwrap()[..1000]).unwrap();
    assert_refused(Table::read(&cut), &["cut.parquet", "damaged"]);
}
