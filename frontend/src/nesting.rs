//! Sizes the stack for oxc, which recurses and backtracks without a limit, and refuses what would take it too far.

use oxc_span::Span;

use crate::parse::SyntaxError;

/// What oxc needs for one level of nesting at the worst, with room to spare. A level takes at least a byte of source.
const STACK_PER_LEVEL: usize = 2 << 10;
const MAX_LEVELS: usize = 500_000;
const MAX_BRACKETS: usize = 50_000;
/// oxc reads what may be an arrow's parameters twice, so text inside n such parentheses is read n + 1 times. Past this
/// many of them, each byte counts toward [`MAX_REREAD`] once for each further one.
const FREE_REREADS: usize = 32;
const MAX_REREAD: usize = 2 << 20;
/// A source as short as this cannot reach any limit.
const HARMLESS_LENGTH: usize = 2 << 10;

/// Pages that are never touched cost nothing, so a short source gets what the worst one of its length would need.
pub fn stack_size_for(text: &str) -> Result<usize, SyntaxError> {
    if text.len() > HARMLESS_LENGTH
        && let Some(position) = too_deep_at(text.as_bytes())
    {
        return Err(SyntaxError::new("The source is nested too deeply", Span::sized(position as u32, 1)));
    }
    Ok(text.len().min(MAX_LEVELS) * STACK_PER_LEVEL + (128 << 10))
}

/// Estimates the depth without parsing: each open bracket is a level, and so is each operator of an unfinished
/// expression. Keywords nest too, but take many bytes of source for little stack.
fn too_deep_at(text: &[u8]) -> Option<usize> {
    // For each open bracket, the depth just inside it, and how often the text around it is read again.
    let mut brackets: Vec<(usize, usize)> = Vec::new();
    let (mut rereads, mut reread, mut counted_to) = (0_usize, 0, 0);
    let (mut depth, mut after_operator) = (0, None);
    let mut bytes = text.iter().copied().enumerate();
    while let Some((position, byte)) = bytes.find(|&(_, byte)| IS_PUNCTUATION[usize::from(byte)]) {
        match byte {
            b'\n' if after_operator.is_some_and(|start| text[start..position].trim_ascii_start().is_empty()) => {
                after_operator = Some(position);
            }
            b'\n' | b';' | b',' => (depth, after_operator) = (brackets.last().map_or(0, |&(depth, _)| depth), None),
            b'(' | b'[' | b'{' => {
                depth += 1;
                brackets.push((depth, rereads));
                rereads += usize::from(
                    byte == b'(' && !ends_with_callee(&text[..position]) && may_be_parameters(&text[position + 1..]),
                );
            }
            b')' | b']' | b'}' => (depth, rereads) = brackets.pop().unwrap_or((depth, 0)),
            b'"' | b'\'' => {
                while let Some((_, inner)) = bytes.next().filter(|&(_, inner)| inner != byte && inner != b'\n') {
                    if inner == b'\\' {
                        bytes.next();
                    }
                }
            }
            _ => (depth, after_operator) = (depth + 1, Some(position + 1)),
        }
        reread += rereads.saturating_sub(FREE_REREADS) * (position - std::mem::replace(&mut counted_to, position));
        if depth > MAX_LEVELS || brackets.len() > MAX_BRACKETS || reread > MAX_REREAD {
            return Some(position);
        }
    }
    None
}

/// Whether a parenthesis after `before` certainly holds arguments.
fn ends_with_callee(before: &[u8]) -> bool {
    const KEYWORDS: [&str; 9] = ["async", "case", "do", "else", "in", "of", "return", "throw", "yield"];
    let before = before.trim_ascii_end();
    let word = &before[before.iter().rposition(|byte| !is_in_name(&byte)).map_or(0, |last| last + 1)..];
    matches!(before, [.., b')' | b']']) || !(word.is_empty() || KEYWORDS.iter().any(|it| it.as_bytes() == word))
}

fn is_in_name(byte: &&u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\')
}

/// Whether what follows a parenthesis may start with a pattern, or with a name and then `=` or `,`.
fn may_be_parameters(rest: &[u8]) -> bool {
    let is_blank = |byte: &&u8| matches!(byte, b'\t'..=b'\r' | b' ' | 0x80..);
    let start = rest.iter().take_while(is_blank).count();
    let end = start + rest[start..].iter().take_while(|byte| is_in_name(byte) || is_blank(byte)).count();
    match rest[end..] {
        [b'[' | b'.', ..] => start == end,
        [b'=', b'=' | b'>', ..] => false,
        // A brace may be part of an escape, and a comment may hide anything.
        [b'=' | b',' | b'{', ..] | [b'/', b'/' | b'*', ..] => true,
        _ => false,
    }
}

/// The operators, and the bytes that open, close or end something.
static IS_PUNCTUATION: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b"!%&*+-./:<=>?^|~()[]{}'\";,\n".as_slice());
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};
