//! Finding the characters that a JSON string cannot hold as they are: control characters, quotes
//! and backslashes. Latin-1 text is looked at eight bytes at a time.

const ONES: u64 = u64::from_le_bytes([1; 8]);

#[inline(always)]
pub(super) fn is_special(code: u32) -> bool {
    matches!(code, ..0x20 | 0x22 | 0x5C)
}

/// 0 if no byte of `word` is special. Otherwise its lowest bit lies in the first byte that is.
#[inline(always)]
fn special_bytes(word: u64) -> u64 {
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    (below(word, 0x20) | equal(b'"') | equal(b'\\')) & (ONES * 0x80)
}

/// The index of the first special byte, or else the length.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let special = special_bytes(u64::from_le_bytes(word));
        if special != 0 {
            return index * 8 + special.trailing_zeros() as usize / 8;
        }
    }
    let plain = rest.iter().take_while(|&&byte| !is_special(byte.into()));
    words.len() * 8 + plain.count()
}

/// Copies `from` to `to`, which is as long, and tells whether no byte is special. Most strings are
/// short, so it ends with pieces that overlap instead of a loop over single bytes.
#[inline(always)]
pub(super) fn copy_plain(to: &mut [u8], from: &[u8]) -> bool {
    #[inline(always)]
    fn copy<const N: usize>(to: &mut [u8], from: &[u8], at: usize) -> u64 {
        let mut word = [0; 8];
        word[..N].copy_from_slice(&from[at..][..N]);
        to[at..][..N].copy_from_slice(&word[..N]);
        u64::from_le_bytes(word)
    }

    let length = from.len();
    let special = match length {
        8.. => {
            let mut special = special_bytes(copy::<8>(to, from, length - 8));
            for index in 0..(length - 1) / 8 {
                special |= special_bytes(copy::<8>(to, from, index * 8));
            }
            special
        }
        4.. => special_bytes(copy::<4>(to, from, 0) | copy::<4>(to, from, length - 4) << 32),
        2.. => {
            let half = copy::<2>(to, from, 0) | copy::<2>(to, from, length - 2) << 16;
            special_bytes(half | half << 32)
        }
        1 => special_bytes(copy::<1>(to, from, 0) * ONES),
        0 => 0,
    };
    special == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_judged_rightly_at_each_place() {
        for length in 1..20 {
            for place in 0..length {
                for byte in 0..=u8::MAX {
                    let mut text = vec![b'a'; length];
                    text[place] = byte;
                    let is_plain = !is_special(byte.into());
                    let mut copy = vec![0; length];
                    assert_eq!(copy_plain(&mut copy, &text), is_plain);
                    assert_eq!(copy, text);
                    assert_eq!(plain_length(&text), if is_plain { length } else { place });
                }
            }
        }
    }
}
