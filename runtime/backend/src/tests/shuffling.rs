//! The order in which an instruction lists its operands never changes what it depends on.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use tdc_tables::{ConventionId, Reg, Role};

use crate::finish::packetise::needs;
use crate::tests::{seeded, toy};
use tdc_machine::dependence::{Footprint, dependences};
use tdc_machine::{Function, Opcode, Operand};

#[test]
fn operand_order_never_changes_the_dependences() {
    let cpu = toy("Packed");
    let role = prop::sample::select(
        &[Role::Use, Role::Def, Role::Update, Role::LateUse, Role::LateDef][..],
    );
    let operand = prop_oneof![
        9 => (1..5u16, role, any::<bool>()).prop_map(|(reg, role, is_implicit)| {
            let make = if is_implicit { Operand::implicit } else { Operand::physical };
            make(Reg(reg), role)
        }),
        1 => Just(Operand::Clobbers(ConventionId(0), 0)),
    ];
    let inst = prop::collection::vec(operand, 1..5)
        .prop_flat_map(|listed| (Just(listed.clone()), Just(listed).prop_shuffle()));
    let outcome = TestRunner::new(seeded()).run(&prop::collection::vec(inst, 2..8), |insts| {
        let (listed, shuffled): (Vec<_>, Vec<_>) = insts.into_iter().unzip();
        let [first, second] = [listed, shuffled].map(|operands| {
            let mut function = Function::default();
            let region: Vec<_> =
                operands.iter().map(|own| function.inst(Opcode::Keep, own)).collect();
            let footprints: Vec<_> =
                region.iter().map(|&inst| Footprint::of(&function, &cpu, &[inst])).collect();
            let for_packets: Vec<_> = needs(&function, &cpu, &region)
                .iter()
                .map(|each| (each.finished, each.started))
                .collect();
            (dependences(&footprints), for_packets)
        });
        prop_assert_eq!(first, second);
        Ok(())
    });
    outcome.unwrap();
}
