//! One case of a rule, while its claim is built.

use tdc_sim::{Gap, Packet, State, Term, Terms};
use tdc_tables::*;

use super::Verdict;
use super::choices::Choices;
use super::claim::Claim;
use super::kinds::Kinds;
use crate::noise::Noise;

pub(super) struct Case<'a> {
    pub(super) tables: &'static Tables,
    pub(super) state: &'a mut State,
    pub(super) choices: &'a mut Choices,
    pub(super) kinds: &'a Kinds,
    pub(super) noise: Noise,
    /// What all that it has used so far needs of the processor.
    requires: Requires,
    pub(super) claim: Claim,
}

/// Why a case has no claim.
pub(super) enum Skip {
    /// Its choices do not go together.
    Impossible,
    Verdict(Verdict),
}

pub(super) type Built<T = ()> = Result<T, Skip>;

pub(super) fn unknown(why: impl Into<String>) -> Skip {
    Skip::Verdict(Verdict::Unknown(why.into()))
}

pub(super) fn refuted(why: impl Into<String>) -> Skip {
    Skip::Verdict(Verdict::Refuted(why.into()))
}

pub(super) fn possible(holds: bool) -> Built {
    if holds { Ok(()) } else { Err(Skip::Impossible) }
}

impl From<Gap> for Skip {
    fn from(gap: Gap) -> Skip {
        Skip::Verdict(match &gap {
            Gap::Unsaid(_) => Verdict::Unknown(gap.to_string()),
            Gap::Wrong(form, _) => Verdict::Meaningless(form.name, gap.to_string()),
        })
    }
}

/// The least features that meet `requires`, with those of the first instruction set that does.
pub(super) fn features_for(tables: &Tables, requires: Requires) -> Option<u64> {
    let least =
        |requires: Requires| Some(tables.make_hold(0, requires)).filter(|&own| requires.holds(own));
    let mut modes = tables.elf.modes.iter();
    modes.find_map(|mode| least(requires.and(mode.requires))).or_else(|| least(requires))
}

impl<'a> Case<'a> {
    pub(super) fn new(
        state: &'a mut State,
        choices: &'a mut Choices,
        kinds: &'a Kinds,
    ) -> Case<'a> {
        state.reset();
        let (tables, requires) = (state.tables, Requires::default());
        Case { tables, state, choices, kinds, noise: Noise(1), requires, claim: Claim::default() }
    }

    pub(super) fn terms(&mut self) -> &mut Terms {
        &mut self.state.terms
    }

    pub(super) fn bits(&self, term: Term) -> u32 {
        self.state.terms.bits(term)
    }

    pub(super) fn choose<T: Copy>(&mut self, options: &[T]) -> Built<T> {
        possible(!options.is_empty())?;
        Ok(options[self.choices.choose(options.len())])
    }

    pub(super) fn may_require(&self, more: Requires) -> bool {
        let both = self.requires.and(more);
        both == self.requires || features_for(self.tables, both).is_some()
    }

    pub(super) fn require(&mut self, more: Requires) -> Built {
        possible(self.may_require(more))?;
        self.requires = self.requires.and(more);
        Ok(())
    }

    pub(super) fn features(&self) -> u64 {
        features_for(self.tables, self.requires).unwrap_or(0)
    }

    /// The types that have registers on some processor that the case can be for.
    pub(super) fn legal_types(&self) -> TypeSet {
        let classes =
            self.tables.registers.classes.iter().filter(|class| self.may_require(class.requires));
        TypeSet(classes.fold(0, |all, class| all | class.types.0))
    }

    pub(super) fn assume(&mut self, holds: Term) {
        if !self.state.terms.is(holds, true) {
            self.claim.assumptions.push(holds);
        }
    }

    /// A place at which to work out what is no instruction.
    pub(super) fn empty_packet(&mut self) -> Packet<'static> {
        let (address, when) = (self.any_code_address(), self.terms().truth(true));
        Packet { codes: &[], address, features: self.features(), values: &[], when }
    }

    /// Whether the description's invariants hold of the state as it is.
    pub(super) fn invariants(&mut self) -> Built<Term> {
        let mut all = self.terms().truth(true);
        for &id in self.tables.semantics.invariants {
            let packet = self.empty_packet();
            let value = self.state.inspect(packet, id, None)?.0;
            let holds = self.terms().is_nonzero(value);
            all = self.terms().and(all, holds);
        }
        Ok(all)
    }

    pub(super) fn assume_invariants(&mut self) -> Built {
        self.invariants().map(|holds| self.assume(holds))
    }

    /// Names a value in what a failure shows.
    pub(super) fn show(&mut self, name: impl Into<String>, value: Term) {
        self.claim.shown.push((name.into(), value));
    }

    /// An address that is a multiple of `alignment`.
    pub(super) fn any_address(&mut self, alignment: u32) -> Term {
        let bits = self.tables.pointer.bits();
        let any = self.terms().input(bits);
        self.terms().with(Op::And, any, -i64::from(alignment))
    }

    pub(super) fn overlap(&self, a: Reg, b: Reg) -> bool {
        self.tables[a].units.iter().any(|unit| self.tables[b].units.contains(unit))
    }

    /// Whether it is in no class that holds values, as the flags are.
    pub(super) fn is_flags(&self, reg: Reg) -> bool {
        let mut classes = self.tables.registers.classes.iter();
        !classes.any(|class| class.members.iter().any(|&member| self.overlap(member, reg)))
    }
}
