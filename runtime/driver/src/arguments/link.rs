//! The flags of `tdc link`, which are spelt as GNU ld spells them.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args};
use tdc_runtime::Region;

use super::{Arguments, Command, Common, number, region};

/// Flags of GNU ld that ask for nothing that a static link here does not do anyway.
const NEEDLESS: [&str; 21] = [
    "sort-common",
    "warn-section-align",
    "omagic",
    "discard-locals",
    "end-group",
    "static",
    "Bstatic",
    "no-undefined",
    "nostdlib",
    "as-needed",
    "no-as-needed",
    "no-warn-rwx-segments",
    "no-warn-execstack",
    "nmagic",
    "relax",
    "no-relax",
    "check-sections",
    "warn-common",
    "no-pie",
    "export-dynamic",
    "no-enum-size-warning",
];

#[derive(Args)]
pub(crate) struct Link {
    /// Relocatable ELF files, and archives of them
    #[arg(required_unless_present_any = ["library", "script"])]
    objects: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) common: Common,
    /// Link with libNAME.a
    #[arg(short, long, value_name = "NAME")]
    library: Vec<String>,
    /// Another folder in which to look for libraries and scripts
    #[arg(short = 'L', long = "library-path", value_name = "FOLDER")]
    pub(crate) folders: Vec<PathBuf>,
    /// A script that says where everything goes
    #[arg(short = 'T', long, value_name = "FILE", conflicts_with_all = ["rom", "ram"])]
    pub(crate) script: Vec<PathBuf>,
    /// The symbol at which the program starts [default: _start]
    #[arg(short, long, value_name = "SYMBOL")]
    pub(crate) entry: Option<String>,
    /// Where code and constants go, as in 0x8000000:64K [default: the description's, or 0x10000]
    #[arg(long, value_name = "ORIGIN[:SIZE]", value_parser = region)]
    pub(crate) rom: Option<Region>,
    /// Where variables go. Start-up code must then copy their values from ROM
    #[arg(long, value_name = "ORIGIN[:SIZE]", value_parser = region)]
    pub(crate) ram: Option<Region>,
    /// Put an output section at an address
    #[arg(long, value_name = "SECTION=HEX", value_parser = placement)]
    pub(crate) section_start: Vec<(String, u64)>,
    /// The same for .text; -Tdata and -Tbss are alike
    #[arg(long = "Ttext", value_name = "HEX", value_parser = hexadecimal)]
    pub(crate) text: Option<u64>,
    #[arg(long = "Tdata", hide = true, value_parser = hexadecimal)]
    pub(crate) data: Option<u64>,
    #[arg(long = "Tbss", hide = true, value_parser = hexadecimal)]
    pub(crate) bss: Option<u64>,
    /// Define a symbol, as a script would
    #[arg(long, value_name = "SYMBOL=EXPRESSION")]
    pub(crate) defsym: Vec<String>,
    /// Take a symbol to be used
    #[arg(short, long, value_name = "SYMBOL")]
    pub(crate) undefined: Vec<String>,
    /// Lead uses of SYMBOL to __wrap_SYMBOL, and those of __real_SYMBOL to it
    #[arg(long, value_name = "SYMBOL")]
    pub(crate) wrap: Vec<String>,
    /// Leave out the sections that nothing uses
    #[arg(long, overrides_with = "no_gc_sections")]
    pub(crate) gc_sections: bool,
    #[arg(long, hide = true)]
    pub(crate) no_gc_sections: bool,
    /// Say which those are
    #[arg(long)]
    pub(crate) print_gc_sections: bool,
    /// Link all of each archive, up to --no-whole-archive
    #[arg(long, action = ArgAction::Append, num_args = 0, default_missing_value = "true")]
    whole_archive: Vec<bool>,
    #[arg(long, hide = true, action = ArgAction::Append, num_args = 0, default_missing_value = "false")]
    no_whole_archive: Vec<bool>,
    /// Write where everything went
    #[arg(long = "Map", value_name = "FILE")]
    pub(crate) map: Option<PathBuf>,
    #[arg(short = 'M', long, hide = true)]
    pub(crate) print_map: bool,
    /// Add to that which objects use each symbol
    #[arg(long)]
    pub(crate) cref: bool,
    /// Print how full each region is
    #[arg(long)]
    pub(crate) print_memory_usage: bool,
    /// Leave out symbols and debug information
    #[arg(short, long)]
    pub(crate) strip_all: bool,
    /// Leave out debug information
    #[arg(short = 'S', long)]
    pub(crate) strip_debug: bool,
    /// Fail if there is a warning
    #[arg(long)]
    pub(crate) fatal_warnings: bool,
    /// An ELF executable, or an image of what must be in memory at the start [default: elf]
    #[arg(long, value_name = "FORMAT", value_parser = ["elf", "binary", "ihex", "srec", "readmemh", "logisim"])]
    pub(crate) oformat: Option<String>,
    /// The bits of a word, for readmemh and logisim
    #[arg(long, value_name = "BITS", default_value = "8")]
    #[arg(value_parser = clap::value_parser!(u8).range(8..=64))]
    pub(crate) word_width: u8,
    #[arg(short = 'n', long = "start-group", aliases = NEEDLESS, short_aliases = ['(', ')', 'N', 'X'], hide = true, action = ArgAction::Count)]
    needless: u8,
    #[arg(short = 'O', hide = true)]
    effort: Option<u8>,
    #[arg(long, hide = true, value_parser = ["report-all"])]
    unresolved_symbols: Option<String>,
    #[arg(short = 'z', hide = true, value_name = "KEYWORD", value_parser = ["noexecstack", "defs", "norelro"])]
    needless_keywords: Vec<String>,
    #[arg(long, hide = true, value_parser = ["none"])]
    build_id: Option<String>,
    #[arg(skip)]
    pub(crate) inputs: Vec<Linked>,
    /// The names of libraries that need not be found.
    #[arg(skip)]
    pub(crate) built_in: &'static [&'static str],
}

