# Each folder of harness/ is a library that can include only its own headers and those of the layers
# that it stands on. Its include path is a folder that holds one link, to the layer itself.

function(show_headers target scope name)
  set(window ${CMAKE_CURRENT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${window})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${window}/${name} SYMBOLIC)
  target_include_directories(${target} ${scope} ${window})
endfunction()

# layer(NAME [ON lower...])
function(layer name)
  cmake_parse_arguments(arg "" "" "ON" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.h)
  add_library(${name} STATIC ${sources})
  show_headers(${name} PUBLIC ${name})
  target_link_libraries(${name} PUBLIC ${arg_ON})
  # An include by way of ".." would get around the above.
  add_custom_command(TARGET ${name} PRE_LINK VERBATIM
                     COMMAND sh -c "! grep -n '^#include .*[.][.]/' \"$@\"" - ${sources})
endfunction()
