"""--footpath-mode=memory and `speculate`. A line that ends in //c makes calls that commit, and one in //s squashes."""

import re

import pytest
from conftest import ROOT

PRELUDE = r"""#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#define SPIN(turns) for (volatile int spun = 0; spun < (turns); spun++)
static volatile long sink;
"""

FIGURE_1 = PRELUDE + r"""int a[10];
void m2(void) {
    a[1] = 42;
    a[5] = 17;
    a[9] = -1;
}
void m1(void) {
    int sum = 0;
    m2();
    for (int i = 0; i < 10; i++)
        sum = sum + a[i];
    printf("%d\n", sum);
}
int main(void) { m1(); }
"""

ROWS = PRELUDE + r"""static int rows[8][1000];
void fill(int *row) { for (int i = 0; i < 1000; i++) row[i] = i * i; }
int main(void) {
    for (int i = 0; i < 8; i++)
        fill(rows[i]);  //c
}
"""

CHAIN = PRELUDE + r"""struct State { long total; } state;
void add(struct State *into) { for (int i = 0; i < 1000; i++) into->total += i; }
int main(void) {
    for (int i = 0; i < 8; i++)
        add(&state), sink = state.total;  //s
}
"""

KINDS = PRELUDE + r"""static char bytes[16], vtable[1], *block;
static int late, early;
struct Large { long words[8]; };
void set(char *to) { SPIN(300); *to = 1; }
void set_first(int *to) { *to = 1; SPIN(300); }
void name(char *to) { SPIN(300); strcpy(to, "abc"); }
void look(const int *at) { SPIN(300); sink + *at; }
void scratch(void) { char own[64]; memset(own, 1, 64); SPIN(300); puts(own + 63 - (own[63] = 0)); }
void reuse(void) { char own[64]; read(0, own, 0); sink + own[3] + strnlen(own, 64); }
void churn(void) { char *own = malloc(64); memset(own, 1, 64); SPIN(300); free(own); }
struct Large make(void) { struct Large large = {{1}}; SPIN(300); return large; }
long total(struct Large large) { return large.words[0]; }
int main(void) {
    char copy[16];
    int local = 0;
    set(bytes);  //c
    sink = bytes[1];
    SPIN(9000);
    set(bytes + 2);  //s
    sink = *(int *)bytes;
    set_first(&local);  //s
    sink = local;
    set_first(&late);  //c
    SPIN(9000);
    sink = late;
    set_first(&early);  //c
    early = 5, sink = early;
    look(&early);  //c
    early = 6;
    name(bytes);  //s
    sink = strlen(bytes);
    name(bytes);  //s
    memcpy(copy, bytes, sizeof copy);
    name(bytes + 8);  //c
    sink = strcmp(bytes, "x") + (strchr(bytes, 'b') - bytes);
    name(bytes + 8);  //c
    sink = strspn(bytes, "a") + strcasecmp(bytes, "AX");
    set(vtable);  //s
    sink = vtable[0];
    scratch();  //c
    reuse();
    churn();  //c
    block = calloc(1, 64), sink = block[3];
    set(block);  //s
    block = realloc(block, 1 << 20);
    struct Large large = make();  //c
    return total(large) - 1;
}
"""


def record(here, source, *flags, name="main.c", data="footpath.data", status=0, **env):
    here.build(source, "--footpath-mode=memory", "-pthread", *flags, name=name)
    return here.run("./prog", status=status, env={"FOOTPATH_DATA": data, **env}, input=b"")


def speedups(result):
    return {each["name"]: each["speedup"] for each in result["strategies"]}


def assert_marked_fates(here, name="main.c"):
    lines = enumerate((here.path / name).read_text().splitlines(), 1)
    marks = {number: mark[1] for number, line in lines if (mark := re.search(r"//([cs])$", line))}
    sites = {site["line"]: site for site in here.json("speculate")["sites"]}
    fates = {line: "s" if site["squashes"] == site["spawns"] else "c" if not site["squashes"] else "mixed"
             for line, site in sites.items()}
    assert marks and {line: fates.get(line) for line in marks} == marks
    return [sites[line] for line in marks]


