//! The order of a factor's levels.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::number_text::parse_number;

/// Where the order of a factor's levels comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LevelOrder {
    /// Text, sorted as in a dictionary; the order carries no meaning.
    Alphabetical,
    /// Numbers or truth values, ascending.
    Numeric,
    /// Stated by the user.
    Given,
}

impl LevelOrder {
    /// Sorts `items` by their labels. A given order is left as it is.
    pub(super) fn sort<T>(self, items: &mut [T], label: impl Fn(&T) -> &str) {
        match self {
            Self::Alphabetical => {
                // Most labels differ early, which spares them a key of their own on the heap.
                items.sort_by_cached_key(|item| leading_weights(label(item)));
                let mut start = 0;
                let leading: Vec<u128> = items.iter().map(|item| leading_weights(label(item))).collect();
                for tied in leading.chunk_by(|a, b| a == b) {
                    items[start..start + tied.len()].sort_by_cached_key(|item| collation_key(label(item)));
                    start += tied.len();
                }
            }
            Self::Numeric => {
                let value = |item: &T| parse_number(label(item)).unwrap_or(f64::NAN);
                items.sort_by(|a, b| value(a).total_cmp(&value(b)).then_with(|| label(a).cmp(label(b))));
            }
            Self::Given => {}
        }
    }
}

/// Two of `levels` that are probably one word typed in two ways. In short codes, such as the genotypes `AA` and
/// `Aa`, case is taken to matter.
pub(super) fn find_alike(levels: &[String]) -> Option<(&String, &String)> {
    const LEAST_LETTERS: usize = 3;
    let mut seen = FxHashMap::default();
    levels.iter().find_map(|level| {
        let plain: String = level.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
        let is_word = plain.chars().count() >= LEAST_LETTERS && plain.chars().all(|own| !own.is_numeric());
        is_word.then(|| seen.insert(plain, level)).flatten().map(|earlier| (earlier, level))
    })
}

/// The order of ASCII punctuation in the root collation of Unicode's CLDR, all before the digits.
const PUNCTUATION: &str = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Latin letters with the accented forms that sort beside them.
const ACCENTED: [(&str, &str); 22] = [
    ("a", "áàăâåäãąā"),
    ("ae", "æ"),
    ("c", "ćĉčċç"),
    ("d", "ďđð"),
    ("e", "éèĕêěëėęē"),
    ("g", "ğĝġģ"),
    ("h", "ĥħ"),
    ("i", "íìĭîïĩįīı"),
    ("j", "ĵ"),
    ("k", "ķ"),
    ("l", "ĺľļł"),
    ("n", "ńňñņ"),
    ("o", "óòŏôöőõøō"),
    ("oe", "œ"),
    ("r", "ŕřŗ"),
    ("s", "śŝšşș"),
    ("ss", "ß"),
    ("t", "ťţț"),
    ("u", "úùŭûůüűũųū"),
    ("w", "ŵ"),
    ("y", "ýŷÿ"),
    ("z", "źžż"),
];

/// Calls `visit` with the weights of each letter and of its accent, whatever its case, until it returns false.
fn weigh(text: &str, mut visit: impl FnMut(u32, u32) -> bool) {
    const FIRST_LETTER: u32 = 64;
    let accented = |character| ACCENTED.iter().find_map(|(base, forms)| Some((base, forms.find(character)?)));
    for character in text.chars().flat_map(char::to_lowercase) {
        let plain = character.is_ascii_alphanumeric();
        let goes_on = if !plain && let Some(rank) = PUNCTUATION.find(character) {
            visit(rank as u32 + 1, 0)
        } else if !plain && let Some((base, rank)) = accented(character) {
            base.chars().all(|letter| visit(FIRST_LETTER + letter as u32, rank as u32 + 1))
        } else {
            visit(FIRST_LETTER + character as u32, 0)
        };
        if !goes_on {
            return;
        }
    }
}

/// A key that orders text as an English locale does (Unicode Technical Standard 10): by letters, then by
/// accents, then lower case first. It is the same on every machine, so a baseline never depends on one.
fn collation_key(text: &str) -> Vec<u32> {
    let (mut key, mut accents) = (Vec::new(), Vec::new());
    weigh(text, |letter, accent| {
        key.push(letter);
        accents.push(accent);
        true
    });
    key.push(0);
    key.append(&mut accents);
    key.extend(text.chars().map(|character| u32::from(character.is_uppercase())));
    key.extend(text.chars().map(u32::from));
    key
}

/// The start of [`collation_key`] in a byte per letter, up to the first letter too heavy for one.
fn leading_weights(text: &str) -> u128 {
    let (mut bytes, mut count) = ([0; 16], 0);
    weigh(text, |letter, _| {
        bytes[count] = letter.min(255) as u8;
        count += 1;
        count < bytes.len() && letter < 255
    });
    u128::from_be_bytes(bytes)
}
