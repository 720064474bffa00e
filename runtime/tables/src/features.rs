//! Chooses a processor and its features, from a triple, a function's requests and the user's flags.
//!
//! Nothing is dropped in silence: a name is one that the description has, one that it lists as
//! harmless, or an error.

use crate::{Feature, Processor, Requires, Tables};

data! {
    /// Requests that the description meets without doing anything. A name may end in `*`.
    pub struct Accepted {
        pub features: &'static [&'static str],
        /// These are errors, even if `features` has them too.
        pub refused_features: &'static [&'static str],
        /// The parts of a triple after the architecture.
        pub systems: &'static [&'static str],
        pub code_models: &'static [&'static str],
        /// Registers and other state that compiled code never relies on.
        pub clobbers: &'static [&'static str],
        /// The mnemonics that mean the same in the dialect whose operands are reversed.
        pub reversible: &'static [&'static str],
        /// The names of the thread pointer, for a stack guard that is kept beside it.
        pub thread_registers: &'static [&'static str],
    }
}

/// All that has a say in the features.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub triple: &'a str,
    /// The processor and features that the IR names are those of another architecture.
    pub is_foreign: bool,
    /// What the IR names.
    pub abi: Option<&'a str>,
    pub processor: Option<&'a str>,
    pub features: &'a str,
    /// What the user names. A processor takes the place of the IR's, and of its features.
    pub user_processor: Option<&'a str>,
    pub user_features: &'a str,
    /// Features to add if the user names no processor.
    pub unless_named: u64,
}

/// Whether `name` is one of `patterns`.
pub fn is_among(name: &str, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| match pattern.strip_suffix('*') {
        Some(stem) => name.starts_with(stem),
        None => name == *pattern,
    })
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    tdc_ir::Error::unknown(what, name, known).to_string()
}

