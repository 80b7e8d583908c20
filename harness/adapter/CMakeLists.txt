# The adapter makes a lab allocator the malloc of a real program. There is one archive for each way
# of handling blocks, which is linked whole with the allocator's own code.
set(folder ${BENCH_LIB}/adapter)
add_library(adapter OBJECT heap.c malloc.c ../worker/memlib.c)
target_include_directories(adapter PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_compile_options(adapter PUBLIC -O2 -fPIC -fno-builtin-malloc -fno-semantic-interposition)

foreach(blocks headed plain)
  add_library(${blocks} STATIC blocks_${blocks}.c)
  target_link_libraries(${blocks} PRIVATE adapter)
  set_target_properties(${blocks} PROPERTIES
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${blocks} DESTINATION ${folder})
endforeach()
configure_file(exports.map ${PROJECT_BINARY_DIR}/${folder}/exports.map COPYONLY)
install(FILES exports.map DESTINATION ${folder})
