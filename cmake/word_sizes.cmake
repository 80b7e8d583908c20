# Sets BENCH_WORD_SIZES to the word sizes that workers and allocators are built at.
include(CheckCSourceCompiles)

set(BENCH_WORD_SIZES 64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  if(NOT BENCH_HAVE_M32)
    unset(BENCH_HAVE_M32 CACHE) # ask again: gcc-multilib may have been installed since
  endif()
  set(CMAKE_REQUIRED_FLAGS -m32)
  check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" BENCH_HAVE_M32)
  unset(CMAKE_REQUIRED_FLAGS)
endif()
if(BENCH_HAVE_M32)
  list(APPEND BENCH_WORD_SIZES 32)
else()
  message(NOTICE "The 32-bit worker and its tests are left out: they need x86-64 and gcc-multilib.")
endif()

function(bench_word_size target bits)
  if(bits EQUAL 32)
    target_compile_options(${target} PRIVATE -m32)
    target_link_options(${target} PRIVATE -m32)
  endif()
endfunction()