/// `android21` is `android`.
fn without_version(part: &str) -> &str {
    part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

impl Feature {
    fn is_named_by(&self, part: &str) -> bool {
        self.triple_parts.contains(&part) || self.triple_parts.contains(&without_version(part))
    }
}

impl Tables {
    pub fn choose(&'static self, request: Request) -> Result<(&'static Processor, u64), String> {
        let named = request.user_processor.or(request.processor.filter(|_| !request.is_foreign));
        let processor = match named.filter(|name| !name.is_empty()) {
            Some(name) => {
                let found = self.processors.iter().find(|known| known.names.contains(&name));
                let known = self.processors.iter().map(|known| known.names[0]);
                found.ok_or_else(|| unknown("processor", name, known))?
            }
            None => &self.processors[0],
        };
        let mut bits = processor.features;
        if request.user_processor.is_none() {
            bits |= request.unless_named;
        }
        let mut conventional = 0;
        for (index, feature) in self.features.iter().enumerate() {
            let is_of_abi = request.abi.is_some_and(|abi| feature.abi_names.contains(&abi));
            if is_of_abi || request.triple.split('-').any(|part| feature.is_named_by(part)) {
                bits = self.turn_on(bits, index);
                conventional |= u64::from(is_of_abi || feature.is_of_abi) << index;
            }
        }
        // A triple gives a processor nothing that its features exclude, and takes none away.
        let own = self.features.iter().zip(0..).filter(|own| processor.features >> own.1 & 1 == 1);
        let excluded = own.fold(0, |all, (feature, _)| all | feature.excludes);
        bits = self.make_hold(bits, Requires { all: processor.features, none: excluded });

        for change in request.features.split(',').filter(|change| !change.is_empty()) {
            let (is_on, name) = (!change.starts_with('-'), change.trim_start_matches(['+', '-']));
            match self.features.iter().position(|feature| feature.name == name) {
                Some(index)
                    if request.user_processor.is_none() || self.features[index].is_request =>
                {
                    bits = self.turn(bits, index, is_on);
                }
                Some(_) => {}
                // What is not described is never used, so it is as good as off.
                None if !is_on => {}
                None if !is_among(name, self.accepted.refused_features)
                    && (request.is_foreign || is_among(name, self.accepted.features)) => {}
                None => {
                    return Err(format!("`{}` does not support the feature `{name}`", self.name));
                }
            }
        }
        for change in request.user_features.split(',').filter(|change| !change.is_empty()) {
            let (is_on, name) = (!change.starts_with('-'), change.trim_start_matches(['+', '-']));
            let known = || self.features.iter().map(|feature| feature.name);
            let index = known()
                .position(|own| own == name)
                .ok_or_else(|| unknown("feature", name, known()))?;
            bits = self.turn(bits, index, is_on);
            conventional &= !(1 << index);
        }
        if let Some(lost) = self.features.get((conventional & !bits).trailing_zeros() as usize) {
            return Err(format!("the ABI needs `{}`, which the features rule out", lost.name));
        }
        Ok((processor, bits))
    }

    /// The same for code that exists already. Unless a processor is named, every instruction is known.
    pub fn choose_for_reading(
        &'static self,
        request: Request,
    ) -> Result<(&'static Processor, u64), String> {
        // A request can only take instructions away.
        let each = self.features.iter().zip(0..);
        let requests = each.fold(0, |bits, (own, bit)| bits | u64::from(own.is_request) << bit);
        self.choose(Request { unless_named: !self.features_of_modes() & !requests, ..request })
    }

    /// The features that tell instruction sets apart, and those that imply one of them.
    pub fn features_of_modes(&self) -> u64 {
        let modes = self.elf.modes.iter();
        let named = modes.fold(0, |bits, mode| bits | mode.requires.all | mode.requires.none);
        let each = self.features.iter().zip(0..);
        each.fold(0, |bits, (own, bit)| bits | u64::from(own.bits & named != 0) << bit)
    }

    /// Whether this instruction set takes its conditions from an announcing instruction. A processor
    /// that lacks those then has no predicated instructions.
    pub fn needs_announcing(&self, features: u64) -> bool {
        let others = !self.features_of_modes();
        let unusual = self.index.unusual.iter().map(|&id| &self[id]);
        unusual.filter(|own| !own.announces.is_empty()).any(|own| {
            let Requires { all, none } = own.form.requires;
            Requires { all: all & !others, none: none & !others }.holds(features)
        })
    }

    /// Refuses a triple whose system has an ABI or an object format that is not described.
    pub fn check_system(&self, triple: &str) -> Result<(), String> {
        let parts: Vec<_> = triple.split('-').skip(1).collect();
        let is_known = |part: &str| {
            part.is_empty()
                || [part, without_version(part)]
                    .iter()
                    .any(|own| is_among(own, self.accepted.systems))
                || self.features.iter().any(|feature| feature.is_named_by(part))
        };
        // A vendor, which comes before the system, makes no difference.
        let vendors = usize::from(parts.len() > 2 || parts.get(1) == Some(&"linux"));
        match parts[vendors.min(parts.len())..].iter().find(|part| !is_known(part)) {
            Some(part) => {
                Err(format!("`{}` does not support `{part}`, which the triple names", self.name))
            }
            None => Ok(()),
        }
    }

    /// Refuses the name of an ABI, if the description has names and this is not among them.
    pub fn check_abi(&self, name: &str) -> Result<(), String> {
        let known = || self.features.iter().flat_map(|feature| feature.abi_names).copied();
        if known().next().is_none() || known().any(|own| own == name) {
            return Ok(());
        }
        Err(unknown("ABI", name, known()))
    }

    fn turn(&self, bits: u64, index: usize, is_on: bool) -> u64 {
        if is_on {
            return self.turn_on(bits, index);
        }
        self.make_hold(bits, Requires { all: 0, none: 1 << index })
    }

    fn turn_on(&self, bits: u64, index: usize) -> u64 {
        self.make_hold(bits, Requires { all: 1 << index, none: self.features[index].excludes })
    }

    /// `bits` without the features that imply a forbidden one, and with all that the required ones
    /// imply.
    pub fn make_hold(&self, mut bits: u64, requires: Requires) -> u64 {
        for (index, feature) in self.features.iter().enumerate() {
            if feature.bits & requires.none != 0 {
                bits &= !(1 << index);
            }
        }
        for (index, feature) in self.features.iter().enumerate() {
            if requires.all >> index & 1 == 1 {
                bits |= feature.bits;
            }
        }
        bits
    }
}
