//! Rules other than patterns: expansions, library calls, recipes and peepholes.

use tdc_tables::*;
use tdlang::Def;

use super::emits::{Emitter, Holds, Mode, Names};
use super::tree::Tree;
use super::*;

impl<'a> Description<'a> {
    pub(super) fn expansion(&self, def: Def<'a>) -> Checked<Expansion> {
        let types = |tree: &Tree| {
            tree.def("ValueType").map_or(Ok(TypeSet::VALUES), |ty| value_type(ty).map(TypeSet::of))
        };
        let whole = Tree::field(def, "PatternToMatch")?;
        let root = whole.def("ValueType").and(whole.children.first()).unwrap_or(&whole);
        let plain =
            root.children.iter().all(|child| child.children.is_empty() && child.name.is_some());
        let (Some(node), Some(first), true) = (root.def("SDNode"), root.children.first(), plain)
        else {
            return Err(def.error("an expansion matches one operation on named operands"));
        };
        let op = operation(node)?;
        root.expect_children(def, op.shape().arity())?;
        let mut names = Names::fixed(def, &[]);
        for child in &root.children {
            names.bind(child.name, Holds::Value)?;
        }
        Ok(Expansion {
            origin: self.origin(def).leak(),
            op,
            types: types(&whole)?,
            from: types(first)?,
            if_legal: list(def, "IfLegal", operation)?,
            result: self.expr(&names, &Tree::field(def, "Result")?)?,
            requires: self.requires(def)?,
        })
    }

    pub(super) fn libcall(&self, def: Def<'a>) -> Checked<Libcall> {
        let op = operation(def.get("Operation")?)?;
        let test = def.get::<Option<Def>>("Test")?.map(operation).transpose()?;
        if op.is_compare() != test.is_some_and(|test| test.shape() == Shape::IntCompare) {
            return Err(def.error(
                "a comparison, and nothing else, needs an integer comparison as its `Test`",
            ));
        }
        let ty = if op.is_compare() { Ty::Void } else { value_type(def.get("ResultType")?)? };
        let signature = Signature { op, ty, from: value_type(def.get("OperandType")?)? };
        Ok(Libcall {
            signature,
            name: keep_str(def.get("Name")?),
            test,
            tested: def.get::<Option<Def>>("TestedType")?.map(value_type).transpose()?,
            convention: keep_str(def.get("Convention")?),
            skipped_results: def.get("SkippedResults")?,
        })
    }

    pub(super) fn intrinsic(&self, def: Def<'a>) -> Checked<Intrinsic> {
        let expansion = def.get::<Option<tdlang::Dag>>("Expansion")?.map(|_| {
            self.expr(&Names::fixed(def, &["a", "b", "c"]), &Tree::field(def, "Expansion")?)
        });
        Ok(Intrinsic {
            name: keep_str(def.get("Name")?),
            expansion: expansion.transpose()?,
            is_pairwise: def.get("IsPairwise")?,
            is_pure: def.get("IsPure")?,
            lanewise_operands: def.get("LanewiseOperands")?,
            interleaves: match def.is_a("Interleaved") {
                true => Some((operation(def.get("Access")?)?, def.get("Ways")?)),
                false => None,
            },
            assembly: if def.is_a("AssemblyIntrinsic") {
                Some((keep_str(def.get("Template")?), keep_str(def.get("Constraints")?)))
            } else {
                None
            },
        })
    }

    pub(super) fn recipe(&self, def: Def<'a>) -> Checked<Recipe> {
        let job = match def.get("Job")? {
            "copy" => Job::Copy,
            "add-offset" => Job::AddOffset,
            "spill" => Job::Spill,
            "reload" => Job::Reload,
            "save" => Job::Save,
            "restore" => Job::Restore,
            "save-multiple" => Job::SaveMultiple,
            "restore-multiple" => Job::RestoreMultiple,
            "push" => Job::Push,
            "pop" => Job::Pop,
            "enter" => Job::Enter,
            "leave" => Job::Leave,
            "sign-return" => Job::SignReturn,
            "check-return" => Job::CheckReturn,
            "call-target" => Job::CallTarget,
            "jump-target" => Job::JumpTarget,
            "nothing" => Job::Nothing,
            "vacate" => Job::Vacate,
            other => return Err(def.error(format!("there is no job `{other}`"))),
        };
        let mut names = Names::fixed(def, &[]);
        for &name in job.parameters() {
            let holds = match name {
                "offset" | "size" => Holds::Number,
                "regs" => Holds::Value,
                _ => Holds::Register,
            };
            names.bind(Some(name), holds)?;
        }
        let mut emitter = Emitter::new(self, names, Mode::Allocated)?;
        let emits = emitter.emit(&Tree::field(def, "Result")?, None)?;
        let only = def.get::<Option<Def>>("Only")?.map(|register| self.storage(register));
        Ok(Recipe { origin: self.origin(def).leak(), job, only, emits, requires: emitter.requires })
    }

    /// A slot has the size of the first instruction that does nothing.
    pub(super) fn size_delay_slots(&mut self, recipes: &[Recipe]) {
        let first =
            recipes.iter().find(|recipe| recipe.job == Job::Nothing).map(|recipe| recipe.emits);
        let Some(Emit::Instruction(id, _)) = first else { return };
        let bytes = self.instructions[id.index()].least_size;
        for own in self.instructions.iter_mut().filter(|own| own.has_delay_slot) {
            own.slot_bytes = bytes;
        }
    }

