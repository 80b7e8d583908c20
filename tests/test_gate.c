/* The regression gate, and `compare`. Only gross differences in speed are asserted here. */
#include "support.h"

#define GATE "bench gate --slowdown 1000 --time 0.01 "

/* A project with its own allocator, traces and baseline, moved away from where it was measured. */
static void make_project(void)
{
    write_buggy("first/heap/mm.c", "NONE");
    write_file("first/traces/large.rep", "a 0 16000\nf 0\n");
    run(0, "cd first; bench trace generate churn count=500 -o traces/churn.rep; mkdir results\n"
           "bench heap/mm.c seglist -t traces --time 0.01 --json >results/base.json\n"
           "cd ..; mv first 'second place'; ln -s 'second place' p");
}

TEST(unchanged_code_passes_at_another_path)
{
    make_project();
    run(0, GATE "p/results/base.json -o out");
    assert_stdout_has("No regression.");
    run(0, "cat out/summary.md");
    assert_stdout_has("### Allocator gate: passed\n\n| allocator | util |");
    run(0, "cat out/action-benchmark.json");
    assert_jq("[length, all(.value | type == \"number\"), .[0].name]",
              "[6,true,\"heap: perf index\"]");
    assert_refused(GATE "out/results.json -o out", "would overwrite the baseline");
}

TEST(a_tenth_of_a_point_of_utilization_fails)
{
    make_project();
    write_buggy("p/heap/mm.c", "WASTEFUL");
    run(1, GATE "p/results/base.json");
    assert_stdout_has("FAIL: heap lost 0.1 points of utilization on large.rep");
}

TEST(a_gain_passes_and_is_shown)
{
    write_buggy("heap/mm.c", "WASTEFUL");
    write_buggy("better/heap.c", "NONE");
    write_file("t.rep", "a 0 16\n");
    run(0, "bench heap -f t.rep --check-only -o base; " GATE "base/results.json better/heap.c");
    assert_stdout_has("moved: heap on t.rep, util 33.33% -> 50.00%");
    assert_refused(GATE "base/results.json seglist",
                   "the baseline has no allocator called seglist");
}

TEST(a_fault_fails)
{
    make_project();
    write_buggy("heap.c", "INIT");
    run(1, GATE "p/results/base.json heap.c");
    assert_stdout_has("FAIL: heap has a fault on churn.rep: init");
}

TEST(what_has_vanished_or_changed_fails)
{
    make_project();
    run(0, "sed -i 's/$/\\r/' p/traces/large.rep; " GATE "p/results/base.json");
    run(1, "echo 'a 1 1' >>p/traces/large.rep; " GATE "p/results/base.json");
    assert_stdout_has("FAIL: the trace large.rep has changed");
    run(1, "rm p/traces/large.rep p/heap/mm.c; " GATE "p/results/base.json");
    assert_stdout_has("FAIL: the trace large.rep has vanished");
    assert_stdout_has("FAIL: the allocator heap has vanished");
    run(1, "rm p/traces/churn.rep; " GATE "p/results/base.json -o out");
    assert_stdout_has("FAIL: the trace churn.rep has vanished");
}

TEST(a_collapse_in_speed_fails_the_gate)
{
    make_project();
    write_buggy("p/heap/mm.c", "SLOW");
    run(1, "bench gate --slowdown 20 --time 0.01 p/results/base.json");
    assert_stdout_has("times as long (the limit is 20)");
}

TEST(the_tracked_baseline_covers_every_bundled_allocator)
{
    run(0, "bench --all -f $FIXTURES/traces/windows.rep --check-only --json | jq "
           "'.allocators[].name' | "
           "diff - <(jq '.allocators[].name' $SOURCE/results/baseline.json)");
}

TEST(a_results_file_of_schema_1_opens_whole)
{
    run(0, "bench plot $FIXTURES/results-1.json -o out; cat out/report.html");
    assert_stdout_has("seglist on realloc-gap.rep: init");
    assert_stdout_has("<h2>Latency</h2>");
    run(1, GATE "$FIXTURES/results-1.json");
    assert_stdout_has("FAIL: seglist has a fault on realloc-gap.rep");
    assert_output_lacks("changed");
    assert_output_lacks("vanished");
}

TEST(a_damaged_baseline_is_refused)
{
    make_project();
    run(0,
        "(printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/' p/results/base.json) >p/results/dos.json\n" GATE
        "p/results/dos.json");
    assert_refused("head -n 20 p/results/base.json >b.json; bench gate b.json", "b.json:21:");
    assert_refused("echo '[]' >b.json; bench gate b.json", "it is not a results file");
    assert_refused("jq '.schema = 2' p/results/base.json >b.json; bench gate b.json",
                   "needs a newer bench");
    assert_refused(
        "jq '.allocators[1].traces[0].ops = \"x\"' p/results/base.json >b.json; bench gate b.json",
        "b.json: .allocators[1].traces[0].ops: expected a whole number");
    assert_refused(
        "jq 'del(.allocators[0].traces[0])' p/results/base.json >b.json; bench gate b.json",
        "the results of heap contradict the rest");
}

