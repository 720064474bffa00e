#include <execinfo.h>
#include <stdio.h>

__attribute__((noinline)) int deep(int n) {
  void *frames[32];
  volatile char room[5000];
  room[n] = n ? deep(n - 1) : backtrace(frames, 32);
  return room[n];
}

int main(void) {
  int shallow = deep(0);
  printf("%d\n", deep(5) - shallow);
}