    /// How often an instruction or an alternative has `operand` in a role that `counts`.
    fn mentions(&self, step: &Emit, operand: Emit, counts: fn(Role) -> bool) -> usize {
        let form = match *step {
            Emit::Instruction(id, _) => self.instructions[id.index()].form,
            Emit::Alternative(id, _) => self.alternatives[id.index()].form,
            _ => return 0,
        };
        let each = form.operands.iter().zip(step.arguments());
        each.map(|(spec, own)| {
            usize::from(*own == operand && counts(spec.role)) + self.mentions(own, operand, counts)
        })
        .sum()
    }

    pub(super) fn peephole(&self, def: Def<'a>) -> Checked<Peephole> {
        let (occasion, given): (_, &[_]) = if def.is_a("Predicated") {
            (Occasion::Predicating, &["if"])
        } else if def.is_a("ShorterBranch") {
            (Occasion::Branching, &[])
        } else if def.is_a("ShorterCall") {
            (Occasion::Calling, &[])
        } else if def.is_a("ForwardingBranch") {
            (Occasion::Forwarding, &[])
        } else if def.is_a("Pushing") {
            (Occasion::Pushing, &[])
        } else if def.is_a("Unfold") {
            (Occasion::Unfolding, &[])
        } else if def.is_a("Borrowing") {
            (Occasion::Joining, &["spare"])
        } else {
            (if def.is_a("Shorter") { Occasion::Shortening } else { Occasion::Joining }, &[])
        };
        let mut old = Emitter::new(self, Names::fixed(def, given), Mode::Recognise)?;
        let matches = match old.emit(&Tree::field(def, "PatternToMatch")?, None)? {
            Emit::Sequence(steps) => steps,
            single => keep(vec![single]),
        };
        let mut new = Emitter::new(self, old.names, Mode::Allocated)?;
        let emits = new.emit(&Tree::field(def, "Result")?, None)?;
        let spoils = self.storage_list(def, "Spoils")?;
        if !spoils.is_empty() && occasion != Occasion::Joining {
            return Err(def.error("only a plain `Peephole` can have `Spoils`"));
        } else if spoils.iter().any(|reg| self.registers[reg.index()].reserved) {
            return Err(def.error("a reserved register is never dead, so no rule `Spoils` one"));
        }
        let was_written = |reg: Reg| {
            let names_it = |step| self.mentions(step, Emit::Register(reg), Role::writes) > 0;
            old.defs.contains(&reg) || matches.iter().any(names_it)
        };
        let mut extra = new.defs.iter().filter(|reg| !was_written(**reg) && !spoils.contains(reg));
        let is_flags = |reg: &&Reg| self.classes.iter().all(|class| !class.members.contains(reg));
        let spoils_flags = extra.clone().any(|reg| is_flags(&reg)) || def.get("AltersFlags")?;
        let is_one_pseudo = matches!(matches, [Emit::Instruction(id, _)] if self.instructions[id.index()].is_pseudo);
        if occasion == Occasion::Unfolding && !is_one_pseudo {
            return Err(def.error("an `Unfold` matches one `Pseudo`"));
        } else if matches.is_empty() {
            return Err(def.error("a rule must match some instruction"));
        } else if let Some(extra) = extra.find(|reg| match occasion {
            // Several instructions may put a register back, as a push and a pop do.
            Occasion::Unfolding => new.defs.iter().filter(|own| own == reg).count() == 1,
            _ => !is_flags(reg),
        }) {
            let name = self.registers[extra.index()].name;
            return Err(def.error(format!(
                "the result writes `{name}`, which the matched instructions preserve"
            )));
        }
        let drops_result = match matches[0] {
            Emit::Instruction(id, &[Emit::Slot(first), ..]) => {
                // What is left out altogether is shown to do nothing.
                let is_left_out = emits == Emit::Sequence(&[]) && matches.len() == 1;
                self.instructions[id.index()].form.results() > 0
                    && !emits.has(Emit::Slot(first))
                    && !is_left_out
                    && occasion != Occasion::Unfolding
            }
            _ => false,
        };
        if drops_result && !matches!(occasion, Occasion::Joining | Occasion::Forwarding) {
            return Err(def.error("only a plain `Peephole` can leave out an instruction's result"));
        }
        let dropped = matches[0].arguments().first().filter(|_| drops_result);
        let reads = matches[1..]
            .iter()
            .map(|step| dropped.map_or(0, |&own| self.mentions(step, own, Role::reads)));
        Ok(Peephole {
            occasion,
            drops_result,
            reads_of_dropped: reads.sum::<usize>().min(255) as u8,
            takes_spare: def.is_a("Borrowing"),
            spares_volatile: def.get("SparesVolatile")?,
            keeps_accesses: def.get("KeepsAccesses")?,
            spoils_flags,
            spoils,
            alignment: alignment(def, "Alignment")?,
            origin: self.origin(def).leak(),
            matches,
            guards: keep(self.conditions(&new.names, "When")?),
            emits,
            slots: new.names.count(),
            requires: new.requires.and(old.requires),
        })
    }
}
