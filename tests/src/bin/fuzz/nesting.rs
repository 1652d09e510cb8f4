//! The bound on nesting, on a thread of Rust's default size. A flat source must be accepted however
//! long it is, and a deep one accepted or refused as too deep. An input is a recipe, since its
//! source may take megabytes.

use std::thread;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tiderace::{Engine, ErrorKind};

use crate::mutate::{mutate, pick, pick_word};
use crate::target::{Checked, Outcome, Target, expect_equal};

pub const TARGET: Target = Target {
    script: "",
    generate,
    check,
};

const STACK_SIZE: usize = 2 << 20;
const MAX_DEEP_BYTES: usize = 16 << 20;
const MAX_FLAT_BYTES: usize = 1 << 20;
/// A message with one of these names a limit.
const LIMIT_WORDS: [&str; 3] = ["too ", "Too ", "more than "];

/// What goes before and after an expression to make a larger one.
const EXPRESSIONS: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("[...", "]"),
    ("({a:", "})"),
    ("(a=", ")"),
    ("(a,", ")"),
    ("(a=", ")=>a"),
    ("async(", ")"),
    ("a[", "]"),
    ("`${", "}`"),
    ("new ", ""),
    ("typeof ", ""),
    ("!", ""),
    ("a=", ""),
    ("a=>", ""),
    ("a**", ""),
    ("a?a:", ""),
    ("a?", ":a"),
    ("class extends ", "{}"),
    ("function(){return ", "}"),
    ("", "+a"),
    ("", ".a"),
    ("", "?.a"),
    ("", "()"),
    ("", "``"),
];
/// The same for a statement.
const STATEMENTS: &[(&str, &str)] = &[
    ("{", "}"),
    ("if(a)", ""),
    ("if(a);else ", ""),
    ("for(;;)", ""),
    ("with(a)", ""),
    ("do ", ";while(a)"),
    ("try{", "}finally{}"),
    ("switch(a){case a:", "}"),
    ("function f(){", "}"),
];
/// Text that looks as if it closed or ended something.
const DISGUISES: &[&str] = &["", "", "", "\n", "/*)]};*/", "//)]};'\n", "/*\"*/", "/*`*/"];
/// Statements in which any of [`NOISE`] may stand for `@` without nesting.
const HIDEOUTS: &[&str] = &[
    "/*@*/",
    "//@\n",
    "a='@';",
    "a=\"@\"\n",
    "a=`@${a}@`;",
    "a=/[@]/;",
    "if(a)/[@]/.a;",
    "a=a/a/'@';",
    "{}/[@]/\n",
];
const NOISE: &str = "( ( ( (a= [ { ) } ! + ? new => ,";
const WORDS: &str =
    "( ) [ ] { } / /* */ // ' \" ` ${ \\ , ; = => ? : < <!-- a async await yield let of in new";

/// The source has `open` so many times, then a name, and then `close` as many times.
#[derive(Serialize, Deserialize)]
struct Recipe {
    open: String,
    close: String,
    count: usize,
    is_flat: bool,
}

impl Recipe {
    fn source(&self, count: usize) -> String {
        // The function is never called.
        format!(
            "(function () {{ {} a {}\n}});",
            self.open.repeat(count),
            self.close.repeat(count)
        )
    }
}

fn generate(rng: &mut Rng) -> String {
    let is_flat = rng.u8(..3) == 0;
    let mut open = String::new();
    let mut close = String::new();
    if is_flat {
        let noise: String = (0..rng.usize(1..20))
            .map(|_| pick_word(rng, NOISE))
            .collect();
        open = pick(rng, HIDEOUTS).replace('@', &noise);
    } else {
        let wrappers = pick(rng, &[EXPRESSIONS, EXPRESSIONS, STATEMENTS]);
        for _ in 0..rng.usize(1..3) {
            let (before, after) = pick(rng, wrappers);
            open += pick(rng, DISGUISES);
            open += before;
            close.insert_str(0, after);
        }
        open = mutate(rng, &open, WORDS, 1);
    }
    let most_bytes = if is_flat {
        MAX_FLAT_BYTES
    } else {
        MAX_DEEP_BYTES
    };
    let bytes = rng.usize(..most_bytes) >> rng.u32(..14);
    let count = bytes / (open.len() + close.len() + 1);
    serde_json::to_string(&Recipe {
        open,
        close,
        count,
        is_flat,
    })
    .expect("a recipe has no map")
}

fn check(engine: &mut Engine, input: &str) -> Checked {
    let recipe: Recipe = serde_json::from_str(input)?;
    thread::scope(|scope| {
        let checking = thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, || follow(engine, &recipe))?;
        checking.join().map_err(|_| "it panicked")?
    })
}

fn follow(engine: &mut Engine, recipe: &Recipe) -> Checked {
    let is_valid = (1..=4).all(|count| engine.eval::<()>(recipe.source(count)).is_ok());
    let result = engine.eval::<()>(recipe.source(recipe.count));
    expect_equal("the next script", engine.eval::<i32>("1 + 1")?, 2)?;
    let Err(error) = result else {
        return Ok(Outcome::Accepted);
    };
    let names_limit = LIMIT_WORDS
        .iter()
        .any(|word| error.message().contains(word));
    if recipe.is_flat || error.kind() != ErrorKind::Syntax || (is_valid && !names_limit) {
        return Err(error.into());
    }
    Ok(Outcome::Refused)
}
