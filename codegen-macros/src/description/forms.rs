//! Instructions and alternatives: their operands, syntax and bits, which must all agree.

use tdc_tables::*;
use tdlang::{Bit, Dag, Def};

use super::emits::{Emitter, Mode, Names};
use super::tree::Tree;
use super::*;

impl<'a> Description<'a> {
    pub(super) fn read_forms(&mut self) -> Stage<()> {
        let alternatives = self.each("Alternative", |d, def| Ok((def, d.alternative(def))))?;
        let instructions = self.each("Instruction", |d, def| Ok((def, d.instruction(def))))?;
        for (def, read) in alternatives {
            let alternative =
                read.unwrap_or_else(|mistake| Alternative::plain(self.set_aside(def, mistake)));
            self.alternatives.push(alternative);
        }
        for (def, read) in instructions {
            let instruction =
                read.unwrap_or_else(|mistake| Instruction::plain(self.set_aside(def, mistake)));
            self.instructions.push(instruction);
        }
        for pair in self.sound("Opposites", Description::opposites) {
            for (this, other) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                let (index, other) = (usize::from(self.index(this)), self.index(other));
                if this.is_a("Instruction") {
                    self.instructions[index].opposite = Some(InstructionId(other));
                } else {
                    self.alternatives[index].opposite = Some(AlternativeId(other));
                }
            }
        }
        self.sound("Form", Description::check_forwarding);
        Ok(())
    }

    /// Notes a form's mistake, and gives a placeholder.
    fn set_aside(&mut self, def: Def<'a>, mistake: Diagnostic) -> Form {
        self.note(Mistake::Form.claim(mistake));
        self.broken.insert(def);
        Form { name: keep_str(def.name()), ..Form::NONE }
    }

    /// The form, unless it has a mistake.
    pub(super) fn sound_form(&self, def: Def) -> Checked<Form> {
        if self.broken.contains(&def) { Err(def.error(CONSEQUENCE)) } else { Ok(self.form_of(def)) }
    }

    pub(super) fn form_of(&self, def: Def) -> Form {
        let index = usize::from(self.index(def));
        if def.is_a("Instruction") {
            self.instructions[index].form
        } else {
            self.alternatives[index].form
        }
    }

    pub(super) fn form_mut(&mut self, def: Def) -> &mut Form {
        let index = usize::from(self.index(def));
        if def.is_a("Instruction") {
            &mut self.instructions[index].form
        } else {
            &mut self.alternatives[index].form
        }
    }

    fn check_forwarding(&self, def: Def<'a>) -> Checked<()> {
        let Some(other) = def.get::<Option<Def>>("Forwarding")? else { return Ok(()) };
        let (own, others) = (self.sound_form(def)?.operands, self.sound_form(other)?.operands);
        let mut changed = own.iter().zip(others).filter(|(a, b)| (a.ty, a.role) != (b.ty, b.role));
        let forwards_one = changed
            .next()
            .is_some_and(|(a, b)| (a.ty, a.role, b.role) == (b.ty, Role::Use, Role::Forwarded));
        let is_alike =
            own.len() == others.len() && def.is_a("Instruction") == other.is_a("Instruction");
        (forwards_one && is_alike && changed.next().is_none()).then_some(()).ok_or_else(|| {
            def.error(format!(
                "`{}` must have the same operands, with one `@forwarded`",
                other.name()
            ))
        })
    }

    fn forwarding(&self, def: Def) -> Checked<Option<u16>> {
        Ok(def.get::<Option<Def>>("Forwarding")?.map(|other| self.index(other)))
    }

    fn opposites(&self, def: Def<'a>) -> Checked<[Def<'a>; 2]> {
        let pair: [Def; 2] = [def.get("First")?, def.get("Second")?];
        pair.iter().try_for_each(|&def| self.sound_form(def).map(drop))?;
        let shapes = pair.map(|def| (def.is_a("Instruction"), self.form_of(def).operands));
        if shapes[0] == shapes[1] {
            Ok(pair)
        } else {
            Err(def.error("opposites must have the same operands"))
        }
    }

    fn alternative(&self, def: Def<'a>) -> Checked<Alternative> {
        let form = self.form(def, "Bits", &bits_of(def, "Bits")?)?;
        let displaces = Tree::list(def, "Pattern")?.iter().any(|tree| tree.is("displace"));
        let kinds: Vec<_> = form.operands.iter().map(|operand| self.kind(operand.ty)).collect();
        if displaces && !matches!(kinds[..], [OperandKind::Register(_), OperandKind::Immediate(_)])
        {
            return Err(def.error(
                "an alternative that matches `displace` has a register and then an offset",
            ));
        }
        let part = |field| encoding(def, field, &self.words_of(def, field)?, &names(form.operands));
        let (extension, prefix) = (part("Extension")?, part("Prefix")?);
        if extension.width % 8 != 0 || prefix.width % 8 != 0 {
            return Err(def.error("an extension or a prefix must be whole bytes"));
        }
        Ok(Alternative {
            form,
            value: None,
            extension,
            prefix,
            prefix_relocation: self.relocation_id(def, "PrefixRelocation")?,
            forwarding: self.forwarding(def)?.map(AlternativeId),
            opposite: None,
            displaces,
            is_read_only: def.get("isReadOnly")?,
        })
    }

    fn instruction(&self, def: Def<'a>) -> Checked<Instruction> {
        let chunks: Vec<Def> = def.get("Chunks")?;
        let (form, layout, least_size) = if chunks.is_empty() {
            let form = self.form(def, "Inst", &self.words_of(def, "Inst")?)?;
            (form, None, form.bits.width / 8)
        } else {
            let joined = self.join_chunks(def, &chunks)?;
            (self.form(def, "Chunks", &joined.bits)?, joined.layout, joined.least_size)
        };
        let is_pseudo = def.is_a("Pseudo");
        if is_pseudo && form.bits.width > 0 {
            return Err(def.error("a `Pseudo` has no bits"));
        } else if !is_pseudo && form.bits.width == 0 || form.bits.width % 8 != 0 {
            return Err(def.error(
                "an instruction needs a field `bits<N> Inst` of whole bytes, or else of words of \
                 the target's `CodeBits`",
            ));
        }
        let kind = match (def.get("isCall")?, def.get("isReturn")?, def.get("isBranch")?) {
            (true, ..) => Kind::Call,
            (_, true, _) => Kind::Return,
            (.., true) if def.get("isBarrier")? => Kind::Jump,
            (.., true) => Kind::Branch,
            _ => Kind::Plain,
        };
        let predicate = form.operands.iter().position(|operand| {
            matches!(
                self.kind(operand.ty),
                OperandKind::Choice { purpose: Purpose::Predicate { .. }, .. }
            )
        });
        let has_delay_slot = def.get("hasDelaySlot")? || def.get("AnnulsSlot")?;
        if has_delay_slot
            && (kind == Kind::Plain
                || is_pseudo
                || self.records.defs_of("Packets").next().is_some())
        {
            return Err(def.error(
                "only a real branch, call or return has a delay slot, and none in a packet",
            ));
        }
        let announces: Vec<bool> = def.get("Announces")?;
        if !announces.is_empty() && (!announces[0] || form.operands.len() != 1) {
            return Err(def.error(
                "an instruction that announces others has the condition of the first \
                 as its only operand",
            ));
        }
        let table = match def.is_a("InlineTableJump") {
            true => Some((def.get("TableEntryBytes")?, def.get("TableScale")?)),
            false => None,
        };
        if let Some((bytes, scale)) = table {
            let is_index = |spec: &&OperandSpec| self.kind(spec.ty).default().is_none();
            let indices = Vec::from_iter(form.operands.iter().filter(is_index));
            let is_plain = kind == Kind::Jump
                && !has_delay_slot
                && matches!(indices[..], [only] if only.role == Role::Use && self.kind(only.ty).class().is_some());
            if !is_plain || !matches!((bytes, scale), (1 | 2 | 4, 1 | 2 | 4)) {
                return Err(def.error(
                    "an `InlineTableJump` is a jump with no delay slot that reads one register, \
                     and its entries and its scale are 1, 2 or 4 bytes",
                ));
            }
        }
        Ok(Instruction {
            table,
            form,
            layout,
            least_size,
            predicate: predicate.map(|index| index as u8),
            announces: keep(announces),
            forwarding: self.forwarding(def)?.map(InstructionId),
            is_late: def.get("isLate")?,
            flushes_floats: def.get("FlushesFloats")?,
            joins_parts: is_pseudo && def.get("JoinsParts")?,
            is_assembler_only: def.get("isAsmParserOnly")?,
            is_pseudo,
            has_delay_slot,
            annuls_slot: def.get("AnnulsSlot")?,
            slot_bytes: 0,
            forwards_by_distance: def.get("ForwardsByDistance")?,
            kind,
            may_load: def.get("mayLoad")?,
            may_store: def.get("mayStore")?,
            side_effects: def.get("hasSideEffects")?,
            schedule_class: self.index(def.get::<Option<Def>>("Sched")?.ok_or_else(|| {
                Mistake::NoSchedule.at(def, format!("`{}` has no schedule class", def.name()))
            })?),

            opposite: None,
            longer: def
                .get::<Option<Def>>("Longer")?
                .map(|longer| InstructionId(self.index(longer))),
        })
    }

    /// The bits of some words of code, as they lie in a file.
    pub(super) fn words_of(&self, def: Def<'a>, field: &str) -> Checked<Vec<Bit<'a>>> {
        let (bits, word, unit) =
            (bits_of(def, field)?, self.code_bits, 8 * self.code_unit as usize);
        if word == unit {
            return Ok(bits);
        } else if !bits.len().is_multiple_of(word) || bits.len() / word * unit > 128 {
            let most = 128 / unit;
            return Err(def.error(format!("`{field}` must be up to {most} words of {word} bits")));
        }
        let mut padded = Vec::new();
        for own in bits.chunks(word) {
            padded.extend_from_slice(own);
            padded.resize(padded.len() + unit - word, Bit::Known(false));
        }
        Ok(padded)
    }

    /// `field` is what the def calls its `bits`.
    fn form(&self, def: Def<'a>, field: &str, bits: &[Bit]) -> Checked<Form> {
        let mut operands = Vec::new();
        if def.is_a("Instruction") {
            self.operand_list(def, def.get("OutOperandList")?, Role::Def, &mut operands)?;
        }
        self.operand_list(def, def.get("InOperandList")?, Role::Use, &mut operands)?;
        self.constrain(def, &mut operands)?;
        let variants = list(def, "Variants", |own| {
            let when =
                self.expr(&Names::fixed(def, &names(&operands)), &Tree::field(own, "When")?)?;
            Ok((own.get("Value")?, when))
        })?;
        if variants.last().is_some_and(|last| !all_hold(&[last.1], &|_| None)) {
            return Err(def.error("the last of the `Variants` must have no condition"));
        }
        let mut fields = names(&operands);
        fields.extend((!variants.is_empty()).then_some("variant"));
        Ok(Form {
            name: keep_str(def.name()),
            origin: self.origin(def).leak(),
            syntax: keep(self.syntax(def, &operands)?),
            bits: encoding(def, field, bits, &fields)?,
            variants,
            defs: self.storage_list(def, "Defs")?,
            uses: self.storage_list(def, "Uses")?,
            valid: keep(self.conditions(&Names::fixed(def, &names(&operands)), "Valid")?),
            operands: keep(operands),
            requires: self.requires(def)?,
            relocation: self.relocation_id(def, "Relocation")?,
            is_special_case: def.is_a("SpecialCase"),
            semantics: None,
            is_partial: false,
        })
    }

    /// A pseudo-instruction is shown by its name, in messages. So is an abbreviation, at first.
    fn syntax(&self, def: Def, operands: &[OperandSpec]) -> Checked<Vec<Piece>> {
        if def.is_a("Pseudo") || def.is_a("Abbreviation") {
            let mut pieces = vec![Piece::Text(keep_str(def.name()))];
            for index in 0..operands.len() as u8 {
                pieces.extend([
                    Piece::Text(if index == 0 { " " } else { ", " }),
                    Piece::Operand(index),
                ]);
            }
            return Ok(pieces);
        }
        let pieces = pieces(def, operands)?;
        for piece in &pieces {
            if let &Piece::UnlessZero(index) = piece
                && let spec = operands[usize::from(index)]
                && !matches!(self.kind(spec.ty), OperandKind::Immediate(range) if range.fits(0))
            {
                return Err(def.error(format!("`${}` is no number that can be 0", spec.name)));
            }
            let &Piece::Part(index, part) = piece else { continue };
            let spec = operands[usize::from(index)];
            let members =
                self.kind(spec.ty).class().map(|class| self.classes[class.index()].members);
            let has_part = |reg: &Reg| self.registers[reg.index()].parts.len() > part.into();
            if !members.is_some_and(|members| members.iter().all(has_part)) {
                return Err(def.error(format!("`${}` need not have a part {part}", spec.name)));
            }
        }
        for (operand, index) in operands.iter().zip(0..) {
            let is_known = matches!(operand.role, Role::Tied(_))
                || matches!(self.kind(operand.ty), OperandKind::Register(class) if self.classes[class.index()].members.len() == 1);
            let shows = |piece: &Piece| matches!(*piece, Piece::Operand(own) | Piece::UnlessZero(own) | Piece::Part(own, _) if own == index);
            if !is_known && !pieces.iter().any(shows) {
                return Err(def.error(format!("the syntax does not show `${}`", operand.name)));
            }
        }
        Ok(pieces)
    }

    fn relocation_id(&self, def: Def, field: &str) -> Checked<Option<RelocationId>> {
        Ok(def.get::<Option<Def>>(field)?.map(|relocation| RelocationId(self.index(relocation))))
    }

    pub(super) fn alias(&self, def: Def<'a>) -> Checked<Alias> {
        let mut operands = Vec::new();
        self.operand_list(def, def.get("InOperandList")?, Role::Use, &mut operands)?;
        let mut emitter = Emitter::new(self, Names::fixed(def, &names(&operands)), Mode::Assemble)?;
        let result = emitter.emit(&Tree::field(def, "Result")?, None)?;
        let meant = match result {
            Emit::Instruction(id, _) => self.instructions[id.index()].form,
            Emit::Alternative(id, _) => self.alternatives[id.index()].form,
            _ => return Err(def.error("an alias stands for one instruction or alternative")),
        };
        let form = Form {
            origin: self.origin(def).leak(),
            syntax: keep(self.syntax(def, &operands)?),
            valid: keep(self.conditions(&emitter.names, "When")?),
            operands: keep(operands),
            requires: emitter.requires,
            bits: Encoding::NONE,
            variants: &[],
            ..meant
        };
        Ok(Alias { form, result, is_preferred: def.get("IsPreferred")? })
    }

    fn operand_list(
        &self,
        def: Def,
        list: Dag,
        role: Role,
        operands: &mut Vec<OperandSpec>,
    ) -> Checked<()> {
        for (value, name) in list.arguments() {
            let wanted = if role == Role::Def { "RegisterClass" } else { "Operand" };
            let ty = match value.to::<Def>() {
                Some(own) if own.is_a("Constrained") => Some(own.get("Registers")?),
                plain => plain,
            };
            let (Some(ty), Some(name)) = (ty.filter(|ty| ty.is_a(wanted)), name) else {
                return Err(def.error(format!("`{value}` must have the form `{wanted}:$name`")));
            };
            if operands.len() == MAX_OPERANDS {
                return Err(def.error(format!("there may be at most {MAX_OPERANDS} operands")));
            } else if operands.iter().any(|operand| operand.name == name) {
                return Err(def.error(format!("there are two operands named `${name}`")));
            }
            operands.push(OperandSpec {
                name: keep_str(name),
                ty: OperandId(self.index(ty)),
                role,
                follows: value.to::<Def>().is_some_and(|own| own.is_a("Next")),
            });
            let is_alike = |own: &OperandSpec| {
                self.kind(own.ty) == self.kind(OperandId(self.index(ty))) && own.role == role
            };
            if let [earlier @ .., OperandSpec { follows: true, .. }] = &operands[..]
                && !earlier.last().is_some_and(is_alike)
            {
                return Err(def.error(format!("`${name}` must come after an operand of its class")));
            }
        }
        Ok(())
    }

    fn constrain(&self, def: Def, operands: &mut [OperandSpec]) -> Checked<()> {
        let text: &str = def.get("Constraints")?;
        let mut constraints: Vec<String> =
            text.split(',').map(|part| part.trim().to_owned()).collect();
        for field in ["OutOperandList", "InOperandList"].into_iter().filter(|field| def.has(field))
        {
            for (value, name) in def.get::<Dag>(field)?.arguments() {
                let Some((ty, name)) =
                    value.to::<Def>().filter(|ty| ty.is_a("Constrained")).zip(name)
                else {
                    continue;
                };
                constraints.push(match ty.get("Constraint")? {
                    "" => continue,
                    "=" => format!("${} = ${name}", operands[0].name),
                    tie if tie.starts_with('=') => format!("${} = ${name}", &tie[1..]),
                    role => format!("{role} ${name}"),
                });
            }
        }
        for constraint in constraints.iter().filter(|part| !part.is_empty()) {
            let find = |name: &str, role: Role| {
                let index = position(def, &names(operands), name.trim().trim_start_matches('$'))?;
                let operand = operands[usize::from(index)];
                let fits = operand.role == role
                    && matches!(self.kind(operand.ty), OperandKind::Register(_));
                fits.then_some(index).ok_or_else(|| {
                    def.error(format!("`{constraint}` cannot apply to `${}`", operand.name))
                })
            };
            let (index, role) = if let Some(name) = constraint.strip_prefix("@earlyclobber") {
                (find(name, Role::Def)?, Role::EarlyDef)
            } else if let Some(name) = constraint.strip_prefix("@update") {
                (find(name, Role::Use)?, Role::Update)
            } else if let Some(name) = constraint.strip_prefix("@forwarded") {
                (find(name, Role::Use)?, Role::Forwarded)
            } else if let Some((left, right)) = constraint.split_once('=') {
                let (result, operand) =
                    if find(left, Role::Def).is_ok() { (left, right) } else { (right, left) };
                (find(operand, Role::Use)?, Role::Tied(find(result, Role::Def)?))
            } else {
                return Err(def.error(format!("`{constraint}` is not a constraint")));
            };
            operands[usize::from(index)].role = role;
        }
        Ok(())
    }
}

