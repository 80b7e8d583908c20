/* Users' source files and lab folders, of every edition. */
#include "support.h"
#include "util/text.h"

#define SKELETON "#include \"" SOURCE_DIR "/include/skeleton.c\"\n"
#define LIST "#define DEFAULT_TRACEFILES \"one.rep\", \\\n \"two.rep\"\n"
#define CHECK " --check-only --json"

/* The later editions' shape: bool, intptr_t, and names that only -DDRIVER changes. */
static const char modern[] =
    "#include \"mm.h\"\n#include \"memlib.h\"\n"
    "#ifdef DRIVER\n#define malloc mm_malloc\n#define free mm_free\n#endif\n"
    "bool mm_init(void) { return (uintptr_t)mm_heap_lo() % 4096 < 32; }\n"
    "void *malloc(size_t n) { return mm_sbrk((n + 15) / 16 * 16); }\n"
    "void free(void *p) {}\n";

static void write_lab(const char *folder, const char *config, const char *source)
{
    write_file(text_format("%s/config.h", folder), config);
    write_file(text_format("%s/mm.c", folder), source);
    write_file(text_format("%s/traces/one.rep", folder), "0\n1\n2\n1\na 0 48\nf 0\n");
    write_file(text_format("%s/traces/two.rep", folder), "1\n1\n2\n1\na 0 112\nf 0\n");
    write_file(text_format("%s/traces/unlisted.rep", folder), "a 0 1\n");
}

static void write_modern_lab(const char *folder, const char *config)
{
    write_lab(folder, config, modern);
    const char *const headers[] = {"mm.h", "memlib.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        write_file(text_format("%s/%s", folder, headers[i]),
                   text_format("#define MM_BOOL_INTERFACE\n#include \"%s/include/%s\"\n",
                               SOURCE_DIR, headers[i]));
}

TEST(a_folders_config_sets_the_constants_and_traces)
{
    write_lab("my lab",
              LIST "#define TRACEDIR \"/afs/elsewhere/\"\n#define HALF (1.0 / 2)\n"
                   "#define UTIL_WEIGHT HALF /* .60 */\n#define AVG_LIBC_THRUPUT 1E3\n"
                   "#if 0\n#define ALIGNMENT 4\n#else\n#define ALIGNMENT 16\n#endif\n"
                   "#define MAX_HEAP (3*(1<<20))\n",
              SKELETON);
    write_file("my lab/Makefile", "# CFLAGS = -m32\nall:\n\ttouch ran\n");
    run(0, "find . | sort >../before; bench 'my lab' --json --time 0.001; find . | sort | cmp - "
           "../before");
    assert_jq(".scoring | [.name, .util_weight, .kops_max, .alignment, .heap_limit]",
              "[\"csapp\",0.5,1,16,3145728]");
    assert_jq(".allocators[0] | [.name, .bits, [.traces[].name], .perf_index.total]",
              "[\"my lab\",64,[\"one.rep\",\"two.rep\"],90.625]");
    run(0, "cd 'my lab'; bench mm.c seglist --json --time 0.001");
    assert_jq("[.allocators[] | [.name, .perf_index != null]]",
              "[[\"my lab\",true],[\"seglist\",true]]");
}

TEST(missing_traces_are_never_replaced_by_ours)
{
    write_lab("lab", LIST, SKELETON);
    assert_refused("mv lab/traces away; bench lab", "(one.rep); name their folder with -t");
    run(0, "bench lab -t away" CHECK);
    assert_jq("[.traces[].name]", "[\"one.rep\",\"two.rep\"]");
    assert_stderr_has("left out: unlisted.rep");
    run(0, "mv away/* lab; bench lab --check-only");
}

TEST(folders_that_disagree_are_refused)
{
    write_lab("a", LIST, SKELETON);
    write_lab("b", LIST "#define UTIL_WEIGHT .7\n", SKELETON);
    assert_refused("bench a b", "are scored differently");
    run(0, "bench a b --scoring csapp --check-only");
    assert_refused("cp a/config.h b; sed -i s/48/49/ b/traces/one.rep; bench a b",
                   "have different traces");
}

