//! clang, with the flags that make its IR right for a target.
//!
//! Finding those takes several runs of clang and one of the simulator, so they are kept in the cache.

use std::path::PathBuf;
use std::process::Command;

use tdc_runtime::firmware::{self, Platform};
use tdc_runtime::simulate::{FaultKind, Stop, Streams};
use tdc_runtime::{Error, FileType, Memory, Options, Output, Target};

use super::flags::Flags;
use super::{borrow, cache, clang, registers};
use crate::files;

/// Its IR shows the processor, the size of an `int`, and what clang adds to inline assembly.
const SAMPLE: &str = "int sample(void) { __asm__ volatile(\"\"); return 0; }";
/// The trial takes a few thousand.
const TRIAL_STEPS: u64 = 1_000_000;
const WRONG_LISTS: &str = "its `va_arg` does not find what the description's convention passes";

/// For some targets, clang passes a struct to `...` by value, but its `va_arg` reads a pointer to one.
/// Each of these reads a struct in another way, and the last refuses to.
const STRUCT_READERS: [&str; 4] = [
    "*(T *)((list = (char *)list + __TDC_SLOT(T)) - __TDC_SLOT(T))",
    "*(T *)((list = (char *)list + __TDC_SLOT(T)) - (sizeof(T) < sizeof list ? sizeof(T) : __TDC_SLOT(T)))",
    "*(T *)((list = (char *)list + sizeof(T)) - sizeof(T))",
    "*(T *)sizeof(struct { _Static_assert(__builtin_classify_type(*(T *)0) < 12, \"va_arg cannot read a struct here\"); })",
];

#[derive(Clone)]
pub(super) struct FrontEnd {
    pub(super) target: &'static Target,
    pub(super) clang: PathBuf,
    /// Those that say which machine it is.
    pub(super) flags: Vec<String>,
    /// The IR of `SAMPLE`.
    pub(super) sample: String,
    /// As `registers::renamings` gives them.
    pub(super) renamings: String,
    /// What is asked of the back end, besides what the IR asks.
    options: Options,
    names_processor: bool,
}