fn names(operands: &[OperandSpec]) -> Vec<&'static str> {
    operands.iter().map(|operand| operand.name).collect()
}

fn position(def: Def, names: &[&str], name: &str) -> Checked<u8> {
    let unknown =
        || def.error(format!("there is no operand `${name}`")).suggest(name, names.iter().copied());
    Ok(names.iter().position(|&known| known == name).ok_or_else(unknown)? as u8)
}

fn pieces(def: Def, operands: &[OperandSpec]) -> Checked<Vec<Piece>> {
    let (mut rest, mut pieces): (&str, _) = (def.get("AsmString")?, Vec::new());
    while let Some((text, after)) = rest.split_once('$') {
        pieces.push(Piece::Text(keep_str(text)));
        let end =
            after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
        let (name, after) = after
            .strip_prefix('{')
            .and_then(|inner| inner.split_once('}'))
            .unwrap_or(after.split_at(end));
        let operand = |name| position(def, &names(operands), name);
        rest = after;
        pieces.push(match name.split_once(':') {
            _ if name.is_empty()
                && let Some((text, after)) =
                    after.strip_prefix('[').and_then(|inner| inner.split_once(']')) =>
            {
                rest = after;
                Piece::Optional(keep_str(text))
            }
            _ if name.is_empty() && after.starts_with('$') => {
                rest = &after[1..];
                Piece::Text("$")
            }
            Some((name, part)) if let Ok(part) = part.parse() => Piece::Part(operand(name)?, part),
            _ if let Some(name) = name.strip_suffix('?') => Piece::UnlessZero(operand(name)?),
            _ => Piece::Operand(operand(name)?),
        });
    }
    pieces.push(Piece::Text(keep_str(rest)));
    pieces.retain(|piece| !matches!(piece, Piece::Text("") | Piece::Optional("")));
    Ok(pieces)
}

