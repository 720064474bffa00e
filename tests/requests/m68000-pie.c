// Position-independent code for a 68000 reaches its data, its functions and the library's.
// check: runs m68k -mcpu=68000 -fPIE --dynamic
// check: runs m68k -mcpu=68000 -fPIC --dynamic
int atoi(const char *);
int shared = 5;
static int own[3] = {1, 2, 3};
__attribute__((noinline)) int get(int index) { return own[index]++ + shared; }
int (*volatile pointer)(int) = get;
int main(void) { return get(2) + pointer(2) + atoi("10") != 27; }
