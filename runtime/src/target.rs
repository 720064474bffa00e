//! Targets, and the choice of a target, processor and features by name.

use tdc_tables::{ComplexId, ComplexPattern, Processor, Requires, Tables};

use crate::cpu::Cpu;
use crate::hook::{Hook, Marked, Matcher};
use crate::{Error, Options};

/// A CPU family's tables and hooks. [`include_target!`](crate::include_target) defines one.
pub struct Target {
    pub(crate) tables: &'static Tables,
    hooks: &'static [&'static dyn Hook],
}

impl Target {
    /// A target from tables that were built in memory. It borrows its hooks from `built_in`.
    pub fn from_tables(tables: &'static Tables, built_in: &[&Target]) -> Result<Target, Error> {
        let hooks: Result<Vec<_>, Error> = tables
            .complex_patterns
            .iter()
            .map(|wanted| Target::find_hook(wanted, built_in))
            .collect();
        Ok(Target { tables, hooks: hooks?.leak() })
    }

    /// The one of `targets` that the options name.
    pub fn choose(
        targets: &[&'static Target],
        options: &Options,
    ) -> Result<&'static Target, Error> {
        choose_target(
            targets,
            choose_triple(options, None).as_deref().filter(|_| !options.any_architecture),
        )
    }

    pub(crate) fn find_hook(
        wanted: &ComplexPattern,
        built_in: &[&Target],
    ) -> Result<&'static dyn Hook, Error> {
        let all = built_in
            .iter()
            .flat_map(|target| target.tables.complex_patterns.iter().zip(target.hooks));
        let named: Vec<_> = all.filter(|(pattern, _)| pattern.hook == wanted.hook).collect();
        let why = match named
            .iter()
            .max_by_key(|(own, _)| (own.results == wanted.results, own.mutating == wanted.mutating))
        {
            None => "is not built into this program".to_owned(),
            Some((own, _)) if own.results != wanted.results => {
                format!("has {} results, and not {}", own.results, wanted.results)
            }
            Some((own, hook)) if own.mutating == wanted.mutating => return Ok(**hook),
            Some((own, _)) if own.mutating => {
                "edits the DAG, though `Mutating` is not set".to_owned()
            }
            Some(_) => "does not edit the DAG, though `Mutating` is set".to_owned(),
        };
        Err(Error::new(format!("`{}` needs the hook `{}`, which {why}", wanted.name, wanted.hook)))
    }

    /// Its complex patterns never match.
    pub(crate) fn without_hooks(tables: &'static Tables) -> Target {
        static NEVER: Marked<Matcher<0>> = Marked(|_, _| None);
        Target { tables, hooks: vec![&NEVER as &dyn Hook; tables.complex_patterns.len()].leak() }
    }

    #[doc(hidden)]
    pub fn tables(&self) -> &'static Tables {
        self.tables
    }

    #[doc(hidden)]
    pub const fn with_hooks(
        tables: &'static Tables,
        hooks: &'static [&'static dyn Hook],
    ) -> Target {
        Target { tables, hooks }
    }

    pub fn name(&self) -> &'static str {
        self.tables.name
    }

    /// The first parts of the triples that mean this target.
    pub fn architectures(&self) -> &'static [&'static str] {
        self.tables.architectures
    }

    pub(crate) fn hook(&self, pattern: ComplexId) -> &'static dyn Hook {
        self.hooks[pattern.index()]
    }
}

/// The triple that the options make of the module's.
pub(crate) fn choose_triple(options: &Options, module: Option<&str>) -> Option<String> {
    let triple = options.triple.as_deref().or(module);
    match (&options.architecture, triple.and_then(|triple| triple.split_once('-'))) {
        (Some(architecture), Some((_, rest))) => Some(format!("{architecture}-{rest}")),
        (architecture, _) => architecture.as_deref().or(triple).map(str::to_owned),
    }
}

