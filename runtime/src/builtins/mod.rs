//! The standard library. Each intrinsic object is one row below, which names its table (see
//! `table`).

pub mod array;
pub mod bigint;
pub(crate) mod binary;
pub mod boolean;
mod console;
pub mod date;
pub mod disposable;
pub mod error;
pub mod function;
pub mod generator;
mod global;
pub mod inspect;
pub mod iterator;
mod json;
pub mod keyed;
pub mod math;
mod native_iterator;
pub mod number;
pub mod object;
pub mod promise;
mod proxy;
mod reflect;
pub mod regexp;
pub mod string;
pub mod symbol;
mod table;
mod uri;
pub mod weak;
mod wrapper;

pub use binary::DataView;
pub(crate) use function::{bound_target, require_realm};
pub(crate) use json::parse_json;
pub use native_iterator::NativeIterator;
pub use table::{Member, Spec};
pub(crate) use table::{add_own_properties, create, make_value};
pub use wrapper::{unwrap_primitive, wrap_primitive};

macro_rules! intrinsics {
    ($($name:ident => $spec:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic { $($name),* }

        impl Intrinsic {
            pub(crate) const COUNT: usize = [$(Intrinsic::$name),*].len();

            fn spec(self) -> &'static Spec {
                match self { $(Intrinsic::$name => &$spec),* }
            }
        }
    };
}

