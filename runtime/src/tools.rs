//! The assembler, the disassembler and the linker, for a target that is chosen by name or by file.

use std::io;

use tdc_mc::elf::File;
use tdc_tables::Tables;

use crate::{Error, Memory, Options, Output, Target};

/// Assembles `source` into a relocatable ELF file, for the target that `options` name.
pub fn assemble(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    assemble_with_files(targets, source, options, &tdc_mc::assembler::no_files)
}

/// The same, where `files` gives the bytes of each file that `.include` or `.incbin` names.
pub fn assemble_with_files(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
    files: &dyn Fn(&str) -> io::Result<Vec<u8>>,
) -> Result<Vec<u8>, Error> {
    Ok(assemble_with_warnings(targets, source, options, files)?.object)
}

/// The same, with what `.warning` and `.print` say beside the object.
pub fn assemble_with_warnings(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
    files: &dyn Fn(&str) -> io::Result<Vec<u8>>,
) -> Result<Output, Error> {
    let tables = Target::choose(targets, options)?.tables();
    let triple = options.choose_triple(None).unwrap_or_default();
    tables.check_system(&triple).map_err(Error::new)?;
    let features = options.assembler_features(tables, &triple).map_err(Error::new)?;
    let source = source.trim_start_matches('\u{feff}');
    let assemble = match options.classic_syntax {
        true => tdc_mc::assembler::assemble_classic,
        false => tdc_mc::assembler::assemble,
    };
    Output::assembled(assemble(tables, features, source, files), source)
}

/// Lists the code sections of an ELF file. The file names its target, unless `options` do.
pub fn disassemble(
    targets: &[&'static Target],
    bytes: &[u8],
    options: &Options,
) -> Result<String, Error> {
    let file = File::read(bytes).map_err(Error::new)?;
    list(target_of_file(targets, options, &file)?, &file, options)
}

/// Lists bytes as code that starts at `address`.
pub fn disassemble_raw(
    targets: &[&'static Target],
    bytes: &[u8],
    address: u64,
    options: &Options,
) -> Result<String, Error> {
    list(
        Target::choose(targets, options)?.tables(),
        &tdc_mc::disassemble::raw(bytes, address),
        options,
    )
}

fn list(tables: &'static Tables, file: &File, options: &Options) -> Result<String, Error> {
    let triple = options.choose_triple(None).unwrap_or_default();
    tdc_mc::disassemble::disassemble(tables, file, options.request(tables, &triple))
        .map_err(Error::new)
}

/// Links relocatable ELF files and archives of them, each with a name for messages, into an executable
/// or a flat image.
pub fn link(
    targets: &[&'static Target],
    objects: &[(&str, &[u8])],
    options: &Options,
    memory: &Memory,
) -> Result<Vec<u8>, Error> {
    let target = |name: &str, first: &File| {
        target_of_file(targets, options, first).map_err(|why| format!("in `{name}`: {why}"))
    };
    tdc_mc::link::link_plainly(objects, memory, target).map_err(Error::new)
}

/// The target that the options name, or else the one that `file` is for.
pub(crate) fn target_of_file(
    targets: &[&'static Target],
    options: &Options,
    file: &File,
) -> Result<&'static Tables, Error> {
    let is_named = options.choose_triple(None).is_some() && !options.any_architecture;
    let named = is_named.then(|| Target::choose(targets, options)).transpose()?;
    let candidates = if is_named { named.as_slice() } else { targets };
    candidates.iter().map(|target| target.tables()).find(|tables| file.is_for(tables)).ok_or_else(|| {
        let wanted = named.map_or("any of the targets".to_owned(), |target| format!("`{}`", target.name()));
        Error::new(format!(
            "the file is for ELF machine {}, with a size and byte order that together do not suit {wanted}",
            file.machine
        ))
    })
}
