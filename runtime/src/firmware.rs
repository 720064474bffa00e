//! The few functions of a C runtime that C cannot say, as IR.
//!
//! Each is ordinary code around inline assembly, so the compiler sees to arguments and results. The
//! assembly is the description's recipes, or an instruction that is found by what its semantics do.

use tdc_check::rules::recipe_code;
use tdc_check::samples::{Sampler, example_text};
use tdc_mc::code::{Arg, Code};
use tdc_mc::put;
use tdc_sim::{Event, Packet, Purpose, State, Term};
use tdc_tables::*;

use crate::{Options, builtins};

pub use tdc_llvm::source_of;

pub const CALL_HOST: &str = "__tdc_call_host";
/// How many choices of operands an instruction is tried with.
const TRIES: usize = 32;

/// A target as some IR from a front end asks for it.
pub struct Platform<'a> {
    pub tables: &'static Tables,
    pub options: &'a Options,
    pub triple: String,
    /// The lines of that IR that are about the module.
    pub header: String,
    pub processor: Option<&'a str>,
    pub features: &'a str,
    /// The type of C's `int`.
    pub int: &'a str,
}

/// What a `jmp_buf` holds, and where: the stack pointer, a return address, and the caller's
/// registers.
fn jump_buffer(tables: &Tables) -> (Vec<(Reg, i64)>, u32) {
    let usual = tables
        .conventions
        .iter()
        .find(|own| own.keywords.contains(&"ccc"))
        .unwrap_or(&tables.conventions[0]);
    let link = tables.frame.return_address.filter(|link| !usual.callee_saved.contains(link));
    let (mut all, mut end) = (Vec::new(), 2 * tables.pointer.bytes());
    for reg in usual.callee_saved.iter().copied().chain(link) {
        let size = tables.save_size(reg);
        end = end.next_multiple_of(1 << size.trailing_zeros().min(3));
        all.push((reg, end.into()));
        end += size;
    }
    // A routine also needs room for the pointer of that stack.
    end += tables.frame.return_stack.map_or(0, |_| tables.pointer.bytes());
    (all, end)
}

pub fn jump_buffer_size(tables: &Tables) -> u32 {
    jump_buffer(tables).1
}

/// Text as it stands in the template of inline assembly.
fn template(lines: &[String]) -> String {
    lines
        .join("\n")
        .replace('\\', "\\5C")
        .replace('"', "\\22")
        .replace('$', "$$")
        .replace('\n', "\\0A")
}

