//! Compiles into the running process. This needs the `jit` feature, and `docs/builder.md` has an
//! example.

use rustc_hash::FxHashMap;
use tdc_jit::Image;

use crate::build::Module;
use crate::{Error, FileType, Options, RelocationModel, Target};

/// Code and data in this process, which last until it is dropped.
///
/// A module may use the symbols that were defined before it was added. A later definition of a name
/// hides the earlier one from later modules, and changes no code that is there already.
pub struct Jit {
    target: &'static Target,
    options: Options,
    symbols: FxHashMap<String, usize>,
    images: Vec<Image>,
}

impl Jit {
    /// It compiles for whichever of `targets` the process runs on.
    pub fn new(targets: &[&'static Target]) -> Result<Jit, Error> {
        Jit::with_options(targets, Options::default())
    }

    /// The options may not choose another triple, kind of file or relocation model.
    pub fn with_options(targets: &[&'static Target], mut options: Options) -> Result<Jit, Error> {
        let is_chosen = options.triple.is_some() || options.relocation_model.is_some();
        if is_chosen || options.stop_after.is_some() {
            return Err(Error::new("a JIT takes no `triple`, `relocation_model` or `stop_after`"));
        }
        // The system decides the calling convention, so a target refuses one that it does not know.
        options.triple =
            Some(format!("{}-unknown-{}", std::env::consts::ARCH, std::env::consts::OS));
        options.relocation_model = Some(RelocationModel::Scattered);
        options.file_type = FileType::Object;
        let target = Target::choose(targets, &options)?;
        Ok(Jit { target, options, symbols: FxHashMap::default(), images: Vec::new() })
    }

    /// The target for [`Module::new`].
    pub fn target(&self) -> &'static Target {
        self.target
    }

    /// Offers one of the process's own functions or variables. Nothing else of it is found, not even
    /// `memcpy`.
    pub fn define(&mut self, name: &str, address: *const ()) {
        self.symbols.insert(name.to_owned(), address.expose_provenance());
    }

    /// If this fails, nothing has been added.
    pub fn add_module(&mut self, module: &Module) -> Result<(), Error> {
        self.load(&module.compile(&self.options)?.object)
    }

    /// The same for LLVM IR, whose triple must be that of the process or else be absent.
    pub fn add_ir(&mut self, source: &str) -> Result<(), Error> {
        let outline = tdc_llvm::Outline::read(source.trim_start_matches('\u{feff}'));
        let stated = outline.ok().and_then(|own| own.triple.map(str::to_owned));
        let triple = stated.or_else(|| self.options.triple.clone());
        let mut options = self.options.clone();
        options.triple = triple;
        self.load(&crate::compile(&[self.target], source, &options)?.object)
    }

    /// The address of what was last defined under `name`, unless that is private to its module.
    ///
    /// To call a function, transmute this to an `extern "C" fn` with its signature. That is sound only
    /// if the function is, and only while the `Jit` lives.
    pub fn address(&self, name: &str) -> Option<*const ()> {
        self.symbols.get(name).map(|&address| std::ptr::with_exposed_provenance(address))
    }

    fn load(&mut self, object: &[u8]) -> Result<(), Error> {
        let lookup = |name: &str| self.symbols.get(name).copied();
        let mut image = tdc_jit::load(self.target.tables(), object, &lookup).map_err(Error::new)?;
        self.symbols.extend(std::mem::take(&mut image.exports));
        self.images.push(image);
        Ok(())
    }
}
