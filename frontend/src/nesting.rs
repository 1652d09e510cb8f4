//! Sizes the stack for oxc, which recurses without a limit.

use oxc_span::Span;

use crate::parse::SyntaxError;

/// What oxc needs for one level of nesting at the worst, with room to spare. A level takes at least a byte of source.
const STACK_PER_LEVEL: usize = 2 << 10;
const MAX_LEVELS: usize = 500_000;

/// Pages that are never touched cost nothing, so a short source gets what the worst one of its length would need.
pub fn stack_size_for(text: &str) -> Result<usize, SyntaxError> {
    if text.len() > MAX_LEVELS
        && let Some(position) = too_deep_at(text.as_bytes())
    {
        return Err(SyntaxError::new("The source is nested too deeply", Span::sized(position as u32, 1)));
    }
    Ok(text.len().min(MAX_LEVELS) * STACK_PER_LEVEL + (128 << 10))
}

/// Estimates the depth without parsing: each open bracket is a level, and so is each operator of an unfinished
/// expression. Keywords nest too, but take many bytes of source for little stack.
fn too_deep_at(text: &[u8]) -> Option<usize> {
    // The depth just inside each open bracket.
    let mut brackets = Vec::new();
    let (mut depth, mut expects_operand) = (0, false);
    let mut bytes = text.iter().copied().enumerate();
    while let Some((position, byte)) = bytes.next() {
        match byte {
            b' ' | b'\t' | b'\r' => continue,
            b'\n' if expects_operand => continue,
            b'\n' | b';' | b',' => depth = brackets.last().copied().unwrap_or(0),
            b'(' | b'[' | b'{' => {
                depth += 1;
                brackets.push(depth);
            }
            b')' | b']' | b'}' => depth = brackets.pop().unwrap_or(depth),
            b'"' | b'\'' => {
                while let Some((_, inner)) = bytes.next().filter(|&(_, inner)| inner != byte && inner != b'\n') {
                    if inner == b'\\' {
                        bytes.next();
                    }
                }
            }
            _ => depth += usize::from(is_operator(byte)),
        }
        expects_operand = is_operator(byte);
        if depth > MAX_LEVELS {
            return Some(position);
        }
    }
    None
}

fn is_operator(byte: u8) -> bool {
    b"!%&*+-./:<=>?^|~".contains(&byte)
}
