//! Inline assembly: gives each operand a register or a text, as its constraint asks.
//!
//! All of it is taken to be volatile, to access memory, and to overwrite the flags.

use tdc_tables::{ClassId, Op, Reg, Role, Ty, Wanted};

use super::function::Reader;
use super::lexer::unescape;
use super::template::Shown;
use crate::dag::{Access, Alignment, Data, Manner, NodeId, Nodes, Passed, Site};
use crate::error::{Fault, Result};
use crate::objects::{Assembly, Holder};

/// What front ends put in clobber lists that is no register.
const STATES: [&str; 6] = ["memory", "cc", "ccr", "flags", "fpsr", "dirflag"];

/// One statement, as far as it has been read.
#[derive(Default)]
struct Statement {
    assembly: Assembly,
    shown: Vec<Shown>,
    /// The types of the results' registers, and the values of the other operands.
    results: Vec<Ty>,
    inputs: Nodes,
}

impl Reader<'_, '_> {
    pub(super) fn assembly(
        &mut self,
        template: &str,
        constraints: &str,
        site: &Site,
    ) -> Result<Nodes> {
        if template.trim().is_empty()
            && constraints
                .split(',')
                .all(|code| !code.contains('{') || STATES.iter().any(|state| code.contains(state)))
        {
            return self.empty_assembly(constraints, site);
        }
        let wanted = Passed::elements(&site.prototype.results).collect::<Vec<_>>();
        let mut values = site.values.iter();
        let (mut own, mut later) = (Statement::default(), Vec::new());
        // Results come first among the operands, wherever their constraints are.
        for code in constraints.split(',').filter(|code| !code.is_empty()) {
            if let Some(name) = code.strip_prefix('~').map(|name| name.trim_matches(['{', '}'])) {
                own.assembly.clobbers.extend(
                    (!STATES.contains(&name))
                        .then(|| self.named_register(name))
                        .transpose()?
                        .map(|reg| self.cpu.tables[reg].storage),
                );
            } else if code.starts_with('=') && !code.contains('*') {
                let ty = *wanted.get(own.results.len()).ok_or_else(|| self.unsuited(code))?;
                let (holder, shown, held) =
                    self.holder(code, ty)?.ok_or_else(|| self.unsuited(code))?;
                own.shown.push(Shown::Register(own.results.len(), shown));
                own.assembly
                    .operands
                    .push((holder, if code.contains('&') { Role::EarlyDef } else { Role::Def }));
                own.results.push(held);
            } else {
                later.push((
                    own.shown.len(),
                    code,
                    *values.next().ok_or_else(|| self.unsuited(code))?,
                ));
                own.shown.push(Shown::Number(0));
            }
        }
        if own.results.len() != wanted.len() || values.next().is_some() {
            return Err(self.fault("the constraints do not agree with the operands"));
        }
        for (place, code, value) in later {
            own.shown[place] = self.input(&mut own, code, value)?;
        }
        let template = String::from_utf8(unescape(template).into())
            .map_err(|_| self.fault("the assembly is not UTF-8"))?;
        own.assembly.size = self.greatest_size(&template);
        own.assembly.fragments = self.fragments(&template, &own.shown)?;

        let index = u16::try_from(self.objects.assemblies.len())
            .map_err(|_| self.fault("a function has too much inline assembly"))?;
        self.objects.assemblies.push(own.assembly);
        let mut site =
            Site { values: own.inputs, manner: Manner::Assembly(index), ..Site::default() };
        site.prototype.results = own.results.into_iter().map(Passed::scalar).collect();
        let results = self.emit_site(Op::Assembly, &[], site);
        Ok(results.into_iter().zip(wanted).map(|(held, ty)| self.recast(held, ty)).collect())
    }

    fn unsuited(&self, code: &str) -> Fault {
        self.fault(format!("the target has no constraint `{code}` for this operand"))
    }

    fn named_register(&self, name: &str) -> Result<Reg> {
        let is_named = |own: &str| {
            own.trim_start_matches('%').eq_ignore_ascii_case(name.trim_start_matches('%'))
        };
        let mut all = self.cpu.tables.registers.registers.iter();
        let index = all.position(|own| {
            is_named(own.name) || own.other_names.iter().any(|other| is_named(other))
        });
        index
            .map(|index| Reg(index as u16))
            .ok_or_else(|| self.fault(format!("the target has no register `{name}`")))
    }

    /// What the letters of `code` stand for.
    fn meanings(&self, code: &str) -> Vec<Wanted> {
        let (mut rest, mut all) = (code, Vec::new());
        while !rest.is_empty() {
            // `^` comes before a name of two letters.
            let (skipped, length) = if rest.starts_with('^') { (1, 3) } else { (0, 1) };
            let (letter, after) = rest.split_at(rest.ceil_char_boundary(length));
            let known = self
                .cpu
                .tables
                .assembly
                .constraints
                .iter()
                .filter(|own| self.cpu.has(own.requires));
            all.extend(
                known
                    .filter(|own| {
                        own.letter == &letter[skipped..]
                            || matches!((letter, own.letter), ("g" | "X", "r" | "m") | ("p", "r"))
                    })
                    .map(|own| own.wants),
            );
            rest = after;
        }
        all
    }