impl Platform<'_> {
    fn module(&self, functions: &str) -> String {
        let mut text = format!("{}{functions}\nattributes #0 = {{ nounwind", self.header);
        self.processor.iter().for_each(|name| put!(text, " \"target-cpu\"=\"{name}\""));
        put!(text, " \"target-features\"=\"{}\" }}\n", self.features);
        text
    }

    fn feature_bits(&self) -> u64 {
        let asked = self.options.request(self.tables, &self.triple);
        self.tables
            .choose(Request { processor: self.processor, features: self.features, ..asked })
            .map_or(0, |own| own.1)
    }

    /// The integer type that a register holds, if code can use it.
    fn type_of(&self, reg: Reg) -> Option<Ty> {
        let (tables, features) = (self.tables, self.feature_bits());
        let has_reg = |class: &&RegisterClass| {
            class.requires.holds(features)
                && class.members.iter().any(|&own| tables[own].storage == reg)
        };
        tables
            .registers
            .classes
            .iter()
            .filter(has_reg)
            .flat_map(|class| class.types.iter())
            .max_by_key(|ty| (ty.is_int(), ty.bits()))
    }

    fn name(&self, reg: Reg) -> String {
        format!("{{{}}}", self.tables[reg].name.trim_start_matches(['%', '$']))
    }

    /// The registers that can hold an address, and that a function may overwrite.
    fn free_registers(&self) -> Vec<Reg> {
        let (tables, saved) = (self.tables, jump_buffer(self.tables).0);
        let is_saved = |reg: Reg| {
            saved
                .iter()
                .any(|own| tables[own.0].units.iter().any(|unit| tables[reg].units.contains(unit)))
        };
        let is_free = |&reg: &Reg| {
            self.type_of(reg) == Some(tables.pointer)
                && !is_saved(reg)
                && !tables.frame.scratch.contains(&reg)
        };
        let mut all = Vec::new();
        for reg in
            tables.registers.pools.iter().flat_map(|pool| pool.order).copied().filter(is_free)
        {
            all.extend((!all.contains(&reg)).then_some(reg));
        }
        all
    }

    /// The first of some jobs that has a recipe for these operands.
    fn recipe(&self, jobs: &[Job], registers: [Reg; 2], offset: i64) -> Option<Vec<String>> {
        let codes = jobs.iter().find_map(|&job| {
            recipe_code(self.tables, self.feature_bits(), job, registers, offset)
        })?;
        Some(codes.iter().map(|code| example_text(self.tables, code)).collect())
    }

    fn copy(&self, to: Reg, from: Reg) -> Option<Vec<String>> {
        self.recipe(&[Job::Copy, Job::AddOffset], [to, from], 0)
    }

    /// `_start`, which sets the stack pointer and calls `__tdc_start`.
    pub fn start(&self) -> Result<String, String> {
        if let Some(code) = self.tables.firmware.routine(builtins::START) {
            return Ok(self.module(&builtins::routine(builtins::START, code, "naked #0")));
        } else if self.tables.has_separate_code() {
            return Err("data has addresses of its own, so `_start` needs a `Routine`".to_owned());
        }
        let sets = |reg| {
            Some((self.name(reg), template(&self.copy(self.tables.frame.stack_pointer, reg)?)))
        };
        let (reg, code) = self
            .free_registers()
            .into_iter()
            .find_map(sets)
            .ok_or("no `Copy` recipe sets the stack pointer")?;
        Ok(self.module(&format!(
            "@__stack_top = external dso_local global i8
            declare dso_local void @__tdc_start()
            define dso_local void @_start() naked #0 {{
              call void asm sideeffect \"{code}\", \"{reg}\"(ptr @__stack_top)
              notail call void @__tdc_start()
              unreachable
            }}"
        )))
    }

    /// `setjmp` and `longjmp`. Both are leaves with no frame, so `longjmp` can return as `setjmp`
    /// did.
    pub fn jumps(&self) -> Result<String, String> {
        if self.tables.firmware.routine("setjmp").is_some() {
            return Ok(self.module(""));
        } else if self.tables.frame.return_stack.is_some() || self.tables.has_windows() {
            let why =
                "with a `ReturnStack` or a window, `setjmp` and `longjmp` need a `Routine` each";
            return Err(why.to_owned());
        }
        let (free, int) = (self.free_registers(), self.int);
        let mut pairs = free.iter().flat_map(|&base| {
            free.iter().filter(move |&&own| own != base).map(move |&own| (base, own))
        });
        let found = pairs.find_map(|(base, spare)| {
            let value = *free.iter().find(|own| ![base, spare].contains(own))?;
            Some((self.jump_code(base, spare)?, [base, spare, value].map(|reg| self.name(reg))))
        });
        let ([save, restore], [base, spare, value]) =
            found.ok_or("the recipes cannot save the registers through a pointer")?;
        Ok(self.module(&format!(
            "define dso_local {int} @setjmp(ptr %buffer) naked #0 {{
              call void asm sideeffect \"{save}\", \"{base},~{spare},~{{memory}}\"(ptr %buffer)
              ret {int} 0
            }}
            define dso_local {int} @longjmp(ptr %buffer, {int} %given) naked #0 {{
              %is_zero = icmp eq {int} %given, 0
              %value = select i1 %is_zero, {int} 1, {int} %given
              %kept = call {int} asm sideeffect \"{restore}\", \"={value},0,{base},~{spare},~{{memory}}\"({int} %value, ptr %buffer)
              ret {int} %kept
            }}"
        )))
    }

    /// What saves the state in the buffer at `base`, and what restores it.
    fn jump_code(&self, base: Reg, spare: Reg) -> Option<[String; 2]> {
        let (tables, stack) = (self.tables, self.tables.frame.stack_pointer);
        let store = |reg, at, offset| self.recipe(&[Job::Save, Job::Spill], [reg, at], offset);
        let load = |reg, at, offset| self.recipe(&[Job::Restore, Job::Reload], [reg, at], offset);
        let (mut save, mut restore) = (Vec::new(), Vec::new());
        for (reg, offset) in
            jump_buffer(tables).0.into_iter().filter(|own| self.type_of(own.0).is_some())
        {
            save.extend(store(reg, base, offset)?);
            restore.extend(load(reg, base, offset)?);
        }
        save.extend([self.copy(spare, stack)?, store(spare, base, 0)?].concat());
        restore.extend([load(spare, base, 0)?, self.copy(stack, spare)?].concat());
        if tables.frame.return_address.is_none() {
            let word = tables.pointer.bytes().into();
            save.extend([load(spare, stack, 0)?, store(spare, base, word)?].concat());
            restore.extend([load(spare, base, word)?, store(spare, stack, 0)?].concat());
        }
        Some([template(&save), template(&restore)])
    }

    /// A module for each function that compiled code may call, to compile with the builtins.
    pub fn helpers(&self) -> Vec<(String, String)> {
        let module =
            |name: String| (name.clone(), self.module(&format!("declare void @{name}() #0")));
        builtins::names(self.tables).into_iter().map(module).collect()
    }

    /// A function for each way that the description has to reach the host. All take and give words.
    pub fn host_hooks(&self) -> Vec<(&'static str, String)> {
        let mut all = Vec::<(&str, String)>::new();
        let (mut sampler, mut state) = (
            Sampler::new(self.tables, self.feature_bits()),
            State::new(self.tables, Purpose::Reasoning),
        );
        sampler.is_unconditional = true;
        for id in Vec::from_iter(sampler.instructions()) {
            for number in
                0..if self.tables[id].form.semantics.is_some_and(|own| asks_host(self.tables, own))
                {
                    TRIES
                } else {
                    0
                }
            {
                let Some([mut code]) = sampler
                    .example(id, 0, number)
                    .and_then(|codes| <[Code; 1]>::try_from(codes).ok())
                else {
                    continue;
                };
                code.args
                    .iter_mut()
                    .filter(|arg| matches!(arg, Arg::Number(_)))
                    .for_each(|arg| *arg = Arg::Number(number as i64 / 2));
                let found = self
                    .hook(&mut state, &code)
                    .filter(|own| all.iter().all(|other| other.0 != own.0));
                all.extend(found);
            }
        }
        all
    }

    /// The function that is made of `code`, if that always does one thing with the host.
    fn hook(&self, state: &mut State, code: &Code) -> Option<(&'static str, String)> {
        let tables = self.tables;
        let usable =
            Vec::from_iter(tables.registers.pools.iter().flat_map(|pool| pool.order).copied());
        let low_bytes = |state: &mut State| {
            let low_byte = |&reg: &Reg| {
                let whole = state.read(reg);
                state.terms.resize(whole, 8, Op::ZExt)
            };
            Vec::from_iter(usable.iter().map(low_byte))
        };
        state.reset();
        let (before, address, when) = (
            low_bytes(state),
            state.terms.constant(tables.address_bits(), 0),
            state.terms.truth(true),
        );
        let packet = Packet {
            codes: std::slice::from_ref(code),
            address,
            features: self.feature_bits(),
            values: &[],
            when,
        };
        let (events, after) = (state.run(packet).ok()?.events, low_bytes(state));
        let mut holder = |bytes: &[Term], value: Term| {
            let wanted = state.terms.resize(value, 8, Op::ZExt);
            bytes.iter().position(|&own| own == wanted).map(|index| usable[index])
        };
        let (name, inputs, output) = events.into_iter().find_map(|event| match event {
            Event::PutByte(own, value) if own == when => {
                Some(("__tdc_put_byte", vec![holder(&before, value)?], None))
            }
            Event::Halt(own, value) if own == when => {
                Some(("__tdc_halt", Vec::from_iter(holder(&before, value)), None))
            }
            Event::GetByte(own, value) if own == when => {
                Some(("__tdc_get_byte", Vec::new(), Some(holder(&after, value)?)))
            }
            Event::CallHost(own) if own == when => {
                let host = tables.semantics.host?;
                Some((
                    CALL_HOST,
                    [&[host.number], &host.arguments[..host.arguments.len().min(4)]].concat(),
                    Some(host.result),
                ))
            }
            _ => None,
        })?;
        let (word, count) = (tables.pointer, if name == CALL_HOST { 5 } else { 1 });
        let type_of = |reg: Reg| {
            self.type_of(tables[reg].storage)
                .map(|own| if own.bits() < word.bits() { own } else { word })
        };
        let cast = |from: Ty, to: Ty| {
            ["trunc", "bitcast", "sext"][(to.bits().cmp(&from.bits()) as i8 + 1) as usize]
        };
        let (mut body, mut constraints, mut values) = (
            String::new(),
            Vec::from_iter(output.map(|reg| format!("={}", self.name(reg)))),
            Vec::new(),
        );
        for (index, &reg) in inputs.iter().enumerate() {
            let ty = type_of(reg)?;
            put!(body, "%b{index} = {} {word} %a{index} to {ty}\n", cast(word, ty));
            constraints.push(self.name(reg));
            values.push(format!("{ty} %b{index}"));
        }
        let changed = usable
            .iter()
            .zip(before.iter().zip(&after))
            .filter(|(reg, (old, new))| old != new && Some(**reg) != output);
        constraints.extend(
            changed.map(|own| format!("~{}", self.name(*own.0))).chain(["~{memory}".to_owned()]),
        );
        let call = format!(
            "asm sideeffect \"{}\", \"{}\"({})",
            template(&[example_text(tables, code)]),
            constraints.join(","),
            values.join(", ")
        );
        match output {
            Some(reg) => put!(
                body,
                "%r = call {0} {call}\n%w = {1} {0} %r to {word}\nret {word} %w",
                type_of(reg)?,
                cast(type_of(reg)?, word)
            ),
            None => put!(body, "call void {call}\nret {word} 0"),
        }
        let parameters =
            Vec::from_iter((0..count).map(|index| format!("{word} %a{index}"))).join(", ");
        Some((
            name,
            self.module(&format!(
                "define dso_local {word} @{name}({parameters}) #0 {{\n{body}\n}}"
            )),
        ))
    }
}

fn asks_host(tables: &Tables, id: MeaningId) -> bool {
    match tables[id] {
        Meaning::CallHost | Meaning::PutByte(_) | Meaning::Halt(_) | Meaning::GetByte => true,
        Meaning::Set { value, .. } if !matches!(tables[value], Meaning::Apply(_, [a, b, _]) if a != b) => {
            asks_host(tables, value)
        }
        Meaning::Set { .. } => false,
        own => own.parts().any(|part| asks_host(tables, part)),
    }
}
