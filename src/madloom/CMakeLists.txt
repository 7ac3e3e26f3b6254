# One target a folder. docs/architecture.md shows which folders each may include.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
