//! The module's flags.

use std::sync::Arc;

use tdc_ir::{Fault, Linking, Result, Signing, Statement};

use super::input::Input;
use super::lexer::{Cursor, Token};
use crate::accepted::Kind;

/// By the numbers that the flag has for them.
const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

/// A flag's value. Whichever it is not is 0 or empty.
struct Value {
    number: i64,
    text: String,
}

impl Input<'_> {
    pub(super) fn read_flags(&mut self) -> Result<()> {
        let Some(mut list) = self.list_node("!llvm.module.flags") else { return Ok(()) };
        list.list("}", |list| {
            let mut flag =
                self.list_node(list.text).ok_or_else(|| list.expected("a module flag"))?;
            list.advance();
            let origin = flag.offset();
            let (name, value) = read_flag(&mut flag)?;
            let statement = self.apply_flag(name, &value).map_err(|Unsupported| {
                let shown =
                    if value.text.is_empty() { value.number.to_string() } else { value.text };
                Fault::new(origin, Kind::ModuleFlag.refusal(&format!("{name} = {shown}")))
            })?;
            self.module.origins.extend(statement.map(|statement| (statement, origin)));
            Ok(())
        })
    }

    /// Gives what the flag is about, if a target may be unable to honour it.
    fn apply_flag(&mut self, name: &str, value: &Value) -> Result<Option<Statement>, Unsupported> {
        let settings = &mut self.module.settings;
        let text = Some(value.text.clone()).filter(|text| !text.is_empty());
        let is_on = value.number != 0;
        // With 1, which older front ends write, functions do not say it again for themselves.
        let is_inherited = value.number == 1;
        let defaults = Arc::make_mut(&mut self.defaults);
        Ok(match name {
            "PIC Level" if is_on => {
                if settings.linking == Linking::Static {
                    settings.linking = Linking::Library;
                }
                None
            }
            "PIE Level" if is_on => {
                settings.linking = Linking::Executable;
                None
            }
            "target-abi" => {
                settings.abi = text;
                Some(Statement::Abi)
            }
            "Code Model" => {
                let model = CODE_MODELS.get(value.number as usize).ok_or(Unsupported)?;
                settings.code_model = Some((*model).to_owned());
                Some(Statement::CodeModel)
            }
            "stack-protector-guard" => {
                settings.guard_is_thread_local = match &*value.text {
                    "tls" | "sysreg" => Some(true),
                    "global" => Some(false),
                    _ => return Err(Unsupported),
                };
                Some(Statement::Guard)
            }
            "stack-protector-guard-reg" => {
                settings.guard_register = text;
                Some(Statement::Guard)
            }
            "stack-protector-guard-offset" => {
                settings.guard_offset = Some(value.number as i32);
                Some(Statement::Guard)
            }
            "stack-protector-guard-symbol" => {
                settings.guard_symbol = text;
                Some(Statement::Guard)
            }
            "branch-target-enforcement" => {
                settings.marks_branch_targets = is_on;
                defaults.marks_branch_targets = is_inherited;
                None
            }
            "sign-return-address" | "sign-return-address-all" => {
                settings.signs_return_addresses |= is_on;
                if is_inherited {
                    let all = name.ends_with("all");
                    let signing = if all { Signing::Always } else { Signing::UnlessLeaf };
                    defaults.signing = defaults.signing.max(signing);
                }
                None
            }
            "guarded-control-stack" => {
                settings.suits_control_stack = is_on;
                None
            }
            "sign-return-address-with-bkey"
            | "branch-protection-pauth-lr"
            | "override-stack-alignment"
                if is_on =>
            {
                return Err(Unsupported);
            }
            _ if is_on && (name.starts_with("ptrauth-") || name.starts_with("cf-protection-")) => {
                return Err(Unsupported);
            }
            _ => None,
        })
    }
}

struct Unsupported;

/// Reads `i32 1, !"name", value`. The first number only says how to link two modules' flags.
fn read_flag<'a>(cursor: &mut Cursor<'a>) -> Result<(&'a str, Value)> {
    cursor.expect("i32")?;
    cursor.number::<u32>()?;
    cursor.expect(",")?;
    cursor.expect("!")?;
    let place = cursor.clone();
    let name = cursor.string()?;
    place.accept(Kind::ModuleFlag, name)?;
    cursor.expect(",")?;
    cursor.advance();
    let mut value = Value { number: 0, text: String::new() };
    match cursor.token {
        Token::String => value.text = cursor.text()?,
        Token::Int => value.number = cursor.number()?,
        _ => value.number = (cursor.text == "true").into(),
    }
    Ok((name, value))
}