    /// The register for a `ty`, the class that it is shown in, and the type that it holds.
    fn holder(&self, code: &str, ty: Ty) -> Result<Option<(Holder, ClassId, Ty)>> {
        let (tables, mut choices) = (self.cpu.tables, Vec::new());
        let mut classes = (0..tables.registers.classes.len() as u16).map(ClassId);
        if let Some((_, name)) = code.split_once('{') {
            let reg = self.named_register(name.trim_end_matches('}'))?;
            let storage = tables[reg].storage;
            let shown = classes.clone().find(|&class| tables[class].members.contains(&reg));
            let views = classes.filter(|&class| self.cpu.view(class, storage).is_some());
            choices.extend(views.filter_map(|class| Some((Holder::Fixed(storage), class, shown?))));
        } else {
            choices.extend(self.meanings(code).into_iter().filter_map(|wants| match wants {
                Wanted::Register { class, shown } => Some((Holder::Class(class), class, shown)),
                _ => None,
            }));
            let home =
                classes.find(|&class| tables[class].types.contains(self.cpu.parts(ty.to_int()).0));
            choices.extend(
                home.filter(|_| choices.is_empty() && code.contains('r'))
                    .map(|class| (Holder::Class(class), class, class)),
            );
        }
        // A class of its own type is best, and then the narrowest that has room.
        let typed = choices.into_iter().flat_map(|(holder, class, shown)| {
            tables[class].types.iter().map(move |held| (holder, shown, held))
        });
        Ok(typed
            .filter(|choice| choice.2.bits() >= ty.bits() && self.cpu.holds(choice.2))
            .min_by_key(|choice| (choice.2 != ty, choice.2.bits())))
    }

    fn input(&mut self, own: &mut Statement, code: &str, mut value: NodeId) -> Result<Shown> {
        let ty = self.dag[value].ty;
        let meanings = self.meanings(code);
        let is_address = code.contains('*');
        let has = |letters: &str| {
            !is_address
                && !code.contains(['{', '^'])
                && code.contains(|letter| letters.contains(letter))
        };
        let fits = |number: i64| {
            meanings.iter().any(|wants| match *wants {
                Wanted::Immediate(id) => self.cpu.tables[id].fit(number).is_some(),
                _ => false,
            })
        };
        match (
            self.dag.constant(value),
            self.dag.with_constant(value, Op::Add).unwrap_or((value, 0)),
        ) {
            (Some(number), _)
                if has("ingX") || !is_address && fits(number) || has("zZJ") && number == 0 =>
            {
                return Ok(Shown::Number(if ty == Ty::Int(1) { number & 1 } else { number }));
            }
            (_, (base, offset))
                if let (Data::Symbol { symbol, .. }, true) = (self.dag[base].data, has("isSX")) =>
            {
                return Ok(Shown::Symbol(symbol, offset as i32));
            }
            _ => {}
        }
        let index = own.assembly.operands.len();
        let (operand, shown) = if let Ok(tied) = code.parse::<usize>() {
            let Some(&Shown::Register(result, shown)) = own.shown.get(tied).filter(
                |shown| matches!(shown, Shown::Register(result, _) if *result < own.results.len()),
            ) else {
                return Err(self.unsuited(code));
            };
            let (holder, role) = &mut own.assembly.operands[result];
            (*role, value) = (Role::Def, self.recast(value, own.results[result]));
            (
                (
                    *holder,
                    if let Holder::Class(_) = holder {
                        Role::Tied(result as u8)
                    } else {
                        Role::Use
                    },
                ),
                Shown::Register(index, shown),
            )
        } else if !is_address && let Some((holder, shown, held)) = self.holder(code, ty)? {
            value = self.recast(value, held);
            ((holder, Role::Use), Shown::Register(index, shown))
        } else {
            let Some(&Wanted::Memory { base, before, after }) =
                meanings.iter().find(|wants| matches!(wants, Wanted::Memory { .. }))
            else {
                return Err(self.unsuited(code));
            };
            if !is_address {
                let alignment = self.cpu.temporary_alignment(ty.bytes());
                let slot = self.local_object(ty.bytes().into(), alignment)?;
                self.node(
                    Op::Store,
                    Ty::Void,
                    &[value, slot],
                    Data::Memory(Access::plain(ty, Alignment::of(alignment.into()))),
                );
                value = slot;
            }
            ((Holder::Class(base), Role::Use), Shown::Memory(index, base, [before, after]))
        };
        own.assembly.operands.push(operand);
        own.inputs.push(value);
        Ok(shown)
    }

    /// Assembly without instructions is a barrier to the optimiser. An output that is tied to an
    /// input has its value.
    fn empty_assembly(&mut self, constraints: &str, site: &Site) -> Result<Nodes> {
        let types = Passed::elements(&site.prototype.results);
        let mut outputs: Nodes =
            types.map(|ty| self.node(Op::Undef, ty, &[], Data::None)).collect();
        let has_argument = |code: &&str| !code.starts_with(['~', '=']) || code.starts_with("=*");
        for (code, &value) in constraints.split(',').filter(has_argument).zip(&site.values) {
            // A tie counts all outputs, but those in memory are not among the results.
            let tie = code.split('|').next().and_then(|first| first.parse::<usize>().ok());
            let direct = |index| {
                constraints.split(',').take(index).filter(|code| !code.starts_with("=*")).count()
            };
            match tie.and_then(|index| outputs.get_mut(direct(index))) {
                Some(output) if self.dag[*output].ty == self.dag[value].ty => *output = value,
                None => {}
                _ => return Err(self.fault(format!("the constraint `{code}` is not supported"))),
            }
        }
        self.node(Op::Barrier, Ty::Void, &[], Data::None);
        Ok(outputs)
    }
}
