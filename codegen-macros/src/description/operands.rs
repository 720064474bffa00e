//! Operand types: immediates, symbols, targets and choices.

use tdc_tables::*;
use tdlang::{Dag, Def};

use super::emits::Names;
use super::tree::Tree;
use super::*;

const MAX_NESTING: usize = 6;

impl<'a> Description<'a> {
    pub(super) fn operand(&self, def: Def<'a>) -> Checked<OperandType> {
        let kind = if def.is_a("RegisterClass") {
            OperandKind::Register(self.class_id(def))
        } else if def.is_a("Constrained") {
            OperandKind::Register(self.class_id(def.get("Registers")?))
        } else if def.is_a("RegisterList") {
            let class = self.class_id(def.get("Registers")?);
            let mut members = self.classes[class.index()].members.iter();
            if members.any(|member| self.registers[member.index()].encoding >= 64) {
                return Err(def.error("a register list needs registers with encodings below 64"));
            }
            OperandKind::RegisterList(RegisterList {
                class,
                separator: keep_str(def.get("Separator")?),
                minimum: def.get("Minimum")?,
                is_range: def.get("IsRange")?,
            })
        } else if def.is_a("BranchTarget") {
            OperandKind::Target(linear(def)?)
        } else if def.is_a("Imm") || def.is_a("TabulatedImm") {
            OperandKind::Immediate(self.range(def)?)
        } else if def.is_a("Symbol") {
            OperandKind::Symbol {
                op: operation(def.get("Leaf")?)?,
                alignment: alignment(def, "Alignment")?,
                max_offset: def.get("MaxOffset")?,
            }
        } else if def.is_a("OneOf") {
            self.choice(def)?
        } else {
            return Err(def.error(
                "an operand must derive from one of the prelude's subclasses of `Operand`",
            ));
        };
        let optional = |field| if def.has(field) { def.get(field) } else { Ok(None) };
        let distance: Option<Def> =
            if def.is_a("BranchTarget") { Some(def) } else { optional("Distance")? };
        let distance = distance.map(|range| -> Checked<_> {
            let rounding = if range.is_a("Imm") { alignment(range, "OriginAlignment")? } else { 1 };
            let from_end = range.is_a("Imm") && range.get("CountsFromEnd")?;
            Ok(Distance { range: self.range(range)?, rounding, from_end })
        });
        let stated = if def.has("WrapsAt") { def.get("WrapsAt")? } else { None };
        let wraps_at = stated.unwrap_or(self.pointer.bits() as u8);
        if !(1..=64).contains(&wraps_at) {
            return Err(def.error("`WrapsAt` must be from 1 to 64"));
        }
        Ok(OperandType {
            name: keep_str(def.name()),
            kind,
            wraps_at,
            distance: distance.transpose()?,
        })
    }

    fn choice(&self, def: Def<'a>) -> Checked<OperandKind> {
        let (mut members, default): (Vec<Def>, Option<Def>) =
            (def.get("Alternatives")?, def.get("Default")?);
        if let Some(default) = default {
            if default.get::<Dag>("InOperandList")?.arguments().next().is_some() {
                return Err(def.error("a default cannot have operands"));
            }
            members.extend((!members.contains(&default)).then_some(default));
        }
        let id = |alternative| AlternativeId(self.index(alternative));
        let purpose = if def.is_a("Literal") {
            Purpose::Literal(self.range(def.get("Distance")?)?)
        } else if def.is_a("PredicateOperand") {
            Purpose::Predicate { always: default.map(id) }
        } else {
            Purpose::Plain { default: default.map(id) }
        };
        let alternatives = keep(members.into_iter().map(id).collect());
        Ok(OperandKind::Choice { alternatives, matcher: DecisionId(0), purpose })
    }

    /// An operand that may contain itself would have no end.
    pub(super) fn check_nesting(&self) -> Stage<()> {
        fn depth_is_bounded(def: Def, left: usize) -> bool {
            let inner = |alternative: Def| {
                let operands =
                    alternative.get::<Dag>("InOperandList").into_iter().flat_map(Dag::arguments);
                operands
                    .filter_map(|(value, _)| value.to::<Def>().filter(|ty| ty.is_a("OneOf")))
                    .all(|ty| depth_is_bounded(ty, left - 1))
            };
            left > 0
                && def.get::<Vec<Def>>("Alternatives").unwrap_or_default().into_iter().all(inner)
        }
        let bounded = |_: &Self, def: Def<'a>| match def.is_a("OneOf")
            && !depth_is_bounded(def, MAX_NESTING)
        {
            true => Err(def.error(format!("alternatives may nest at most {MAX_NESTING} deep"))),
            false => Ok(()),
        };
        self.each("Operand", bounded).map(drop)
    }

    pub(super) fn kind(&self, operand: OperandId) -> OperandKind {
        self.operands[operand.index()].kind
    }

    fn range(&self, def: Def<'a>) -> Checked<Immediate> {
        if def.is_a("TabulatedImm") { self.tabulate(def) } else { linear(def) }
    }

    fn tabulate(&self, def: Def<'a>) -> Checked<Immediate> {
        let width: u8 = def.get("Width")?;
        if width > 16 {
            return Err(def.error("a tabulated immediate has at most 16 bits"));
        }
        let names = Names::fixed(def, &["field"]);
        let value = self.expr(&names, &Tree::field(def, "Value")?)?;
        let conditions = self.conditions(&names, "When")?;
        let mut entries: Vec<(i64, u32)> = Vec::new();
        for field in 0..1u32 << width {
            let slot = |_| Some(field.into());
            if all_hold(&conditions, &slot) {
                entries.extend(value.evaluate(&slot).map(|value| (value, field)));
            }
        }
        entries.sort_unstable();
        let repeated = entries.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        let synonyms = keep(repeated.map(|pair| pair[1]).collect());
        entries.dedup_by_key(|entry| entry.0);
        if entries.is_empty() {
            return Err(def.error("no field of this immediate stands for a value"));
        }
        let float = def.get::<Option<Def>>("FloatType")?.map(value_type).transpose()?;
        Ok(Immediate::Table {
            entries: keep(entries),
            synonyms,
            float_bits: float.map_or(0, |ty| ty.bits() as u8),
        })
    }
}

fn linear(def: Def) -> Checked<Immediate> {
    let (bits, shift): (u8, u8) = (def.get("Width")?, def.get("Shift")?);
    if bits == 0 || u32::from(bits) + u32::from(shift) > 64 {
        return Err(
            def.error("an immediate needs a width of at least 1, and with its shift at most 64")
        );
    }
    Ok(Immediate::Linear {
        bits,
        sign: match (def.get("UpDown")?, def.get("Signed")?) {
            (true, _) => Sign::UpDown,
            (_, true) => Sign::TwosComplement,
            _ => Sign::Unsigned,
        },
        shift,
        bias: def.get("Bias")?,
        may_be_zero: def.get("MayBeZero")?,
    })
}
