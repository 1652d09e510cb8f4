//! Expressions: where their values go, and the operators.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::Lowerer;
use super::emit::Input;
use super::function::Name;
use crate::parse::pattern_range;
use crate::scope::hidden;
use crate::syntax;
use crate::text::Text;
use crate::tree::{
    BinaryOp, CompareOp, Constant, Dst, Immediate, Op, Reg, RuntimeFunction, UnaryOp, ValueTest,
};

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expression: &'a Expression<'a>, dst: Reg) {
        self.with_temporaries(|this| this.evaluate(expression.without_parentheses(), dst));
    }

    /// Gives a register with the value: a variable's own, or else a new temporary.
    pub(super) fn operand(&mut self, expression: &'a Expression<'a>) -> Reg {
        self.operand_in_place(expression).unwrap_or_else(|| {
            let value = self.code.temporary();
            self.expression(expression, value);
            value
        })
    }

    /// Like `operand`, for the first operand of something whose result goes to `dst`. Chains so
    /// need few registers.
    pub(super) fn operand_in(&mut self, expression: &'a Expression<'a>, dst: Reg) -> Reg {
        self.operand_in_place(expression).unwrap_or_else(|| {
            let value = self.scratch(dst);
            self.expression(expression, value);
            value
        })
    }

    /// Evaluates an expression that leaves its value in a variable's register, and no other.
    fn operand_in_place(&mut self, expression: &'a Expression<'a>) -> Option<Reg> {
        let (variable, position) = match expression.without_parentheses() {
            Expression::Identifier(it) => (self.static_variable(&it.name)?, it.span.start),
            Expression::ThisExpression(it) => (self.hidden(hidden::THIS), it.span.start),
            Expression::AssignmentExpression(it) => {
                let register = self.target_register(it.left.as_simple_assignment_target()?)?;
                self.effect(expression);
                return Some(register);
            }
            Expression::UpdateExpression(it) if it.prefix => {
                let register = self.target_register(&it.argument)?;
                self.effect(expression);
                return Some(register);
            }
            _ => return None,
        };
        self.register_of(variable)?;
        Some(self.checked_value_of(variable, position))
    }

    /// A register that may be written before the result for `dst` is ready.
    pub(super) fn scratch(&mut self, dst: Reg) -> Reg {
        if self.code.owner(dst).is_some() {
            self.code.temporary()
        } else {
            dst
        }
    }

    /// A register that keeps the present value of `register` while the code in `span` runs.
    pub(super) fn stable(&mut self, register: Reg, span: Span) -> Reg {
        let may_change = self
            .code
            .owner(register)
            .is_some_and(|variable| self.scopes[variable].is_assigned_in(span));
        if may_change {
            self.code.copy(register)
        } else {
            register
        }
    }

    /// Evaluates an expression whose value is not used.
    pub(super) fn effect(&mut self, expression: &'a Expression<'a>) {
        self.with_temporaries(|this| match expression.without_parentheses() {
            Expression::AssignmentExpression(it) => this.assignment(it, None),
            Expression::UpdateExpression(it) => this.update(it, None),
            Expression::SequenceExpression(it) => {
                it.expressions.iter().for_each(|part| this.effect(part))
            }
            Expression::ConditionalExpression(it) => {
                this.choose(
                    &it.test,
                    |this| this.effect(&it.consequent),
                    |this| this.effect(&it.alternate),
                );
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let skip = this.code.begin_block();
                this.branch(&it.left, it.operator == LogicalOperator::Or, skip);
                this.effect(&it.right);
                this.code.end(skip);
            }
            other if other.is_literal() => {}
            other => {
                this.operand(other);
            }
        });
    }

    fn evaluate(&mut self, expression: &'a Expression<'a>, dst: Reg) {
        use Expression::*;
        self.code.at(expression.span().start);
        if let Some(value) = self.constant_value(expression) {
            return self.code.load(dst, value);
        }
        match expression {
            Identifier(it) => {
                let reference = self.binding_reference(it.name.as_str(), it.span.start, None);
                self.load(reference, dst);
            }
            ThisExpression(it) => self.checked_read(self.hidden(hidden::THIS), it.span.start, dst),
            NewTarget(_) => self.read(self.hidden(hidden::NEW_TARGET), dst),
            StaticMemberExpression(_) | ComputedMemberExpression(_) | PrivateFieldExpression(_) => {
                self.member(expression.to_member_expression(), dst);
            }
            ChainExpression(it) => {
                self.optional_chain(dst, Immediate::Undefined, |this| match &it.expression {
                    ChainElement::CallExpression(call) => this.call(call, dst),
                    element => element
                        .as_member_expression()
                        .into_iter()
                        .for_each(|member| this.member(member, dst)),
                })
            }
            CallExpression(it) => self.call(it, dst),
            NewExpression(it) => self.new_expression(it, dst),
            TaggedTemplateExpression(it) => self.tagged_template(it, dst),
            V8IntrinsicExpression(it) => self.intrinsic(it, dst),
            AssignmentExpression(it) => self.assignment(it, Some(dst)),
            UpdateExpression(it) => self.update(it, Some(dst)),
            UnaryExpression(it) => self.unary(it, dst),
            BinaryExpression(it) => self.binary(it, dst),
            PrivateInExpression(it) => self.private_in(it, dst),
            LogicalExpression(it) => {
                let value = self.scratch(dst);
                self.expression(&it.left, value);
                let right_side = self.begin_right_side(it.operator, value);
                self.expression(&it.right, value);
                self.code.end(right_side);
                self.code.load(dst, value);
            }
            ConditionalExpression(it) => {
                self.choose(
                    &it.test,
                    |this| this.expression(&it.consequent, dst),
                    |this| this.expression(&it.alternate, dst),
                );
            }
            SequenceExpression(it) => {
                if let Some((last, others)) = it.expressions.split_last() {
                    others.iter().for_each(|part| self.effect(part));
                    self.expression(last, dst);
                }
            }
            FunctionExpression(_) | ArrowFunctionExpression(_) | ClassExpression(_) => {
                self.named_expression(expression, dst, || Name::display_only(""));
            }
            ObjectExpression(it) => self.object_literal(it, dst),
            ArrayExpression(it) => self.array_literal(it, dst),
            TemplateLiteral(it) => self.template_literal(it, dst),
            RegExpLiteral(it) => {
                let pattern = Text::from_units(&self.unit.source.units(pattern_range(it)));
                let flags = it.regex.flags.to_inline_string();
                let inputs = [
                    self.code.string(pattern).into(),
                    self.code.string(flags.as_str()).into(),
                ];
                self.code
                    .call_runtime(dst, RuntimeFunction::CreateRegExp, &inputs);
            }
            YieldExpression(it) => self.yield_expression(it, dst),
            AwaitExpression(it) => {
                let value = self.operand_in(&it.argument, dst);
                self.code.at(it.span.start);
                self.await_value(dst, value);
            }
            ImportExpression(it) => self.import_call(it, dst),
            ImportMeta(_) => {
                let record = self.value_of(self.hidden(hidden::MODULE));
                self.code
                    .call_runtime(dst, RuntimeFunction::ImportMeta, &[record.into()]);
            }
            other => self
                .unit
                .fail("This expression is not JavaScript", other.span()),
        }
    }

    fn constant_value(&mut self, expression: &Expression<'a>) -> Option<Input> {
        Some(match expression {
            Expression::BooleanLiteral(it) => it.value.into(),
            Expression::NullLiteral(_) => Immediate::Null.into(),
            Expression::StringLiteral(it) => self.code.string(syntax::string_value(it)).into(),
            Expression::BigIntLiteral(it) => self
                .code
                .constant(Constant::BigInt(it.value.parse().ok()?))
                .into(),
            Expression::Identifier(it) => match it.name.as_str() {
                name @ "undefined" if self.is_plain_global(name) => Immediate::Undefined.into(),
                name @ "NaN" if self.is_plain_global(name) => self.code.number_input(f64::NAN),
                name @ "Infinity" if self.is_plain_global(name) => {
                    self.code.number_input(f64::INFINITY)
                }
                _ => return None,
            },
            other => self.code.number_input(syntax::number_value(other)?),
        })
    }

    fn member(&mut self, member: &'a MemberExpression<'a>, dst: Reg) {
        let reference = self.member_reference(member, member.span().end, Some(dst));
        self.load(reference, dst);
    }

    /// Lowers an optional chain, which gives `dst` the value `if_cut_short` if a `?.` finds
    /// nothing.
    pub(super) fn optional_chain(
        &mut self,
        dst: Reg,
        if_cut_short: Immediate,
        chain: impl FnOnce(&mut Self),
    ) {
        let (done, cut_short) = (self.code.begin_block(), self.code.begin_block());
        let around = self.chain_exit.replace(cut_short);
        chain(self);
        self.chain_exit = around;
        self.code.jump(done);
        self.code.end(cut_short);
        self.code.load(dst, if_cut_short);
        self.code.end(done);
    }

    pub(super) fn cut_chain_if_nullish(&mut self, is_optional: bool, value: Reg) {
        if let Some(exit) = self.chain_exit.filter(|_| is_optional) {
            self.code
                .jump_if_test(ValueTest::Nullish, value, true, exit);
        }
    }

    fn unary(&mut self, it: &'a UnaryExpression<'a>, dst: Reg) {
        let op = match it.operator {
            UnaryOperator::UnaryPlus => UnaryOp::ToNumber,
            UnaryOperator::UnaryNegation => UnaryOp::Negate,
            UnaryOperator::BitwiseNot => UnaryOp::BitNot,
            UnaryOperator::LogicalNot => {
                let src = self.operand_in(&it.argument, dst);
                return self.code.test(ValueTest::Falsy, dst, src);
            }
            UnaryOperator::Typeof => {
                let src = self.typeof_operand(&it.argument);
                return self.code.emit(Op::TypeOf { dst: Dst(dst), src });
            }
            UnaryOperator::Void => {
                self.effect(&it.argument);
                return self.code.load(dst, Immediate::Undefined);
            }
            UnaryOperator::Delete => return self.delete(it.argument.without_parentheses(), dst),
        };
        let src = self.operand_in(&it.argument, dst);
        self.code.at(it.span.start).unary(op, dst, src);
    }

    /// Evaluates both sides, and moves the position to the operator.
    pub(super) fn operands(&mut self, it: &'a BinaryExpression<'a>, dst: Reg) -> (Reg, Reg) {
        let lhs = self.operand_in(&it.left, dst);
        let lhs = self.stable(lhs, it.right.span());
        let rhs = self.operand(&it.right);
        self.code.at(self.next_token(it.left.span().end));
        (lhs, rhs)
    }

    /// The first position from `position` on that is neither white space nor in a comment.
    pub(super) fn next_token(&self, position: u32) -> u32 {
        let text = &self.unit.source.text;
        let mut rest = text[position as usize..].trim_start();
        while let Some((_, after)) = match rest.get(..2) {
            Some("/*") => rest[2..].split_once("*/"),
            Some("//") => rest.split_once(crate::source::is_line_terminator),
            _ => None,
        } {
            rest = after.trim_start();
        }
        (text.len() - rest.len()) as u32
    }

    fn binary(&mut self, it: &'a BinaryExpression<'a>, dst: Reg) {
        if it.operator.is_equality() {
            if self.equality(it, dst) {
                self.code.test(ValueTest::Falsy, dst, dst);
            }
            return;
        }
        let (lhs, rhs) = self.operands(it, dst);
        self.operate(it.operator, dst, lhs, rhs);
    }

    /// Applies an operator other than the four of equality.
    pub(super) fn operate(&mut self, operator: BinaryOperator, dst: Reg, lhs: Reg, rhs: Reg) {
        use BinaryOperator::*;
        let op = match operator {
            Addition => BinaryOp::Add,
            Subtraction => BinaryOp::Subtract,
            Multiplication => BinaryOp::Multiply,
            Division => BinaryOp::Divide,
            Remainder => BinaryOp::Remainder,
            Exponential => BinaryOp::Power,
            BitwiseAnd => BinaryOp::BitAnd,
            BitwiseOR => BinaryOp::BitOr,
            BitwiseXOR => BinaryOp::BitXor,
            ShiftLeft => BinaryOp::ShiftLeft,
            ShiftRight => BinaryOp::ShiftRight,
            ShiftRightZeroFill => BinaryOp::ShiftRightUnsigned,
            LessThan => return self.code.compare(CompareOp::Less, dst, lhs, rhs),
            LessEqualThan => return self.code.compare(CompareOp::LessEqual, dst, lhs, rhs),
            GreaterThan => return self.code.compare(CompareOp::Greater, dst, lhs, rhs),
            GreaterEqualThan => return self.code.compare(CompareOp::GreaterEqual, dst, lhs, rhs),
            In => {
                return self.code.emit(Op::In {
                    dst: Dst(dst),
                    key: lhs,
                    object: rhs,
                });
            }
            Instanceof => {
                let slot = self.code.call_slot();
                return self.code.emit(Op::InstanceOf {
                    dst: Dst(dst),
                    value: lhs,
                    constructor: rhs,
                    slot,
                });
            }
            Equality | Inequality | StrictEquality | StrictInequality => {
                unreachable!("`equality` lowers these")
            }
        };
        self.code.binary(op, dst, lhs, rhs);
    }
}
