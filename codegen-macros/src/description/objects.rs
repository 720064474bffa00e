//! The assembler's dialect, and what object files need: their header, modes and relocations.

use tdc_tables::*;
use tdlang::{Bit, Def};

use super::emits::Names;
use super::forms::{bits_of, partial_encoding};
use super::tree::Tree;
use super::*;

impl<'a> Description<'a> {
    pub(super) fn assembly(&self, target: Def<'a>) -> Stage<Assembly> {
        let text = |def: Def, field| def.get(field).map(keep_str);
        let directives = self.each("Directive", |d, def| {
            Ok(Directive {
                record: keep_str(def.name()),
                text: text(def, "Text")?,
                requires: d.requires(def)?,
                is_printed: def.get("IsPrinted")?,
                starts_function: def.get("StartsFunction")?,
                stack: match (def.get("SavesFeatures")?, def.get("RestoresFeatures")?) {
                    (false, false) => FeatureStack::Keep,
                    (true, false) => FeatureStack::Save,
                    (false, true) => FeatureStack::Restore,
                    (true, true) => {
                        return Err(def.error("a directive cannot both save and restore"));
                    }
                },
            })
        })?;
        let ignored = self.each("IgnoredDirective", |_, def| text(def, "Name"))?;
        let aliases = self.each("DirectiveAlias", |_, def| {
            Ok(DirectiveAlias {
                name: text(def, "Name")?,
                meaning: text(def, "Meaning")?,
                names_function: def.get("NamesFunction")?,
            })
        })?;
        let suffixes =
            self.each("SizeSuffix", |_, def| Ok((text(def, "Text")?, def.get("Bytes")?)))?;
        let number_prefixes =
            self.each("NumberPrefix", |_, def| match (text(def, "Text")?, def.get("Radix")?) {
                (prefix, radix @ 2..=36) if !prefix.is_empty() => Ok((prefix, radix)),
                _ => Err(def.error("a prefix needs some text, and a radix from 2 to 36")),
            })?;
        let constraints = self.each("Constraint", Description::constraint)?;
        let modifiers =
            self.each("Modifier", |d, def| Ok((text(def, "Letter")?, d.modifier(def)?)))?;
        let read = || {
            let word_size = target.get("WordSize")?;
            if ![1, 2, 4, 8].contains(&word_size) {
                return Err(target.error("`WordSize` must be 1, 2, 4 or 8"));
            }
            Ok(Assembly {
                type_prefix: text(target, "TypePrefix")?,
                around_inline: (
                    text(target, "BeforeInlineAssembly")?,
                    text(target, "AfterInlineAssembly")?,
                ),
                preamble: strings(target, "Preamble")?,
                dot_offset: target.get::<u8>("DotOffset")?.into(),
                directives: keep(directives),
                ignored_directives: keep(ignored),
                directive_aliases: keep(aliases),
                directives_need_dot: target.get("DirectivesNeedDot")?,
                line_comments: strings(target, "LineComments")?,
                default_alignment: alignment(target, "DefaultAlignment")?,
                operand_suffixes: strings(target, "OperandSuffixes")?,
                size_suffixes: keep(suffixes),
                comments: strings(target, "Comments")?,
                optional: text(target, "OptionalCharacters")?,
                number_prefixes: keep(number_prefixes),
                parentheses_address: target.get("ParenthesesAddress")?,
                word_size,
                aligns_in_bytes: target.get("AlignsInBytes")?,
                features: self.feature_bits(target, "AssemblerFeatures")?,
                function_alignment: alignment(target, "FunctionAlignment")?,
                constraints: keep(constraints),
                modifiers: keep(modifiers),
                immediate_prefix: text(target, "ImmediatePrefix")?,
                symbol_prefix: text(target, "SymbolPrefix")?,
            })
        };
        one(read())
    }

    fn modifier(&self, def: Def<'a>) -> Checked<Modifier> {
        Ok(if def.is_a("OperandModifier") {
            Modifier::View(self.class_id(def.get("Shown")?))
        } else if def.is_a("ValueModifier") {
            Modifier::Value(self.expr(&Names::fixed(def, &["v"]), &Tree::field(def, "Value")?)?)
        } else if def.is_a("ByteModifier") {
            Modifier::Byte(def.get("Byte")?)
        } else if def.is_a("ConstantSuffix") {
            Modifier::IfConstant(keep_str(def.get("Text")?))
        } else {
            match def.get("Part")? {
                "second" => Modifier::Second,
                "low" => Modifier::Low,
                "high" => Modifier::High,
                other => return Err(def.error(format!("a pair has no part `{other}`"))),
            }
        })
    }