TEST(compare_tells_better_from_worse)
{
    write_buggy("fast.c", "NONE");
    write_buggy("slow.c", "SLOW");
    write_buggy("wasteful.c", "WASTEFUL");
    write_buggy("broken.c", "INIT");
    run(0, "bench trace generate churn count=500 -o t.rep");
    run(1, "bench compare fast.c slow.c -f t.rep --time 0.3 --json");
    assert_jq(".allocators[0] | [.overall.speed, .traces[0].speed]", "[\"worse\",\"worse\"]");
    run(0, "bench compare slow.c fast.c -f t.rep --time 0.3");
    assert_stdout_has("Utilization: the same. Speed: better.");
    run(0, "bench compare fast.c fast.c -f t.rep");
    assert_stdout_has("Speed: no clear difference.");
    run(1, "bench compare fast.c wasteful.c -f t.rep --check-only");
    assert_stdout_has("Utilization: worse.");
    run(1, "bench compare fast.c broken.c -f t.rep");
    assert_stdout_has("FAIL: broken has a fault");
}

TEST(compare_takes_two_results_files)
{
    run(0, "for name in explicit seglist; do bench $name --check-only --json >$name.json; done\n"
           "bench compare explicit.json seglist.json");
    assert_stdout_has("explicit -> seglist");
    run(1, "bench compare seglist.json explicit.json");
    const char *slower = "jq '.allocators[0].kops /= %g' $SOURCE/results/baseline.json >new.json\n"
                         "bench compare $SOURCE/results/baseline.json new.json";
    run(0, slower, 1.1);
    run(1, slower, 5.0);
    assert_stdout_has("FAIL: implicit takes 5.00 times as long");
    assert_refused("bench compare seglist.json explicit", "give two allocators or two .json files");
}

TEST(mending_a_fault_is_no_regression)
{
    write_buggy("broken.c", "INIT");
    write_buggy("fixed.c", "NONE");
    run(0, "bench compare broken.c fixed.c -f $FIXTURES/traces/windows.rep --time 0.01");
    assert_stdout_has(
        "fixed: broken has a fault on windows.rep (init), and fixed has none\nNo regression.");
}

TEST(the_gate_takes_a_production_allocator_as_a_replacement)
{
    run(0, "cc -w -shared -fPIC -fno-builtin $FIXTURES/bump.c -o glibc.so; echo a 0 8 >t.rep\n"
           "bench ./glibc.so -f t.rep --check-only -o base >/dev/null\n" GATE
           "base/results.json glibc -o out >/dev/null; cat out/results.json");
    assert_jq(".allocators[0].origin", "system");
}

TEST(a_library_and_its_copy_do_not_differ_in_resident_memory)
{
    run(0, "cc -w -shared -fPIC -fno-builtin $FIXTURES/bump.c -o a.so; cp a.so a-copy-of-it.so\n"
           "bench trace generate churn -o t.rep\n"
           "bench compare ./a.so ./a-copy-of-it.so -f t.rep --check-only --threshold 0 -o out");
    assert_stdout_has("Utilization: no clear difference.");
    run(0, "cat out/results.json");
    assert_jq(".allocators | all(.util_ci[0] < .util and .util < .util_ci[1])", "true");
    run(1, "bench compare glibc ./a.so -f t.rep --check-only");
    assert_stdout_has("Utilization: worse.");
    run(0, "bench compare glibc seglist -f t.rep --check-only");
    assert_stdout_has("Utilization: not comparable.");
}

TEST(compare_does_not_advise_compare)
{
    write_buggy("erratic.c", "ERRATIC");
    run(0, "seq -f 'a %%g 8' 20 >t.rep; for _ in $(seq 20); do\n"
           "bench compare erratic.c erratic.c -f t.rep --time 0.001 2>err || true\n"
           "if grep 'known only' err; then exit; fi; done; exit 1");
    assert_output_lacks("bench compare");
}

TEST(arm_processors_are_told_apart)
{
    need_sandbox();
    write_file("graviton", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n");
    write_file("silent", "processor\t: 0\n");
    const char *on = "bwrap --dev-bind / / --ro-bind %s /proc/cpuinfo bench %s";
    run(0, on, "graviton", "seglist --check-only --json");
    assert_jq(".machine.cpu", "Arm implementer 0x41 part 0xd0c");
    run(0, on, "silent",
        "seglist -f $FIXTURES/traces/windows.rep --json | jq '.allocators[0].kops *= 1000' "
        ">base.json");
    run(1, on, "silent", "gate base.json");
    assert_stdout_has("(the limit is 4)");
}
