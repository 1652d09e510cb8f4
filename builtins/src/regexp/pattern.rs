//! A pattern in the heap, which starts in the matcher and gets machine code when it is hot.
//!
//! Heat is counted in the matcher's own steps, so a pattern is compiled at the same search on every
//! run.

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::panic::AssertUnwindSafe;

use tiderace_regexp::{NativeCode, Regex};
use tiderace_runtime::tuning::regexp::{WORK_PER_INSTRUCTION, WORK_TO_COMPILE};
use tiderace_runtime::{Vm, trace_fields};

/// Makes machine code for input of one encoding, or refuses.
pub(super) type Compile<U> = fn(&Vm, &Regex) -> Option<Box<dyn NativeCode<U>>>;

/// What an engine with a JIT gives the library.
#[derive(Clone, Copy)]
pub struct PatternCompiler {
    pub latin1: Compile<u8>,
    pub utf16: Compile<u16>,
    /// Compile each pattern before its first search.
    pub is_eager: bool,
}

pub(crate) struct Pattern {
    regex: Regex,
    pub(super) latin1: Native<u8>,
    pub(super) utf16: Native<u16>,
}

trace_fields! {
    Pattern {}
    no_cells { regex, latin1, utf16 }
    external_bytes: |pattern| pattern.size() + pattern.latin1.size() + pattern.utf16.size()
}

impl Pattern {
    pub(super) fn new(regex: Regex, compiler: Option<PatternCompiler>) -> Pattern {
        let work = match compiler {
            Some(compiler) if compiler.is_eager => 0,
            _ => WORK_TO_COMPILE + WORK_PER_INSTRUCTION * regex.program().code.len(),
        };
        Pattern {
            regex,
            latin1: Native::new(compiler.map(|it| it.latin1), work),
            utf16: Native::new(compiler.map(|it| it.utf16), work),
        }
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.regex
    }
}

/// The machine code for one encoding, and the way to it.
pub(super) struct Native<U> {
    /// The code refers to no cell.
    code: AssertUnwindSafe<OnceCell<Box<dyn NativeCode<U>>>>,
    /// None if there is no compiler, or once it has been tried.
    compile: Cell<Option<Compile<U>>>,
    /// What the matcher has yet to do before the pattern is compiled.
    work_left: Cell<usize>,
}

impl<U> Native<U> {
    fn new(compile: Option<Compile<U>>, work: usize) -> Native<U> {
        Native {
            code: AssertUnwindSafe(OnceCell::new()),
            compile: Cell::new(compile),
            work_left: Cell::new(work),
        }
    }

    #[inline(always)]
    pub fn code(&self) -> Option<&dyn NativeCode<U>> {
        self.code.get().map(Box::as_ref)
    }

    pub fn size(&self) -> usize {
        self.code().map_or(0, NativeCode::size)
    }

    #[inline]
    pub fn count_work(&self, work: usize) {
        self.work_left.update(|left| left.saturating_sub(work));
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.work_left.get() == 0 && self.compile.get().is_some()
    }

    pub fn compile(&self, vm: &Vm, regex: &Regex) {
        if let Some(code) = self.compile.take().and_then(|compile| compile(vm, regex)) {
            self.code.get_or_init(|| code);
        }
    }
}