intrinsics! {
    Global => global::GLOBAL,
    GlobalLexicals => global::LEXICALS,

    // Fundamental objects
    Object => object::CONSTRUCTOR,
    ObjectPrototype => object::PROTOTYPE,
    Function => function::CONSTRUCTOR,
    FunctionPrototype => function::PROTOTYPE,
    ThrowTypeError => function::THROW_TYPE_ERROR,
    Boolean => boolean::CONSTRUCTOR,
    BooleanPrototype => boolean::PROTOTYPE,
    Symbol => symbol::CONSTRUCTOR,
    SymbolPrototype => symbol::PROTOTYPE,
    Error => error::CONSTRUCTOR,
    ErrorPrototype => error::PROTOTYPE,
    AggregateError => error::AGGREGATE,
    AggregateErrorPrototype => error::AGGREGATE_PROTOTYPE,
    EvalError => error::EVAL,
    EvalErrorPrototype => error::EVAL_PROTOTYPE,
    RangeError => error::RANGE,
    RangeErrorPrototype => error::RANGE_PROTOTYPE,
    ReferenceError => error::REFERENCE,
    ReferenceErrorPrototype => error::REFERENCE_PROTOTYPE,
    SuppressedError => error::SUPPRESSED,
    SuppressedErrorPrototype => error::SUPPRESSED_PROTOTYPE,
    SyntaxError => error::SYNTAX,
    SyntaxErrorPrototype => error::SYNTAX_PROTOTYPE,
    TypeError => error::TYPE,
    TypeErrorPrototype => error::TYPE_PROTOTYPE,
    UriError => error::URI,
    UriErrorPrototype => error::URI_PROTOTYPE,

    // Numbers and dates
    Number => number::CONSTRUCTOR,
    NumberPrototype => number::PROTOTYPE,
    ParseFloat => number::PARSE_FLOAT,
    ParseInt => number::PARSE_INT,
    Math => math::MATH,
    BigInt => bigint::CONSTRUCTOR,
    BigIntPrototype => bigint::PROTOTYPE,
    Date => date::CONSTRUCTOR,
    DatePrototype => date::PROTOTYPE,
    DateToUtcString => date::TO_UTC_STRING,

    // Text
    String => string::CONSTRUCTOR,
    StringPrototype => string::PROTOTYPE,
    StringTrimStart => string::TRIM_START,
    StringTrimEnd => string::TRIM_END,
    StringIteratorPrototype => string::ITERATOR_PROTOTYPE,
    RegExp => regexp::CONSTRUCTOR,
    RegExpPrototype => regexp::PROTOTYPE,
    RegExpStringIteratorPrototype => regexp::ITERATOR_PROTOTYPE,
    Json => json::JSON,

    // Arrays and iterators
    Array => array::CONSTRUCTOR,
    ArrayPrototype => array::PROTOTYPE,
    ArrayFromAsyncSteps => array::FROM_ASYNC_STEPS,
    ArraySort => array::SORT,
    ArrayToString => array::TO_STRING,
    ArrayValues => array::VALUES,
    ArrayIteratorPrototype => array::ITERATOR_PROTOTYPE,
    Iterator => iterator::CONSTRUCTOR,
    IteratorPrototype => iterator::PROTOTYPE,
    IteratorHelperPrototype => iterator::HELPER_PROTOTYPE,
    IteratorWrapperPrototype => iterator::WRAPPER_PROTOTYPE,

    // Binary data
    ArrayBuffer => binary::buffer::CONSTRUCTOR,
    ArrayBufferPrototype => binary::buffer::PROTOTYPE,
    DataView => binary::data_view::CONSTRUCTOR,
    DataViewPrototype => binary::data_view::PROTOTYPE,
    TypedArray => binary::typed_array::CONSTRUCTOR,
    TypedArrayPrototype => binary::typed_array::PROTOTYPE,
    TypedArrayValues => binary::typed_array::VALUES,
    Int8Array => binary::kinds::int8::CONSTRUCTOR,
    Int8ArrayPrototype => binary::kinds::int8::PROTOTYPE,
    Uint8Array => binary::kinds::uint8::CONSTRUCTOR,
    Uint8ArrayPrototype => binary::kinds::uint8::PROTOTYPE,
    Uint8ClampedArray => binary::kinds::uint8_clamped::CONSTRUCTOR,
    Uint8ClampedArrayPrototype => binary::kinds::uint8_clamped::PROTOTYPE,
    Int16Array => binary::kinds::int16::CONSTRUCTOR,
    Int16ArrayPrototype => binary::kinds::int16::PROTOTYPE,
    Uint16Array => binary::kinds::uint16::CONSTRUCTOR,
    Uint16ArrayPrototype => binary::kinds::uint16::PROTOTYPE,
    Int32Array => binary::kinds::int32::CONSTRUCTOR,
    Int32ArrayPrototype => binary::kinds::int32::PROTOTYPE,
    Uint32Array => binary::kinds::uint32::CONSTRUCTOR,
    Uint32ArrayPrototype => binary::kinds::uint32::PROTOTYPE,
    Float16Array => binary::kinds::float16::CONSTRUCTOR,
    Float16ArrayPrototype => binary::kinds::float16::PROTOTYPE,
    Float32Array => binary::kinds::float32::CONSTRUCTOR,
    Float32ArrayPrototype => binary::kinds::float32::PROTOTYPE,
    Float64Array => binary::kinds::float64::CONSTRUCTOR,
    Float64ArrayPrototype => binary::kinds::float64::PROTOTYPE,
    BigInt64Array => binary::kinds::big_int64::CONSTRUCTOR,
    BigInt64ArrayPrototype => binary::kinds::big_int64::PROTOTYPE,
    BigUint64Array => binary::kinds::big_uint64::CONSTRUCTOR,
    BigUint64ArrayPrototype => binary::kinds::big_uint64::PROTOTYPE,

    // Keyed collections and weak references
    Map => keyed::MAP,
    MapPrototype => keyed::MAP_PROTOTYPE,
    MapEntries => keyed::MAP_ENTRIES,
    MapIteratorPrototype => keyed::MAP_ITERATOR_PROTOTYPE,
    Set => keyed::SET,
    SetPrototype => keyed::SET_PROTOTYPE,
    SetValues => keyed::SET_VALUES,
    SetIteratorPrototype => keyed::SET_ITERATOR_PROTOTYPE,
    WeakMap => keyed::WEAK_MAP,
    WeakMapPrototype => keyed::WEAK_MAP_PROTOTYPE,
    WeakSet => keyed::WEAK_SET,
    WeakSetPrototype => keyed::WEAK_SET_PROTOTYPE,
    WeakRef => weak::REF,
    WeakRefPrototype => weak::REF_PROTOTYPE,
    FinalizationRegistry => weak::REGISTRY,
    FinalizationRegistryPrototype => weak::REGISTRY_PROTOTYPE,

    // Control abstraction
    Eval => crate::language::eval::EVAL,
    Promise => promise::CONSTRUCTOR,
    PromisePrototype => promise::PROTOTYPE,
    AsyncIteratorPrototype => generator::ASYNC_ITERATOR_PROTOTYPE,
    AsyncFromSyncIteratorPrototype => generator::from_sync::PROTOTYPE,
    GeneratorFunction => generator::FUNCTION,
    AsyncFunction => generator::ASYNC_FUNCTION,
    AsyncGeneratorFunction => generator::ASYNC_GENERATOR_FUNCTION,
    GeneratorFunctionPrototype => generator::FUNCTION_PROTOTYPE,
    GeneratorPrototype => generator::PROTOTYPE,
    AsyncFunctionPrototype => generator::ASYNC_FUNCTION_PROTOTYPE,
    AsyncGeneratorFunctionPrototype => generator::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
    AsyncGeneratorPrototype => generator::ASYNC_GENERATOR_PROTOTYPE,

    // Resource management
    DisposableStack => disposable::CONSTRUCTOR,
    DisposableStackPrototype => disposable::PROTOTYPE,
    Dispose => disposable::DISPOSE,
    AsyncDisposableStack => disposable::ASYNC_CONSTRUCTOR,
    AsyncDisposableStackPrototype => disposable::ASYNC_PROTOTYPE,
    DisposeAsync => disposable::DISPOSE_ASYNC,
    DisposeAsyncSteps => disposable::DISPOSE_ASYNC_STEPS,

    // Reflection and the host
    Proxy => proxy::CONSTRUCTOR,
    Reflect => reflect::REFLECT,
    Console => console::CONSOLE,
    Performance => console::PERFORMANCE,
}
