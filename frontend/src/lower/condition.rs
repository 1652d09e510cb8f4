//! Conditions as control flow, and the comparisons that are only a question about one value.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::Lowerer;
use super::builder::Label;
use crate::syntax;
use crate::tree::{Reg, ValueTest};

impl<'a> Lowerer<'a> {
    /// Leaves `target` if the truthiness of `condition` is `expected`.
    pub(super) fn branch(&mut self, condition: &'a Expression<'a>, expected: bool, target: Label) {
        self.with_temporaries(|this| match condition.without_parentheses() {
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
                this.branch(&it.argument, !expected, target);
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let decisive = it.operator == LogicalOperator::Or;
                let decided = if decisive == expected {
                    target
                } else {
                    this.code.begin_block()
                };
                this.branch(&it.left, decisive, decided);
                this.branch(&it.right, expected, target);
                if decisive != expected {
                    this.code.end(decided);
                }
            }
            Expression::BooleanLiteral(it) => this.jump_if_known(it.value == expected, target),
            Expression::NumericLiteral(it) => {
                this.jump_if_known((syntax::literal_value(it) != 0.0) == expected, target)
            }
            Expression::BinaryExpression(it) if it.operator.is_equality() => {
                let answer = this.code.temporary();
                let is_negated = this.equality(it, answer);
                this.code.jump_if(answer, expected != is_negated, target);
            }
            other => {
                let value = this.operand(other);
                this.code
                    .at(other.span().start)
                    .jump_if(value, expected, target);
            }
        });
    }

    fn jump_if_known(&mut self, is_taken: bool, target: Label) {
        if is_taken {
            self.code.jump(target);
        }
    }

    pub(super) fn choose(
        &mut self,
        condition: &'a Expression<'a>,
        consequent: impl FnOnce(&mut Self),
        alternate: impl FnOnce(&mut Self),
    ) {
        let (done, otherwise) = (self.code.begin_block(), self.code.begin_block());
        self.branch(condition, false, otherwise);
        consequent(self);
        self.code.jump(done);
        self.code.end(otherwise);
        alternate(self);
        self.code.end(done);
    }

    /// Begins an `If` on whether `operator`, with `left` on its left, evaluates its right side.
    pub(super) fn begin_right_side(&mut self, operator: LogicalOperator, left: Reg) -> Label {
        match operator {
            LogicalOperator::And => self.code.begin_if(left, true),
            LogicalOperator::Or => self.code.begin_if(left, false),
            LogicalOperator::Coalesce => self.code.begin_if_test(ValueTest::Nullish, left, true),
        }
    }

    /// Puts whether the two sides are equal in `dst`, and tells whether the operator asks for the
    /// opposite.
    pub(super) fn equality(&mut self, it: &'a BinaryExpression<'a>, dst: Reg) -> bool {
        use crate::tree::CompareOp::{Equal, StrictEqual};
        let is_strict = matches!(
            it.operator,
            BinaryOperator::StrictEquality | BinaryOperator::StrictInequality
        );
        if !self.value_test(&it.left, &it.right, is_strict, dst)
            && !self.value_test(&it.right, &it.left, is_strict, dst)
        {
            let (lhs, rhs) = self.operands(it, dst);
            self.code
                .compare(if is_strict { StrictEqual } else { Equal }, dst, lhs, rhs);
        }
        matches!(
            it.operator,
            BinaryOperator::Inequality | BinaryOperator::StrictInequality
        )
    }

    /// Lowers `subject == pattern` as a `Test`, if it is one.
    fn value_test(
        &mut self,
        subject: &'a Expression<'a>,
        pattern: &'a Expression<'a>,
        is_strict: bool,
        dst: Reg,
    ) -> bool {
        let or_nullish = |test| if is_strict { test } else { ValueTest::Nullish };
        let (test, value) = match (subject.without_parentheses(), pattern.without_parentheses()) {
            (Expression::UnaryExpression(it), Expression::StringLiteral(name))
                if it.operator.is_typeof() =>
            {
                let Some(test) = typeof_test(&name.value) else {
                    return false;
                };
                (test, self.typeof_operand(&it.argument))
            }
            (_, Expression::NullLiteral(_)) => {
                (or_nullish(ValueTest::Null), self.operand_in(subject, dst))
            }
            (_, pattern) if self.is_undefined(pattern) => (
                or_nullish(ValueTest::Undefined),
                self.operand_in(subject, dst),
            ),
            _ => return false,
        };
        self.code.at(subject.span().start).test(test, dst, value);
        true
    }

    fn is_undefined(&self, expression: &Expression<'a>) -> bool {
        match expression {
            Expression::Identifier(it) => {
                it.name == "undefined" && self.is_plain_global("undefined")
            }
            Expression::UnaryExpression(it) => {
                it.operator.is_void() && it.argument.is_number_literal()
            }
            _ => false,
        }
    }
}

fn typeof_test(name: &str) -> Option<ValueTest> {
    Some(match name {
        "undefined" => ValueTest::Undefined,
        "number" => ValueTest::Number,
        "string" => ValueTest::String,
        "boolean" => ValueTest::Boolean,
        "symbol" => ValueTest::Symbol,
        "bigint" => ValueTest::BigInt,
        "function" => ValueTest::Callable,
        "object" => ValueTest::TypeofObject,
        _ => return None,
    })
}
