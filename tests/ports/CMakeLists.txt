madloom_test(ports madloom::host madloom::ipc)

add_executable(umad_script umad_script.cpp)
target_link_libraries(umad_script PRIVATE madloom::wire ${IBUMAD_LIBRARY})
