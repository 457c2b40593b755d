"""What the runtime takes of a process and of the disk, and what it does when it cannot have that."""

import os

import pytest


def test_a_running_thread_calls_a_library_of_many_files_that_another_opened(here):
    here.write("part.c", "static int part(int n) { return n ? 1 : 2; } int (*NAME)(int) = part;")
    here.run("footpath-cc", "-fPIC", "-c", "-DNAME=last", "part.c", "-o", "last.o")
    here.write("filler.c", "static int fill(void) { return 0; } __attribute__((used)) static int (*keep)(void) = fill;")
    here.run("footpath-cc", "-fPIC", "-c", "filler.c")
    here.run("footpath-cc", "-shared", "-o", "many.so", *["filler.o"] * 600, "last.o")
    here.profile("""#include <dlfcn.h>
        #include <pthread.h>
        static pthread_barrier_t turn;
        static int (**part)(int);
        static void *work(void *unused) { pthread_barrier_wait(&turn); pthread_barrier_wait(&turn); (*part)(1); }
        int main(void) {
            pthread_t thread;
            pthread_barrier_init(&turn, 0, 2);
            pthread_create(&thread, 0, work, 0);
            pthread_barrier_wait(&turn);
            part = dlsym(dlopen("./many.so", RTLD_NOW), "last");
            pthread_barrier_wait(&turn);
            return pthread_join(thread, 0);
        }""", "-pthread")
    assert here.functions()["part"]["calls"] == 1


def test_an_old_build_gives_up_its_empty_counters_and_keeps_its_counts(here):
    def version(result):
        tests = "".join(f"if (n & {1 << bit}) sum++;" for bit in range(15))
        return f"int wide(int n) {{ int sum = {result}; {tests} return sum; }} int main(void) {{ wide(0); wide(-1); }}"

    def kib():
        return sum(os.stat(slot).st_blocks for slot in (here.data / "slots").iterdir()) // 2

    here.profile(version(0))
    alone = kib()
    here.profile(version(1))
    assert alone > 256 and kib() < alone + 32
    assert [path["count"] for path in here.profile(version(0))["wide"]["paths"]] == [2, 2]


def test_workers_that_come_and_go_beside_many_that_stay_reuse_their_files(here):
    here.profile("""#include <sys/wait.h>
        #include <unistd.h>
        static void work(void) {}
        int main(void) {
            int stay[2];
            pipe(stay);
            for (int i = 0; i < 40; i++)
                if (!fork()) { close(stay[1]); _exit(read(stay[0], &i, 1)); }
            for (int i = 0; i < 500; i++) {
                int child = fork();
                if (!child) { work(); _exit(0); }
                waitpid(child, 0, 0);
            }
            close(stay[1]);
            while (wait(0) > 0) {}
        }""")
    assert here.functions()["work"]["calls"] == 500 and len(list((here.data / "slots").iterdir())) < 60


def test_a_folder_that_cannot_be_mapped_is_named_with_the_cause(here):
    here.write("unmappable.c", """#include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <stddef.h>
        #include <sys/mman.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int n, char **words) {
            struct sock_filter rules[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
                BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_SHARED, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENODEV),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, rules});
            return execv(words[1], words + 1);
        }""")
    here.run("gcc", "unmappable.c", "-o", "unmappable")
    here.build("int main(void) { return 7; }")
    said = here.run("./unmappable", "./prog", status=7).stderr
    assert str(here.data) in said and "its file system cannot map files" in said


START = "void _start(void) { __asm__ volatile(\"syscall\" : : \"a\"(231), \"D\"(3)); }"


@pytest.mark.parametrize("flag", ["-nostdlib", "-nodefaultlibs", "-nolibc"])
def test_probes_in_a_static_program_without_libc_are_refused_by_name(here, flag):
    here.run("footpath-cc", "-c", here.write("main.c", START))
    for name in "main.c", "main.o":
        assert f"{flag} is not supported" in here.run("footpath-cc", "-static", flag, name, status=2).stderr


def test_other_links_without_the_default_libraries_still_work(here):
    here.build(START, "-static", "-nostdlib", "--footpath-exclude=main.c")
    here.run("./prog", status=3)
    assert here.profile(START, "-nostdlib", status=3)["_start"]["calls"] == 1
    libraries = "-Wl,--start-group", "-lc", "-lgcc", "-lgcc_eh", "-Wl,--end-group"
    here.write("main.c", "int main(void) { return 0; }")
    here.run("footpath-cc", "-static", "-nodefaultlibs", "main.c", *libraries)
