//! `tdc new`: writes a target crate whose description works, as a place to start from.

use std::fs;

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::arguments::New;

const DESCRIPTION: &str = include_str!("../template/Pebble.td");

pub(crate) fn new(arguments: &New) -> Result<(), String> {
    let folder = &arguments.name;
    let package = folder.file_name().and_then(|name| name.to_str()).filter(|name| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    });
    let package = package
        .ok_or("error: a name has letters, digits, `-` and `_`, and starts with a letter")?;
    let (name, stem) = (package.to_snake_case(), package.to_upper_camel_case());
    // A JSON string is a TOML string too.
    let source = |crate_folder: &str| match (&arguments.git, &arguments.path) {
        (Some(url), _) => Ok(format!("{{ git = {} }}", serde_json::json!(url))),
        (_, Some(path)) => std::path::absolute(path.join(crate_folder))
            .map(|path| format!("{{ path = {} }}", serde_json::json!(path.to_string_lossy()))),
        _ => Ok(format!("\"{}\"", env!("CARGO_PKG_VERSION"))),
    };
    let write = || {
        let driver = source("runtime/driver")?;
        let runtime = source("runtime")?;
        let codegen = source("codegen-macros")?;
        let files = [
            (
                "Cargo.toml".to_owned(),
                format!(
                    "[package]\nname = \"tdc-{package}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[dependencies]\ntdc-driver = {driver}\ntdc-runtime = {runtime}\n\n[build-dependencies]\ntdc-codegen = {codegen}\n\n[workspace]\n"
                ),
            ),
            (
                "build.rs".to_owned(),
                format!(
                    "fn main() {{\n    tdc_codegen::Target::new(\"{name}\", \"{stem}.td\").build();\n}}\n"
                ),
            ),
            (
                "src/main.rs".to_owned(),
                format!(
                    "tdc_runtime::include_target!(\"{name}\");\n\nfn main() -> std::process::ExitCode {{\n    tdc_driver::main(&[&TARGET])\n}}\n"
                ),
            ),
            (
                format!("{stem}.td"),
                DESCRIPTION
                    .replace("def Pebble ", "def ")
                    .replace("Pebble", &stem)
                    .replace("pebble", &name),
            ),
            (".gitignore".to_owned(), "/target\n".to_owned()),
        ];
        fs::create_dir(folder)?;
        fs::create_dir(folder.join("src"))?;
        files.iter().try_for_each(|(file, text)| fs::write(folder.join(file), text))
    };
    write().map_err(|why| format!("error: cannot create `{}`: {why}", folder.display()))
}
