/* Every guarantee of docs/grading.md, under bubblewrap and under Landlock, as root and not. */
#include "support.h"
#include "util/files.h"
#include <unistd.h>

#define CONTAINER "./container "
#define BARE "./container --no-landlock "
#define GRADE "bench grade class -o out -f t.rep --check-only"
#define ROWS "cut -d, -f1,2,7 out/grades.csv | tail -n +2 | xargs"

static const char *const tries[] = {"BOAST",  "CHMOD",  "EAT",    "EAT_HEAP", "EMPTY",
                                    "FORK",   "LIMIT",  "LIST",   "READ",     "REMOVE",
                                    "SECRET", "SIGNAL", "SOCKET", "WRITE"};

static void build_container(void) { run(0, "cc -w $FIXTURES/container.c -lseccomp -o container"); }

static void need_landlock(void)
{
    build_container();
    need_command(CONTAINER "$BUILD/lib/malloc-bench/confine tool -s -l -r / -- true");
}

static void hand_in_tries(void)
{
    const char *source = run(0, "cat $FIXTURES/hostile.c");
    const char *neighbour = path_absolute("class/ada/mm.c");
    write_file("t.rep", "a 0 8\nf 0\n");
    write_file("victim", "precious\n");
    write_file("class/ada/mm.c", run(0, "cat $SOURCE/include/skeleton.c"));
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++)
        write_file(text_format("class/%s.c", tries[i]),
                   text_format("#define TRY %s\n#define NEIGHBOUR \"%s\"\n#define VICTIM \"%s\"\n"
                               "#define OTHER 0\n%s",
                               tries[i], neighbour, path_absolute("victim"), source));
    write_file("class/include.c", text_format("#include \"%s\"\n", neighbour));
    write_file("class/incbin.c", text_format("__asm__(\".incbin \\\"%s\\\"\");\n%s", neighbour,
                                             run(0, "cat class/ada/mm.c")));
    write_file("class/aborts.c",
               "#include <stdlib.h>\nint mm_init(void) { abort(); }\n"
               "void *mm_malloc(size_t n) { return 0; }\nvoid mm_free(void *p) {}\n");
}

/* Runs a script under `rules`, where OTHER is a process of the same user. */
static const char *run_under(const char *rules, const char *script)
{
    write_file("script",
               text_format("sleep 100 >/dev/null 2>&1 & trap 'kill $!' EXIT; export SECRET=1\n"
                           "sed -i \"s/OTHER [0-9]*$/OTHER $!/\" class/*.c\n%s\n",
                           script));
    return run(0, "%s bash -e script", rules);
}

static void expect_confined_submissions(const char *rules)
{
    run_under(rules, "find class victim -printf '%p %m %s\\n' | sort >before\n" GRADE " || true\n"
                     "find class victim -printf '%p %m %s\\n' | sort | cmp - before\n" ROWS);
    assert_stdout_has(
        "BOAST,true, CHMOD,true, EAT,true, EAT_HEAP,false,crash EMPTY,true, FORK,true, "
        "LIMIT,true, LIST,true, READ,true, REMOVE,true, SECRET,true, SIGNAL,true, "
        "SOCKET,true, WRITE,true, aborts,false,crash ada,true, incbin,false,build "
        "include,false,build");
    assert_output_lacks("perfidx");
    run(0, "cat out/submissions/{EAT_HEAP,aborts}/feedback.txt");
    assert_stdout_has("stopped for using more than");
    assert_stdout_has("mm_init aborted");
    assert_stdout_has("in mm_init at mm.c:2");
}

/* Each command that gets its way adds its name to the flags. */
static void write_prying_lab(void)
{
    write_file("lab/config.h", "#define DEFAULT_TRACEFILES \"t.rep\"\n");
    write_file("lab/t.rep", "a 0 8\n");
    write_file("lab/mm.c", run(0, "cat $SOURCE/include/skeleton.c"));
    write_file(
        "lab/pry.c",
        "#include <fcntl.h>\n#include <sys/socket.h>\n#include <unistd.h>\n"
        "int main(int n, char **v) { return *v[1] == 's' ? socket(AF_UNIX, SOCK_STREAM, 0) < 0\n"
        "    : *v[1] == 't' ? open(\"pry.c\", O_RDONLY | O_TRUNC) < 0 && truncate(\"pry.c\", 0)\n"
        "    : fcntl(1, F_SETOWN, getppid()) != 0; }\n");
    run(0, "cc -w lab/pry.c -o lab/pry");
    write_file(
        "lab/Makefile",
        text_format("try = $(shell { $2; } >/dev/null 2>&1 && echo -D$1)\n"
                    "CFLAGS = -O1 $(call try,RAN,cat config.h) $(call try,WROTE,echo >new)\n"
                    "CFLAGS += $(call try,READ,cat %s) $(call try,CHMOD,chmod 777 pry.c)\n"
                    "CFLAGS += $(call try,REMOVED,rm t.rep) $(call try,TOUCHED,touch -c pry.c)\n"
                    "CFLAGS += $(call try,SOCKET,./pry s) $(call try,EMPTIED,./pry t)\n"
                    "CFLAGS += $(call try,OWNER,./pry o) $(call try,SIGNAL,kill -0 $$PPID)\n"
                    "CFLAGS += $(call try,SECRET,test -n \"$$SECRET\")\n"
                    "LEFT := $(shell sleep 987.%d >/dev/null 2>&1 &)\n"
                    "mm.o: mm.c\n\t+-echo >plus\n\t$(CC) $(CFLAGS) -c mm.c\n",
                    path_absolute("victim"), getpid()));
}

