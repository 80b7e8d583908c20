# bundle(NAME SUMMARY SOURCES file [DEFINES macro...] [PLAIN]) builds one allocator at each word size,
# once more at 64 bit and 16-byte alignment, and that with an adapter. It adds it to the catalog.
# PLAIN is for one that has mm_usable_size and mm_memalign. A name's part before any "-" is its family.
set(flags -O2 -gdwarf-4 -fno-semantic-interposition -fno-plt -falign-functions=64)
set(folder ${PROJECT_BINARY_DIR}/${BENCH_LIB}/allocators)
set(catalog "")

function(link_allocator name form)
  add_library(${name}.${form} MODULE)
  target_link_libraries(${name}.${form} PRIVATE -Wl,-Bsymbolic ${ARGN})
  set_target_properties(${name}.${form} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${folder}/${form})
  install(TARGETS ${name}.${form} DESTINATION ${BENCH_LIB}/allocators/${form})
endfunction()

# Compiles an allocator and the adapter together, so that malloc calls nothing in its common case.
function(adapt_inline target source)
  set(harness ${PROJECT_SOURCE_DIR}/harness)
  target_sources(${target} PRIVATE ${source} ${harness}/adapter/heap.c ${harness}/adapter/malloc.c
                 ${harness}/adapter/blocks_plain.c ${harness}/worker/memlib.c)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${harness})
  target_compile_definitions(${target} PRIVATE MM_ALIGN=16)
  target_compile_options(${target} PRIVATE ${flags} -fno-builtin-malloc)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU") # others need a linker that may not be there
    target_compile_options(${target} PRIVATE -flto)
    target_link_options(${target} PRIVATE -flto -Wno-lto-type-mismatch)
  endif()
endfunction()

function(bundle name summary)
  cmake_parse_arguments(arg PLAIN "" "SOURCES;DEFINES" ${ARGN})
  foreach(form ${BENCH_WORD_SIZES} aligned)
    set(target ${name}.${form})
    add_library(${target}.code OBJECT ${arg_SOURCES})
    target_include_directories(${target}.code PRIVATE ${PROJECT_SOURCE_DIR}/include .)
    target_compile_definitions(${target}.code PRIVATE ${arg_DEFINES})
    target_compile_options(${target}.code PRIVATE ${flags} -fPIC)
    bench_word_size(${target}.code ${form})
    link_allocator(${name} ${form} ${target}.code)
    bench_word_size(${target} ${form})
  endforeach()
  target_compile_definitions(${name}.aligned.code PRIVATE MM_ALIGN=16)
  set(exports -Wl,--version-script=${PROJECT_SOURCE_DIR}/harness/adapter/exports.map)
  if(arg_PLAIN)
    link_allocator(${name} adapted ${exports})
    adapt_inline(${name}.adapted ${arg_SOURCES})
  else()
    link_allocator(${name} adapted ${name}.aligned.code ${exports}
                   -Wl,--whole-archive headed -Wl,--no-whole-archive)
  endif()
  set_property(GLOBAL APPEND PROPERTY BENCH_ALLOCATORS ${name})
  list(TRANSFORM arg_DEFINES PREPEND -D)
  string(JOIN " " build ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${flags} ${arg_DEFINES})
  string(JOIN " " again -O2 -fno-plt ${arg_DEFINES})
  set(catalog "${catalog}${name}\t${summary}\t${build}\t${arg_SOURCES}\t${again}\n" PARENT_SCOPE)
endfunction()

# variant(FAMILY-NAME SUMMARY MACRO=VALUE) bundles a family's source with one policy changed.
macro(variant name summary policy)
  string(REGEX REPLACE "-.*" "" family ${name})
  bundle(${name} "${summary}" SOURCES ${family}/mm.c DEFINES ${policy})
endmacro()

bundle(implicit "walks every block; first fit" SOURCES implicit/mm.c)
variant(implicit-next "next fit" FIT=FIT_NEXT)
variant(implicit-best "best fit" FIT=FIT_BEST)
variant(implicit-deferred "merges only when a search fails" DEFERS_MERGING=true)

bundle(explicit "one free list, newest first; first fit" SOURCES explicit/mm.c)
variant(explicit-best "best fit" FIT=FIT_BEST)
variant(explicit-worst "worst fit" FIT=FIT_WORST)
variant(explicit-addr "the list in address order" ORDER=ORDER_ADDRESS)

bundle(seglist "12 free lists by size; first fit" SOURCES seglist/mm.c)

bundle(seglist_realloc "16 free lists by size; large blocks placed high; realloc in place"
       SOURCES seglist_realloc/mm.c)
variant(seglist_realloc-addr "lists in address order" ORDER=ORDER_ADDRESS)
variant(seglist_realloc-sorted "lists in order of size" ORDER=ORDER_SIZE)
variant(seglist_realloc-nobuffer "realloc adds no buffer" BUFFER_BYTES=0)
variant(seglist_realloc-notag "realloc reserves no neighbour" RESERVES=false)
variant(seglist_realloc-lowsplit "every block placed low" HIGH_END_BYTES=0)
variant(seglist_realloc-prev "realloc also grows into a free predecessor" GROWS_DOWN=true)

bundle(quickfit "quick lists and headerless runs over best fit" SOURCES quickfit/mm.c PLAIN)

file(WRITE ${folder}/catalog.tsv "${catalog}")
install(FILES ${folder}/catalog.tsv DESTINATION ${BENCH_LIB}/allocators)
