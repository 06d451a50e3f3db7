//! Misuse of the macros is a compile error at the user's own token.

#[test]
fn each_error_says_what_to_write() {
    trybuild::TestCases::new().compile_fail("tests/objective/ui/*.rs");
}
