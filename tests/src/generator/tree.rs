//! A generated program as the tree of the rules that made it, which can be printed and shrunk.

use std::fmt::{self, Write};

use super::grammar::{Role, Symbol};

#[derive(Clone)]
pub enum Tree {
    Text(&'static str),
    Rule(&'static Symbol, Vec<Tree>),
}

impl Tree {
    /// Simplifies it for as long as `still_fails` agrees.
    pub fn shrink<E>(
        &mut self,
        mut still_fails: impl FnMut(&Tree) -> Result<bool, E>,
    ) -> Result<(), E> {
        loop {
            let size = self.to_string().len();
            // Later statements go first, since they are what keeps the earlier ones needed.
            self.shrink_at(&mut Vec::new(), true, &mut still_fails)?;
            self.shrink_at(&mut Vec::new(), false, &mut still_fails)?;
            if self.to_string().len() == size {
                return Ok(());
            }
        }
    }

    fn shrink_at<E>(
        &mut self,
        path: &mut Vec<usize>,
        only_statements: bool,
        still_fails: &mut impl FnMut(&Tree) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut candidates = self.at(path).simplifications(only_statements);
        while let Some(candidate) = candidates.pop() {
            let original = std::mem::replace(self.at(path), candidate);
            if still_fails(self)? {
                candidates = self.at(path).simplifications(only_statements);
            } else {
                *self.at(path) = original;
            }
        }
        for index in (0..self.at(path).children().len()).rev() {
            path.push(index);
            self.shrink_at(path, only_statements, still_fails)?;
            path.pop();
        }
        Ok(())
    }

    fn at(&mut self, path: &[usize]) -> &mut Tree {
        path.iter().fold(self, |tree, &index| match tree {
            Tree::Rule(_, children) => &mut children[index],
            Tree::Text(_) => unreachable!("a path leads through rules"),
        })
    }

    fn children(&self) -> &[Tree] {
        if let Tree::Rule(_, children) = self {
            children
        } else {
            &[]
        }
    }

    fn role(&self) -> Role {
        if let Tree::Rule(symbol, _) = self {
            symbol.role
        } else {
            Role::Fragment
        }
    }

    /// Shorter trees that could stand in its place, the shortest last.
    fn simplifications(&self, only_statements: bool) -> Vec<Tree> {
        let Tree::Rule(symbol, children) = self else {
            return Vec::new();
        };
        let simplest = match symbol.role {
            Role::Statement => "",
            _ if only_statements => return Vec::new(),
            Role::Expression | Role::Fragment => symbol.simplest(),
        };
        let is_sequence = children.iter().all(|child| child.role() == Role::Statement);
        let parts = children
            .iter()
            .filter(|child| child.role() == symbol.role && symbol.role != Role::Fragment);
        let mut candidates: Vec<Tree> = parts.filter(|_| !is_sequence).cloned().collect();
        candidates.push(Tree::Text(simplest));
        let size = self.to_string().len();
        candidates.retain(|candidate| candidate.to_string().len() < size);
        candidates
    }

    /// Each statement starts a line, and so does what follows a nested one.
    fn write(&self, out: &mut impl Write, depth: usize) -> fmt::Result {
        let Tree::Rule(symbol, children) = self else {
            return write!(out, "{self}");
        };
        let is_sequence = children.iter().all(|child| child.role() == Role::Statement);
        let mut starts_line = symbol.role == Role::Statement;
        for child in children {
            let is_statement = child.role() == Role::Statement;
            if starts_line && !is_statement && !matches!(child, Tree::Text("")) {
                write!(out, "\n{}", "  ".repeat(depth))?;
            }
            child.write(out, depth + usize::from(is_statement && !is_sequence))?;
            starts_line = is_statement || (starts_line && matches!(child, Tree::Text("")));
        }
        Ok(())
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Tree::Text(text) = self {
            f.write_str(text)
        } else {
            self.write(f, 0)
        }
    }
}