def test_figure_1_squashes(here, level):
    assert record(here, FIGURE_1, level).stdout == "58\n"
    site, = [each for each in here.json("speculate", "--threshold", "0")["sites"] if each["callee"] == "m2"]
    assert (site["caller"], site["spawns"], site["squashes"], site["conflict"]["variable"]) == ("m1", 1, 1, "a")
    assert [site["conflict"][part]["line"] - site["line"] for part in ("write", "read")] == [-6, 2]
    text = here.footpath("speculate", "--threshold=0").stdout
    assert "1 squash: a is written at main.c:14 and read at main.c:22" in text and "inputs that were run" in text
    assert "lower --threshold" in here.footpath("speculate").stdout


def test_independent_calls_gain_up_to_the_cores(here):
    record(here, ROWS, "-O2")
    site, = assert_marked_fates(here)
    result = here.json("speculate")
    assert list(speedups(result)) == ["squash-always", "commit-always", "random", "intelligent", "oracle"]
    assert speedups(result)["squash-always"] == 1 and 7.9 < speedups(result)["oracle"] <= 8
    assert site["spawns"] == 8 and site["gain"] == result["cycles"] - result["strategies"][4]["cycles"]
    for cores in 1, 2, 4:
        assert speedups(here.json("speculate", f"--cores={cores}"))["oracle"] == pytest.approx(cores, rel=0.01)
    assert speedups(here.json("speculate", "--spawn-cost=5000"))["commit-always"] < 2.5


def test_a_chain_pays_for_each_squash(here):
    record(here, CHAIN)
    site, = assert_marked_fates(here)
    cycles = [each["cycles"] for each in here.json("speculate", "--squash-cost=700")["strategies"]]
    assert cycles[1] == cycles[0] + 8 * 700 and cycles[4] == cycles[0] and site["spawns"] == 8
    assert site["conflict"]["variable"] in ("into->total", "state")


def test_what_is_a_dependence_and_what_is_not(here, level):
    record(here, KINDS, level)
    unknown = {site["callee"]: site["unknown"] for site in assert_marked_fates(here)}
    assert unknown["scratch"] == "puts" and unknown["make"] is None


@pytest.mark.parametrize("reads", [
    "n = *p, p = &cells[1], n += *p;",
    "n = **first, *second = &cells[1], n += **first;",
    "n = *p, memcpy(&p, &(long *){&cells[1]}, sizeof p), n += *p;",
    "int i = 0, *index = &i; n = cells[i], *index = 1, n += cells[i];",
    "int all[2] = {0}; n = cells[all[0]], all[argc - 1] = 1, n += cells[all[0]];",
    "if (argc > 1) n = cells[1]; n += cells[1];",
    "n = *p; if (argc == 1) p++; n += *p;",
    "n = *p; for (int i = 0; i < 2; i++) n += *p++;",
    "n = *p; again: n += *p; if (p++ == cells) goto again;",
    "n = *(char *)cells, n += (long)*(__int128 *)cells;",
    "n = cells[argc - 1], n += cells[argc * 1];",
    "n = p[0], n += p[1];",
    "p += 2, n = p[-2], n += p[-1];",
    "struct pair { long a, b; } *q = (struct pair *)p; n = q->a; if (argc) n += sink + q->a + q->b;",
    "n = *p; for (int i = 0; i < 2; i++) { n += *shared; n += *p; p = cells + 1; }",
    "n = *p; if (argc) goto inside; for (;;) { n += *p; break; inside: p++; }",
    'n = *p; asm goto("addq $8, %0" : "+m"(p) ::: out); out: n += *p;',
    "_Alignas(16) int all[4] = {0}, *same = __builtin_align_down(all + 1, 16); n = cells[*all], *same = 1, "
    "n += cells[*all];",
])
def test_a_read_that_only_looks_like_an_earlier_one_is_logged(here, reads):
    record(here, PRELUDE + """_Alignas(16) long cells[2], *shared = cells, **first = &shared, **second = &shared;
        void set(void) { SPIN(900); cells[1] = 1; }
        int main(int argc, char **argv) {
            long n, *p = cells;
            sink = cells[1];
            set();  //s
            READS
            sink = n;
        }""".replace("READS", reads))
    assert_marked_fates(here)


