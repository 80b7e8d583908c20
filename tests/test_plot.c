/* Charts, and users' text in every output. */
#include "support.h"
#include "util/text.h"

TEST(every_chart_is_drawn_in_both_forms)
{
    run(0, "bench plot $SOURCE/results/baseline.json -o out\n"
           "for name in pareto utilization throughput index; do\n"
           "grep -q seglist_realloc out/$name.svg; xmllint --noout out/$name.svg\n"
           "head -c 4 out/$name.png | grep -q PNG; done");
}

TEST(the_report_is_one_page_with_everything)
{
    write_buggy("bad.c", "CRASH");
    write_file("t.rep", TRIGGER_TRACE);
    run(0, "bench bad.c seglist -f t.rep -o out >/dev/null || true; bench plot out/results.json -o "
           "out\n"
           "test $(grep -c 'src=\"data:image/svg' out/report.html) = $(grep -cE 'src=|href=' "
           "out/report.html); cat out/report.html");
    const char *const wanted[] = {"<td>seglist</td>", "alt=\"pareto chart\"", "<td>t.rep</td>",
                                  "bad on t.rep: crash", "<td>Kernel</td>"};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_stdout_has(wanted[i]);
}

TEST(a_file_with_the_figures_alone_is_charted)
{
    run(0, "jq '{schema, machine: {}, scoring: {name: .scoring.name}, allocators: [.allocators[] | "
           "{name, bits, valid, util, util_basis, kops, perf_index, traces: [.traces[] | "
           "{name, ops, valid, peak_bytes, heap_bytes, util, secs, kops, fault}]}]}' "
           "$SOURCE/results/baseline.json >short.json\n"
           "bench plot short.json -o out; grep -q quickfit out/pareto.svg; bench compare "
           "short.json short.json");
    assert_stdout_has("1.000x");
    assert_refused("bench gate short.json", "does not say where its traces are");
}

TEST(an_untimed_run_gets_no_speed_charts_and_keeps_no_stale_ones)
{
    run(0, "bench plot $SOURCE/results/baseline.json -o out; bench seglist --check-only -o out\n"
           "bench plot out/results.json -o out; test -s out/utilization.svg; test ! -e "
           "out/pareto.svg");
    assert_stderr_has("the run was not timed");
}

TEST(a_missing_gnuplot_is_named_before_any_work)
{
    assert_refused(
        "PATH=/nowhere $BUILD/bin/malloc-bench plot $SOURCE/results/baseline.json -o out",
        "gnuplot is not on the PATH; install the package gnuplot-nox");
    run(0, "test ! -e out");
}

TEST(odd_names_stay_text_in_every_output)
{
    static const char *const names[] = {"=1+1", "`touch pwned`", "'\"$(touch pwned)",
                                        "<script>alert(1)", "bad\xff\x1b[2Jbyte\nline"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        write_buggy(text_format("a/%s.c", names[i]), i % 2 ? "CRASH" : "NONE");
        write_buggy(text_format("a/%s2.c", names[i]), "NONE");
        write_file(text_format("t/%s.rep", names[i]), TRIGGER_TRACE);
    }
    run(1, "bench a/* -t t --time 0.001 -o out -v");
    assert_output_lacks("\x1b");
    run(1, "bench gate out/results.json --slowdown 1000 --time 0.001 -o gate");
    assert_output_lacks("vanished");
    run(0, "bench explain a/\\<*2.c -f t/bad* -o out\n"
           "bench plot out/results.json -o out; xmllint --noout out/*.svg\n"
           "for file in out/results.* out/*.svg out/*.html gate/summary.md; do iconv -f UTF-8 -t "
           "UTF-8 $file >/dev/null; done\n"
           "if grep -E '(^|[^\\\\])<script>alert' out/*.svg out/*.html gate/summary.md; then exit "
           "1; fi\n"
           "if grep -E '(^|,)\"?=' out/results.csv; then exit 1; fi\n"
           "jq -r '.allocators[].traces[].fault.reproduce // empty' out/results.json >again.sh\n"
           "test $(bash again.sh | grep -c ': crash$') = 10; test -z \"$(find .. -name pwned)\"");
    run(0, "cat out/results.json");
    assert_jq("[.allocators[].name | select(startswith(\"=\"))]", "[\"=1+1\",\"=1+12\"]");
}