TEST(each_later_edition_is_recognised)
{
    write_lab("cmu2013",
              LIST "#define MIN_SPEED 1E3\n#define MAX_SPEED 2E3\n#define MAX_SPACE .9\n",
              SKELETON);
    run(0, "bench cmu2013 --json --time 0.001");
    assert_jq("[.scoring.name, .scoring.kops_max, [.traces[].weight], .allocators[0].util]",
              "[\"cmu2013\",2,[0,1],0.875]");
    write_modern_lab("cmu2020", LIST "#define MAX_DENSE_HEAP 4096\n#define MIN_SPEED_RATIO .25\n");
    run(0, "bench cmu2020 --time 0.001");
    assert_stderr_has("pass --reference-kops");
    run(0, "bench cmu2020 --reference-kops 8 --mean geometric --json --time 0.001");
    assert_jq("[.scoring | .name, .kops_min, .mean] + [.allocators[0].perf_index.total]",
              "[\"cmu2020\",2,\"geometric\",100]");
    run(0, "rm cmu2020/mm.h cmu2020/memlib.h; bench cmu2020 --check-only");
    write_modern_lab("psu", LIST "#define MAX_HEAP_SIZE (1ull<<40)\n");
    run(0,
        "cpu=$(bench psu" CHECK " | jq -r .machine.cpu | tr -d ' ')\n"
        "printf 'other:regular:5\\n%%s:checkpoint:7\\n%%s:regular:100\\r\\n' $cpu $cpu "
        ">psu/throughputs.txt\n"
        "echo '1 1 1 1 a 0 38654705664' | sed 's/ a/\\na/' >psu/traces/two.rep; bench psu" CHECK);
    assert_jq("[.scoring | .name, .kops_max] + [.allocators[0].traces[1].heap_bytes]",
              "[\"psu\",90,38654705664]");
}

TEST(a_bare_file_of_either_interface_runs)
{
    write_file("modern.c", modern);
    write_file("t.rep", "a 0 16\nf 0\n");
    run(0, "bench modern.c -f t.rep --check-only");
    run(1, "sed -i 's/< 32/> 32/' modern.c; bench modern.c -f t.rep --bits 64" CHECK);
    assert_jq(".allocators[0].traces[0].fault.kind", "init");
    run(1,
        "sed -i 's/> 32/< 32/' modern.c; echo 'r 0 5' >>t.rep; bench modern.c -f t.rep --bits 64");
    assert_stdout_has("it does not define realloc, which this trace needs");
}

TEST(utahs_and_mits_editions_are_refused_by_name)
{
    write_file("utah.c",
               "void *mem_map(unsigned long);\nvoid *mm_malloc(int n) { return mem_map(n); }\n");
    assert_refused("bench utah.c", "this is Utah's edition");
    write_lab("mit", LIST, "");
    assert_refused("mv mit/mm.c mit/allocator_interface.h; bench mit", "this is MIT's edition");
}

TEST(old_c_and_extra_files_build)
{
    write_file("lab/list.h", "int list_start(void);\nint shared_counter;\n");
    write_file("lab/list.c",
               "#include \"list.h\"\nint list_start(void) { return shared_counter; }\n");
    write_file("lab/unrelated.c", "this does not compile\n");
    write_file(
        "lab/mm.c",
        "#include \"mm.h\"\n#include <memlib.h>\n#include \"list.h\"\n#include <math.h>\n"
        "team_t team = {\"t\", \"n\", \"i\", \"\", \"\"};\nstatic char table[40];\n"
        "__attribute__((noinline)) inline int pad(int n) { return (int)ceil(n / 8.) * 8; }\n"
        "__attribute__((noinline)) splice() { return table[shared_counter]++ * 0; }\n"
        "int mm_init(void) { mem_init(); return list_start() + splice() + "
        "((char *)mem_heap_lo())[-8]; }\n"
        "void *mm_malloc(size_t n) { return mem_sbrk(pad(n)); }\nvoid mm_free(void *p) {}\n");
    write_file("t.rep", "a 0 13\nf 0\n");
    run(0, "bench lab -f t.rep" CHECK);
    assert_jq(".allocators[0] | [.traces[0].heap_bytes, .static_bytes]", "[16,44]");
}

TEST(a_source_that_only_clang_accepts_builds)
{
    need_command("clang --version");
    write_modern_lab("lab", LIST "#define MAX_DENSE_HEAP 4096\n");
    run(0, "echo 'static const int lists = 4; void *heads[lists];' >>lab/mm.c; bench lab" CHECK);
    assert_jq(".allocators[0].static_bytes", "32");
}

