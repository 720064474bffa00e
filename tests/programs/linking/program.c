#include <pthread.h>
#include <stdio.h>

extern __thread int counter;
__thread int programs = 30;
int replaced = 7;
int step(int);
int hook(void) { return 200; }
int outside(int x) { return x + 1; }

static void *steps(void *unused) {
  for (int n = 0; n < 6; n++) printf("%d ", step(n));
  printf("%d %d\n", counter, programs);
  return unused;
}

int main(void) {
  pthread_t thread;
  steps(0);
  pthread_create(&thread, 0, steps, 0);
  pthread_join(thread, 0);
  steps(0);
}