/// A field that the def need not have.
pub(super) fn bits_of<'a>(def: Def<'a>, field: &str) -> Checked<Vec<Bit<'a>>> {
    let bits: Vec<Bit> = if def.has(field) { def.get(field)? } else { Vec::new() };
    if bits.len() > 128 {
        return Err(def.error(format!("`{field}` has more than 128 bits")));
    }
    Ok(bits)
}

fn encoding(def: Def, field: &str, bits: &[Bit], operands: &[&str]) -> Checked<Encoding> {
    let (encoding, unset) = partial_encoding(def, bits, operands)?;
    if unset == 0 {
        return Ok(encoding);
    }
    let first = unset.trailing_zeros();
    match bits[first as usize] {
        Bit::Of { field: other, .. } if other != field => {
            position(def, operands, other).map(|_| encoding)
        }
        _ => Err(Mistake::UnsetBit.at(def, format!("bit {first} of `{field}` is not set"))),
    }
}

/// The encoding, and which of its bits are not set.
pub(super) fn partial_encoding(
    def: Def,
    bits: &[Bit],
    operands: &[&str],
) -> Checked<(Encoding, u128)> {
    let (mut fixed, mut unset, mut fields) = (0, 0, Vec::<Field>::new());
    for (&bit, to) in bits.iter().zip(0..) {
        match bit {
            Bit::Known(bit) => fixed |= u128::from(bit) << to,
            Bit::Of { field, index } if operands.contains(&field) => {
                let (operand, from) = (position(def, operands, field)?, index as u8);
                match fields.last_mut() {
                    Some(run)
                        if (run.operand, run.from + run.width, run.to + run.width)
                            == (operand, from, to) =>
                    {
                        run.width += 1
                    }
                    _ => fields.push(Field { operand, from, to, width: 1 }),
                }
            }
            _ => unset |= 1 << to,
        }
    }
    Ok((Encoding { width: bits.len() as u8, fixed, fields: keep(fields) }, unset))
}