#[derive(Clone)]
pub(crate) enum Linked {
    File(PathBuf),
    Library(String),
    /// Whether all is wanted of the archives that follow.
    Whole(bool),
}

impl Link {
    pub(crate) fn parse(words: Vec<OsString>) -> Result<Box<Link>, clap::Error> {
        match Arguments::from_words(["tdc".into(), "link".into()].into_iter().chain(words))?.command
        {
            Some(Command::Link(own)) => Ok(own),
            _ => unreachable!("the subcommand is given"),
        }
    }

    /// Gathers the inputs as they stand on the command line.
    pub(super) fn put_in_order(&mut self, matches: &ArgMatches) {
        let mut all = Vec::new();
        let mut add = |id, values: Vec<Linked>| {
            all.extend(matches.indices_of(id).into_iter().flatten().zip(values))
        };
        add("objects", self.objects.drain(..).map(Linked::File).collect());
        add("library", self.library.drain(..).map(Linked::Library).collect());
        add("whole_archive", self.whole_archive.drain(..).map(Linked::Whole).collect());
        add("no_whole_archive", self.no_whole_archive.drain(..).map(Linked::Whole).collect());
        all.sort_by_key(|own| own.0);
        self.inputs = all.into_iter().map(|own| own.1).collect();
    }
}

/// GNU ld takes these with or without `0x`.
fn hexadecimal(text: &str) -> Result<u64, String> {
    number(&format!("0x{}", text.trim_start_matches("0x").trim_start_matches("0X")))
}

fn placement(text: &str) -> Result<(String, u64), String> {
    let (name, address) = text.rsplit_once('=').ok_or("it should be as in .vectors=0xfffe")?;
    Ok((name.to_owned(), hexadecimal(address)?))
}
