/* The installed command, away from the checkout. */
#include "support.h"

TEST(it_finds_its_files_under_any_prefix)
{
    run(0, "cmake --install $BUILD --prefix first >/dev/null; mv first 'a prefix'; mkdir "
           "elsewhere; cd elsewhere\n"
           "PATH=\"$PWD/../a prefix/bin:$PATH\"; malloc-bench --version\n"
           "cp '../a prefix/include/malloc-bench/skeleton.c' mine.c\n"
           "malloc-bench record -o ls.trace -- ls / >/dev/null\n"
           "malloc-bench mine.c quickfit -f ls.trace -o out; malloc-bench plot out/results.json -o "
           "out\n"
           "malloc-bench seglist --check-only; malloc-bench list");
    assert_stdout_has("malloc-bench " BENCH_VERSION);
    assert_stdout_has("out/report.html");
    assert_stdout_has("a prefix/share/malloc-bench/traces/lab");
    assert_output_lacks(SOURCE_DIR "/");
}

TEST(the_man_page_names_every_command)
{
    run(0,
        "words=$(bench --help | sed -n '/^Other commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p'); test -n "
        "\"$words\"\n"
        "for word in $words; do grep -qE \"^\\.B[IR]? \\\"?$word\\b\" $BUILD/malloc-bench.1; done");
}
