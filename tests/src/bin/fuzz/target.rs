//! What a target of the fuzzer is, and what it answers.

use std::fmt::{Debug, Display};
use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tiderace::{Engine, FromJs, IntoArgs};

/// A pattern may rightly backtrack for longer than this.
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Target {
    /// Declares the functions that `check` calls.
    pub script: &'static str,
    pub generate: fn(&mut Rng) -> String,
    pub check: fn(&mut Engine, &str) -> Checked,
}

impl Target {
    pub fn engine(&self) -> tiderace::Result<Engine> {
        let mut engine = Engine::builder().timeout(TIMEOUT).build();
        engine.eval::<()>(self.script)?;
        Ok(engine)
    }
}

pub type Checked<T = Outcome> = Result<T, Fault>;

/// What became of an input in which no fault was found.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Accepted,
    Refused,
    /// It reached the time limit.
    Skipped,
}

/// What the engine got wrong. Any error that a check does not expect is one.
#[derive(Serialize, Deserialize)]
pub struct Fault(pub String);

impl<T: Display> From<T> for Fault {
    fn from(cause: T) -> Fault {
        Fault(cause.to_string())
    }
}

/// Calls a function of the target's script.
pub fn call<T: FromJs>(
    engine: &mut Engine,
    name: &str,
    arguments: impl IntoArgs,
) -> tiderace::Result<T> {
    engine.globals().call_method(engine, name, arguments)
}

pub fn expect_equal<T: PartialEq + Debug>(what: &str, actual: T, expected: T) -> Checked<()> {
    if actual == expected {
        Ok(())
    } else {
        Err(format!("{what}: {actual:?}, where {expected:?} is right").into())
    }
}

/// As `Object.is` compares: NaN is itself, and 0 is not -0.
pub fn expect_number(what: &str, actual: f64, expected: f64) -> Checked<()> {
    expect_equal(what, format!("{actual:?}"), format!("{expected:?}"))
}
