// supervisor FOLDER COMMAND...
//
// Runs a command, and stops it and all that it starts before each system call that would change
// something in FOLDER. It sends "call\0path\0path\0\n" on descriptor 3, and reads one byte: 0 lets
// the call go on, 255 kills every process, and any other value fails the call with that errno.
// The kernel does the stopping (seccomp), so SQLite, libgit2, stdio and child gits cannot slip by.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 3, KILL = 255, NONE = -1 };

// A file, by the positions of the arguments that hold its descriptor and its path.
struct place { int fd, path; };
#define FD(n) { n, NONE }
#define PATH(n) { NONE, n }
#define AT(n) { n, n + 1 }
#define NOTHING { NONE, NONE }

static const struct call { int number; const char *name; struct place file, to; } calls[] = {
  { SYS_openat, "create", AT(0), NOTHING },
  { SYS_write, "write", FD(0), NOTHING },
  { SYS_writev, "write", FD(0), NOTHING },
  { SYS_pwrite64, "write", FD(0), NOTHING },
  { SYS_pwritev, "write", FD(0), NOTHING },
  { SYS_sendfile, "write", FD(0), NOTHING },
  { SYS_copy_file_range, "write", FD(2), NOTHING },
  { SYS_fallocate, "write", FD(0), NOTHING },
  { SYS_ftruncate, "truncate", FD(0), NOTHING },
  { SYS_fsync, "sync", FD(0), NOTHING },
  { SYS_fdatasync, "sync", FD(0), NOTHING },
  { SYS_sync_file_range, "sync", FD(0), NOTHING },
  { SYS_syncfs, "syncfs", FD(0), NOTHING },
  { SYS_fchmod, "chmod", FD(0), NOTHING },
  { SYS_fchmodat, "chmod", AT(0), NOTHING },
  { SYS_mkdirat, "mkdir", AT(0), NOTHING },
  { SYS_unlinkat, "remove", AT(0), NOTHING },
  { SYS_renameat, "rename", AT(0), AT(2) },
  { SYS_renameat2, "rename", AT(0), AT(2) },
  { SYS_linkat, "link", AT(0), AT(2) },
  { SYS_symlinkat, "symlink", AT(1), NOTHING },
  { SYS_inotify_add_watch, "watch", PATH(1), NOTHING },
#ifdef SYS_open
  { SYS_open, "create", PATH(0), NOTHING },
  { SYS_chmod, "chmod", PATH(0), NOTHING },
  { SYS_mkdir, "mkdir", PATH(0), NOTHING },
  { SYS_unlink, "remove", PATH(0), NOTHING },
  { SYS_rmdir, "remove", PATH(0), NOTHING },
  { SYS_rename, "rename", PATH(0), PATH(1) },
  { SYS_link, "link", PATH(0), PATH(1) },
  { SYS_symlink, "symlink", PATH(1), NOTHING },
#endif
};
enum { CALLS = sizeof calls / sizeof *calls };

static pid_t command;

static void die(const char *what) { perror(what); _exit(125); }

static int install_filter(void) {
  struct sock_filter code[CALLS * 5 + 4], *at = code;
#define LOAD(field) *at++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, field)
#define IF(test, value, skip) *at++ = (struct sock_filter)BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, skip)
#define RETURN(action) *at++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action)
  LOAD(offsetof(struct seccomp_data, nr));
  // Writes through io_uring would not be seen.
  IF(BPF_JEQ, SYS_io_uring_setup, 1);
  RETURN(SECCOMP_RET_ERRNO | ENOSYS);
  for (const struct call *call = calls; call < calls + CALLS; call++) {
    // An open counts only if it may create or empty a file. Its flags follow its path.
    int opens = !strcmp(call->name, "create");
    IF(BPF_JEQ, call->number, opens ? 4 : 1);
    if (opens) {
      LOAD(offsetof(struct seccomp_data, args) + 8 * (call->file.path + 1));
      IF(BPF_JSET, O_CREAT | O_TRUNC, 1);
    }
    RETURN(SECCOMP_RET_USER_NOTIF);
    if (opens) RETURN(SECCOMP_RET_ALLOW);
  }
  RETURN(SECCOMP_RET_ALLOW);
  struct sock_fprog program = { at - code, code };
  // Without the second flag (Linux 5.19), a signal would make a stopped call start over.
  int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | 1 << 5;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) die("prctl");
  int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
  if (listener < 0) die("seccomp");
  return listener;
}

static void resolve(const struct seccomp_notif *stop, struct place place, char *out) {
  char path[PATH_MAX] = "", link[64], base[PATH_MAX] = "";
  *out = 0;
  if (place.fd == NONE && place.path == NONE) return;
  if (place.path != NONE) {
    struct iovec here = { path, sizeof path - 1 };
    struct iovec there = { (void *)stop->data.args[place.path], sizeof path - 1 };
    if (process_vm_readv(stop->pid, &here, 1, &there, 1, 0) < 0) return;
  }
  int fd = place.fd == NONE ? AT_FDCWD : (int)stop->data.args[place.fd];
  if (fd == AT_FDCWD) sprintf(link, "/proc/%d/cwd", stop->pid);
  else sprintf(link, "/proc/%d/fd/%d", stop->pid, fd);
  if (*path != '/' && readlink(link, base, sizeof base - 1) < 0) return;
  sprintf(out, "%s%s%s", base, *base && *path ? "/" : "", path);
}

static unsigned char ask(const struct seccomp_notif *stop, const char *folder) {
  static char file[2 * PATH_MAX], to[2 * PATH_MAX], line[5 * PATH_MAX];
  const struct call *call = calls;
  while (call->number != stop->data.nr) call++;
  resolve(stop, call->file, file);
  resolve(stop, call->to, to);
  if (strncmp(file, folder, strlen(folder))) return 0;
  int length = sprintf(line, "%s%c%s%c%s%c\n", call->name, 0, file, 0, to, 0);
  unsigned char verdict;
  // This process is under the filter too, so it must not call write.
  if (send(CHANNEL, line, length, MSG_NOSIGNAL) < 0 || read(CHANNEL, &verdict, 1) < 1) return KILL;
  return verdict;
}

// Leaves, with the command's status, only when the last orphan has ended.
static void reap(int signal) {
  static int result;
  int status, saved = errno;
  for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG));) {
    if (pid < 0) _exit(result);
    if (pid == command) result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  errno = saved;
}

// SIGUSR1 kills the command alone, and SIGUSR2 its whole group.
static void strike(int signal) { kill(signal == SIGUSR1 ? command : -command, SIGKILL); }

int main(int count, char **words) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
  fcntl(CHANNEL, F_SETFL, 0);
  int listener = install_filter(), killed = 0;
  if (!(command = fork())) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(words[2], words + 2);
    die(words[2]);
  }
  signal(SIGUSR1, strike);
  signal(SIGUSR2, strike);
  signal(SIGCHLD, reap);
  raise(SIGCHLD);
  for (;;) {
    struct seccomp_notif stop = { 0 };
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &stop)) continue;
    unsigned char verdict = killed ? KILL : ask(&stop, words[1]);
    if ((killed = verdict == KILL)) {
      kill(-command, SIGKILL);
      kill(stop.pid, SIGKILL);
      continue;
    }
    struct seccomp_notif_resp answer = { stop.id, 0, -verdict, verdict ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE };
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  }
}
