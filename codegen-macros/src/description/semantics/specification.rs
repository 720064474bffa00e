//! Reads what intrinsics do.

use tdc_tables::*;
use tdlang::Def;

use super::reader::Reader;
use crate::description::tree::Tree;
use crate::description::*;

impl<'a> Description<'a> {
    /// `known` has the names of all intrinsics.
    pub(super) fn specification(&self, def: Def<'a>, known: &[&str]) -> Checked<Specification> {
        let name: &str = def.get("Name")?;
        if !known.contains(&name) {
            let mistake = def.error(format!("there is no intrinsic `{name}`"));
            return Err(mistake.suggest(name, known.iter().copied()));
        }
        let (arguments, results) =
            (Tree::field(def, "Arguments")?.children, Tree::list(def, "Results")?);
        let mut signatures = Vec::new();
        for stated in def.get::<Vec<Vec<Def>>>("Signatures")? {
            let mut types = Vec::from_iter(results.is_empty().then_some(Ty::Void));
            let wanted = arguments.len() + usize::from(!results.is_empty());
            if stated.len() != wanted {
                let count = stated.len();
                return Err(def.error(format!("a signature has {count} types, and needs {wanted}")));
            }
            for ty in stated {
                types.push(value_type(ty)?);
            }
            signatures.push(keep(types));
        }

        let mut reader = Reader::new(self, def, &[]);
        reader.take_arguments(&arguments, |index| {
            signatures.iter().any(|types| types[1 + index].is_vector())
        })?;
        let mut values = |trees: &[Tree<'a>]| {
            trees.iter().map(|tree| reader.value(tree)).collect::<Checked<_>>().map(keep)
        };
        Ok(Specification {
            origin: self.origin(def).leak(),
            intrinsic: keep_str(name),
            signatures: keep(signatures),
            conditions: values(&Tree::list(def, "When")?)?,
            results: values(&results)?,
            effects: reader.statements(&Tree::list(def, "Effects")?)?,
        })
    }
}