@pytest.mark.parametrize("accesses", [
    "n = p[0], n += p[2];",
    "p += 2, n = p[0], n += p[-2];",
    "n = p[0], p[1] = 2, n += p[1];",
    "n = p[0]; for (int i = 0; i < 3; i++) n += spare[i] + p[2];",
])
def test_an_access_beside_a_written_word_does_not_conflict(here, accesses):
    record(here, PRELUDE + """long cells[3], spare[3];
        void set(void) { SPIN(900); cells[1] = 1; }
        int main(void) {
            long n, *p = cells;
            set();  //c
            ACCESSES
            return n > 9;
        }""".replace("ACCESSES", accesses))
    assert_marked_fates(here)


SHARING = PRELUDE + r"""struct Lexer { int position, errors; long *out; } lexer, other;
long total, unread, cells[900];
void advance(struct Lexer *l) { SPIN(900); l->position++; }
void through(struct Lexer *l) { advance(l); }
void count(void) { SPIN(900); total++; }
void note(void) { SPIN(900); unread = 1; }
void put(long *to) { SPIN(900); *to = 1; }
struct Lexer *made(void) { struct Lexer *l = malloc(sizeof *l); SPIN(900); l->errors = 0; return l; }
int look(struct Lexer *l) { return l->position; }
int pure(int n) { for (int i = 0; i < 900; i++) n += i; return n; }
long by_field(struct Lexer *l) { through(l); return look(l); }                //s by-argument
long by_other_field(struct Lexer *l) { advance(l); return l->errors; }        //c
long by_other_object(struct Lexer *l, struct Lexer *m) { advance(l); return m->position; }  //c
long by_global(void) { count(); return total; }                               //s by-global
long by_other_global(void) { note(); return total; }                          //c
long by_local(void) { long n; put(&n); return n; }                            //s by-argument
long by_result(void) { struct Lexer *l = made(); return l->errors; }          //s by-result
void by_last(void) { count(); }                                               //c last
long by_nothing(void) { return pure(1) + total; }                             //c writes-nothing
void by_turns(void) { for (int i = 0; i < 1; i++) put(&cells[i]); }           //c in-loop
int main(void) {
    by_field(&lexer), by_other_field(&lexer), by_other_object(&lexer, &other), by_global(), by_other_global();
    by_local(), by_result(), by_last(), by_nothing(), by_turns();
}
"""


def test_the_built_in_rules_foresee_conflicts_from_what_code_writes_and_reads(here, level):
    record(here, SHARING, level)
    marks = {number: mark for number, line in enumerate(SHARING.splitlines(), 1)
             if (mark := re.search(r"//([cs]) ?(\S*)$", line))}
    simulated = {site["line"]: site for site in here.json("speculate")["sites"]}
    here.build(SHARING, level)
    foreseen = {site["line"]: site for site in here.json("speculate", "predict", "prog")["sites"]}
    for line, mark in marks.items():
        site, squashes = simulated[line], mark[1] == "s"
        assert bool(site["squashes"]) == ("conflict-likely" in site["features"]) == squashes, line
        assert not mark[2] or mark[2] in site["features"], line
        assert foreseen[line]["prediction"] == site["prediction"] == ("squash" if squashes else "commit"), line