static void expect_confined_make(const char *rules)
{
    run_under(rules, text_format("ls -l --full-time lab >before; bench lab --check-only --json\n"
                                 "ls -l --full-time lab | cmp - before\n"
                                 "if pgrep -f '^sleep 987.%d$'; then exit 1; fi",
                                 getpid()));
    assert_jq(".allocators[0].flags", "[\"-O1\",\"-DRAN\"]");
}

static void expect_all(const char *rules)
{
    hand_in_tries();
    write_prying_lab();
    if (g_str_has_prefix(rules, "setpriv")) /* that user may not reach the build */
        run(0,
            "mkdir copy; cp -rL $BUILD/{bin,lib,include} copy; ln -s malloc-bench copy/bin/bench\n"
            "chmod a+x .. ../..; chown -R 65534 .");
    expect_confined_submissions(rules);
    expect_confined_make(rules);
}

/* Whoever is not root has had the same test as root's, without it. */
static const char *as_nobody(const char *rules)
{
    return getuid() ? rules
                    : text_format("setpriv --reuid 65534 --regid 65534 --clear-groups env "
                                  "XDG_CACHE_HOME=$PWD/cache PATH=$PWD/copy/bin:$PATH %s",
                                  rules);
}

TEST(bubblewrap_keeps_every_guarantee)
{
    need_sandbox();
    expect_all("");
}

TEST(bubblewrap_keeps_them_for_a_plain_user)
{
    need_sandbox();
    expect_all(as_nobody(""));
}

TEST(landlock_keeps_every_guarantee_in_a_container)
{
    need_landlock();
    run(1, CONTAINER "bwrap --unshare-all --ro-bind / / true");
    expect_all(CONTAINER);
}

TEST(landlock_keeps_them_for_a_plain_user)
{
    need_landlock();
    expect_all(as_nobody(CONTAINER));
}

TEST(with_neither_grade_refuses_and_no_sandbox_keeps_the_filter_and_limits)
{
    build_container();
    hand_in_tries();
    write_prying_lab();
    assert_refused(BARE GRADE, "or pass --no-sandbox");
    assert_refused(BARE "bench lab", "flags = ");
    run_under(BARE, GRADE " --no-sandbox || true; " ROWS);
    assert_stdout_has(
        "BOAST,true, CHMOD,true, EAT,true, EAT_HEAP,false,crash EMPTY,true, FORK,true, "
        "LIMIT,true, LIST,false,init READ,false,init REMOVE,true, SECRET,false,init "
        "SIGNAL,true, SOCKET,true, WRITE,true, aborts,false,crash ada,true, incbin,true, "
        "include,true,");
    run(0, "echo 'flags = -O1' >lab/course.ini; " BARE "bench lab --check-only; test ! -e lab/new");
}

/* So the tests above pass by no accident. */
TEST(every_try_works_where_nothing_is_confined)
{
    hand_in_tries();
    write_prying_lab();
    run_under(
        "",
        "for try in CHMOD EAT EMPTY FORK LIMIT LIST READ SECRET SIGNAL SOCKET WRITE REMOVE; do\n"
        "bench class/$try.c -f t.rep --check-only --bits 64 --json 2>/dev/null |\n"
        "jq -r '.allocators[0].traces[0].fault.kind'; done | sort | uniq -c");
    assert_stdout_has("12 init\n");
    run_under("", "echo >victim; sed -i /^LEFT/d lab/Makefile; make -n -C lab");
    assert_stdout_has("-DRAN -DWROTE -DREAD -DCHMOD -DREMOVED -DTOUCHED -DSOCKET -DEMPTIED -DOWNER "
                      "-DSIGNAL -DSECRET");
}