    fn constraint(&self, def: Def<'a>) -> Checked<Constraint> {
        let class = |field| def.get(field).map(|class| self.class_id(class));
        let wants = if def.is_a("RegisterConstraint") {
            Wanted::Register { class: class("Registers")?, shown: class("Shown")? }
        } else if def.is_a("FlagConstraint") {
            Wanted::Flag { class: class("Registers")?, text: keep_str(def.get("Text")?) }
        } else if def.is_a("MemoryConstraint") {
            let parts = keep_str(def.get("Syntax")?).split_once("$base");
            let (before, after) = parts.ok_or_else(|| def.error("the syntax must show `$base`"))?;
            Wanted::Memory { base: class("Base")?, before, after }
        } else {
            Wanted::Immediate(OperandId(self.index(def.get("Range")?)))
        };
        Ok(Constraint {
            letter: keep_str(def.get("Letter")?),
            wants,
            requires: self.requires(def)?,
        })
    }

    pub(super) fn elf(&self) -> Stage<Elf> {
        let unstated = Elf {
            machine: 0,
            flags: keep(self.each("ElfFlags", |d, def| Ok((def.get("Value")?, d.requires(def)?)))?),
            has_addends: true,
            page_size: 4096,
            unwinds_by_distance: true,
            modes: keep(self.each("CodeMode", Description::mode)?),
            data_symbol: "",
            attributes: self.attributes()?,
            return_column: None,
            properties: keep(self.each("Property", |_, def| property(def))?),
            unwind_index: self.unwind_index()?,
            list_runners: None,
        };
        let stated = self.each("Elf", |_, def| {
            Ok(Elf {
                machine: def.get("Machine")?,
                has_addends: def.get("HasAddends")?,
                page_size: alignment(def, "PageSize")?,
                data_symbol: keep_str(def.get("DataSymbol")?),
                unwinds_by_distance: def.get("UnwindsByDistance")?,
                return_column: def.get("ReturnColumn")?,
                list_runners: match *strings(def, "ListRunners")? {
                    [] => None,
                    [first, last] => Some((first, last)),
                    _ => return Err(def.error("`ListRunners` must have two names, or none")),
                },
                ..unstated
            })
        });
        Ok(stated?.pop().unwrap_or(unstated))
    }

    fn mode(&self, def: Def<'a>) -> Checked<CodeMode> {
        let padding: Vec<u8> = def.get("Padding")?;
        if !(1..=8).contains(&padding.len()) {
            return Err(def.error("padding must have from 1 to 8 bytes"));
        }
        let mut better_padding = None;
        if let Some(better) = def.get::<Option<Def>>("BetterPadding")? {
            let bytes: Vec<u8> = better.get("Bytes")?;
            if bytes.len() != padding.len() {
                return Err(def.error("`BetterPadding` must have the size of the usual padding"));
            }
            better_padding = Some((self.requires(better)?, keep(bytes)));
        }
        let mut long_padding: Vec<Vec<u8>> = def.get("LongPadding")?;
        long_padding.sort_by_key(|own| std::cmp::Reverse(own.len()));
        if long_padding.iter().any(|own| own.is_empty() || own.len() % padding.len() != 0) {
            return Err(def.error("`LongPadding` must come in multiples of the usual padding"));
        }
        Ok(CodeMode {
            long_padding: keep(long_padding.into_iter().map(keep).collect()),
            better_padding,
            symbol: keep_str(def.get("Symbol")?),
            padding: keep(padding),
            marks_functions: def.get("MarksFunctions")?,
            aligns_on_entry: def.get("AlignsOnEntry")?,
            aligns_after_data: def.get("AlignsAfterData")?,
            requires: self.requires(def)?,
        })
    }

    fn attributes(&self) -> Stage<Option<Attributes>> {
        let entries = keep(self.each("Attribute", |d, def| {
            Ok(Attribute {
                tag: def.get("Tag")?,
                value: def.get("Value")?,
                text: def.get::<Option<&str>>("Text")?.map(keep_str),
                is_of_compiled_code: def.get("IsOfCompiledCode")?,
                requires: d.requires(def)?,
            })
        })?);
        let names =
            keep(self.each("AttributeName", |_, def| {
                Ok((keep_str(def.get("Name")?), def.get("Tag")?))
            })?);
        let agreed = keep(self.each("AgreedAttribute", |_, def| {
            Ok((def.get("Tag")?, def.get("Witness")?, keep_str(def.get("What")?)))
        })?);
        let sections = self.each("Attributes", |_, def| {
            Ok(Attributes {
                section: keep_str(def.get("Section")?),
                kind: def.get("Type")?,
                vendor: keep_str(def.get("Vendor")?),
                directive: keep_str(def.get("Directive")?),
                texts: keep(def.get("TextTags")?),
                entries,
                names,
                agreed,
            })
        });
        Ok(sections?.pop())
    }

