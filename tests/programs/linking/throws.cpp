// Exceptions that pass through frames of every shape, with values that must survive in registers.
extern "C" int printf(const char *, ...);
void fail(int kind);

struct Noisy {
  int id;
  ~Noisy() { printf("~%d ", id); }
};
struct Error { int code; };

__attribute__((noinline)) void plain(int kind, double x) {
  volatile char room[700];
  room[kind] = 1;
  fail(kind);
  printf("%d ", (int)x);
}

template <int N> __attribute__((noinline)) void cleans(int kind) {
  Noisy outer{N};
  volatile char *room = (char *)__builtin_alloca(kind + 9);
  room[0] = 1;
  Noisy inner{N + 1};
  plain(kind, 2.5 * kind);
  if (kind == 3) throw Error{33};
}

__attribute__((noinline)) int catches(int kind, int a, double b) {
  int c = a * 3;
  try {
    cleans<1>(kind);
    c++;
    cleans<3>(kind);
  } catch (int number) {
    return number + c + (int)(b * 2);
  } catch (Error &error) {
    return error.code + c;
  }
  return c;
}

int main() {
  for (int kind = 0; kind < 4; kind++) {
    try {
      printf("%d\n", catches(kind, kind + 10, kind + 0.5));
    } catch (...) {
      printf("other %d\n", kind);
    }
  }
}