TEST(an_mm_init_that_takes_a_pointer_gets_null)
{
    write_lab("lab", LIST,
              "#include \"memlib.h\"\nint mm_init(void **ranges) { return ranges ? -1 : 0; }\n"
              "void *mm_malloc(size_t n) { return mem_sbrk(n); }\nvoid mm_free(void *p) {}\n");
    write_file("lab/mm.h", "int mm_init(void **ranges);\n");
    run(0, "bench lab --check-only");
}

TEST(the_cache_follows_every_header)
{
    write_file("mm.c", "#include \"../sizes.h\"\n#include \"memlib.h\"\n"
                       "int mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
                       "void *mm_malloc(size_t n) { return mem_sbrk(BLOCK); }\n");
    write_file("t.rep", "a 0 8\n");
    run(0, "for size in 16 16 32; do echo \"#define BLOCK $size\" >../sizes.h; bench mm.c -f "
           "t.rep" CHECK " | jq .allocators[0].traces[0].heap_bytes; ls $XDG_CACHE_HOME/*/objects "
           "| wc -l; done | xargs");
    assert_stdout_has("16 1 16 1 32 2");
}

TEST(a_compile_error_is_a_fault_with_the_compilers_message)
{
    write_file("bad.c", "int mm_init(void)\n{\n    return no_such_name;\n}\n");
    run(1, "bench bad.c seglist -f $FIXTURES/traces/windows.rep" CHECK);
    assert_jq("[.allocators[0].traces[0].fault | .kind, .source] + [.allocators[1].valid]",
              "[\"build\",\"bad.c:3\",true]");
    assert_stderr_has("no_such_name");
    write_file("unlinked.c",
               SKELETON "int nowhere(void);\nint elsewhere(void) { return nowhere(); }\n");
    run(1, "bench unlinked.c -f $FIXTURES/traces/windows.rep");
    assert_stdout_has("undefined symbol: nowhere");
}

TEST(the_word_size_follows_the_option_then_the_makefile_then_what_works)
{
    need_32_bit();
    static const char narrow[] =
        "#include \"memlib.h\"\nint mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
        "void *mm_malloc(size_t n) { return (void *)(unsigned)mem_sbrk(n); }\n";
    write_lab("lab", LIST, narrow);
    run(1, "bench lab --check-only");
    run(0, "printf 'CFLAGS = -Wall -m32\\r\\n' >lab/Makefile; bench lab -l" CHECK);
    assert_jq("[.allocators[].bits]", "[32,64]");
    run(1, "bench lab --bits 64 --check-only");
    write_file("bare.c", narrow);
    run(0, "bench bare.c -t lab/traces -o out --time 0.001");
    assert_stdout_has("bare is reported at 32 bit, where it is valid. At 64 bit: outside-heap");
    run(0, "bench gate out/results.json --slowdown 1000");
    run(1, "bench compare seglist bare.c -t lab/traces");
    run(1, "bench bare.c -t lab/traces --bits 64");
}

TEST(a_missing_32_bit_worker_names_the_package)
{
    run(0, "mkdir copy; cp -r $BUILD/{bin,lib,share,include} copy; rm -f copy/lib/*/worker32");
    assert_refused("copy/bin/malloc-bench --bits 32", "install the package gcc-multilib");
}

TEST(an_allocators_prints_go_to_stderr_and_a_flood_is_cut)
{
    write_buggy("chatty.c", "CHATTY");
    write_buggy("flood.c", "FLOOD");
    write_file("t.rep", TRIGGER_TRACE);
    run(0, "bench chatty.c flood.c -f t.rep --json --time 0.001 2>err; test $(wc -c <err) -lt "
           "200000; head err >&2;"
           "grep -q 'MiB left out' err");
    assert_jq("[.allocators[].valid]", "[true,true]");
    assert_stderr_has("chatty printed this on "
                      "t.rep:\nmalloc(40)\nmalloc(100)\nmalloc(8)\nmalloc(777)\nbench: flood");
}

