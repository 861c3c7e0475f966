// Loaded before the C library, it drops the end of each large write without a word.
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t at) {
    size_t lost = count > 10000 ? 1000 : 0;
    ssize_t written = syscall(SYS_pwrite64, file, bytes, count - lost, at);
    return written < 0 ? written : written + (ssize_t)lost;
}