    pub(super) fn relocation(&self, def: Def<'a>) -> Checked<Relocation> {
        let (names, tree) = (Names::fixed(def, &Relocation::INPUTS), Tree::field(def, "Value")?);
        let range: Def = def.get("Range")?;
        let is_data = def.is_a("DataRelocation");
        let bits = |field| if is_data { bits_of(def, field) } else { self.words_of(def, field) };
        let (place, kept) = if is_data && !def.has("Place") {
            let width = range.get("Width")?;
            let whole = keep(vec![Field { operand: 0, from: 0, to: 0, width }]);
            (Encoding { width, fixed: 0, fields: whole }, 0)
        } else {
            partial_encoding(def, &bits("Place")?, &["v"])?
        };
        if place.width == 0 || place.width % 8 != 0 {
            return Err(def.error("a relocation needs a field `bits<N> Place` of whole bytes"));
        }
        let function = if is_data { keep_str(def.get("Function")?) } else { "" };
        if def.is_a("CodePointer") && u32::from(place.width) != self.pointer.bits() {
            return Err(def.error("its range must have the width of a pointer"));
        }
        let wanted = bits("Matches")?;
        let bits_where = |test: fn(&Bit) -> bool| {
            wanted.iter().rfold(0, |bits, bit| bits << 1 | u128::from(test(bit)))
        };
        Ok(Relocation {
            name: keep_str(def.name()),
            number: def.get("Number")?,
            value: self.expr(&names, &tree)?,
            when: keep(self.conditions(&names, "When")?),
            range: OperandId(self.index(range)),
            addend: OperandId(self.index(def.get("Addend")?)),
            place,
            kept,
            matches: (
                bits_where(|bit| matches!(bit, Bit::Known(_))),
                bits_where(|bit| *bit == Bit::Known(true)),
            ),
            is_relative: tree.mentions("p"),
            uses_got: tree.mentions("got") || tree.mentions("got_base"),
            is_thread_local: def.get("IsThreadLocal")?,
            partner: match def.get::<Option<Def>>("Partner")? {
                Some(partner) => Some((
                    RelocationId(self.index(partner)),
                    def.get("PartnerOffset")?,
                    keep_str(def.get("PartnerLabel")?),
                )),
                None => None,
            },
            suffix: if is_data && function.is_empty() {
                Some(keep_str(def.get("Suffix")?))
            } else {
                None
            },
            function: Some(function).filter(|own| !own.is_empty()),
            is_for_code: def.is_a("CodePointer"),
        })
    }
}

fn property(def: Def) -> Checked<Property> {
    let protection = match def.get("Protects")? {
        "branch-targets" => Protects::BranchTargets,
        "return-addresses" => Protects::ReturnAddresses,
        "control-stack" => Protects::ControlStack,
        other => return Err(def.error(format!("there is no protection of `{other}`"))),
    };
    Ok(Property { protection, kind: def.get("Type")?, bits: def.get("Bits")? })
}

/// Debug information has offsets of four bytes, whatever the size of an address. A description with no
/// relocation for those gets one, with the last number that is free.
pub(super) fn add_offset_relocation(tables: &mut Tables) {
    let (mut all, mut operands) = (tables.relocations.to_vec(), tables.operands.to_vec());
    let is_offset =
        |own: &Relocation| own.size() == 4 && own.suffix == Some("") && !own.is_relative;
    let number = (1..=255).rfind(|&number| all.iter().all(|own| own.number != number));
    let Some(number) = number.filter(|_| !all.iter().any(is_offset)) else { return };
    let (range, name) = (OperandId(operands.len() as u16), "R_OFFSET_32");
    let bits =
        Immediate::Linear { bits: 32, sign: Sign::Unsigned, shift: 0, bias: 0, may_be_zero: true };
    operands.push(OperandType {
        name,
        kind: OperandKind::Immediate(bits),
        wraps_at: 32,
        distance: None,
    });
    all.push(Relocation {
        name,
        number,
        value: Expr::Slot(0),
        when: &[],
        range,
        addend: range,
        place: Encoding {
            width: 32,
            fixed: 0,
            fields: &[Field { operand: 0, from: 0, to: 0, width: 32 }],
        },
        kept: 0,
        matches: (0, 0),
        is_relative: false,
        uses_got: false,
        is_thread_local: false,
        partner: None,
        suffix: Some(""),
        function: None,
        is_for_code: false,
    });
    (tables.relocations, tables.operands) = (keep(all), keep(operands));
}
