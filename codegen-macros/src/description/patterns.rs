//! Whole patterns, whether written in an instruction, in an alternative or on their own.

use tdc_tables::*;
use tdlang::Def;

use super::emits::{Emitter, Mode, Names};
use super::tree::{Head, Tree};
use super::*;

/// A pattern, with what is needed to check it once all are known.
struct Read<'a> {
    owner: Def<'a>,
    pattern: Pattern,
    instructions: Vec<InstructionId>,
}

impl<'a> Description<'a> {
    /// Reads all patterns, and returns those that select instructions.
    pub(super) fn read_patterns(&mut self) -> Stage<Vec<PatternId>> {
        // An instruction of the mean size costs the same for speed and for size.
        let sizes = self.instructions.iter().map(|own| i32::from(own.least_size));
        let count = sizes.clone().filter(|&size| size > 0).count() as i32;
        self.cost_of_byte = INSTRUCTION_COST * count / sizes.sum::<i32>().max(1);
        let inline = self.sound("Form", |d, def| {
            Tree::list(def, "Pattern")
                .and_then(|trees| d.own_patterns(def, trees).collect::<Checked<Vec<_>>>())
                .map(|each| each.into_iter().flatten().collect::<Vec<_>>())
                .map_err(|mistake| Mistake::Pattern.claim(mistake))
        });
        let mut all: Vec<Read> =
            inline.into_iter().chain(self.sound("Pattern", Description::pat)).flatten().collect();
        self.first_found = all.len();
        all.extend(self.patterns_in_semantics(&all));
        if let Some(read) = all.get(usize::from(u16::MAX)) {
            return Err(vec![read.owner.error("there are too many patterns")]);
        }
        self.patterns = all.iter().map(|read| read.pattern).collect();
        self.owners = all.iter().map(|read| read.owner).collect();
        self.yields = self.patterns.iter().map(|pattern| pattern.emits.alternative()).collect();
        let roots =
            || (0..).zip(&all).filter(|(_, read)| read.pattern.emits.alternative().is_none());
        for (_, read) in roots().filter(|(_, read)| read.owner.is_a("Instruction")) {
            let (loads, stores) = self.accesses(&read.pattern.matches);
            let index = usize::from(self.index(read.owner));
            self.instructions[index].may_load |= loads;
            self.instructions[index].may_store |= stores;
        }
        roots()
            .filter_map(|(_, read)| self.check_effects(read).err())
            .for_each(|mistake| self.note(mistake));
        Ok(roots().map(|(index, _)| PatternId(index)).collect())
    }

    /// The patterns of an operand's alternatives. Other kinds of operand have none.
    pub(crate) fn choice_patterns(&self, operand: OperandId) -> impl Iterator<Item = PatternId> {
        let (members, yields) = match self.kind(operand) {
            OperandKind::Choice { alternatives, .. } => (alternatives, &self.yields[..]),
            _ => (&[][..], &[][..]),
        };
        (0..)
            .zip(yields)
            .filter(|(_, one)| one.is_some_and(|one| members.contains(&one)))
            .map(|(index, _)| PatternId(index))
    }

