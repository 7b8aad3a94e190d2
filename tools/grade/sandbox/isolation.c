#define _GNU_SOURCE
#include "grade/sandbox/isolation.h"

#ifdef GRADE_HAS_SANDBOX
#include "base/bits.h"
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/un.h>
#include <unistd.h>

#if defined(STANDALONE) && defined(__GLIBC__)
#include <nss.h>
#endif

/* Neither Debian nor systemd hands these out. */
enum { FIRST_USER = 60578, LAST_USER = 61183 };

/* Older headers lack these calls, whose numbers are the same on every architecture. */
enum { CALL_IO_URING_SETUP = 425, CALL_MOUNT_SETATTR = 442, WHOLE_TREE = 0x8000, READ_ONLY = 1 };
enum { CALL_LANDLOCK_CREATE = 444, CALL_LANDLOCK_RESTRICT = 446, SCOPE_SIGNAL = 2 };

/* A name in the abstract namespace has one holder, and is free again however we end. */
bool grade_claim_user(grade_sandbox *sandbox, cs_error *error) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (geteuid() != 0) {
        return true;
    }
#if defined(STANDALONE) && defined(__GLIBC__)
    /* A static program crashes in the modules that glibc would load for any other source. */
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("group", "files");
#endif
    sandbox->claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (uid_t user = FIRST_USER; sandbox->claim >= 0 && user <= LAST_USER; user++) {
        struct sockaddr_un name = {.sun_family = AF_UNIX};
        (void)snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "cachesim-user-%u", user);
        if (!getpwuid(user) && !getgrgid(user) &&
            bind(sandbox->claim, (struct sockaddr *)&name, sizeof name) == 0) {
            sandbox->user = user;
            return true;
        }
    }
    close(sandbox->claim);
    return CS_FAIL(error, "no user id is free for students' programs; give fewer --jobs");
}

static bool write_setting(const char *path, const char *value) {
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = fd >= 0 && write(fd, value, strlen(value)) > 0;
    close(fd);
    return ok;
}

