//! `tdc link`: finds and reads the files of a link, and writes what comes of it.

use std::path::{Path, PathBuf};

use tdc_runtime::linker::{Format, Job, Objects, Source};
use tdc_runtime::{Options, Region, Target};

use crate::arguments::{Link, Linked};
use crate::files;

/// A link's request, and its inputs in their order.
pub(crate) struct Gathered {
    pub(crate) job: Job,
    pub(crate) inputs: Vec<Input>,
}

pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    is_whole: bool,
    is_of_toolchain: bool,
}

fn as_error(why: String) -> String {
    Vec::from_iter(why.lines().map(|line| format!("error: {line}"))).join("\n")
}

/// The file of this name in the working folder, or else in the first of `folders` that has one.
fn find<'a>(name: &Path, folders: impl IntoIterator<Item = &'a Path>) -> Option<PathBuf> {
    [name.to_owned()]
        .into_iter()
        .chain(folders.into_iter().map(|folder| folder.join(name)))
        .find(|path| path.is_file())
}

impl Gathered {
    pub(crate) fn new(arguments: &Link) -> Result<Gathered, String> {
        let mut job = Job::default();
        (job.memory.entry, job.memory.rom, job.memory.ram) =
            (arguments.entry.clone(), arguments.rom, arguments.ram);
        (job.collects_garbage, job.lists_users) = (arguments.gc_sections, arguments.cref);
        (job.strips_symbols, job.strips_debug) =
            (arguments.strip_all, arguments.strip_all || arguments.strip_debug);
        (job.wanted, job.wrapped) = (arguments.undefined.clone(), arguments.wrap.clone());
        job.section_starts.clone_from(&arguments.section_start);
        for (name, address) in
            [(".text", arguments.text), (".data", arguments.data), (".bss", arguments.bss)]
        {
            match address {
                Some(origin) if name == ".text" && arguments.script.is_empty() => {
                    job.memory.rom = Some(Region::new(origin, None))
                }
                _ => job.section_starts.extend(address.map(|address| (name.to_owned(), address))),
            }
        }
        let mut own = Gathered { job, inputs: Vec::new() };
        for definition in &arguments.defsym {
            own.define("--defsym", definition)?;
        }
        for path in &arguments.script {
            own.read_script(path, arguments)?;
        }
        let (first, last) =
            (own.job.script.first_inputs.clone(), own.job.script.last_inputs.clone());
        let named = |name: &String| match name.strip_prefix("-l") {
            Some(library) => Linked::Library(library.to_owned()),
            None => Linked::File(name.into()),
        };
        let mut is_whole = false;
        for input in first
            .iter()
            .map(named)
            .chain(arguments.inputs.iter().cloned())
            .chain(last.iter().map(named))
        {
            let folders = || {
                arguments
                    .folders
                    .iter()
                    .map(PathBuf::as_path)
                    .chain(own.job.script.folders.iter().map(Path::new))
            };
            let path = match input {
                Linked::Whole(own) => {
                    is_whole = own;
                    continue;
                }
                Linked::File(path) => match find(&path, folders()) {
                    None if arguments.built_in.iter().any(|own| path == format!("lib{own}.a")) => {
                        continue;
                    }
                    found => found.unwrap_or(path),
                },
                Linked::Library(name) => {
                    let file = name.strip_prefix(':').map_or(format!("lib{name}.a"), str::to_owned);
                    match folders().map(|folder| folder.join(&file)).find(|path| path.is_file()) {
                        Some(path) => path,
                        None if arguments.built_in.contains(&&*name) => continue,
                        None => return Err(format!("error: no folder that -L names has `{file}`")),
                    }
                }
            };
            let (name, bytes) = (files::display_name(&path), files::read(&path)?);
            own.inputs.push(Input { name, bytes, is_whole, is_of_toolchain: false });
        }
        Ok(own)
    }

    pub(crate) fn define(&mut self, source: &str, definition: &str) -> Result<(), String> {
        let include = |_: &str, _: &[String]| Err("it cannot include".to_owned());
        self.job.script.read(source, &format!("{definition};"), &include).map_err(as_error)
    }