    /// These come last, so that they never displace a pattern that is as good.
    fn patterns_in_semantics(&self, stated: &[Read]) -> Vec<Read<'a>> {
        let given: Vec<_> =
            stated.iter().filter_map(|read| read.pattern.emits.alternative()).collect();
        let (short_forms, mut found) = (self.short_forms(), Vec::new());
        for def in self.records.defs_of("Instruction") {
            if !short_forms.contains(&self.index(def))
                && Tree::list(def, "Pattern")
                    .is_ok_and(|stated| stated.iter().all(Tree::has_pure_intrinsic))
                && let Some(tree) = self.plain_statement(def)
            {
                // Some of its shapes may need types that no register holds.
                let patterns = self.own_patterns(def, vec![tree]).flatten().flatten();
                let is_useful = |read: &Read| {
                    self.may_match(&read.pattern.matches, &given)
                        && self.check_effects(read).is_ok()
                };
                found.extend(patterns.filter(is_useful));
            }
        }
        found
    }

    /// The patterns for each of `trees`, and for each of its shapes.
    fn own_patterns(
        &self,
        def: Def<'a>,
        trees: Vec<Tree<'a>>,
    ) -> impl Iterator<Item = Checked<Vec<Read<'a>>>> {
        let all = match self.own_sides(def, trees) {
            Ok(sides) => sides.iter().map(|[from, to]| self.pattern(def, from, to, 0)).collect(),
            Err(mistake) => vec![Err(mistake)],
        };
        all.into_iter()
    }

    fn own_sides(&self, def: Def<'a>, trees: Vec<Tree<'a>>) -> Checked<Vec<[Tree<'a>; 2]>> {
        let form = self.sound_form(def)?;
        let (results, operands) = form.operands.split_at(form.results());

        let mut patterns = Vec::new();
        for mut tree in trees {
            if tree.is("set") {
                tree.expect_children(def, 2)?;
                if tree.children[0].name != results.first().map(|first| first.name) {
                    return Err(def.error("`set` must name the instruction's first result"));
                }
                tree = tree.children.remove(1);
            }
            self.annotate(&mut tree, operands);
            let given = operands.iter().rposition(|operand| {
                self.kind(operand.ty).default().is_none() || tree.mentions(operand.name)
            });
            let given = &operands[..given.map_or(0, |last| last + 1)];
            let children = given.iter().map(|operand| Tree::leaf(operand.name)).collect();
            let result = Tree { head: Head::Def(def), name: None, children };
            patterns.extend(self.for_each_shape(def, &tree, &result)?);
        }
        Ok(patterns)
    }

    /// Gives each bare `$name` the type that the operand list gave it.
    fn annotate(&self, tree: &mut Tree<'a>, operands: &[OperandSpec]) {
        if let Some(operand) = operands.iter().find(|operand| Some(operand.name) == tree.name)
            && tree.head == Head::Unset
        {
            tree.head = self
                .records
                .def(self.operands[operand.ty.index()].name)
                .map_or(Head::Unset, Head::Def);
        }
        tree.children.iter_mut().for_each(|child| self.annotate(child, operands));
    }

    fn pat(&self, def: Def<'a>) -> Checked<Vec<Read<'a>>> {
        let bonus = def.get::<i64>("AddedComplexity")?.clamp(-1000, 1000) as i32;
        let (from, to) = (Tree::field(def, "PatternToMatch")?, Tree::field(def, "Result")?);
        let mut patterns = Vec::new();
        for [from, to] in self.for_each_shape(def, &from, &to)? {
            patterns.extend(self.pattern(def, &from, &to, bonus)?);
        }
        if patterns
            .iter()
            .any(|read| read.pattern.emits.alternative().is_some() != def.is_a("OperandPat"))
        {
            return Err(
                def.error("the result of an `OperandPat`, and of nothing else, is an alternative")
            );
        }
        Ok(patterns)
    }

    fn pattern(
        &self,
        owner: Def<'a>,
        from: &Tree<'a>,
        to: &Tree<'a>,
        bonus: i32,
    ) -> Checked<Vec<Read<'a>>> {
        let result = to.def("Instruction").and_then(|def| self.form_of(def).operands.first());
        let types = match result.filter(|operand| operand.role.writes()) {
            Some(operand) => self.operand_types(operand.ty) | TypeSet::of(Ty::Void),
            None => TypeSet(!0),
        };
        let mut patterns: Vec<Read> = Vec::new();
        for from in self.commuted(owner, from)? {
            let mut names = Names::fixed(owner, &[]);
            let matches = self.matcher(&mut names, &from, types)?;
            let mut emitter = Emitter::new(self, names, Mode::Select)?;
            let emits = emitter.emit(to, None)?;
            // Exchanging two like operands finds nothing new, unless one of them is overwritten.
            let two_address = emitter.instructions.iter().any(|id| {
                self.instructions[id.index()]
                    .form
                    .operands
                    .iter()
                    .any(|operand| matches!(operand.role, Role::Tied(_)))
            });
            if !two_address && patterns.iter().any(|read| read.pattern.matches == matches) {
                continue;
            }
            let conditions =
                self.conditions(&emitter.names, "When")?.into_iter().map(Guard::NonZero);
            let pattern = Pattern {
                text: format!("{from} -> {to}").leak(),
                origin: self.origin(owner).leak(),
                matches,
                guards: keep(conditions.chain(emitter.guards).collect()),
                emits,
                slots: emitter.names.count(),
                cost: emitter.cost - bonus * INSTRUCTION_COST,
                size_cost: emitter.size_cost - bonus * INSTRUCTION_COST,
                is_own: !owner.is_a("Pattern"),
                ordering: ordering(owner, &matches)?,
                keeps_accesses: !owner.is_a("Pattern") || owner.get("KeepsAccesses")?,
                requires: emitter.requires,
            };
            patterns.push(Read { owner, pattern, instructions: emitter.instructions });
        }
        Ok(patterns)
    }

    /// Whether a match may include a load, and a store.
    fn accesses(&self, pattern: &Match) -> (bool, bool) {
        let either = |a: (bool, bool), b: (bool, bool)| (a.0 || b.0, a.1 || b.1);
        match *pattern {
            Match::Node { op, operands, .. } => {
                let own = (
                    matches!(op.shape(), Shape::Load | Shape::Exchange),
                    matches!(op.shape(), Shape::Store | Shape::Exchange),
                );
                operands.iter().map(|operand| self.accesses(operand)).fold(own, either)
            }
            Match::Intrinsic { operands, .. } => {
                operands.iter().map(|operand| self.accesses(operand)).fold((false, false), either)
            }
            // Steps that come before the instruction do their own loading. Only they can make an
            // operand's pattern lead back to itself.
            Match::Operand { operand, .. } => {
                (self.choice_patterns(operand).map(|id| &self.patterns[id.index()]))
                    .filter(|pattern| matches!(pattern.emits, Emit::Alternative(..)))
                    .map(|pattern| self.accesses(&pattern.matches))
                    .fold((false, false), either)
            }
            _ => (false, false),
        }
    }

    fn check_effects(&self, read: &Read) -> Checked<()> {
        let any = |test: &dyn Fn(&Instruction) -> bool| {
            read.instructions.iter().any(|id| test(&self.instructions[id.index()]))
        };
        let (loads, stores) = self.accesses(&read.pattern.matches);
        let missing = match read.pattern.matches {
            _ if loads && !any(&|i| i.may_load) => "mayLoad",
            _ if stores && !any(&|i| i.may_store) => "mayStore",
            Match::Node { op: Op::Call, .. } if !any(&|i| i.kind == Kind::Call) => "isCall",
            Match::Node { op: Op::Return | Op::TailCall, .. }
                if !any(&|i| i.kind == Kind::Return) =>
            {
                "isReturn"
            }
            Match::Node { op: Op::Branch, .. } if !any(&|i| i.kind == Kind::Branch) => "isBranch",
            Match::Node { op: Op::Jump | Op::JumpIndirect, .. }
                if !any(&|i| i.kind == Kind::Jump) =>
            {
                "isBranch` and `isBarrier"
            }
            Match::Node { op: Op::Fence | Op::Trap, .. } if !any(&|i| i.side_effects) => {
                "hasSideEffects"
            }
            _ => return Ok(()),
        };
        Err(Mistake::Effect
            .at(read.owner, format!("this pattern needs an instruction that sets `{missing}`")))
    }

    pub(super) fn complex_pattern(&self, def: Def<'a>) -> Checked<ComplexPattern> {
        let hook: &str = def.get("Hook")?;
        if syn::parse_str::<syn::Ident>(hook).map_or(true, |name| name != hook) {
            return Err(def.error(format!("`{hook}` is not the name of a Rust function")));
        }
        Ok(ComplexPattern {
            name: keep_str(def.name()),
            origin: self.origin(def).leak(),
            hook: keep_str(hook),
            results: def.get("NumResults")?,
            mutating: def.get("Mutating")?,
        })
    }
}

/// The strongest atomic operation that the pattern of `owner` will do for.
fn ordering(owner: Def, matches: &Match) -> Checked<Ordering> {
    let name: &str = if owner.is_a("Pattern") { owner.get("Ordering")? } else { "seq_cst" };
    let Some(ordering) = Ordering::named(name) else {
        let names = Ordering::ALL.map(|own| own.1).join(", ");
        return Err(owner.error(format!("`Ordering` must be one of {names}")));
    };
    let is_atomic = matches!(
        matches,
        Match::Node { op: Op::AtomicLoad | Op::AtomicStore | Op::CmpXchg | Op::Fence, .. }
    );
    if ordering != Ordering::Sequential && !is_atomic {
        return Err(owner.error("only a pattern for an atomic operation has an `Ordering`"));
    }
    Ok(ordering)
}