static bool enter_namespaces(bool is_root) {
    cs_string user = cs_string_of("%u %u 1", geteuid(), geteuid());
    cs_string group = cs_string_of("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWNS | (is_root ? 0 : CLONE_NEWUSER)) == 0 &&
           (is_root || (write_setting("/proc/self/setgroups", "deny") &&
                        write_setting("/proc/self/uid_map", user.text) &&
                        write_setting("/proc/self/gid_map", group.text))) &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static void set_read_only(const char *path, bool is_on) {
    uint64_t set_and_clear[4] = {is_on ? READ_ONLY : 0, is_on ? 0 : READ_ONLY};
    syscall(CALL_MOUNT_SETATTR, AT_FDCWD, path, WHOLE_TREE, set_and_clear, sizeof set_and_clear);
}

static bool mount_scratch(const char *path) {
    return mount("scratch", path, "tmpfs", MS_NOSUID | MS_NODEV, "size=16m,nr_inodes=1k") == 0;
}

/* Covers the secrets, and leaves nothing to write but the sandbox and a new /tmp. Whether that
 * worked is judged afterwards. Gives the sandbox's path as it is now. */
static const char *rearrange_files(const grade_sandbox *sandbox) {
    const cs_words *secrets = &sandbox->hidden->secrets;
    if (!enter_namespaces(sandbox->user)) {
        return sandbox->root.text;
    }
    int root = open(sandbox->root.text, O_PATH | O_CLOEXEC);
    cs_string held = cs_string_of("/proc/self/fd/%d", root);
    for (size_t i = 0; i < secrets->count; i++) {
        if (grade_is_folder(secrets->words[i])) {
            mount("hidden", secrets->words[i], "tmpfs", MS_RDONLY, "mode=0");
        } else {
            mount("/dev/null", secrets->words[i], NULL, MS_BIND, NULL);
        }
    }
    bool is_moved = mount_scratch("/tmp") && mkdir(GRADE_BOX, 0755) == 0 &&
                    mount(held.text, GRADE_BOX, NULL, MS_BIND, NULL) == 0;
    if (is_moved) {
        set_read_only("/", true);
        set_read_only("/tmp", false);
        mount_scratch("/dev/shm");
    }
    close(root);
    return is_moved ? GRADE_BOX : sandbox->root.text;
}

static bool is_still(const char *path, const struct stat *before) {
    struct stat now;
    return stat(path, &now) == 0 && now.st_dev == before->st_dev && now.st_ino == before->st_ino;
}

/* `before` has each secret as it was, and then the folder of the results. */
static bool check_reach(const grade_hidden_paths *hidden, const struct stat *before,
                        cs_error *error) {
    const char *results = hidden->results.text;
    for (size_t i = 0; i < hidden->secrets.count; i++, before++) {
        const char *path = hidden->secrets.words[i];
        if (is_still(path, before) &&
            (access(path, X_OK) == 0 || (!S_ISDIR(before->st_mode) && access(path, R_OK) == 0))) {
            return CS_FAIL(error, "students' programs could read %s", path);
        }
    }
    return !is_still(results, before) || access(results, W_OK) != 0 ||
           CS_FAIL(error, "students' programs could write in %s", results);
}

/* A byte fits both the int of POSIX and the unsigned enum of glibc. */
static bool set_limit(uint8_t resource, rlim_t most, bool is_hard) {
    struct rlimit now;
    getrlimit(resource, &now);
    most = cs_min(most, now.rlim_max);
    return setrlimit(resource, &(struct rlimit){most, is_hard ? most : now.rlim_max}) == 0;
}

/* These back up the watch. A user that is not the sandbox's own has other processes too. */
static bool set_limits(const grade_limits *limits, bool has_own_user) {
    struct sysinfo system = {0};
    sysinfo(&system);
    return set_limit(RLIMIT_CPU, (rlim_t)limits->cpu + 2, true) &&
           set_limit(RLIMIT_CORE, 0, true) &&
           set_limit(RLIMIT_FSIZE, limits->file, !limits->has_gpu) &&
           set_limit(RLIMIT_NOFILE, 256, true) &&
           set_limit(RLIMIT_NPROC, limits->processes + 1 + (has_own_user ? 0 : 2U * system.procs),
                     true);
}

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define FAILURE(number) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (number))
#define ANSWER(value, number) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), FAILURE(number)
#define REFUSAL FAILURE(EPERM)
#define REFUSE(value) ANSWER(value, EPERM)

/* No sockets, no way out of the process group, nothing that outlives it, and no kill(-1). No
 * way onto another job's processors, nor to fill the disk between two looks at it. */
static bool filter_calls(void) {
#ifdef __x86_64__
    const unsigned architecture = AUDIT_ARCH_X86_64;
#else
    const unsigned architecture = AUDIT_ARCH_AARCH64;
#endif
    enum { X32_CALLS = 0x40000000 };
    struct sock_filter rules[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0),
        REFUSAL,
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1),
        REFUSAL,
        REFUSE(SYS_socket),
        REFUSE(CALL_IO_URING_SETUP),
        REFUSE(SYS_setsid),
        REFUSE(SYS_setpgid),

        REFUSE(SYS_shmget),
        REFUSE(SYS_msgget),
        REFUSE(SYS_semget),
        REFUSE(SYS_mq_open),
        REFUSE(SYS_add_key),
        ANSWER(SYS_sched_setaffinity, 0),
        ANSWER(SYS_fallocate, EOPNOTSUPP),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_kill, 0, 3),
        LOAD(args),
        REFUSE(UINT32_MAX),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {CS_COUNT_OF(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/* Under one user, a makefile's killall would reach every student's program. From Linux 6.12,
 * Landlock keeps signals within the run. */
static void confine_signals(void) {
    uint64_t files_network_and_scope[3] = {0, 0, SCOPE_SIGNAL};
    int rules = (int)syscall(CALL_LANDLOCK_CREATE, files_network_and_scope,
                             sizeof files_network_and_scope, 0);
    if (rules >= 0) {
        syscall(CALL_LANDLOCK_RESTRICT, rules, 0);
        close(rules);
    }
}

static bool set_environment(const char *work) {
    grade_path path = grade_join("", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    return clearenv() == 0 && setenv("PATH", path.text, 1) == 0 && setenv("HOME", work, 1) == 0 &&
           setenv("TMPDIR", work, 1) == 0 && setenv("LC_ALL", "C.UTF-8", 1) == 0;
}

bool grade_isolate(const grade_sandbox *sandbox, const grade_limits *limits, cs_error *error) {
    const grade_hidden_paths *hidden = sandbox->hidden;
    uid_t user = sandbox->user;
    struct stat *before = calloc(hidden->secrets.count + 1, sizeof *before);
    if (!before) {
        return CS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i <= hidden->secrets.count; i++) {
        stat(i < hidden->secrets.count ? hidden->secrets.words[i] : hidden->results.text,
             &before[i]);
    }
    umask(022);
    write_setting("/proc/self/oom_score_adj", "1000");
    grade_path work = grade_join(rearrange_files(sandbox), "work");
    bool ok = ((setsid() > 0 && set_limits(limits, user) && set_environment(work.text) &&
                (!user || (setgroups(0, NULL) == 0 && setgid(user) == 0 && setuid(user) == 0)) &&
                prctl(PR_SET_DUMPABLE, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
                filter_calls()) ||
               cs_fail_errno(error, "setting up the sandbox", errno)) &&
              (chdir(work.text) == 0 || cs_fail_errno(error, work.text, errno));
    if (ok && !user) {
        confine_signals();
    }
    if (ok && !hidden->is_lenient && !check_reach(hidden, before, error)) {
        ok = CS_REWORD(error,
                       "%s, since this system allows no mount namespace.\n"
                       "  Close it to others with 'chmod o-rwx', or give --uncontained",
                       error->message);
    }
    free(before);
    return ok;
}

#else

bool grade_claim_user(grade_sandbox *sandbox, cs_error *error) {
    (void)sandbox;
    return CS_FAIL(error, "students' programs can be run only under Linux, on x86-64 or Arm64");
}

bool grade_isolate(const grade_sandbox *sandbox, const grade_limits *limits, cs_error *error) {
    (void)sandbox, (void)limits;
    return grade_claim_user(NULL, error);
}

#endif
