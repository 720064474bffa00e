//! Targets, and the choice of a target, processor and features by name.

use tdc_tables::{ComplexId, ComplexPattern, Tables};

use crate::cpu::Cpu;
use crate::hook::Hook;
use crate::{Error, Options};

/// A CPU family's tables and hooks. [`include_target!`](crate::include_target) defines one.
pub struct Target {
    pub(crate) tables: &'static Tables,
    hooks: &'static [&'static dyn Hook],
}

impl Target {
    /// A target from tables that were built in memory. It borrows its hooks from `built_in`.
    pub fn from_tables(tables: &'static Tables, built_in: &[&Target]) -> Result<Target, Error> {
        let hook = |wanted: &ComplexPattern| {
            let signature = |p: &ComplexPattern| (p.hook, p.results, p.mutating);
            let mut all = built_in
                .iter()
                .flat_map(|target| target.tables.complex_patterns.iter().zip(target.hooks));
            all.find(|(pattern, _)| signature(pattern) == signature(wanted))
                .map(|found| *found.1)
                .ok_or_else(|| {
                    Error::new(format!(
                        "`{}` needs the hook `{}`, which is not built into this program",
                        wanted.name, wanted.hook
                    ))
                })
        };
        let hooks: Result<Vec<_>, Error> = tables.complex_patterns.iter().map(hook).collect();
        Ok(Target { tables, hooks: hooks?.leak() })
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
            "the module names no target; choose one with -mtriple: {}",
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
    let tables = target.tables;
    let processor = match options.cpu.as_deref().or(processor).filter(|name| !name.is_empty()) {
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
    let mut bits = named.fold(processor.features, |bits, feature| bits | feature.bits);
    // Front ends name many features that make no difference here, so only the user's must be known.
    let from_function =
        features.split(',').filter(|_| options.cpu.is_none()).map(|change| (change, false));
    for (change, must_exist) in
        from_function.chain(options.features.split(',').map(|change| (change, true)))
    {
        let name = change.trim_start_matches(['+', '-']);
        match tables.features.iter().position(|feature| feature.name == name) {
            Some(index) if change.starts_with('-') => {
                let dependents = tables
                    .features
                    .iter()
                    .enumerate()
                    .filter(|(_, feature)| feature.bits >> index & 1 == 1);
                dependents.for_each(|(dependent, _)| bits &= !(1 << dependent));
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
    Cpu::new(target, processor, bits)
}