pub(crate) fn choose_target(
    targets: &[&'static Target],
    triple: Option<&str>,
) -> Result<&'static Target, Error> {
    let known = || targets.iter().flat_map(|target| target.tables.architectures).copied();
    match (triple.and_then(|triple| triple.split('-').next()), targets) {
        (Some(name), _) => {
            let found = targets.iter().find(|target| target.tables.architectures.contains(&name));
            found.copied().ok_or_else(|| Error::unknown("architecture", name, known()))
        }
        (None, [only]) => Ok(only),
        (None, _) => Err(Error::new(format!(
            "the input names no target; choose one with -mtriple: {}",
            known().collect::<Vec<_>>().join(", ")
        ))),
    }
}

/// The processor and features for a function that asks for these.
pub(crate) fn choose_cpu(
    target: &'static Target,
    options: &Options,
    triple: &str,
    processor: Option<&str>,
    features: &str,
) -> Result<Cpu, String> {
    let (processor, features) =
        choose_features(target.tables, options, triple, processor, features, 0)?;
    Cpu::new(target, processor, features)
}

/// `unless_named` are features to add if the options name no processor.
pub(crate) fn choose_features(
    tables: &'static Tables,
    options: &Options,
    triple: &str,
    processor: Option<&str>,
    features: &str,
    unless_named: u64,
) -> Result<(&'static Processor, u64), String> {
    // A description that stands in for another architecture cannot know that one's processors.
    let is_foreign = options.any_architecture
        && !triple.split('-').next().is_some_and(|name| tables.architectures.contains(&name));
    let processor = match options
        .cpu
        .as_deref()
        .or(processor.filter(|_| !is_foreign))
        .filter(|name| !name.is_empty())
    {
        Some(name) => {
            tables.processors.iter().find(|known| known.names.contains(&name)).ok_or_else(|| {
                Error::unknown(
                    "processor",
                    name,
                    tables.processors.iter().map(|known| known.names[0]),
                )
                .to_string()
            })?
        }
        None => &tables.processors[0],
    };
    let named = tables
        .features
        .iter()
        .filter(|feature| triple.split('-').any(|part| feature.triple_parts.contains(&part)));
    let own = processor.features | if options.cpu.is_none() { unless_named } else { 0 };
    let mut bits = named.fold(own, |bits, feature| bits | feature.bits);
    // Front ends name many features that make no difference here, so only the user's must be known.
    let from_function =
        features.split(',').filter(|_| options.cpu.is_none()).map(|change| (change, false));
    for (change, must_exist) in
        from_function.chain(options.features.split(',').map(|change| (change, true)))
    {
        let name = change.trim_start_matches(['+', '-']);
        match tables.features.iter().position(|feature| feature.name == name) {
            Some(index) if change.starts_with('-') => {
                bits = make_hold(tables, bits, Requires { all: 0, none: 1 << index })
            }
            Some(index) => bits |= tables.features[index].bits,
            None if must_exist && !change.is_empty() => {
                return Err(Error::unknown(
                    "feature",
                    name,
                    tables.features.iter().map(|f| f.name),
                )
                .to_string());
            }
            None => {}
        }
    }
    Ok((processor, bits))
}

/// `features` without those that imply a forbidden one, and with all that the required ones imply.
pub(crate) fn make_hold(tables: &Tables, features: u64, requires: Requires) -> u64 {
    let all = || tables.features.iter().enumerate();
    let kept = all()
        .filter(|(_, feature)| feature.bits & requires.none != 0)
        .fold(features, |bits, (index, _)| bits & !(1 << index));
    all()
        .filter(|(index, _)| requires.all >> index & 1 == 1)
        .fold(kept, |bits, (_, feature)| bits | feature.bits)
}

/// The target that the options name, or else the one that `file` is for.
pub(crate) fn target_of_file(
    targets: &[&'static Target],
    options: &Options,
    file: &crate::elf::File,
) -> Result<&'static Tables, Error> {
    let named = choose_triple(options, None).filter(|_| !options.any_architecture);
    let named = named.map(|triple| choose_target(targets, Some(&triple))).transpose()?;
    let mut candidates =
        if named.is_some() { named.as_slice() } else { targets }.iter().map(|target| target.tables);
    candidates.find(|tables| file.is_for(tables)).ok_or_else(|| {
        let wanted =
            named.map_or("any of the targets".to_owned(), |target| format!("`{}`", target.name()));
        Error::new(format!(
            "the file is for ELF machine {}, with a size and byte order that together do not \
             suit {wanted}",
            file.machine
        ))
    })
}
