/* What release 0.1.0 stored opens whole. The fixtures are its own files, and are never made again.
 */
#include "model/read.h"
#include "support.h"
#include "util/text.h"

#define STORED "cp -r $FIXTURES/release-0.1.0/. .; "

TEST(a_results_file_of_0_1_0_loses_nothing_on_the_way_through)
{
    run(0, STORED);
    g_autoptr(Results) results = results_read("results.json", NULL);
    assert_non_null(results);
    write_file("again.json", text_take(results_to_json(results, ".")));
    run(0, "jq -n --slurpfile old results.json --slurpfile new again.json "
           "'[$old[0] | paths(type != \"object\" and type != \"array\")] as $paths | "
           "[($paths | length > 200), ($paths | map(select(. as $at | ($old[0] | getpath($at)) != "
           "($new[0] | getpath($at)))))]'");
    assert_jq(".", "[true,[]]");
    run(0, "bench plot results.json -o out; grep -q 'broken on' out/report.html");
}

TEST(a_baseline_of_0_1_0_passes_the_gate)
{
    run(0, STORED "bench gate baseline.json --slowdown 1000 --time 0.01");
    assert_output_lacks("moved");
    assert_stdout_has("No regression.");
}

TEST(a_recording_of_0_1_0_has_the_same_requests)
{
    run(0, STORED "bench seglist -f sort.trace.zst --check-only --json | jq -s . - baseline.json");
    assert_jq("[.[] | .traces[0].hash, .allocators[0].traces[0].ops] | .[:2] == .[2:]", "true");
}

TEST(a_grading_folder_of_0_1_0_is_taken_up)
{
    run(1, STORED "cp grades/grades.csv old.csv; bench grade class --lab lab -o grades "
                  "--no-sandbox --gradescope\n");
    run(0, "diff <(cut -d, -f1,2,4,6- old.csv) <(cut -d, -f1,2,4,6-10 grades/grades.csv); ls "
           "grades/submissions/sound/source | xargs");
    assert_stdout_has("config.h mm.c\n");
}
