//! The order of a factor's levels.

use serde::{Deserialize, Serialize};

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
            Self::Alphabetical => items.sort_by_cached_key(|item| collation_key(label(item))),
            Self::Numeric => {
                let value = |item: &T| parse_number(label(item)).unwrap_or(f64::NAN);
                items.sort_by(|a, b| value(a).total_cmp(&value(b)).then_with(|| label(a).cmp(label(b))));
            }
            Self::Given => {}
        }
    }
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

/// A key that orders text as an English locale does (Unicode Technical Standard 10): by letters, then by
/// accents, then lower case first. It is the same on every machine, so a baseline never depends on one.
fn collation_key(text: &str) -> Vec<u32> {
    const FIRST_LETTER: u32 = 64;
    let mut key = Vec::with_capacity(4 * text.len() + 1);
    let mut accents = Vec::with_capacity(text.len());
    for character in text.chars().flat_map(char::to_lowercase) {
        let plain = character.is_ascii_alphanumeric();
        let mut accent = 0;
        if !plain && let Some(rank) = PUNCTUATION.find(character) {
            key.push(rank as u32 + 1);
        } else if !plain
            && let Some((base, rank)) =
                ACCENTED.iter().find_map(|(base, forms)| Some((base, forms.find(character)?)))
        {
            key.extend(base.chars().map(|letter| FIRST_LETTER + letter as u32));
            accent = rank as u32 + 1;
        } else {
            key.push(FIRST_LETTER + character as u32);
        }
        accents.push(accent);
    }
    key.push(0);
    key.append(&mut accents);
    key.extend(text.chars().map(|character| u32::from(character.is_uppercase())));
    key.extend(text.chars().map(u32::from));
    key
}
