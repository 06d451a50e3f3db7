//! Makes the NIST example's models fit for `include!`, which reaches their private residuals but takes no `//!`.

fn main() -> std::io::Result<()> {
    let source = "../../examples/nist/models.rs";
    println!("cargo::rerun-if-changed={source}");
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join("models.rs"), std::fs::read_to_string(source)?.replace("//!", "//"))
}