def test_a_write_in_each_case_of_a_wide_switch_is_foreseen(here):
    cases = " ".join(f"case {k}: total += {k}; break;" for k in range(600))
    here.build(PRELUDE + f"""long total;
        void step(int k) {{ SPIN(900); switch (k) {{ {cases} }} }}
        int main(int argc, char **argv) {{ step(argc); return !total; }}""")
    assert [site["prediction"] for site in here.json("speculate", "predict", "prog")["sites"]] == ["squash"]


def test_no_fact_is_claimed_of_code_whose_effects_were_not_stored(here):
    sites = here.json("speculate", ROOT / "tests/samples/format-1/memory")["sites"]
    assert sites and not any({"last", "writes-nothing"} & set(site["features"]) for site in sites)
    assert not any("conflict" in str(site["rule"]) for site in sites)


def test_a_read_is_logged_once_between_calls(here):
    source = """struct { long *cells; } box = {(long[2]){0}}, *boxes = &box;
        int main(int argc, char **argv) { long n = boxes->cells[argc]; if (n) n++; return n MORE; }"""
    record(here, source, "-DMORE=", data="once")
    record(here, source, "-DMORE=+boxes->cells[argc]", data="twice")
    once, twice = (here.json("speculate", data) for data in ("once", "twice"))
    assert once["events"] == twice["events"] and once["cycles"] < twice["cycles"]


def test_a_destructor_is_not_unknown_under_its_other_name_and_a_pointee_is_not_its_pointer(here, level):
    record(here, """struct Guard { int *total; Guard(); ~Guard(); };
        int sum;
        Guard::Guard() { total = &sum; }
        Guard::~Guard() { for (int i = 0; i < 1000; i++) *total += i; }
        void work() { Guard guard; }
        int main() { work(); work(); }""", level, name="main.cpp")
    sites = here.json("speculate")["sites"]
    assert not any(site["unknown"] for site in sites)
    assert {site["conflict"]["variable"] for site in sites if site["conflict"]} == {"*this->total"}


def test_its_data_is_refused_as_a_profile(here):
    record(here, "int main(void) {}", "-O2")
    done = here.run("footpath-cc", "--footpath-mode=optimize", "--footpath-profile=footpath.data", "main.c", status=1)
    assert "footpath.data is from --footpath-mode=memory" in done.stderr


def test_containers_and_exceptions(here, level):
    record(here, """#include <vector>
        volatile long sink;
        void grow(std::vector<int> &all) {
            for (int i = 0; i < 300; i++) all.push_back(i);
        }
        void fail(int depth) { std::vector<int> own(9); if (depth) fail(depth - 1); else throw 1; }
        int main() {
            std::vector<int> first, second;
            try { fail(5); } catch (int) {}
            grow(first);  //c
            for (volatile int i = 0; i < 99999; i = i + 1) {}
            grow(second);  //s
            sink = second.size();
        }""", level, name="main.cpp")
    conflict = assert_marked_fates(here, "main.cpp")[1]["conflict"]
    assert (conflict["write"]["line"], conflict["read"]["line"], conflict["variable"]) == (4, 13, "second")


def test_what_cannot_be_seen_is_flagged(here, level):
    record(here, """#include <string>
        int global;
        #define SPIN for (volatile int i = 0; i < 5000; i = i + 1) {}
        void extend(std::string &text) { SPIN text += "x"; }
        void poke() { SPIN asm("movl $1, %0" : "=m"(global)); }
        void hop() { SPIN asm goto("movl $1, %0" : "=m"(global) ::: out); out:; }
        int main() { std::string text; extend(text); SPIN SPIN poke(); SPIN SPIN hop(); SPIN SPIN }""", level,
           name="main.cpp")
    unknown = {site["callee"].split("(")[0]: site["unknown"] for site in here.json("speculate")["sites"]}
    assert unknown["poke"] == unknown["hop"] == "inline assembly"
    assert unknown["extend"].removeprefix("std::string::") in ("operator+=", "append", "_M_append")


