/* The least start-up that a program can have. */
#include "system.h"

int main();

/* No call has pushed a return address, which a function counts on to align its frame. */
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) { system_call(EXIT, main(1, 0), 0, 0); }
