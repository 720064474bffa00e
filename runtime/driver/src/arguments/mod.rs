//! The flags, which are spelt as `llc` spells them.

mod link;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use tdc_runtime::{FileType, Goal, Options, Region, RelocationModel, pass_names};

use crate::files::is_standard_stream;
pub(crate) use link::{Link, Linked};

const LEVELS: [&str; 6] = ["0", "1", "2", "3", "s", "z"];

/// Does what `-O` and the level ask.
pub(crate) fn set_level(options: &mut Options, level: &str) {
    options.optimise = level != "0";
    options.goal = match level {
        "s" => Goal::Size,
        "z" => Goal::LeastSize,
        _ => Goal::Speed,
    };
}

/// Compiles LLVM IR, as text or bitcode, to assembly or an object file. Long flags take one dash or two.
#[derive(Parser)]
#[command(name = "tdc", version, args_override_self = true, args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    /// The IR to compile, or - for standard input
    #[arg(default_value = "-")]
    pub(crate) input: PathBuf,
    #[command(flatten)]
    pub(crate) common: Common,
    /// 0 runs only the passes that are needed; 1, 2 and 3 run all; s prefers small code to fast
    /// code, and z wants the smallest
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = LEVELS)]
    level: String,
    /// The kind of output
    #[arg(long, value_name = "KIND", default_value = "asm", value_parser = ["asm", "obj"])]
    filetype: String,
    /// Whether the code is position-independent [default: what the module's flags say]
    #[arg(long, value_name = "MODEL", value_parser = ["static", "pic"])]
    relocation_model: Option<String>,
    /// Add the library functions that the code calls for arithmetic and blocks of memory
    #[arg(long)]
    with_builtins: bool,
    /// Give each function a section of its own
    #[arg(long)]
    function_sections: bool,
    /// Give each variable a section of its own
    #[arg(long)]
    data_sections: bool,
    /// Leave these optional passes out
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    disable_pass: Vec<String>,
    /// Report to standard error which pattern was chosen for each node, and why better ones were
    /// not
    #[arg(long)]
    trace_isel: bool,
    /// Check the code after every pass
    #[arg(long)]
    verify_machineinstrs: bool,
    /// Dump each function to standard error before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    print_before: Vec<String>,
    /// Dump each function to standard error after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Dump each function after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Dump and trace only these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    filter_print_funcs: Vec<String>,
    /// Write the module as it is after this pass, in place of assembly
    #[arg(long, value_name = "PASS")]
    stop_after: Option<String>,
    /// Report the time of each pass to standard error
    #[arg(long)]
    time_passes: bool,
    /// How many threads to use [default: one for each core, or fewer for a small input]
    #[arg(short = 'j', value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
}

/// What every tool takes.
#[derive(Args)]
pub(crate) struct Common {
    /// Where to write, or - for standard output
    #[arg(short, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// The target triple, in place of the input's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The architecture, in place of the triple's
    #[arg(long, value_name = "NAME")]
    march: Option<String>,
    /// The processor, in place of the one that the input names
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// Features to turn on or off
    #[arg(long, value_name = "+A,-B", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Use this description, read now, in place of the built-in targets
    #[arg(long, value_name = "FILE.td")]
    pub(crate) target_file: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Probe {
    #[command(flatten)]
    pub(crate) common: Common,
    /// The command that runs a program on the machine, with {} for its path
    #[arg(long, value_name = "COMMAND")]
    pub(crate) run: String,
    /// Another assembler to compare with. It is given a file, -o and an object
    #[arg(long, value_name = "COMMAND")]
    pub(crate) assembler: Option<String>,
    /// Probe only these instructions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(crate) only: Vec<String>,
    /// Where the programs' code goes, as in 0x4400:32K [default: 0x100000, or 0 on a 16-bit CPU]
    #[arg(long, value_name = "ORIGIN[:SIZE]", value_parser = region)]
    pub(crate) rom: Option<Region>,
    /// Where their data go, which the command must load there [default: after the code]
    #[arg(long, value_name = "ORIGIN[:SIZE]", value_parser = region)]
    pub(crate) ram: Option<Region>,
    /// How long one program may run
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    pub(crate) timeout: u64,
}

#[derive(Args)]
pub(crate) struct Run {
    /// A static ELF executable, or LLVM IR that defines _start
    pub(crate) program: PathBuf,
    #[command(flatten)]
    pub(crate) common: Common,
    /// Memory besides the program's segments [default: a stack, or all of a 16-bit address space]
    #[arg(long, value_name = "ORIGIN[:SIZE]", value_parser = region)]
    pub(crate) ram: Vec<Region>,
    /// Let the byte at this address stand for standard input and output
    #[arg(long, value_name = "ADDRESS", value_parser = number)]
    pub(crate) console: Option<u64>,
    /// Let the program open the files within this folder
    #[arg(long, value_name = "FOLDER")]
    pub(crate) files: Option<PathBuf>,
    /// Stop with an error after so many instructions
    #[arg(long, value_name = "COUNT", value_parser = number)]
    pub(crate) max_steps: Option<u64>,
    /// Report each instruction, and what it changes, to standard error or to -o
    #[arg(long)]
    pub(crate) trace: bool,
    /// Report the instructions and cycles, in all and by function, to standard error or to -o
    #[arg(long)]
    pub(crate) stats: bool,
    /// Wait for GDB on this port of the loopback address, or on the standard streams for -
    #[arg(long, value_name = "PORT", conflicts_with_all = ["trace", "max_steps"])]
    pub(crate) gdb: Option<String>,
}

#[derive(Args)]
pub(crate) struct Solver {
    /// Where the solver Z3 is
    #[arg(long, value_name = "PROGRAM", default_value = "z3")]
    pub(crate) solver: String,
    /// How long the solver may take for one case of a rule
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    pub(crate) timeout: u32,
}

#[derive(Args)]
pub(crate) struct Mine {
    /// Static ELF executables, or LLVM IR that defines _start
    #[arg(required = true)]
    pub(crate) programs: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) common: Common,
    /// Memory besides a program's segments [default: a stack, or all of a 16-bit address space]
    #[arg(long, value_name = "ORIGIN[:SIZE]", value_parser = region)]
    pub(crate) ram: Vec<Region>,
    /// Watch only so many instructions of each program
    #[arg(long, value_name = "COUNT", value_parser = number, default_value = "20000000")]
    pub(crate) max_steps: u64,
    /// How many of the hottest pairs of instructions to try
    #[arg(long, value_name = "COUNT", default_value_t = 200)]
    pub(crate) pairs: usize,
    #[command(flatten)]
    pub(crate) solver: Solver,
}

