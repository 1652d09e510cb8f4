//! Runs a function, reads its profile, compiles it on request and prints the decisions.
//!
//! `cargo run --example round_trip`

use tiderace::{Engine, Function, Source};

const SCRIPT: &str = "
function square(x) { return x * x; }
function report(x) { console.log('negative:', x); }

function sumOfSquares(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += square(i);
  if (sum < 0) report(sum);
  return sum;
}";

fn main() -> tiderace::Result<()> {
    let mut engine = Engine::builder().auto_optimize(false).build();
    engine.eval::<()>(Source::new("squares.js", SCRIPT))?;
    let function: Function = engine.eval("sumOfSquares")?;
    for _ in 0..20 {
        function.call::<i32>(&mut engine, (10,))?;
    }

    for site in function.profile(&mut engine)?.sites {
        println!(
            "{}: {} calls, frequency {}",
            site.position, site.call_count, site.frequency
        );
    }
    for site in function.compile(&mut engine)?.sites {
        let outcome = if site.inlined {
            "inlined"
        } else {
            "not inlined"
        };
        println!(
            "{}: {outcome}, {} ({})",
            site.position, site.reason, site.detail
        );
    }
    println!(
        "the compiled code gives {}",
        function.call::<i32>(&mut engine, (10,))?
    );
    Ok(())
}
