; Blocks of memory, a byte at a time.

define ptr @memcpy(ptr %to, ptr %from, SIZE %size) {
entry:
  br label %test
test:
  %at = phi SIZE [0, %entry], [%next, %copy]
  %done = icmp eq SIZE %at, %size
  br i1 %done, label %end, label %copy
copy:
  %source = getelementptr i8, ptr %from, SIZE %at
  %target = getelementptr i8, ptr %to, SIZE %at
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next = add SIZE %at, 1
  br label %test
end:
  ret ptr %to
}

define ptr @memmove(ptr %to, ptr %from, SIZE %size) {
entry:
  %upwards = icmp ult ptr %to, %from
  %last = add SIZE %size, -1
  %first = select i1 %upwards, SIZE 0, SIZE %last
  %stop = select i1 %upwards, SIZE %size, SIZE -1
  %step = select i1 %upwards, SIZE 1, SIZE -1
  br label %test
test:
  %at = phi SIZE [%first, %entry], [%next, %copy]
  %done = icmp eq SIZE %at, %stop
  br i1 %done, label %end, label %copy
copy:
  %source = getelementptr i8, ptr %from, SIZE %at
  %target = getelementptr i8, ptr %to, SIZE %at
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next = add SIZE %at, %step
  br label %test
end:
  ret ptr %to
}

define ptr @memset(ptr %to, INT %value, SIZE %size) {
entry:
  %byte = trunc INT %value to i8
  br label %test
test:
  %at = phi SIZE [0, %entry], [%next, %fill]
  %done = icmp eq SIZE %at, %size
  br i1 %done, label %end, label %fill
fill:
  %target = getelementptr i8, ptr %to, SIZE %at
  store i8 %byte, ptr %target
  %next = add SIZE %at, 1
  br label %test
end:
  ret ptr %to
}
