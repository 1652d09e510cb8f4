//! How a value is held, and what it can be.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use smallvec::SmallVec;
use tiderace_frontend::tree::{BinaryOp, UnaryOp};
use tiderace_runtime::Value;
use tiderace_runtime::feedback::Query;
use tiderace_runtime::heap::CellKind;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::ElementType;

use super::{Graph, Node, Op};

/// How a value is held in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    Nothing,
    /// A NaN-boxed value.
    Tagged,
    Int32,
    Float64,
    Bool,
    /// An address or a size.
    Word,
    /// Only the deoptimizer reads it.
    State,
}

pub type Reps = SmallVec<[Rep; 4]>;

impl Rep {
    /// Whether an element of this type is one that the processor can load and store.
    pub fn holds_element(element: ElementType) -> bool {
        element != ElementType::Float16
    }

    pub fn of_element(element: ElementType) -> Rep {
        if matches!(element, ElementType::Float32 | ElementType::Float64) {
            Rep::Float64
        } else if element.is_bigint() {
            Rep::Word
        } else {
            Rep::Int32
        }
    }
}

/// A set of kinds of value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u16);

macro_rules! types {
    ($($(#[$doc:meta])* $name:ident = $bits:expr;)*) => {
        impl Type {
            $($(#[$doc])* pub const $name: Type = Type($bits);)*

            /// Unions come after their parts.
            const NAMED: &[(&str, Type)] = &[$((stringify!($name), Type::$name)),*];
        }
    };
}

types! {
    INT32 = 1;
    /// A number that no int32 can hold.
    DOUBLE = 1 << 1;
    UNDEFINED = 1 << 2;
    NULL = 1 << 3;
    BOOLEAN = 1 << 4;
    HOLE = 1 << 5;
    STRING = 1 << 6;
    SYMBOL = 1 << 7;
    BIGINT = 1 << 8;
    ARRAY = 1 << 9;
    OTHER_OBJECT = 1 << 10;
    CLOSURE = 1 << 11;
    OTHER_CALLABLE = 1 << 12;
    /// A context, storage, or another cell that no program sees.
    INTERNAL = 1 << 13;
    NUMBER = Type::INT32.0 | Type::DOUBLE.0;
    NULLISH = Type::UNDEFINED.0 | Type::NULL.0;
    CALLABLE = Type::CLOSURE.0 | Type::OTHER_CALLABLE.0;
    OBJECT = Type::ARRAY.0 | Type::OTHER_OBJECT.0 | Type::CALLABLE.0;
    CELL = Type::OBJECT.0 | Type::STRING.0 | Type::SYMBOL.0 | Type::BIGINT.0 | Type::INTERNAL.0;
    /// Values that are strictly equal exactly if their bits are.
    IDENTITY = Type::OBJECT.0 | Type::NULLISH.0 | Type::BOOLEAN.0 | Type::SYMBOL.0;
    /// Anything but the hole.
    VALUE = Type::CELL.0 | Type::NUMBER.0 | Type::NULLISH.0 | Type::BOOLEAN.0;
    ANY = Type::VALUE.0 | Type::HOLE.0;
}

impl Type {
    pub const NONE: Type = Type(0);

    pub fn of(value: Value) -> Type {
        match value {
            Value::HOLE => Type::HOLE,
            Value::UNDEFINED => Type::UNDEFINED,
            Value::NULL => Type::NULL,
            _ if value.as_int().is_some() => Type::INT32,
            _ if value.is_number() => Type::DOUBLE,
            _ => match value.as_cell() {
                Some(cell) => Type::of_cell(cell.kind),
                None => Type::BOOLEAN,
            },
        }
    }

    pub fn of_cell(kind: CellKind) -> Type {
        match kind {
            CellKind::Free | CellKind::Values | CellKind::Bytes | CellKind::Boxed => Type::INTERNAL,
            CellKind::String => Type::STRING,
            CellKind::Symbol => Type::SYMBOL,
            CellKind::BigInt => Type::BIGINT,
            CellKind::Array => Type::ARRAY,
            CellKind::Object | CellKind::TypedArray | CellKind::Coroutine | CellKind::Instance => {
                Type::OTHER_OBJECT
            }
            CellKind::Closure => Type::CLOSURE,
            CellKind::NativeFunction | CellKind::CallableInstance => Type::OTHER_CALLABLE,
        }
    }

    pub fn is(self, other: Type) -> bool {
        self - other == Type::NONE
    }

    pub fn may_be(self, other: Type) -> bool {
        self & other != Type::NONE
    }

    /// Whether a value of this type is in `other`, if that is certain.
    pub fn decides(self, other: Type) -> Option<bool> {
        if !self.may_be(other) {
            return Some(false);
        }
        self.is(other).then_some(true)
    }
}

impl BitOr for Type {
    type Output = Type;

    fn bitor(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }
}

impl BitAnd for Type {
    type Output = Type;

    fn bitand(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }
}

impl Sub for Type {
    type Output = Type;

    fn sub(self, other: Type) -> Type {
        Type(self.0 & !other.0)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = *self;
        let mut names = Vec::new();
        for &(name, ty) in Type::NAMED.iter().rev() {
            if ty.is(rest) {
                names.push(name.to_lowercase());
                rest = rest - ty;
            }
        }
        f.write_str(&names.join("|"))
    }
}

impl Graph {
    /// All that one of `values` may be.
    pub(crate) fn union_of_types(&self, values: &[Node]) -> Type {
        values
            .iter()
            .fold(Type::NONE, |union, &value| union | self[value].ty)
    }

    /// A tagged result that has no rule here may be anything but the hole.
    pub(super) fn infer_type(&self, op: Op, values: &[Node]) -> Type {
        match (op, op.result()) {
            (_, Rep::Int32) => Type::INT32,
            (_, Rep::Float64) => Type::NUMBER,
            (_, Rep::Bool) => Type::BOOLEAN,
            (_, Rep::Nothing | Rep::Word | Rep::State) => Type::NONE,
            (Op::Constant(_, ty) | Op::CallDirect(ty), _) => ty,
            (Op::Tag(_) | Op::Phi(_), _) => self.union_of_types(values),
            (Op::Select(_), _) => {
                let (_condition, choices) = values.split_at(1);
                self.union_of_types(choices)
            }
            (Op::Load(field), _) => field.ty(),
            (Op::DecodeElement, _) => self.union_of_types(values) | Type::NUMBER,
            (Op::LoadElement | Op::EncodeDouble, _) => Type::ANY,
            (Op::Allocate(layout), _) => self.tables[layout].ty,
            (Op::ReserveSlot(_) | Op::ReserveElement, _) => Type::INTERNAL,
            (Op::StringOfUnit, _) => Type::STRING,
            (Op::BigIntOfWord(_) | Op::ConstantBigInt(_) | Op::CheckedBigInt(_), _) => Type::BIGINT,
            (Op::LookUp(Query::Has | Query::HasOwn), _) => Type::BOOLEAN,
            (Op::JSConstruct(_), _) => Type::OBJECT,
            (Op::Generic(helper), _) => result_of(helper),
            _ => Type::VALUE,
        }
    }
}

fn result_of(helper: Helper) -> Type {
    match helper {
        Helper::Compare(_)
        | Helper::CompareStrings(_)
        | Helper::In
        | Helper::InstanceOf
        | Helper::IteratesAsArray => Type::BOOLEAN,
        Helper::Unary(UnaryOp::ToString)
        | Helper::Concatenate
        | Helper::NumberToString
        | Helper::TypeOf => Type::STRING,
        Helper::Unary(UnaryOp::ToPropertyKey) => Type::VALUE - Type::OBJECT,
        Helper::Binary(BinaryOp::Add) => Type::NUMBER | Type::BIGINT | Type::STRING,
        Helper::Binary(_) | Helper::Unary(_) => Type::NUMBER | Type::BIGINT,
        Helper::MapHas | Helper::SetHas | Helper::StepsPlainly(_) => Type::BOOLEAN,
        Helper::MapSize | Helper::SetSize | Helper::CompareBigInts => Type::INT32,
        Helper::SloppyThis => Type::OBJECT,
        Helper::CreateReceiver | Helper::CreateArguments => Type::OTHER_OBJECT,
        Helper::CreateArray | Helper::CreateRest => Type::ARRAY,
        Helper::CreateClosure => Type::CLOSURE,
        Helper::Runtime(_) | Helper::StepPlainly(_) => Type::ANY,
        _ => Type::VALUE,
    }
}
