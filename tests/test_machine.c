/* The machine's trouble is never the allocator's fault: it gives exit 2 or the same result. */
#include "support.h"
#include "util/text.h"

#define SOUND "cp $SOURCE/include/skeleton.c mm.c; cp $FIXTURES/traces/windows.rep t.rep\n"

TEST(waiting_is_not_timed)
{
    write_buggy("mm.c", "SLEEPY");
    run(0, "echo a 0 8 >t.rep; bench mm.c -f t.rep --time 0.001 --latency --json");
    assert_jq(".allocators[0] | [.traces[0].secs < 0.0025, .latency[0].worst_ns < 2500000]",
              "[true,true]");
}

TEST(waiting_for_a_core_is_no_hang)
{
    write_file(
        "mm.c",
        "#include \"memlib.h\"\n#include <time.h>\nstatic int inits;\n"
        "int mm_init(void) { while (!inits && clock() < CLOCKS_PER_SEC / 2); return inits++; }\n"
        "void *mm_malloc(size_t n) { return mem_sbrk(n); }\nvoid mm_free(void *p) {}\n");
    run(0, "echo a 0 8 >t.rep; bench mm.c -f t.rep --check-only\n"
           "taskset -pc $(taskset -pc $$ | grep -o '[0-9]*$') $$; trap 'kill $(jobs -p)' EXIT\n"
           "for _ in $(seq 8); do timeout 60 sh -c 'while :; do :; done' & done\n"
           "bench mm.c -f t.rep --check-only --bits 64");
}

TEST(a_worker_that_is_killed_from_outside_is_started_again)
{
    write_buggy("mm.c", "KILLED");
    run(0, "echo a 0 8 >t.rep; touch doomed; bench mm.c -f t.rep --bits 64; test ! -e doomed");
}

TEST(our_own_calloc_takes_none_of_the_allocators_time_or_memory)
{
    run(0,
        "for i in 0 1 2 3; do echo c $i 1500000000; done >t.rep; cp $SOURCE/include/skeleton.c .\n"
        "env time -f %%M -o kib bench skeleton.c -f t.rep --timeout 0.2 --time 0.001; test $(<kib) "
        "-lt 500000");
}

TEST(the_timeout_is_for_one_pass_of_the_allocators_own_code)
{
    write_file("mm.c", "#include \"memlib.h\"\n#include <time.h>\nint mm_init(void) { return 0; }\n"
                       "void *mm_malloc(size_t n) { for (clock_t t = clock(); clock() - t < "
                       "CLOCKS_PER_SEC / 500;); "
                       "return mem_sbrk(n); }\nvoid mm_free(void *p) {}\n");
    run(0, "seq -f 'a %%g 8' 150 >t.rep; bench mm.c -f t.rep --timeout 0.5 --bits 64");
    /* Writing and reading 8 GB of payloads is all our doing. */
    run(0, "seq 250 | sed 's/.*/a & 16000000\\nf &/' >t.rep; bench seglist -f t.rep --timeout 0.1 "
           "--check-only");
}

TEST(a_damaged_cache_is_built_again)
{
    write_file("config.h", "#define DEFAULT_TRACEFILES \"t.rep\"\n");
    run(0, SOUND
        "bench . --check-only; for size in 5000 0; do\n"
        "find $XDG_CACHE_HOME -type f -exec truncate -s $size {} +; bench . --check-only; done");
}

TEST(a_full_disk_stores_no_grade)
{
    need_sandbox();
    run(0, SOUND "mkdir class small; mv mm.c class");
    for (int kib = 4; kib <= 28; kib += 8) {
        run(2,
            "XDG_CACHE_HOME=$PWD/small bwrap --dev-bind / / --size %d --tmpfs $PWD/small "
            "bench grade class -f t.rep -o out --no-sandbox",
            kib << 10);
        assert_stderr_has("the disk is full");
    }
    run(0, "bench grade class -f t.rep -o out --no-sandbox");
}

TEST(a_compiler_that_fails_on_anything_is_no_fault_of_the_source)
{
    write_file(
        "killed",
        "#!/bin/sh\necho 'cc: fatal error: Killed signal terminated program cc1' >&2; exit 1\n");
    run(2, SOUND "chmod +x killed; BENCH_CC=$PWD/killed bench mm.c -f t.rep");
    assert_stderr_has("cannot build even a sound allocator");
    run(1, "echo '#error No space left on device' >>mm.c; bench mm.c -f t.rep");
}

/* From too little for the loader to start bench, up to enough. */
static void expect_limit_named(char option, const char *values, const char *arguments)
{
    run(0,
        SOUND "mkdir -p class; cp mm.c class; met=0; for value in %s; do\n"
              "rm -rf $XDG_CACHE_HOME out; status=0; export ASAN_OPTIONS=detect_leaks=0\n"
              "said=$( (ulimit -%c $value; bench %s >/dev/null) 2>&1) || status=$?\n"
              "echo \"$value: $status $said\"; case $status in 0) ;; 127) ;;\n"
              "2) grep -q 'raise .ulimit -%c., which is' <<<$said; met=1 ;; *) exit 1 ;; esac\n"
              "done; test $met = 1 -a $status = 0",
        values, option, arguments, option);
}

TEST(a_limit_on_memory_is_named)
{
    const char *values = "12000 16000 24000 32000 40000 50000 64000 100000 200000 4000000";
    expect_limit_named('v', values, "mm.c -f t.rep --time 0.001");
    expect_limit_named('v', values, "seglist -f $SOURCE/traces/lab/random-bal.rep --time 0.001");
    run(0, "echo a 0 60000000 >big.rep");
    expect_limit_named('v', values, "glibc -f big.rep --check-only");
}

TEST(a_limit_on_file_size_is_named)
{
    expect_limit_named('f', "0 1 4 8 16 32 64 10000", "mm.c -f t.rep --time 0.001 -o out");
    expect_limit_named('f', "1 16 64 10000", "trace generate binary -o out");
    expect_limit_named('f', "1 10000 unlimited", "record -o out -- ls");
}

TEST(a_limit_on_descriptors_is_named)
{
    expect_limit_named('n', "$(seq 4 20) 100", "mm.c glibc -f t.rep --time 0.001 -o out");
}

TEST(limits_give_no_submission_a_fault)
{
    need_sandbox();
    const char *grade = "grade class -f t.rep --time 0.001 -o out";
    expect_limit_named('n', "$(seq 4 24) 100", grade);
    expect_limit_named('f', "0 1 4 8 16 32 64 10000", grade);
}

TEST(a_limit_on_memory_gives_no_submission_a_fault)
{
    need_sandbox();
    const char *grade = "grade class -f t.rep --time 0.001 -o out";
    expect_limit_named('v', "16000 32000 64000 200000 1000000 4000000", grade);
}
