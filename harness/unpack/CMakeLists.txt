# The one program that reads archives. It runs in the sandbox, and is never sanitized.
find_library(ARCHIVE_LIBRARY archive)
if(NOT ARCHIVE_LIBRARY)
  message(FATAL_ERROR "A library is missing. Run ./setup, which names and installs it.")
endif()
add_executable(unpack main.c)
target_link_libraries(unpack PRIVATE ${ARCHIVE_LIBRARY})
set_target_properties(unpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BENCH_LIB})
install(TARGETS unpack DESTINATION ${BENCH_LIB})
