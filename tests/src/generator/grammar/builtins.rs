//! Calls of every built-in that the compiler knows, made from the compiler's own table of them.
//!
//! The match has no wildcard, so a new built-in does not compile until it says here how it is
//! called.

use tiderace_runtime::library::Builtin;

/// Expressions that call `builtin`, in the vocabulary of [`super::kernels`]. In the first, it is
/// always inlined.
pub fn calls_of(builtin: Builtin) -> Vec<String> {
    use Builtin::*;
    let key = tiderace_builtins::name_of(builtin);
    match builtin {
        FunctionApply => method(
            "Function",
            "$summer",
            key,
            &["null, [$operand, $operand]", "v", "a, v ?? ints"],
        ),
        FunctionCall => method(
            "Function",
            "$summer",
            key,
            &["null, $operand, $operand", "v, v", ""],
        ),

        IsFinite | IsNan => function("globalThis", key, &["$operand"]),
        NumberIsFinite | NumberIsInteger | NumberIsNan => {
            function("Number", key, &["$operand", "v"])
        }

        BigInt => vec![
            "String(BigInt($operand))".to_owned(),
            "String(BigInt(v ?? a) & 0xffffffffffn)".to_owned(),
        ],
        BigIntAsIntN | BigIntAsUintN => vec![
            format!("String(BigInt.{key}($width, BigInt(a | 0) * $bigconstant))"),
            format!("String(BigInt.{key}($width, v ?? $bigconstant))"),
        ],

        MathAbs | MathAcos | MathAcosh | MathAsin | MathAsinh | MathAtan | MathAtanh | MathCbrt
        | MathCeil | MathClz32 | MathCos | MathCosh | MathExp | MathExpm1 | MathF16round
        | MathFloor | MathFround | MathLog | MathLog10 | MathLog1p | MathLog2 | MathRound
        | MathSign | MathSin | MathSinh | MathSqrt | MathTan | MathTanh | MathTrunc => {
            function("Math", key, &["$operand"])
        }
        MathImul | MathPow => function("Math", key, &["$operand, $operand"]),
        MathMax | MathMin => function(
            "Math",
            key,
            &["$operand, $operand", "$operand, $operand, $operand"],
        ),

        StringCharAt | StringCharCodeAt | StringCodePointAt => {
            method("String", "$text", key, &["$operand"])
        }
        StringFromCharCode => function("String", key, &["$operand"]),

        ObjectHasOwn => function("Object", key, &["holey, $operand", "v ?? ints, $name"]),
        ObjectHasOwnProperty => method("Object", "holey", key, &["$operand", "$name"]),

        Number | ParseFloat | ParseInt | String => {
            let arguments = ["$operand", "$numeral", "$numeral, b", "v", ""];
            function("globalThis", key, &arguments)
        }
        NumberToFixed | NumberToString => method("Number", "(a / 8)", key, &["2", "b", "v"]),
        StringEndsWith | StringIncludes | StringIndexOf | StringLastIndexOf | StringStartsWith => {
            method("String", "$text", key, &["'b', $operand", "$text", "v, b"])
        }
        StringAt | StringSlice | StringSubstr | StringSubstring => {
            method("String", "$text", key, &["$operand", "a, b", "a, v"])
        }
        StringPadEnd | StringPadStart | StringRepeat => {
            method("String", "$text", key, &["b & 7", "a % 9, $text", "6, v"])
        }
        StringToLowerCase | StringToUpperCase | StringTrim => {
            method("String", "(' É' + $text)", key, &["", "v"])
        }

        Array => vec![
            "new Array($small)".to_owned(),
            "new Array($small)[$operand]".to_owned(),
        ],
        ArrayAt | ArrayPush => method("Array", "$numbers", key, &["$operand"]),
        ArrayIsArray => function("Array", key, &["v", "v ?? ints"]),
        ArrayPop => method("Array", "$numbers", key, &[""]),

        TypedArrayLength => getter("Object.getPrototypeOf(Int8Array)", "words", key),
        ViewGetInt8 | ViewGetUint8 | ViewGetInt16 | ViewGetUint16 | ViewGetInt32
        | ViewGetUint32 | ViewGetFloat32 | ViewGetFloat64 => method(
            "DataView",
            "bytes",
            key,
            &["$operand", "$operand, b & 1", "a & 7, v"],
        ),
        ViewSetInt8 | ViewSetUint8 | ViewSetInt16 | ViewSetUint16 | ViewSetInt32
        | ViewSetUint32 | ViewSetFloat32 | ViewSetFloat64 => {
            let calls = method(
                "DataView",
                "bytes",
                key,
                &["a & 7, $operand", "$operand, b", "a & 7, $operand, v"],
            );
            calls
                .iter()
                .map(|call| format!("({call}, octets.join())"))
                .collect()
        }

        MapGet | MapHas => method("Map", "lookup", key, &["$operand", "v"]),
        MapSize => getter("Map", "lookup", key),
        SetHas => method("Set", "members", key, &["$operand", "v"]),
        SetSize => getter("Set", "members", key),
        WeakMapGet => method("WeakMap", "weak", key, &["v ?? ints", "$operand"]),

        ArrayIteratorNext => next("$numbers"),
        MapIteratorNext => next("lookup"),
        SetIteratorNext => next("members"),
        StringIteratorNext => next("$text"),
        GeneratorNext => next("(function* () { yield* $numbers; })()"),
    }
}

/// Alone at its site, and in turns with a target that has effects.
fn function(holder: &str, key: &str, argument_lists: &[&str]) -> Vec<String> {
    let mut calls = Vec::new();
    for arguments in argument_lists {
        calls.push(format!("{holder}.{key}({arguments})"));
        calls.push(format!(
            "((i & 2 ? meddle : {holder}.{key})({arguments}) + ints[1])"
        ));
    }
    calls
}

/// The same, and with a receiver of any kind, which only the built-in's own guards see.
fn method(class: &str, receiver: &str, key: &str, argument_lists: &[&str]) -> Vec<String> {
    let mut calls = Vec::new();
    for arguments in argument_lists {
        calls.push(format!("{receiver}.{key}({arguments})"));
        calls.push(format!(
            "((i & 2 ? {{ {key}: meddle }} : {receiver}).{key}({arguments}) + ints[1])"
        ));
        calls.push(format!(
            "{class}.prototype.{key}.call(v ?? {receiver}, {arguments})"
        ));
    }
    calls
}

fn getter(class: &str, receiver: &str, key: &str) -> Vec<String> {
    let function = format!("Object.getOwnPropertyDescriptor({class}.prototype, '{key}').get");
    vec![
        format!("{receiver}.{key}"),
        format!("(v ?? {receiver}).{key}"),
        format!("{function}.call(v ?? {receiver})"),
    ]
}

fn next(iterable: &str) -> Vec<String> {
    let iterator = format!("{iterable}[Symbol.iterator]()");
    vec![
        format!("{iterator}.next()"),
        format!("(it => [it.next().value, meddle(ints), it.next(), it.next().done])({iterator})"),
        format!("{iterator}.next.call(v ?? {iterator})"),
    ]
}