    fn read_script(&mut self, path: &Path, arguments: &Link) -> Result<(), String> {
        let read = |name: &Path, beside: Option<&Path>, more: &[String]| {
            let folders = arguments
                .folders
                .iter()
                .map(PathBuf::as_path)
                .chain(more.iter().map(Path::new))
                .chain(beside);
            let path = find(name, folders).unwrap_or(name.to_owned());
            // Outside comments a script is ASCII, and vendors save those in any encoding.
            Ok((
                files::display_name(&path),
                String::from_utf8_lossy(&files::read(&path)?).into_owned(),
            ))
        };
        let (name, text) = read(path, None, &[])?;
        let include = |name: &str, more: &[String]| {
            read(name.as_ref(), path.parent(), more)
                .map_err(|why: String| why.replacen("error: ", "", 1))
        };
        self.job.script.read(&name, &text, &include).map_err(as_error)
    }

    /// Adds a file of the toolchain's own, which goes by its short name.
    pub(crate) fn add(&mut self, path: &Path) -> Result<(), String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.inputs.push(Input {
            name,
            bytes: files::read(path)?,
            is_whole: false,
            is_of_toolchain: true,
        });
        Ok(())
    }

    pub(crate) fn put_first(&mut self, path: &Path) -> Result<(), String> {
        self.add(path).map(|()| self.inputs.rotate_right(1))
    }

    fn objects(&self) -> Result<Objects, String> {
        let sources = Vec::from_iter(self.inputs.iter().map(|own| Source {
            name: &own.name,
            bytes: &own.bytes,
            is_whole: own.is_whole,
            is_last_resort: own.is_of_toolchain,
        }));
        Objects::read(&sources, &self.job).map_err(as_error)
    }

    /// The names that are wanted, and that no object defines.
    pub(crate) fn undefined(&self) -> Result<Vec<String>, String> {
        Ok(self.objects()?.undefined)
    }

    pub(crate) fn link(
        mut self,
        targets: &[&'static Target],
        options: &Options,
        arguments: &Link,
    ) -> Result<(), String> {
        let scripted = self.job.script.format.as_deref().filter(|name| !name.starts_with("elf"));
        let bits = arguments.word_width;
        let format = match arguments.oformat.as_deref().or(scripted).unwrap_or("elf") {
            "elf" => Format::Elf,
            "binary" => Format::Binary,
            "ihex" => Format::IntelHex,
            "srec" => Format::SRecords,
            "readmemh" => Format::ReadMemH(bits),
            "logisim" => Format::Logisim(bits),
            other => {
                return Err(format!(
                    "error: the script asks for the format `{other}`, which is not supported"
                ));
            }
        };
        if bits != 8 && !matches!(format, Format::ReadMemH(_) | Format::Logisim(_)) {
            return Err("error: --word-width is for --oformat readmemh and logisim".to_owned());
        }
        self.job.memory.is_flat = format != Format::Elf;
        self.job.processor.clone_from(&options.cpu);
        let linked = tdc_runtime::linker::link(targets, self.objects()?, options, &self.job)
            .map_err(as_error)?;
        let mut notes =
            Vec::from_iter(linked.warnings.iter().map(|own| format!("warning: {own}\n")));
        notes.extend(
            linked
                .collected
                .iter()
                .filter(|_| arguments.print_gc_sections)
                .map(|own| format!("note: nothing uses {own}\n")),
        );
        tdc_output::report(&notes.concat())?;
        if arguments.fatal_warnings && !linked.warnings.is_empty() {
            return Err("error: there are warnings, and --fatal-warnings".to_owned());
        }
        let image = linked.image(format).map_err(as_error)?;
        for path in arguments.map.as_deref().into_iter().chain(
            (arguments.print_map || arguments.cref && arguments.map.is_none())
                .then_some(Path::new("-")),
        ) {
            files::write(path, linked.map.as_bytes())?;
        }
        if arguments.print_memory_usage {
            files::write(Path::new("-"), linked.usage.as_bytes())?;
        }
        let path = arguments.common.output.as_deref().unwrap_or(Path::new("a.out"));
        if format == Format::Elf {
            files::write_program(path, &image)
        } else {
            files::write(path, &image)
        }
    }
}
