//! 32-bit ARM, and its one hook.

use tdc_runtime::hook::{Edit, NodeId, Op, hook};

tdc_runtime::include_target!("arm");

/// `x * c` as `(x * (c >> by)) << by`, if that makes the constant fit one `movw`. The shift is free
/// in the operand that takes the product.
#[hook]
fn shift_out_of_product(edit: &mut Edit, node: NodeId) -> Option<[NodeId; 2]> {
    let (dag, ty) = (edit.dag(), edit.dag().ty(node));
    let (Op::Mul, &[value, factor]) = (dag.op(node), dag.operands(node)) else { return None };
    let factor = dag.constant(factor)? as u32;
    let by = factor.trailing_zeros();
    // A byte at any place fits a `mov` as it is.
    if factor <= u16::MAX.into() || !(0x100..=u16::MAX.into()).contains(&(factor >> by)) {
        return None;
    }
    let smaller = edit.constant(ty, (factor >> by).into());
    Some([edit.operation(Op::Mul, ty, &[value, smaller]), edit.constant(ty, by.into())])
}