TEST(mdriver_has_the_old_output_and_exit_status)
{
    write_lab("lab", LIST "#define TRACEDIR \"./traces/\"\n",
              SKELETON "team_t team = {\"ateam\", \"A\", \"a@example.org\", \"\", \"\"};\n");
    run(0, "cd lab; bench mdriver -v -g | sed -E 's/ +[0-9]+\\.[0-9]{6} *[0-9]+$//'");
    assert_stdout_has(
        "Team Name:ateam\nMember 1 :A:a@example.org\nUsing default tracefiles in ./traces/\n"
        "Measuring performance with clock_gettime().\n\nResults for mm malloc:\n"
        "trace  valid  util     ops      secs  Kops\n 0       yes   75%       2\n"
        " 1       yes   88%       2\nTotal          81%       4\n\nPerf index = 49 (util) + ");
    assert_stdout_has("correct:2\nperfidx:");
    run(0, "cd lab; bench mdriver -avl -t traces");
    assert_stdout_has(
        "Results for libc malloc:\ntrace  valid  util     ops      secs  Kops\n 0       yes    0%");
    write_buggy("lab/mm.c", "RETURN_NULL");
    write_file("lab/t.rep", "1\n1\n1\n1\na 0 777\n");
    run(0, "cd lab; bench mdriver -g -f t.rep");
    assert_stdout_has("ERROR [trace 0, line 5]: mm_malloc failed.\nTerminated with 1 "
                      "errors\ncorrect:0\nperfidx:0\n");
    write_file("lab/mm.c", SKELETON "team_t team = {\"\", \"\", \"\", \"\", \"\"};\n");
    run(1, "cd lab; bench mdriver");
    assert_stdout_has("ERROR: Please provide the information about your team");
    run(1, "cd lab; bench mdriver -a -f absent.rep");
    run(1, "cd lab; bench mdriver -x");
}

TEST(the_cache_follows_what_the_assembler_includes)
{
    write_file("mm.c", "#include \"memlib.h\"\n__asm__(\".section .rodata\\nstep: .incbin "
                       "\\\"step\\\"\\n.text\");\n"
                       "extern const char step[] __attribute__((visibility(\"hidden\")));\n"
                       "int mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
                       "void *mm_malloc(size_t n) { return mem_sbrk(*step); }\n");
    run(0, "echo a 0 8 >t.rep; for letter in 0 @; do printf $letter >step\n"
           "bench mm.c -f t.rep" CHECK " | jq .allocators[0].traces[0].heap_bytes; done | xargs");
    assert_stdout_has("48 64");
}

TEST(a_users_folder_wins_over_our_allocator_of_that_name)
{
    write_file("explicit/mm.c", SKELETON);
    run(0, "mkdir seglist; bench explicit seglist -f $FIXTURES/traces/windows.rep" CHECK);
    assert_jq("[.allocators[].origin]", "[\"source\",\"bundled\"]");
    assert_stderr_has("the folder seglist has no mm.c");
    run(0, "bench -f $FIXTURES/traces/windows.rep --check-only -o base >/dev/null 2>&1\n"
           "bench gate base/results.json -o out >/dev/null; cat out/results.json");
    assert_jq("[.allocators[].origin] | unique", "[\"bundled\"]");
}

TEST(an_unchanged_source_needs_no_compiler_and_any_change_is_seen)
{
    write_file("spy", "#!/bin/sh\necho >>$0.calls; exec cc \"$@\"\n");
    write_file("src/mm.c", "#include \"memlib.h\"\n#ifndef BLOCK\n#include \"sizes.h\"\n#endif\n"
                           "int mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
                           "void *mm_malloc(size_t n) { return mem_sbrk(BLOCK); }\n");
    run(0, "chmod +x spy; export BENCH_CC=$PWD/spy; echo a 0 8 >t.rep; echo '#define BLOCK 16' "
           ">src/sizes.h\n"
           "heap() { sleep 0.05; bench src -f t.rep" CHECK
           " | jq .allocators[0].traces[0].heap_bytes; }\n"
           "(heap; rm spy.calls; heap; test ! -e spy.calls\n"
           "cp -p src/sizes.h old; echo '#define BLOCK 32' >src/sizes.h; touch -r old src/sizes.h; "
           "heap\n"
           "printf '#define BLOCK 48\\n#include <stddef.h>\\nvoid *mem_sbrk(int);\\n' "
           ">src/memlib.h; heap) | xargs");
    assert_stdout_has("16 16 32 48");
}