def test_recursion_uses_its_cores_and_the_oracle_never_loses(here):
    record(here, PRELUDE + """void split(int depth) { if (depth) split(depth - 1), split(depth - 1); else SPIN(9000); }
        int main(void) { split(4); }""")
    for cores in 2, 4, 8, 16:
        assert 0.75 * cores < speedups(here.json("speculate", f"--cores={cores}"))["oracle"] <= cores
    assert speedups(here.json("speculate", "--spawn-cost=100000"))["oracle"] >= 1


def test_a_short_run_that_crashes_loses_nothing(here):
    record(here, ROWS.replace("//c\n", "//c\n*(volatile int *)0 = 0;"), status=-11)
    assert assert_marked_fates(here)[0]["spawns"] == 8 and "died" in here.footpath("speculate").stderr


@pytest.mark.parametrize("flags", ["0", "SA_ONSTACK"])
def test_threads_forks_jumps_and_signals(here, flags):
    record(here, ROWS.replace("int main(void)", "void *work(void *unused)").replace("//c\n", "//c\nreturn 0;") + r"""
        static jmp_buf away;
        void leave(void) { SPIN(900); longjmp(away, 1); }
        void tick(int number) { SPIN(3); }
        int main(void) {
            pthread_t thread;
            char stack[1 << 16];
            sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = FLAGS}, 0);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, 0);
            if (!setjmp(away)) leave();
            pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
            if (!fork()) work(0), _exit(0);
            while (wait(0) < 0) continue;
            for (int i = 0; i < 100; i++) work(0);
        }""", "-O2", f"-DFLAGS={flags}")
    result = here.json("speculate")
    assert result["threads"] >= 3 and "leave" not in [site["callee"] for site in result["sites"]]
    assert assert_marked_fates(here)[0]["spawns"] == 8 * 102
    assert "analysed one by one" in here.footpath("speculate").stdout
    assert here.json("speculate", "--thread=1")["threads"] == 1


def test_a_handler_may_jump_out_of_any_probe_and_is_no_call(here):
    record(here, PRELUDE + """static sigjmp_buf away;
        static volatile int jumps, cells[4096];
        unsigned seed;
        void tick(int number) { SPIN(900); jumps++; siglongjmp(away, 1); }
        void last(int number) { SPIN(900); jumps = 0; }
        void set(void) { SPIN(900); seed = 1; }
        int main(void) {
            signal(SIGALRM, tick);
            if (!sigsetjmp(away, 1)) setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
            while (jumps < 3000) cells[(seed = seed * 69069 + 1) >> 20]++;
            signal(SIGALRM, SIG_IGN);
            set();  //s
            sink = seed;
            signal(SIGTRAP, last);
            sink = 0;
            asm volatile("int3");
            return jumps;
        }""", "-O2")
    assert assert_marked_fates(here) == here.json("speculate")["sites"]


SCATTER = PRELUDE + r"""static int cells[1 << 16];
void scatter(unsigned seed) { for (int i = 0; i < 1000; i++) cells[(seed = seed * 69069 + 1) >> 16] = i; }
int main(void) { for (int i = 0; i < 500; i++) scatter(i); ENDING; }
"""


