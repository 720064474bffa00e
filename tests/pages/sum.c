int scale(int value);

int weighted_sum(const short *values, const short *weights, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) {
    if (values[i] < 0)
      total -= scale(values[i]);
    else
      total += values[i] * weights[i];
  }
  return total / 8;
}

int twice(int value) { return 2 * value; }

#ifdef CROWDED
int crowded(volatile int *p) {
  int a = *p, b = *p, c = *p, d = *p, e = *p, f = *p, g = *p, h = *p, i = *p, j = *p;
  return scale(scale(scale(scale(scale(scale(scale(scale(scale(scale(0) + a) + b) + c) + d) + e) + f) + g) + h) + i) + j;
}
#endif
