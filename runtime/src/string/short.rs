//! Copying and comparing bytes. Most strings are so short that calling the C library would cost
//! more than the work, so these take two words that may overlap instead.

/// The first `N` bytes and the last `N`.
#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
    Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
}

#[inline(always)]
pub(super) fn equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            17.. => a == b,
            8.. => ends::<8>(a) == ends::<8>(b),
            4.. => ends::<4>(a) == ends::<4>(b),
            2.. => ends::<2>(a) == ends::<2>(b),
            _ => a.first() == b.first(),
        }
}

/// The slices are of one length.
#[inline(always)]
pub(super) fn copy(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn copy_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        if let Some((first, last)) = ends::<N>(from) {
            to[..N].copy_from_slice(&first);
            to[from.len() - N..][..N].copy_from_slice(&last);
        }
    }

    match from.len() {
        33.. => to.copy_from_slice(from),
        16.. => copy_ends::<16>(to, from),
        8.. => copy_ends::<8>(to, from),
        4.. => copy_ends::<4>(to, from),
        2.. => copy_ends::<2>(to, from),
        _ => copy_ends::<1>(to, from),
    }
}

#[inline(always)]
pub(super) fn append(to: &mut Vec<u8>, from: &[u8]) {
    const WORD: usize = 16;
    let length = to.len();
    if from.len() > WORD {
        return to.extend_from_slice(from);
    }
    to.extend_from_slice(&[0; WORD]);
    copy(&mut to[length..length + from.len()], from);
    to.truncate(length + from.len());
}
