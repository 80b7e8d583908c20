# The counter is loaded into other people's programs, so it links libc alone.
add_library(counter MODULE counter.c)
target_include_directories(counter PRIVATE ../..)
target_compile_options(counter PRIVATE -O2 -fno-builtin)
target_link_libraries(counter PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(counter PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BENCH_LIB})
install(TARGETS counter DESTINATION ${BENCH_LIB})