def test_a_trace_is_used_up_to_its_bound_its_damage_or_a_crash(here):
    record(here, SCATTER, "-DENDING=return 0", data="bounded", FOOTPATH_TRACE_LIMIT="400K")
    assert "reached its size limit" in here.footpath("speculate", "bounded").stderr
    assert 0 < here.json("speculate", "bounded")["sites"][0]["spawns"] < 500
    record(here, SCATTER, "-DENDING=SPIN(9) scatter(0); abort()", status=-6)
    assert sum(site["spawns"] for site in here.json("speculate")["sites"]) >= 508
    blocks = max(here.data.glob("traces/*"), key=lambda path: path.stat().st_size)
    blocks.write_bytes(blocks.read_bytes()[: blocks.stat().st_size // 2])
    done = here.footpath("speculate", status=2)
    assert blocks.name in done.stderr and "main → scatter" in done.stdout


def test_other_modes_and_commands_say_what_to_do(here):
    here.profile(ROWS)
    assert "--footpath-mode=memory" in here.footpath("speculate", status=2).stderr
    record(here, ROWS, data="memory")
    assert "footpath speculate" in here.footpath("report", "memory", status=2).stderr
    assert "--footpath-mode=trace" in here.footpath("trace", "memory", status=2).stderr
    here.footpath("html", "-o", "page.html", "memory")
    assert '"speculation"' in (here.path / "page.html").read_text()


def test_patterns_are_in_every_map(here, level):
    here.build("""#include <cstdlib>
        struct Base { virtual ~Base(); int field; };
        struct Derived : Base {};
        int global;
        void nothing() {}
        int field(Base *base) { return base->field = base->field + global; }
        void array(int *to, int count) { for (int i = 0; i < count; i++) to[i] = to[i] + 1; }
        int recurse(int n) noexcept { return n ? recurse(n - 1) : global = 0; }
        int *object() noexcept { return (int *)malloc(4); }
        int *many(long n) { return new int[n]; }
        bool cast(Base *base) noexcept { return dynamic_cast<Derived *>(base); }
        void stop() noexcept { abort(); }
        namespace inner { void nothing() noexcept { ::nothing(); } }""", "-c", level, name="main.cpp")
    found = {each["name"].split("(")[0]: " ".join(each["patterns"])
             for each in here.json("speculate", "patterns", "prog")["functions"]}
    assert found == {
        "nothing": "N V L SL", "field": "L IFR IFW SFR SL LR", "array": "V L LO LR LW AR AW", "recurse": "R SFW LR",
        "object": "N OC SL", "many": "SL E LR AC", "cast": "TM SL LR", "stop": "N V SL E", "inner::nothing": "N V S SL"}


def test_training_learns_what_predict_then_uses(here):
    for name, source in ("rows", ROWS), ("chain", CHAIN), ("rows2", ROWS), ("chain2", CHAIN):
        record(here, source, data=name)
    assert "two programs" in here.footpath("speculate", "train", "rows", status=2).stderr
    assert "no spawn in this data squashes" in here.footpath("speculate", "train", "rows", "rows2", status=2).stderr
    result = here.json("speculate", "train", "-o", "our.model", "rows", "chain", "rows2", "chain2")
    assert [program["accuracy"] for program in result["programs"]] == [1] * 4 and result["features"]
    assert "rules learnt from the others" in here.footpath("speculate", "train", "rows", "chain").stdout
    site, = here.json("speculate", "predict", "--model", "our.model", "prog")["sites"]
    assert (site["callee"], site["prediction"], site["rule"]["confidence"]) == ("add", "squash", 1)
    assert site["rule"]["condition"] in here.footpath("speculate", "predict", "--model=our.model", "prog").stdout
    dear = speedups(here.json("speculate", "--model=our.model", "--squash-cost=9000", "chain"))
    assert dear["intelligent"] == 1 > dear["commit-always"]
    model = (here.path / "our.model").read_bytes()
    here.write("saved.model", b"\xef\xbb\xbf" + model.replace(b"\n", b"\r\n") + b"#\xe9")
    assert here.json("speculate", "predict", "--model", "saved.model", "prog")["sites"] == [site]


@pytest.mark.parametrize("text, words", [
    ("", "does not begin"), ("footpath model 1\nsquash 2 1 1 if V\n", "line 2: a rule is"),
    ("footpath model 1\n\nsquash 1 1 1 if V & XYZ\n", "line 3: its condition")])
def test_a_malformed_model_is_named(here, text, words):
    here.write("bad.model", text)
    said = here.footpath("speculate", "--model=bad.model", status=2).stderr
    assert "bad.model" in said and words in said and "speculate train" in said


def test_a_function_may_be_called_what_a_fortified_one_starts_and_ends_with(here):
    record(here, "int __chk(void) __attribute__((weak));\nint main(void) { return __chk ? __chk() : 0; }\n")