#[derive(Args)]
pub(crate) struct Prove {
    /// A target's name, one of its triples, or a description ending in .td
    pub(crate) target: String,
    #[command(flatten)]
    pub(crate) solver: Solver,
    /// Prove only the rules that name one of these, or are in one of these files
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(crate) only: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Explain {
    /// LLVM IR, or a source file for tdc cc
    pub(crate) input: PathBuf,
    #[command(flatten)]
    pub(crate) common: Common,
    /// Show this function, and any others that are named [default: all]
    #[arg(long, value_name = "NAME")]
    pub(crate) function: Vec<String>,
    /// How hard to optimise
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = LEVELS)]
    pub(crate) level: String,
    /// More flags for tdc cc
    #[arg(last = true, value_name = "FLAGS")]
    pub(crate) cc_flags: Vec<OsString>,
}

#[derive(Args)]
pub(crate) struct New {
    /// The CPU's name, which is the folder to create
    pub(crate) name: PathBuf,
    /// Take tdc's crates from this repository, and not from the registry
    #[arg(long, value_name = "URL")]
    pub(crate) git: Option<String>,
    /// Take them from this checkout
    #[arg(long, value_name = "FOLDER", conflicts_with = "git")]
    pub(crate) path: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Assemble GNU syntax into an object file
    As {
        /// The assembly, or - for standard input
        #[arg(default_value = "-")]
        input: PathBuf,
        #[command(flatten)]
        common: Common,
        /// Another folder in which to look for included files
        #[arg(short = 'I', value_name = "FOLDER")]
        folders: Vec<PathBuf>,
        /// Read the notation of the CPU's maker, such as Motorola's, in place of GNU's
        #[arg(long)]
        classic: bool,
    },
    /// Disassemble an ELF file, or raw bytes
    Dis {
        /// The file, or - for standard input
        #[arg(default_value = "-")]
        input: PathBuf,
        #[command(flatten)]
        common: Common,
        /// The input is only code
        #[arg(long)]
        raw: bool,
        /// The address of the first raw byte
        #[arg(long, value_name = "ADDRESS", requires = "raw", value_parser = number)]
        address: Option<u64>,
    },
    /// Link objects and archives into an executable or an image
    Link(Box<Link>),
    /// Compile, assemble and link C, with GCC's flags
    Cc,
    /// Report every mistake in a description, as a build would
    Check {
        #[arg(value_name = "FILE.td")]
        description: PathBuf,
        /// Another folder in which to look for included files
        #[arg(short = 'I', value_name = "FOLDER")]
        folders: Vec<PathBuf>,
        /// List the rules that could not be tested against the semantics
        #[arg(long)]
        untested: bool,
    },
    /// Write a target crate to start from
    New(New),
    /// Test a description against the machine
    Probe(Probe),
    /// Run an executable in the simulator
    Run(Run),
    /// Prove a description's rules against its semantics, for all inputs
    Prove(Prove),
    /// Find and prove peepholes that would make some programs faster
    Mine(Mine),
    /// Write a page that shows how functions are compiled
    Explain(Explain),
    /// Write a CPU's reference manual, as a folder of pages
    Doc {
        /// A target's name, one of its triples, or a description ending in .td
        #[arg(required_unless_present = "target_file")]
        target: Option<String>,
        /// A description, in place of that
        #[arg(long, value_name = "FILE.td", conflicts_with = "target")]
        target_file: Option<PathBuf>,
        /// The folder to write, which is made if there is none
        #[arg(short, value_name = "FOLDER")]
        output: PathBuf,
    },
    /// Print what a target's tables hold
    Info {
        /// A target's name, one of its triples, or a description ending in .td
        target: String,
        /// Print JSON in place of text
        #[arg(long)]
        json: bool,
    },
}

