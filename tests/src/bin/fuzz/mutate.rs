//! Random edits of a text.

use fastrand::Rng;

/// Characters that readers tend to get wrong: controls, unusual spaces and line ends, and each
/// width of UTF-8.
const ODD_CHARACTERS: &str =
    "\0\t\n\r\u{b}\u{1f}\u{7f}\u{85}\u{a0}éÿĀſ\u{130}\u{660}\u{2028}\u{212a}\u{feff}\u{fffd}😀";
const LONGEST_SPAN: usize = 12;

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// One of the words of `words`, which are separated by spaces.
pub fn pick_word<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    let words: Vec<&str> = words.split(' ').collect();
    pick(rng, &words)
}

/// Makes up to `most_edits` edits, and perhaps none. What it inserts is mostly one of `words`.
pub fn mutate(rng: &mut Rng, text: &str, words: &str, most_edits: usize) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(..=most_edits) {
        edit(rng, &mut characters, words);
    }
    String::from_iter(characters)
}

fn edit(rng: &mut Rng, characters: &mut Vec<char>, words: &str) {
    let start = rng.usize(..=characters.len());
    let longest = pick(rng, &[0, 1, 1, LONGEST_SPAN]);
    let end = rng.usize(start..=start + longest).min(characters.len());
    let replacement: Vec<char> = match rng.u8(..10) {
        0 => Vec::new(),
        1 => characters[start..end].repeat(rng.usize(2..5)),
        2 => {
            let from = rng.usize(..=characters.len());
            characters[from..]
                .iter()
                .copied()
                .take(rng.usize(..LONGEST_SPAN))
                .collect()
        }
        3 => vec![rng.char(' '..='~')],
        4 => vec![rng.digit(10)],
        5 => vec![pick(rng, &Vec::from_iter(ODD_CHARACTERS.chars()))],
        _ => pick_word(rng, words).chars().collect(),
    };
    characters.splice(start..end, replacement);
}
