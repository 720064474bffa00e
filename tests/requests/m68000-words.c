// A 68000 multiplies and divides words without the library, and gets them right.
// check: runs m68k -mcpu=68000
#define KEPT __attribute__((noinline))
KEPT long product(short a, short b) { return (long)a * b; }
KEPT long scaled(short a) { return a * -300L; }
KEPT unsigned long unsigned_product(unsigned short a, unsigned char b) { return (unsigned long)a * b; }
KEPT unsigned long high_by_low(unsigned long a) { return (a >> 16) * (a & 0xfff); }
KEPT unsigned short quotient(unsigned short a, unsigned short b) { return a / b; }
KEPT unsigned short rest(unsigned short a, unsigned short b) { return a % b; }

volatile long values[] = {-32768, 32767, 65535, 255, 0xfedcba98, 1000};
int main(void) {
  return product(values[0], values[1]) != -1073709056 || scaled(values[0]) != 9830400 ||
         unsigned_product(values[2], values[3]) != 16711425 ||
         high_by_low(values[4]) != 0xfedcUL * 0xa98 || quotient(values[2], values[5]) != 65 ||
         quotient(values[2], values[3] & 1) != 65535 || rest(values[2], values[5]) != 535;
}
