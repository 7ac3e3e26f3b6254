# The replacement for libibumad. It lives in a private folder and is only ever preloaded by path.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(madloom_dropin SHARED ${sources})
target_link_libraries(madloom_dropin PRIVATE madloom::ipc ${CMAKE_DL_LIBS})
target_link_options(madloom_dropin PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/symbols.map)
set_target_properties(madloom_dropin PROPERTIES
                      OUTPUT_NAME ibumad
                      SOVERSION 3
                      LIBRARY_OUTPUT_DIRECTORY ${MADLOOM_PRIVATE_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/symbols.map)
