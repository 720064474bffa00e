//! Targets, and the choice of one by name.

use tdc_ir::Error;
use tdc_tables::{ComplexId, ComplexPattern, Tables};

use crate::Options;
use crate::hook::{Hook, Marked, Matcher};

/// A CPU family's tables and hooks. `include_target!` defines one.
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
        choose_target(targets, options, options.choose_triple(None).as_deref())
    }

    #[doc(hidden)]
    pub fn find_hook(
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
    #[doc(hidden)]
    pub fn without_hooks(tables: &'static Tables) -> Target {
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

    #[doc(hidden)]
    pub fn hook(&self, pattern: ComplexId) -> &'static dyn Hook {
        self.hooks[pattern.index()]
    }
}

/// The one of `targets` that is for `triple`.
pub fn choose_target(
    targets: &[&'static Target],
    options: &Options,
    triple: Option<&str>,
) -> Result<&'static Target, Error> {
    let triple = triple.filter(|_| !options.any_architecture);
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
