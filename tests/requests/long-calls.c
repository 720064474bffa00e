// A long call goes through a register.
// check: runs armv7,thumbv7 -mlong-calls
// check: lacks armv7,thumbv7 -mlong-calls --pattern='\b(bl|b|b\.w)\s+(atoi|__aeabi)'
int atoi(const char *);
const char *volatile text = "84";
volatile long long two = 2;
int main(void) { return atoi(text) / two != 42; }
