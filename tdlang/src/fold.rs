//! Evaluation of bang operators and member access, as soon as their operands allow.
//!
//! An operator whose operands are not yet known stays an expression. When folding happens is
//! visible, because classes print with their unresolved expressions.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::bang::Bang;
use crate::record::Symbol;
use crate::resolve::{Bindings, Stage};
use crate::types::Type;
use crate::value::{Dag, ExprKind, Labelled, Value};
use crate::{Diagnostic, Records, limits};

/// `Ok(None)` means that the operands are not known well enough yet.
type Folded = Result<Option<Value>, Diagnostic>;

/// Leaves the operator unfolded unless the option has a value.
macro_rules! known {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

impl Records {
    pub(crate) fn apply(
        &mut self,
        bang: Bang,
        given: Option<Type>,
        operands: Vec<Value>,
        ty: Type,
        stage: Stage,
    ) -> Result<Value, Diagnostic> {
        use Bang::*;
        let folded = match bang {
            Add | Sub | Mul | Div | And | Or | Xor | Not | Shl | Sra | Srl | LogTwo => {
                self.arithmetic(bang, &operands)?
            }
            Eq | Ne | Lt | Le | Gt | Ge => compare(bang, &operands[0], &operands[1]),
            If => operands[0].as_int().map(|test| operands[if test != 0 { 1 } else { 2 }].clone()),
            Cond => self.cond(&operands, &ty)?,
            Cast | IsA | Exists | Instances | Initialized | Repr => {
                self.reflect(bang, given.as_ref().unwrap_or(&ty), &operands[0], stage)?
            }
            StrConcat | Interleave | Substr | Find | Subst | Match | ToLower | ToUpper => {
                self.strings(bang, &operands)?
            }
            Size | Empty | Head | Tail | ListConcat | ListSplat | ListRemove | ListFlatten
            | Range | Element | Slice => self.lists(bang, &operands, &ty)?,
            ForEach | Filter | Foldl => self.iterate(bang, &operands, &ty)?,
            Dag => make_dag(&operands).map_err(|why| self.error(why))?,
            _ => self.dags(bang, &operands, &ty)?,
        };
        Ok(folded.unwrap_or_else(|| Value::expr(ty, ExprKind::Bang(bang, given, operands))))
    }

    pub(crate) fn concat(&mut self, left: Value, right: Value) -> Result<Value, Diagnostic> {
        self.apply(Bang::StrConcat, None, vec![left, right], Type::String, Stage::Early)
    }

    pub(crate) fn member(&self, record: Value, name: Symbol, ty: Type) -> Value {
        if let Value::Def(id) = record
            && let Some(field) = self[id].field(name).filter(|field| field.value.is_concrete())
        {
            return field.value.clone();
        }
        Value::expr(ty, ExprKind::Member(record, name))
    }

    fn arithmetic(&self, bang: Bang, operands: &[Value]) -> Folded {
        let a = known!(operands[0].as_int());
        let b = || operands[1].as_int();
        let shift = |by: i64| match by {
            0..64 => Ok(by),
            _ => Err(self.error(format!("cannot shift by {by}"))),
        };
        Ok(Some(Value::Int(match bang {
            Bang::Not => i64::from(a == 0),
            Bang::LogTwo if a <= 0 => return Err(self.error("`!logtwo` needs a positive number")),
            Bang::LogTwo => i64::from(a.ilog2()),
            Bang::And if a == 0 => 0,
            Bang::Or if a == -1 => -1,
            Bang::Add => a.wrapping_add(known!(b())),
            Bang::Sub => a.wrapping_sub(known!(b())),
            Bang::Mul => a.wrapping_mul(known!(b())),
            Bang::Div => {
                let quotient = a.checked_div(known!(b()));
                quotient.ok_or_else(|| self.error("`!div` divides by zero or overflows"))?
            }
            Bang::And => a & known!(b()),
            Bang::Or => a | known!(b()),
            Bang::Xor => a ^ known!(b()),
            Bang::Shl => a << shift(known!(b()))?,
            Bang::Sra => a >> shift(known!(b()))?,
            _ => (a as u64 >> shift(known!(b()))?) as i64,
        })))
    }

    fn cond(&self, operands: &[Value], ty: &Type) -> Folded {
        for pair in operands.chunks(2) {
            if known!(pair[0].as_int()) != 0 {
                return Ok(self.cast(&pair[1], ty));
            }
        }
        Err(self.error("no condition of this `!cond` is true"))
    }

    fn reflect(&self, bang: Bang, ty: &Type, value: &Value, stage: Stage) -> Folded {
        let flag = |truth: bool| Some(Value::Int(truth.into()));
        let named = |name: &str| {
            let itself =
                self.completing.filter(|&id| stage == Stage::Final && self.name(id) == name);
            self.defs.get(name).copied().or(itself).map(Value::Def)
        };
        Ok(match (bang, value, ty) {
            (Bang::Cast, Value::Def(id), Type::String) => Some(self[*id].name.clone()),
            (Bang::Cast, _, Type::String) if let Some(number) = value.as_int() => {
                Some(Value::string(number.to_string()))
            }
            (Bang::Cast, Value::String(name) | Value::Code(name), Type::Record(_)) => {
                match named(name) {
                    Some(def) => Some(self.convert(&def, ty).ok_or_else(|| {
                        self.error(format!("the record of a `!cast` {}", self.mismatch(&def, ty)))
                    })?),
                    None if stage == Stage::Early => None,
                    None => {
                        let error = self.error(format!("there is no record named `{name}`"));
                        return Err(error.suggest(name, self.defs.keys().map(|name| &**name)));
                    }
                }
            }
            (Bang::Cast, ..) => self.convert(value, ty),
            (Bang::IsA, ..) => {
                let actual = known!(self.type_of(value));
                match self.converts(&actual, ty) {
                    false if matches!((value, ty), (Value::Expr(_), Type::Record(_))) => None,
                    answer => flag(answer),
                }
            }
            (Bang::Exists, ..) => match named(known!(value.as_str())) {
                Some(def) => flag(self.convert(&def, ty).is_some()),
                None if stage == Stage::Final => flag(false),
                None => None,
            },
            (Bang::Instances, ..) if stage == Stage::Early => None,
            (Bang::Instances, ..) => {
                let pattern = self.regex(known!(value.as_str()))?;
                let mut ids = self.order.clone();
                ids.retain(|&id| self.convert(&Value::Def(id), ty).is_some());
                ids.retain(|&id| pattern.is_match(self.name(id)));
                ids.sort_by(|&a, &b| natural_order(self.name(a), self.name(b)));
                Some(Value::list(ty.clone(), ids.into_iter().map(Value::Def).collect()))
            }
            _ if !value.is_concrete() => None,
            (Bang::Initialized, ..) => flag(*value != Value::Unset),
            (_, Value::Def(id), _) => Some(Value::string(self.show(&self[*id]).to_string())),
            _ => Some(Value::string(self.show(value).to_string())),
        })
    }

    fn regex(&self, pattern: &str) -> Result<regex_lite::Regex, Diagnostic> {
        let invalid = |why| self.error(format!("`{pattern}` is not a regular expression: {why}"));
        regex_lite::Regex::new(pattern).map_err(invalid)
    }

    fn bounded(&self, size: i128) -> Result<usize, Diagnostic> {
        let limit = limits::ELEMENTS;
        let fail = || self.error(format!("a size of {size} is not between 0 and {limit}"));
        usize::try_from(size).ok().filter(|&size| size <= limit).ok_or_else(fail)
    }

    fn strings(&self, bang: Bang, operands: &[Value]) -> Folded {
        let text = |index: usize| operands[index].as_str();
        let formatted = |sources: &[Value], text: String| {
            let code = sources.iter().any(|value| matches!(value, Value::Code(_)));
            if code { Value::Code(text.into()) } else { Value::string(text) }
        };
        let position = |whole: &'_ str, at: i64| {
            let fail = || self.error(format!("position {at} is outside the string \"{whole}\""));
            usize::try_from(at).ok().filter(|&at| at <= whole.len()).ok_or_else(fail)
        };
        Ok(Some(match bang {
            Bang::StrConcat => {
                let parts = [known!(text(0)), known!(text(1))];
                self.bounded((parts[0].len() + parts[1].len()) as i128)?;
                formatted(operands, parts.concat())
            }
            Bang::Interleave => {
                let items = known!(operands[0].as_list());
                let word = |item: &Value| match item.as_str() {
                    Some(text) => Some(text.to_owned()),
                    None => item.as_int().map(|number| number.to_string()),
                };
                let words: Vec<String> = known!(items.iter().map(word).collect());
                formatted(items, words.join(known!(text(1))))
            }
            Bang::Substr => {
                let whole = known!(text(0));
                let rest = &whole.as_bytes()[position(whole, known!(operands[1].as_int()))?..];
                let length = usize::try_from(known!(operands[2].as_int()));
                let length = length.map_err(|_| self.error("`!substr` has a negative length"))?;
                let part = String::from_utf8_lossy(&rest[..length.min(rest.len())]);
                formatted(&operands[..1], part.into_owned())
            }
            Bang::Find => {
                let (whole, part) = (known!(text(0)), known!(text(1)));
                let start =
                    whole.ceil_char_boundary(position(whole, known!(operands[2].as_int()))?);
                Value::Int(whole[start..].find(part).map_or(-1, |at| (start + at) as i64))
            }
            Bang::Subst => {
                let is_name = |value: &Value| value.as_variable().is_some();
                if operands.iter().all(|v| matches!(v, Value::Def(_)))
                    || operands.iter().all(is_name)
                {
                    return Ok(Some(
                        operands[if operands[0] == operands[2] { 1 } else { 2 }].clone(),
                    ));
                }
                let (old, new, whole) = (known!(text(0)), known!(text(1)), known!(text(2)));
                if old.is_empty() {
                    return Err(self.error("`!subst` cannot replace the empty string"));
                }
                self.bounded((whole.matches(old).count() * new.len()) as i128)?;
                Value::string(whole.replace(old, new))
            }
            Bang::Match => Value::Bit(self.regex(known!(text(1)))?.is_match(known!(text(0)))),
            Bang::ToLower => Value::string(known!(text(0)).to_ascii_lowercase()),
            _ => Value::string(known!(text(0)).to_ascii_uppercase()),
        }))
    }

    fn lists(&self, bang: Bang, operands: &[Value], ty: &Type) -> Folded {
        let list = |index: usize| operands[index].as_list();
        let int = |index: usize| operands[index].as_int().map(i128::from);
        let item = |items: &[Value], at: i64| {
            let fail = || self.error(format!("a list of {} has no element {at}", items.len()));
            usize::try_from(at).ok().and_then(|at| items.get(at)).cloned().ok_or_else(fail)
        };
        let items = match bang {
            Bang::Size | Bang::Empty => {
                let size = match &operands[0] {
                    Value::List(list) => list.items.len(),
                    Value::Dag(dag) => dag.arguments.len(),
                    other => known!(other.as_str()).len(),
                };
                let answer = if bang == Bang::Size { size as i64 } else { (size == 0).into() };
                return Ok(Some(Value::Int(answer)));
            }
            Bang::Head => return item(known!(list(0)), 0).map(Some),
            // An index out of range is an error only if it is never discarded by an `!if`.
            Bang::Element => return Ok(item(known!(list(0)), known!(operands[1].as_int())).ok()),
            Bang::Tail => {
                item(known!(list(0)), 0).map(|_| list(0).unwrap_or_default()[1..].to_vec())?
            }
            Bang::Slice => {
                let items = known!(list(0));
                let indices: Vec<i64> = known!(known!(list(1)).iter().map(Value::as_int).collect());
                indices.into_iter().map(|at| item(items, at)).collect::<Result<_, _>>()?
            }
            Bang::ListConcat => {
                let parts = [known!(list(0)), known!(list(1))];
                self.bounded((parts[0].len() + parts[1].len()) as i128)?;
                parts.concat()
            }
            Bang::ListSplat => vec![operands[0].clone(); self.bounded(known!(int(1)))?],
            Bang::ListRemove => {
                let (mut items, unwanted) = (known!(list(0)).to_vec(), known!(list(1)));
                let equal = |a: &Value, b| compare(Bang::Eq, a, b) == Some(Value::Bit(true));
                items.retain(|item| !unwanted.iter().any(|other| equal(item, other)));
                items
            }
            Bang::ListFlatten => match &operands[0] {
                Value::List(outer) if outer.element.element().is_none() => outer.items.clone(),
                _ => known!(known!(list(0)).iter().map(Value::as_list).collect::<Option<Vec<_>>>())
                    .concat(),
            },
            _ => {
                let (start, end, step) = (known!(int(0)), known!(int(1)), known!(int(2)));
                if step == 0 {
                    return Err(self.error("the step of a `!range` cannot be 0"));
                }
                let count = self.bounded(((end - start + step - step.signum()) / step).max(0))?;
                (0..count as i128).map(|index| Value::Int((start + index * step) as i64)).collect()
            }
        };
        // The element type is part of a list's identity, which decides whether two instances are one.
        let element = match (bang, &operands[0]) {
            (
                Bang::ListConcat | Bang::ListRemove | Bang::Tail | Bang::Slice,
                Value::List(first),
            ) => first.element.clone(),
            (Bang::ListSplat, item) if let Some(ty) = self.type_of(item) => ty,
            _ => known!(ty.element()).clone(),
        };
        Ok(Some(Value::list(element, items)))
    }

    fn iterate(&mut self, bang: Bang, operands: &[Value], ty: &Type) -> Folded {
        let names: Vec<Symbol> =
            operands[bang.binders()].iter().filter_map(Value::as_variable).collect();
        let body = &operands[operands.len() - 1];
        let step = |records: &mut Records, values: &[&Value]| {
            let pairs: Vec<_> =
                names.iter().copied().zip(values.iter().copied().cloned()).collect();
            records.resolve(body, &mut Bindings::new(&pairs))
        };
        if let (Bang::ForEach, Value::Dag(dag)) = (bang, &operands[1]) {
            return self.map_dag(dag, &step).map(Some);
        }
        let (mut results, mut total) = (Vec::new(), operands[0].clone());
        for item in known!(operands[1].as_list()) {
            match bang {
                Bang::Foldl => total = step(self, &[&total, item])?,
                Bang::ForEach => results.push(step(self, &[item])?),
                _ if known!(step(self, &[item])?.as_int()) != 0 => results.push(item.clone()),
                _ => {}
            }
        }
        Ok(Some(if bang == Bang::Foldl {
            total
        } else {
            Value::list(known!(ty.element()).clone(), results)
        }))
    }

    fn map_dag(
        &mut self,
        dag: &Dag,
        step: &impl Fn(&mut Records, &[&Value]) -> Result<Value, Diagnostic>,
    ) -> Result<Value, Diagnostic> {
        let operator =
            Labelled { value: step(self, &[&dag.operator.value])?, ..dag.operator.clone() };
        let mut arguments = dag.arguments.clone();
        for argument in &mut arguments {
            argument.value = match &argument.value {
                Value::Dag(inner) => self.map_dag(inner, step)?,
                leaf => step(self, &[leaf])?,
            };
        }
        Ok(Value::dag(operator, arguments))
    }

    fn dags(&self, bang: Bang, operands: &[Value], ty: &Type) -> Folded {
        let dag = known!(operands[0].as_dag());
        let (mut operator, mut arguments) = (dag.operator.clone(), dag.arguments.clone());
        let label = |item: &Labelled| item.label.clone().map_or(Value::Unset, Value::String);
        match bang {
            Bang::GetDagOp if !operator.value.is_concrete() => return Ok(None),
            Bang::GetDagOp => {
                let fail =
                    || self.error(format!("the operator {}", self.mismatch(&operator.value, ty)));
                return self.convert(&operator.value, ty).ok_or_else(fail).map(Some);
            }
            Bang::GetDagOpName => return Ok(Some(label(&operator))),
            Bang::SetDagOp if !operands[1].is_concrete() => return Ok(None),
            Bang::SetDagOp => operator = Labelled { value: operands[1].clone(), label: None },
            Bang::SetDagOpName => operator.label = known!(as_label(&operands[1])),
            Bang::Con => {
                let other = known!(operands[1].as_dag());
                match (&operator.value, &other.operator.value) {
                    (Value::Expr(_), _) | (_, Value::Expr(_)) => return Ok(None),
                    (Value::Unset, right) => operator.value = right.clone(),
                    (left, right) if left == right || *right == Value::Unset => {}
                    _ => return Err(self.error("`!con` joins dags whose operators differ")),
                }
                operator.label = operator.label.or_else(|| other.operator.label.clone());
                arguments.extend_from_slice(&other.arguments);
            }
            _ => {
                let index = match operands[1].as_str() {
                    Some(name) => arguments.iter().position(|a| a.label.as_deref() == Some(name)),
                    None => usize::try_from(known!(operands[1].as_int())).ok(),
                };
                let missing =
                    || self.error(format!("the dag has no argument {}", self.show(&operands[1])));
                let argument =
                    index.and_then(|index| arguments.get_mut(index)).ok_or_else(missing)?;
                match bang {
                    Bang::GetDagName => return Ok(Some(label(argument))),
                    Bang::GetDagArg => {
                        let fits =
                            self.type_of(&argument.value).is_some_and(|t| self.converts(&t, ty));
                        return Ok(Some(if fits { argument.value.clone() } else { Value::Unset }));
                    }
                    Bang::SetDagArg => argument.value = operands[2].clone(),
                    _ => argument.label = known!(as_label(&operands[2])),
                }
            }
        }
        Ok(Some(Value::dag(operator, arguments)))
    }
}