impl Arguments {
    pub(crate) fn from_command_line() -> Result<Arguments, clap::Error> {
        Arguments::from_words(std::env::args_os())
    }

    /// The first is the program's name.
    fn from_words(words: impl IntoIterator<Item = OsString>) -> Result<Arguments, clap::Error> {
        let command = Arguments::command();
        let long_names: Vec<&str> = command
            .get_arguments()
            .filter_map(clap::Arg::get_long)
            .chain(command.get_subcommands().flat_map(clap::Command::get_arguments).flat_map(
                |own| own.get_long().into_iter().chain(own.get_all_aliases().into_iter().flatten()),
            ))
            .chain(["help", "version"])
            .collect();
        let mut is_ended = false;
        let with_two_dashes = |word: OsString| {
            is_ended |= word == "--";
            match word.to_str().and_then(|word| word.strip_prefix('-')).filter(|_| !is_ended) {
                Some(flag)
                    if flag.split('=').next().is_some_and(|name| long_names.contains(&name)) =>
                {
                    format!("--{flag}").into()
                }
                _ => word,
            }
        };
        let matches =
            Arguments::command().try_get_matches_from(words.into_iter().map(with_two_dashes))?;
        let mut arguments = Arguments::from_arg_matches(&matches)?;
        if let (Some(Command::Link(link)), Some((_, own))) =
            (&mut arguments.command, matches.subcommand())
        {
            link.put_in_order(own);
        }
        Ok(arguments)
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = self.common.options();
        options.file_type =
            if self.filetype == "obj" { FileType::Object } else { FileType::Assembly };
        (options.function_sections, options.data_sections) =
            (self.function_sections, self.data_sections);
        options.relocation_model = self.relocation_model.as_deref().map(|name| {
            if name == "pic" {
                RelocationModel::PositionIndependent
            } else {
                RelocationModel::Static
            }
        });
        options.with_builtins = self.with_builtins;
        options.disabled.clone_from(&self.disable_pass);
        options.trace_selection = self.trace_isel;

        set_level(&mut options, &self.level);
        options.verify = self.verify_machineinstrs;
        options.print_after = if self.print_after_all {
            pass_names().map(String::from).collect()
        } else {
            self.print_after.clone()
        };
        options.print_before.clone_from(&self.print_before);
        options.print_functions.clone_from(&self.filter_print_funcs);
        options.stop_after.clone_from(&self.stop_after);
        options.time_passes = self.time_passes;
        options.threads = self.threads.map_or(0, NonZeroUsize::get);
        options
    }
}

impl Common {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.triple.clone_from(&self.mtriple);
        options.architecture.clone_from(&self.march);
        options.cpu.clone_from(&self.mcpu);
        options.features = self.mattr.join(",");
        options.any_architecture = self.target_file.is_some();
        options
    }

    /// By default it is the input with another extension.
    pub(crate) fn output_path(&self, input: &Path, extension: &str) -> Result<PathBuf, String> {
        match (&self.output, input.with_extension(extension)) {
            (Some(path), _) => Ok(path.clone()),
            _ if is_standard_stream(input) => Ok(input.to_owned()),
            (_, path) if path == input => {
                Err("error: the output would replace the input; name it with -o".to_owned())
            }
            (_, path) => Ok(path),
        }
    }
}

fn number(text: &str) -> Result<u64, String> {
    let scale = match text.chars().last() {
        Some('K' | 'k') => 10,
        Some('M' | 'm') => 20,
        _ => 0,
    };
    let digits = &text[..text.len() - usize::from(scale > 0)];
    let (digits, radix) = digits
        .strip_prefix("0x")
        .or(digits.strip_prefix("0X"))
        .map_or((digits, 10), |hex| (hex, 16));
    let number =
        u64::from_str_radix(digits, radix).ok().and_then(|number| number.checked_mul(1 << scale));
    number.ok_or_else(|| format!("`{text}` is not a number such as 4096, 0x1000 or 4K"))
}

fn region(text: &str) -> Result<Region, String> {
    let (origin, size) =
        text.split_once(':').map_or((text, None), |(origin, size)| (origin, Some(size)));
    Ok(Region::new(number(origin)?, size.map(number).transpose()?))
}
