//! Expressions, and what they come to: a number, plus one symbol and minus another.

use object::elf;
use tdc_tables::{Op, Ty};

use super::{Builder, Definition, Position, SymbolId};
use crate::code::Known;

/// The most steps that one evaluation may take, and the deepest that it may go.
const MAX_STEPS: u32 = 100_000;
const MAX_DEPTH: u32 = 500;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Number(i64),
    Symbol(SymbolId),
    Operation(usize),
}

pub(super) type Operation = (Op, Value, Value);

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub(super) plus: Option<SymbolId>,
    pub(super) minus: Option<SymbolId>,
    pub(super) number: i64,
}

impl Builder {
    pub(crate) fn operation(&mut self, op: Op, left: Value, right: Value) -> Value {
        if let (Value::Number(a), Value::Number(b)) = (left, right)
            && let Some(result) = op.fold(Ty::Int(64), &[a, b])
        {
            return Value::Number(result);
        }
        self.operations.push((op, left, right));
        Value::Operation(self.operations.len() - 1)
    }

    /// What a symbol stands for here, which a later `.set` does not change.
    pub(crate) fn value_of(&self, id: SymbolId) -> Value {
        match self.symbols[id].definition {
            Definition::Equal(number @ Value::Number(_)) => number,
            _ => Value::Symbol(id),
        }
    }

    pub(crate) fn number(&self, value: Value) -> Option<i64> {
        match value {
            Value::Number(number) => Some(number),
            _ => self
                .evaluate(value)
                .ok()
                .filter(|sum| sum.plus.or(sum.minus).is_none())
                .map(|sum| sum.number),
        }
    }

    /// The value, which must be a number that is known by now.
    pub(crate) fn constant(&self, value: Value) -> Result<i64, String> {
        match self.evaluate(value)? {
            Sum { plus: None, minus: None, number } => Ok(number),
            _ => Err("this must be a number that is known here".to_owned()),
        }
    }

    pub(super) fn evaluate(&self, value: Value) -> Result<Sum, String> {
        self.sum(value, 0, &mut 0)
    }

    fn sum(&self, value: Value, depth: u32, steps: &mut u32) -> Result<Sum, String> {
        *steps += 1;
        if depth > MAX_DEPTH || *steps > MAX_STEPS {
            return Err("this expression depends on itself, or is too large".to_owned());
        }
        let (op, left, right) = match value {
            Value::Number(number) => return Ok(Sum { number, ..Sum::default() }),
            Value::Symbol(id) => {
                let itself = Sum { plus: Some(id), ..Sum::default() };
                let Definition::Equal(value) = self.symbols[id].definition else {
                    return Ok(itself);
                };
                let sum = self.sum(value, depth + 1, steps)?;
                // Another module may replace a weak alias, but not what that stands for. An alias may
                // also be a kind of function that its source is not.
                let own = &self.symbols[id];
                let differs = |source: SymbolId| {
                    own.binding == Some(elf::STB_WEAK)
                        || matches!(own.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC)
                            && own.kind != self.symbols[source].kind
                };
                return Ok(if sum.plus.is_some_and(differs) { itself } else { sum });
            }
            Value::Operation(index) => self.operations[index],
        };
        let (a, b) = (self.sum(left, depth + 1, steps)?, self.sum(right, depth + 1, steps)?);
        let number = op
            .fold(Ty::Int(64), &[a.number, b.number])
            .ok_or("this divides by zero, or shifts too far")?;
        let (mut plus, mut minus) = match op {
            Op::Add => ([a.plus, b.plus], [a.minus, b.minus]),
            Op::Sub => ([a.plus, b.minus], [a.minus, b.plus]),
            _ if [a.plus, a.minus, b.plus, b.minus] == [None; 4] => ([None; 2], [None; 2]),
            _ => return Err("an address can only be added to or subtracted from".to_owned()),
        };
        let mut sum = Sum { number, ..Sum::default() };
        for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if let Some(difference) =
                plus[first].zip(minus[second]).and_then(|(a, b)| self.difference(a, b))
            {
                (sum.number, plus[first], minus[second]) =
                    (sum.number.wrapping_add(difference), None, None);
            }
        }
        if plus.iter().all(Option::is_some) || minus.iter().all(Option::is_some) {
            return Err("this expression has more addresses than a relocation can hold".to_owned());
        }
        Ok(Sum { plus: plus[0].or(plus[1]), minus: minus[0].or(minus[1]), ..sum })
    }

    fn difference(&self, a: SymbolId, b: SymbolId) -> Option<i64> {
        if a == b {
            return Some(0);
        }
        let mark = i64::from(self.is_marked(a) && !self.is_marked(b));
        let (a, b) = self.position_of(a).zip(self.position_of(b))?;
        let is_known = a.section == b.section && (self.is_laid_out || a.pieces == b.pieces);
        is_known.then(|| (self.address(a) | mark).wrapping_sub(self.address(b)))
    }

    pub(super) fn position_of(&self, id: SymbolId) -> Option<Position> {
        if let Definition::At(position, _) = self.symbols[id].definition {
            Some(position)
        } else {
            None
        }
    }

    /// The offset in its section, as far as layout has got.
    pub(super) fn address(&self, position: Position) -> i64 {
        let before = self.sections[position.section].pieces[..position.pieces].last();
        (position.offset + before.map_or(0, |piece| piece.total)) as i64
    }

    /// Whether the symbol's address has its lowest bit set.
    pub(super) fn is_marked(&self, id: SymbolId) -> bool {
        matches!(self.symbols[id].kind, elf::STT_FUNC | elf::STT_GNU_IFUNC)
            && matches!(self.symbols[id].definition, Definition::At(_, true))
    }

    /// Whether the symbol's value is a function that gives the real address at run time.
    pub(super) fn is_indirect(&self, id: SymbolId) -> bool {
        self.symbols[id].kind == elf::STT_GNU_IFUNC
    }

    /// Whether an operand counts from a label that stays out of the file.
    pub(crate) fn is_inner_place(&self, operand: u32) -> bool {
        let label = self.evaluate(self.operands[operand as usize]).ok().and_then(|sum| sum.plus);
        let name = label.map(|id| &self.symbols[id].name);
        name.is_some_and(|name| name.is_empty() || name.starts_with(super::TEMPORARY))
    }

    pub(super) fn is_local(&self, id: SymbolId) -> bool {
        self.symbols[id].binding.is_none_or(|binding| binding == elf::STB_LOCAL)
    }

    /// What an instruction in `section` knows of an operand.
    pub(super) fn known(&self, operand: u32, section: usize, marks_functions: bool) -> Known {
        match self.evaluate(self.operands[operand as usize]) {
            Ok(Sum { plus: None, minus: None, number }) => Known::Number(number),
            Ok(Sum { plus: Some(id), minus: None, number })
                if let Some(at) = self.position_of(id).filter(|at| at.section == section)
                    && self.symbols[id].binding != Some(elf::STB_WEAK)
                    && !self.is_indirect(id)
                    // Only a relocation can change the instruction set.
                    && (self.symbols[id].kind != elf::STT_FUNC
                        || self.is_marked(id) == marks_functions) =>
            {
                Known::Near {
                    address: self.address(at).wrapping_add(number),
                    is_final: self.is_local(id),
                }
            }
            _ => Known::Elsewhere,
        }
    }
}