fn as_label(value: &Value) -> Option<Option<Arc<str>>> {
    if *value == Value::Unset { Some(None) } else { Some(Some(value.as_str()?.into())) }
}

fn make_dag(operands: &[Value]) -> Result<Option<Value>, &'static str> {
    let (values, labels) = match (&operands[1], &operands[2]) {
        (Value::List(values), Value::List(labels)) => (values.items.clone(), labels.items.clone()),
        (Value::List(values), Value::Unset) => {
            (values.items.clone(), vec![Value::Unset; values.items.len()])
        }
        (Value::Unset, Value::List(labels)) => {
            (vec![Value::Unset; labels.items.len()], labels.items.clone())
        }
        _ => return Ok(None),
    };
    if values.len() != labels.len() {
        return Err("`!dag` needs as many names as arguments");
    }
    let labelled = |(value, label)| Some(Labelled { value, label: as_label(label)? });
    let arguments = known!(values.into_iter().zip(&labels).map(labelled).collect());
    Ok(Some(Value::dag(Labelled { value: operands[0].clone(), label: None }, arguments)))
}

fn compare(bang: Bang, a: &Value, b: &Value) -> Option<Value> {
    let order = match (a, b) {
        (Value::Def(a), Value::Def(b)) => a.cmp(b),
        _ if let Some(a) = a.as_str() => a.cmp(b.as_str()?),
        _ => a.as_int()?.cmp(&b.as_int()?),
    };
    Some(Value::Bit(match bang {
        Bang::Eq => order.is_eq(),
        Bang::Ne => order.is_ne(),
        Bang::Lt => order.is_lt(),
        Bang::Le => order.is_le(),
        Bang::Gt => order.is_gt(),
        _ => order.is_ge(),
    }))
}

/// Orders runs of digits by their value, so that `r2` comes before `r10`.
fn natural_order(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    pieces(a).cmp(pieces(b))
}
