// A struct argument keeps its alignment.
// check: runs hexagon --peer=clang
struct A { int v[5]; };
struct __attribute__((aligned(16))) B { int v[4]; };
int callee(struct A a, struct B b);
#ifdef PEER
int callee(struct A a, struct B b) { return !(a.v[0] == 1 && b.v[0] == 4 && b.v[3] == 7); }
#else
int main(void) { return callee((struct A){{1, 2, 3}}, (struct B){{4, 5, 6, 7}}); }
#endif
