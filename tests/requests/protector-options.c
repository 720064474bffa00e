// The stack protector's value comes from where the options say.
// check: has aarch64 -fstack-protector-all -mstack-protector-guard=sysreg -mstack-protector-guard-reg=sp_el0 -mstack-protector-guard-offset=40 --pattern='(?is)mrs\s+x\d+, sp_el0.*#40\]'
// check: lacks armv7 -fstack-protector-all -march=armv7-a -mtp=cp15 -mstack-protector-guard=tls -mstack-protector-guard-offset=40 --pattern=__stack_chk_guard
// check: has armv7 -fstack-protector-all -march=armv7-a -mtp=cp15 -mstack-protector-guard=tls -mstack-protector-guard-offset=40 --pattern='#40\]'
int same(int x) { return x; }
