//! What a match of an intrinsic stands for: whatever its `Specification` says.

use tdc_sim::{Call, Event, Gap, Term};
use tdc_tables::*;

use super::bind::allowed;
use super::{Draft, Frame};
use crate::rules::case::{Built, refuted, unknown};

/// The operands of an intrinsic, in one list.
pub(super) fn flattened(operands: &[Match]) -> Vec<Match> {
    match operands {
        [first @ .., Match::Node { op: Op::MoreOperands, operands, .. }] => {
            [first.to_vec(), flattened(operands)].concat()
        }
        _ => operands.to_vec(),
    }
}

impl Draft<'_, '_> {
    /// Its first result. Each signature that the match allows is a case.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        (ty, types): (Ty, TypeSet),
        operands: &[Match],
        frame: &mut Frame,
    ) -> Built<Term> {
        let (operands, legal) = (flattened(operands), self.case.legal_types());
        let all = self.tables.semantics.specifications.iter();
        let specifications = Vec::from_iter(all.filter(|own| own.intrinsic == name));
        if specifications.is_empty() {
            return Err(unknown(format!("`{name}` has no `Specification`")));
        }
        let is_matched = |signature: &[Ty]| {
            let mut pairs = operands.iter().zip(&signature[1..]);
            signature.len() == 1 + operands.len()
                && (signature[0] == Ty::Void || types.contains(signature[0]))
                && pairs.all(|(operand, &own)| allowed(operand).contains(own))
        };
        if !specifications.iter().flat_map(|own| own.signatures).any(|own| is_matched(own)) {
            return Err(refuted(format!("no signature of `{name}` has the types that it matches")));
        }
        // Only a constant can have a type that no register holds.
        let fits = |signature: &[Ty]| {
            let mut pairs = operands.iter().zip(&signature[1..]);
            signature[0] == ty
                && is_matched(signature)
                && pairs.all(|(operand, &own)| {
                    legal.contains(own) || matches!(operand, Match::Constant { .. })
                })
        };
        let mut options = Vec::new();
        for own in specifications {
            options.extend(own.signatures.iter().filter(|types| fits(types)).map(|&it| (own, it)));
        }
        let (specification, signature) = self.case.choose(&options)?;

        let mut arguments = Vec::new();
        for (operand, &own) in operands.iter().zip(&signature[1..]) {
            arguments.push(self.bind(operand, own, false, frame)?);
        }
        let packet = self.case.empty_packet();
        let called = self.case.state.call(packet, specification, signature, &arguments);
        let Call { conditions, results, events } = called.map_err(|gap| {
            let why = if let Gap::Wrong(_, why) = gap { why } else { gap.to_string() };
            refuted(format!("in the `Specification` at {}, {why}", specification.origin))
        })?;
        conditions.into_iter().for_each(|holds| self.case.assume(holds));
        for event in events {
            if let Event::Store(store) = event {
                self.stores.push(store);
            }
        }
        self.other_results.extend(results.iter().skip(1));
        Ok(results.first().copied().unwrap_or(packet.when))
    }
}