impl FrontEnd {
    pub(super) fn new(targets: &[&'static Target], flags: &Flags) -> Result<FrontEnd, String> {
        let mut options = Options::default();
        options.triple.clone_from(&flags.triple);
        let target = match (&flags.target_file, targets) {
            (Some(path), _) => crate::read_target(path, targets)?,
            (None, [_, _, ..]) if flags.triple.is_none() => {
                let names: Vec<_> =
                    targets.iter().map(|own| format!("{}-elf", own.architectures()[0])).collect();
                return Err(format!(
                    "error: name a description with --target-file, or a target with --target, such as {}",
                    names.join(", ")
                ));
            }
            (None, _) => {
                Target::choose(targets, &options).map_err(|why| format!("error: {why}"))?
            }
        };
        (options.triple, options.any_architecture, options.features) =
            (None, true, flags.features.join(","));
        let clang = clang::find(flags.clang.as_deref())?;
        let names_processor = flags
            .for_machine
            .iter()
            .any(|flag| ["-mcpu=", "-mmcu=", "-march="].iter().any(|own| flag.starts_with(own)));
        let mut own = FrontEnd {
            target,
            clang,
            flags: Vec::new(),
            sample: String::new(),
            renamings: String::new(),
            options,
            names_processor,
        };
        let key = (own.identity(), &flags.triple, &flags.for_machine);
        let folder = cache::folder("front-end", key, |folder| {
            let found = own.clone().configure(flags)?;
            files::write(&folder.join("flags"), found.flags.join("\n").as_bytes())?;
            let renamings =
                if found.is_borrowed() { registers::renamings(&found) } else { String::new() };
            files::write(&folder.join("registers"), renamings.as_bytes())?;
            files::write(&folder.join("sample.ll"), found.sample.as_bytes())
        })?;
        let read = |name| files::text(&folder, files::read(&folder.join(name))?);
        (own.flags, own.sample) =
            (read("flags")?.lines().map(str::to_owned).collect(), read("sample.ll")?);
        own.renamings = read("registers")?;
        own.options.cpu = flags.processor().filter(|_| own.is_borrowed()).map(str::to_owned);
        Ok(own)
    }

    /// All that its code depends on.
    pub(super) fn identity(&self) -> impl std::hash::Hash + use<> {
        let asked = (self.flags.clone(), self.options.cpu.clone(), self.options.features.clone());
        (cache::own_identity(), cache::identity(&self.clang), self.target.tables(), asked)
    }

    fn configure(mut self, flags: &Flags) -> Result<FrontEnd, String> {
        let (tables, described) = (self.target.tables(), self.target.tables().firmware);
        let own =
            flags.triple.clone().unwrap_or_else(|| format!("{}-none-elf", tables.architectures[0]));
        let added = described.front_end_flags.iter().map(|&flag| flag.to_owned());
        self.flags = [format!("--target={own}")].into_iter().chain(added).collect();
        let is_known = described.front_end.is_empty()
            && self.read_sample().is_ok()
            && (flags.target_file.is_none()
                || borrow::differences(tables, &self.sample).stated.is_empty());
        if !is_known {
            self.options.cpu = flags.processor().map(str::to_owned);
            return borrow::choose(self, flags);
        }
        self.flags.extend(flags.for_machine.iter().cloned());
        self.read_sample()?;
        // clang's usual processor may be one that is not described.
        if let Err(refusal) = self.compile(&self.sample, &self.options) {
            let names = tables
                .processors
                .iter()
                .flat_map(|own| own.names)
                .filter(|_| !self.names_processor);
            // `-mcpu=generic` makes clang name an architecture that may not be described either.
            let architectures = tables.architectures.iter().filter(|_| !self.names_processor);
            let choices = (architectures.map(|name| format!("-march={name}")))
                .chain(names.map(|name| format!("-mcpu={name}")));
            let mut others = choices.map(|flag| self.with([flag]));
            let works = |own: &mut FrontEnd| {
                own.read_sample().is_ok() && own.compile(&own.sample, &own.options).is_ok()
            };
            self = others
                .find_map(|mut own| works(&mut own).then_some(own))
                .ok_or_else(|| format!("error: {refusal}"))?;
        }
        match self.with_struct_reader() {
            Err(why) if why == WRONG_LISTS => {
                Err(format!("error: clang's target `{own}` cannot be used: {why}"))
            }
            // The trial needs start-up code and a simulator, which not every description allows.
            found => Ok(found.unwrap_or(self)),
        }
    }

    pub(super) fn with(&self, flags: impl IntoIterator<Item = String>) -> FrontEnd {
        FrontEnd { flags: self.flags.iter().cloned().chain(flags).collect(), ..self.clone() }
    }

    pub(super) fn read_sample(&mut self) -> Result<(), String> {
        self.sample = self.ir_of(SAMPLE, &[])?;
        Ok(())
    }

    pub(super) fn ir_of(&self, source: &str, more: &[String]) -> Result<String, String> {
        let usual = ["-Os", "-w", "-fno-pic", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"];
        clang::run_quietly(self.command().args(more).args(usual), source)
    }

    /// The same with what makes it pass the trial, or why nothing does.
    pub(super) fn with_struct_reader(&self) -> Result<FrontEnd, String> {
        let Err(why) = self.run_trial(true) else { return Ok(self.clone()) };
        for (index, reader) in STRUCT_READERS.into_iter().enumerate() {
            let own = self.with([
                "-D__TDC_SLOT(T)=((sizeof(T) + sizeof(void *) - 1) & -sizeof(void *))".to_owned(),
                format!(
                    "-D__builtin_va_arg(list,type)=__extension__ __builtin_choose_expr(\
                     __builtin_classify_type(*(T *)0) < 12, __builtin_va_arg(list, type), {reader})"
                )
                .replace("(T *", "(__typeof__(type) *")
                .replace("(T)", "(type)"),
            ]);
            if own.run_trial(index + 1 < STRUCT_READERS.len()).is_ok() {
                return Ok(own);
            }
        }
        Err(why)
    }

    /// Runs a program that shows whether clang's idea of calls is the description's.
    fn run_trial(&self, with_structs: bool) -> Result<(), String> {
        use object::{Object, ObjectSymbol};
        let (targets, mut options) = ([self.target], self.options());
        let has_lists = self.target.tables().conventions.iter().any(|own| !own.va_list.is_empty());
        let defined = [
            format!("-DIS_OWN_TARGET={}", u8::from(!self.is_borrowed())),
            format!("-DLISTS={}", u8::from(has_lists)),
            format!("-DSTRUCTS={}", u8::from(with_structs)),
            format!(
                "-DSHORT_ENUMS={}",
                u8::from(self.flags.iter().any(|own| own == "-fshort-enums"))
            ),
        ];
        (options.with_builtins, options.file_type) = (true, FileType::Object);
        let mut objects = Vec::new();
        for ir in [self.platform().start()?, self.ir_of(include_str!("c/trial.c"), &defined)?] {
            objects.push(self.compile(&ir, &options).map_err(|why| why.to_string())?.object);
        }
        let objects = Vec::from_iter(objects.iter().map(|own| ("the trial", &own[..])));
        let mut memory = Memory::default();
        memory.loads_in_place = !self.target.tables().has_separate_code();
        let program = tdc_runtime::link(&targets, &objects, &options, &memory)
            .map_err(|why| why.to_string())?;
        let mut machine = tdc_runtime::simulate::load(&targets, &program, &options, &[])
            .map_err(|why| why.to_string())?;
        match machine.run(&mut Streams::default(), TRIAL_STEPS) {
            // Without semantics there is no telling.
            Stop::Fault(fault)
                if fault.kind() == FaultKind::Instruction
                    && fault.to_string().contains("semantics") =>
            {
                return Ok(());
            }
            Stop::Fault(fault) => return Err(format!("a trial program stops: {fault}")),
            _ => {}
        }
        let (file, mut verdict) =
            (object::File::parse(&*program).map_err(|why| why.to_string())?, [0]);
        machine.read_memory(
            file.symbol_by_name("verdict").map_or(0, |own| own.address()),
            &mut verdict,
        );
        match verdict {
            [1] => Ok(()),
            [2] => Err(WRONG_LISTS.to_owned()),
            _ => Err("a trial program gives wrong results".to_owned()),
        }
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.clang);
        command.args(&self.flags).args(["-Wno-unused-command-line-argument", "-Wno-keyword-macro"]);
        command.args((self.sample.is_empty() || self.is_bare()).then_some("-nostdlibinc"));
        command
    }

    /// What stands in quotes after `before` in the sample.
    fn quoted_after(&self, before: &str) -> &str {
        self.sample
            .split_once(before)
            .and_then(|(_, rest)| rest.split('"').nth(1))
            .unwrap_or_default()
    }

    /// clang's target stands in for a CPU that it does not know.
    fn is_borrowed(&self) -> bool {
        self.flags.iter().any(|flag| flag == borrow::MARK)
    }

    pub(super) fn triple(&self) -> String {
        match self.is_borrowed() {
            true => format!("{}-none-elf", self.target.architectures()[0]),
            false => self.quoted_after("target triple").to_owned(),
        }
    }

    /// There is no operating system.
    pub(super) fn is_bare(&self) -> bool {
        self.triple()
            .split('-')
            .nth(2)
            .is_none_or(|system| ["none", "unknown", "elf"].contains(&system))
    }

    pub(super) fn options(&self) -> Options {
        self.options.clone()
    }

    pub(super) fn assembler_options(&self) -> Options {
        let (mut options, platform) = (self.options(), self.platform());
        options.triple = Some(self.triple());
        if self.names_processor && !self.is_borrowed() {
            let known = self.target.tables().features;
            let features = platform
                .features
                .split(',')
                .filter(|own| known.iter().any(|known| own.get(1..) == Some(known.name)));
            options.features =
                Vec::from_iter(features.chain([&*options.features]).filter(|own| !own.is_empty()))
                    .join(",");
            options.cpu = platform.processor.map(str::to_owned);
        }
        options
    }

    pub(super) fn compile(&self, ir: &str, options: &Options) -> Result<Output, Error> {
        tdc_runtime::compile(&[self.target], &self.without_foreign_clobbers(ir), options)
    }

    /// clang may say that all inline assembly overwrites some registers of its own target.
    pub(super) fn without_foreign_clobbers<'a>(&self, ir: &'a str) -> std::borrow::Cow<'a, str> {
        let added = self.quoted_after("asm sideeffect \"\",");
        if !self.is_borrowed() || added.is_empty() {
            return ir.into();
        }
        let own = ir.replace(&format!(",{added}\"("), "\"(");
        own.replace(&format!("\"{added}\"("), "\"\"(").into()
    }

    pub(super) fn platform(&self) -> Platform<'_> {
        let (is_own, signature) =
            (!self.is_borrowed(), self.sample.split_once(" @sample").unwrap_or_default().0);
        let is_for_module = |line: &&str| line.starts_with("target ") || line.starts_with('!');
        Platform {
            tables: self.target.tables(),
            options: &self.options,
            triple: self.triple(),
            header: self
                .sample
                .lines()
                .filter(is_for_module)
                .map(|line| format!("{line}\n"))
                .collect(),
            processor: Some(self.quoted_after("\"target-cpu\""))
                .filter(|name| is_own && !name.is_empty()),
            features: if is_own { self.quoted_after("\"target-features\"") } else { "" },
            int: signature.rsplit(' ').next().unwrap_or_default(),
        }
    }

    pub(super) fn jump_buffer_flag(&self) -> String {
        format!("-D__TDC_JMP_BUF_SIZE__={}", firmware::jump_buffer_size(self.target.tables()))
    }
}
